"""The bots in an edition's process: making them with the learned bot that fits a table, and learning one."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from playbench.bots.factory import BotSpec
from playbench.bots.registry import spec_for_bot
from playbench.bots.search.policy import Policy
from playbench.bots.selfplay.bot import SelfPlayBot
from playbench.bots.selfplay.request import BotRequest, SelfPlaySettings
from playbench.core.errors import InputError
from playbench.core.factory import GameFactory
from playbench.core.referee import Bot
from playbench.core.serialize import canonical
from playbench.sheets.workbook import Workbook
from playbench.workers.native_bots import BotCompiler


class WantedBot(NamedTuple):
    """A bot by its name, with the files of the learned bots that it may use."""

    name: str
    files: tuple[str, ...] = ()


class BotMaker:
    """Makes the bots for one game, number of seats and set of parameters."""

    def __init__(self, factory: GameFactory) -> None:
        self.factory = factory
        self._compilers: dict[bool, BotCompiler] = {}
        """One for bots with a network, which need more code, and one for those without."""

    def make(self, wanted: WantedBot) -> Bot:
        spec, learned = spec_for_bot(self.factory.game_class, wanted.name), self.learned(wanted.files)
        compiler = self._compilers.setdefault(learned is not None, BotCompiler(self.factory))
        return compiler.speed_up(spec.with_requests(lambda request: learned or request).make())

    def describe(self, wanted: WantedBot) -> dict[str, Any]:
        """Return the fields of a `BotChoice`, or refuse a bot that needs a learned one that is not there."""
        spec = spec_for_bot(self.factory.game_class, wanted.name)
        if not spec.requests:
            return describe_spec(spec)
        if any(request.settings != SelfPlaySettings() for request in spec.requests):
            raise InputError("At a table, self-play takes no arguments: it is the bot that the server has.")
        if self._fitting(wanted.files) is None:
            raise InputError(
                f"Self-play has not learned these rules for {self.factory.players} players yet. Pick another bot."
            )
        return {"name": spec.label, "is_slow": True, "is_oracle": spec.is_oracle, "learned_bot": "needed"}

    def policy(self, files: Sequence[str]) -> Policy:
        """Return the best quick way of playing that there is, for imagined games."""
        strategy = spec_for_bot(self.factory.game_class, "mcts").arguments.get("strategy")
        learned = self.learned(files)
        return Policy(learned and SelfPlayBot(learned=learned), strategy and strategy.make(), None)

    def learned(self, files: Sequence[str]) -> Any:
        """Return the first `LearnedBot` in some files that has learned these parameters, or None."""
        return None if (file := self._fitting(files)) is None else read_learned_bot(file)

    def _fitting(self, files: Sequence[str]) -> str | None:
        parameters = {name: canonical(value) for name, value in self.factory.parameters.items()}
        return next((file for file in files if _parameters_in(file) == parameters), None)


def describe_spec(spec: BotSpec) -> dict[str, Any]:
    """Return the fields of a `BotChoice`, for a bot that can play without a learned one."""
    use = "unused" if spec.with_requests(lambda request: request) is spec else "if ready"
    return {"name": spec.label, "is_slow": spec.make().looks_ahead, "is_oracle": spec.is_oracle, "learned_bot": use}


@cache
def _parameters_in(file: str) -> dict[str, str]:
    from playbench.bots.selfplay.archive import rules_in

    return rules_in(Path(file)).parameters


@cache
def read_learned_bot(file: str) -> Any:
    """Return the `LearnedBot` in a file. The first call loads numba."""
    from playbench.bots.selfplay.learned import LearnedBot

    return LearnedBot.read(Path(file))


def learn_bot(folder: Path, entry: dict[str, Any], book: Workbook, players: int, minutes: float) -> tuple[bytes, bool]:
    """Return the file of a bot for an unpacked edition with its own parameters, and whether the cache had it.

    If not, it is learned in one worker.
    """
    from playbench.bots.basic import UniformBot
    from playbench.learning.selfplay.earlier import find_learned
    from playbench.loader.find_game import find_game
    from playbench.loader.job import Job
    from playbench.loader.parameters import resolve_parameters
    from playbench.playtest.runner import RunOptions
    from playbench.workers.progress import Reporter

    (folder / entry["folder"]).mkdir(parents=True, exist_ok=True)
    os.chdir(folder / entry["folder"])
    source = find_game(entry["argument"] or f"{folder / entry['modules'][entry['module']]}:{entry['class']}")
    parameters = resolve_parameters(source.game_class, book, {})
    job = Job(source, book, parameters, [BotSpec("random", UniformBot)] * players, 1, False, {}, "")
    settings = SelfPlaySettings(minutes=minutes)
    if bot := find_learned(job, settings):
        return bot.to_bytes(), True
    return BotRequest(settings, job=job).learned(RunOptions(workers=1), Reporter(quiet=True)).to_bytes(), False
