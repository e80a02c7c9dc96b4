"""The WebSocket that keeps a page up to date. It only tells; every request goes over HTTP."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from fastapi.concurrency import run_in_threadpool
from pydantic_core import to_json
from sqlalchemy.exc import OperationalError

from playbench.core.errors import PlaybenchError
from playbench.tables.errors import NotFoundError, UnknownUserError
from playbench.tables.store.tables import TableStore
from playbench.tables.talk import may_chat
from playbench.tables.views import MOST_STEPS_OF_LOG
from playbench.web.api.shapes import Number
from playbench.web.rates import TRY_LATER, Crowd
from playbench.web.visit import Visit, Visiting

router = APIRouter()

_POLL = 0.25
_MOST_SOCKETS = 100
_CLOSING_CODES: dict[type, int] = {UnknownUserError: 4401, NotFoundError: 4404}


@dataclass(eq=False)
class Watcher:
    table: str
    step: int
    said: int
    """With `step`, how much of the chat and the log it has been sent."""
    version: int = -1
    passed: int = 0
    """The number of the latest line of chat, if it is a spectator and so is not sent them all."""
    seat: int | None = None
    bell: asyncio.Event = field(default_factory=asyncio.Event)


class Hub:
    """Rings those who watch a table: at once for this process's changes, and by polling for other processes'."""

    def __init__(self, store: TableStore) -> None:
        self.crowd = Crowd(_MOST_SOCKETS)
        self._store, self._loop = store, asyncio.get_running_loop()
        self._watchers: dict[str, set[Watcher]] = {}
        store.listeners.append(self._hear)

    def add(self, watcher: Watcher) -> None:
        self._watchers.setdefault(watcher.table, set()).add(watcher)

    def remove(self, watcher: Watcher) -> None:
        self._watchers[watcher.table].remove(watcher)
        if not self._watchers[watcher.table]:
            del self._watchers[watcher.table]
        if watcher.seat is not None:
            self.ring(watcher.table)

    def present(self, table_id: str) -> list[int]:
        return sorted({watcher.seat for watcher in self._watchers[table_id] if watcher.seat is not None})

    def ring(self, table_id: str) -> None:
        for watcher in self._watchers.get(table_id, ()):
            watcher.bell.set()

    async def poll(self) -> None:
        while True:
            await asyncio.sleep(_POLL)
            if watched := [
                table for table, watchers in self._watchers.items() if any(w.version >= 0 for w in watchers)
            ]:
                with suppress(OperationalError):
                    pulses = await run_in_threadpool(self._store.pulses, watched)
                    for watcher in (watcher for table in watched for watcher in self._watchers.get(table, ())):
                        if pulses.get(watcher.table) != (watcher.version, max(watcher.said, watcher.passed)):
                            watcher.bell.set()

    def _hear(self, table_id: str, due: float | None) -> None:
        if table_id in self._watchers and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self.ring, table_id)


@router.websocket("/api/tables/{id}/live")
async def live(socket: WebSocket, id: str, visit: Visiting, step: Number = -1, said: Number = 0) -> None:
    """Sends `{"view", "log", "chat", "present"}` at first and after each change.

    `log` and `chat` hold only what is new. After a break, say by `step` and `said` what you have.
    """
    hub: Hub = socket.app.state.hub
    async with hub.crowd.admitting(socket) as is_admitted:
        if not is_admitted:
            return
        hub.add(watcher := Watcher(id, step, said))
        telling = asyncio.create_task(_tell(socket, hub, watcher, visit))
        try:
            if (await socket.receive())["type"] != "websocket.disconnect":
                await socket.close(1003, "This socket only tells. Send requests over HTTP.")
        finally:
            telling.cancel()
            hub.remove(watcher)


async def _tell(socket: WebSocket, hub: Hub, watcher: Watcher, visit: Visit) -> None:
    told: object = None
    with suppress(WebSocketDisconnect, RuntimeError):  # the other end has gone
        while True:
            watcher.bell.clear()
            seat = watcher.seat
            try:
                news = await run_in_threadpool(_news, watcher, visit)
            except (PlaybenchError, OperationalError) as error:
                await socket.close(_CLOSING_CODES.get(type(error), TRY_LATER))
                return
            if watcher.seat != seat:
                hub.ring(watcher.table)
            news["present"] = hub.present(watcher.table)
            if told != (told := (watcher.version, watcher.step, watcher.said, watcher.seat, news["present"])):
                await socket.send_text(to_json(news, inf_nan_mode="null").decode())
            if watcher.step >= news["view"]["step"]:
                await watcher.bell.wait()


def _news(watcher: Watcher, visit: Visit) -> dict[str, Any]:
    """The login is checked each time, so a socket does not outlive it."""
    host, user = visit.host, visit.anyone()
    table = host.store.load(watcher.table)
    if not may_chat(table, user):
        _, watcher.passed = host.store.pulses([table.id]).get(table.id, (0, 0))
    view, chat = host.views.view(table, user), host.talk.lines(table, user, watcher.said)
    log = host.views.log(table, user, watcher.step)
    watcher.version, watcher.seat = table.version, view["seat"]
    watcher.step = min(table.step, watcher.step + MOST_STEPS_OF_LOG)
    watcher.said = chat[-1]["number"] if chat else watcher.said
    return {"view": view, "log": log, "chat": chat}
