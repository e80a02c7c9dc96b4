"""The export's files in the Rule Game server's own layouts."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Final

from playbench.hidden_rules.board import CORNERS
from playbench.hidden_rules.episode import Finish
from playbench.lab.captive import DETAILS
from playbench.lab.plans.trial_list import PlanName
from playbench.lab.play.episode import Episode, Streak
from playbench.lab.play.records import Player
from playbench.lab.play.run import Run
from playbench.sheets.writing import csv_cell

Row = Iterable[object]

_NUMBER: Final = re.compile(r"[+-](\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)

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

_MAX_GUESS_LENGTH: Final = 255

_MOVES: Final = "#pid,episodeId,moveNo,timestamp,mover,objectId,y,x,by,bx,code"
_BOARDS: Final = "#playerId,episodeId,objectId,y,x,shape,color,objectType"
_GUESSES: Final = "#playerId,trialListId,seriesNo,ruleId,episodeNo,episodeId,guess,guessConfidence"
_CHAT: Final = "#mover,seriesNo,episodeNo,moveNo,timestamp,text"


def _as_csv(headings: str, rows: Iterable[Row]) -> str:
    """Return CSV with headings, or nothing if there are no rows."""
    return f"{headings}\n{text}" if (text := csv_lines(rows)) else ""


def csv_lines(rows: Iterable[Row]) -> str:
    """Return rows as the Rule Game server writes them, with no text that a spreadsheet would take for a formula."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_format_cell, row) for row in rows)
    return text.getvalue()


def escape_survey(survey: str) -> str:
    """Return a browser's CSV with formulas escaped, or as it came if it has none."""
    rows = list(csv.reader(io.StringIO(survey, newline="")))
    if all(_escape_formula(cell) == cell for row in rows for cell in row):
        return survey
    text = io.StringIO()
    csv.writer(text).writerows(map(_escape_formula, row) for row in rows)
    return text.getvalue()


def _format_stamp(at: float) -> str:
    """Format a time as the transcripts do."""
    return f"{datetime.fromtimestamp(at, UTC):%Y%m%d-%H%M%S.%f}"[:-3]


def _format_date(at: float | None) -> str | None:
    """Format a time as the tables do."""
    return None if at is None else f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M:%S}"


def _format_cell(value: object) -> object:
    if isinstance(value, str):
        return _escape_formula(" ".join(value.split()))
    return int(value) if isinstance(value, bool) else value


def _escape_formula(text: str) -> object:
    """Escape a formula. Signed numbers stay numbers, as a scale from -3 to +3 needs."""
    return text if _NUMBER.fullmatch(text) else csv_cell(text)


# The database tables


def player_row(player: Player, run: Run | None) -> dict[str, object]:
    """Return a row of `PlayerInfo`, without its `id`. A player with no run is still waiting for a partner."""
    partners = [other.id for other in run.players if other.role != player.role] if run else []
    return {
        "amBot": player.is_bot,
        "completionCode": player.completion_code,
        "completionMode": player.completion_mode,
        "currentDisplaySeriesNo": run.list.shown_number(run.series_number) if run else 0,
        "currentSeriesNo": run.series_number if run else 0,
        "date": _format_date(player.registered),
        "experimentPlan": player.plan,
        "inBonus": bool(run and run.in_bonus),
        "lastActivityTime": _format_date(run.last_active(player) if run else player.active),
        "pairState": player.role if run or PlanName.parse(player.plan).kind == "solo" else -1,
        "partnerPlayerId": partners[0] if partners else None,
        "playerId": player.id,
        "totalRewardEarned": run.reward(player.role) if run else 0,
        "trialListId": player.list_name,
        "USER_ID": None,
    }


def episode_row(run: Run, episode: Episode) -> dict[str, object]:
    """Return a row of `Episode`, without its `id` and `PLAYER_ID`."""
    deal, series = episode.deal, run.series[episode.deal.series]
    extra = series.extra_points if episode is series.episodes[-1] else 0
    row: dict[str, object] = {
        "DTYPE": "EpisodeInfo",
        "episodeId": deal.id,
        "seriesNo": deal.series,
        "displaySeriesNo": run.list.shown_number(deal.series),
        "startTime": _format_date(deal.started),
        "endTime": _format_date(deal.ended),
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
            f"attemptSpent{suffix}": _int_if_whole(tally.spent),
            f"doneMoveCnt{suffix}": tally.removed,
            f"successfulPickCnt{suffix}": tally.good_picks,
            f"rewardMain{suffix}": episode.reward(role),
            f"lastStretch{suffix}": streak.length,
            f"lastR{suffix}": _int_if_whole(streak.likelihood),
            f"xFactor{suffix}": episode.factor_won(role) if has_streak else 0,
            f"guess{suffix}": guess.text[:_MAX_GUESS_LENGTH] if guess else None,
            f"guess{suffix}Confidence": max(guess.confidence, 0) if guess else 0,
            f"guess{suffix}Saved": guess is not None,
        }
    return row


