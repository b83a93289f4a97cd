"""The workspace's own records, in SQLite: definitions, jobs and tokens."""
