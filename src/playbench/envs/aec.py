"""The PettingZoo environment: every seat is an agent, and they act one at a time."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from playbench.core.errors import InputError
from playbench.envs.base import RENDER_MODES, EnvCore, EnvSettings
from playbench.loader.job import Job


class AecEnv(AECEnv):  # type: ignore[misc]  # PettingZoo ships no types
    """A game as a PettingZoo AEC environment. `pettingzoo_env` makes one."""

    def __init__(self, job: Job, settings: EnvSettings) -> None:
        super().__init__()
        self._core = EnvCore(job, settings)
        self._seats = {f"player_{seat}": seat for seat in range(job.players)}
        self.metadata = {"name": job.source.name, "render_modes": RENDER_MODES, "is_parallelizable": False}
        self.render_mode = settings.render_mode
        self.possible_agents = list(self._seats)
        self.agents: list[str] = []
        self.action_spaces = {agent: self._core.actions.space() for agent in self._seats}
        self.observation_spaces = {agent: self._new_observation_space() for agent in self._seats}
        self.action_names = self._core.actions.names
        self.feature_names = self._core.observations.names

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._core.reset(seed)
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._select()

    def step(self, action: Any) -> None:
        """Act for the selected agent. If the game ended with no decision, one step with any action reports it."""
        if not self.agents:
            raise InputError("No game is going on. Call reset() to begin one.")
        core, agent = self._core, self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        core.act(self._seats[agent], action)
        self.rewards = {other: core.collect(seat) for other, seat in self._seats.items()}
        self._cumulative_rewards[agent] = 0.0
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(self.agents, core.terminated)
        self.truncations = dict.fromkeys(self.agents, core.truncated)
        self._select()

    def observe(self, agent: str) -> dict[str, Any]:
        core, seat = self._core, self._seats[agent]
        return {"observation": core.observe(seat), core.mask_key: core.mask(seat)}

    def render(self) -> str | None:
        return self._core.render(self._seats[self.agent_selection])

    def close(self) -> None:
        """Do nothing. PettingZoo wants this method of every environment that renders."""

    def _select(self) -> None:
        """Select the next agent. Views are costly, so only those who are about to act, or to leave, get an info."""
        deciding = self._core.deciding()
        self.agent_selection: str = self.possible_agents[deciding[0] if deciding else 0]
        self.infos = {
            agent: self._core.info(seat) if agent == self.agent_selection or not deciding else {}
            for agent, seat in self._seats.items()
        }

    def _new_observation_space(self) -> spaces.Dict:
        mask = spaces.Box(0, 1, (len(self._core.actions.names),), np.int8)
        return spaces.Dict({"observation": self._core.observations.space(), self._core.mask_key: mask})
