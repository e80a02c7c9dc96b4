"""What both kinds of environment share: one game after another, as actions, observations and rewards."""

import json
import secrets
from collections import UserDict
from collections.abc import Callable
from copy import copy, deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from gymnasium import Env
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray

from playbench.core.errors import EndlessGameError, InputError, nearest
from playbench.core.factory import GameFactory
from playbench.core.game import winners_of
from playbench.core.match import MatchState, visible_history
from playbench.envs.spaces import Actions, Observations, Turns, View, decision_in, probe, signed_scores
from playbench.loader.job import Job

_UNKNOWN = -1
"""Gymnasium's `np_random_seed` for a generator that was assigned."""

_REWARDS = ["win", "score"]
RENDER_MODES = ["ansi"]


@dataclass(frozen=True)
class EnvSettings:
    """The arguments that both factories have, beyond those of a job."""

    reward: str
    illegal_reward: float | None
    history: int
    max_options: int | None
    probe: int
    render_mode: str | None

    def __post_init__(self) -> None:
        if self.reward not in _REWARDS:
            raise InputError(f"There is no reward {self.reward!r}. {nearest(str(self.reward), _REWARDS)}")
        if self.render_mode not in (None, *RENDER_MODES):
            raise InputError(f"render_mode must be 'ansi' or None, not {self.render_mode!r}.")
        wholes = [("history", self.history, 0), ("max_options", self.max_options or 0, 0), ("probe", self.probe, 1)]
        for name, value, minimum in wholes:
            if not isinstance(value, int) or value < minimum:
                raise InputError(f"{name} must be a whole number from {minimum} up, not {value!r}.")


class RawView(UserDict[str, Any]):
    """A seat's view, whose whole history is written out only if it is read.

    It is no dict, as a vector environment would try to merge its keys with those of other games.
    """

    read_history: Callable[[], list[dict[str, Any]]] | None = None

    @property
    def data(self) -> View:
        view: View = vars(self)["data"]
        if self.read_history:
            view["history"], self.read_history = self.read_history(), None
        return view

    @data.setter
    def data(self, view: View) -> None:
        vars(self).update(data=view, read_history=None)

    def __getitem__(self, key: str) -> Any:
        return (self.data if key == "history" else vars(self)["data"])[key]

    def __contains__(self, key: object) -> bool:
        return key in vars(self)["data"]

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = type(self)(deepcopy(vars(self)["data"], memo))
        twin.read_history = self.read_history
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.data,)


