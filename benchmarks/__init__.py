"""Measurements of speed and quality. They are run by hand, and are not tests."""
