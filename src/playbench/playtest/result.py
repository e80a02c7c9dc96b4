"""`Result`, which holds what a run found, and its summary for a terminal or a notebook."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from html import escape
from typing import Any

from rich.console import Console

from playbench.bots.factory import bot_title
from playbench.checks.automatic import without_output
from playbench.core.serialize import label, to_plain
from playbench.core.stakes import known_to_play_for_score, sums_to_zero
from playbench.core.text import pluralize
from playbench.loader.defaults import DEFAULT_PERCENTILES
from playbench.loader.failures import Failure, failure_details, failure_heading
from playbench.loader.job import Job
from playbench.terminal import BarCell, TableCell, TextTable, capture, html_table, print_table, say
from playbench.workers.tally import Distribution, Tally

FORMAT = 1

Z = 1.959963984540054  # of a 95% interval

_MAX_TEXTS_SHOWN = 10


@dataclass(frozen=True)
class Standing:
    """How one seat, or one bot, fared."""

    bot: str
    """The name of the bot that played."""
    win_share: float
    """The share of the games won. Tied rivals split a win."""
    interval: tuple[float, float]
    """Where the true share lies, with 95% confidence."""
    outright_share: float
    """The share won without a tie."""
    mean_score: float | None
    """The mean final score, or None if no game finished."""
    oracle: bool = False
    """Whether the bot sees every secret, so that its figures are not those of fair play."""
    tied_share: float = 0.0
    """The share in which it split the win with rivals."""
    score_interval: tuple[float, float] | None = None
    """Where the true mean score lies, with 95% confidence. None unless two games or more have finished."""


@dataclass(frozen=True)
class Statistic:
    """A number that each game, or each player in each game, gave."""

    count: int
    """How many values there were."""
    mean: float
    """The mean of the values."""
    deviation: float
    """The standard deviation of the values."""
    positive_at: float
    """The share of the values that are zero or less."""
    percentiles: dict[float, float]
    """The value at each share that was asked for. For example, `percentiles[0.5]` is the median."""
    percentile_error: float
    """How far off a percentile may be, as a share of its size. 0 if they are exact."""
    by_seat: list[float | None] | None
    """The mean at each seat, if the number is about a player."""


@dataclass(frozen=True)
class Frequencies:
    """A text that each game, or each player in each game, gave."""

    count: int
    """How many texts there were, equal ones included."""
    frequencies: dict[str, float]
    """The share of each text, the commonest first. Empty if there were too many different ones to count."""


@dataclass(frozen=True, repr=False)
class Result:
    """What a run found. It prints as the summary of `playbench run`, and a notebook displays it as tables."""

    game: str
    """The name of the game."""
    games: int
    """How many were played, the failed ones included."""
    failed: int
    """How many games failed."""
    seed: int
    """The seed of the run."""
    compiled: bool
    """Whether the rules ran compiled."""
    elapsed_s: float
    """The time spent playing and tallying, without start-up and compiling."""
    complete: bool
    """False if the run was stopped before all its games were played."""
    rules: str
    """A fingerprint of the rules files and the workbook."""
    params: dict[str, Any]
    """The parameters' values, and any cells that were changed."""
    rotate: bool
    """Whether the bots moved one seat on with each game."""
    seats: list[Standing]
    """How each seat fared."""
    bots: list[Standing]
    """How each bot fared, in the order given. This is the same as `seats` unless they were rotated."""
    tie_share: float
    """The share of the games in which rivals split the win."""
    stats: dict[str, Statistic | Frequencies]
    """Each statistic, by name."""
    failures: list[Failure]
    """Each different way in which games failed."""
    notices: list[str]
    """Warnings, such as why the run was not compiled."""
    plays_for: str = "win"
    """What the game is played for: "win" or "score"."""

    def to_json(self) -> dict[str, Any]:
        """Return what `run --json` prints, as plain data."""
        data = {"format": FORMAT, **asdict(self)}
        for standing in data["seats"] + data["bots"]:
            standing["interval"] = list(standing["interval"])
            standing["score_interval"] = standing["score_interval"] and list(standing["score_interval"])
        for figures in data["stats"].values():
            if "percentiles" in figures:
                figures["percentiles"] = {f"{share:.12g}": value for share, value in figures["percentiles"].items()}
        return data

    def __repr__(self) -> str:
        return capture(lambda console: print_result(console, self))

    def _repr_html_(self) -> str:
        return _as_html(self)


def summarize(job: Job, tally: Tally, fingerprint: str, percentiles: Sequence[float] = DEFAULT_PERCENTILES) -> Result:
    """Return the result that a tally amounts to."""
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
        params=to_plain(job.settings),
        rotate=job.rotate,
        seats=seats,
        bots=bots,
        tie_share=count_ties(tally) / max(tally.finished, 1),
        stats={name: _statistic(tally, name, job.players, shares) for name in names},
        failures=failures_of(job, tally),
        notices=[],
        plays_for="score" if _plays_for_score(job, tally, seats) else "win",
    )


