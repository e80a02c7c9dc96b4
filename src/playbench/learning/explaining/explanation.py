"""`explain`: how a bot plays a game, as plain data and for a terminal."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from html import escape
from importlib import import_module
from statistics import fmean
from typing import Final

import numpy as np
from rich.console import Console

from playbench.bots.factory import BotSpec
from playbench.core.text import pluralize
from playbench.learning.explaining.clauses import Offers
from playbench.learning.explaining.rules import Imitation, imitate
from playbench.learning.explaining.watching import RANDOM_OPENING, WORK, DecisionSample, Sample, watch
from playbench.loader.job import Job
from playbench.playtest.runner import Runner
from playbench.terminal import TextTable, html_table, print_table, say

_MIN_FOR_STAGES: Final = 6
"""The choices that a game must have on average, to have an early part and a late one."""
_MIN_FOR_SHARE: Final = 10
_NEARLY_ALWAYS: Final = 0.97
_RARE: Final = 0.1
"""Times a game."""
_MANY_OPTIONS: Final = 16
_MAX_OPTIONS_KEPT: Final = 100
_OPTIONS_SHOWN_OF_MANY: Final = 5
_MAX_AVERAGES: Final = 3


@dataclass(frozen=True)
class OptionUse:
    """How often a bot picks an option."""

    option: str
    offered: int
    picked: int
    per_game: float
    """The picks of one player in a game."""
    share: float
    """The share of the times offered that it was picked."""
    early: float | None
    """That share in the first third of a game's decisions; None if it was seldom offered then."""
    late: float | None


@dataclass(frozen=True)
class Average:
    """The mean of a number of the options that a bot picks, such as their rank, or of a range that it picks from."""

    name: str
    offered: float | None
    """What random picks would give."""
    picked: float
    early: float | None
    late: float | None


@dataclass(frozen=True)
class DecisionExplanation:
    """How a bot answers the decisions of one name. Those with a single option do not count."""

    decision: str
    per_game: float
    """How often one player is asked in a game."""
    option_count: int
    options: list[OptionUse]
    """The most picked first. Of many moves such as `("build", card)`, all that have one verb count as one."""
    averages: list[Average]
    """Only for a decision with many options, or with ranges."""
    imitation: Imitation | None
    """None if it was seen too seldom, or has ranges."""


@dataclass(frozen=True)
class Explanation:
    """How a bot plays when it has every seat."""

    bot: str
    games: int
    unfinished: int
    """The games that failed, or were too long to watch. They count as far as they went."""
    random_opening: int
    """The random moves that began each game, where the bot's own games were all alike."""
    decisions: list[DecisionExplanation]
    """The most frequent first."""


def explain(job: Job, bot: BotSpec, runner: Runner, effort: float = 1.0) -> Explanation:
    """Watch a bot play a job's game against itself, and say how it plays. An `effort` of 1 takes about 3 seconds."""
    job = replace(job, bots=[bot] * job.players, rotate=False, steers=())
    with ThreadPoolExecutor(1) as background:
        if effort >= 1:
            background.submit(import_module, "sklearn.tree")  # which takes about as long as the games
        sample = runner.call(job, watch, effort * WORK)
    return summarize(job, sample)


def summarize(job: Job, sample: Sample) -> Explanation:
    """Return the explanation of the games that were watched."""
    choices = sum(len(one.choices) + len(one.points) for one in sample.decisions.values())
    has_stages = choices >= _MIN_FOR_STAGES * sample.games
    decisions = [
        _explain_decision(name, one, sample.games * job.players, has_stages) for name, one in sample.decisions.items()
    ]
    return Explanation(
        job.bots[0].title,
        sample.games,
        sample.unfinished,
        RANDOM_OPENING * sample.has_random_openings,
        sorted(decisions, key=lambda one: -one.per_game),
    )


