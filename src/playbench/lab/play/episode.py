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
from playbench.lab.plans.bots import Mind
from playbench.lab.plans.trial_list import Kind, SeriesSettings
from playbench.lab.play.records import Attempt, ChatLine, Deal, Guess, Suggestion

# An episode of an experiment: whose turn it is, the streaks, and the reward. All follow from its records.


COMPLETED: Final = (Finish.CLEARED, Finish.STALEMATE, Finish.EARLY_WIN)

_SLACK: Final = 1e-6
_log = logging.getLogger("playbench.lab")


@dataclass(slots=True)
class Tally:
    attempts: int = 0
    spent: float = 0.0
    removed: int = 0
    good_picks: int = 0


@dataclass(slots=True)
class Streak:
    """That of one adversary, or else of everyone."""

    length: int = 0
    likelihood: float = 0.0
    earlier_factor: int = 1
    """Achieved in the series before this episode."""
    promised: int = 0
    just_reached: int = 0


class Episode:
    def __init__(self, deal: Deal, terms: SeriesSettings, kind: Kind, before: "Episode | None") -> None:
        """`before` is the one before it in the series, and is over."""
        self.deal, self.terms, self.kind = deal, terms, kind
        self.pieces = {piece.id: piece for piece in _board_from(deal.board)}
        """All that were dealt."""
        self.attempts: list[Attempt] = []
        self.suggestions: tuple[list[Suggestion], list[Suggestion]] = [], []
        self.guesses: list[Guess] = []
        self.chat: list[ChatLine] = []
        self.drops: dict[int, int] = {}
        """The bucket of each piece that has left, by its id and in order."""
        self.turn = deal.first_mover
        self.total, self.tallies = Tally(), (Tally(), Tally())
        first, second = (before._carried(role) if before else Streak() for role in (0, 1))
        self.streaks = first, second if kind == "adve" else first

    @cached_property
    def engine(self) -> Engine:
        """It is set up only when it is needed, so that reading old episodes runs no rule."""
        engine = Engine(self.terms.rules, tuple(self.pieces.values()), self.terms.is_free)
        for attempt in self.attempts:
            self.put_to(engine, attempt.piece, attempt.bucket)
        return engine

    def put_to(self, engine: Engine, piece: int, bucket: int | None) -> None:
        try:
            engine.attempt(piece, bucket)
        except PlaybenchError as error:
            _log.warning("Episode %s ends in stalemate, as its rule failed: %s", self.deal.id, error)

    def add(self, attempt: Attempt) -> None:
        self.attempts.append(attempt)
        is_accepted, is_move = attempt.code == Code.ACCEPT, attempt.bucket is not None
        for tally in (self.total, self.tallies[attempt.mover]):
            tally.attempts += 1
            tally.spent += 1 if is_move else self.terms.pick_cost
            tally.removed += is_accepted and is_move
            tally.good_picks += is_accepted and not is_move
        if is_accepted and attempt.bucket is not None:
            self.drops[attempt.piece] = attempt.bucket
        if self.kind == "coop" or (self.kind == "adve" and not is_accepted):
            self.turn = 1 - attempt.mover
        self._extend(self.streaks[attempt.mover], attempt)

    def verdict(self) -> Finish:
        """How it stands after the latest attempt."""
        if any(streak.promised == 4 for streak in self.streaks):
            return Finish.EARLY_WIN
        if self.engine.finish or not self.attempts:
            return self.engine.finish
        return Finish.LOST if self.deal.is_bonus and self.moves_left < 1 - _SLACK else Finish.PLAYING

    def must_wait(self, role: int) -> bool:
        return not self.deal.finish and (self.turn != role or bool(self.deal.absent))

    @property
    def awaited(self) -> list[int]:
        """The roles that a running episode waits for: those who have yet to come to it, or else whose turn it is."""
        return [role for role in (0, 1) if self.deal.absent >> role & 1] or [self.turn]

    @property
    def stage(self) -> tuple[str, int, int, int]:
        """A value that differs whenever a player's screen should."""
        return self.deal.id, len(self.attempts), self.deal.finish, self.deal.absent

    def advice_at(self, role: int, number: int) -> Suggestion | None:
        """Return the suggestion that the player had before the attempt with that `number`.

        One lapses with their next counted attempt, and when its piece leaves the board.
        """
        given = next((one for one in reversed(self.suggestions[role]) if one.attempts <= number), None)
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
        """Before a bonus episode is lost."""
        assert self.terms.bonus
        left = len(self.pieces) * self.terms.bonus.moves_per_piece - self.total.spent
        is_fractional = self.terms.is_free and self.terms.pick_cost % 1
        return left if is_fractional else float(math.trunc(left + math.copysign(_SLACK, left)))

    @property
    def is_bonus_won(self) -> bool:
        return self.deal.is_bonus and self.deal.finish in COMPLETED and self.moves_left >= -_SLACK

    def points(self, role: int) -> float:
        """What the errors so far have left of the reward."""
        tally = self.tallies[role] if self.kind == "adve" else self.total
        return self.terms.points(tally.spent - tally.removed)

    def reward(self, role: int) -> int:
        if self.deal.finish not in COMPLETED:
            return 0
        if self.kind != "adve":
            return rounded(self.points(role))
        return rounded(self.points(role) * self.tallies[role].removed / self.total.removed) if self.drops else 0

    def factor_won(self, role: int) -> int:
        """2 or 4 if it was achieved in this episode, or else 0."""
        streak = self.streaks[role]
        if self.deal.finish not in COMPLETED or not streak.promised:
            return 0
        return streak.promised if streak is self.streaks[self.attempts[-1].mover] else 0

    def factor(self, role: int) -> int:
        """That of the series, up to and with this episode."""
        return max(self.streaks[role].earlier_factor, self.factor_won(role))

    def _first_counted(self, role: int, start: int) -> Attempt | None:
        return next(
            (attempt for attempt in self.attempts[start:] if attempt.mover == role and attempt.is_counted), None
        )

    def _carried(self, role: int) -> Streak:
        return Streak(self.streaks[role].length, self.streaks[role].likelihood, self.factor(role))

    def _extend(self, streak: Streak, attempt: Attempt) -> None:
        if attempt.code != Code.ACCEPT:
            streak.length, streak.likelihood = 0, 0.0
        elif attempt.bucket is not None:
            streak.length += 1
            streak.likelihood = min((streak.likelihood or 1.0) * attempt.r_value, 1e300)
        reached = streak.length if self.terms.incentive == "DOUBLING" else streak.likelihood
        double, quadruple = self.terms.thresholds
        factor = 4 if reached >= quadruple else 2 if reached >= double else 0
        streak.just_reached = factor if factor > max(streak.earlier_factor, streak.promised) else 0
        streak.promised = streak.just_reached or streak.promised


