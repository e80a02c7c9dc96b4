"""Making a move for a participant or a bot partner, and Bot Assist's suggestions."""

import logging
from dataclasses import dataclass
from typing import Any, Final

from playbench.core.chance import game_key
from playbench.hidden_rules.board import BUCKETS, SIDE, cell_at
from playbench.hidden_rules.episode import Code, Finish
from playbench.hidden_rules.pseudo_learner import Proposal
from playbench.lab.plans.bots import make_bot
from playbench.lab.plans.trial_list import BotSettings
from playbench.lab.play.display import Reply
from playbench.lab.play.episode import Episode
from playbench.lab.play.records import Attempt, Completion, Suggestion
from playbench.lab.play.run import Run

_log = logging.getLogger("playbench.lab")
MAX_ATTEMPTS: Final = 5_000


@dataclass(frozen=True)
class MoveRequest:
    """A request to move or to pick a piece."""

    count: int
    """The attempts so far, as the sender knows them."""
    piece: int | tuple[int, int]
    """Its id, or the x and y of its cell."""
    bucket: int | None = None
    """None for a pick."""
    reaction: float | None = None
    """In seconds, as the browser measured it."""


def make_move(run: Run, episode: Episode, role: int, move: MoveRequest, now: float) -> Reply:
    """Check and make a move. Return the fields that go with the display: `code`, `errmsg`, and any advice."""
    player = run.players[role]
    if repeated := _find_repeat(episode, role, move):
        given = [
            suggestion for suggestion in episode.suggestions[role][-1:] if suggestion.attempts == repeated.number + 1
        ]
        return _reply(Code(repeated.code)) | ({"botAssistChat": given[0].text} if given else {})
    if episode.must_wait(role):
        if episode.deal.absent:
            return _reply(Code.OUT_OF_TURN, "The other player has not come to this board yet", is_error=True)
        return _reply(Code.OUT_OF_TURN, f"Player {player.id} tried to make a move out of turn", is_error=True)
    if player.completion_mode != Completion.NORMAL:
        fate = "timed out" if player.completion_mode == Completion.WALKED_AWAY else "abandoned by the partner"
        return _reply(Code.NO_GAME, f"Player {player.id} has been {fate}", is_error=len(run.players) > 1)
    if episode.deal.finish:
        return _reply(Code.NO_GAME, "This episode is over")
    if move.count != len(episode.attempts):
        return _reply(Code.ATTEMPT_CNT_MISMATCH, f"cnt must be {len(episode.attempts)}, the attempts so far")
    if move.count >= MAX_ATTEMPTS:
        return _reply(Code.INVALID_ARGUMENTS, f"An episode takes up to {MAX_ATTEMPTS:,} attempts")
    if move.bucket is not None and move.bucket not in BUCKETS:
        return _reply(Code.INVALID_ARGUMENTS, "Name a bucket: bid from 0 to 3, or bx and by, each 0 or 7")
    if not isinstance(piece := _resolve_piece(episode, move), int):
        return piece
    attempt = run.attempt(role, piece, move.bucket, now, move.reaction)
    suggestion = advise(run, episode, role, now) if attempt.is_counted else None
    return _reply(Code(attempt.code)) | ({"botAssistChat": suggestion.text} if suggestion else {})


def _find_repeat(episode: Episode, role: int, move: MoveRequest) -> Attempt | None:
    """Return the player's last attempt if this request repeats it, even across a restart."""
    last = next((attempt for attempt in reversed(episode.attempts) if attempt.mover == role), None)
    if last is None or (last.number, last.bucket) != (move.count, move.bucket):
        return None
    piece = episode.pieces[last.piece]
    return last if move.piece in (piece.id, (piece.x, piece.y)) else None


