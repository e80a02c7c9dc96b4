"""Is a seat favoured, and which parameter would even that out?"""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playbench.balance.baseline import Baseline
from playbench.balance.evidence import (
    Whisker,
    figure,
    gap_span,
    list_in_words,
    percent,
    points,
    sentences,
    share_of,
    share_span,
    signed_points,
)
from playbench.balance.findings import Finding, Status
from playbench.balance.stats import Estimate, holm
from playbench.balance.study import NoTimeError, seat_edges, tallied_wins
from playbench.core.declarations import Parameter, declarations_of
from playbench.loader.job import Job
from playbench.terminal import TableCell, TextTable
from playbench.workers.tally import Tally
from playbench.workers.tasks import TaskResults

_PART, _ENOUGH_GAMES = 0.08, 20_000
_MAX_PARAMETERS = 12
_NEARLY_ALL = 0.98
_MAX_NUDGES = 20
"""A parameter that would have to move further than this many nudges is no help."""

_NO_PARAMETER_HELPS = (
    "Make up for it with a number that differs by seat, such as starting points or goods for the later ones. "
    "Declare it with param(), and `playbench tune --target fair-seats` will find its value."
)

QUESTION = "Is a seat favoured?"

_WORDS: dict[Status, str] = {"problem": "unfair", "inconclusive": "inconclusive", "fine": "fair"}


@dataclass(frozen=True)
class SeatAdvantage:
    """How the seats fared at one number of players."""

    edges: list[Estimate]
    even: float
    """The average seat's share of the wins."""
    tolerance: float

    @classmethod
    def of(cls, tally: Tally, players: int, tolerance: float, comparisons: int = 0) -> "SeatAdvantage":
        wins, counts = tallied_wins(tally, players)
        edges = [edge.among(comparisons or _comparisons_among(players)) for edge in seat_edges(wins, counts)]
        return cls(edges, Estimate.of(wins.mean(axis=1), counts).value, tolerance)

    @property
    def status(self) -> Status:
        if any(edge.is_beyond(self.tolerance) for edge in self.edges):
            return "problem"
        return "fine" if all(edge.is_within(self.tolerance) for edge in self.edges) else "inconclusive"

    @property
    def worst(self) -> int:
        """The seat furthest from even; of two, the one that gains."""
        return max(range(len(self.edges)), key=lambda seat: abs(self.edges[seat].value) + self.edges[seat].value / 1e6)

    @property
    def unfairness(self) -> float:
        return abs(self.edges[self.worst].value)

    def in_words(self) -> str:
        share = share_of(self.edges[self.worst] + self.even)
        return f"seat {self.worst} wins {share}, where an even share is {percent(self.even)}"

    def text_table(self, title: str) -> TextTable:
        rows: list[list[TableCell]] = [
            [
                str(seat),
                percent(edge.value + self.even),
                Whisker(edge, self.tolerance, edge.is_beyond(self.tolerance)),
                signed_points(edge.value),
                share_span(edge + self.even),
            ]
            for seat, edge in enumerate(self.edges)
        ]
        return TextTable(["Seat", "Wins", "", "Edge", "Interval"], rows, title=title)

    def to_json(self) -> dict[str, object]:
        seats = [{"win_share": edge + self.even, "edge": edge} for edge in self.edges]
        return {"players": len(seats), "status": self.status, "even_share": self.even, "seats": seats}


def _comparisons_among(players: int) -> int:
    return 1 if players == 2 else players  # one seat's edge is the other's handicap


