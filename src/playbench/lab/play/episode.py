"""An episode of an experiment, with its turns, streaks and reward, and a series of episodes."""

import json
import logging
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Final

from playbench.core.errors import PlaybenchError
from playbench.hidden_rules.board import Board, Look, Piece
from playbench.hidden_rules.episode import Code, Finish
from playbench.hidden_rules.episode import Episode as Engine
from playbench.lab.plans.bots import SeriesBot
from playbench.lab.plans.trial_list import PlanKind, SeriesSettings
from playbench.lab.play.records import Attempt, ChatLine, Deal, Guess, Suggestion

_COMPLETED: Final = (Finish.CLEARED, Finish.STALEMATE, Finish.EARLY_WIN)

_EPSILON: Final = 1e-6
_log = logging.getLogger("playbench.lab")


@dataclass(slots=True)
class AttemptCounts:
    """Counts of the attempts in an episode."""

    attempts: int = 0
    spent: float = 0.0
    removed: int = 0
    good_picks: int = 0


@dataclass(slots=True)
class Streak:
    """The run of correct moves of one adversary, or else of all players together."""

    length: int = 0
    likelihood: float = 0.0
    earlier_factor: int = 1
    """Achieved in the series before this episode."""
    promised: int = 0
    just_reached: int = 0


class Episode:
    """An episode's turns, streaks and reward, all of which follow from its records."""

    def __init__(self, deal: Deal, settings: SeriesSettings, kind: PlanKind, before: "Episode | None") -> None:
        """`before` is the previous episode of the series, which is over."""
        self.deal, self.settings, self.kind = deal, settings, kind
        self.pieces = {piece.id: piece for piece in _board_from(deal.board)}
        """All pieces that were dealt, by id."""
        self.attempts: list[Attempt] = []
        self.suggestions: tuple[list[Suggestion], list[Suggestion]] = [], []
        self.guesses: list[Guess] = []
        self.chat: list[ChatLine] = []
        self.drops: dict[int, int] = {}
        """The bucket of each piece that has left, by its id and in order."""
        self.turn = deal.first_mover
        self.total, self.tallies = AttemptCounts(), (AttemptCounts(), AttemptCounts())
        first, second = (before._carry_streak(role) if before else Streak() for role in (0, 1))
        self.streaks = first, second if kind == "adve" else first

    @cached_property
    def engine(self) -> Engine:
        """The rule engine. It is built on first use, so that reading old episodes runs no rule."""
        engine = Engine(self.settings.rules, tuple(self.pieces.values()), self.settings.is_free)
        for attempt in self.attempts:
            self.apply_attempt(engine, attempt.piece, attempt.bucket)
        return engine

    def apply_attempt(self, engine: Engine, piece: int, bucket: int | None) -> None:
        try:
            engine.attempt(piece, bucket)
        except PlaybenchError as error:
            _log.warning("Episode %s ends in stalemate, as its rule failed: %s", self.deal.id, error)

    def add(self, attempt: Attempt) -> None:
        self.attempts.append(attempt)
        is_accepted, is_move = attempt.code == Code.ACCEPT, attempt.bucket is not None
        for tally in (self.total, self.tallies[attempt.mover]):
            tally.attempts += 1
            tally.spent += 1 if is_move else self.settings.pick_cost
            tally.removed += is_accepted and is_move
            tally.good_picks += is_accepted and not is_move
        if is_accepted and attempt.bucket is not None:
            self.drops[attempt.piece] = attempt.bucket
        if self.kind == "coop" or (self.kind == "adve" and not is_accepted):
            self.turn = 1 - attempt.mover
        self._extend_streak(self.streaks[attempt.mover], attempt)

    def finish_code(self) -> Finish:
        """Return the finish code after the latest attempt."""
        if any(streak.promised == 4 for streak in self.streaks):
            return Finish.EARLY_WIN
        if self.engine.finish or not self.attempts:
            return self.engine.finish
        return Finish.LOST if self.deal.is_bonus and self.moves_left < 1 - _EPSILON else Finish.PLAYING

    def must_wait(self, role: int) -> bool:
        return not self.deal.finish and (self.turn != role or bool(self.deal.absent))

    @property
    def awaited(self) -> list[int]:
        """The roles that a running episode waits for: those who have yet to come to it, or else whose turn it is."""
        return [role for role in (0, 1) if self.deal.absent >> role & 1] or [self.turn]

    @property
    def revision(self) -> tuple[str, int, int, int]:
        """A value that changes whenever a player's screen should."""
        return self.deal.id, len(self.attempts), self.deal.finish, self.deal.absent

    def advice_at(self, role: int, number: int) -> Suggestion | None:
        """Return the suggestion that the player had before the attempt with that `number`.

        A suggestion lapses with their next counted attempt, and when its piece leaves the board.
        """
        given = next(
            (suggestion for suggestion in reversed(self.suggestions[role]) if suggestion.attempts <= number), None
        )
        if given is None:
            return None
        for attempt in self.attempts[given.attempts : number]:
            if (attempt.mover == role and attempt.is_counted) or (attempt.is_removal and attempt.piece == given.piece):
                return None
        return given

    def answer_to(self, suggestion: Suggestion) -> Attempt | None:
        """Return the player's next attempt but a successful pick, unless the suggestion had lapsed by then."""
        answer = self._first_counted(suggestion.role, suggestion.attempts)
        return answer if answer and self.advice_at(suggestion.role, answer.number) is suggestion else None

    def is_advice_owed(self, role: int) -> bool:
        """Return whether the player has made an attempt since they were last advised, or the board has changed."""
        if not (given := self.suggestions[role]):
            return self._first_counted(role, 0) is not None
        since = self.attempts[given[-1].attempts :]
        return any(attempt.is_removal or (attempt.mover == role and attempt.is_counted) for attempt in since)

    @property
    def moves_left(self) -> float:
        """The moves left before a bonus episode is lost."""
        assert self.settings.bonus
        left = len(self.pieces) * self.settings.bonus.moves_per_piece - self.total.spent
        is_fractional = self.settings.is_free and self.settings.pick_cost % 1
        return left if is_fractional else float(math.trunc(left + math.copysign(_EPSILON, left)))

    @property
    def is_bonus_won(self) -> bool:
        return self.deal.is_bonus and self.deal.finish in _COMPLETED and self.moves_left >= -_EPSILON

    def points(self, role: int) -> float:
        """Return the unrounded points for the errors so far: one's own among adversaries, otherwise both players'."""
        tally = self.tallies[role] if self.kind == "adve" else self.total
        return self.settings.points(tally.spent - tally.removed)

    def reward(self, role: int) -> int:
        if self.deal.finish not in _COMPLETED:
            return 0
        if self.kind != "adve":
            return round_half_up(self.points(role))
        return round_half_up(self.points(role) * self.tallies[role].removed / self.total.removed) if self.drops else 0

    def factor_won(self, role: int) -> int:
        """Return the multiplier of the series' reward that a streak won in this episode: 2, 4, or else 0."""
        streak = self.streaks[role]
        if self.deal.finish not in _COMPLETED or not streak.promised:
            return 0
        return streak.promised if streak is self.streaks[self.attempts[-1].mover] else 0

    def factor(self, role: int) -> int:
        """Return the series' factor, up to and including this episode."""
        return max(self.streaks[role].earlier_factor, self.factor_won(role))

    def _first_counted(self, role: int, start: int) -> Attempt | None:
        return next(
            (attempt for attempt in self.attempts[start:] if attempt.mover == role and attempt.is_counted), None
        )

    def _carry_streak(self, role: int) -> Streak:
        return Streak(self.streaks[role].length, self.streaks[role].likelihood, self.factor(role))

    def _extend_streak(self, streak: Streak, attempt: Attempt) -> None:
        if attempt.code != Code.ACCEPT:
            streak.length, streak.likelihood = 0, 0.0
        elif attempt.bucket is not None:
            streak.length += 1
            streak.likelihood = min((streak.likelihood or 1.0) * attempt.r_value, 1e300)
        reached = streak.length if self.settings.incentive == "DOUBLING" else streak.likelihood
        double, quadruple = self.settings.thresholds
        factor = 4 if reached >= quadruple else 2 if reached >= double else 0
        streak.just_reached = factor if factor > max(streak.earlier_factor, streak.promised) else 0
        streak.promised = streak.just_reached or streak.promised