class EnvCore:
    """Plays one game after another, and turns it into actions, observations and rewards."""

    _offenders: list[int]
    """The seats that ended the game with a masked-out action."""

    def __init__(self, job: Job, settings: EnvSettings) -> None:
        self._job = job
        self._factory = job.factory()
        self._settings = settings
        self.actions, self.observations, largest_loss, self.turns = _find_spaces(job, self._factory, settings)
        at_stake = largest_loss if settings.reward == "score" else 0.0
        self._illegal_reward = -1 - 2 * at_stake if settings.illegal_reward is None else settings.illegal_reward
        """By default it is worse than playing on, or a learner would give up to cut its losses."""
        self.mask_key = "entries_in_use" if self.actions.are_continuous else "action_mask"
        """Both libraries hand an `action_mask` to the space's `sample`, and a box refuses one."""
        self._seed, self._index = secrets.randbits(63), -1
        self._begin(None)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Return a copy that plays on just as this one would. It shares the rules, which never change."""
        twin = copy(self)
        twin._views, twin._collected = {}, self._collected.copy()
        if self._match is not None:
            memo |= {id(shared): shared for shared in (self._factory, *self._factory.snapshots.shared)}
            twin._match = self._match.copy({key: deepcopy(bot, memo) for key, bot in self._match.advisers.items()})
        return twin

    def reset(self, seed: int | None) -> None:
        """Begin game 0 of `seed`, or without one the next game of the last seed."""
        self._seed, self._index = (self._seed, self._index + 1) if seed is None else (int(seed), 0)
        self._begin(self._job.match(self._factory, self._seed, self._index))

    @property
    def terminated(self) -> bool:
        return bool(self._offenders) or self.match.is_over

    @property
    def is_done(self) -> bool:
        return self.terminated or self.truncated

    @property
    def match(self) -> MatchState:
        if self._match is None:
            raise InputError("No game has begun. Call reset() first.")
        return self._match

    def deciding(self) -> list[int]:
        """Return the seats that have a decision to make."""
        return [] if self.is_done else [decision.seat for decision in self.match.open_decisions()]

    def act(self, seat: int, action: Any) -> None:
        """Answer `seat`'s decision. A masked-out action ends the game."""
        self.act_together({seat: action})

    def act_together(self, actions: dict[int, Any]) -> None:
        """Answer the decisions of several seats, or none of them if any action is masked out."""
        self._views.clear()
        if self.is_done:
            return
        decisions = {seat: self.match.decision_of(seat) for seat in actions}
        self._offenders = [seat for seat in actions if not self.actions.allows(decisions[seat], actions[seat])]
        for seat, decision in decisions.items():
            if not self.is_done:
                self.answer(seat, self.actions.choice(decision, actions[seat]))

    def answer(self, seat: int, choice: Any) -> None:
        self._views.clear()
        try:
            self.match.answer(seat, choice)
        except EndlessGameError:
            self.truncated = True

    def collect(self, seat: int) -> float:
        """Return the reward that `seat` has earned since it last collected."""
        earned = self._earned(seat)
        reward = earned - self._collected.get(seat, 0.0)
        self._collected[seat] = earned
        return reward

    def view(self, seat: int) -> View:
        """Return the seat's view, with only as much history as is observed."""
        if seat not in self._views:
            self._views[seat] = self.match.view(seat, picture=False, history=self._settings.history)
        return self._views[seat]

    def observe(self, seat: int) -> NDArray[np.float32]:
        return self.observations.of(seat, self.view(seat))

    def mask(self, seat: int) -> NDArray[np.int8]:
        """Return the action mask. Once the game is done it allows action 0, as learners cannot sample from nothing."""
        mask = self.actions.mask(None if self.terminated else decision_in(self.view(seat)))
        mask[0] |= self.is_done and not mask.any()
        return mask

    def info(self, seat: int) -> dict[str, Any]:
        view = RawView(self.view(seat))
        view.read_history = partial(visible_history, self.match.history, seat)
        return {"view": view, self.mask_key: self.mask(seat), "seat": seat, "illegal": seat in self._offenders}

    def render(self, seat: int) -> str | None:
        if self._settings.render_mode is None:
            return None
        view = self.view(seat)
        return view.get("text") or "\n".join(f"{key}: {json.dumps(view[key])}" for key in ("round", "table", "players"))

    def _begin(self, match: MatchState | None) -> None:
        self._match = match
        self._views: dict[int, View] = {}
        self._collected: dict[int, float] = {}
        self._offenders = []
        self.truncated = False

    def _earned(self, seat: int) -> float:
        game = self.match.game
        penalty = self._illegal_reward if seat in self._offenders else 0.0
        if self._settings.reward == "score":
            return penalty + signed_scores(game)[seat]
        winners, sides = winners_of(game) if self.match.is_over else (0, 0)
        return penalty + (1 / sides if winners >> seat & 1 else 0.0)


def _find_spaces(job: Job, factory: GameFactory, settings: EnvSettings) -> tuple[Actions, Observations, float, Turns]:
    """Return the spaces that random play shows a game to need, the most that a seat lost in it, and its turns."""
    found = probe(job, factory, settings.probe)
    actions = Actions(found.games, settings.max_options)
    return actions, Observations(found, actions, settings.history), found.largest_loss, found.turns


def next_seed(env: Env[Any, Any] | VectorEnv[Any, Any, Any], last_used: np.random.Generator | None) -> int | None:
    """Return the seed for a reset, or None to go on to the next game of the last seed.

    A generator that Gymnasium made stands for its seed, so that the games are those of a run. One that was
    assigned is drawn from at each reset.
    """
    if env.np_random_seed == _UNKNOWN:
        return int(env.np_random.integers(1 << 62))
    return None if env.np_random is last_used else env.np_random_seed
