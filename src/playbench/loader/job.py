"""`Job`, which holds all that decides a run's games: rules, parameters, workbook, bots and seed."""

import ast
import hashlib
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from playbench.bots.factory import BotSpec
from playbench.bots.phase_space.bot import phase_spaces_of
from playbench.bots.registry import default_bot, spec_for_bot
from playbench.bots.selfplay.request import BotRequest, SelfPlaySettings
from playbench.bots.steering import LOTS, Steer, SteeredBot
from playbench.core.chance import branch_key, game_key
from playbench.core.declarations import strategies
from playbench.core.errors import InputError, command_line
from playbench.core.factory import GameFactory
from playbench.core.game import Game
from playbench.core.match import MatchState
from playbench.core.referee import Bot
from playbench.core.serialize import label
from playbench.core.time_limit import time_limit
from playbench.loader.changes import Argument, ChangeResolver, Overrides, SheetRow, takes_argument, with_arguments
from playbench.loader.find_game import GameArgument, GameSource, find_game, imports_of, spec_for_any_bot
from playbench.loader.lint import lint_game
from playbench.sheets.workbook import Workbook, replace_data

_MAX_NUMBER = 2**63 - 1
_LIGHT_PHASE_SPACE = "phase-space:samples=100"

Bots = str | Callable[..., Any] | Sequence[str | Callable[..., Any]] | None
Data = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Job:
    """Everything that decides how a run's games go, checked and ready to send to a worker."""

    source: GameSource
    book: Workbook
    """As it was saved, without the `overrides`."""
    parameters: dict[str, Any]
    bots: list[BotSpec]
    """A bot for each player, as seated in game 0."""
    seed: int
    rotate: bool
    changes: dict[str, Any]
    """What `--set` gave."""
    data: str
    """What `--data` gave."""
    steers: tuple[Steer, ...] = ()
    version: str = ""
    """The version's name, where two versions of a game are compared."""
    overrides: Overrides = field(default_factory=Overrides)
    _requests: dict[SelfPlaySettings, BotRequest] = field(default_factory=dict, init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        """Make the bots this job's own, whichever job they came from."""
        object.__setattr__(self, "bots", list(map(self._adopt, self.bots)))

    @property
    def rule_settings(self) -> dict[str, Any]:
        """Every parameter and each changed cell, by key. Between them, they say which version of the rules this is."""
        return self.parameters | self.overrides.cells

    @property
    def settings(self) -> dict[str, Any]:
        """The `rule_settings`, and each changed argument of a strategy."""
        return self.rule_settings | {argument.key: value for argument, value in self.overrides.arguments.items()}

    @property
    def requests(self) -> list[BotRequest]:
        """The learned bots that the job's bots need."""
        return list({request.settings: request for spec in self.bots for request in spec.requests}.values())

    @property
    def players(self) -> int:
        return len(self.bots)

    @property
    def data_sources(self) -> list[str]:
        """The files, folders or links that the workbook came from."""
        return [source for source in (self.source.workbook, self.data) if source]

    @property
    def looks_ahead(self) -> bool:
        return any(spec.make().looks_ahead for spec in self.bots)

    @property
    def uses_library(self) -> bool:
        """Whether the rules import code that stays in Python: any but their own, Python's and our interface."""
        modules = self.source.modules
        own = {name.partition(".")[0] for name in modules} | {"playbench", *sys.stdlib_module_names}
        names = [name for file in modules.values() for name in imports_of(ast.parse(file.read_bytes()), None)]
        return any(name.partition(".")[0] not in own or name.startswith("playbench.hidden_rules") for name in names)

    @property
    def files(self) -> list[tuple[Path, str]]:
        """The designer's files that a worker must import by path, each with its module's name."""
        source = self.source
        rules = [(source.file, source.module)] if source.file and source.by_path else []
        return list(dict.fromkeys(rules + [spec.file for spec in self.bots if spec.file]))

    @property
    def modules(self) -> dict[str, Path]:
        """The modules of the rules, and of the bots that were named by their files."""
        others = [replace(self.source, file=file, module=module, by_path=True) for file, module in self.files]
        return {name: file for source in [self.source, *others] for name, file in source.modules.items()}

    def bots_by_seat(self, index: int) -> list[BotSpec]:
        """Return the bot at each seat in game `index`. Rotation moves them all one seat on with each game."""
        return [self.bots[entrant] for entrant in self._entrants(index)]

    def lineup(self, index: int) -> list[Bot]:
        return [_apply_steers(self.bots[entrant].make(), entrant, self.steers) for entrant in self._entrants(index)]

    def lineups(self) -> list[list[Bot]]:
        """Return new bots for each rotation. Those of game `index` are `lineups[index % len(lineups)]`."""
        return [self.lineup(turn) for turn in range(self.players if self.rotate else 1)]

    def steers_in(self, index: int) -> tuple[Steer, ...]:
        """Return the steers that hold in game `index`, as ones that need no lots."""
        drawn = []
        for seat, entrant in enumerate(self._entrants(index)):
            bot = SteeredBot(Bot(), [steer for steer in self.steers if steer.entrant == entrant])
            bot.begin(branch_key(game_key(self.seed, index), -1 - seat))
            drawn += [steer._replace(first_lot=0, end_lot=LOTS) for steer in bot.drawn()]
        return tuple(drawn)

    def factory(self) -> GameFactory:
        """Run `prepare`, and return the game ready to play."""
        return _prepare_factory(self.source.game_class, self.players, self.parameters, self.overrides.book or self.book)

    def match(self, factory: GameFactory, seed: int, index: int) -> MatchState:
        return MatchState(factory, seed, index, lambda bot: self.bot_spec(bot).make())

    def bot_spec(self, bot: str | Callable[..., Any]) -> BotSpec:
        return self._adopt(spec_for_any_bot(self.source, bot))

    def with_bots(self, bots: list[BotSpec]) -> "Job":
        return replace(self, bots=bots)

    def with_learned_bots(self) -> "Job":
        """Return the job with the bots themselves in place of its `requests`."""
        return self.with_bots([spec.with_requests(BotRequest.resolve) for spec in self.bots])

    def follow(self, earlier: "Job") -> None:
        """Have each `selfplay` train on from the one in another version of the game, rather than start afresh."""
        for request in self.requests:
            request.origin = earlier._requests.get(request.settings)

    def with_changes(self, changes: Mapping[str, Any]) -> "Job":
        """Return the job as if `--set` had given these too."""
        earlier = {key: value for key, value in self.changes.items() if key not in changes}
        spelt, parameters, overrides = self._resolver(earlier | dict(changes)).resolve()
        return replace(self, changes=spelt, parameters=parameters, overrides=overrides)

    def setting(self, key: str) -> tuple[str, Any]:
        """Return a key of `--set` as it is properly spelt, and the value that it has in this job."""
        return self._resolver(self.changes).setting(key, self.parameters, self.overrides)

    def row_of(self, card: object) -> SheetRow | None:
        """Return the workbook's row behind a card or its label; None if there is none, or if several may be."""
        return self._resolver(self.changes).row_of(card, self.overrides)

    def require_arguments_in_play(self) -> None:
        """Refuse a change to a strategy's argument that none of the bots would notice."""
        for argument in self._idle_arguments():
            raise InputError(
                f"--set {argument.key} would change nothing. Have {argument.strategy} play, with --bots, and "
                f"give it no {argument.name} of its own there."
            )

    def named_files(self) -> list[Path]:
        """Return the files that a parameter or a bot's argument names, such as a level or a tree."""
        arguments = [word.rpartition("=")[2] for bot in self.bots for word in bot.label.split(":")]
        arguments += [str(request.settings.path) for request in self.requests]
        arguments += [value for value in self.settings.values() if isinstance(value, str)]
        return [Path(word).resolve() for word in dict.fromkeys(arguments) if os.path.isfile(word)]  # noqa: PTH113 (any text)

    def replay_command(self, index: int) -> str:
        """Return the command that shows game `index` of this job; empty if no command can reach the game."""
        if not self.source.argument:
            return ""
        labels = [bot.label for bot in self.bots]
        arguments = ["playbench", "replay", self.source.argument, "--seed", str(self.seed), "--index", str(index)]
        arguments += [
            "--players",
            str(self.players),
            "--bots",
            ",".join(labels if len(set(labels)) > 1 else labels[:1]),
        ]
        arguments += [word for steer in self.steers_in(index) for word in steer.arguments()]
        for request in self.requests:
            if (request.origin or request.is_fixed) and request.cached_at:  # its name alone stands for another bot
                arguments += ["--selfplay", str(request.cached_at)]
        return command_line(arguments + self.command_options() + ["--rotate"] * self.rotate)

    def command_options(self) -> list[str]:
        """Return the command-line options that give the job's changes and workbook."""
        idle = {argument.key for argument in self._idle_arguments()}
        changes = [f"{key}={_as_argument(value)}" for key, value in self.changes.items() if key not in idle]
        arguments = [word for change in changes for word in ("--set", change)]
        return arguments + ["--data", self.data] * bool(self.data)

    def fingerprint(self) -> str:
        """Return twelve hex digits that change when the rules files or the workbook's cells do."""
        digest = hashlib.sha256()
        for file in self.source.modules.values():
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
        digest.update(self.cells())
        return digest.hexdigest()[:12]

    def cells(self) -> bytes:
        """Return the workbook's contents, to be hashed."""
        return b"".join(repr((sheet.name, sheet.rows)).encode() for sheet in self.book._contents.sheets)

    def _idle_arguments(self) -> list[Argument]:
        specs, game_class = [one for spec in self.bots for one in spec.with_helpers()], self.source.game_class
        return [
            argument
            for argument in self.overrides.arguments
            if not any(takes_argument(game_class, spec, argument) for spec in specs)
        ]

    def _resolver(self, changes: Mapping[str, Any]) -> ChangeResolver:
        game_class = self.source.game_class
        return ChangeResolver(game_class, self.book, partial(_prepare_factory, game_class, self.players), changes)

    def _adopt(self, spec: BotSpec) -> BotSpec:
        """Return a spec with this job's arguments, in which each `selfplay` asks for this job's rules."""
        return with_arguments(self.source.game_class, spec, self.overrides.arguments).with_requests(self._bind)

    def _bind(self, request: BotRequest) -> BotRequest:
        if request.is_fixed:
            return request
        if request.settings not in self._requests:
            rules = self.source, self.book, repr(self.rule_settings), self.players
            self._requests[request.settings] = request.for_rules(rules, self)
        return self._requests[request.settings]

    def _entrants(self, index: int) -> list[int]:
        turn = index if self.rotate else 0
        return [(seat - turn) % self.players for seat in range(self.players)]


def make_job(
    game: GameArgument,
    *,
    players: int | None = None,
    bots: Bots = None,
    seed: int = 1,
    params: Mapping[str, Any] | None = None,
    data: Data = None,
    rotate: bool = False,
) -> Job:
    """Load a game and check all that was asked of it. The arguments are those of `run`."""
    require_whole("seed", seed)
    source = find_game(game)
    lint_game(source.game_class)
    book = _workbook(source, data)
    wanted = parse_bots(bots) or [default_bot(source.game_class)]
    count = player_count(source, players, len(wanted))
    prepare = partial(_prepare_factory, source.game_class, count)
    changes, parameters, overrides = ChangeResolver(source.game_class, book, prepare, params or {}).resolve()
    specs = [spec_for_any_bot(source, bot) for bot in wanted] * (count // len(wanted))
    return Job(source, book, parameters, specs, seed, rotate, changes, os.fspath(data or ""), overrides=overrides)


def _prepare_factory(
    game_class: type[Game[Any]], players: int, parameters: dict[str, Any], book: Workbook
) -> GameFactory:
    """Run `prepare` within the game's limit of time."""
    seconds: Any = game_class.max_prepare_seconds
    if not (isinstance(seconds, int | float) and seconds > 0):
        raise InputError(f"{game_class.__name__}.max_prepare_seconds must be a number above 0, not {seconds!r}.")
    problem = (
        f"prepare() was still running after {seconds:g} s. If it is just slow, raise max_prepare_seconds in the "
        "game's class."
    )
    with time_limit(seconds, problem):
        return GameFactory(game_class, players, parameters, book)


def _workbook(source: GameSource, data: Data) -> Workbook:
    try:
        own = Workbook.open(source.workbook) if source.workbook else Workbook()
    except InputError:
        if not data:
            raise
        own = Workbook()
    return replace_data(own, data) if data else own


def _as_argument(value: object) -> str:
    return repr(value) if isinstance(value, float) else label(list(value) if isinstance(value, tuple) else value)


# Bots and seats


def _apply_steers(bot: Bot, entrant: int, steers: Iterable[Steer]) -> Bot:
    """Return the bot, wrapped so that it obeys the steers that are for its `entrant`."""
    own = [steer for steer in steers if steer.entrant == entrant]
    return SteeredBot(bot, own) if own else bot


def parse_bots(bots: Bots) -> list[str | Callable[..., Any]]:
    """Return `bots` as a list. Text is split at the commas outside brackets."""
    if not isinstance(bots, str):
        return [bots] if callable(bots) else list(bots or ())
    names = [""]
    for letter in bots:
        if letter == "," and names[-1].count("[") == names[-1].count("]"):
            names.append("")
        else:
            names[-1] += letter
    return list(names)


def usable_strategies(game_class: type[Game[Any]]) -> list[BotSpec]:
    """Return the game's strategies, but for those that need an argument and those that repeat another."""
    seen, specs = [], []
    for name, strategy in strategies(game_class).items():
        if strategy not in seen:
            seen.append(strategy)
            with suppress(InputError):
                specs.append(spec_for_bot(game_class, name))
    return specs


def preferred_bot(game_class: type[Game[Any]]) -> str:
    """Return the best bot to try unasked: `default`, else the first non-oracle strategy, phase space or `random`."""
    if (default := default_bot(game_class)) == "default":
        return default
    names = [spec.label for spec in usable_strategies(game_class) if not spec.is_oracle]
    names += [_LIGHT_PHASE_SPACE] * bool(phase_spaces_of(game_class))
    return [*names, default][0]


def seat_counts(game_class: type[Game[Any]]) -> list[int]:
    seats: Any = game_class.seats
    counts = [seats] if isinstance(seats, int) else seats if isinstance(seats, range | list | tuple) else []
    if not counts or not all(isinstance(count, int) and count > 0 for count in counts):
        raise InputError(f"{game_class.__name__}.seats must be like 2 or range(2, 5), not {seats!r}.")
    return sorted(counts)


def format_seats(counts: list[int]) -> str:
    is_span = len(counts) > 1 and counts == list(range(counts[0], counts[-1] + 1))
    return f"{counts[0]} to {counts[-1]}" if is_span else " or ".join(map(str, counts))


def player_count(source: GameSource, players: int | None, bots: int) -> int:
    """Return the number of players, inferred if it is not given, and checked against the game and the bots."""
    allowed = seat_counts(source.game_class)
    if players is None:
        players = bots if bots > 1 else source.game_class.usual_seats or allowed[0]
    if players not in allowed:
        raise InputError(f"{source.name} is for {format_seats(allowed)} players, not {players}.")
    if bots not in (1, players):
        raise InputError(f"{bots} bots cannot fill {players} seats. Name one for all of them, or one for each.")
    return players


# Checking options


def require_whole(name: str, value: object, minimum: int = 0) -> None:
    if not isinstance(value, int) or not minimum <= value <= _MAX_NUMBER:
        raise InputError(f"--{name} must be a whole number from {minimum} to 2**63 - 1, not {value!r}.")


def require_timeout(seconds: float) -> None:
    if not seconds > 0:
        raise InputError(f"--timeout must be more than 0 seconds, not {seconds:g}.")
