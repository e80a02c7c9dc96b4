"""The export's tidy tables, for analysis, and the record of how each run was set up."""

import json
import re
from collections.abc import Iterator
from typing import Final

from playbench.hidden_rules.board import Piece
from playbench.hidden_rules.episode import Finish
from playbench.lab.participants import Participant
from playbench.lab.play.episode import Episode, Series
from playbench.lab.play.records import Completion, Player
from playbench.lab.play.run import Run
from playbench.lab.surveys.questions import saved_answers
from playbench.server.text import iso_time

FORMAT: Final = 1


ADVICE_COLUMNS: Final = (
    "playerId,experimentPlan,trialListId,seriesNo,ruleId,episodeNo,episodeId,mover,bot,suggestionNo,suggestedAt,"
    "shownAt,suggestedObjectId,suggestedBucketId,confidence,confidenceReported,good,"
    "moveNo,movedAt,objectId,bucketId,code,followed,browserReactionTime"
)

ATTEMPT_COLUMNS: Final = (
    "playerId,amBot,experimentPlan,condition,seriesNo,ruleId,episodeNo,episodeId,moveNo,attemptNo,movedAt,"
    "objectId,shape,color,image,x,y,bucketId,code,correct,followed,browserReactionTime,serverReactionTime"
)
PARTICIPANT_COLUMNS: Final = (
    "playerId,experimentPlan,condition,partnerPlayerId,status,consentedAt,startedAt,lastActiveAt,minutes,"
    "seriesDone,episodes,attempts,errors,points"
)

_BOOLEANS: Final = {"true": True, "false": False}

TIDY_EPISODE_COLUMNS: Final = (
    "playerId,amBot,experimentPlan,condition,seriesNo,ruleId,episodeNo,episodeId,startedAt,endedAt,bonus,outcome,"
    "gaveUp,pieces,attempts,errors,removed,factor,points,guess,guessHow,guessConfidence"
)

_OUTCOMES: Final[dict[int, str]] = {
    Finish.PLAYING: "playing",
    Finish.CLEARED: "cleared",
    Finish.STALEMATE: "stalemate",
    Finish.GIVEN_UP: "given up",
    Finish.LOST: "out of moves",
    Finish.EARLY_WIN: "early win",
    Finish.WALKED_AWAY: "timed out",
    Finish.ABANDONED: "left by partner",
}
_TWO_ANSWERS: Final = re.compile(r"How:\n(.*?)\nIdea:\n(.*)", re.DOTALL)


def advice_rows(run: Run) -> Iterator[dict[str, object]]:
    """Yield a row for each suggestion, with what its player did next. The move's columns are absent if none came."""
    for episode in run.episodes():
        for suggestion in sorted(episode.suggestions[0] + episode.suggestions[1], key=lambda given: given.attempts):
            assistant = episode.settings.assistants[suggestion.role]
            assert assistant is not None
            row: dict[str, object] = {
                "playerId": run.players[suggestion.role].id,
                "experimentPlan": run.list.plan.text,
                "trialListId": run.list.name,
                "seriesNo": episode.deal.series,
                "ruleId": episode.settings.rule_id,
                "episodeNo": episode.deal.number,
                "episodeId": episode.deal.id,
                "mover": suggestion.role,
                "bot": assistant.name,
                "suggestionNo": suggestion.number,
                "suggestedAt": iso_time(suggestion.at),
                "shownAt": iso_time(suggestion.shown),
                "suggestedObjectId": suggestion.piece,
                "suggestedBucketId": suggestion.bucket,
                "confidence": round(suggestion.confidence, 6) if suggestion.confidence >= 0 else None,
                "confidenceReported": assistant.tells_confidence and suggestion.confidence >= 0,
                "good": suggestion.code == 0,
            }
            if move := episode.answer_to(suggestion):
                row |= {
                    "moveNo": move.number,
                    "movedAt": iso_time(move.at),
                    "objectId": move.piece,
                    "bucketId": move.bucket,
                    "code": move.code,
                    "followed": move.followed,
                    "browserReactionTime": move.reaction,
                }
            yield row


def _episode_columns(run: Run, episode: Episode, player: Player) -> dict[str, object]:
    """Return the columns that rows of attempts and of episodes begin with."""
    return {
        "playerId": player.id,
        "amBot": player.is_bot,
        "experimentPlan": run.list.plan.text,
        "condition": run.list.name,
        "seriesNo": episode.deal.series,
        "ruleId": episode.settings.rule_id,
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
                    **_episode_columns(run, episode, run.players[attempt.mover]),
                    "moveNo": attempt.number,
                    "attemptNo": made[attempt.mover],
                    "movedAt": iso_time(attempt.at),
                    **_piece_columns(episode.pieces[attempt.piece]),
                    "bucketId": attempt.bucket,
                    "code": attempt.code,
                    "correct": attempt.code == 0,
                    "followed": attempt.followed if episode.advice_at(attempt.mover, attempt.number) else None,
                    "browserReactionTime": attempt.reaction,
                    "serverReactionTime": round(attempt.at - before, 3),
                }
                before = attempt.at
                made[attempt.mover] += 1


