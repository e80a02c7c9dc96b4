"""Two of the tables to analyse: a row for each attempt, and a row for each participant."""

from collections.abc import Iterator
from typing import Final

from playbench.hidden_rules.board import Piece
from playbench.lab.play.episode import Episode
from playbench.lab.play.records import Player
from playbench.lab.play.run import Run
from playbench.lab.progress import Participant
from playbench.lab.surveys.answers import saved_answers
from playbench.server.formats import instant

ATTEMPT_COLUMNS: Final = (
    "playerId,amBot,experimentPlan,condition,seriesNo,ruleId,episodeNo,episodeId,moveNo,attemptNo,movedAt,"
    "objectId,shape,color,image,x,y,bucketId,code,correct,followed,browserReactionTime,serverReactionTime"
)
PARTICIPANT_COLUMNS: Final = (
    "playerId,experimentPlan,condition,partnerPlayerId,status,consentedAt,startedAt,lastActiveAt,minutes,"
    "seriesDone,episodes,attempts,errors,points"
)

_TRUTHS: Final = {"true": True, "false": False}


def place_of(run: Run, episode: Episode, player: Player) -> dict[str, object]:
    """The columns that a row of attempts and a row of episodes begin with."""
    return {
        "playerId": player.id,
        "amBot": player.is_bot,
        "experimentPlan": run.list.plan.text,
        "condition": run.list.name,
        "seriesNo": episode.deal.series,
        "ruleId": episode.terms.rule_id,
        "episodeNo": episode.deal.number,
        "episodeId": episode.deal.id,
    }


def attempt_rows(run: Run) -> Iterator[dict[str, object]]:
    for series in run.series:
        made = [0, 0]
        for episode in series.episodes:
            before = episode.deal.started
            for attempt in episode.attempts:
                yield {
                    **place_of(run, episode, run.players[attempt.mover]),
                    "moveNo": attempt.number,
                    "attemptNo": made[attempt.mover],
                    "movedAt": instant(attempt.at),
                    **_described(episode.pieces[attempt.piece]),
                    "bucketId": attempt.bucket,
                    "code": attempt.code,
                    "correct": attempt.code == 0,
                    "followed": attempt.followed if episode.advice_at(attempt.mover, attempt.number) else None,
                    "browserReactionTime": attempt.reaction,
                    "serverReactionTime": round(attempt.at - before, 3),
                }
                before = attempt.at
                made[attempt.mover] += 1


def participant_row(one: Participant) -> dict[str, object]:
    player, run = one.player, one.run
    episodes = list(run.episodes()) if run else []
    attempts = [attempt for episode in episodes for attempt in episode.attempts if attempt.mover == player.role]
    return {
        "playerId": player.id,
        "experimentPlan": player.plan,
        "condition": player.list_name,
        "partnerPlayerId": next((other.id for other in run.players if other is not player), None) if run else None,
        "status": one.status,
        "consentedAt": instant(player.consented),
        "startedAt": instant(player.registered),
        "lastActiveAt": instant(one.last_active),
        "minutes": round(one.minutes, 1),
        "seriesDone": run.series_number if run else 0,
        "episodes": len(episodes),
        "attempts": len(attempts),
        "errors": sum(attempt.code != 0 for attempt in attempts),
        "points": one.points,
        **_answers(player.survey or ""),
    }


def _described(piece: Piece) -> dict[str, object]:
    properties = piece.look.properties.items()
    named = {key if key in ("shape", "color") else f"piece.{key}": text for key, text in properties}
    return {"objectId": piece.id, "image": piece.look.image, "x": piece.x, "y": piece.y, **named}


def _answers(survey: str) -> dict[str, object]:
    return {f"survey.{name}": _TRUTHS.get(answer, answer) for name, answer in saved_answers(survey).items()}
