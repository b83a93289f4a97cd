"""A result made fit to read: as text for a terminal, and as the explorer page."""
