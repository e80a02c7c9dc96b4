"""The host's side of an npm engine. Its state is the engine's own JSON, compressed, and every call is sent it."""

import shutil
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from playbench.core.errors import InputError
from playbench.process.child import Program
from playbench.server.settings import Settings
from playbench.tables.engines.contract import Engine, Outcome, Terms, checked
from playbench.tables.engines.editions import Edition
from playbench.tables.engines.pool import Watchdog
from playbench.tables.model import BotChoice, Table
from playbench.tables.store.journal import Journal

BOT = "engine"

_WORKER = Path(__file__).with_name("worker.cjs")


def program(folder: Callable[[], Path], entry: dict[str, Any]) -> Program:
    command = [shutil.which("node") or "node", "--max-old-space-size=1024", "--no-deprecation", str(_WORKER)]
    return Program(command, folder, {"do": "load", "entry": entry})


class NpmEngine(Engine):
    def __init__(
        self, edition: Edition, folder: Callable[[], Path], watchdog: Watchdog, journal: Journal, settings: Settings
    ) -> None:
        super().__init__(edition)
        self._journal, self._limit = journal, settings.move_limit
        self._pool = watchdog.pool(program(folder, edition.entry), usual=1, most=4)

    def vet(self, seats: int, params: dict[str, Any], bots: list[str]) -> Terms:
        if unknown := [bot for bot in bots if bot not in ("", BOT, "random", "default")]:
            raise InputError(f"{self.edition.game} has only its engine's own bot, bot:{BOT}, and no {unknown[0]!r}.")
        expansions = params.get("expansions", [])
        if not isinstance(expansions, list) or not all(isinstance(name, str) for name in expansions):
            raise InputError("params.expansions must be a list of names.")
        return Terms(bots=[BotChoice(name=BOT, is_oracle=True) for _ in bots])

    def begin(self, table: Table) -> Outcome:
        options = {name: value for name, value in (self.edition.params | table.params).items() if value is not False}
        request = {
            "do": "begin",
            "names": [seat.name for seat in table.seats],
            "expansions": options.pop("expansions", []),
            "options": options,
            "creator": table.seat_of(table.host),
        }
        return self._outcome(table, request)

    def move(self, table: Table, seat: int, choice: Any) -> Outcome:
        return self._outcome(table, {"do": "move", "seat": seat, "move": choice})

    def think(self, table: Table, seat: int, bot: BotChoice | None) -> None:
        """`moveAI` thinks and moves in one call."""

    def move_for_bot(self, table: Table, seat: int, thought: Any) -> Outcome:
        return self._outcome(table, {"do": "moveForBot", "seat": seat})

    def drop(self, table: Table, seat: int) -> Outcome:
        return self._outcome(table, {"do": "drop", "seat": seat})

    def configure(self, table: Table, seat: int, settings: dict[str, Any]) -> Outcome:
        return self._outcome(table, {"do": "configure", "seat": seat, "settings": settings})

    def view(self, table: Table, state: bytes, seat: int | None) -> dict[str, Any]:
        request = {"do": "view", "seat": seat, "isWhole": table.status == "ended"}
        return {"position": self._call(table, request, state)[0], "decision": {"name": "move"}}

    def log_slice(self, table: Table, seat: int | None, start: int, end: int | None) -> Any:
        return self._call(table, {"do": "logSlice", "seat": seat, "start": start, "end": end})[0].get("data")

    def _outcome(self, table: Table, request: dict[str, Any]) -> Outcome:
        reply, state = self._call(table, request)
        return checked(table, reply | {"move": request.get("move")}, zlib.compress(state, 3))

    def _call(self, table: Table, request: dict[str, Any], state: bytes = b"") -> tuple[dict[str, Any], bytes]:
        if table.step >= 0:
            state = zlib.decompress(state or self._journal.state(table.id, table.step))
        with self._pool.process_for(table.id) as process:
            return process.call(request | {"seed": f"{table.seed:016x}"}, self._limit, state)
