"""Is a seat favoured, and which parameter would even that out?"""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from playbench.balance.baseline import Baseline
from playbench.balance.evidence import (
    Whisker,
    figure,
    list_in_words,
    percent,
    sentences,
)
from playbench.balance.findings import Finding, Status
from playbench.balance.measure import Measure
from playbench.balance.stats import Estimate, Numbers, holm
from playbench.balance.study import MEND_FAILURES, NoTimeError, mostly_fails
from playbench.core.declarations import Parameter, declarations_of
from playbench.loader.job import Job
from playbench.terminal import TableCell, TextTable
from playbench.workers.batch import BatchOptions
from playbench.workers.tally import Tally
from playbench.workers.tasks import TaskResults

_PART, _ENOUGH_GAMES = 0.08, 20_000
_CONFIRMING_PART = 0.05
_FAVOURED_FIRST = 1.3
_NEARLY_ALL = 0.98
_MAX_NUDGES = 20
"""A parameter that would have to move further than this many nudges is no help."""

_NO_PARAMETER_HELPS = (
    "Make up for it with a number that differs by seat, such as starting points or goods for the later ones. "
    "Declare it with param(), and run the report again: it will try that number, and give the command to tune it."
)

QUESTION = "Is a seat favoured?"

_WORDS: dict[Status, str] = {"problem": "unfair", "inconclusive": "inconclusive", "fine": "fair"}


@dataclass(frozen=True)
class SeatAdvantage:
    """How the seats fared at one number of players."""

    edges: list[Estimate]
    even: float
    """The average seat's result."""
    measure: Measure
    failed: float = 0.0
    """The share of the games that failed."""
    second: "SeatAdvantage | None" = None
    """How they fared with a second bot, if that was asked to confirm an edge."""
    wins: "SeatAdvantage | None" = None
    """How they fared by wins, if they are judged by the score."""

    @classmethod
    def of(cls, tally: Tally, players: int, measure: Measure, comparisons: int = 0) -> "SeatAdvantage":
        edges, even = measure.seats(tally, players)
        edges = [edge.among(comparisons or _comparisons_among(players)) for edge in edges]
        failed = tally.failed / max(tally.failed + tally.finished, 1)
        wins = None if measure.name == "win" else cls.of(tally, players, Measure(0.0), comparisons)
        return cls(edges, even, measure, failed, wins=wins)

    @property
    def tolerance(self) -> float:
        return self.measure.tolerance

    @property
    def status(self) -> Status:
        if any(edge.is_beyond(self.tolerance) for edge in self.edges):
            return "problem" if self.second is None or self._second_edge_is_real else "inconclusive"
        return "fine" if all(edge.is_within(self.tolerance) for edge in self.edges) else "inconclusive"

    @property
    def second_edge(self) -> Estimate:
        """The worst seat's edge with the second bot, turned so that above zero it agrees with the first."""
        edge = (self.second or self).edges[self.worst].among(1)
        return edge if self.edges[self.worst].value > 0 else -edge

    @property
    def _second_edge_is_real(self) -> bool:
        """Whether the second bot bears the edge out. It may make less of it, so half the tolerance will do."""
        return self.second_edge.value > 0 and self.second_edge.is_beyond(self.tolerance / 2)

    @property
    def is_open_for_failures(self) -> bool:
        """Whether the failed games leave it open, so that more games would not help."""
        edge = self.edges[self.worst]
        return self.failed > 0 and edge.size <= self.tolerance < max(edge.most, -edge.least)

    @property
    def worst(self) -> int:
        """The seat furthest from even. One that surely gains comes before one that loses about as much."""
        weights = [_FAVOURED_FIRST if edge.value > 0 and edge.is_beyond(self.tolerance) else 1 for edge in self.edges]
        distances = [
            (round(weight * edge.size, 9), round(abs(edge.value), 9), edge.value)
            for weight, edge in zip(weights, self.edges, strict=True)
        ]
        return distances.index(max(distances))

    @property
    def unfairness(self) -> float:
        return abs(self.edges[self.worst].value)

    def in_words(self) -> str:
        measure, result = self.measure, self.measure.level_of(self.edges[self.worst] + self.even)
        return f"seat {self.worst} {measure.verb} {result}, where {measure.even_words} is {measure.level(self.even)}"

    def text_table(self, title: str) -> TextTable:
        rows: list[list[TableCell]] = [
            [
                str(seat),
                self.measure.level(edge.value + self.even),
                Whisker(edge, self.tolerance, edge.is_beyond(self.tolerance)),
                self.measure.signed(edge.value),
                self.measure.level_span(edge + self.even),
            ]
            for seat, edge in enumerate(self.edges)
        ]
        return TextTable(["Seat", self.measure.heading, "", "Edge", "Interval"], rows, title=title)

    def to_json(self) -> dict[str, object]:
        wins = self.wins or self
        seats = [{"win_share": edge + wins.even, "edge": edge} for edge in wins.edges]
        if self.wins:
            seats = [seat | {"score_edge": edge} for seat, edge in zip(seats, self.edges, strict=True)]
        found = {"players": len(seats), "status": self.status, "even_share": wins.even, "seats": seats}
        return found | ({"second_bot": self.second.to_json()} if self.second else {})


