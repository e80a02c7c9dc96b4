"""The web application, its error pages, and serving it on a port."""

import asyncio
import gc
import logging
import signal
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import uvicorn
from anyio import to_thread
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException

from playbench.core.errors import InputError, PlaybenchError
from playbench.lab.service import Lab
from playbench.server import errors
from playbench.server.errors import StoppingError
from playbench.server.scheduler import PeriodicTask
from playbench.server.text import media_type_of
from playbench.simulator.service import Simulator
from playbench.tables.service import TableService
from playbench.web import pages, sockets
from playbench.web.api import lobby, play, users
from playbench.web.lab.api import client_router
from playbench.web.lab.pages import admin_router, participant_router
from playbench.web.pages import viewer_router
from playbench.web.security import PAGE_HEADER, RateLimiter, SecurityMiddleware
from playbench.web.simulator import router as simulator_routes
from playbench.web.wording import for_players

_log = logging.getLogger("playbench.tables")

_MAX_THREADS = 100
"""A request holds a thread while it waits for an engine."""

_STATUSES: dict[type, int] = {
    errors.UnknownUserError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.TooOftenError: 429,
    StoppingError: 503,
    errors.DiskFullError: 503,
}

_MAX_FRAME_BYTES = 65_536
_GRACE_SECONDS = 3
_SHARING_SECONDS = 1


class _StaticFiles(StaticFiles):
    def file_response(self, full_path: Any, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(full_path, *arguments, **options)
        if "content-type" in response.headers:
            kind = media_type_of(Path(full_path))
            response.headers["content-type"] = f"{kind}; charset=utf-8" if kind.startswith("text/") else kind
        return response


def make_app(
    service: TableService, lab: Lab | None = None, simulator: Simulator | None = None, *, is_private: bool
) -> FastAPI:
    """Build the application. A server that `is_private` listens on loopback alone."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        to_thread.current_default_thread_limiter().total_tokens = _MAX_THREADS
        polling = asyncio.create_task(app.state.hub.poll())
        sharing = PeriodicTask("sharing of rates", partial(app.state.limiter.share, service.database), _SHARING_SECONDS)
        sharing.start()
        yield
        polling.cancel()
        sharing.stop()

    # FastAPI's own documentation pages load their scripts from another host.
    app = FastAPI(title="Playbench tables", version="1", lifespan=lifespan, docs_url=None, redoc_url=None)
    app.state.service, app.state.limiter, app.state.simulator, app.state.hub = (
        service,
        RateLimiter(),
        simulator,
        sockets.Hub(),
    )
    service.store.listeners.append(lambda table_id, due: app.state.hub.publish(f"table {table_id}"))
    # Moves come first, as routes are tried in order.
    for routes in (play.router, lobby.router, users.router, sockets.router, viewer_router, pages.router):
        app.include_router(routes)
    if lab:
        _mount_lab(app, lab)
    if simulator:
        app.include_router(simulator_routes)
    app.mount("/static", _StaticFiles(directory=Path(__file__).parent / "static"))
    for kind in (PlaybenchError, RequestValidationError, HTTPException, OperationalError):
        app.add_exception_handler(kind, _error_response)
    app.add_middleware(SecurityMiddleware, url=service.settings.url, is_private=is_private, limiter=app.state.limiter)
    return app


def _mount_lab(app: FastAPI, lab: Lab) -> None:
    """Add the lab's routes. They are mounted, not included, so that other requests pass them all in one step."""
    app.state.lab = lab
    lab.runs.listeners.append(lambda player_id, notice: app.state.hub.publish(f"player {player_id}", notice))
    under_lab = APIRouter()
    for routes in (client_router, sockets.lab_router, participant_router, admin_router):
        under_lab.include_router(routes)
    app.mount("/lab", under_lab)


def _error_response(request: Request, error: Exception) -> Response:
    """Return an error as `{"detail": "A sentence."}`, or as a page for a browser."""
    status, detail, headers = _STATUSES.get(type(error), 422), str(error), {}
    is_api = request.url.path.startswith("/api/")
    wants_page = not is_api and "text/html" in request.headers.get("accept", "")
    reword = for_players if wants_page or (is_api and PAGE_HEADER in request.headers) else str
    if isinstance(error, RequestValidationError):
        detail = " ".join(map(reword, _describe_invalid(error)))
    elif isinstance(error, HTTPException):
        status, detail, headers = error.status_code, f"{error.detail}.", dict(error.headers or {})
    elif isinstance(error, OperationalError):
        _log.error("The database failed: %s", error.orig)
        status, detail = 503, "The database is not answering, or is full. Look at the table again before you retry."
    elif isinstance(error, errors.DiskFullError):
        _log.error("%s", error)
    headers |= {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "10"}}.get(status, {})
    if wants_page:
        return pages.problem(request, status, reword(detail))
    return JSONResponse({"detail": reword(detail).encode(errors="replace").decode()}, status, headers)


def _describe_invalid(error: RequestValidationError) -> list[str]:
    """Describe each problem of a request without quoting the input, as FastAPI would, since it may be a password."""
    problems = []
    for problem in error.errors()[:5]:
        place = ".".join(map(str, problem["loc"][1:]))[:100]
        if problem["type"] == "json_invalid" or not place:
            return ["The body must be a JSON object, sent with Content-Type: application/json."]
        problems.append(f"{place}: {problem['msg'].removeprefix('Value error, ').rstrip('.')}.")
    return problems


# Serving


def listen(host: str, port: int) -> socket.socket:
    """Bind a port. This is done first, so that a busy one is reported before any work is done."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise InputError(f"The server cannot listen on {host}, port {port}: {reason}. See --host and --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener


def is_private(listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_loopback


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    name = socket.gethostname() if ip_address(host).is_unspecified else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"


def parse_site_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.path in ("", "/"):
            return f"{parts.scheme}://{parts.netloc.lower()}"
    except ValueError:
        pass
    raise InputError(f"--url takes a site's address with no path, such as https://games.example.org, not {url!r}.")


def make_server(
    service: TableService, listener: socket.socket, lab: Lab | None = None, simulator: Simulator | None = None
) -> uvicorn.Server:
    config = uvicorn.Config(
        make_app(service, lab, simulator, is_private=is_private(listener)),
        log_config=None,
        access_log=False,
        server_header=False,
        ws_max_size=_MAX_FRAME_BYTES,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    return uvicorn.Server(config)


def run(
    service: TableService, listener: socket.socket, lab: Lab | None = None, simulator: Simulator | None = None
) -> None:
    """Serve until a signal comes. uvicorn then raises it again, which is ignored so that engines end in good order."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: None)
    server = make_server(service, listener, lab, simulator)
    gc.freeze()  # or each full collection would walk all of the libraries, and stall every request meanwhile
    server.run([listener])
