"""The part of the numba kernel that judges moves, for many episodes at once.

It does the work of `Episode` and `Interpreter` with the same results. Its functions take NumPy records
and arrays, which a type checker sees as `Any`.
"""

from typing import Any, Final

from playbench.hidden_rules.episode import Code, Finish
from playbench.hidden_rules.kernel.dealing import below, entry, inner
from playbench.hidden_rules.kernel.program import (
    CELL_COLUMNS,
    FAULT,
    LOOK_COLUMNS,
    OF_LAST,
    OF_THIS,
    PICK,
    Array,
    RuleProgram,
)

_ACCEPT, _DENY, _IMMOVABLE = map(int, (Code.ACCEPT, Code.DENY, Code.IMMOVABLE))
_NO_GAME, _INVALID, _NO_PIECE = map(int, (Code.NO_GAME, Code.INVALID_ARGUMENTS, Code.INVALID_OBJECT_ID))
_PLAYING, _CLEARED, _STALEMATE = map(int, (Finish.PLAYING, Finish.CLEARED, Finish.STALEMATE))
_BIT_COUNTS: Final = tuple(bits.bit_count() for bits in range(16))
BEGIN, ATTEMPT, PLAY, PLAY_WITHOUT_REPEATS = range(4)
_PIECE: Final = 0
_BUCKET: Final = 1
CODE: Final = 2


# Judging one episode.


@inner
def begin(program: RuleProgram, state: Any) -> None:
    """Begin an episode whose pieces' cells and looks are in place."""
    state.present = (1 << state.pieces) - 1
    state.drops = state.attempts = state.row = 0
    state.has_failed = False
    for piece in range(state.pieces):
        state.turn[piece] = state.bucket[piece] = state.refused[piece] = 0
    _choose_row(program, state)


@inner
def attempt(program: RuleProgram, state: Any, piece: int, bucket: int, is_free: bool) -> int:
    """Make an attempt, and return its code. `piece` is a position on the board as it was dealt."""
    if state.finish != _PLAYING:
        return _NO_GAME
    if piece < 0 or not PICK <= bucket < 4:
        return _INVALID
    if piece >= state.pieces or state.turn[piece]:
        state.attempts += bucket == PICK
        return _NO_PIECE
    state.attempts += 1
    allowed = state.allowed[piece]
    if not allowed:
        state.r_value, state.refused[piece] = 0.0, 0b1111
        return _IMMOVABLE
    if bucket == PICK:
        state.r_value = 1.0
        return _ACCEPT
    movable = count_movable(state)
    state.r_value = 4 * (state.pieces - state.drops if is_free else movable) / (movable * _BIT_COUNTS[allowed])
    if not allowed >> bucket & 1:
        state.refused[piece] |= 1 << bucket
        return _DENY
    _remove(program, state, piece, bucket)
    return _ACCEPT


@inner
def count_movable(state: Any) -> int:
    count = 0
    for piece in range(state.pieces):
        count += state.allowed[piece] != 0
    return count


@inner
def _remove(program: RuleProgram, state: Any, piece: int, bucket: int) -> None:
    row = program.rows[state.row]
    state.row_counter -= state.row_counter > 0
    for slot in range(row.atoms_to - row.atoms_from):
        if state.counters[slot] > 0 and state.by_atom[slot, piece] >> bucket & 1:
            state.counters[slot] -= 1
    state.dropped[state.drops] = piece
    state.drops += 1
    state.turn[piece], state.bucket[piece], state.allowed[piece] = state.drops, bucket, 0
    state.present &= ~(1 << piece)
    for other in range(state.pieces):
        state.refused[other] = 0
    if not state.present:
        state.finish = _CLEARED
    elif not _allows_any(program, state):
        state.row = (state.row + 1) % len(program.rows)
        _choose_row(program, state)


@inner
def _choose_row(program: RuleProgram, state: Any) -> None:
    """Go on to the next row that allows a move. If none does, end at the row where the search began."""
    state.finish = _PLAYING
    for _ in range(len(program.rows)):
        row = program.rows[state.row]
        state.row_counter = row.counter
        for slot in range(row.atoms_to - row.atoms_from):
            state.counters[slot] = program.atoms[row.atoms_from + slot].counter
        if _allows_any(program, state):
            return
        state.row = (state.row + 1) % len(program.rows)
    state.finish = _STALEMATE


@inner
def _allows_any(program: RuleProgram, state: Any) -> bool:
    """Work out what the active row allows."""
    for piece in range(state.pieces):
        state.allowed[piece] = 0
    if state.row_counter == 0:
        return False
    row, movable = program.rows[state.row], 0
    for slot in range(row.atoms_to - row.atoms_from):
        if state.counters[slot]:
            movable |= _allow(program, state, row.atoms_from + slot, slot)
    return movable != 0


