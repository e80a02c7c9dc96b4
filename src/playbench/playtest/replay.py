"""`replay`: one game of a run, logged in full."""

import textwrap
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from rich.console import Console

from playbench.core.errors import InputError
from playbench.loader.failures import Failure
from playbench.loader.job import Job, require_timeout, require_whole
from playbench.outputs import FileSeries, OutputKind
from playbench.playtest.runner import RunOptions, learn_bots
from playbench.terminal import say
from playbench.workers.batch import BatchOptions
from playbench.workers.observers import ALL, PICTURES, LogLine
from playbench.workers.pool import LocalPool
from playbench.workers.progress import Reporter
from playbench.workers.tasks import Task

PICTURE = OutputKind(
    "a picture that Playbench drew",
    r'<svg xmlns="http://www\.w3\.org/2000/svg" width="[^"]*" height="[^"]*" viewBox="[^"]*" fill="[^"]*" '
    r'font-family="system-ui, sans-serif" stroke-linecap="round" stroke-linejoin="round">',
)

_LINE_STYLES = {
    "system": ("", "bold"),
    "statistics": ("", ""),
    "rounds": ("", "bold"),
    "decisions": ("  ", "cyan"),
    "events": ("    ", ""),
    "changes": ("    ", "dim"),
}


@dataclass(frozen=True)
class GameLog:
    """Everything that happened in one game."""

    game: str
    seed: int
    index: int
    bots: list[str]
    """By seat."""
    lines: list[LogLine]
    failure: Failure | None
    pictures: list[str]
    """As SVG: the table at the start and after each change, if they were asked for."""

    def to_json(self) -> dict[str, Any]:
        lines = [{"category": line.category, "text": line.text} for line in self.lines]
        return {"format": 1, **asdict(self), "lines": lines, "pictures": len(self.pictures)}


def replay_game(job: Job, index: int, timeout: float, pictures: bool = False) -> GameLog:
    """Play game `index` again, and return its log. It plays in a worker, so a game that hangs can be logged too."""
    require_whole("index", index)
    require_timeout(timeout)
    job.factory()
    learn_bots([job], RunOptions(timeout=timeout), Reporter())
    task = Task.of(job, range(index, index + 1), BatchOptions(log=frozenset([ALL, PICTURES] if pictures else [ALL])))
    with LocalPool(job, 1, timeout) as pool:
        batch = pool.play_on(0, task, task.games)
    bots = [bot.title for bot in job.bots_by_seat(index)]
    lines = [line for line in batch.lines if line.category != PICTURES]
    drawn = [svg for svg, _ in groupby(line.text for line in batch.lines if line.category == PICTURES)]
    return GameLog(job.source.name, job.seed, index, bots, lines, next(iter(batch.failures), None), drawn)


def picture_series(folder: Path, overwrite: bool) -> FileSeries:
    """Return the place for a game's pictures, if they can be saved there."""
    return FileSeries(folder, r"move-(\d{3}|[1-9]\d{3,})\.svg", PICTURE, overwrite)


def save_pictures(log: GameLog, series: FileSeries) -> None:
    """Write move-000.svg, move-001.svg and so on, in place of any that an earlier replay left there."""
    if not log.pictures and not log.failure:
        raise InputError(f"{log.game} has no pictures to save: it needs a method picture(self, seat).")
    series.save({f"move-{number:03}.svg": svg for number, svg in enumerate(log.pictures)})


def print_game_log(console: Console, log: GameLog) -> None:
    seats = ", ".join(f"seat {seat}: {bot}" for seat, bot in enumerate(log.bots))
    say(console, f"{log.game}, game {log.index} of seed {log.seed} ({seats})", "bold")
    for line in log.lines:
        if line.category != "errors":
            indent, style = _LINE_STYLES.get(line.category, (f"    [{line.category}] ", "magenta"))
            say(console, textwrap.indent(line.text, indent), style)
    if log.failure:
        say(console, f"\nThe game failed ({log.failure.kind}).", "bold red")
        say(console, "\n".join(filter(None, [log.failure.traceback, log.failure.message])))
