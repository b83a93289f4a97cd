"""Predicates and partitions of rows, evaluated in DuckDB."""
