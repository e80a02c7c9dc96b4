"""`compare`: how two versions of a game differ, on the same seeds."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from playbench.balance import evidence
from playbench.balance.catalogue import Option
from playbench.balance.evidence import (
    Whisker,
    gap_span,
    list_in_words,
    mean_figure,
    mean_span,
    percent,
    sentences,
    signed_points,
)
from playbench.balance.findings import Finding, Report
from playbench.balance.players import is_random
from playbench.balance.questions import failures
from playbench.balance.stats import Estimate, Numbers, holm
from playbench.balance.study import BalanceStudy, Budget, Sample, is_contest, make_study_job, open_study
from playbench.balance.versions import Side, cards_as_json, cards_in_words, ignored_cards, play_side
from playbench.core.errors import InputError
from playbench.core.serialize import label
from playbench.core.text import pluralize
from playbench.loader.defaults import DEFAULT_GAMES, DEFAULT_TIMEOUT, DEFAULT_TOLERANCE
from playbench.loader.find_game import GameArgument
from playbench.loader.job import Bots, Data, Job, require_whole
from playbench.playtest.checkpoint import run_identity
from playbench.playtest.runner import RunOptions
from playbench.terminal import TableCell, TextTable
from playbench.workers.progress import Reporter
from playbench.workers.when_to_compile import CompileMode

_Change = str | os.PathLike[str] | type | Mapping[str, Any]
VersionChanges = _Change | Sequence[_Change] | None

_SCORE_OF = "score of"
_MAX_TEXTS = 8
_MAX_DESCRIBED = 3

_MAX_GAMES = 1_000_000
"""Every game of one version is kept until its twin has been played."""


@dataclass(frozen=True)
class Version:
    """One side of a comparison: the game with other parameters, another workbook or another rules file."""

    name: str
    params: dict[str, Any] = field(default_factory=dict)
    data: str | None = None
    rules: GameArgument | None = None

    @classmethod
    def parse(cls, name: str, changes: VersionChanges) -> "Version":
        """Parse the argument of `--a` or `--b`. A text is `NAME=VALUE`, a rules file or a workbook."""
        version = cls(name)
        list_in_words: Sequence[Any] = changes if isinstance(changes, list | tuple) else [changes] if changes else []
        for change in list_in_words:
            if isinstance(change, Mapping):
                version.params.update(change)
            elif isinstance(change, type):
                version = version._with("rules", change)
            else:
                version = version._with_text(os.fspath(change))
        return version

    def job(self, game: GameArgument, params: Mapping[str, Any] | None, data: Any, **options: Any) -> Job:
        """Load this version. Loading a rules file unloads the last, so only the latest job can be played."""
        try:
            job = make_study_job(
                self.rules or game, params={**(params or {}), **self.params}, data=self.data or data, **options
            )
            job.require_arguments_in_play()
        except InputError as error:
            blames_us = any(f"--set {name}".casefold() in str(error).casefold() for name in self.params)
            raise InputError(str(error).replace("--set", self._option, 1) if blames_us else str(error)) from None
        return replace(job, version=self.name)

    def __str__(self) -> str:
        files = [getattr(one, "__name__", str(one)) for one in (self.rules, self.data) if one]
        return ", ".join([*files, *(f"{name}={label(value)}" for name, value in self.params.items())]) or "as it is"

    @property
    def _option(self) -> str:
        return f"--{self.name.lower()}"

    def _with_text(self, text: str) -> "Version":
        name, equals, value = text.partition("=")
        if equals and "://" not in name and not os.path.exists(text):  # noqa: PTH110 (any text)
            if re.search(r",\s*\w[\w. ]*=", value):
                raise InputError(f"Give {self._option} once for each change, not {text!r} in one.")
            return replace(self, params=self.params | {name.strip(): value.strip()})
        if text.endswith(".py") or text.rpartition(":")[0].endswith(".py"):
            return self._with("rules", text)
        if "." not in text and not os.path.exists(text):  # noqa: PTH110
            raise InputError(f"{self._option} takes NAME=VALUE, a workbook or a rules file, not {text!r}.")
        return self._with("data", text)

    def _with(self, what: str, value: Any) -> "Version":
        if getattr(self, what):
            kind = "rules files" if what == "rules" else "workbooks"
            raise InputError(f"{self._option} names two {kind}: {getattr(self, what)} and {value}.")
        return replace(self, **{what: value})


def compare(
    game: GameArgument,
    games: int = DEFAULT_GAMES,
    *,
    a: VersionChanges = None,
    b: VersionChanges = None,
    players: int | None = None,
    bots: Bots = None,
    seed: int = 1,
    params: Mapping[str, Any] | None = None,
    data: Data = None,
    rotate: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    compile: CompileMode = "auto",  # noqa: A002 (as on the command line)
    timeout: float = DEFAULT_TIMEOUT,
    quiet: bool = False,
) -> Report:
    """Play two versions of a game on the same seeds. The arguments are those of `playbench compare`.

    Each of `a` and `b` is a dict such as `params`, a workbook, a rules file or a game's class, or a list of those.
    """
    require_whole("games", games, minimum=2)
    if games > _MAX_GAMES:
        raise InputError(f"A comparison takes up to {_MAX_GAMES:,} --games, not {games:,}.")
    if not a and not b:
        raise InputError("Say what differs with --a or --b, as in --b goal=50, --b new.xlsx or --b new.py.")
    run_options, reporter = RunOptions(workers, cluster, checkpoint, compile, timeout), Reporter(quiet)
    versions = (Version.parse("A", a), Version.parse("B", b))

    def load(version: Version) -> Job:
        return version.job(game, params, data, players=players, bots=bots, seed=seed, rotate=rotate)

    purposes = []
    for version in versions:
        (job := load(version)).factory()
        purposes.append(run_identity("compare", [job], games=games, a=str(versions[0]), b=str(versions[1])))
        players = job.players
    purpose = purposes[1] | {"rules": purposes[0]["rules"] and [one["rules"] for one in purposes]}
    comparison = _Comparison(versions, load, purpose, run_options, reporter, games)
    has_strategy = not is_random(job.bots[0])
    sides = comparison.play(is_learning=not bots and not has_strategy)
    findings = comparison.findings(sides)
    if findings and has_strategy and (ignored := ignored_cards(*sides)):
        names, bot = list_in_words(ignored, "or"), job.bots[0].label
        remark = f"{bot} never takes {names}, which changed, so its games say little about that."
        findings[0] = replace(findings[0], status="inconclusive", verdict=f"{remark} {findings[0].verdict}")
        sides = comparison.play(is_learning=True, cards=ignored)
        findings += comparison.findings(sides, topic="adapting") if sides and sides[0].learned else []
    return comparison.report(findings)


class _Comparison:
    """Plays the two versions one after the other, since loading a rules file unloads the last."""

    def __init__(
        self,
        versions: tuple[Version, Version],
        load: Callable[[Version], Job],
        purpose: dict[str, Any],
        run_options: RunOptions,
        reporter: Reporter,
        games: int,
    ) -> None:
        self._versions, self._load, self._purpose, self._games = versions, load, purpose, games
        self._run_options, self._reporter = run_options, reporter
        self._studies: list[BalanceStudy] = []

    def play(self, is_learning: bool, cards: Sequence[Option] = ()) -> list[Side]:
        """Return what each version's games show. If it is stopped, there are fewer than two."""
        sides: list[Side] = []
        budget = Budget(games=self._games if self._games < DEFAULT_GAMES else None)
        for version in self._versions:
            job = self._load(version)
            if sides:
                job.follow(sides[0].sample.job)
            with open_study(
                [job], self._purpose, self._run_options, budget, DEFAULT_TOLERANCE, self._reporter
            ) as study:
                self._studies.append(study)
                self._reporter.info(f"Playing version {version.name}: {version}.")
                sides.append(play_side(study, self._games, next(iter(sides), None), is_learning, cards))
            if not study.runner.is_complete:
                return []
        return sides

    def findings(self, sides: list[Side], topic: str = "differences") -> list[Finding]:
        if not sides or not all(side.sample.finished for side in sides):
            return []
        (a, b), names = sides, (str(self._versions[0]), str(self._versions[1]))
        finding = contrast(a.sample, b.sample, names, a.before_training)
        if a.doubt:
            finding = replace(finding, status="inconclusive", verdict=f"{finding.verdict} But {a.doubt}.")
        if topic != "differences":
            verdict, details = cards_in_words(a, b), finding.details | {"cards": cards_as_json(a, b)}
            question = "What does a bot that adapts make of it?"
            finding = replace(
                finding, topic=topic, question=question, verdict=f"{verdict}\n{finding.verdict}", details=details
            )
        return [finding, *a.findings]

    def report(self, findings: list[Finding]) -> Report:
        first, *others = self._studies
        for other in others:
            first.merge(other)
        first.findings = [*findings, *[failures.ask(first)] * bool(first.failures)]
        runners = [study.runner for study in self._studies]
        is_complete, is_compiled = all(one.is_complete for one in runners), all(one.is_compiled for one in runners)
        return replace(first.report("compare"), complete=is_complete, compiled=is_compiled)