def _plays_for_score(job: Job, tally: Tally, seats: list[Standing]) -> bool:
    """Return what the bots take the game to be played for. Most runs show by themselves that nothing is at stake."""
    if (known := known_to_play_for_score(job.source.game_class, job.players)) is not None:
        return known
    is_safe = tally.finished and not any(failure.is_lost for failure in tally.failures.values())
    largest = max((scores.high for scores in tally.scores.values()), default=0)
    may_have_stakes = largest > 0 and sums_to_zero([seat.mean_score or 0 for seat in seats], largest)
    if not is_safe or not (may_have_stakes or job.looks_ahead):
        return False
    with without_output():
        return job.factory().plays_for_score


def failures_of(job: Job, tally: Tally) -> list[Failure]:
    """Return a tally's failures, the earliest first, each with the command that replays it."""
    failures = sorted(tally.failures.values(), key=lambda failure: failure.index)
    return [replace(failure, replay=job.replay_command(failure.index)) for failure in failures]


def standings(job: Job, tally: Tally) -> tuple[list[Standing], list[Standing]]:
    """Return the standings by seat, and by entrant."""
    count, labels = job.players, [bot.label for bot in job.bots]
    at_seat = labels if not job.rotate or len(set(labels)) == 1 else ["each in turn"] * count
    seats = [_standing(tally, at_seat[seat], [seat] * count) for seat in range(count)]
    bots = [_standing(tally, labels[bot], [(bot + turn) % count for turn in range(count)]) for bot in range(count)]
    oracles = {bot.label for bot in job.bots if bot.is_oracle}
    seats, bots = ([replace(one, oracle=one.bot in oracles) for one in group] for group in (seats, bots))
    return seats, bots


def _standing(tally: Tally, bot: str, seat_in: list[int]) -> Standing:
    """Return the standing of the seat or bot that is found at `seat_in[lineup]` in each rotation."""
    wins_by_sides: Counter[int] = Counter()
    for (lineup, winners, sides), games in tally.verdicts.items():
        if winners >> seat_in[lineup] & 1:
            wins_by_sides[sides] += games
    games = max(tally.finished, 1)
    share = sum(Fraction(wins, sides) for sides, wins in wins_by_sides.items()) / Fraction(games)
    square = sum(Fraction(wins, sides**2) for sides, wins in wins_by_sides.items()) / Fraction(games)
    scores = Distribution()
    for (lineup, seat), values in tally.scores.items():
        if seat == seat_in[lineup]:
            scores.merge(values)
    return Standing(
        bot,
        float(share),
        share_interval(float(share), float(square - share**2), tally.finished),
        wins_by_sides[1] / games,
        scores.mean() if tally.finished else None,
        tied_share=(wins_by_sides.total() - wins_by_sides[1]) / games,
        score_interval=mean_interval(scores) if tally.finished > 1 else None,
    )


def mean_interval(values: Distribution) -> tuple[float, float]:
    """Return the 95% interval of a mean, by Student's t. SciPy is slow to import, so Fisher's series stands for it."""
    freedom = values.count - 1
    t = Z + (Z**3 + Z) / (4 * freedom) + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * freedom**2)
    half = (
        {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776, 5: 2.571}.get(freedom, t)
        * values.deviation()
        / math.sqrt(values.count)
    )
    return values.mean() - half, values.mean() + half


def share_interval(share: float, variance: float, games: int, z: float = Z) -> tuple[float, float]:
    """Return Wilson's score interval for a share of wins, where split wins may make the variance less than a coin's.

    The games are credited as the number of coin tosses that would give the same precision. One pseudo-observation
    is added, so that a few games that were all tied still give a wide interval.
    """
    if not games:
        return 0.0, 1.0
    coin = share * (1 - share)
    tosses = games * coin * (games + 1) / (games * variance + coin) if coin else games
    spread = z**2 / tosses
    half = z * math.sqrt(coin / tosses + spread / (4 * tosses))
    low, high = ((share + spread / 2 + sign * half) / (1 + spread) for sign in (-1, 1))
    return max(0.0, min(low, share)), min(1.0, max(high, share))


def count_ties(tally: Tally) -> int:
    """Return the number of games in which rivals split the win."""
    return sum(games for (_, _, sides), games in tally.verdicts.items() if sides > 1)


def pooled_values(tally: Tally, name: str) -> Distribution:
    """Return a statistic's values at all the seats together."""
    pooled = Distribution()
    for values in _by_seat(tally, name).values():
        pooled.merge(values)
    return pooled


def _by_seat(tally: Tally, name: str) -> dict[int | None, Distribution]:
    return {seat: values for (other, seat), values in tally.stats.items() if other == name}


def _statistic(tally: Tally, name: str, players: int, percentiles: Sequence[float]) -> Statistic | Frequencies:
    pooled, by_seat = pooled_values(tally, name), _by_seat(tally, name)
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


# The summary


def summary_heading(result: Result) -> str:
    path = "compiled" if result.compiled else "plain"
    return f"{result.game}: {pluralize(result.games, 'game')}, seed {result.seed}, {result.elapsed_s:.1f} s, {path}"


