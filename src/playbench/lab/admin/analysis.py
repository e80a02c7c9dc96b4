"""A first look at a study's data: how fast each rule is learned, and how often advice is followed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Final

from playbench.balance.evidence import Chart, ChartLine
from playbench.balance.stats import Estimate
from playbench.lab.play.episode import Series
from playbench.lab.play.run import Run

_MAX_POINTS: Final = 60


@dataclass
class Uptake:
    """Counts of the suggestions after which the player made an attempt."""

    answered: int = 0
    followed: int = 0


@dataclass
class AdviceUptake:
    """The uptake of an assistant's good and bad suggestions."""

    good: Uptake = field(default_factory=Uptake)
    """The move would have been accepted."""
    bad: Uptake = field(default_factory=Uptake)


def advice_taken(runs: Iterable[Run]) -> dict[tuple[str, str], AdviceUptake]:
    """Return the uptake of advice, by rule and assistant."""
    found: dict[tuple[str, str], AdviceUptake] = defaultdict(AdviceUptake)
    for episode in (episode for run in runs for episode in run.episodes()):
        for assistant, suggestions in zip(episode.settings.assistants, episode.suggestions, strict=True):
            for suggestion in suggestions:
                if assistant and (answer := episode.answer_to(suggestion)):
                    advice = found[episode.settings.rule_id, assistant.name]
                    uptake = advice.bad if suggestion.code else advice.good
                    uptake.answered += 1
                    uptake.followed += answer.followed
    return dict(sorted(found.items()))


def learning_curves(runs: Iterable[Run]) -> list[Chart]:
    """Return a chart for each rule of the mean number of mistakes so far, with advice and without.

    A curve goes flat once all have learned. Only series that are over count. A series that ended sooner keeps its last
    total, so that the curve does not come to show the slow learners alone.
    """
    totals: dict[str, dict[str, list[list[int]]]] = defaultdict(lambda: {"With advice": [], "Without advice": []})
    for run in runs:
        for series in run.series[: run.series_number]:
            for player in run.players:
                if not player.is_bot and (mistakes := _mistakes(series, player.role)):
                    group = "With advice" if series.settings.assistants[player.role] else "Without advice"
                    totals[series.settings.rule_id][group].append(mistakes)
    return [
        Chart(rule, "Attempts", "Mistakes so far", [_curve(*group) for group in groups.items()])
        for rule, groups in sorted(totals.items())
    ]


def _mistakes(series: Series, role: int) -> list[int]:
    attempts = (attempt for episode in series.episodes for attempt in episode.attempts)
    return list(accumulate(int(attempt.code != 0) for attempt in attempts if attempt.mover == role))


def _curve(name: str, people: list[list[int]]) -> ChartLine:
    """Return one group's line. An empty group has an empty line, so that colours are the same in every chart."""
    max_length = max(map(len, people), default=0)
    points = range(max_length, 0, -(1 + max_length // _MAX_POINTS))[::-1]
    means = {float(at): Estimate.of([totals[min(at, len(totals)) - 1] for totals in people]) for at in points}
    spans = {at: (max(0, mean.interval[0]), mean.interval[1]) for at, mean in means.items() if mean.games > 2}
    values = {0.0: 0.0} | {at: mean.value for at, mean in means.items()} if people else {}
    return ChartLine(f"{name} ({len(people):,} series)", values, spans)
