"""Whether a rule can leave pieces that nothing takes."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Final, NamedTuple

from playbench.hidden_rules.boards.sources import BoardSource
from playbench.hidden_rules.codes import Finish
from playbench.hidden_rules.episode import Episode
from playbench.hidden_rules.grid import BUCKETS_IN, CELLS, bits_of
from playbench.hidden_rules.language.rules import RuleSet
from playbench.hidden_rules.language.spots import RuleError
from playbench.hidden_rules.luck import Luck
from playbench.hidden_rules.pieces import Board, Look

BOARDS_TRIED: Final = 500

_MOST_WORK: Final = 2_000_000
"""Verdicts of an atom on a piece. It cuts the search short for huge rules and boards."""
_TRIES_TO_SHRINK: Final = 8


class Survey(NamedTuple):
    boards: int
    stalemates: int
    example: Episode | None
    """One of them played out, with as few pieces as would do."""


def survey_stalemates(rules: RuleSet, boards: BoardSource) -> Survey:
    """Play boards by allowed moves, picked at random. Raises any `RuleError` that comes up."""
    luck, stuck = Luck(1), list[Episode]()
    count = boards_to_try(rules, boards)
    for number in range(count):
        episode = _played(rules, boards.deal(luck, number), luck)
        stuck += [episode] * (episode.finish == Finish.STALEMATE)
    example = min(stuck, key=lambda episode: len(episode.board), default=None)
    return Survey(count, len(stuck), _shrunk(rules, example, luck) if example and count == BOARDS_TRIED else example)


def boards_to_try(rules: RuleSet, boards: BoardSource) -> int:
    return max(1, min(BOARDS_TRIED, _MOST_WORK // (len(rules.atoms) * max(boards.most_pieces(), 1) ** 2)))


def leaves_pieces_behind(rules: RuleSet, looks: Sequence[Look]) -> bool:
    """The labs' own quick test for a plan: with every piece in every cell, going only by `pos` and literal tests."""
    left = [bits_of(CELLS)] * len(looks)
    takers = [[atom for atom in rules.atoms if atom.fits(look)] for look in looks]
    while True:
        before, occupied = left.copy(), 0
        for cells in left:
            occupied |= cells
        for at, atoms in enumerate(takers):
            for atom in atoms:
                left[at] &= ~atom.admitted(occupied)
        if left == before:
            return any(left)


def _played(rules: RuleSet, board: Board, luck: Luck) -> Episode:
    episode = Episode(rules, board)
    while not episode.finish:
        at = luck.pick([at for at, allowed in enumerate(episode._allowed) if allowed])
        episode._attempt_nth(at, luck.pick(BUCKETS_IN[episode._allowed[at]]))
    return episode


def _shrunk(rules: RuleSet, stuck: Episode, luck: Luck) -> Episode:
    for piece in stuck.board * 2:
        fewer = tuple(other for other in stuck.board if other is not piece)
        for _ in range(_TRIES_TO_SHRINK * (0 < len(fewer) < len(stuck.board))):
            with suppress(RuleError):
                if (episode := _played(rules, fewer, luck)).finish == Finish.STALEMATE:
                    stuck = episode
                    break
    return stuck
