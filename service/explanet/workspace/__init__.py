"""Named analyses that are kept fresh: their catalog, result files, schedules and publishing."""
