"""Is a strategy dominant?"""

from collections.abc import Mapping, Sequence
from itertools import combinations, permutations

import numpy as np

from playbench.balance.baseline import Baseline
from playbench.balance.evidence import list_in_words, sentences
from playbench.balance.findings import Finding, Status
from playbench.balance.measure import Measure
from playbench.balance.stats import Numbers, holm
from playbench.bots.factory import BotSpec
from playbench.loader.job import Job
from playbench.terminal import MatrixCell, TableCell, TextTable

_EDGE_AT_FULL_SHADE = 0.25

QUESTION = "Is a strategy dominant?"

_PART, _ENOUGH_GAMES = 0.15, 20_000
_REFERENCE_BOT = "random"


Meetings = Mapping[tuple[str, str], Numbers]
"""The results of one entrant when it meets another, deal by deal."""


class RoundRobin:
    """Who beats whom, among strategies or factions."""

    def __init__(
        self, names: Sequence[str], meetings: Meetings, measure: Measure, wins: Meetings | None = None
    ) -> None:
        """Compare them by a measure. If that is not the `wins`, those are given too."""
        self.names = names
        self.measure = measure
        self.shares = {pair: measure.mean_of_all(results) for pair, results in meetings.items()}
        self.edges = {pair: measure.gap_of_all((own - meetings[pair[::-1]]) / 2, 0.5) for pair, own in meetings.items()}
        self._wins = RoundRobin(names, wins, Measure(0.0)) if wins and measure.name != "win" else self
        self._tolerance = measure.tolerance
        pairs = list(combinations(names, 2))
        sure = holm([self.edges[pair] for pair in pairs])
        self._sure = {way for pair, is_sure in zip(pairs, sure, strict=True) if is_sure for way in (pair, pair[::-1])}

    def beats(self, one: str, other: str) -> bool:
        """Return whether `one` wins significantly more, by Holm's method, and by more than the tolerance."""
        return (one, other) in self._sure and self.edges[one, other].least > self._tolerance

    def dominant(self, among: Sequence[str]) -> str | None:
        return next((one for one in among if all(self.beats(one, other) for other in _others(one, among))), None)

    def dominated(self, among: Sequence[str]) -> str | None:
        return next((one for one in among if all(self.beats(other, one) for other in _others(one, among))), None)

    def toughest_rival(self, one: str, among: Sequence[str]) -> str:
        return min(_others(one, among), key=lambda other: self.edges[one, other].value)

    def status(self, among: Sequence[str]) -> Status:
        """Return "fine" if each has a rival that it surely does not beat by more than the tolerance."""
        if self.dominant(among) is not None:
            return "problem"
        are_held = (
            any(self.edges[one, other].high <= self._tolerance for other in _others(one, among)) for one in among
        )
        return "fine" if all(are_held) else "inconclusive"

    def cycles(self) -> list[list[str]]:
        """Return, for each entrant that is in a cycle of wins, the shortest one."""
        found: dict[frozenset[str], list[str]] = {}
        for start in self.names:
            paths, reached = [[start]], {start}
            for path in paths:  # breadth first, as it grows
                if len(path) > 1 and self.beats(path[-1], start):
                    found.setdefault(frozenset(path), path)
                    break
                beaten = [other for other in self.names if other not in reached and self.beats(path[-1], other)]
                reached.update(beaten)
                paths += [[*path, other] for other in beaten]
        return list(found.values())

    def cycle_in_words(self) -> str:
        if not (cycles := self.cycles()):
            return ""
        first, *rest = cycles[0]
        chain = ", which beats ".join([*rest, first])
        return f"There is a cycle, as in rock-paper-scissors: {first} beats {chain}."

    def text_table(self, title: str, remark: str) -> TextTable:
        rows = [[one, *(self._cell(one, other) for other in self.names)] for one in self.names]
        return TextTable(["", *self.names], rows, remark=remark, title=title)

    def to_json(self) -> dict[str, object]:
        matrix = {one: {other: self._as_json(one, other) for other in _others(one, self.names)} for one in self.names}
        return {"measure": self.measure.name, "matrix": matrix, "cycles": self.cycles()}

    def _as_json(self, *pair: str) -> dict[str, object]:
        one, other = pair
        wins = {"win_share": self._wins.shares[one, other], "edge": self._wins.edges[one, other]}
        scores = {"mean_score": self.shares[one, other], "score_edge": self.edges[one, other]}
        return wins | (scores if self._wins is not self else {}) | {"beats": self.beats(one, other)}

    def _cell(self, one: str, other: str) -> TableCell:
        if one == other:
            return ""
        share, is_decided = self.shares[one, other], self.beats(one, other) or self.beats(other, one)
        shade = max(-1.0, min(self.edges[one, other].value / self.measure.step / _EDGE_AT_FULL_SHADE, 1.0)) * is_decided
        return MatrixCell(self.measure.level(share.value), self.measure.level_span(share), shade)


def _others(one: str, among: Sequence[str]) -> list[str]:
    return [other for other in among if other != one]