def summary_tables(result: Result) -> list[TextTable]:
    if result.games == result.failed:
        return []
    remarks = ["The game is played for its score."] * (result.plays_for == "score")
    if result.tie_share:
        remarks.append(f"{result.tie_share:.1%} of games were tied; tied rivals split the win.")
    found = [_standings_table("Seat", result.seats, result, " ".join(remarks))]
    if result.rotate:
        found.append(_standings_table("Entrant", result.bots, result, "Each bot took every seat in turn."))
    numbers = {name: figures for name, figures in result.stats.items() if isinstance(figures, Statistic)}
    found += [_numbers_table(numbers)] if numbers else []
    return found + [_texts_table(name, texts) for name, texts in result.stats.items() if isinstance(texts, Frequencies)]


def summary_remarks(result: Result) -> list[str]:
    finished = pluralize(result.games - result.failed, "game")
    found = [] if result.complete else ["The run was stopped early. These are its results so far."]
    if 0 < result.failed < result.games:
        found.append(f"The figures cover the {finished} that finished, which may not be typical of the rest.")
    return found


def _standings_table(title: str, standings: list[Standing], result: Result, remark: str) -> TextTable:
    """Return a table that leads with what the game is played for."""
    rows = [
        {title: str(number), "Bot": bot_title(one.bot, one.oracle)} | _standing_cells(one, result)
        for number, one in enumerate(standings)
    ]
    return TextTable(list(rows[0]), [list(row.values()) for row in rows], 2, remark)


def _standing_cells(one: Standing, result: Result) -> dict[str, TableCell]:
    wins, score = f"{one.win_share:.1%}", f"{one.mean_score:,.2f}"
    ties = {"Outright": f"{one.outright_share:.1%}", "Tied": f"{one.tied_share:.1%}"} if result.tie_share else {}
    if result.plays_for == "score":
        interval = " to ".join(f"{end:,.2f}" for end in one.score_interval or ())
        return {"Mean score": score, "95% interval": interval, "Wins": wins, **ties}
    interval = " to ".join(f"{end:.1%}" for end in one.interval)
    return {"Wins": wins, "95% interval": interval, **ties, "Mean score": score, "": BarCell(one.win_share)}


def _numbers_table(stats: dict[str, Statistic]) -> TextTable:
    shares = next(iter(stats.values())).percentiles
    rows: list[list[TableCell]] = [
        [
            name + "*" * (figures.by_seat is not None),
            _figure(figures.mean),
            f"{figures.positive_at:.0%}",
            *("~" * (figures.percentile_error > 0) + _figure(value) for value in figures.percentiles.values()),
        ]
        for name, figures in stats.items()
    ]
    remark = "Zero or less: the share of the values that were. * For each player."
    if worst := max(figures.percentile_error for figures in stats.values()):
        remark += f" ~ To within {worst:.2g} of its size."
    names = [{0: "Min", 0.5: "Median", 1: "Max"}.get(share, f"{100 * share:g}%") for share in shares]
    return TextTable(["Statistic", "Mean", "Zero or less", *names], rows, remark=remark)


def _texts_table(name: str, texts: Frequencies) -> TextTable:
    shares = list(texts.frequencies.items())
    rows: list[list[TableCell]] = [[text, f"{share:.1%}", BarCell(share)] for text, share in shares[:_MAX_TEXTS_SHOWN]]
    rest = shares[_MAX_TEXTS_SHOWN:]
    remark = f"{pluralize(len(rest), 'other')} make up {sum(share for _, share in rest):.1%}." if rest else ""
    return TextTable([name, "Share", ""], rows, remark=remark if shares else "Too many different texts to count.")


def _figure(number: float) -> str:
    if isinstance(number, int):
        return f"{number:,}" if abs(number) < 1e12 else f"{number:.3g}"
    return f"{number:,.2f}" if number == 0 or 0.1 <= abs(number) < 1e12 else f"{number:.3g}"


def print_result(console: Console, result: Result) -> None:
    say(console, summary_heading(result), "bold")
    for table in summary_tables(result):
        print_table(console, table)
    print_failures(console, result.failures)
    for remark in summary_remarks(result):
        say(console, f"\n{remark}", "yellow")


def print_failures(console: Console, failures: list[Failure]) -> None:
    for failure in failures:
        console.print()
        say(console, failure_heading(failure), "bold red")
        say(console, failure_details(failure))


def html_failures(failures: list[Failure]) -> list[str]:
    return [
        f'<p style="color:#c33"><strong>{escape(failure_heading(failure))}</strong></p>'
        f'<pre style="white-space:pre-wrap">{escape(failure_details(failure))}</pre>'
        for failure in failures
    ]


def _as_html(result: Result) -> str:
    blocks = [f"<p><strong>{escape(summary_heading(result))}</strong></p>", *map(html_table, summary_tables(result))]
    blocks += html_failures(result.failures)
    blocks += [f"<p>{escape(remark)}</p>" for remark in summary_remarks(result) + result.notices]
    return f"<div>{''.join(blocks)}</div>"
