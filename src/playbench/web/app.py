"""The application: its routes, and what their errors look like."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from anyio import to_thread
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException

from playbench.core.errors import PlaybenchError
from playbench.lab.service import Lab
from playbench.server import errors
from playbench.server.formats import media_type_of
from playbench.simulator.service import Simulator
from playbench.tables.host import Host
from playbench.web import live, pages
from playbench.web.api import lobby, people, play
from playbench.web.guard import Guard
from playbench.web.lab.mounting import mount_lab
from playbench.web.rates import Rates
from playbench.web.simulator import router as simulator_routes
from playbench.web.viewers import viewer_router

_log = logging.getLogger("playbench.tables")

_THREADS = 100
"""A request holds one while it waits for an engine."""

_STATUSES: dict[type, int] = {
    errors.UnknownUserError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.TooOftenError: 429,
    errors.StoppingError: 503,
    errors.DiskFullError: 503,
}


class _StaticFiles(StaticFiles):
    def file_response(self, full_path: Any, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(full_path, *arguments, **options)
        if "content-type" in response.headers:
            kind = media_type_of(Path(full_path))
            response.headers["content-type"] = f"{kind}; charset=utf-8" if kind.startswith("text/") else kind
        return response


def make_app(host: Host, lab: Lab | None = None, simulator: Simulator | None = None, *, is_private: bool) -> FastAPI:
    """A server that `is_private` listens on loopback alone."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        to_thread.current_default_thread_limiter().total_tokens = _THREADS
        polling = asyncio.create_task(app.state.hub.poll())
        yield
        polling.cancel()

    # FastAPI's own documentation pages load their scripts from another host.
    app = FastAPI(title="Playbench tables", version="1", lifespan=lifespan, docs_url=None, redoc_url=None)
    app.state.host, app.state.rates, app.state.simulator, app.state.hub = host, Rates(), simulator, live.Hub()
    host.store.listeners.append(lambda table_id, due: app.state.hub.publish(f"table {table_id}"))
    # Moves come first, as routes are tried in order.
    for routes in (play.router, lobby.router, people.router, live.router, viewer_router, pages.router):
        app.include_router(routes)
    if lab:
        mount_lab(app, lab)
    if simulator:
        app.include_router(simulator_routes)
    app.mount("/static", _StaticFiles(directory=Path(__file__).parent / "static"))
    for kind in (PlaybenchError, RequestValidationError, HTTPException, OperationalError):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard, url=host.settings.url, is_private=is_private, rates=app.state.rates)
    return app


def _explain(request: Request, error: Exception) -> Response:
    """Always `{"detail": "A sentence."}`, or a page for a browser."""
    status, detail, headers = _STATUSES.get(type(error), 422), str(error), {}
    if isinstance(error, RequestValidationError):
        detail = _in_words(error)
    elif isinstance(error, HTTPException):
        status, detail, headers = error.status_code, f"{error.detail}.", dict(error.headers or {})
    elif isinstance(error, OperationalError):
        _log.error("The database failed: %s", error.orig)
        status, detail = 503, "The database is not answering, or is full. Look at the table again before you retry."
    elif isinstance(error, errors.DiskFullError):
        _log.error("%s", error)
    headers |= {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "10"}}.get(status, {})
    if not request.url.path.startswith("/api/") and "text/html" in request.headers.get("accept", ""):
        return pages.problem(request, status, detail)
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status, headers)


def _in_words(error: RequestValidationError) -> str:
    """FastAPI's own reply would quote the input, which may be a password."""
    problems = []
    for problem in error.errors()[:5]:
        place = ".".join(map(str, problem["loc"][1:]))[:100]
        if problem["type"] == "json_invalid" or not place:
            return "The body must be a JSON object, sent with Content-Type: application/json."
        problems.append(f"{place}: {problem['msg'].removeprefix('Value error, ').rstrip('.')}.")
    return " ".join(problems)
