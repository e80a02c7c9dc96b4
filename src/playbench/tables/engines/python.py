"""Running a Playbench game at a table. The stored state is what each seat saw; the game is replayed from its moves."""

import logging
import os
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import from_json

from playbench.core.errors import InputError
from playbench.process.child import ChildSpec
from playbench.server.errors import EngineError
from playbench.server.settings import Settings
from playbench.server.text import custom_values, refuse_paths
from playbench.tables.engines.background import WORKER_COMMAND, BackgroundWork
from playbench.tables.engines.base import Edition, Engine, Judgement, StepResult, TableSetup, check_step
from playbench.tables.engines.pool import EnginePool, EngineProgram, Watchdog
from playbench.tables.model import Advice, BotChoice, Table
from playbench.tables.store import Journal, Played

_log = logging.getLogger("playbench.tables")

_REPLAY_BATCH_SIZE = 100
_SLOW_BOT_SECONDS = 0.05
_PACKING_TIMEOUT = 300
_CORES = os.cpu_count() or 1
_JUDGE = "mcts:400:playout=best"
_SELF_PLAY = BotChoice(name="selfplay", is_slow=True, learned_bot="needed").model_dump() | {
    "title": "Self-play",
    "description": "Has learned the game by playing against itself, and moves without looking ahead.",
}


class _Point(NamedTuple):
    """A point in a table's game, as a process knows it."""

    name: str
    """What the process calls the line of play. An undo begins a new one."""
    moves: int
    mark: str | None = None

    @classmethod
    def latest(cls, table: Table) -> "_Point":
        return cls(f"{table.id}/{table.skipped}" if table.skipped else table.id, table.step - table.skipped, table.mark)