def _resolve_piece(episode: Episode, move: MoveRequest) -> int | Reply:
    """Return the id of the piece that a move names, or an error reply."""
    if isinstance(move.piece, int):
        if move.piece in episode.pieces and move.piece not in episode.drops:
            return move.piece
        return _reply(Code.INVALID_OBJECT_ID, "No piece on the board has that id")
    if not all(1 <= coordinate <= SIDE for coordinate in move.piece):
        return _reply(Code.INVALID_ARGUMENTS, f"Name a piece: its id, or x and y from 1 to {SIDE}")
    found = [piece.id for piece in episode.engine.pieces if piece.cell == cell_at(*move.piece)]
    if len(found) > 1:
        return _reply(Code.MULTIPLE_OBJECTS_IN_CELL, "That cell holds several pieces, so name one by its id")
    return found[0] if found else _reply(Code.EMPTY_CELL, "That cell is empty")


def _reply(code: Code, message: str = "", is_error: bool = False) -> Reply:
    return {"code": int(code), "errmsg": message, "error": is_error}


def advise(run: Run, episode: Episode, role: int, now: float) -> Suggestion | None:
    """Draw a suggestion, if one is owed and it is the player's turn. A bot that fails costs only its advice."""
    assistant = episode.settings.assistants[role]
    if assistant is None or episode.deal.finish or episode.turn != role or not episode.is_advice_owed(role):
        return None
    try:
        proposal = _ask(run, role, assistant, sum(len(episode.suggestions[role]) for episode in run.current.episodes))
    except Exception:
        _log.exception("The assistant %s failed in episode %s.", assistant.name, episode.deal.id)
        run.current.bots.pop(role, None)
        return None
    allowed = episode.engine._allowed[episode.engine.pieces.index(proposal.piece)]
    suggestion = Suggestion(
        episode_id=episode.deal.id,
        role=role,
        number=len(episode.suggestions[role]),
        at=now,
        attempts=len(episode.attempts),
        piece=proposal.piece.id,
        bucket=proposal.bucket,
        confidence=-1.0 if proposal.confidence is None else proposal.confidence,
        code=int(Code.ACCEPT if allowed >> proposal.bucket & 1 else Code.DENY if allowed else Code.IMMOVABLE),
        text=proposal.advice(assistant.tells_confidence),
    )
    episode.suggestions[role].append(suggestion)
    run.added.append(suggestion)
    return suggestion


def chat_on_display(run: Run, episode: Episode, role: int, now: float) -> dict[str, Any]:
    """Return the assistant's fields of a plain display, drawing any advice that was postponed."""
    if episode.settings.assistants[role] is None:
        return {}
    if episode.must_wait(role):
        return {"clearBotAssistChat": True}
    if episode.deal.finish == Finish.ABANDONED:
        has_left = run.players[role].completion_mode == Completion.WALKED_AWAY
        text = (
            "Your session has timed out due to inactivity"
            if has_left
            else "Unfortunately, your partner has unexpectedly left the game"
        )
        return {"botAssistChat": text, "clearBotAssistChat": True}
    if not episode.tallies[role].attempts:
        where = f"episode No. {episode.deal.number + 1} of Rule No. {episode.deal.series + 1}"
        return {"botAssistChat": f"Starting {where}. Please make your first move!", "clearBotAssistChat": True}
    if suggestion := advise(run, episode, role, now):
        return {"botAssistChat": suggestion.text}
    return {"clearBotAssistChat": episode.is_advice_owed(role) and episode.attempts[-1].mover != role}


def is_bots_turn(run: Run) -> bool:
    return bool(run.list.partner and run.running and not run.running.must_wait(1))


def move_for_bot(run: Run, now: float) -> None:
    assert run.list.partner is not None
    proposal = _ask(run, 1, run.list.partner, sum(episode.tallies[1].attempts for episode in run.current.episodes))
    run.attempt(1, proposal.piece.id, proposal.bucket, now)


def _ask(run: Run, role: int, choice: BotSettings, earlier: int) -> Proposal:
    """Ask a bot for a move. `earlier` is how often it has been asked in this series."""
    series = run.current
    if role not in series.bots:
        series.bots[role] = make_bot(choice, earlier)
    key = game_key(game_key(run.seed + 1 + role, series.number), earlier)
    return series.bots[role].propose([episode.engine for episode in series.episodes], key)