# The differences


@dataclass(frozen=True)
class _Difference:
    name: str
    a: Estimate
    b: Estimate
    change: Estimate
    is_share: bool
    size: float
    """The change, in standard deviations of one game's value."""

    @classmethod
    def of(cls, name: str, a: Numbers, b: Numbers, is_share: bool, failed: int) -> "_Difference":
        """Compare a figure game by game. In each of the `failed` pairs, it might have changed by its whole range."""
        unpaired = np.isnan(a + b)
        mean = Estimate.share if is_share else Estimate.of
        one, other = mean(np.where(unpaired, np.nan, a)), mean(np.where(unpaired, np.nan, b))
        change = Estimate.gap(b - a) if is_share else Estimate.of(b - a)
        widest = 1.0 if is_share or not change.games else float(np.nanmax([a, b]) - np.nanmin([a, b]))
        change = change.allowing_for(failed, -widest, widest)
        spread = np.hypot(one.error, other.error) * np.sqrt(max(change.games, 1) / 2)
        return cls(name, one, other, change, is_share, float(abs(change.value) / (spread or 1e-9)))

    def with_luck(self, luck: float) -> "_Difference":
        return replace(self, change=replace(self.change, error=float(np.hypot(self.change.error, luck))))

    def cells(self) -> list[str]:
        if self.is_share:
            return [
                percent(self.a.value),
                percent(self.b.value),
                signed_points(self.change.value),
                gap_span(self.change),
            ]
        return [
            mean_figure(self.a),
            mean_figure(self.b),
            mean_figure(self.change, "+"),
            mean_span(self.change, "+"),
        ]

    def in_words(self) -> str:
        a, b, *_ = self.cells()
        way, size = ("up", self.change) if self.change.value > 0 else ("down", -self.change)
        if self.is_share:
            return f"{self.name[0].upper()}{self.name[1:]}: {a} to {b}, {way} {evidence.points_of(size)}."
        return f"Mean {self.name}: {a} to {b}, {way} {evidence.mean_of(size)}."


