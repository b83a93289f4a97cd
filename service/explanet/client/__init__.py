"""The Python client: a workspace's verbs, carried out by a server."""
