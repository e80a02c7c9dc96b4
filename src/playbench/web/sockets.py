"""The WebSockets: one hub, and the message formats of a table's page and of a lab's participant."""

import asyncio
import logging
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, ClassVar, Final, Self

from fastapi import APIRouter, WebSocket, WebSocketDisconnect, WebSocketException
from fastapi.concurrency import run_in_threadpool
from pydantic_core import to_json
from sqlalchemy.exc import OperationalError

from playbench.core.errors import PlaybenchError
from playbench.lab.callers import Caller
from playbench.lab.playing import Feed
from playbench.lab.service import Lab
from playbench.server.errors import NotFoundError, UnknownUserError
from playbench.tables.chat import may_chat
from playbench.tables.views import MAX_LOG_STEPS
from playbench.web.api.schemas import Number
from playbench.web.context import Context, RequestContext
from playbench.web.security import CHAT, remote_address

_TRY_LATER: Final = 1013
_CLOSING_CODES: dict[type, int] = {UnknownUserError: 4401, NotFoundError: 4404}
_REFRESH: Final = ""
"""The notice that makes a connection read the database for changes."""
_POLL_SECONDS: Final = 0.25
_MAX_QUEUED: Final = 1000
_REMIND_AFTER: Final = 0.9
"""The seconds of silence before a reminder. The hub's next poll makes it one second."""

router, lab_router = APIRouter(), APIRouter()
_log = logging.getLogger("playbench.server")


class Connection(ABC):
    """One open WebSocket, which turns notices into messages. Its methods are called in the event loop."""

    max_per_address: ClassVar[int]

    def __init__(self, socket: WebSocket, topic: str) -> None:
        self.socket, self.topic, self.address = socket, topic, remote_address(socket.scope)
        self.hub: Hub = socket.app.state.hub
        self._notices: asyncio.Queue[str] = asyncio.Queue()
        self._is_refresh_queued = False

    @classmethod
    @abstractmethod
    async def outdated(cls, connections: Sequence[Self]) -> Sequence[Self]:
        """Return the connections to refresh, because another process may have changed what they show."""

    @abstractmethod
    async def messages(self, notice: str) -> list[str]:
        """Return what to send the client for a notice, or raise `WebSocketException` to close the socket."""

    @abstractmethod
    async def receive(self, text: str) -> None:
        """Handle a message from the client."""

    @abstractmethod
    async def disconnected(self) -> None:
        """Clean up after the socket has closed."""

    def post(self, notice: str) -> None:
        """Queue a notice, unless the client is too far behind or it is a second `_REFRESH`."""
        if self._notices.qsize() < _MAX_QUEUED and not (notice == _REFRESH and self._is_refresh_queued):
            self._is_refresh_queued |= notice == _REFRESH
            self._notices.put_nowait(notice)

    async def send_forever(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # the other end has gone
            try:
                while True:
                    notice = await self._notices.get()
                    self._is_refresh_queued &= notice != _REFRESH
                    for message in await self.messages(notice):
                        await self.socket.send_text(message)
            except WebSocketException as error:
                await self.socket.close(error.code)


class Hub:
    """Passes notices to connections by topic: at once for this process's changes, and by polling for others'."""

    def __init__(self) -> None:
        self.connections: set[Connection] = set()

    async def serve(self, connection: Connection, first_notice: str) -> None:
        """Accept a socket, unless its address has too many of the kind, and run it until it closes."""
        socket, self._loop = connection.socket, asyncio.get_running_loop()
        alike = sum(
            type(other) is type(connection) and other.address == connection.address for other in self.connections
        )
        if connection.address is not None and alike >= connection.max_per_address:
            return await socket.close(_TRY_LATER)
        self.connections.add(connection)
        connection.post(first_notice)
        sending = None
        try:
            await socket.accept()
            sending = asyncio.create_task(connection.send_forever())
            while (message := await socket.receive())["type"] != "websocket.disconnect":
                await connection.receive(message.get("text") or "")
        except WebSocketException as error:
            await socket.close(error.code, error.reason)
        finally:
            if sending:
                sending.cancel()
            self.connections.remove(connection)
            await connection.disconnected()

    def publish(self, topic: str, notice: str = _REFRESH) -> None:
        """Post a notice to a topic's connections. Any thread may call it."""
        if self.connections and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._post, topic, notice)

    async def poll(self) -> None:
        """Refresh the outdated connections of each kind, until cancelled."""
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            connections = list(self.connections)
            for kind in {type(other) for other in connections}:
                try:
                    for connection in await kind.outdated([other for other in connections if type(other) is kind]):
                        connection.post(_REFRESH)
                except Exception as error:
                    if not isinstance(error, OperationalError):  # the schedulers report an outage
                        _log.exception("The search for other servers' changes failed, and will be tried again.")

    def _post(self, topic: str, notice: str) -> None:
        for connection in self.connections:
            if connection.topic == topic:
                connection.post(notice)


