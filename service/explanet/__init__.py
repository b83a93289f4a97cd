"""Find the segments of a table that make a metric deviate."""
