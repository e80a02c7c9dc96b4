"""The two tables that the labs export from their database, `PlayerInfo` and `Episode`."""

from typing import Final

from playbench.hidden_rules.episode import Finish
from playbench.lab.export.cells import date
from playbench.lab.plans.names import PlanName
from playbench.lab.play.episode import Episode, Streak
from playbench.lab.play.records import Player
from playbench.lab.play.run import Run

PLAYER_COLUMNS: Final = (
    "id,amBot,completionCode,completionMode,currentDisplaySeriesNo,currentSeriesNo,date,experimentPlan,inBonus,"
    "lastActivityTime,pairState,partnerPlayerId,playerId,totalRewardEarned,trialListId,USER_ID"
)
EPISODE_COLUMNS: Final = (
    "id,abandoned,attemptCnt,attemptSpent,cleared,doneMoveCnt,earlyWin,episodeId,givenUp,lost,nPiecesStart,"
    "showAllMovables,stalemate,startTime,successfulPickCnt,DTYPE,attemptCnt1,attemptSpent1,bonus,bonusSuccessful,"
    "displaySeriesNo,doneMoveCnt1,earnedBonus,endTime,finishCode,firstMover,guess,guess1,guess1Confidence,guess1Saved,"
    "guessConfidence,guessSaved,lastR,lastR1,lastStretch,lastStretch1,rewardBonus,rewardMain,rewardMain1,seriesNo,"
    "successfulPickCnt1,xFactor,xFactor1,PLAYER_ID"
)

_LONGEST_GUESS: Final = 255


def player_row(player: Player, run: Run | None) -> dict[str, object]:
    """All but its `id`. Without a run, the player is still waiting for a partner."""
    partners = [other.id for other in run.players if other.role != player.role] if run else []
    return {
        "amBot": player.is_bot,
        "completionCode": player.completion_code,
        "completionMode": player.completion_mode,
        "currentDisplaySeriesNo": run.list.shown_number(run.series_number) if run else 0,
        "currentSeriesNo": run.series_number if run else 0,
        "date": date(player.registered),
        "experimentPlan": player.plan,
        "inBonus": bool(run and run.in_bonus),
        "lastActivityTime": date(run.last_active(player) if run else player.active),
        "pairState": player.role if run or PlanName.parse(player.plan).kind == "solo" else -1,
        "partnerPlayerId": partners[0] if partners else None,
        "playerId": player.id,
        "totalRewardEarned": run.reward(player.role) if run else 0,
        "trialListId": player.list_name,
        "USER_ID": None,
    }


def episode_row(run: Run, episode: Episode) -> dict[str, object]:
    """All but its `id` and `PLAYER_ID`."""
    deal, series = episode.deal, run.series[episode.deal.series]
    extra = series.extra_points if episode is series.episodes[-1] else 0
    row: dict[str, object] = {
        "DTYPE": "EpisodeInfo",
        "episodeId": deal.id,
        "seriesNo": deal.series,
        "displaySeriesNo": run.list.shown_number(deal.series),
        "startTime": date(deal.started),
        "endTime": date(deal.ended),
        "nPiecesStart": len(episode.pieces),
        "firstMover": deal.first_mover,
        "finishCode": deal.finish,
        "cleared": 0 < len(episode.drops) == len(episode.pieces),
        "stalemate": deal.finish == Finish.STALEMATE,
        "givenUp": deal.finish == Finish.GIVEN_UP,
        "lost": deal.finish == Finish.LOST,
        "earlyWin": deal.finish == Finish.EARLY_WIN,
        "abandoned": deal.finish == Finish.ABANDONED,
        "bonus": deal.is_bonus,
        "bonusSuccessful": episode.is_bonus_won,
        "earnedBonus": extra != 0,
        "rewardBonus": extra,
        "showAllMovables": True,
    }
    for role, suffix in enumerate(("", "1")):
        tally = episode.tallies[1] if role else episode.total
        has_streak = role == 0 or run.list.kind == "adve"
        streak = episode.streaks[role] if has_streak else Streak()
        guess = next((guess for guess in reversed(episode.guesses) if guess.role == role), None)
        row |= {
            f"attemptCnt{suffix}": tally.attempts,
            f"attemptSpent{suffix}": _plain(tally.spent),
            f"doneMoveCnt{suffix}": tally.removed,
            f"successfulPickCnt{suffix}": tally.good_picks,
            f"rewardMain{suffix}": episode.reward(role),
            f"lastStretch{suffix}": streak.length,
            f"lastR{suffix}": _plain(streak.likelihood),
            f"xFactor{suffix}": episode.factor_won(role) if has_streak else 0,
            f"guess{suffix}": guess.text[:_LONGEST_GUESS] if guess else None,
            f"guess{suffix}Confidence": max(guess.confidence, 0) if guess else 0,
            f"guess{suffix}Saved": guess is not None,
        }
    return row


def _plain(number: float) -> float:
    return int(number) if number % 1 == 0 and abs(number) < 1e15 else number