def round_half_up(points: float) -> int:
    """Round to the nearest whole number, with halves going up."""
    return math.floor(points + 0.5)


def board_as_text(board: Iterable[Piece]) -> str:
    """Return a board as JSON, with its images' properties, so that editing their table changes no episode."""
    return json.dumps([[piece.id, piece.cell, piece.look.image, dict(piece.look.properties)] for piece in board])


def _board_from(text: str) -> Board:
    return tuple(Piece(number, cell, Look(properties, image)) for number, cell, image, properties in json.loads(text))


class Series:
    """The episodes that are played under one row of a trial list."""

    def __init__(self, number: int, settings: SeriesSettings) -> None:
        self.number, self.settings = number, settings
        self.episodes: list[Episode] = []
        self.bots: dict[int, SeriesBot] = {}
        """By role, the bot that advises or is that player. Each is made on first use."""

    @property
    def bonus_episodes(self) -> list[Episode]:
        return [episode for episode in self.episodes if episode.deal.is_bonus]

    @property
    def extra_points(self) -> int:
        """The points for clearing all the bonus episodes."""
        bonus = self.settings.bonus
        is_won = bonus and 0 < bonus.boards == sum(episode.is_bonus_won for episode in self.episodes)
        return bonus.extra_points if bonus and is_won else 0

    def reward(self, role: int) -> int:
        """Return the series' reward, without the factor."""
        return sum(episode.reward(role) for episode in self.episodes) + self.extra_points

    def factor(self, role: int) -> int:
        return self.episodes[-1].factor(role) if self.episodes else 1

    def has_another(self, in_bonus: bool) -> bool:
        """Return whether another episode can follow."""
        if in_bonus and self.settings.bonus:
            played = self.bonus_episodes
            return len(played) < self.settings.bonus.boards and all(episode.is_bonus_won for episode in played)
        return len(self.episodes) < self.settings.max_boards and max(self.factor(0), self.factor(1)) < 4

    @property
    def may_give_up(self) -> bool:
        return self.settings.give_up_at is not None and len(self.episodes) > self.settings.give_up_at
