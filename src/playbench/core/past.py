"""`Past`: the earlier rounds that may still tell a seat something about what is hidden now.

Play can tell of a hidden thing only if the rules have read it, or a player who knows it has made a move. So each round
is replayed once to mark such parts, and is kept for as long as a mark goes back to it.
"""

from __future__ import annotations

from typing import Any, Final, NamedTuple

from playbench.core.errors import RulesError
from playbench.core.game import Game
from playbench.core.part import EVERYONE, NOBODY, Part, Spot, has_seen
from playbench.core.player import Player
from playbench.core.serialize import SPECTATOR
from playbench.core.series import PickSeries
from playbench.core.snapshot import RoundLog
from playbench.core.tracer import Tracer

MAX_PICKS_RECALLED: Final = 300
"""How many answers a replay for inference may take. It bounds the time of a redeal, and the memory of a match."""
MOVES_WEIGHED: Final = 16
"""How many of the latest open moves of others count for the likelihood of a deal."""
PARAMETERS: Final = 0
"""In place of a part's number, for the secret parameters."""
_PICKS_A_STRETCH: Final = 24
_NEVER: Final = 1 << 40


class Stretch(NamedTuple):
    """Some rounds in a row: a snapshot from the start of the first, and the picks of all."""

    first_round: int
    """Its number among the rounds of a `Past`."""
    snapshot: Game[Any]
    is_new: bool
    picks: list[Any]


class _Mark(NamedTuple):
    """What has happened to the things that a part now hides."""

    seen: int
    """The seats that have seen some of them."""
    moved: int = NOBODY
    """Those of these seats that have since made a move."""
    moved_in: int = _NEVER
    """The round of the first such move."""
    read_in: int = _NEVER
    """The round in which the rules first read them."""

    def first_round(self) -> int:
        return min(self.moved_in, self.read_in)

    def joined(self, other: _Mark) -> _Mark:
        moved_in, read_in = min(self.moved_in, other.moved_in), min(self.read_in, other.read_in)
        return _Mark(self.seen | other.seen, self.moved | other.moved, moved_in, read_in)


class Past:
    """The rounds before the present one, as far back as they matter. It never changes."""

    def __init__(self, stretches: list[Stretch], marks: dict[int, _Mark], rounds: int) -> None:
        self._stretches = stretches
        self._marks = marks
        """By the number of the part."""
        self._rounds = rounds

    def after(self, snapshot: Game[Any], is_new: bool, picks: list[Any], game: Game[Any]) -> Past:
        """Return the past once a round has led from `snapshot` to `game`."""
        marker = self._mark(snapshot, is_new, picks, game)
        marks = {} if marker is None else marker.marks_hidden_from(SPECTATOR)
        if not marks:
            return game._factory.no_past
        stretches, firsts = self._stretches.copy(), [mark.first_round() for mark in marks.values()]
        if min(firsts) == _NEVER:
            return Past([], marks, 0)
        last = Stretch(self._rounds, snapshot, is_new, picks)
        if stretches and len(stretches[-1].picks) < _PICKS_A_STRETCH and self._rounds not in firsts:
            last = joined([stretches.pop(), last])
        stretches.append(last)
        return Past(_latest(stretches, min(firsts), MAX_PICKS_RECALLED), marks, self._rounds + 1)

    def telling_stretches(self, log: RoundLog, game: Game[Any], seat: int, weighs_moves: bool) -> list[Stretch]:
        """Return the stretches up to the open decision of `game` that may tell `seat` something, the oldest first."""
        marker = self._mark(log.snapshot, log.is_new, log.picks, game)
        if marker is None:
            return []
        marks = marker.marks_hidden_from(seat).values()
        read_in = min([_NEVER, *[mark.read_in for mark in marks]])
        moved_in = min([_NEVER, *[mark.moved_in for mark in marks if weighs_moves and mark.moved & ~(1 << seat)]])
        if read_in == moved_in == _NEVER:
            return []
        stretches = [*self._stretches, Stretch(self._rounds, log.snapshot, log.is_new, log.picks)]
        weighed_in = _latest(stretches, moved_in, MOVES_WEIGHED + _PICKS_A_STRETCH)[0].first_round
        return _latest(stretches, min(read_in, weighed_in), MAX_PICKS_RECALLED)

    def _mark(self, snapshot: Game[Any], is_new: bool, picks: list[Any], game: Game[Any]) -> _Marker | None:
        """Replay a round to mark its parts. Return None if nothing can be inferred."""
        if game._factory.may_infer and may_tell(game) and len(picks) <= MAX_PICKS_RECALLED:
            marker = _Marker(snapshot, picks, self._marks, self._rounds)
            if marker.replay(marker.game, is_new, True):
                return marker
        return None