def _comparisons_among(players: int) -> int:
    return 1 if players == 2 else players  # one seat's edge is the other's handicap


def ask(baseline: Baseline) -> Finding | None:
    if not baseline.has_seats_to_judge:
        return None
    measure = baseline.measure
    contests = {
        count: results for count, results in baseline.by_player_count.items() if count > 1 and results.tally.finished
    }
    if not contests:
        return None
    comparisons = sum(map(_comparisons_among, contests))
    advantages = {count: SeatAdvantage.of(one.tally, count, measure, comparisons) for count, one in contests.items()}
    second_games = _confirm(baseline, advantages)
    second = [baseline.second_bot.label] if second_games and baseline.second_bot else []
    status = next(status for status in _WORDS if any(one.status == status for one in advantages.values()))
    worst = max((one for one in advantages.values() if one.status == status), key=lambda one: one.unfairness)
    advice, command, evidence = _advice(baseline, worst)
    return Finding(
        "seats",
        QUESTION,
        status,
        sentences(_verdict(baseline, advantages, worst), _sameness(list(contests.values()))),
        bots=[baseline.bot.label, *second],
        games=sum(results.played for results in contests.values()) + second_games,
        advice=advice,
        command=command,
        method=(
            "The same bot plays every seat. A seat's edge is its result less the average seat's. The intervals are "
            "widened so that all of them hold at once with 95% confidence. A number of players is fair if every "
            f"interval lies within {measure.size(measure.tolerance)} of even, which is the shaded band. It is unfair "
            "if an edge is surely real and beyond that, whoever would have won the games that failed, and if the next "
            "strongest bot finds it too, on other deals."
        ),
        details={
            "measure": measure.name,
            "tolerance": measure.tolerance,
            "counts": [one.to_json() for one in advantages.values()],
        },
        _evidence=[
            *(one.text_table(f"{count} players: {_WORDS[one.status]}") for count, one in advantages.items()),
            *(
                one.second.text_table(f"{count} players, all {second[0]}")
                for count, one in advantages.items()
                if one.second
            ),
            *evidence,
        ],
    )


def _confirm(baseline: Baseline, advantages: dict[int, SeatAdvantage]) -> int:
    """Have a second bot play wherever the seats seem unfair, and add what it finds. Return the number of games."""
    study, unfair = baseline.study, [count for count, one in advantages.items() if one.status == "problem"]
    if not unfair or not baseline.decisions_each or baseline.doubt or baseline.second_bot is None:
        return 0
    jobs = [study.with_fresh_seed(study.self_play_job(baseline.second_bot, count)) for count in unfair]
    try:
        games = study.budget.size_or_skip(baseline.part(_CONFIRMING_PART), sum(map(study.cost, jobs)), _ENOUGH_GAMES)
    except NoTimeError:
        return 0
    for count, results in zip(unfair, study.play(jobs, range(games), BatchOptions()), strict=True):
        if not mostly_fails(results):
            second = SeatAdvantage.of(results.tally, count, baseline.measure)
            advantages[count] = replace(advantages[count], second=second)
    return games * len(jobs)


