"""Is a strategy dominant?"""

from collections.abc import Mapping, Sequence
from itertools import combinations, permutations

import numpy as np

from playbench.balance.baseline import Baseline
from playbench.balance.evidence import list_in_words, percent, points, sentences, share_of, share_span
from playbench.balance.findings import Finding, Status
from playbench.balance.stats import Estimate, Numbers, holm
from playbench.bots.factory import BotSpec
from playbench.loader.job import Job
from playbench.terminal import MatrixCell, TableCell, TextTable

_EDGE_AT_FULL_SHADE = 0.25

QUESTION = "Is a strategy dominant?"

_PART, _ENOUGH_GAMES = 0.15, 20_000
_REFERENCE_BOT = "random"


class RoundRobin:
    """Who beats whom, among strategies or factions."""

    def __init__(self, names: Sequence[str], wins: Mapping[tuple[str, str], Numbers], tolerance: float) -> None:
        """Compare them. `wins[one, other]` has the wins of `one` when it meets `other`, deal by deal."""
        self.names = names
        self.shares = {pair: Estimate.share_of_all(won) for pair, won in wins.items()}
        self.edges = {
            (one, other): Estimate.gap_of_all((won - wins[other, one]) / 2, 0.5) for (one, other), won in wins.items()
        }
        self._tolerance = tolerance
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
        matrix = {
            one: {
                other: {
                    "win_share": self.shares[one, other],
                    "edge": self.edges[one, other],
                    "beats": self.beats(one, other),
                }
                for other in _others(one, self.names)
            }
            for one in self.names
        }
        return {"matrix": matrix, "cycles": self.cycles()}

    def _cell(self, one: str, other: str) -> TableCell:
        if one == other:
            return ""
        share, is_decided = self.shares[one, other], self.beats(one, other) or self.beats(other, one)
        shade = max(-1.0, min(self.edges[one, other].value / _EDGE_AT_FULL_SHADE, 1.0)) * is_decided
        return MatrixCell(percent(share.value), share_span(share), shade)


def _others(one: str, among: Sequence[str]) -> list[str]:
    return [other for other in among if other != one]


def ask(baseline: Baseline, part: float = _PART, games: int | None = None) -> Finding | None:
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
    games = games or study.budget.size_or_skip(part, sum(map(study.cost, jobs)) / players, _ENOUGH_GAMES)
    samples = iter(study.samples(jobs, max(2, -(-games // players))))
    wins, evens = {}, []
    for one, other in meetings:
        by_seat = [next(samples).wins for _ in range(players)]
        wins[one, other] = np.mean([won[:, seat] for seat, won in enumerate(by_seat)], axis=0)
        if players == 2:
            wins[other, one] = np.mean([won[:, 1 - seat] for seat, won in enumerate(by_seat)], axis=0)
        evens += [float(np.nansum(won) / max(np.isfinite(won).sum(), 1)) for won in by_seat]
    round_robin, even = RoundRobin(list(bots), wins, study.tolerance), float(np.median(evens))
    status, verdict, advice = _judge(round_robin, rivals, players, even)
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
            f"surely does better in that role than the other does against it, by more than {points(study.tolerance)} "
            "either side of even. Holm's correction keeps the chance of any false win to 5%. A strategy that nobody "
            "has written may beat them all."
        ),
        details={
            "even_share": even,
            "dominant": round_robin.dominant(rivals) if rivals[1:] else None,
            **round_robin.to_json(),
        },
        _evidence=[
            round_robin.text_table(f"Wins of each row {meeting} each column", f"An even share is {percent(even)}.")
        ],
    )


def _one_against_all(base_job: Job, one: BotSpec, others: BotSpec, seat: int) -> Job:
    return base_job.with_bots([one if at == seat else others for at in range(base_job.players)])


def _judge(round_robin: RoundRobin, rivals: list[str], players: int, even: float) -> tuple[Status, str, str]:
    def meeting(one: str, other: str) -> str:
        against = other if players == 2 else f"a table of {other}"
        return f"{share_of(round_robin.shares[one, other])} against {against}, where an even share is {percent(even)}"

    if len(rivals) == 1:
        return (
            "note",
            f"There is only one to compare. {rivals[0]} wins {meeting(rivals[0], _REFERENCE_BOT)}.",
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
            sentences(f"Yes: {best} beats {others}. It wins {'at least ' * (len(rivals) > 2)}{closest}.", loser),
            f"If they are meant as equal ways to win, weaken what {best} relies on. If it is the better way to "
            f"play, judge the game by it, with --bots {best}.",
        )
    if status == "fine":
        return status, sentences(f"No. The best, {best}, wins only {closest}.", loser), ""
    return status, sentences(f"Too close to call. The best, {best}, wins {closest}.", loser), ""
