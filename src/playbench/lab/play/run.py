"""A run: one player's or one pair's progress through a trial list."""

import secrets
import string
import time
from collections.abc import Iterator
from typing import Final

from playbench.core.chance import game_key
from playbench.core.errors import InputError
from playbench.hidden_rules.episode import Finish
from playbench.hidden_rules.java_random import STATES
from playbench.lab.plans.trial_list import TrialList
from playbench.lab.play.episode import Episode, Series, board_as_text
from playbench.lab.play.records import Attempt, Completion, Deal, Player, Record

_ID_LETTERS: Final = string.digits + string.ascii_uppercase


class Run:
    """A run's state, with the records and notices of the current change, which the store writes all or none of."""

    def __init__(self, run_id: str, trial_list: TrialList, seed: int, players: list[Player]) -> None:
        self.id, self.list, self.seed, self.players = run_id, trial_list, seed, players
        self.series = [Series(number, settings) for number, settings in enumerate(trial_list.series)]
        self.series_number = 0
        self.in_bonus = False
        self.latest: Episode | None = None
        self.added: list[Record] = []
        self.updated: list[Record] = []
        self.notices: list[tuple[str, str]] = []
        """A player's id and a message for their WebSocket."""
        self.seen: dict[int, object] = {}
        """By role, the `Episode.revision` that this process last sent them. It is not stored."""

    @property
    def is_over(self) -> bool:
        return self.series_number == len(self.series) or self.players[0].completion_mode != Completion.NORMAL

    @property
    def current(self) -> Series:
        """The current series, or the last once all are done."""
        return self.series[min(self.series_number, len(self.series) - 1)]

    @property
    def running(self) -> Episode | None:
        return self.latest if self.latest and not self.latest.deal.finish else None

    @property
    def can_activate_bonus(self) -> bool:
        bonus, finished = self.current.settings.bonus, len(self.current.episodes) - bool(self.running)
        if bonus is None or self.in_bonus or self.is_over or self.list.kind != "solo":
            return False
        return finished + 1 >= bonus.opens_at

    def episodes(self) -> Iterator[Episode]:
        return (episode for series in self.series for episode in series.episodes)

    def find(self, episode_id: str) -> Episode | None:
        if self.latest and self.latest.deal.id == episode_id:
            return self.latest
        return next((episode for episode in self.episodes() if episode.deal.id == episode_id), None)

    def reward(self, role: int) -> int:
        """Return the total reward, without the factors."""
        return sum(series.reward(role) for series in self.series)

    def goodness(self, role: int) -> float:
        """Return the Rule Game's score of a player's mastery, from the factors of their streaks."""
        if not self.series[0].settings.has_streaks:
            return 0.0
        return sum(factor for series in self.series if (factor := series.factor(role)) > 1) / (4 * len(self.series))

    def last_active(self, player: Player) -> float:
        moves = reversed(self.latest.attempts if self.latest else ())
        return max(player.active, next((attempt.at for attempt in moves if attempt.mover == player.role), 0))

    def note_activity(self, role: int, now: float) -> None:
        """Put off the player's time-out."""
        if not self.is_over:
            self.players[role].active = now
            self.updated.append(self.players[role])

    def arrive(self, episode: Episode, role: int, now: float) -> bool:
        """Note that a player has come to a board, and return whether it waited for them. It starts with the last."""
        deal = episode.deal
        if deal.finish or not deal.absent >> role & 1:
            return False
        deal.absent ^= 1 << role
        if not deal.absent:
            deal.started = now
        self.updated.append(deal)
        return True

    def place(self, deal: Deal) -> Episode:
        series = self.series[deal.series]
        self.latest = Episode(deal, series.settings, self.list.kind, series.episodes[-1] if series.episodes else None)
        series.episodes.append(self.latest)
        return self.latest

    def next_episode(self, now: float) -> Episode | None:
        """Return the running episode, or else deal a new one.

        A series ends only here, so that a bonus can follow its last episode.
        """
        while not self.is_over:
            if self.running or self.current.has_another(self.in_bonus):
                return self.running or self._deal(now)
            self._leave_series(now)
        return None

    def attempt(self, role: int, piece: int, bucket: int | None, now: float, reaction: float | None = None) -> Attempt:
        """Make an attempt in the running episode, on a piece that is on the board."""
        episode = self.running
        assert episode is not None
        episode.apply_attempt(episode.engine, piece, bucket)
        _, _, code, r_value = episode.engine.attempts[-1]
        advice = episode.advice_at(role, len(episode.attempts))
        followed = advice is not None and (piece, bucket) == (advice.piece, advice.bucket)
        attempt = Attempt(
            episode.deal.id, len(episode.attempts), now, role, piece, bucket, int(code), r_value, followed, reaction
        )
        episode.add(attempt)
        self.added.append(attempt)
        if finish := episode.finish_code():
            self._end(episode, finish, now)
        self.notify(1 - role, "READY DIS")
        return attempt

    def activate_bonus(self) -> None:
        if self.in_bonus:
            raise InputError("Bonus already activated in the current series")
        if not self.can_activate_bonus:
            raise InputError("Cannot activate bonus in the current series")
        self.in_bonus = True
        if episode := self.running:
            episode.deal.is_bonus = True
            self.updated.append(episode.deal)

    def give_up(self, role: int, now: float, is_always_allowed: bool = False) -> int:
        """Give up the series, and return its number. A repeat before the next episode gives up no other."""
        if self.latest and self.latest.deal.series < self.series_number < len(self.series):
            return self.latest.deal.series
        if self.is_over:
            raise InputError(f"Already finished all {len(self.series)} series")
        if not (self.current.may_give_up or (is_always_allowed and self.latest)):
            raise InputError("This series cannot be given up now")
        if episode := self.running:
            self._end(episode, Finish.GIVEN_UP, now)
        self._leave_series(now)
        self.notify(1 - role, "READY DIS")
        return self.series_number - 1

    def abandon(self, leaver: int, now: float) -> None:
        """End the run because a player left. Their partner gets a completion code of their own."""
        if episode := self.running:
            self._end(episode, Finish.ABANDONED, now)
        for player in self.players:
            player.completion_mode = int(Completion.WALKED_AWAY if player.role == leaver else Completion.ABANDONED)
            if player.role != leaver and not player.is_bot:
                player.completion_code = code_for_abandoned(now)
            self.updated.append(player)
            self.notify(player.role, "READY DIS")

    def notify(self, role: int, message: str) -> None:
        if role < len(self.players) and not self.players[role].is_bot:
            self.notices.append((self.players[role].id, message))

    def _deal(self, now: float) -> Episode:
        series, number = self.current, len(self.current.episodes)
        board, seed = series.settings.deal(game_key(self.seed, series.number) & STATES, number)
        name = f"{_stamp(now)}-{''.join(secrets.choice(_ID_LETTERS) for _ in range(6))}"
        mover = self._first_mover(series)
        deal = Deal(name, self.id, series.number, number, seed, board_as_text(board), mover, self.in_bonus, now)
        if self.list.kind == "adve":  # where one player can clear a whole board
            deal.absent = sum(1 << player.role for player in self.players if not player.is_bot)
        self.added.append(deal)
        episode = self.place(deal)
        if finish := episode.finish_code():
            self._end(episode, finish, now)
        return episode

    def _first_mover(self, series: Series) -> int:
        if series.episodes:
            return series.episodes[-1].turn if series.episodes[-1].attempts else 0
        if self.list.kind == "solo" or self.latest is None:
            return 0
        if self.list.kind == "coop":
            return series.number % 2
        before = self.series[self.latest.deal.series]
        return 1 - next((role for role in (0, 1) if before.factor(role) == 4), before.episodes[0].deal.first_mover)

    def _end(self, episode: Episode, finish: Finish, now: float) -> None:
        episode.deal.finish, episode.deal.ended = int(finish), now
        self.updated.append(episode.deal)

    def _leave_series(self, now: float) -> None:
        self.current.bots.clear()
        self.series_number, self.in_bonus = self.series_number + 1, False
        if self.is_over:
            code = _completion_code(now)
            for player in self.players:
                player.completion_code = code
                self.updated.append(player)


def code_for_abandoned(now: float) -> str:
    return f"{_completion_code(now)}-ab"


def _stamp(now: float) -> str:
    return time.strftime("%Y%m%d-%H%M%S", time.gmtime(now))


def _completion_code(now: float) -> str:
    """Make a code that holds nobody's id, since partners share theirs."""
    return f"{_stamp(now)}-{secrets.token_hex(4).upper()}"
