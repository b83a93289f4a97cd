"""What every request passes through: the token check, a size limit, the log and the metrics."""

import json
import logging
from time import monotonic

from anyio import to_thread
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from explanet.model.errors import AccessError, ExplanetError, LimitError, ServiceError
from explanet.server.monitoring import Metrics, log
from explanet.workspace.catalog.tokens import Tokens

MOST_BODY_BYTES = 4 << 20
FAILED = "The server failed. Its log has the cause."
_PROBES = ("/healthz", "/metrics")


def refusal(error: ExplanetError, status: int) -> Response:
    body = json.dumps({"error": type(error).__name__, "message": str(error)})
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return Response(body, status, challenge, "application/json")


def unavailable(error: ExplanetError) -> Response:
    """The catalog failed, and what it says is not for callers without a token."""
    log("request failed", logging.ERROR, error=str(error))
    return refusal(ServiceError(FAILED), 503)


class Gate:
    """It guards by path and before routing, so that no route can forget to."""

    def __init__(self, app: ASGIApp, tokens: Tokens, metrics: Metrics) -> None:
        self._app, self._tokens, self._metrics = app, tokens, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began, status = monotonic(), 500

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                headers["X-Content-Type-Options"] = "nosniff"
                headers["X-Frame-Options"] = "DENY"
                headers["Cache-Control"] = "no-store" if _is_api(scope) else "no-cache"
            await send(message)

        try:
            handler = await self._objection(scope) or self._app
            return await handler(scope, receive, send_marked)
        finally:
            seconds = monotonic() - began
            self._metrics.count_request(getattr(scope.get("route"), "name", ""), status, seconds)
            if scope["path"] not in _PROBES:
                facts = {"method": scope["method"], "path": scope["path"][:200], "status": status}
                log("request", **facts, ms=round(1000 * seconds, 1))

    async def _objection(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        granted = None
        if scheme.lower() == "bearer":
            try:
                granted = await to_thread.run_sync(self._tokens.scope_of, secret.strip())
            except ExplanetError as error:
                return unavailable(error)
        scope.setdefault("state", {})["granted"] = granted
        if _is_api(scope) and not granted:
            needed = "This needs a valid token, sent as `Authorization: Bearer TOKEN`."
            return refusal(AccessError(f"{needed} `explanet token create` makes one."), 401)
        if "transfer-encoding" in headers:
            return refusal(LimitError("A request must state its Content-Length."), 411)
        if int(headers.get("content-length", 0)) > MOST_BODY_BYTES:
            return refusal(LimitError(f"A request may hold {MOST_BODY_BYTES >> 20} MB."), 413)
        return None


def _is_api(scope: Scope) -> bool:
    return f"{scope['path']}/".startswith("/api/")
