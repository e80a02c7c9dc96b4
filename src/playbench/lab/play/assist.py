"""Bot Assist, and the bot as a partner: asking a bot for a move, and what the player is told of it."""

import logging
from typing import Any

from playbench.core.chance import game_key
from playbench.hidden_rules.episode import Code, Finish
from playbench.hidden_rules.pseudo_learner import Proposal
from playbench.lab.plans.bots import mind_for
from playbench.lab.plans.terms import BotChoice
from playbench.lab.play.episode import Episode
from playbench.lab.play.records import Completion, Suggestion
from playbench.lab.play.run import Run

_log = logging.getLogger("playbench.lab")


def advise(run: Run, episode: Episode, role: int, now: float) -> Suggestion | None:
    """Draw a suggestion, if one is owed and it is the player's turn. A bot that fails costs only its advice."""
    assistant = episode.terms.assistants[role]
    if assistant is None or episode.deal.finish or episode.turn != role or not episode.is_advice_owed(role):
        return None
    try:
        proposal = _ask(run, role, assistant, sum(len(one.suggestions[role]) for one in run.current.episodes))
    except Exception:
        _log.exception("The assistant %s failed in episode %s.", assistant.name, episode.deal.id)
        run.current.minds.pop(role, None)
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
        confidence=proposal.confidence,
        code=int(Code.ACCEPT if allowed >> proposal.bucket & 1 else Code.DENY if allowed else Code.IMMOVABLE),
        text=proposal.advice(assistant.tells_confidence),
    )
    episode.suggestions[role].append(suggestion)
    run.added.append(suggestion)
    return suggestion


def chat_on_display(run: Run, episode: Episode, role: int, now: float) -> dict[str, Any]:
    """The assistant's fields of a plain display. It is here that postponed advice is drawn."""
    if episode.terms.assistants[role] is None:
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
    proposal = _ask(run, 1, run.list.partner, sum(one.tallies[1].attempts for one in run.current.episodes))
    run.attempt(1, proposal.piece.id, proposal.bucket, now)


def _ask(run: Run, role: int, choice: BotChoice, earlier: int) -> Proposal:
    """`earlier` is how often it has been asked in this series."""
    series = run.current
    if role not in series.minds:
        series.minds[role] = mind_for(choice, earlier)
    key = game_key(game_key(run.seed + 1 + role, series.number), earlier)
    return series.minds[role].propose([episode.engine for episode in series.episodes], key)
