"""Who beats whom, among strategies or factions."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from playbench.balance.evidence import Grid, Shaded, TableCell
from playbench.balance.findings import Status
from playbench.balance.inference import Estimate, Numbers, certainties
from playbench.balance.phrases import percent, share_span

_DEEPEST_SHADE = 0.25


class RoundRobin:
    def __init__(self, names: Sequence[str], wins: Mapping[tuple[str, str], Numbers], tolerance: float) -> None:
        """`wins[one, other]` has the wins of `one` when it meets `other`, deal by deal."""
        self.names = names
        self.shares = {pair: Estimate.share(won) for pair, won in wins.items()}
        self.edges = {(one, other): Estimate.gap((won - wins[other, one]) / 2) for (one, other), won in wins.items()}
        self._tolerance = tolerance
        pairs = list(combinations(names, 2))
        sure = certainties([self.edges[pair] for pair in pairs])
        self._sure = {way for pair, is_sure in zip(pairs, sure, strict=True) if is_sure for way in (pair, pair[::-1])}

    def beats(self, one: str, other: str) -> bool:
        """Surely, and by enough to mind."""
        return (one, other) in self._sure and self.edges[one, other].value > self._tolerance

    def dominant(self, among: Sequence[str]) -> str | None:
        return next((one for one in among if all(self.beats(one, other) for other in _others(one, among))), None)

    def hopeless(self, among: Sequence[str]) -> str | None:
        return next((one for one in among if all(self.beats(other, one) for other in _others(one, among))), None)

    def toughest_rival(self, one: str, among: Sequence[str]) -> str:
        return min(_others(one, among), key=lambda other: self.edges[one, other].value)

    def status(self, among: Sequence[str]) -> Status:
        """Fine if each has a rival that it surely does not beat by enough to mind."""
        if self.dominant(among) is not None:
            return "problem"
        are_held = (
            any(self.edges[one, other].high <= self._tolerance for other in _others(one, among)) for one in among
        )
        return "fine" if all(are_held) else "inconclusive"

    def cycles(self) -> list[list[str]]:
        """For each that is in any, the shortest ring in which each beats the next."""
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

    def grid(self, title: str, remark: str) -> Grid:
        rows = [[one, *(self._cell(one, other) for other in self.names)] for one in self.names]
        return Grid(title, ["", *self.names], rows, remark=remark)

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
        shade = max(-1.0, min(self.edges[one, other].value / _DEEPEST_SHADE, 1.0)) * is_decided
        return Shaded(percent(share.value), share_span(share), shade)


def _others(one: str, among: Sequence[str]) -> list[str]:
    return [other for other in among if other != one]
