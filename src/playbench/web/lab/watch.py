"""The WebSocket by which a player hears that their partner has come, moved or written."""

import asyncio
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Final

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from fastapi.concurrency import run_in_threadpool
from sqlalchemy.exc import OperationalError

from playbench.core.errors import PlaybenchError
from playbench.lab.callers import Caller
from playbench.lab.messages import Feed
from playbench.lab.service import Lab
from playbench.web.rates import CHAT, Crowd

router = APIRouter()

_REMIND_AFTER: Final = 1.0
_MOST_SOCKETS: Final = 500
_MOST_UNSENT: Final = 1000


class Switchboard:
    """Passes the lab's notices, from any thread, to the sockets of the player that each is for."""

    def __init__(self, lab: Lab) -> None:
        self.crowd = Crowd(_MOST_SOCKETS)
        self._lines: dict[Callable[[str], None], str] = {}
        self._lock = threading.Lock()
        lab.runs.listeners.append(self._pass_on)

    def connect(self, line: Callable[[str], None], player_id: str) -> None:
        with self._lock:
            self._lines[line] = player_id

    def disconnect(self, line: Callable[[str], None]) -> None:
        with self._lock:
            self._lines.pop(line, None)

    def _pass_on(self, player_id: str, message: str) -> None:
        with self._lock:
            for line in [line for line, owner in self._lines.items() if owner == player_id]:
                line(message)


class _Watcher:
    def __init__(self, socket: WebSocket) -> None:
        self._socket, self._loop = socket, asyncio.get_running_loop()
        self._lab: Lab = socket.app.state.lab
        self._feed: Feed | None = None
        self._reading = threading.Lock()
        """So that no poll, which says that the player is there, ends after the feed is closed."""
        self._unsent: asyncio.Queue[str] = asyncio.Queue()

    def post(self, message: str) -> None:
        if self._unsent.qsize() < _MOST_UNSENT:
            self._loop.call_soon_threadsafe(self._unsent.put_nowait, message)

    def hear(self, frame: str) -> None:
        """`IAM ID`, with the token after it if the player has one, or `CHAT TEXT`."""
        word, _, rest = frame.strip().partition(" ")
        try:
            if word == "IAM":
                caller = Caller(*rest.split()[:2] or [""])
                self._lab.callers.identify(caller)
                self._feed = Feed(self._lab.callers, self._lab.enrolment, caller)
                self._socket.app.state.switchboard.connect(self.post, caller.id)
                self.post(f"STATUS You are {caller.id}")
                self.post("CHAT")
            elif word == "CHAT" and self._feed:
                self._socket.app.state.rates.spend(CHAT, self._feed.caller.id)
                self._lab.chat.say(self._feed.caller, rest)
            else:
                self.post("STATUS Send IAM and your id, and then CHAT and a text")
        except PlaybenchError as error:
            self.post(f"STATUS {error}")
        except OperationalError:
            self.post("STATUS The server cannot reach its database")

    async def tell(self) -> None:
        """Send each notice as it comes. Between them, look for what another process did or the client has missed."""
        with suppress(WebSocketDisconnect, RuntimeError):  # the other end has gone
            while True:
                for message in await self._next_messages():
                    stamp = time.strftime(" %Y-%m-%dT%H:%M:%SZ", time.gmtime()) * message.startswith("READY")
                    await self._socket.send_text(message + stamp)

    def close(self) -> None:
        with self._reading, suppress(PlaybenchError, OperationalError):
            feed, self._feed = self._feed, None
            if feed:
                feed.close()

    async def _next_messages(self) -> list[str]:
        """Chat always comes from the feed, which knows the lines that have been sent."""
        try:
            notice = await asyncio.wait_for(self._unsent.get(), _REMIND_AFTER)
        except TimeoutError:
            return await run_in_threadpool(self._read, Feed.poll)
        return await run_in_threadpool(self._read, Feed.chat) if notice.startswith("CHAT") else [notice]

    def _read(self, read: Callable[[Feed], list[str]]) -> list[str]:
        with self._reading, suppress(PlaybenchError, OperationalError):
            return read(self._feed) if self._feed else []
        return []


@router.websocket("/websocket/watchPlayer")
async def watch_player(socket: WebSocket) -> None:
    switchboard: Switchboard = socket.app.state.switchboard
    async with switchboard.crowd.admitting(socket) as is_admitted:
        if not is_admitted:
            return
        watcher = _Watcher(socket)
        watcher.post("STATUS Connected")
        telling = asyncio.create_task(watcher.tell())
        try:
            while (message := await socket.receive())["type"] != "websocket.disconnect":
                await run_in_threadpool(watcher.hear, message.get("text") or "")
        finally:
            telling.cancel()
            switchboard.disconnect(watcher.post)
            await run_in_threadpool(watcher.close)
