"""Listen, say where, and serve until told to stop."""

import signal
import socket
import sys

import uvicorn

from explanet.model.errors import ServiceError
from explanet.model.serving import ServeOptions
from explanet.server.app import create_app
from explanet.server.context import Context
from explanet.server.monitoring import log, log_as_json
from explanet.workspace.workspace import Workspace

_DRAIN_SECONDS = 5


def serve(workspace: Workspace, options: ServeOptions) -> None:
    listener = _listen(options.host, options.port)
    host = f"[{options.host}]" if ":" in options.host else options.host
    address = f"http://{host}:{listener.getsockname()[1]}"
    print(f"Serving {workspace.path} at {address}, with the API's docs at /docs", flush=True)
    if not workspace.tokens.list():
        secret = workspace.tokens.create("first", "write")
        print(f"Token: {secret}\nIt may read and write, and is not shown again.", flush=True)
    log_as_json()
    config = uvicorn.Config(
        create_app(Context(workspace, options)),
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
        # Longer than the client keeps a connection, so that none is closed as it is reused.
        timeout_keep_alive=75,
    )
    # Uvicorn raises the signal again once it has stopped. A clean stop is a success.
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: sys.exit(0))
    log("started", address=address)
    try:
        uvicorn.Server(config).run([listener])
    finally:
        log("stopped")


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise ServiceError(f"Cannot listen on {host}:{port}: {error.strerror}.") from None
    # Connections inherit this. Without it, each answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
