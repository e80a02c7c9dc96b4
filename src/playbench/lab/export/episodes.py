"""The tidy table of boards: a row for each player of each, with its outcome, their points and their guess."""

import re
from collections.abc import Iterator
from typing import Final

from playbench.hidden_rules.episode import Finish
from playbench.lab.export.tidy import place_of
from playbench.lab.play.episode import Episode
from playbench.lab.play.records import Completion, Player
from playbench.lab.play.run import Run
from playbench.lab.play.series import Series
from playbench.server.formats import instant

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


def episode_rows(run: Run) -> Iterator[dict[str, object]]:
    for series in run.series:
        for episode in series.episodes:
            is_last = episode is series.episodes[-1]
            for player in run.players:
                tally, factor = episode.tallies[player.role], series.factor(player.role)
                yield {
                    **place_of(run, episode, player),
                    "startedAt": instant(episode.deal.started),
                    "endedAt": instant(episode.deal.ended),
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
    """To give up between two boards leaves no mark on either, but cuts the series short."""
    is_cut_short = series.number < run.series_number and series.has_another(bool(series.bonus_episodes))
    return is_cut_short or series.episodes[-1].deal.finish == Finish.GIVEN_UP


def _guess(episode: Episode, player: Player) -> dict[str, object]:
    """Their last. After an early win, a browser sends two answers as one text, and no confidence."""
    guess = next((one for one in reversed(episode.guesses) if one.role == player.role), None)
    if guess is None:
        return {}
    how, idea = both.groups() if (both := _TWO_ANSWERS.fullmatch(guess.text)) else (None, guess.text)
    return {"guess": idea, "guessHow": how, "guessConfidence": guess.confidence if guess.confidence >= 0 else None}