@router.websocket("/api/tables/{id}/live")
async def live(socket: WebSocket, id: str, context: Context, step: Number = -1, said: Number = 0) -> None:
    """Sends `{"view", "log", "chat", "present"}` at first and after each change.

    `log` and `chat` hold only what is new. After a break, say by `step` and `said` what you have.
    """
    await socket.app.state.hub.serve(TableConnection(socket, context, id, step, said), _REFRESH)


class TableConnection(Connection):
    """Sends one visitor their view of a table as JSON. `step` and `said` are how much log and chat they have."""

    max_per_address = 100

    def __init__(self, socket: WebSocket, context: RequestContext, table_id: str, step: int, said: int) -> None:
        super().__init__(socket, f"table {table_id}")
        self.seat: int | None = None
        self._context, self._table_id, self._step, self._said = context, table_id, step, said
        self._version, self._last_sent = -1, object()
        self._skipped = 0
        """The number of the latest line of chat, for a spectator, who is not sent them all."""
        self._elsewhere: set[int] = set()
        """The seats that are connected to other servers."""

    @classmethod
    async def outdated(cls, connections: Sequence[Self]) -> Sequence[Self]:
        loaded = [connection for connection in connections if connection._version >= 0]
        service, table_ids = connections[0]._context.service, {connection._table_id for connection in loaded}
        await connections[0]._publish_presence()
        revisions = await run_in_threadpool(service.store.revisions, table_ids)
        elsewhere = await run_in_threadpool(service.presence.elsewhere, table_ids)
        outdated = []
        for one in loaded:
            before, one._elsewhere = one._elsewhere, elsewhere[one._table_id]
            if before != one._elsewhere or revisions.get(one._table_id) != (one._version, max(one._said, one._skipped)):
                outdated.append(one)
        return outdated

    async def messages(self, notice: str) -> list[str]:
        seat = self.seat
        try:
            update = await run_in_threadpool(self._read)
        except (PlaybenchError, OperationalError) as error:
            raise WebSocketException(_CLOSING_CODES.get(type(error), _TRY_LATER)) from None
        if self.seat != seat:
            self.hub.publish(self.topic)
        if self._step < update["view"]["step"]:
            self.post(_REFRESH)
        here = [
            other for other in self.hub.connections if other.topic == self.topic and isinstance(other, TableConnection)
        ]
        update["present"] = sorted({other.seat for other in here if other.seat is not None} | self._elsewhere)
        before, self._last_sent = self._last_sent, (self._version, self._step, self._said, self.seat, update["present"])
        return [to_json(update, inf_nan_mode="null").decode()] if self._last_sent != before else []

    async def receive(self, text: str) -> None:
        raise WebSocketException(1003, "This socket only tells. Send requests over HTTP.")

    async def disconnected(self) -> None:
        if self.seat is not None:
            self.hub.publish(self.topic)
            await self._publish_presence()

    async def _publish_presence(self) -> None:
        here = [other for other in self.hub.connections if isinstance(other, TableConnection)]
        seats = {(other._table_id, other.seat) for other in here if other.seat is not None}
        with suppress(OperationalError):  # the schedulers report an outage
            await run_in_threadpool(self._context.service.presence.publish, seats)

    def _read(self) -> dict[str, Any]:
        """Return the view, and the new log and chat. The login is checked each time, so no socket outlives it."""
        service, user = self._context.service, self._context.optional_user()
        table = service.store.load(self._table_id)
        if not may_chat(table, user):
            _, self._skipped = service.store.revisions([table.id]).get(table.id, (0, 0))
        view, chat = service.views.view(table, user), service.chat.lines(table, user, self._said)
        log = service.views.log(table, user, self._step)
        self._version, self.seat = table.version, view["seat"]
        self._step = min(table.step, self._step + MAX_LOG_STEPS)
        self._said = chat[-1]["number"] if chat else self._said
        return {"view": view, "log": log, "chat": chat}