def participant_row(person: Participant) -> dict[str, object]:
    player, run = person.player, person.run
    episodes = list(run.episodes()) if run else []
    attempts = [attempt for episode in episodes for attempt in episode.attempts if attempt.mover == player.role]
    return {
        "playerId": player.id,
        "experimentPlan": player.plan,
        "condition": player.list_name,
        "partnerPlayerId": next((other.id for other in run.players if other is not player), None) if run else None,
        "status": person.status,
        "consentedAt": iso_time(player.consented),
        "startedAt": iso_time(player.registered),
        "lastActiveAt": iso_time(person.last_active),
        "minutes": round(person.minutes, 1),
        "seriesDone": run.series_number if run else 0,
        "episodes": len(episodes),
        "attempts": len(attempts),
        "errors": sum(attempt.code != 0 for attempt in attempts),
        "points": person.points,
        **_answers(player.survey or ""),
    }


def _piece_columns(piece: Piece) -> dict[str, object]:
    properties = piece.look.properties.items()
    named = {key if key in ("shape", "color") else f"piece.{key}": text for key, text in properties}
    return {"objectId": piece.id, "image": piece.look.image, "x": piece.x, "y": piece.y, **named}


def _answers(survey: str) -> dict[str, object]:
    return {f"survey.{name}": _BOOLEANS.get(answer, answer) for name, answer in saved_answers(survey).items()}


def episode_rows(run: Run) -> Iterator[dict[str, object]]:
    """Yield a row for each player of each board, with its outcome, their points and their guess."""
    for series in run.series:
        for episode in series.episodes:
            is_last = episode is series.episodes[-1]
            for player in run.players:
                tally, factor = episode.tallies[player.role], series.factor(player.role)
                yield {
                    **_episode_columns(run, episode, player),
                    "startedAt": iso_time(episode.deal.started),
                    "endedAt": iso_time(episode.deal.ended),
                    "bonus": episode.deal.is_bonus,
                    "outcome": _outcome(episode, player),
                    "gaveUp": is_last and _was_given_up(run, series),
                    "pieces": len(episode.pieces),
                    "attempts": tally.attempts,
                    "errors": tally.attempts - tally.removed - tally.good_picks,
                    "removed": tally.removed,
                    "factor": factor,
                    "points": (episode.reward(player.role) + series.extra_points * is_last) * factor,
                    **_guess(episode, player),
                }


def _outcome(episode: Episode, player: Player) -> str:
    has_left = episode.deal.finish == Finish.ABANDONED and player.completion_mode == Completion.WALKED_AWAY
    return _OUTCOMES[Finish.WALKED_AWAY if has_left else episode.deal.finish]


def _was_given_up(run: Run, series: Series) -> bool:
    """Return whether a series was given up. Doing so between two boards marks neither, but cuts the series short."""
    is_cut_short = series.number < run.series_number and series.has_another(bool(series.bonus_episodes))
    return is_cut_short or series.episodes[-1].deal.finish == Finish.GIVEN_UP


def _guess(episode: Episode, player: Player) -> dict[str, object]:
    """Return the columns of the last guess. After an early win, two answers come as one text, with no confidence."""
    guess = next((guess for guess in reversed(episode.guesses) if guess.role == player.role), None)
    if guess is None:
        return {}
    how, idea = both.groups() if (both := _TWO_ANSWERS.fullmatch(guess.text)) else (None, guess.text)
    return {"guess": idea, "guessHow": how, "guessConfidence": guess.confidence if guess.confidence >= 0 else None}


def provenance(run: Run) -> str:
    """Return as JSON what the CSV files have no column for: seeds, rules, parameters, consent and browser timings."""
    described = {
        "format": FORMAT,
        "experimentPlan": run.list.plan.text,
        "trialListId": run.list.name,
        "seed": run.seed,
        "players": [{"playerId": player.id, "consentedAt": iso_time(player.consented)} for player in run.players],
        "series": [_series(series) for series in run.series],
    }
    return json.dumps(described, indent=1, ensure_ascii=False) + "\n"


def _series(series: Series) -> dict[str, object]:
    episodes = [
        {
            "episodeId": episode.deal.id,
            "seed": episode.deal.seed,
            "browserReactionTimes": [attempt.reaction for attempt in episode.attempts],
        }
        for episode in series.episodes
    ]
    return {"parameters": dict(series.settings.row.cells), "rule": series.settings.rule_text, "episodes": episodes}