def ask(baseline: Baseline) -> Finding | None:
    study = baseline.study
    if not baseline.has_seats_to_judge:
        return None
    contests = {
        count: results for count, results in baseline.by_player_count.items() if count > 1 and results.tally.finished
    }
    if not contests:
        return None
    comparisons = sum(map(_comparisons_among, contests))
    advantages = {
        count: SeatAdvantage.of(one.tally, count, study.tolerance, comparisons) for count, one in contests.items()
    }
    status = next(status for status in _WORDS if any(one.status == status for one in advantages.values()))
    worst = max((one for one in advantages.values() if one.status == status), key=lambda one: one.unfairness)
    advice, command, evidence = _advice(baseline, worst)
    return Finding(
        "seats",
        QUESTION,
        status,
        sentences(_verdict(advantages, worst), _sameness(list(contests.values()))),
        bots=[baseline.bot.label],
        games=sum(results.played for results in contests.values()),
        advice=advice,
        command=command,
        method=(
            "The same bot plays every seat. A seat's edge is its share of the wins less the average seat's. The "
            "intervals are widened so that all of them hold at once with 95% confidence. A number of players is "
            f"fair if every interval lies within {points(study.tolerance)} of even, which is the shaded band. It is "
            "unfair if an edge is surely real and beyond that."
        ),
        details={"tolerance": study.tolerance, "counts": [one.to_json() for one in advantages.values()]},
        _evidence=[
            *(one.text_table(f"{count} players: {_WORDS[one.status]}") for count, one in advantages.items()),
            *evidence,
        ],
    )


def _verdict(advantages: dict[int, SeatAdvantage], worst: SeatAdvantage) -> str:
    unfair, unsure, fair = ([count for count, one in advantages.items() if one.status == status] for status in _WORDS)
    limit, count = points(worst.tolerance), len(worst.edges)
    if not unfair and not unsure:
        return (
            f"No. With {list_in_words(fair, 'or')} players, every seat is within {limit} of an even share of the wins."
        )
    side = "one seat is held back: " * (worst.edges[worst.worst].value < 0)
    others = [other for other in unfair if other != count]
    return sentences(
        f"Yes. With {count} players, {side}{worst.in_words()}."
        if unfair
        else f"Too close to call. With {count} players, {worst.in_words()}. Fair is within {limit} of that.",
        others and f"Seats are also unfair with {list_in_words(others)} players.",
        fair and f"They are fair with {list_in_words(fair)} players.",
    )


def _sameness(all_results: list[TaskResults]) -> str:
    figures = (figure for results in all_results for figure in results.tally.stats.values() if figure.count)
    is_same = all(len(results.tally.verdicts) == 1 for results in all_results) and all(x.low == x.high for x in figures)
    return "Every game went the same way, so this tells of one line of play only." if is_same else ""


def _advice(baseline: Baseline, worst: SeatAdvantage) -> tuple[str, str, list[TextTable]]:
    if worst.status == "problem":
        return parameter_sensitivity(baseline, len(worst.edges), [edge.value for edge in worst.edges])
    return (baseline.study.budget.advice if worst.status == "inconclusive" else ""), "", []


# Which parameter evens them out


class _Nudge(NamedTuple):
    name: str
    old: float
    new: float
    job: Job

    @property
    def has_smaller_step(self) -> bool:
        return isinstance(self.new, float) or abs(self.new - self.old) > 1


