"""Many episodes of one rule, side by side: on the interpreter, or on the kernel where the rule and the boards fit."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from playbench.hidden_rules.board import EVERY_BUCKET, Board, Look, Piece
from playbench.hidden_rules.boards.generators import BoardSource
from playbench.hidden_rules.episode import Code, Episode
from playbench.hidden_rules.java_random import JavaRandom
from playbench.hidden_rules.kernel.program import PICK, Array, new_states
from playbench.hidden_rules.language.rules import RuleSet


class EpisodeBatch:
    """Many episodes of one rule.

    `which` is always an array of episodes' numbers, and a piece is its position on the board as dealt.
    """

    is_tuned = False
    looks: Sequence[Look] = ()
    """What the numbers in the states' `look` stand for, if it keeps them."""

    def __init__(self, rules: RuleSet, boards: BoardSource, states: Array, is_free: bool) -> None:
        self.rules, self.boards, self.states, self.is_free = rules, boards, states, is_free
        self.seed([1])

    def seed(self, seeds: Sequence[int]) -> None:
        """Seed a stream of boards for each episode, or one for them all."""
        self._rngs = [JavaRandom(seed) for seed in seeds]
        self._dealt = [0] * len(seeds)

    def deal(self, which: Array) -> None:
        """Begin each episode on the next board of its stream."""
        boards = []
        for stream in (which % len(self._rngs)).tolist():
            boards.append(self.boards.deal(self._rngs[stream], self._dealt[stream]))
            self._dealt[stream] += 1
        self.begin(which, boards)

    def begin(self, which: Array, boards: Sequence[Board]) -> None:
        raise NotImplementedError

    def attempt(self, which: Array, pieces: Array, buckets: Array) -> Array:
        """Make the attempts, and return the code of each. A bucket may be `PICK`."""
        raise NotImplementedError

    def play_randomly(self, which: Array, may_repeat: bool, rng: JavaRandom) -> None:
        """Play the episodes to their ends, in turn. Under fixed feedback, only the pieces that can move are tried."""
        raise NotImplementedError

    def looks_on(self, number: int) -> list[Look]:
        """Return the looks of the pieces that an episode began with."""
        raise NotImplementedError


class InterpretedBatch(EpisodeBatch):
    """A batch that the interpreter plays. Of `states`, it updates only the fields that say how an episode stands."""

    def __init__(self, rules: RuleSet, boards: BoardSource, size: int, is_free: bool) -> None:
        super().__init__(rules, boards, new_states(size, max(1, boards.max_pieces())), is_free)
        self.episodes: dict[int, Episode] = {}

    def begin(self, which: Array, boards: Sequence[Board]) -> None:
        for number, board in zip(which.tolist(), boards, strict=True):
            numbered = tuple(Piece(at, piece.cell, piece.look) for at, piece in enumerate(board))
            self.episodes[number] = Episode(self.rules, numbered, self.is_free)
            state = self.states[number]
            state["pieces"] = len(board)
            state["cell"][: len(board)] = [piece.cell for piece in board]
            state["turn"] = state["bucket"] = state["refused"] = 0
            self._note(number)

    def attempt(self, which: Array, pieces: Array, buckets: Array) -> Array:
        return np.array(list(map(self._attempt, which.tolist(), pieces.tolist(), buckets.tolist())), np.int64)

    def play_randomly(self, which: Array, may_repeat: bool, rng: JavaRandom) -> None:
        for number in which.tolist():
            episode, refused = self.episodes[number], dict[int, int]()
            while not episode.finish:
                tried = [at for at, allowed in enumerate(episode._allowed) if allowed or self.is_free]
                nth, bucket = divmod(rng.below(4 * len(tried)), 4)
                at = tried[nth]
                if may_repeat or not refused.get(at, 0) >> bucket & 1:
                    code = episode._attempt_nth(at, bucket)
                    refused = refused | {at: refused.get(at, 0) | _ruled_out(code, bucket)} if code else {}
            self._note(number)

    def looks_on(self, number: int) -> list[Look]:
        return [piece.look for piece in self.episodes[number].board]

    def _attempt(self, number: int, piece: int, bucket: int) -> int:
        episode, state = self.episodes[number], self.states[number]
        code = episode.attempt(piece, None if bucket == PICK else bucket)
        if code >= 0:
            state["r_value"] = episode.attempts[-1].r_value
        if code > 0:
            state["refused"][piece] |= _ruled_out(code, bucket)
        if code == Code.ACCEPT and bucket != PICK:
            state["refused"] = 0
            state["turn"][piece], state["bucket"][piece] = len(episode.drops), bucket
        self._note(number)
        return code

    def _note(self, number: int) -> None:
        episode = self.episodes[number]
        state: Any = self.states[number]
        state["drops"], state["attempts"], state["finish"] = len(episode.drops), len(episode.attempts), episode.finish
        state["allowed"] = 0
        state["allowed"][[piece.id for piece in episode.pieces]] = episode._allowed


def _ruled_out(code: Code, bucket: int) -> int:
    return EVERY_BUCKET if code == Code.IMMOVABLE else 1 << bucket