def _second_opinion(baseline: Baseline, worst: SeatAdvantage) -> str:
    """Say what the second bot makes of an edge, or that there was none to ask."""
    if worst.second is None or baseline.second_bot is None:
        is_alone = worst.status == "problem" and baseline.decisions_each > 0
        return f"No second bot could confirm that, so it may be a habit of {baseline.bot.label}." * is_alone
    share = f"{worst.measure.verb} {worst.measure.level_of(worst.second.edges[worst.worst] + worst.second.even)}"
    return sentences(
        worst.status != "problem" and f"That is when {baseline.bot.label} plays.",
        f"When a second bot plays ({baseline.second_bot.label}), it {share}.",
    )


def _is_habit(advantage: SeatAdvantage) -> bool:
    """Return whether the second bot fails to confirm an edge, and surely shows less of it."""
    edge = advantage.edges[advantage.worst]
    return advantage.status == "inconclusive" and advantage.second_edge.high < max(edge.low, -edge.high)


def _verdict(baseline: Baseline, advantages: dict[int, SeatAdvantage], worst: SeatAdvantage) -> str:
    unfair, unsure, fair = ([count for count, one in advantages.items() if one.status == status] for status in _WORDS)
    limit, count = worst.measure.size(worst.tolerance), len(worst.edges)
    if not unfair and not unsure:
        return (
            f"No. With {list_in_words(fair, 'or')} players, every seat is within {limit} of {worst.measure.even_words}."
        )
    side = "one seat is held back: " * (worst.edges[worst.worst].value < 0)
    others = [other for other in unfair if other != count]
    doubt = "It cannot be told" if worst.is_open_for_failures else "Too close to call"
    answer = "Yes" if unfair else "It depends on who plays" if _is_habit(worst) else doubt
    return sentences(
        f"{answer}. With {count} players, {side * bool(unfair)}{worst.in_words()}.",
        not unfair and not worst.second and f"Fair is within {limit} of that.",
        worst.failed and f"{percent(worst.failed)} of the games failed, and the interval allows for any winner there.",
        _second_opinion(baseline, worst),
        others and f"Seats are also unfair with {list_in_words(others)} players.",
        unfair and unsure and f"It is open with {list_in_words(unsure)} players.",
        fair and f"They are fair with {list_in_words(fair)} players.",
    )


def _sameness(all_results: list[TaskResults]) -> str:
    is_same = all(results.tally.is_uniform for results in all_results)
    return "Every game went the same way, so this tells of one line of play only." if is_same else ""


