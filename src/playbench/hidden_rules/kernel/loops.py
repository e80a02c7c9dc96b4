"""The kernel's work on many episodes at once. It is one function, so that the judge is compiled only once."""

from typing import Any, Final

from playbench.hidden_rules.kernel.dealing import below
from playbench.hidden_rules.kernel.jit import entry, inner
from playbench.hidden_rules.kernel.judging import attempt, begin, count_movable
from playbench.hidden_rules.kernel.layout import Array, Program

BEGIN, ATTEMPT, PLAY, PLAY_WITHOUT_REPEATS = range(4)

_PIECE: Final = 0
_BUCKET: Final = 1
CODE: Final = 2


@entry
def work(job: int, program: Program, states: Array, which: Array, is_free: bool, moves: Array, luck: Array) -> None:
    """For `ATTEMPT`, each row of `moves` has a piece and a bucket, and gets a `CODE`. Random play draws on `luck`."""
    for number in which:
        state = states[number]
        if job == BEGIN:
            begin(program, state)
        elif job == ATTEMPT:
            moves[number, CODE] = attempt(program, state, moves[number, _PIECE], moves[number, _BUCKET], is_free)
        else:
            _play(program, state, is_free, job == PLAY, luck)


@inner
def _play(program: Program, state: Any, is_free: bool, may_repeat: bool, luck: Array) -> None:
    stream = len(luck) - 1
    while not state.finish and not state.has_failed:
        move = below(luck, stream, 4 * (state.pieces - state.drops if is_free else count_movable(state)))
        piece, to_skip, bucket = -1, move >> 2, move & 3
        while to_skip >= 0:
            piece += 1
            to_skip -= state.turn[piece] == 0 if is_free else state.allowed[piece] != 0
        if may_repeat or not state.refused[piece] >> bucket & 1:
            attempt(program, state, piece, bucket, is_free)
