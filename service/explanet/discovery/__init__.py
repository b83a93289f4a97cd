"""Finding subgroups: the language of conditions, the search and the drivers."""