def parameter_sensitivity(baseline: Baseline, players: int, edges: list[float]) -> tuple[str, str, list[TextTable]]:
    """Nudge each parameter, to see which evens out the seats. Return advice, its command, and the evidence."""
    study, base_job = baseline.study, baseline.study.self_play_job(baseline.bot, players)
    if not (nudges := _nudges(base_job)):
        return _NO_PARAMETER_HELPS, "", []
    try:
        games = study.budget.size_or_skip(_PART, study.cost(base_job) * (len(nudges) + 1), _ENOUGH_GAMES)
    except NoTimeError as error:
        return f"There was no time to look for the number that mends it. {error}", "", []
    unchanged, *nudged = baseline.play_steered(
        [study.with_fresh_seed(job) for job in [base_job, *(one.job for one in nudges)]], games, is_trial=True
    )
    unfairness = max(map(abs, edges))
    along = np.array(edges) * unfairness / np.sum(np.square(edges))  # wins @ along is now `unfairness`, and 0 if fair
    changes = [Estimate.gap(((sample.wins - unchanged.wins) * along).sum(axis=1)) for sample in nudged]
    rows: list[list[TableCell]] = [
        [
            f"{one.name}: {figure(one.old)} to {figure(one.new)}",
            signed_points(change.value),
            Whisker(change),
            gap_span(change),
        ]
        for one, change in zip(nudges, changes, strict=True)
        if change.games > games / 2
    ]
    broken = [f"{one.name}={one.new}" for one, change in zip(nudges, changes, strict=True) if change.games <= games / 2]
    remark = "Each parameter was nudged by itself, on the same seeds. Below zero, the seats became more even."
    if broken:
        values = list_in_words(broken, "or")
        remark += f" Games crash or never end with {values}. low= and high= in param() rule out such values."
    text_table = TextTable(
        ["Change", "Points", "", "Interval"], rows, 1, remark, title=f"What moves the edge with {players} players"
    )
    promising = [
        (change.value, at)
        for at, change in enumerate(changes)
        if change.value < -unfairness / _MAX_NUDGES and nudged[at].finished > unchanged.finished * _NEARLY_ALL
        if nudges[at].has_smaller_step or max(abs(edge.value) for edge in seat_edges(nudged[at].wins)) < unfairness
    ]
    are_sure = holm(changes)
    helpful = [(gain, at) for gain, at in promising if are_sure[at]]
    if promising and not helpful:
        return f"It is not clear which parameter, if any, evens it out. {study.budget.advice}", "", [text_table]
    if not helpful:
        return (
            f"No parameter evens it out: each does too little, or moves in too large steps. {_NO_PARAMETER_HELPS}",
            "",
            [text_table],
        )
    gain, at = min(helpful, key=lambda one: (nudges[one[1]].old != 0, one))  # one that is still 0 is there for this
    (name, old, new, _), left = nudges[at], unfairness + gain
    low, high = _sweep(base_job, nudges[at], 2 * unfairness / -gain)
    effect = "tips the edge the other way" if left < -study.tolerance else f"takes {points(gain)} off the edge"
    if left > max(study.tolerance, -gain):
        effect += f". That is not enough: it would take about {math.ceil(unfairness / -gain)} such steps"
    options = ["--players", players, "--bots", baseline.bot.label, "--vary", f"{name}={low}..{high}"]
    return (
        f"{'Raise' if new > old else 'Lower'} {name}: at {figure(new)} instead of {figure(old)}, it {effect}.",
        study.command("tune", *options, "--target", "fair-seats", leave_out=name),
        [text_table],
    )


def _nudges(base_job: Job) -> list[_Nudge]:
    numbers = [(name, value) for name, value in base_job.parameters.items() if type(value) in (int, float)]
    found = []
    for name, value in numbers[:_MAX_PARAMETERS]:
        step = max(1, round(abs(value) / 4)) if isinstance(value, int) else abs(value) / 4 or 0.25
        for new in (value + step, value - step):
            with suppress(Exception):  # the game does not allow it
                if new >= 0 or value < 0:
                    (job := base_job.with_changes({name: new})).factory()
                    found.append(_Nudge(name, value, new, job))
    return found


def _sweep(base_job: Job, nudge: _Nudge, nudges: float) -> tuple[float, float]:
    """Return the range from the present value to so many `nudges` away, as far as the game allows."""
    allowed = declarations_of(base_job.source.game_class, Parameter)[nudge.name]
    far = nudge.old + math.ceil(nudges) * (nudge.new - nudge.old)
    far = max(far, allowed.low if allowed.low is not None else min(nudge.new, 1) if nudge.old > 0 else -math.inf)
    far = round(min(far, math.inf if allowed.high is None else allowed.high), 6)
    return min(nudge.old, far), max(nudge.old, far)
