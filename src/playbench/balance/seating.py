"""How far each seat is from an even share of the wins."""

from dataclasses import dataclass

from playbench.balance.evidence import Grid, TableCell, Whisker
from playbench.balance.findings import Status
from playbench.balance.inference import Estimate
from playbench.balance.phrases import percent, share_of, share_span, signed
from playbench.balance.sample import seat_edges, tallied_wins
from playbench.workers.tally import Tally


@dataclass(frozen=True)
class Seating:
    """How the seats fared at one number of players."""

    edges: list[Estimate]
    even: float
    """The average seat's share of the wins."""
    tolerance: float

    @classmethod
    def of(cls, tally: Tally, players: int, tolerance: float, comparisons: int = 0) -> "Seating":
        wins, counts = tallied_wins(tally, players)
        edges = [edge.among(comparisons or comparisons_among(players)) for edge in seat_edges(wins, counts)]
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

    def grid(self, title: str) -> Grid:
        rows: list[list[TableCell]] = [
            [
                str(seat),
                percent(edge.value + self.even),
                Whisker(edge, self.tolerance, edge.is_beyond(self.tolerance)),
                signed(edge.value),
                share_span(edge + self.even),
            ]
            for seat, edge in enumerate(self.edges)
        ]
        return Grid(title, ["Seat", "Wins", "", "Edge", "Interval"], rows)

    def to_json(self) -> dict[str, object]:
        seats = [{"win_share": edge + self.even, "edge": edge} for edge in self.edges]
        return {"players": len(seats), "status": self.status, "even_share": self.even, "seats": seats}


def comparisons_among(players: int) -> int:
    return 1 if players == 2 else players  # one seat's edge is the other's handicap
