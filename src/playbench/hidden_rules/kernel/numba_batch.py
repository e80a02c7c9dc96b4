"""A batch that the kernel plays."""

from collections.abc import Sequence

import numpy as np

from playbench.hidden_rules.board import Board, Look, Piece
from playbench.hidden_rules.boards.generators import BoardSource, PlainBoards
from playbench.hidden_rules.episode import Episode
from playbench.hidden_rules.java_random import JavaRandom
from playbench.hidden_rules.kernel import judging
from playbench.hidden_rules.kernel.batch import EpisodeBatch
from playbench.hidden_rules.kernel.dealing import MAX_IN_POOL, deal_all
from playbench.hidden_rules.kernel.program import (
    MAX_PIECES,
    Array,
    DealSettings,
    RuleProgram,
    compile_rules,
    new_states,
)
from playbench.hidden_rules.language.rules import RuleSet


def numba_batch(rules: RuleSet, boards: BoardSource, size: int, is_free: bool) -> "NumbaBatch | None":
    """Return a batch that the kernel plays, or None if the rule or the boards need the interpreter."""
    looks = boards.looks()
    program = compile_rules(rules, looks) if looks is not None and boards.max_pieces() <= MAX_PIECES else None
    return None if program is None else NumbaBatch(rules, boards, size, is_free, program)


class NumbaBatch(EpisodeBatch):
    is_tuned = True

    def __init__(self, rules: RuleSet, boards: BoardSource, size: int, is_free: bool, program: RuleProgram) -> None:
        super().__init__(rules, boards, new_states(size), is_free)
        self.looks = boards.typical_looks()
        self._numbers = {look: number for number, look in enumerate(self.looks)}
        self._program, self._settings = program, _settings_for(boards)
        self._moves = np.zeros((size, 3), np.int64)
        self._rng = np.zeros(1, np.int64)

    def seed(self, seeds: Sequence[int]) -> None:
        super().seed(seeds)
        self._luck_states = np.array([rng.state for rng in self._rngs], np.int64)

    def deal(self, which: Array) -> None:
        if self._settings is None:
            super().deal(which)
        else:
            deal_all(self._settings, self.states, which, self._luck_states, which % len(self._luck_states))
            self._work(judging.BEGIN, which)

    def begin(self, which: Array, boards: Sequence[Board]) -> None:
        cells, looks = self.states["cell"], self.states["look"]
        self.states["pieces"][which] = [len(board) for board in boards]
        for number, board in zip(which.tolist(), boards, strict=True):
            cells[number, : len(board)] = [piece.cell for piece in board]
            looks[number, : len(board)] = [self._numbers[piece.look] for piece in board]
        self._work(judging.BEGIN, which)

    def attempt(self, which: Array, pieces: Array, buckets: Array) -> Array:
        self._moves[which, 0], self._moves[which, 1] = pieces, buckets
        self._work(judging.ATTEMPT, which)
        return self._moves[:, judging.CODE].take(which)

    def play_randomly(self, which: Array, may_repeat: bool, rng: JavaRandom) -> None:
        self._rng[0] = rng.state
        self._work(judging.PLAY if may_repeat else judging.PLAY_WITHOUT_REPEATS, which)
        rng.state = int(self._rng[0])

    def looks_on(self, number: int) -> list[Look]:
        state = self.states[number]
        return [self.looks[look] for look in state["look"][: state["pieces"]]]

    def _work(self, job: int, which: Array) -> None:
        judging.work(job, self._program, self.states, which, self.is_free, self._moves, self._rng)
        if (failures := self.states["has_failed"][which]).any():
            self._explain(int(which[failures.argmax()]))

    def _explain(self, number: int) -> None:
        """Raise the `RuleError` that the kernel ran into, by having the interpreter make the same moves."""
        state = self.states[number]
        cells = state["cell"].tolist()
        episode = Episode(self.rules, tuple(map(Piece, range(len(cells)), cells, self.looks_on(number))))
        for piece in state["dropped"][: state["drops"]].tolist():
            episode.attempt(piece, int(state["bucket"][piece]))


def _settings_for(boards: BoardSource) -> DealSettings | None:
    """Return the kernel's recipe for some boards, or None if Python must deal them, as when they may be impossible."""
    if not isinstance(boards, PlainBoards) or boards.condition:
        return None
    pools = len(boards.shapes), len(boards.colors)
    varieties = boards.different_shapes[1], boards.different_colors[1]
    if any(
        pool > MAX_IN_POOL or most > min(pool, boards.pieces[0]) for pool, most in zip(pools, varieties, strict=True)
    ):
        return None
    return DealSettings(*boards.pieces, *boards.different_shapes, *boards.different_colors, *pools, boards.is_crowded)
