"""What a run found."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from typing import Any

from playbench.core.serialize import label, legible
from playbench.loader.failures import PERCENTILES, Failure
from playbench.loader.job import Job
from playbench.workers.tally import Distribution, Tally

FORMAT = 1

Z = 1.959963984540054  # of a 95% interval


@dataclass(frozen=True)
class Standing:
    """How one seat, or one bot, fared."""

    bot: str
    win_share: float
    """Tied rivals split the win."""
    interval: tuple[float, float]
    """Where the true share lies, with 95% confidence."""
    outright_share: float
    """The share won without a tie."""
    mean_score: float | None
    oracle: bool = False
    """Whether the bot sees every secret, so that its figures are not those of fair play."""


@dataclass(frozen=True)
class Statistic:
    """A number that each game, or each player in each game, gave."""

    count: int
    mean: float
    deviation: float
    positive_at: float
    """The share of the values that are zero or less."""
    percentiles: dict[float, float]
    percentile_error: float
    """How far off a percentile may be, as a share of its size. 0 if they are exact."""
    by_seat: list[float | None] | None
    """The mean at each seat, if the number is about a player."""


@dataclass(frozen=True)
class Frequencies:
    """A text that each game, or each player in each game, gave."""

    count: int
    frequencies: dict[str, float]
    """The share of each text, the commonest first. Empty if there were too many different ones to count."""


@dataclass(frozen=True, repr=False)
class Result:
    """It prints as the summary that `playbench run` shows, and a notebook displays it as tables."""

    game: str
    games: int
    """How many were played, the failed ones included."""
    failed: int
    seed: int
    compiled: bool
    elapsed_s: float
    """The time spent playing and tallying, without start-up and compiling."""
    complete: bool
    """False if the run was stopped before all its games were played."""
    rules: str
    """A fingerprint of the rules files and the workbook."""
    params: dict[str, Any]
    rotate: bool
    seats: list[Standing]
    bots: list[Standing]
    """By entrant, in the order given. The same as `seats` unless they were rotated."""
    tie_share: float
    stats: dict[str, Statistic | Frequencies]
    failures: list[Failure]
    notices: list[str]

    def to_json(self) -> dict[str, Any]:
        """What `run --json` prints, as plain data."""
        data = {"format": FORMAT, **asdict(self)}
        for standing in data["seats"] + data["bots"]:
            standing["interval"] = list(standing["interval"])
        for figures in data["stats"].values():
            if "percentiles" in figures:
                figures["percentiles"] = {f"{share:.12g}": value for share, value in figures["percentiles"].items()}
        return data

    def __repr__(self) -> str:
        from playbench.playtest.display import print_result
        from playbench.terminal import printout

        return printout(lambda console: print_result(console, self))

    def _repr_html_(self) -> str:
        from playbench.playtest.display import as_html

        return as_html(self)


def sum_up(job: Job, tally: Tally, fingerprint: str, percentiles: Sequence[float] = PERCENTILES) -> Result:
    seats, bots = standings(job, tally)
    names, shares = sorted(tally.order, key=tally.order.__getitem__), sorted(set(map(float, percentiles)))
    return Result(
        game=job.source.name,
        games=tally.finished + tally.failed,
        failed=tally.failed,
        seed=job.seed,
        compiled=False,
        elapsed_s=0.0,
        complete=True,
        rules=fingerprint,
        params=legible(job.parameters),
        rotate=job.rotate,
        seats=seats,
        bots=bots,
        tie_share=ties(tally) / max(tally.finished, 1),
        stats={name: _statistic(tally, name, job.players, shares) for name in names},
        failures=failures_of(job, tally),
        notices=[],
    )


def failures_of(job: Job, tally: Tally) -> list[Failure]:
    """The earliest first."""
    failures = sorted(tally.failures.values(), key=lambda failure: failure.index)
    return [replace(failure, replay=job.replay_command(failure.index)) for failure in failures]


def standings(job: Job, tally: Tally) -> tuple[list[Standing], list[Standing]]:
    """By seat, and by entrant."""
    count, labels = job.players, [bot.label for bot in job.bots]
    at_seat = labels if not job.rotate or len(set(labels)) == 1 else ["each in turn"] * count
    seats = [_standing(tally, at_seat[seat], [seat] * count) for seat in range(count)]
    bots = [_standing(tally, labels[bot], [(bot + turn) % count for turn in range(count)]) for bot in range(count)]
    oracles = {bot.label for bot in job.bots if bot.is_oracle}
    seats, bots = ([replace(one, oracle=one.bot in oracles) for one in group] for group in (seats, bots))
    return seats, bots


def _standing(tally: Tally, bot: str, seat_in: list[int]) -> Standing:
    """`seat_in[lineup]` is where the seat or bot in question is found in each rotation of the bots."""
    wins_by_sides: Counter[int] = Counter()
    for (lineup, winners, sides), games in tally.verdicts.items():
        if winners >> seat_in[lineup] & 1:
            wins_by_sides[sides] += games
    games = max(tally.finished, 1)
    share = sum(Fraction(wins, sides) for sides, wins in wins_by_sides.items()) / Fraction(games)
    square = sum(Fraction(wins, sides**2) for sides, wins in wins_by_sides.items()) / Fraction(games)
    scores = [values for (lineup, seat), values in tally.scores.items() if seat == seat_in[lineup]]
    return Standing(
        bot,
        float(share),
        share_interval(float(share), float(square - share**2), tally.finished),
        wins_by_sides[1] / games,
        float(sum(values.total for values in scores) / games) if tally.finished else None,
    )


def share_interval(share: float, variance: float, games: int, z: float = Z) -> tuple[float, float]:
    """Wilson's 95% interval for a share of wins, where split wins may make the variance less than a coin's.

    The games are credited as the number of coin tosses that would give the same precision. One more imagined
    toss keeps a few games, all tied, from seeming certain.
    """
    if not games:
        return 0.0, 1.0
    coin = share * (1 - share)
    tosses = games * coin * (games + 1) / (games * variance + coin) if coin else games
    spread = z**2 / tosses
    half = z * math.sqrt(coin / tosses + spread / (4 * tosses))
    low, high = ((share + spread / 2 + sign * half) / (1 + spread) for sign in (-1, 1))
    return max(0.0, min(low, share)), min(1.0, max(high, share))


def ties(tally: Tally) -> int:
    """The games in which rivals split the win."""
    return sum(games for (_, _, sides), games in tally.verdicts.items() if sides > 1)


def pool(tally: Tally, name: str) -> Distribution:
    """A statistic's values at all the seats."""
    pooled = Distribution()
    for values in _by_seat(tally, name).values():
        pooled.absorb(values)
    return pooled


def _by_seat(tally: Tally, name: str) -> dict[int | None, Distribution]:
    return {seat: values for (other, seat), values in tally.stats.items() if other == name}


def _statistic(tally: Tally, name: str, players: int, percentiles: Sequence[float]) -> Statistic | Frequencies:
    pooled, by_seat = pool(tally, name), _by_seat(tally, name)
    if pooled.text_count:
        count = pooled.count + pooled.text_count
        texts = pooled.texts + Counter({label(_tidy(number)): times for number, times in pooled.numbers.items()})
        ranked = [] if pooled.too_many_texts else sorted(texts.items(), key=lambda item: (-item[1], item[0]))
        return Frequencies(count, {text: times / count for text, times in ranked})
    means = [by_seat[seat].mean() if seat in by_seat and by_seat[seat].count else None for seat in range(players)]
    return Statistic(
        pooled.count,
        pooled.mean(),
        pooled.deviation(),
        pooled.positive_at(),
        dict(zip(percentiles, map(_tidy, pooled.percentiles(percentiles)), strict=True)),
        pooled.relative_error,
        means if by_seat.keys() != {None} else None,
    )


def _tidy(number: float) -> float:
    return int(number) if number == int(number) and abs(number) < 2**53 else number
