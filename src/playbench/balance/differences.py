"""How two versions of a game differ, on the same seeds."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from playbench.balance import phrases
from playbench.balance.evidence import Grid, TableCell, Whisker
from playbench.balance.findings import Finding
from playbench.balance.inference import Estimate, Numbers, certainties
from playbench.balance.phrases import (
    gap_span,
    listed,
    mean_figure,
    mean_span,
    percent,
    sentences,
    signed,
)
from playbench.balance.sample import Sample, is_contest

_MOST_TEXTS = 8
_MOST_TOLD = 3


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
    def of(cls, name: str, a: Numbers, b: Numbers, is_share: bool) -> "_Difference":
        unpaired = np.isnan(a + b)
        mean = Estimate.share if is_share else Estimate.of
        one, other = mean(np.where(unpaired, np.nan, a)), mean(np.where(unpaired, np.nan, b))
        change = Estimate.gap(b - a) if is_share else Estimate.of(b - a)
        spread = np.hypot(one.error, other.error) * np.sqrt(max(change.games, 1) / 2)
        return cls(name, one, other, change, is_share, float(abs(change.value) / (spread or 1e-9)))

    def cells(self) -> list[str]:
        if self.is_share:
            return [percent(self.a.value), percent(self.b.value), signed(self.change.value), gap_span(self.change)]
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
            return f"{self.name[0].upper()}{self.name[1:]}: {a} to {b}, {way} {phrases.points_of(size)}."
        return f"Mean {self.name}: {a} to {b}, {way} {phrases.mean_of(size)}."


def contrast(a: Sample, b: Sample, names: tuple[str, str]) -> Finding:
    wins = [_Difference.of(name, x, y, is_share=True) for name, x, y in _wins(a, b)]
    stats = [one for one in (_Difference.of(*column) for column in _statistics(a, b)) if one.change.games]
    everything = wins + stats
    sure = [
        one for one, is_sure in zip(everything, certainties([x.change for x in everything]), strict=True) if is_sure
    ]
    headline = max((one for one in wins if one in sure), key=lambda one: round(one.size, 9), default=None)
    others = sorted((one for one in sure if one not in wins), key=lambda one: -one.size)
    reach = max(max(-one.change.low, one.change.high) for one in wins)
    is_same = all(np.array_equal(x, y, equal_nan=True) for _, x, y, *_ in [*_wins(a, b), *_statistics(a, b)])
    verdict = sentences(
        headline.in_words()
        if headline
        else f"The wins show no sure change. If there is one, it is under {phrases.points(min(reach, 1))}.",
        *(one.in_words() for one in others[:_MOST_TOLD]),
        others[_MOST_TOLD:] and f"Also changed: {listed(one.name for one in others[_MOST_TOLD:])}.",
    )
    only_one = sorted({name for name, _ in a.keys} ^ {name for name, _ in b.keys})
    return Finding(
        "differences",
        f"What changes from A ({names[0]}) to B ({names[1]})?",
        "note" if sure or is_same else "inconclusive",
        "Nothing: every game came out the same in both." if is_same else verdict,
        bots=list(dict.fromkeys(bot.label for bot in a.job.bots)),
        games=a.games + b.games,
        method=sentences(
            "Both versions play the same seeds, and each game is set against its twin, which takes out the luck that "
            "they share. A pair is left out if either failed. Each interval is a 95% one. The changes marked as sure "
            "survive Holm's correction, so the chance that any of them is luck is at most 5%.",
            only_one and f"Only one version gives {listed(only_one)}.",
        ),
        details={
            "a": {"name": names[0], "params": a.job.parameters},
            "b": {"name": names[1], "params": b.job.parameters},
            "changes": {x.name: {"a": x.a, "b": x.b, "change": x.change, "is_sure": x in sure} for x in everything},
        },
        _evidence=[_grid("Wins", wins, sure, has_scale=True), _grid("Statistics", stats, sure, has_scale=False)],
    )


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
    """One about players is averaged over the seats, and each common text becomes a share."""
    theirs = {name for name, _ in b.keys}
    for name in dict.fromkeys(name for name, _ in a.keys if name in theirs):
        tables = [np.array([one.column(key) for key in one.keys if key[0] == name], dtype=object) for one in (a, b)]
        texts = Counter(value for table in tables for value in table.flat if isinstance(value, str))
        if not texts:
            yield name, _mean_of_seats(tables[0].astype(float)), _mean_of_seats(tables[1].astype(float)), False
        for text in sorted(texts, key=lambda text: (-texts[text], text))[:_MOST_TEXTS]:
            x, y = ((table == text).mean(axis=0) + 0 * one.sides for table, one in zip(tables, (a, b), strict=True))
            yield f"{name} {phrases.quoted(text)}", x, y, True


def _mean_of_seats(table: Numbers) -> Numbers:
    given = (~np.isnan(table)).sum(axis=0)
    means: Numbers = np.nansum(table, axis=0) / np.where(given, given, np.nan)
    return means


def _grid(title: str, differences: list[_Difference], sure: list[_Difference], has_scale: bool) -> Grid:
    rows: list[list[TableCell]] = []
    for one in differences:
        a, b, change, span = one.cells()
        whisker = [Whisker(one.change, is_alarming=one in sure)] * has_scale
        rows.append([one.name, a, b, change, *whisker, span, "sure" * (one in sure)])
    return Grid(title, ["", "A", "B", "Change", *[""] * has_scale, "Interval", ""], rows)