def contrast(a: Sample, b: Sample, names: tuple[str, str], twin: Sample | None = None) -> Finding:
    """Return the finding on what differs between two versions, by paired tests with Holm's correction.

    A `twin` has A's games by a bot that has trained differently. How far that moves a figure is added to its error.
    """
    failed = int(np.isnan(a.sides + b.sides).sum())
    wins, stats = _differences(a, b)
    if twin:
        luck = {one.name: one.change.value for part in _differences(a, twin) for one in part}
        wins, stats = ([one.with_luck(luck.get(one.name, 0.0)) for one in part] for part in (wins, stats))
    stakes = [one for one in stats if one.name.startswith(_SCORE_OF)]
    everything = wins + stats
    sure = [one for one, is_sure in zip(everything, holm([x.change for x in everything]), strict=True) if is_sure]
    headline = max((one for one in stakes or wins if one in sure), key=lambda one: round(one.size, 9), default=None)
    others = sorted((one for one in sure if one not in wins + stakes), key=lambda one: -one.size)
    reach = max(max(-one.change.low, one.change.high) for one in wins)
    shared = set(a.keys) & set(b.keys)
    is_same = np.array_equal(a.wins, b.wins, equal_nan=True) and all(a.column(key) == b.column(key) for key in shared)
    verdict = sentences(
        headline.in_words()
        if headline
        else "The seats' scores show no sure change."
        if stakes
        else f"The wins show no sure change. If there is one, it is under {evidence.points(min(reach, 1))}.",
        *(one.in_words() for one in others[:_MAX_DESCRIBED]),
        others[_MAX_DESCRIBED:] and f"Also changed: {list_in_words(one.name for one in others[_MAX_DESCRIBED:])}.",
        failed and f"That holds however the {pluralize(failed, 'pair')} in which a game failed would have gone.",
    )
    only_one = sorted({name for name, _ in a.keys} ^ {name for name, _ in b.keys})
    return Finding(
        "differences",
        f"What changes from A ({names[0]}) to B ({names[1]})?",
        "note" if sure or is_same else "inconclusive",
        f"Nothing: every game{' that finished' * bool(failed)} came out the same in both." if is_same else verdict,
        bots=list(dict.fromkeys(bot.label for bot in a.job.bots)),
        games=a.games + b.games,
        method=sentences(
            "Both versions play the same seeds, and each game is set against its twin, which takes out the luck that "
            "they share. Each interval is a 95% one. The changes marked as sure survive Holm's correction, so the "
            "chance that any of them is luck is at most 5%.",
            failed and "A pair in which a game failed is left out of A and B, and widens the interval of the change.",
            twin
            and "The self-play bot has trained on for each version. The intervals allow for its luck in training, by "
            "how far the same training moved each figure in A.",
            only_one and f"Only one version gives {list_in_words(only_one)}.",
        ),
        details={
            "a": {"name": names[0], "params": a.job.settings},
            "b": {"name": names[1], "params": b.job.settings},
            "changes": {x.name: {"a": x.a, "b": x.b, "change": x.change, "is_sure": x in sure} for x in everything},
        },
        _evidence=[
            _text_table("Wins", wins, sure, has_scale=True),
            _text_table("Statistics", stats, sure, has_scale=False),
        ],
    )


