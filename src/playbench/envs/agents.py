"""What both PettingZoo environments share: an agent for each seat, with its spaces."""

from typing import Any

import numpy as np
from gymnasium import spaces

from playbench.core.errors import InputError
from playbench.envs.base import RENDER_MODES, EnvCore, EnvSettings
from playbench.loader.job import Job


class SeatsAsAgents:
    """The agents `player_0`, `player_1` and so on, and the attributes that PettingZoo expects about them."""

    def __init__(self, job: Job, settings: EnvSettings) -> None:
        super().__init__()
        self._core = EnvCore(job, settings)
        self._seats = {f"player_{seat}": seat for seat in range(job.players)}
        self.metadata = {
            "name": job.source.name,
            "render_modes": RENDER_MODES,
            "is_parallelizable": self._core.turns.are_cyclic,
        }
        self.render_mode = settings.render_mode
        self.possible_agents = list(self._seats)
        self.agents: list[str] = []
        self.action_spaces = {agent: self._core.actions.space() for agent in self._seats}
        self.observation_spaces = {agent: self._new_observation_space() for agent in self._seats}
        self.action_names: list[str] = self._core.actions.names
        """What each action means, such as `square: b2`."""
        self.feature_names: list[str] = self._core.observations.names
        """What each entry of an observation holds, such as `table.at_stake`."""

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def close(self) -> None:
        """Do nothing, as there is nothing to release. PettingZoo requires this method."""

    def _require_game(self) -> None:
        if not self.agents:
            raise InputError("No game is going on. Call reset() to begin one.")

    def _new_observation_space(self) -> spaces.Dict:
        mask = spaces.Box(0, 1, (len(self._core.actions.names),), np.int8)
        return spaces.Dict({"observation": self._core.observations.space(), self._core.mask_key: mask})