def _explain_decision(name: str, sample: DecisionSample, seats_played: int, has_stages: bool) -> DecisionExplanation:
    count = len({option for choice in sample.choices for option in choice.names})
    has_many = len({choice.names[choice.pick] for choice in sample.choices}) > _MANY_OPTIONS
    averages = _range_averages(sample) + (_field_averages(sample) if has_many and sample.read else [])
    groups = {option: f"({verb}, ...)" for option, verb in sample.verbs.items()} if has_many else {}
    options = _option_uses(sample, groups, seats_played)[:_MAX_OPTIONS_KEPT]
    if not has_stages:
        options = [replace(one, early=None, late=None) for one in options]
        averages = [replace(one, early=None, late=None) for one in averages]
    per_game = (len(sample.choices) + len(sample.points)) / seats_played
    return DecisionExplanation(name, per_game, count, options, averages, imitate(sample))


def _option_uses(sample: DecisionSample, groups: dict[str, str], seats_played: int) -> list[OptionUse]:
    offered: list[Counter[str]] = [Counter(), Counter(), Counter()]
    picked: list[Counter[str]] = [Counter(), Counter(), Counter()]
    for choice, progress in zip(sample.choices, sample.progress, strict=True):
        names = [groups.get(name, name) for name in choice.names] if groups else choice.names
        offered[int(3 * progress)].update(set(names))
        picked[int(3 * progress)][names[choice.pick]] += 1

    def share(name: str, third: int) -> float | None:
        return picked[third][name] / offered[third][name] if offered[third][name] >= _MIN_FOR_SHARE else None

    picks = sum(picked, Counter[str]())
    uses = [
        OptionUse(
            name, times, picks[name], picks[name] / seats_played, picks[name] / times, share(name, 0), share(name, 2)
        )
        for name, times in sum(offered, Counter[str]()).items()
    ]
    return sorted(uses, key=lambda use: (-use.picked, -use.offered, use.option))


def _range_averages(sample: DecisionSample) -> list[Average]:
    axes = dict.fromkeys(axis for point in sample.points for axis in point)
    return [
        _average(axis, None, [point.get(axis, np.nan) for point in sample.points], sample.points_progress)
        for axis in axes
    ]


def _field_averages(sample: DecisionSample) -> list[Average]:
    """Return the averages of the fields in which the picks differ most from the offers."""
    offers, progress = Offers(sample), [sample.progress[at] for at in sample.read]
    found = []
    for trait, values in zip(*sample.traits, strict=True):
        has_value = ~np.isnan(values)
        rows = has_value[offers.picks]
        if trait.kind == "field" and rows.mean() > 0.2 and (spread := np.nanstd(values)):
            sums, counts = (np.add.reduceat(one, offers.starts)[rows] for one in (np.nan_to_num(values), 1 * has_value))
            average = _average(trait.words, fmean(sums / counts), values[offers.picks].tolist(), progress)
            found.append((abs(average.picked - fmean(sums / counts)) / spread, average))
    return [average for _, average in sorted(found, key=lambda pair: -pair[0])[:_MAX_AVERAGES]]


def _average(name: str, offered: float | None, values: Sequence[float], progress: Sequence[float]) -> Average:
    known = [(value, when) for value, when in zip(values, progress, strict=True) if not np.isnan(value)]
    stages = [[value for value, when in known if int(3 * when) == third] for third in (0, 2)]
    early, late = (fmean(stage) if len(stage) >= _MIN_FOR_SHARE else None for stage in stages)
    return Average(name, offered, fmean(value for value, _ in known), early, late)


# In a terminal or a notebook.


def print_explanation(console: Console, explanation: Explanation) -> None:
    say(console, f"\n{_heading(explanation)}", "bold")
    say(console, " ".join(_notes(explanation)), "dim")
    for table in _tables(explanation):
        print_table(console, table, wrap=True)


def html_explanation(explanation: Explanation) -> str:
    """Return an explanation as HTML, for a notebook."""
    head = f"<p><strong>{_heading(explanation)}</strong></p><p>{escape(' '.join(_notes(explanation)))}</p>"
    return head + "".join(map(html_table, _tables(explanation)))


def _heading(explanation: Explanation) -> str:
    return f"How it plays, in {pluralize(explanation.games, 'game')} with itself"


