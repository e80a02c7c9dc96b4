"""The bot for a study, which after a small change to the game is trained on from that of an earlier study.

This is the one place where the cache can change a figure, so the caller is told, and must say so. Training on always
starts from a bot that learned from nothing, so small changes do not pile up in it.
"""

from __future__ import annotations

import json
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Final

from playbench.bots.selfplay.archive import rules_in
from playbench.bots.selfplay.request import SUFFIX, SelfPlaySettings
from playbench.cache import cache_folder, prune
from playbench.core.errors import InputError, PlaybenchError
from playbench.core.serialize import canonical, label
from playbench.learning.selfplay.library import (
    TrainingPlan,
    cache_path,
    cached_or_learned,
    read_bot,
    recall,
    trainer_version,
)
from playbench.learning.selfplay.versions import rules_version
from playbench.loader import opened_files
from playbench.loader.job import Job
from playbench.outputs import write_file
from playbench.playtest.runner import Runner
from playbench.sheets.grid import address

if TYPE_CHECKING:
    from playbench.bots.selfplay.learned import LearnedBot

FORMAT: Final = 1
"""Of the note that names the last bots to have learned a game from nothing, and the values that it then had."""

_MAX_CHANGES: Final = 5
_SHARE_OF_LEARNING: Final = 0.2
_MAX_NOTES, _MAX_VERSIONS = 200, 5


def learn_for_study(
    job: Job, settings: SelfPlaySettings, runner: Runner, may_train_on: bool
) -> tuple[LearnedBot, Path, list[str]]:
    """Return a bot for the job's rules, its place in the cache, and the changes for which it was trained on, if any."""
    rules, values, note = rules_version(job), _values(job), _note_for(job, settings)
    plan = TrainingPlan.of(job, rules, settings, None)
    changes: list[str] = []
    if may_train_on and note and not recall(plan.path):
        start, changes = _earlier(note, values)
        plan = TrainingPlan.of(job, rules, settings, start, _SHARE_OF_LEARNING) if start else plan
    bot = cached_or_learned(plan, runner.reporter, lambda: nullcontext(runner))
    if note and not changes:
        with suppress(PlaybenchError):
            others = [(name, then) for name, then in _read(note).items() if name != plan.path.name]
            text = json.dumps({"format": FORMAT, "bots": dict([(plan.path.name, values), *others][:_MAX_VERSIONS])})
            write_file(note, text, make_folders=True)
            prune(note.parent, _MAX_NOTES)
    return bot, plan.path, changes


def find_learned(job: Job, settings: SelfPlaySettings) -> LearnedBot | None:
    """Return a bot in the cache that has learned exactly the job's rules: from nothing, or by training on."""
    rules = rules_version(job)
    plan = TrainingPlan.of(job, rules, settings, None)
    if bot := recall(plan.path):
        return bot
    for file in sorted(plan.path.parent.glob(f"*{SUFFIX}")):
        with suppress(InputError):
            if rules_in(file).game == rules.game:
                trained_on = TrainingPlan.of(job, rules, settings, read_bot(file), _SHARE_OF_LEARNING)
                if bot := recall(trained_on.path):
                    return bot
    return None


def _note_for(job: Job, settings: SelfPlaySettings) -> Path | None:
    """Return the place of the note for all versions of a game that differ only in their cells and parameters."""
    if job.source.file is None or settings.games:  # a quick look has little to save
        return None
    code = [job.source.file, job.source.game_class.__name__, *map(opened_files.digest, job.source.modules.values())]
    key = cache_path(repr([code, job.players, settings, trainer_version()]))
    return cache_folder("studies", f"{key.stem}.json")


def _read(note: Path) -> dict[str, dict[str, str]]:
    """Return the game's values by the name of the bot that learned them, the latest first."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        stored = json.loads(note.read_text(encoding="utf-8"))
        if stored["format"] == FORMAT:
            return {Path(name).name: dict(values) for name, values in stored["bots"].items()}
    return {}


def _earlier(note: Path, values: dict[str, str]) -> tuple[LearnedBot | None, list[str]]:
    """Return the earlier bot whose game was most like this one, and what has changed since, if that is little."""
    changes = {bot: [at for at in then | values if then.get(at) != values.get(at)] for bot, then in _read(note).items()}
    for name in sorted(changes, key=lambda name: len(changes[name])):
        if 0 < len(changes[name]) <= _MAX_CHANGES and (bot := recall(cache_folder("selfplay", name))):
            return bot, changes[name]
    return None, []


def _values(job: Job) -> dict[str, str]:
    """Return every parameter and every cell, under the words for it."""
    values = {name: canonical(value) for name, value in job.parameters.items()}
    book = job.overrides.book or job.book
    for sheet in book._contents.sheets:
        saved = {address(row, at): cell for row, cells in enumerate(sheet.rows) for at, cell in enumerate(cells)}
        cells = {at: cell for at, cell in (saved | sheet.changes).items() if cell != ""}
        values |= {f"cell {at} of {sheet.name}": label(cell) for at, cell in cells.items()}
    return values