class PythonEngine(Engine):
    """Runs a Playbench game in two pools of processes: one for moves, and one for slow bots."""

    def __init__(
        self,
        edition: Edition,
        folder: Callable[[], Path],
        watchdog: Watchdog,
        journal: Journal,
        settings: Settings,
        background: BackgroundWork,
    ) -> None:
        super().__init__(edition)
        self._journal, self._settings, self._background = journal, settings, background
        self._found_slow: set[str] = set()
        """Bots that do not look ahead, but have been seen to take long enough to hold up people's moves."""
        child = ChildSpec(WORKER_COMMAND, folder=folder)
        loading = {"do": "load", "entry": edition.entry, "game": edition.game}
        self._move_pool = watchdog.pool(EngineProgram(child, loading), size=1, max_size=4)
        size = min(4, max(1, _CORES - 1))
        self._bot_pool = watchdog.pool(EngineProgram(child, loading | {"is_low_priority": True}), size, size + 1)

    def validate(self, seats: int, params: dict[str, Any], bots: list[str]) -> TableSetup:
        refuse_paths(custom_values(params, self.edition.choices), "A parameter")
        refuse_paths([word for bot in bots for word in bot.split(":")], "A bot")
        if bots and seats in self.edition.seats:
            self._background.request_bot(self.edition, seats)
        files = self._background.files(self.edition, seats) if bots else []
        with self._move_pool.process_for("") as process:
            request = {"do": "validate", "seats": seats, "params": params, "bots": bots, "files": files}
            return TableSetup(**process.call(request, self._settings.thinking_timeout)[0])

    def bots(self) -> list[dict[str, Any]]:
        has_learned = self._background.files(self.edition, self.edition.usual_seats)
        is_new = all(bot["name"] != _SELF_PLAY["name"] for bot in self.edition.bots)
        return [*self.edition.bots, _SELF_PLAY] if has_learned and is_new else self.edition.bots

    def begin(self, table: Table) -> StepResult:
        with self._move_pool.process_for(table.id) as process:
            return check_step(table, *process.call({"do": "begin"} | _setup(table), self._settings.rules_timeout))

    def move(self, table: Table, seat: int, choice: Any) -> StepResult:
        request = {"do": "move", "seat": seat, "choice": choice, "is_shared": not table.has_one_person}
        return check_step(table, *self._call_for_table(table, self._move_pool, request))

    def resume(self, table: Table, moves: int) -> StepResult:
        point = _Point(_Point.latest(table).name, moves)
        return check_step(table, *self._call_for_table(table, self._move_pool, {"do": "resume"}, point))

    def tells_the_mover(self, table: Table) -> bool:
        line = self._journal.line(table.id, table.step)
        request = {"do": "tells", "seat": line[-1].seat, "pick": line[-1].move["pick"]}
        point = _Point(f"{table.id}/before/{table.step}", len(line) - 1)
        return bool(self._call_for_table(table, self._bot_pool, request, point)[0]["tells"])

    def think(self, table: Table, seat: int, bot: BotChoice | None) -> Any:
        bot = bot or BotChoice(**self.edition.entry["stand_in"])
        request = {"do": "consult", "seat": seat, "bot": bot.name, "files": self._files_for(table, bot)}
        kind = bot.name.partition(":")[0]
        pool = self._bot_pool if bot.is_slow or kind in self._found_slow else self._move_pool
        reply, _ = self._call_for_table(table, pool, request)
        if reply["seconds"] > _SLOW_BOT_SECONDS:
            self._found_slow.add(kind)
        return reply["pick"]

    def move_for_bot(self, table: Table, seat: int, choice: Any) -> StepResult:
        return check_step(
            table, *self._call_for_table(table, self._move_pool, {"do": "move", "seat": seat, "pick": choice})
        )

    def advise(self, table: Table, seat: int, coach: BotChoice) -> Advice:
        request = {"do": "advise", "seat": seat, "bot": coach.name, "files": self._files_for(table, coach)}
        return Advice(**self._call_for_table(table, self._bot_pool, request)[0])

    def judge(self, table: Table, line: list[Played], number: int) -> Judgement | None:
        played, files = line[number], self._background.usable_files(self.edition, len(table.seats))
        if not isinstance(played.move["pick"], int):
            return None
        request = {"do": "judge", "seat": played.seat, "pick": played.move["pick"], "bot": _JUDGE, "files": files}
        point = _Point(f"{table.id}/review/{played.seat}", number)
        found = self._call_for_table(table, self._bot_pool, request, point)[0]["judgement"]
        return found and Judgement(**found, step=played.step, seen_at=line[number - 1].step if number else 0)

    def recording(self, table: Table, seat: int) -> list[list[str]]:
        if not self.edition.has_questions:
            return super().recording(table, seat)
        moves = [(played.seat, played.move["pick"]) for played in self._journal.line(table.id, table.step)]
        request = {"do": "recording", "seat": seat, "moves": moves} | _setup(table)
        with self._bot_pool.process_for(table.id) as process:
            return list(process.call(request, self._settings.thinking_timeout)[0]["rows"])

    def view(self, table: Table, state: bytes, seat: int | None) -> dict[str, Any]:
        """Read a view from the stored state. No rules run, so a finished table opens whatever has become of them."""
        public, *private = zlib.decompress(state).split(b"\n")
        position = from_json(public) | ({} if seat is None else from_json(private[seat]))
        return {"decision": position.pop("decision", None), "position": position}

    def _files_for(self, table: Table, bot: BotChoice) -> list[str]:
        """Return the files of the learned bots that a bot may use. A level does without, rather than wait."""
        if bot.learned_bot == "unused":
            return []
        find = self._background.files if bot.learned_bot == "needed" else self._background.usable_files
        return find(self.edition, len(table.seats))

    def _call_for_table(
        self, table: Table, pool: EnginePool, request: dict[str, Any], point: _Point | None = None
    ) -> tuple[dict[str, Any], bytes]:
        """Send a request about a table, by default as it stands, after any moves that the process has missed."""
        limit = self._settings.thinking_timeout if pool is self._bot_pool else self._settings.rules_timeout
        point = point or _Point.latest(table)
        request |= {"table": point.name, "step": point.moves, "mark": point.mark}
        with pool.process_for(table.id) as process:
            reply, state = process.call(request, limit)
            if "knows_step" not in reply:
                return reply, state
            known = reply["knows_step"]
            missed = self._moves(table, known, point.moves)
            for done in range(0, max(1, len(missed)), _REPLAY_BATCH_SIZE):
                batch = {"table": point.name, "after": known + done, "moves": missed[done : done + _REPLAY_BATCH_SIZE]}
                process.call({"do": "replay"} | _setup(table) | batch, self._settings.thinking_timeout)
            reply, state = process.call(request, limit)
        if "knows_step" in reply:
            raise EngineError("The game's moves could not be replayed.")
        return reply, state

    def _moves(self, table: Table, after: int, last: int) -> list[tuple[int, Any]]:
        if not table.skipped:
            return self._journal.moves(table.id, after, last)
        return [(played.seat, played.move) for played in self._journal.line(table.id, table.step)[after:last]]


def _setup(table: Table) -> dict[str, Any]:
    return {"table": table.id, "seats": len(table.seats), "params": table.params, "seed": table.seed}


def pack_games(watchdog: Watchdog, wanted: list[str], and_installed: bool) -> Iterator[tuple[Edition, bytes]]:
    """Yield an edition of each game as it is now. The server's own process never runs a designer's code."""
    [process] = watchdog.pool(EngineProgram(ChildSpec(WORKER_COMMAND))).processes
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
