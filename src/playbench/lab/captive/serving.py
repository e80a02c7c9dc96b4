"""The two ways to reach a session: a child process's pipes, and a socket."""

import re
import socket
import socketserver
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import BinaryIO, Final

from playbench.core.errors import InputError
from playbench.hidden_rules.episode import Code
from playbench.hidden_rules.files import DataFolder
from playbench.lab.captive.arguments import folder_of, mode_of, set_up, split_arguments, strange_options
from playbench.lab.captive.logs import open_log
from playbench.lab.captive.session import Session, lines_from, on_one_line

MOST_CLIENTS: Final = 256

_GREETING_SECONDS: Final = 60
_WORD: Final = re.compile(r"""(?:"[^"]*"|\S)+""")


def serve_pipes(
    arguments: Sequence[str],
    commands: BinaryIO,
    replies: BinaryIO,
    notify: Callable[[str], None],
    overwrite: bool = False,
) -> None:
    words, options = split_arguments(arguments)
    for notice in strange_options(options):
        notify(notice)
    mode, setup = mode_of(options), set_up(words, options, folder_of(words, options))

    def send(reply: bytes) -> None:
        replies.write(reply)
        replies.flush()

    with ExitStack() as files:
        log = open_log(options, setup.rules.name, files, overwrite)
        Session(setup, mode, log).converse(lines_from(commands), send)


class SocketServer(socketserver.ThreadingTCPServer):
    """Each connection is a session of its own, which reads no file outside `folder` and writes none."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, host: str, port: int, folder: DataFolder) -> None:
        self.folder = replace(folder, is_confined=True)
        self.places = threading.Semaphore(MOST_CLIENTS)
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Connection)
        except (OSError, OverflowError) as error:
            raise InputError(f"Cannot listen on {host}, port {port}: {error.args[-1]}.") from None


class _Connection(socketserver.StreamRequestHandler):
    server: SocketServer
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError, TimeoutError):
            if not self.server.places.acquire(blocking=False):
                self._refuse(Code.INVALID_RULES, f"The server has its limit of {MOST_CLIENTS} clients.")
                return
            try:
                self._converse()
            finally:
                self.server.places.release()

    def _converse(self) -> None:
        lines = lines_from(self.rfile)  # type: ignore[arg-type]
        self.connection.settimeout(_GREETING_SECONDS)
        opening = next((line for line in lines if line.strip()), "")
        self.connection.settimeout(None)
        first, *arguments = [word.replace('"', "").strip("'") for word in _WORD.findall(opening)] or [""]
        if first != "GAME":
            self._refuse(Code.INVALID_COMMAND, "Begin with GAME, and then the rule and its boards.")
            return
        try:
            session = Session(set_up(*split_arguments(arguments), self.server.folder), "STANDARD")
        except InputError as error:
            self._refuse(Code.INVALID_RULES, on_one_line(error))
            return
        session.converse(lines, self.connection.sendall)

    def _refuse(self, code: Code, message: str) -> None:
        self.connection.sendall(f"{code} 0 0\n{message}\n".encode(errors="replace"))
