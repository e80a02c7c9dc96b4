"""The PettingZoo parallel environment: every seat is an agent, and they all act at once."""

from collections.abc import Mapping
from typing import Any

from pettingzoo import ParallelEnv

from playbench.core.errors import InputError
from playbench.core.serialize import SPECTATOR
from playbench.envs.agents import SeatsAsAgents
from playbench.envs.base import EnvSettings
from playbench.loader.job import Job

ByAgent = dict[str, Any]


class SimultaneousEnv(SeatsAsAgents, ParallelEnv):  # type: ignore[misc]  # PettingZoo ships no types
    """A game with PettingZoo's usual parallel interface. `pettingzoo_parallel_env` makes one."""

    def __init__(self, job: Job, settings: EnvSettings) -> None:
        super().__init__(job, settings)
        if lone := self._core.turns.lone_decision:
            raise InputError(
                f"{job.source.name} has no parallel environment, as its players do not all move together: seat "
                f"{lone.seat} is asked {lone.name!r} alone. Use pettingzoo_env, or ask with choose_together."
            )

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[ByAgent, ByAgent]:
        self._core.reset(seed)
        self.agents = self.possible_agents.copy()
        return self._observations_and_infos()

    def step(self, actions: Mapping[str, Any]) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        """Act for all the agents. The action of one that has nothing to decide is ignored, and may be left out."""
        self._require_game()
        core = self._core
        deciding = [self.possible_agents[seat] for seat in core.deciding()]
        if not isinstance(actions, Mapping) or not set(deciding) <= set(actions) <= set(self.agents):
            raise InputError(f"step() takes a dict with an action for each of {deciding}, not {actions!r}.")
        core.act_together({self._seats[agent]: actions[agent] for agent in deciding})
        observations, infos = self._observations_and_infos()
        rewards = {agent: core.collect(seat) for agent, seat in self._seats.items()}
        terminations, truncations = (dict.fromkeys(self.agents, end) for end in (core.terminated, core.truncated))
        if core.is_done:
            self.agents = []
        return observations, rewards, terminations, truncations, infos

    def render(self) -> str | None:
        """Return the table as a spectator sees it, since no one agent is acting."""
        return self._core.render(SPECTATOR)

    def _observations_and_infos(self) -> tuple[ByAgent, ByAgent]:
        core, observations, infos = self._core, {}, {}
        for agent, seat in self._seats.items():
            info = infos[agent] = core.info(seat)
            mask = info[core.mask_key]
            mask[0] |= not mask.any()  # an agent that waits must still have something to sample
            observations[agent] = {"observation": core.observe(seat), core.mask_key: mask.copy()}
        return observations, infos
