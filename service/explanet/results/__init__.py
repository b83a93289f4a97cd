"""The result file and the object that reads it."""
