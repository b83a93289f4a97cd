"""The web application: its routes, its pages, and the one shape of its errors."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from anyio import to_thread
from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException

from explanet.model.errors import (
    AccessError,
    ExplanetError,
    NotFoundError,
    OptionError,
    ServiceError,
    WorkspaceError,
)
from explanet.model.version import VERSION
from explanet.report.explorer import STATIC, service_page
from explanet.server import analysis_routes, result_routes
from explanet.server.context import Context, Problem, Shared
from explanet.server.gate import FAILED, Gate, refusal, unavailable

_STATUSES = {NotFoundError: 404, AccessError: 403, WorkspaceError: 409, ExplanetError: 422}
_PAGE_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:"

pages = APIRouter(include_in_schema=False)


def create_app(context: Context) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with context.with_workers():
            context.scheduler.start()
            yield
            await to_thread.run_sync(context.scheduler.stop)

    app: FastAPI = FastAPIOffline(
        redoc_url=None,
        title="explanet",
        version=VERSION,
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys(
            (ExplanetError, RequestValidationError, HTTPException, Exception), _as_problem
        ),
    )
    app.state.context = context
    for routes in (analysis_routes.routes, result_routes.routes):
        app.include_router(
            routes,
            prefix="/api",
            # This only documents the token. The gate checks it.
            dependencies=[Depends(HTTPBearer(auto_error=False))],
            responses={"4XX": {"model": Problem}},
        )
    app.include_router(pages)
    app.mount("/static", StaticFiles(directory=STATIC), "static")
    app.add_middleware(Gate, tokens=context.workspace.tokens, metrics=context.metrics)
    return app


@pages.get("/")
async def explorer_page() -> HTMLResponse:
    return HTMLResponse(service_page(), headers={"Content-Security-Policy": _PAGE_POLICY})


@pages.get("/api/openapi.json")
async def openapi(request: Request) -> Any:
    return request.app.openapi()


@pages.get("/healthz")
async def health(shared: Shared) -> JSONResponse:
    """Healthy while the scheduler can read the catalog. A failing source is no illness here."""
    if shared.scheduler.is_alive:
        return JSONResponse({"status": "ok"})
    return JSONResponse({"status": "stalled"}, 503)


@pages.get("/metrics")
def metrics(shared: Shared, request: Request) -> Response:
    text = shared.metrics.text(shared.workspace.analyses(), bool(request.state.granted))
    return Response(text, media_type=CONTENT_TYPE_LATEST)


async def _as_problem(request: Request, error: Exception) -> Response:
    match error:
        case ExplanetError() if not request.state.granted:
            return unavailable(error)
        case ExplanetError():
            folder = f"{request.app.state.context.workspace.path}/"
            relative = type(error)(str(error).replace(folder, ""))
            return refusal(relative, next(v for k, v in _STATUSES.items() if isinstance(error, k)))
        case RequestValidationError():
            problem = error.errors()[0]
            where = ".".join(map(str, problem["loc"][1:2])) or "the body"
            return refusal(
                OptionError(f"Cannot use {where}: {problem['msg'].removeprefix('Value error, ')}."),
                422,
            )
        case HTTPException():
            kind = NotFoundError if error.status_code == 404 else OptionError
            response = refusal(kind(f"{error.detail}."), error.status_code)
            response.headers.update(error.headers or {})
            return response
    return refusal(ServiceError(FAILED), 500)