@lab_router.websocket("/websocket/watchPlayer")
async def watch_player(socket: WebSocket) -> None:
    await socket.app.state.hub.serve(PlayerConnection(socket), "STATUS Connected")


class PlayerConnection(Connection):
    """Sends one participant lines of text that begin with `STATUS`, `READY` or `CHAT`."""

    max_per_address = 500

    def __init__(self, socket: WebSocket) -> None:
        super().__init__(socket, "unidentified")
        self._lab: Lab = socket.app.state.lab
        self._feed: Feed | None = None
        self._notified_at = time.monotonic()
        self._feed_lock = threading.Lock()
        """Held while using the feed, so that no poll, which marks the player present, ends after it is closed."""

    @classmethod
    async def outdated(cls, connections: Sequence[Self]) -> Sequence[Self]:
        return [connection for connection in connections if time.monotonic() - connection._notified_at >= _REMIND_AFTER]

    async def messages(self, notice: str) -> list[str]:
        self._notified_at, lines = time.monotonic(), [notice]
        if notice == _REFRESH or notice.startswith("CHAT"):  # the feed knows which lines of chat have been sent
            lines = await run_in_threadpool(self._with_feed, Feed.poll if notice == _REFRESH else Feed.chat)
        stamp = time.strftime(" %Y-%m-%dT%H:%M:%SZ", time.gmtime())
        return [line + stamp if line.startswith("READY") else line for line in lines]

    async def receive(self, text: str) -> None:
        """Handle `IAM ID`, with the token after it if the player has one, or `CHAT TEXT`."""
        word, _, rest = text.strip().partition(" ")
        try:
            if word == "IAM":
                caller = Caller(*rest.split()[:2] or [""])
                await run_in_threadpool(self._lab.callers.identify, caller)
                self._feed = Feed(self._lab.callers, self._lab.allocation, caller)
                self.topic = f"player {caller.id}"
                self.post(f"STATUS You are {caller.id}")
                self.post("CHAT")
            elif word == "CHAT" and self._feed:
                self.socket.app.state.limiter.check_rate(CHAT, self._feed.caller.id)
                await run_in_threadpool(self._lab.chat.say, self._feed.caller, rest)
            else:
                self.post("STATUS Send IAM and your id, and then CHAT and a text")
        except PlaybenchError as error:
            self.post(f"STATUS {error}")
        except OperationalError:
            self.post("STATUS The server cannot reach its database")

    async def disconnected(self) -> None:
        await run_in_threadpool(self._with_feed, self._close)

    def _close(self, feed: Feed) -> None:
        self._feed = None
        feed.close()

    def _with_feed(self, use: Callable[[Feed], list[str] | None]) -> list[str]:
        with self._feed_lock, suppress(PlaybenchError, OperationalError):
            return (use(self._feed) or []) if self._feed else []
        return []