def _advice(baseline: Baseline, worst: SeatAdvantage) -> tuple[str, str, list[TextTable]]:
    if worst.status == "problem" and not baseline.doubt:
        return parameter_sensitivity(baseline, len(worst.edges), [edge.value for edge in worst.edges])
    if _is_habit(worst):
        habit = (
            f"See whether {baseline.bot.label} breaks ties by seat, such as by always aiming at the first rival. If "
            "so, have it pick among equals by chance. If not, it may have found an edge that the other bot misses."
        )
        return habit, "", []
    advice = MEND_FAILURES if worst.is_open_for_failures else baseline.study.budget.advice
    return advice * (worst.status == "inconclusive"), "", []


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
    study, base_job, measure = baseline.study, baseline.table_for(players), baseline.measure
    if not (nudges := _nudges(base_job)):
        return _NO_PARAMETER_HELPS, "", []
    try:
        games = study.budget.size_or_skip(baseline.part(_PART), study.cost(base_job) * (len(nudges) + 1), _ENOUGH_GAMES)
    except NoTimeError as error:
        return f"There was no time to look for the number that mends it. {error}", "", []
    unchanged, *nudged = baseline.play_steered(
        [study.with_fresh_seed(job) for job in [base_job, *(one.job for one in nudges)]], games, is_trial=True
    )
    unfairness = max(map(abs, edges))
    along = np.array(edges) * unfairness / np.sum(np.square(edges))  # wins @ along is now `unfairness`, and 0 if fair
    changes = [measure.gap(((measure.of(one) - measure.of(unchanged)) * along).sum(axis=1)) for one in nudged]
    rows: list[list[TableCell]] = [
        [
            f"{one.name}: {figure(one.old)} to {figure(one.new)}",
            measure.signed(change.value),
            Whisker(change),
            measure.signed_span(change),
        ]
        for one, change in zip(nudges, changes, strict=True)
        if change.games > games / 2
    ]
    broken = [f"{one.name}={one.new}" for one, change in zip(nudges, changes, strict=True) if change.games <= games / 2]
    remark = "Each parameter was nudged by itself, on the same seeds. Below zero, the edge shrank or turned round."
    if broken:
        values = list_in_words(broken, "or")
        remark += f" Games crash or never end with {values}. low= and high= in param() rule out such values."
    text_table = TextTable(
        ["Change", measure.unit.capitalize(), "", "Interval"],
        rows,
        1,
        remark,
        title=f"What moves the edge with {players} players",
    )
    sound = [at for at, sample in enumerate(nudged) if sample.finished > unchanged.finished * _NEARLY_ALL]
    are_sure = holm(changes)
    too_coarse = [
        at
        for at in sound
        if not nudges[at].has_smaller_step
        if unfairness + changes[at].value < -measure.tolerance or _widest_edge(measure.of(nudged[at])) >= unfairness
    ]
    promising = [at for at in sound if changes[at].value < -unfairness / _MAX_NUDGES and at not in too_coarse]
    helpful = [(changes[at].value, at) for at in promising if are_sure[at]]
    overshooting = [nudges[at] for at in too_coarse if are_sure[at] and changes[at].value < -unfairness]
    if overshooting and not helpful:
        name, old, new, _ = overshooting[0]
        advice = (
            f"{name} moves in too large steps: at {figure(new)} instead of {figure(old)}, the edge goes the other way. "
            "Make up for the seats with something smaller, such as a tie-break or a cheaper good."
        )
        return advice, "", [text_table]
    may_help = any(change.games > games / 2 and change.low < -unfairness / 4 < change.value for change in changes)
    if (promising or may_help) and not helpful:
        return f"It is not clear which parameter, if any, evens it out. {study.budget.advice}", "", [text_table]
    if not helpful:
        untried = [name for name in base_job.parameters if name not in {nudges[at].name for at in sound}]
        advice = sentences(
            sound and f"No parameter {'that was tried ' * bool(untried)}evens it out: each does too little.",
            untried and f"{list_in_words(untried)} could not be nudged.",
            _NO_PARAMETER_HELPS,
        )
        return advice, "", [text_table]
    gain, at = min(helpful, key=lambda one: (nudges[one[1]].old != 0, one))  # one that is still 0 is there for this
    (name, old, new, _), left = nudges[at], unfairness + gain
    low, high = _sweep(base_job, nudges[at], 2 * unfairness / -gain)
    effect = "tips the edge the other way" if left < -measure.tolerance else f"takes {measure.size(gain)} off the edge"
    if left > max(measure.tolerance, -gain):
        effect += f". That is not enough: it would take about {math.ceil(unfairness / -gain)} such steps"
    options = ["--players", players, "--bots", baseline.bot.label, "--vary", f"{name}={low}..{high}"]
    return (
        f"{'Raise' if new > old else 'Lower'} {name}: at {figure(new)} instead of {figure(old)}, it {effect}.",
        study.command("tune", *options, "--target", "fair-seats", leave_out=[name]),
        [text_table],
    )


def _widest_edge(results: Numbers) -> float:
    means = np.nanmean(results, axis=0)
    return float(np.abs(means - means.mean()).max())


def _nudges(base_job: Job) -> list[_Nudge]:
    numbers = [(name, value) for name, value in base_job.parameters.items() if type(value) in (int, float)]
    found = []
    for name, value in numbers:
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