def _is_rare(decision: DecisionExplanation) -> bool:
    return decision.per_game < _RARE and not (decision.imitation and decision.imitation.rules)


def _tables(explanation: Explanation) -> list[TextTable]:
    return [table for decision in explanation.decisions if not _is_rare(decision) for table in tables_of(decision)]


def _notes(explanation: Explanation) -> list[str]:
    notes = ["Counts are for one player."]
    if any("Early" in table.headings for table in _tables(explanation)):
        notes.append("Early and late are the first and the last third of a game.")
    if rare := [decision.decision for decision in explanation.decisions if _is_rare(decision)]:
        notes.append(f"Seldom asked, and left out: {', '.join(rare)}.")
    if explanation.random_opening:
        notes.append(f"Its games were all alike, so most began with {explanation.random_opening} random moves.")
    if explanation.unfinished:
        notes.append(f"{explanation.unfinished:,} of them failed or ran too long, and count as far as they went.")
    return notes


def tables_of(decision: DecisionExplanation) -> list[TextTable]:
    """Return a decision's picks, and its rules if it has any."""
    tables = [_options_table(decision)] * bool(decision.options) + [_averages_table(decision)] * bool(decision.averages)
    imitation = decision.imitation
    if imitation and imitation.agreement is not None:
        rows = [
            [f"{at}.", rule.text, _percent(rule.share), _percent(rule.agreement)]
            for at, rule in enumerate(imitation.rules, 1)
        ]
        remark = (
            f"In this order they agree with {_percent(imitation.agreement)} of {imitation.held_out:,} held-out "
            f"choices; the commonest pick, with {_percent(imitation.baseline)}."
        )
        tables.append(
            TextTable(["", f"Rules for {decision.decision}", "Decides", "Agrees"], rows, words=2, remark=remark)
        )
    return tables


def _options_table(decision: DecisionExplanation) -> TextTable:
    shown = [use for use in decision.options if use.picked]
    never = [use.option for use in decision.options if not use.picked and use.offered >= _MIN_FOR_SHARE]
    remarks = []
    if len(shown) > _MANY_OPTIONS:
        favourites = sorted(shown, key=lambda use: -use.picked / (use.offered + _MIN_FOR_SHARE))
        shown = favourites[:_OPTIONS_SHOWN_OF_MANY]
        remarks.append(f"These are its favourites among {decision.option_count:,} options.")
    if 0 < len(never) <= _MANY_OPTIONS:
        remarks.append(f"Never picked: {', '.join(never)}.")
    imitation = decision.imitation
    if imitation and not imitation.rules and len(shown) > 1:
        share = _percent(imitation.baseline)
        if imitation.baseline >= _NEARLY_ALWAYS and len(shown) == sum(use.picked > 0 for use in decision.options):
            remarks.append(f"It takes the first of these that is on offer, {share} of the time.")
        else:
            remarks.append(f"No short rules beat guessing the commonest pick, which agrees with {share}.")
    rows = [[use.option, _figure(use.per_game), *map(_percent, (use.share, use.early, use.late))] for use in shown]
    headings = [decision.decision, "Per game", "When offered", "Early", "Late"]
    return _without_idle_stages(TextTable(headings, rows, remark=" ".join(remarks)))


def _averages_table(decision: DecisionExplanation) -> TextTable:
    rows = [[one.name, *map(_figure, (one.offered, one.picked, one.early, one.late))] for one in decision.averages]
    return _without_idle_stages(
        TextTable([f"Means for {decision.decision}", "Offered", "Picked", "Early", "Late"], rows)
    )


def _without_idle_stages(table: TextTable) -> TextTable:
    """Leave out the last two columns, early and late, unless some row has both."""
    if any(row[-2] and row[-1] for row in table.rows):
        return table
    return replace(table, headings=table.headings[:-2], rows=[row[:-2] for row in table.rows])


def _percent(share: float | None) -> str:
    """Return a share in whole percent, with 0% and 100% kept for never and always."""
    if share is None:
        return ""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def _figure(number: float | None) -> str:
    return "" if number is None else f"{number:,.2f}" if abs(number) < 1 else f"{number:,.1f}"
