"""The tidy table of Bot Assist: each suggestion, good or bad, beside what its player did next."""

from collections.abc import Iterator
from typing import Final

from playbench.lab.play.run import Run
from playbench.server.formats import instant

ADVICE_COLUMNS: Final = (
    "playerId,experimentPlan,trialListId,seriesNo,ruleId,episodeNo,episodeId,mover,bot,suggestionNo,suggestedAt,"
    "shownAt,suggestedObjectId,suggestedBucketId,confidence,confidenceReported,good,"
    "moveNo,movedAt,objectId,bucketId,code,followed,browserReactionTime"
)


def advice_rows(run: Run) -> Iterator[dict[str, object]]:
    """The columns of the move are absent if none came."""
    for episode in run.episodes():
        for suggestion in sorted(episode.suggestions[0] + episode.suggestions[1], key=lambda one: one.attempts):
            assistant = episode.terms.assistants[suggestion.role]
            assert assistant is not None
            row: dict[str, object] = {
                "playerId": run.players[suggestion.role].id,
                "experimentPlan": run.list.plan.text,
                "trialListId": run.list.name,
                "seriesNo": episode.deal.series,
                "ruleId": episode.terms.rule_id,
                "episodeNo": episode.deal.number,
                "episodeId": episode.deal.id,
                "mover": suggestion.role,
                "bot": assistant.name,
                "suggestionNo": suggestion.number,
                "suggestedAt": instant(suggestion.at),
                "shownAt": instant(suggestion.shown),
                "suggestedObjectId": suggestion.piece,
                "suggestedBucketId": suggestion.bucket,
                "confidence": round(suggestion.confidence, 6),
                "confidenceReported": assistant.tells_confidence,
                "good": suggestion.code == 0,
            }
            if move := episode.answer_to(suggestion):
                row |= {
                    "moveNo": move.number,
                    "movedAt": instant(move.at),
                    "objectId": move.piece,
                    "bucketId": move.bucket,
                    "code": move.code,
                    "followed": move.followed,
                    "browserReactionTime": move.reaction,
                }
            yield row
