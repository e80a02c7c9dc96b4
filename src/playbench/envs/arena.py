"""What both kinds of environment share: one game after another, in actions, observations and rewards."""

import json
import secrets
from collections import UserDict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playbench.core.errors import EndlessGameError, InputError, nearest
from playbench.core.match import Match
from playbench.core.rules import Rules
from playbench.core.scoring import verdict
from playbench.envs.actions import Actions
from playbench.envs.observations import Observations, View, decision_in
from playbench.envs.probing import probe
from playbench.playtest.job import Job

REWARDS = ["win", "score"]
RENDER_MODES = ["ansi"]


@dataclass(frozen=True)
class Settings:
    """The arguments that both factories have, beyond those of a job."""

    reward: str
    illegal_reward: float
    history: int
    max_options: int | None
    probe: int
    render_mode: str | None

    def __post_init__(self) -> None:
        if self.reward not in REWARDS:
            raise InputError(f"There is no reward {self.reward!r}. {nearest(str(self.reward), REWARDS)}")
        if self.render_mode not in (None, *RENDER_MODES):
            raise InputError(f"render_mode must be 'ansi' or None, not {self.render_mode!r}.")
        wholes = [("history", self.history, 0), ("max_options", self.max_options or 0, 0), ("probe", self.probe, 1)]
        for name, value, least in wholes:
            if not isinstance(value, int) or value < least:
                raise InputError(f"{name} must be a whole number from {least} up, not {value!r}.")


class Arena:
    _offender: int | None
    """The seat that ended the game with a masked-out action."""

    def __init__(self, job: Job, settings: Settings) -> None:
        self._job = job
        self._rules = job.rules()
        self._settings = settings
        self.actions, self.observations = _spaces_of(job, self._rules, settings)
        self.mask_key = "entries_in_use" if self.actions.are_continuous else "action_mask"
        """Both libraries hand an `action_mask` to the space's `sample`, and a box refuses one."""
        self._seed = secrets.randbits(63)
        self.index = -1
        self._begin(None)

    def reset(self, seed: int | None) -> None:
        """Begin game 0 of `seed`, or without one the next game of the last seed."""
        self._seed, self.index = (self._seed, self.index + 1) if seed is None else (int(seed), 0)
        self._begin(self._job.match(self._rules, self._seed, self.index))

    @property
    def terminated(self) -> bool:
        return self._offender is not None or self.match.is_over

    @property
    def is_done(self) -> bool:
        return self.terminated or self.truncated

    @property
    def match(self) -> Match:
        if self._match is None:
            raise InputError("No game has begun. Call reset() first.")
        return self._match

    def deciding(self) -> list[int]:
        """The seats that have a decision to make."""
        return [] if self.is_done else [decision.seat for decision in self.match._open()]

    def act(self, seat: int, action: Any) -> None:
        """Answer `seat`'s decision. A masked-out action ends the game."""
        self._views.clear()
        if self.is_done:
            return
        decision = self.match._decision_of(seat)
        if self.actions.allows(decision, action):
            self.answer(seat, self.actions.choice(decision, action))
        else:
            self._offender = seat

    def answer(self, seat: int, choice: Any) -> None:
        self._views.clear()
        try:
            self.match.answer(seat, choice)
        except EndlessGameError:
            self.truncated = True

    def collect(self, seat: int) -> float:
        """The reward that `seat` has earned since it last collected."""
        earned = self._earned(seat)
        reward = earned - self._collected.get(seat, 0.0)
        self._collected[seat] = earned
        return reward

    def view(self, seat: int) -> View:
        if seat not in self._views:
            self._views[seat] = self.match.view(seat, picture=False)
        return self._views[seat]

    def observe(self, seat: int) -> NDArray[np.float32]:
        return self.observations.of(seat, self.view(seat))

    def mask(self, seat: int) -> NDArray[np.int8]:
        """Once the game is done action 0 is allowed, because learners cannot sample from an empty mask."""
        mask = self.actions.mask(None if self.terminated else decision_in(self.view(seat)))
        mask[0] |= self.is_done and not mask.any()
        return mask

    def info(self, seat: int) -> dict[str, Any]:
        # The view is no dict, as a vector environment would try to merge its keys with those of other games.
        view = UserDict(self.view(seat))
        return {"view": view, self.mask_key: self.mask(seat), "seat": seat, "illegal": seat == self._offender}

    def render(self, seat: int) -> str | None:
        if self._settings.render_mode is None:
            return None
        view = self.view(seat)
        return view.get("text") or "\n".join(f"{key}: {json.dumps(view[key])}" for key in ("round", "table", "players"))

    def _begin(self, match: Match | None) -> None:
        self._match = match
        self._views: dict[int, View] = {}
        self._collected: dict[int, float] = {}
        self._offender = None
        self.truncated = False

    def _earned(self, seat: int) -> float:
        game = self.match._game
        penalty = self._settings.illegal_reward if seat == self._offender else 0.0
        if self._settings.reward == "score":
            return penalty + float(game._seated[seat].score) * (-1 if game.lowest_wins else 1)
        winners, sides = verdict(game) if self.match.is_over else (0, 0)
        return penalty + (1 / sides if winners >> seat & 1 else 0.0)


def _spaces_of(job: Job, rules: Rules, settings: Settings) -> tuple[Actions, Observations]:
    found = probe(job, rules, settings.probe)
    actions = Actions(found.games, settings.max_options)
    return actions, Observations(found.views, actions, settings.history)