def ask(baseline: Baseline, part: float = 0.0, games: int | None = None) -> Finding | None:
    """Play a round robin. `games` are those of each meeting, if the budget is not to decide."""
    study, players = baseline.study, baseline.base_job.players
    rivals = [bot.label for bot in baseline.entrants]
    bots = {bot.label: bot for bot in baseline.entrants}
    if len(bots) == 1:
        bots.setdefault(_REFERENCE_BOT, study.job.bot_spec(_REFERENCE_BOT))
    if len(bots) == 1 or not baseline.is_contest:
        return None
    meetings = [pair for pair in permutations(bots, 2) if players > 2 or pair[0] < pair[1]]
    jobs = [
        _one_against_all(baseline.base_job, bots[one], bots[other], seat)
        for one, other in meetings
        for seat in range(players)
    ]
    games = games or study.budget.size_or_skip(
        part or baseline.part(baseline.part(_PART)), sum(map(study.cost, jobs)) / players, _ENOUGH_GAMES
    )
    samples, measure = study.samples(jobs, max(2, -(-games // players))), baseline.measure
    results, even = _by_meeting(meetings, [measure.of(sample) for sample in samples])
    wins, even_share = _by_meeting(meetings, [sample.wins for sample in samples])
    round_robin = RoundRobin(list(bots), results, measure, wins)
    status, verdict, advice = _judge(round_robin, rivals, players, even)
    choice, dominant = baseline.choice, round_robin.dominant(rivals) if rivals[1:] else None
    if (
        status == "problem"
        and choice
        and any(one.others.label == dominant and one.edge.low > 0 for one in choice.matches)
    ):
        better = next(one.bot.label for one in choice.matches if one.others.label == dominant and one.edge.low > 0)
        verdict, advice = f"No, since {better} beats the best of them. Among those, {verdict.removeprefix('Yes: ')}", ""
        status = "note"
    heading, usual = measure.heading, f"{measure.even_words.capitalize()} is {measure.level(even)}."
    meeting = "against" if players == 2 else "alone against a table of"
    return Finding(
        "strategies",
        QUESTION,
        status,
        sentences(verdict, round_robin.cycle_in_words()),
        bots=list(bots),
        games=len(jobs) * len(next(iter(wins.values()))),
        advice=study.budget.advice if status == "inconclusive" else advice,
        method=(
            f"Each strategy plays {meeting} each other, from every seat, on the same deals. One beats another if it "
            f"surely does better in that role than the other does against it, by more than "
            f"{measure.size(measure.tolerance)} either side of even. Holm's correction keeps the chance of any false "
            "win to 5%. A strategy that nobody has written may beat them all."
        ),
        details={
            "even_share": even_share,
            "dominant": dominant,
            **round_robin.to_json(),
        },
        _evidence=[round_robin.text_table(f"{heading} of each row {meeting} each column", usual)],
    )


def _by_meeting(meetings: list[tuple[str, str]], tables: list[Numbers]) -> tuple[Meetings, float]:
    """Return the results in each meeting, and the average seat's. There is a table for each seat of each meeting."""
    results, players = {}, tables[0].shape[1]
    for at, (one, other) in enumerate(meetings):
        by_seat = tables[at * players : (at + 1) * players]
        results[one, other] = np.mean([table[:, seat] for seat, table in enumerate(by_seat)], axis=0)
        if players == 2:
            results[other, one] = np.mean([table[:, 1 - seat] for seat, table in enumerate(by_seat)], axis=0)
    return results, float(np.median([np.nansum(table) / max(np.isfinite(table).sum(), 1) for table in tables]))


def _one_against_all(base_job: Job, one: BotSpec, others: BotSpec, seat: int) -> Job:
    return base_job.with_bots([one if at == seat else others for at in range(base_job.players)])


def _judge(round_robin: RoundRobin, rivals: list[str], players: int, even: float) -> tuple[Status, str, str]:
    measure, verb = round_robin.measure, round_robin.measure.verb

    def meeting(one: str, other: str) -> str:
        against = other if players == 2 else f"a table of {other}"
        result = measure.level_of(round_robin.shares[one, other])
        return f"{result} against {against}, where {measure.even_words} is {measure.level(even)}"

    if len(rivals) == 1:
        return (
            "note",
            f"There is only one to compare. {rivals[0]} {verb} {meeting(rivals[0], _REFERENCE_BOT)}.",
            "Write a strategy for each way in which the game is meant to be won, or name several with --bots.",
        )
    status, dominated = round_robin.status(rivals), round_robin.dominated(rivals)
    best = max(rivals, key=lambda one: round_robin.edges[one, round_robin.toughest_rival(one, rivals)].value)
    closest = meeting(best, round_robin.toughest_rival(best, rivals))
    loser = dominated and len(rivals) > 2 and f"{dominated} loses to all the others."
    if status == "problem":
        others = list_in_words(one for one in rivals if one != best)
        return (
            status,
            sentences(f"Yes: {best} beats {others}. It {verb} {'at least ' * (len(rivals) > 2)}{closest}.", loser),
            f"If they are meant as equal ways to win, weaken what {best} relies on. If it is just the better way "
            "to play, nothing is wrong.",
        )
    if status == "fine":
        return status, sentences(f"No. The best, {best}, {verb} only {closest}.", loser), ""
    return status, sentences(f"Too close to call. The best, {best}, {verb} {closest}.", loser), ""
