"""The service: the scheduler, the HTTP API and the explorer, in one process."""