def may_tell(game: Game[Any]) -> bool:
    """Return False if it is plain, with no replay, that play tells nothing of what is hidden in `game`."""
    secret_parameters = game._factory.secret_parameters
    if game.hides_from_bots or None in secret_parameters.values():
        return False
    return len(secret_parameters) > 0 or any(part._may_tell for part in game._parts)


def joined(stretches: list[Stretch]) -> Stretch:
    """Return one stretch for several that follow each other."""
    first, picks = stretches[0], [pick for stretch in stretches for pick in stretch.picks]
    return Stretch(first.first_round, first.snapshot, first.is_new, picks)


def _latest(stretches: list[Stretch], first_round: int, max_picks: int) -> list[Stretch]:
    """Return the last of `stretches`, and those before it that reach back to a round, as far as `max_picks` allows."""
    first = len(stretches) - 1
    picks = len(stretches[first].picks)
    while first > 0 and stretches[first].first_round > first_round:
        picks += max(1, len(stretches[first - 1].picks))
        if picks > max_picks:
            break
        first -= 1
    return stretches[first:]


class _Marker(Tracer):
    """Replays one round, and brings the marks up to date."""

    def __init__(self, snapshot: Game[Any], picks: list[Any], marks: dict[int, _Mark], number: int) -> None:
        super().__init__(type(snapshot), picks)
        self.game = snapshot._factory.snapshots.copy(snapshot, self)
        self._marks = marks.copy()
        self._round = number
        if snapshot._factory.secret_parameters:
            self._marks.setdefault(PARAMETERS, _Mark(NOBODY, read_in=number))

    def marks_hidden_from(self, seat: int) -> dict[int, _Mark]:
        """Return the marks of whatever is still hidden from `seat`."""
        numbers = [PARAMETERS, *[part._number for part in self.game._parts if part._hides_from(seat)]]
        return {number: self._marks[number] for number in numbers if number in self._marks}

    def reach_present(self, game: Game[Any]) -> None:
        """Drop the old marks of parts that the rules have let go of in this round, such as the last deal's hands."""
        old = [part for part in game._parts if part._number in self._marks]
        old = [part for part in old if self._marks[part._number].first_round() < self._round]
        if not old:
            return
        try:
            in_use = [part._number for part in game._factory.snapshots.copy(game, self)._parts]
        except RulesError:  # a copy may be impossible in mid-round
            return
        for part in old:
            if part._number not in in_use:
                del self._marks[part._number]

    def read(self, part: Part) -> None:
        mark = self._marks.get(part._number)
        if mark is None or mark.read_in == _NEVER:
            self._add(part._number, _Mark(NOBODY, read_in=self._round))

    def move(self, card: Any, source: Spot, target: Spot | None, seen: int, seen_after: int) -> None:
        if target is not None and target[0] is not source[0] and seen_after != EVERYONE:
            self._hide(target[0], seen_after)
            if source[0]._number in self._marks:
                self._add(target[0]._number, self._marks[source[0]._number])

    def carry(self, card: Any, source: Spot, target: Spot, seen: int, seen_after: int) -> None:
        self.move(card, source, target, seen, seen_after)

    def gather(self, deck: Part) -> None:
        self._marks.pop(deck._number, None)

    def roll(self, part: Part, position: int, faces: list[Any], value: Any, seen: int) -> Any:
        self._hide(part, seen)
        return value

    def answer(self, player: Player, name: str, options: list[Any], about: object) -> int:
        self._note_move(player)
        return super().answer(player, name, options, about)

    def answer_series(self, player: Player, name: str, series: PickSeries, about: object) -> None:
        self._note_move(player)
        super().answer_series(player, name, series, about)

    def _note_move(self, player: Player) -> None:
        for number, mark in list(self._marks.items()):
            if has_seen(player.seat, mark.seen & ~mark.moved):
                self._add(number, _Mark(NOBODY, 1 << player.seat, self._round))

    def _hide(self, part: Part, seen: int) -> None:
        """Note that a part is about to hide one more thing. If it hides nothing yet, its old mark counts no more."""
        if part._number not in self._marks or not part._hides_from(SPECTATOR):
            self._marks[part._number] = _Mark(seen)
        elif seen & ~self._marks[part._number].seen:
            self._add(part._number, _Mark(seen))

    def _add(self, number: int, mark: _Mark) -> None:
        self._marks[number] = self._marks[number].joined(mark) if number in self._marks else mark