def _differences(a: Sample, b: Sample) -> tuple[list[_Difference], list[_Difference]]:
    """Return the differences in wins, and those in statistics. In a game of stakes, each seat's score is one."""
    failed = int(np.isnan(a.sides + b.sides).sum())
    wins = [_Difference.of(name, x, y, True, failed) for name, x, y in _wins(a, b)]
    seats = range(a.job.players if is_contest(a.wins, a.sides) and b.job.factory().plays_for_score else 0)
    columns = [(f"{_SCORE_OF} seat {seat}", a.scores[:, seat], b.scores[:, seat], False) for seat in seats]
    stats = [one for one in (_Difference.of(*x, failed) for x in [*columns, *_statistics(a, b)]) if one.change.games]
    if failed:
        stats.append(_Difference.of("failed games", 1.0 * np.isnan(a.sides), 1.0 * np.isnan(b.sides), True, 0))
    return wins, stats


def _wins(a: Sample, b: Sample) -> Iterator[tuple[str, Numbers, Numbers]]:
    if not is_contest(a.wins, a.sides) and not is_contest(b.wins, b.sides):
        yield "wins", a.wins[:, 0], b.wins[:, 0]
        return
    for seat in range(a.job.players):
        yield f"wins of seat {seat}", a.wins[:, seat], b.wins[:, seat]
    for entrant, bot in enumerate(a.job.bots if a.job.rotate else ()):
        yield f"wins of entrant {entrant} ({bot.label})", a.wins_of(entrant), b.wins_of(entrant)
    yield "ties", np.minimum(np.maximum(a.sides - 1, 0), 1), np.minimum(np.maximum(b.sides - 1, 0), 1)


def _statistics(a: Sample, b: Sample) -> Iterator[tuple[str, Numbers, Numbers, bool]]:
    """Yield each statistic in both versions. One about players is averaged, and each common text becomes a share."""
    theirs = {name for name, _ in b.keys}
    for name in dict.fromkeys(name for name, _ in a.keys if name in theirs):
        tables = [np.array([one.column(key) for key in one.keys if key[0] == name], dtype=object) for one in (a, b)]
        texts = Counter(value for table in tables for value in table.flat if isinstance(value, str))
        if not texts:
            yield name, _mean_of_seats(tables[0].astype(float)), _mean_of_seats(tables[1].astype(float)), False
        for text in sorted(texts, key=lambda text: (-texts[text], text))[:_MAX_TEXTS]:
            x, y = ((table == text).mean(axis=0) + 0 * one.sides for table, one in zip(tables, (a, b), strict=True))
            yield f"{name} {evidence.quote(text)}", x, y, True


def _mean_of_seats(table: Numbers) -> Numbers:
    given = (~np.isnan(table)).sum(axis=0)
    means: Numbers = np.nansum(table, axis=0) / np.where(given, given, np.nan)
    return means


def _text_table(title: str, differences: list[_Difference], sure: list[_Difference], has_scale: bool) -> TextTable:
    rows: list[list[TableCell]] = []
    for one in differences:
        a, b, change, span = one.cells()
        whisker = [Whisker(one.change, is_alarming=one in sure)] * has_scale
        rows.append([one.name, a, b, change, *whisker, span, "sure" * (one in sure)])
    return TextTable(["", "A", "B", "Change", *[""] * has_scale, "Interval", ""], rows, title=title)