@inner
def _allow(program: RuleProgram, state: Any, number: int, slot: int) -> int:
    """Add what one atom allows, and return the pieces that it lets move."""
    atom, candidates, passing = program.atoms[number], state.present, 0
    for places in range(atom.places_from, atom.places_to):
        candidates &= _admitted(program, state, places, state.present)
    for piece in range(state.pieces):
        buckets = 0
        if candidates >> piece & 1 and program.fits[number, state.look[piece]]:
            buckets = atom.buckets
            for clause in range(atom.clauses_from, atom.clauses_to):
                buckets = _let_through(program, state, clause, piece, buckets)
        state.by_atom[slot, piece] = buckets
        passing |= (buckets != 0) << piece
    if atom.has_final:
        passing = _admitted(program, state, atom.places_to, passing)
    for piece in range(state.pieces):
        state.by_atom[slot, piece] *= passing >> piece & 1
        state.allowed[piece] |= state.by_atom[slot, piece]
    return passing


@inner
def _admitted(program: RuleProgram, state: Any, number: int, among: int) -> int:
    places, admitted = program.places[number], 0
    for piece in range(state.pieces):
        admitted |= (places.cells >> state.cell[piece] & 1) << piece
    for order in range(places.ranks_from, places.ranks_to):
        best, front = 1 << 8, 0
        for piece in range(state.pieces):
            rank = program.ranks[order, state.cell[piece]]
            if among >> piece & 1 and rank <= best:
                best, front = rank, (front if rank == best else 0) | 1 << piece
        admitted |= front
    return admitted & among


@inner
def _let_through(program: RuleProgram, state: Any, number: int, piece: int, buckets: int) -> int:
    clause = program.clauses[number]
    for bucket in range(4):
        if not buckets >> bucket & 1:
            continue
        entry = 0
        for variable in range(clause.variables_from, clause.variables_to):
            digit = _read(program, state, variable, piece, bucket)
            if digit and program.variables[variable].is_record:
                first = clause.variables_from
                while not program.variables[first].is_record or _read(program, state, first, piece, bucket) != digit:
                    first += 1
                digit = 1 + first - clause.variables_from
            entry = entry * program.variables[variable].digits + digit
        verdict: int = program.verdicts[clause.verdicts_from + entry]
        state.has_failed |= verdict == FAULT
        if not clause.varies_with_bucket:
            return buckets & verdict
        buckets &= verdict | ~(1 << bucket)
    return buckets


@inner
def _read(program: RuleProgram, state: Any, number: int, piece: int, bucket: int) -> int:
    """Return the number of a variable's value, or 0 if it has none."""
    variable = program.variables[number]
    if variable.whose == OF_THIS:
        return _code(program, state, variable.code, piece, bucket)
    own = _code(program, state, variable.key, piece, bucket)
    for turn in range(state.drops - 1, -1, -1):
        other = int(state.dropped[turn])
        theirs = int(state.bucket[other])
        if variable.whose == OF_LAST or (own and own == _code(program, state, variable.key, other, theirs)):
            return _code(program, state, variable.code, other, theirs)
    return 0


@inner
def _code(program: RuleProgram, state: Any, field: int, piece: int, bucket: int) -> int:
    codes = program.codes
    by_piece = codes[field, CELL_COLUMNS + state.cell[piece]] + codes[field, LOOK_COLUMNS + state.look[piece]]
    code: int = by_piece + codes[field, bucket]
    return code


# Many episodes at once.


@entry
def work(job: int, program: RuleProgram, states: Array, which: Array, is_free: bool, moves: Array, rng: Array) -> None:
    """Do one job on many episodes. All jobs share this function, so that the judge is compiled only once.

    For `ATTEMPT`, each row of `moves` has a piece and a bucket, and gets a `CODE`. Random play draws on `rng`.
    """
    for number in which:
        state = states[number]
        if job == BEGIN:
            begin(program, state)
        elif job == ATTEMPT:
            moves[number, CODE] = attempt(program, state, moves[number, _PIECE], moves[number, _BUCKET], is_free)
        else:
            _play(program, state, is_free, job == PLAY, rng)


@inner
def _play(program: RuleProgram, state: Any, is_free: bool, may_repeat: bool, rng: Array) -> None:
    stream = len(rng) - 1
    while not state.finish and not state.has_failed:
        move = below(rng, stream, 4 * (state.pieces - state.drops if is_free else count_movable(state)))
        piece, to_skip, bucket = -1, move >> 2, move & 3
        while to_skip >= 0:
            piece += 1
            to_skip -= state.turn[piece] == 0 if is_free else state.allowed[piece] != 0
        if may_repeat or not state.refused[piece] >> bucket & 1:
            attempt(program, state, piece, bucket, is_free)
