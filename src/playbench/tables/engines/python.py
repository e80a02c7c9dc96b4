"""Running a Playbench game at a table. The stored state is what each seat saw; the game is replayed from its moves."""

import logging
import os
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from playbench.core.errors import InputError
from playbench.process.child import ChildSpec, python_command
from playbench.server.errors import EngineError
from playbench.server.settings import Settings
from playbench.server.text import custom_values, refuse_paths
from playbench.tables.engines.base import Edition, Engine, StepResult, TableSetup, check_step
from playbench.tables.engines.pool import EnginePool, EngineProgram, Watchdog
from playbench.tables.model import Advice, BotChoice, Table
from playbench.tables.store import Journal

_log = logging.getLogger("playbench.tables")

_COMMAND = python_command("playbench.tables.engines.python_worker")
_REPLAY_BATCH_SIZE = 100
_SLOW_BOT_SECONDS = 0.05
_PACKING_TIMEOUT = 300
_CORES = os.cpu_count() or 1


class PythonEngine(Engine):
    """Runs a Playbench game in two pools of processes: one for moves, and one for slow bots."""

    def __init__(
        self, edition: Edition, folder: Callable[[], Path], watchdog: Watchdog, journal: Journal, settings: Settings
    ) -> None:
        super().__init__(edition)
        self._journal, self._settings = journal, settings
        self._found_slow: set[str] = set()
        """Bots that do not look ahead, but have been seen to take long enough to hold up people's moves."""
        child = ChildSpec(_COMMAND, folder=folder)
        loading = {"do": "load", "entry": edition.entry, "game": edition.game}
        self._move_pool = watchdog.pool(EngineProgram(child, loading), size=1, max_size=4)
        size = min(4, max(1, _CORES - 1))
        self._bot_pool = watchdog.pool(EngineProgram(child, loading | {"is_low_priority": True}), size, size + 1)

    def validate(self, seats: int, params: dict[str, Any], bots: list[str]) -> TableSetup:
        refuse_paths(custom_values(params, self.edition.choices), "A parameter")
        refuse_paths([word for bot in bots for word in bot.split(":")], "A bot")
        with self._move_pool.process_for("") as process:
            request = {"do": "validate", "seats": seats, "params": params, "bots": bots}
            return TableSetup(**process.call(request, self._settings.thinking_timeout)[0])

    def begin(self, table: Table) -> StepResult:
        with self._move_pool.process_for(table.id) as process:
            return check_step(table, *process.call({"do": "begin"} | _setup(table), self._settings.rules_timeout))

    def move(self, table: Table, seat: int, choice: Any) -> StepResult:
        return check_step(
            table, *self._call_for_table(table, self._move_pool, {"do": "move", "seat": seat, "choice": choice})
        )

    def think(self, table: Table, seat: int, bot: BotChoice | None) -> Any:
        return self._consult(table, seat, bot or BotChoice(**self.edition.entry["stand_in"]))["pick"]

    def move_for_bot(self, table: Table, seat: int, choice: Any) -> StepResult:
        return check_step(
            table, *self._call_for_table(table, self._move_pool, {"do": "move", "seat": seat, "pick": choice})
        )

    def advise(self, table: Table, seat: int, coach: BotChoice) -> Advice:
        return Advice(**self._consult(table, seat, coach)["advice"])

    def recording(self, table: Table, seat: int) -> list[list[str]]:
        if not self.edition.has_questions:
            return super().recording(table, seat)
        moves = [(mover, move["pick"]) for mover, move in self._journal.moves(table.id, 0, table.step)]
        request = {"do": "recording", "seat": seat, "moves": moves} | _setup(table)
        with self._bot_pool.process_for(table.id) as process:
            return list(process.call(request, self._settings.thinking_timeout)[0]["rows"])

    def view(self, table: Table, state: bytes, seat: int | None) -> dict[str, Any]:
        """Read a view from the stored state. No rules run, so a finished table opens whatever has become of them."""
        public, *private = zlib.decompress(state).split(b"\n")
        position = from_json(public) | ({} if seat is None else from_json(private[seat]))
        return {"decision": position.pop("decision", None), "position": position}

    def _consult(self, table: Table, seat: int, bot: BotChoice) -> dict[str, Any]:
        request = {"do": "consult", "seat": seat, "bot": bot.name}
        kind = bot.name.partition(":")[0]
        pool = self._bot_pool if bot.is_slow or kind in self._found_slow else self._move_pool
        reply, _ = self._call_for_table(table, pool, request)
        if reply["seconds"] > _SLOW_BOT_SECONDS:
            self._found_slow.add(kind)
        return reply

    def _call_for_table(self, table: Table, pool: EnginePool, request: dict[str, Any]) -> tuple[dict[str, Any], bytes]:
        """Send a request about a table, after any of its moves that the process has missed."""
        limit = self._settings.thinking_timeout if pool is self._bot_pool else self._settings.rules_timeout
        request |= {"table": table.id, "mark": table.mark}
        with pool.process_for(table.id) as process:
            reply, state = process.call(request | {"step": table.step}, limit)
            if "knows_step" not in reply:
                return reply, state
            for after in range(reply["knows_step"], max(table.step, reply["knows_step"] + 1), _REPLAY_BATCH_SIZE):
                moves = self._journal.moves(table.id, after, min(table.step, after + _REPLAY_BATCH_SIZE))
                replaying = {"do": "replay", "after": after, "moves": moves} | _setup(table)
                process.call(replaying, self._settings.thinking_timeout)
            reply, state = process.call(request | {"step": table.step}, limit)
        if "knows_step" in reply:
            raise EngineError("The game's moves could not be replayed.")
        return reply, state


def _setup(table: Table) -> dict[str, Any]:
    return {"table": table.id, "seats": len(table.seats), "params": table.params, "seed": table.seed}


def pack_games(watchdog: Watchdog, wanted: list[str], and_installed: bool) -> Iterator[tuple[Edition, bytes]]:
    """Yield an edition of each game as it is now. The server's own process never runs a designer's code."""
    [process] = watchdog.pool(EngineProgram(ChildSpec(_COMMAND))).processes
    names: dict[str, str] = {}
    try:
        others = process.call({"do": "installed"}, _PACKING_TIMEOUT)[0]["games"] if and_installed else []
        for game in [*wanted, *others]:
            try:
                described, archive = process.call({"do": "pack", "game": game}, _PACKING_TIMEOUT)
            except (InputError, EngineError) as error:
                problem = getattr(error, "details", error)
                if game in wanted:
                    raise type(error)(str(problem)) from None
                _log.warning("The game %s is left out. %s", game, problem)
                continue
            edition = Edition(**described)
            if names.setdefault(edition.game, game) == game:
                yield edition, archive
            elif game in wanted:
                raise InputError(f"{names[edition.game]} and {game} would both be called {edition.game}. Rename one.")
    finally:
        process.close()
