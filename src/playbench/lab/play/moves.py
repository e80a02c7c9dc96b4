"""A request to move or to pick a piece: checking it, making it, and answering it."""

from dataclasses import dataclass
from typing import Final

from playbench.hidden_rules.board import BUCKETS, SIDE, cell_at
from playbench.hidden_rules.episode import Code
from playbench.lab.play.assist import advise
from playbench.lab.play.display import Reply
from playbench.lab.play.episode import Episode
from playbench.lab.play.records import Attempt, Completion
from playbench.lab.play.run import Run

MOST_ATTEMPTS: Final = 5_000


@dataclass(frozen=True)
class Move:
    count: int
    """The attempts so far, as the sender knows them."""
    piece: int | tuple[int, int]
    """Its id, or the x and y of its cell."""
    bucket: int | None = None
    """None for a pick."""
    reaction: float | None = None
    """In seconds, as the browser measured it."""


def make_move(run: Run, episode: Episode, role: int, move: Move, now: float) -> Reply:
    """The fields that go with the display: `code`, `errmsg`, and any advice."""
    player = run.players[role]
    if repeated := _repeated(episode, role, move):
        given = [one for one in episode.suggestions[role][-1:] if one.attempts == repeated.number + 1]
        return _answer(Code(repeated.code)) | ({"botAssistChat": given[0].text} if given else {})
    if episode.must_wait(role):
        if episode.deal.absent:
            return _answer(Code.OUT_OF_TURN, "The other player has not come to this board yet", is_error=True)
        return _answer(Code.OUT_OF_TURN, f"Player {player.id} tried to make a move out of turn", is_error=True)
    if player.completion_mode != Completion.NORMAL:
        fate = "timed out" if player.completion_mode == Completion.WALKED_AWAY else "abandoned by the partner"
        return _answer(Code.NO_GAME, f"Player {player.id} has been {fate}", is_error=len(run.players) > 1)
    if episode.deal.finish:
        return _answer(Code.NO_GAME, "This episode is over")
    if move.count != len(episode.attempts):
        return _answer(Code.ATTEMPT_CNT_MISMATCH, f"cnt must be {len(episode.attempts)}, the attempts so far")
    if move.count >= MOST_ATTEMPTS:
        return _answer(Code.INVALID_ARGUMENTS, f"An episode takes up to {MOST_ATTEMPTS:,} attempts")
    if move.bucket is not None and move.bucket not in BUCKETS:
        return _answer(Code.INVALID_ARGUMENTS, "Name a bucket: bid from 0 to 3, or bx and by, each 0 or 7")
    if not isinstance(piece := _piece_meant(episode, move), int):
        return piece
    attempt = run.attempt(role, piece, move.bucket, now, move.reaction)
    suggestion = advise(run, episode, role, now) if attempt.is_counted else None
    return _answer(Code(attempt.code)) | ({"botAssistChat": suggestion.text} if suggestion else {})


def _repeated(episode: Episode, role: int, move: Move) -> Attempt | None:
    """The player's last attempt, if this is the same request again. That holds across a restart, too."""
    last = next((attempt for attempt in reversed(episode.attempts) if attempt.mover == role), None)
    if last is None or (last.number, last.bucket) != (move.count, move.bucket):
        return None
    piece = episode.pieces[last.piece]
    return last if move.piece in (piece.id, (piece.x, piece.y)) else None


def _piece_meant(episode: Episode, move: Move) -> int | Reply:
    """Its id, or a refusal."""
    if isinstance(move.piece, int):
        if move.piece in episode.pieces and move.piece not in episode.drops:
            return move.piece
        return _answer(Code.INVALID_OBJECT_ID, "No piece on the board has that id")
    if not all(1 <= coordinate <= SIDE for coordinate in move.piece):
        return _answer(Code.INVALID_ARGUMENTS, f"Name a piece: its id, or x and y from 1 to {SIDE}")
    found = [piece.id for piece in episode.engine.pieces if piece.cell == cell_at(*move.piece)]
    if len(found) > 1:
        return _answer(Code.MULTIPLE_OBJECTS_IN_CELL, "That cell holds several pieces, so name one by its id")
    return found[0] if found else _answer(Code.EMPTY_CELL, "That cell is empty")


def _answer(code: Code, message: str = "", is_error: bool = False) -> Reply:
    return {"code": int(code), "errmsg": message, "error": is_error}
