"""Which number to change when seats are unfair: each parameter is nudged, to see which evens them out."""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from playbench.balance.budget import NoTimeError
from playbench.balance.evidence import Grid, TableCell, Whisker
from playbench.balance.groundwork import Groundwork
from playbench.balance.inference import Estimate, certainties
from playbench.balance.phrases import figure, gap_span, listed, points, signed
from playbench.balance.sample import seat_edges
from playbench.core.declarations import Parameter, declared
from playbench.loader.job import Job

_PART, _PLENTY = 0.08, 20_000
_MOST_PARAMETERS = 12
_NEARLY_ALL = 0.98
_MOST_NUDGES = 20
"""A parameter that would have to move further than this many nudges is no help."""

_NO_LEVER = (
    "Make up for it with a number that differs by seat, such as starting points or goods for the later ones. "
    "Declare it with param(), and `playbench tune --target fair-seats` will find its value."
)


class _Nudge(NamedTuple):
    name: str
    old: float
    new: float
    job: Job

    @property
    def can_be_less(self) -> bool:
        return isinstance(self.new, float) or abs(self.new - self.old) > 1


def find_levers(ground: Groundwork, players: int, edges: list[float]) -> tuple[str, str, list[Grid]]:
    """Advice, the command that follows it, and the evidence."""
    study, table = ground.study, ground.study.table_of(ground.bot, players)
    if not (nudges := _nudges(table)):
        return _NO_LEVER, "", []
    try:
        games = study.budget.size_or_skip(_PART, study.price(table) * (len(nudges) + 1), _PLENTY)
    except NoTimeError as lack:
        return f"There was no time to look for the number that mends it. {lack}", "", []
    usual, *nudged = ground.steered(
        [study.afresh(job) for job in [table, *(one.job for one in nudges)]], games, is_trial=True
    )
    unfairness = max(map(abs, edges))
    along = np.array(edges) * unfairness / np.sum(np.square(edges))  # wins @ along is now `unfairness`, and 0 if fair
    changes = [Estimate.gap(((sample.wins - usual.wins) * along).sum(axis=1)) for sample in nudged]
    rows: list[list[TableCell]] = [
        [f"{one.name}: {figure(one.old)} to {figure(one.new)}", signed(change.value), Whisker(change), gap_span(change)]
        for one, change in zip(nudges, changes, strict=True)
        if change.games > games / 2
    ]
    broken = [f"{one.name}={one.new}" for one, change in zip(nudges, changes, strict=True) if change.games <= games / 2]
    remark = "Each parameter was nudged by itself, on the same seeds. Below zero, the seats became more even."
    if broken:
        remark += (
            f" Games crash or never end with {listed(broken, 'or')}. low= and high= in param() rule out such values."
        )
    grid = Grid(f"What moves the edge with {players} players", ["Change", "Points", "", "Interval"], rows, 1, remark)
    promising = [
        (change.value, at)
        for at, change in enumerate(changes)
        if change.value < -unfairness / _MOST_NUDGES and nudged[at].finished > usual.finished * _NEARLY_ALL
        if nudges[at].can_be_less or max(abs(edge.value) for edge in seat_edges(nudged[at].wins)) < unfairness
    ]
    are_sure = certainties(changes)
    helpful = [(gain, at) for gain, at in promising if are_sure[at]]
    if promising and not helpful:
        return f"It is not clear which parameter, if any, evens it out. {study.budget.advice}", "", [grid]
    if not helpful:
        return f"No parameter evens it out: each does too little, or moves in too large steps. {_NO_LEVER}", "", [grid]
    gain, at = min(helpful, key=lambda one: (nudges[one[1]].old != 0, one))  # one that is still 0 is there for this
    (name, old, new, _), left = nudges[at], unfairness + gain
    low, high = _sweep(table, nudges[at], 2 * unfairness / -gain)
    effect = "tips the edge the other way" if left < -study.tolerance else f"takes {points(gain)} off the edge"
    if left > max(study.tolerance, -gain):
        effect += f". That is not enough: it would take about {math.ceil(unfairness / -gain)} such steps"
    options = ["--players", players, "--bots", ground.bot.label, "--vary", f"{name}={low}..{high}"]
    return (
        f"{'Raise' if new > old else 'Lower'} {name}: at {figure(new)} instead of {figure(old)}, it {effect}.",
        study.command("tune", *options, "--target", "fair-seats", leave_out=name),
        [grid],
    )


def _nudges(table: Job) -> list[_Nudge]:
    numbers = [(name, value) for name, value in table.parameters.items() if type(value) in (int, float)]
    found = []
    for name, value in numbers[:_MOST_PARAMETERS]:
        step = max(1, round(abs(value) / 4)) if isinstance(value, int) else abs(value) / 4 or 0.25
        for new in (value + step, value - step):
            with suppress(Exception):  # the game does not allow it
                if new >= 0 or value < 0:
                    (job := table.with_changes({name: new})).rules()
                    found.append(_Nudge(name, value, new, job))
    return found


def _sweep(table: Job, nudge: _Nudge, nudges: float) -> tuple[float, float]:
    """The values from the present one to so many `nudges` away, as far as the game allows."""
    allowed = declared(table.source.game_class, Parameter)[nudge.name]
    far = nudge.old + math.ceil(nudges) * (nudge.new - nudge.old)
    far = max(far, allowed.low if allowed.low is not None else min(nudge.new, 1) if nudge.old > 0 else -math.inf)
    far = round(min(far, math.inf if allowed.high is None else allowed.high), 6)
    return min(nudge.old, far), max(nudge.old, far)