def rounded(points: float) -> int:
    """Halves go up."""
    return math.floor(points + 0.5)


def board_as_text(board: Iterable[Piece]) -> str:
    """With each image's properties, so that a change to their table leaves the episode as it was."""
    return json.dumps([[piece.id, piece.cell, piece.look.image, dict(piece.look.properties)] for piece in board])


def _board_from(text: str) -> Board:
    return tuple(Piece(number, cell, Look(properties, image)) for number, cell, image, properties in json.loads(text))


# The episodes that are played under one row of a trial list.


class Series:
    def __init__(self, number: int, terms: SeriesSettings) -> None:
        self.number, self.terms = number, terms
        self.episodes: list[Episode] = []
        self.minds: dict[int, Mind] = {}
        """By role, the bot that advises that player or is that player. They are made when first asked."""

    @property
    def bonus_episodes(self) -> list[Episode]:
        return [episode for episode in self.episodes if episode.deal.is_bonus]

    @property
    def extra_points(self) -> int:
        """For clearing all the bonus episodes."""
        bonus = self.terms.bonus
        is_won = bonus and 0 < bonus.boards == sum(episode.is_bonus_won for episode in self.episodes)
        return bonus.extra_points if bonus and is_won else 0

    def reward(self, role: int) -> int:
        """Without the factor."""
        return sum(episode.reward(role) for episode in self.episodes) + self.extra_points

    def factor(self, role: int) -> int:
        return self.episodes[-1].factor(role) if self.episodes else 1

    def has_another(self, in_bonus: bool) -> bool:
        """Whether an episode can follow those so far."""
        if in_bonus and self.terms.bonus:
            played = self.bonus_episodes
            return len(played) < self.terms.bonus.boards and all(episode.is_bonus_won for episode in played)
        return len(self.episodes) < self.terms.max_boards and max(self.factor(0), self.factor(1)) < 4

    @property
    def may_give_up(self) -> bool:
        return self.terms.give_up_at is not None and len(self.episodes) > self.terms.give_up_at
