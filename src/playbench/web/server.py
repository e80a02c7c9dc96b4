"""Listening on a port, and serving until told to stop."""

import gc
import signal
import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

import uvicorn

from playbench.core.errors import InputError
from playbench.lab.service import Lab
from playbench.simulator.service import Simulator
from playbench.tables.host import Host
from playbench.web.app import make_app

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
