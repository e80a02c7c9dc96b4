"""The web application, its error pages, and serving it on a port."""

import asyncio
import gc
import logging
import signal
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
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
from playbench.server.formats import media_type_of
from playbench.simulator.service import Simulator
from playbench.tables.host import Host
from playbench.web import pages, sockets
from playbench.web.api import lobby, play, users
from playbench.web.lab.api import client_router
from playbench.web.lab.pages import desk_router, participant_router
from playbench.web.pages import viewer_router
from playbench.web.security import Guard, Rates
from playbench.web.simulator import router as simulator_routes

# Adding experiments to the application.


def mount_lab(app: FastAPI, lab: Lab) -> None:
    """They are mounted rather than included, so that a request for any other path passes them all in one step."""
    app.state.lab = lab
    lab.runs.listeners.append(lambda player_id, notice: app.state.hub.publish(f"player {player_id}", notice))
    under_lab = APIRouter()
    for routes in (client_router, sockets.lab_router, participant_router, desk_router):
        under_lab.include_router(routes)
    app.mount("/lab", under_lab)


# The application: its routes, and what their errors look like.


_log = logging.getLogger("playbench.tables")

_THREADS = 100
"""A request holds one while it waits for an engine."""

_STATUSES: dict[type, int] = {
    errors.UnknownUserError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.TooOftenError: 429,
    StoppingError: 503,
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
    app.state.host, app.state.rates, app.state.simulator, app.state.hub = host, Rates(), simulator, sockets.Hub()
    host.store.listeners.append(lambda table_id, due: app.state.hub.publish(f"table {table_id}"))
    # Moves come first, as routes are tried in order.
    for routes in (play.router, lobby.router, users.router, sockets.router, viewer_router, pages.router):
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


# Listening on a port, and serving until told to stop.


_LONGEST_FRAME = 65_536
_GRACE_SECONDS = 3


def listen(host: str, port: int) -> socket.socket:
    """The port is taken first, so that a busy one is reported before any work is done."""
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


def checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.path in ("", "/"):
            return f"{parts.scheme}://{parts.netloc.lower()}"
    except ValueError:
        pass
    raise InputError(f"--url takes a site's address with no path, such as https://games.example.org, not {url!r}.")


def server_for(
    host: Host, listener: socket.socket, lab: Lab | None = None, simulator: Simulator | None = None
) -> uvicorn.Server:
    config = uvicorn.Config(
        make_app(host, lab, simulator, is_private=is_private(listener)),
        log_config=None,
        access_log=False,
        server_header=False,
        ws_max_size=_LONGEST_FRAME,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    return uvicorn.Server(config)


def run(host: Host, listener: socket.socket, lab: Lab | None = None, simulator: Simulator | None = None) -> None:
    """uvicorn raises the signal again once it has stopped. We ignore it, so that the engines end in good order."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: None)
    server = server_for(host, listener, lab, simulator)
    gc.freeze()  # or each full collection would walk all of the libraries, and stall every request meanwhile
    server.run([listener])