def _int_if_whole(number: float) -> float:
    return int(number) if number % 1 == 0 and abs(number) < 1e15 else number


# The files of one run. Scripts read their columns by position, so none may be added.


def files_of(run: Run, stems: Mapping[str, str], has_guide_names: bool) -> Iterator[tuple[str, str]]:
    """Yield the path and the text of each file, which may be empty. `stems` has each player's name in paths."""
    name = stems[run.players[0].id]
    yield f"transcripts/{name}.transcripts.csv", _as_csv(_MOVES + ",followed" * run.list.is_assisted, _moves(run))
    yield f"detailed-transcripts/{name}.detailed-transcripts.csv", _as_csv(DETAILS, _details(run))
    yield f"boards/{name}.boards.csv", _as_csv(_BOARDS, _boards(run))
    yield f"chats/{name}.chat.csv", _as_csv(_CHAT, _chat(run))
    for role, player in enumerate(run.players):
        kind = f"{role}.bot-assist" if has_guide_names else f"bot-assist.{role}"
        yield f"bot-assist/{name}.{kind}.csv", _as_csv(_MOVES, _suggestions(run, role))
        yield f"guesses/{stems[player.id]}.guesses.csv", _as_csv(_GUESSES, _guesses(run, role))


def _moves(run: Run) -> Iterator[Row]:
    for episode in run.episodes():
        is_assisted = any(episode.settings.assistants[: len(run.players)])
        for attempt in episode.attempts:
            when = episode.deal.id, attempt.number, _format_stamp(attempt.at), attempt.mover
            followed = [attempt.followed if is_assisted else None] * run.list.is_assisted
            yield (
                run.players[0].id,
                *when,
                *_piece(episode, attempt.piece),
                *_corner(attempt.bucket),
                attempt.code,
                *followed,
            )


def _details(run: Run) -> Iterator[Row]:
    for episode in run.episodes():
        before, left = episode.deal.started, len(episode.pieces)
        for attempt in episode.attempts:
            left -= not attempt.code and attempt.bucket is not None
            when = attempt.number, _format_stamp(attempt.at), attempt.mover, round(attempt.at - before, 3)
            what = (
                episode.pieces[attempt.piece].look.name,
                *_piece(episode, attempt.piece),
                attempt.bucket,
                *_corner(attempt.bucket),
            )
            yield *_place(run, episode, 0), *when, *what, attempt.code, left
            before = attempt.at


def _boards(run: Run) -> Iterator[Row]:
    for episode in run.episodes():
        for piece in [*(piece for piece in episode.pieces if piece not in episode.drops), *episode.drops]:
            look = episode.pieces[piece].look
            plain = ("null", "null") if look.image else (look.properties["shape"], look.properties["color"])
            yield run.players[0].id, episode.deal.id, *_piece(episode, piece), *plain, look.name


def _suggestions(run: Run, role: int) -> Iterator[Row]:
    """Yield a player's suggestions.

    The Rule Game server writes 0 for `mover` and `code`; advice.csv has the true ones.
    """
    for episode in run.episodes():
        for suggestion in episode.suggestions[role]:
            when = episode.deal.id, suggestion.number, _format_stamp(suggestion.at), 0
            yield run.players[0].id, *when, *_piece(episode, suggestion.piece), *_corner(suggestion.bucket), 0


def _guesses(run: Run, role: int) -> Iterator[Row]:
    for episode in run.episodes():
        yield from (
            (*_place(run, episode, role), guess.text, guess.confidence)
            for guess in episode.guesses
            if guess.role == role
        )


def _chat(run: Run) -> Iterator[Row]:
    for episode in run.episodes():
        for line in episode.chat:
            yield line.role, episode.deal.series, episode.deal.number, line.attempts, _format_stamp(line.at), line.text


def _place(run: Run, episode: Episode, role: int) -> Row:
    deal = episode.deal
    return run.players[role].id, run.list.name, deal.series, episode.settings.rule_id, deal.number, deal.id


def _piece(episode: Episode, piece: int) -> Row:
    return piece, episode.pieces[piece].y, episode.pieces[piece].x


def _corner(bucket: int | None) -> Row:
    return (None, None) if bucket is None else CORNERS[bucket][::-1]
