"""Drivers: the few subgroups that together account for the deviation."""
