"""The PettingZoo environment: every seat is an agent, and they act one at a time."""

from typing import Any

from pettingzoo import AECEnv

from playbench.envs.agents import SeatsAsAgents


class AecEnv(SeatsAsAgents, AECEnv):  # type: ignore[misc]  # PettingZoo ships no types
    """A game with PettingZoo's usual AEC interface. `pettingzoo_env` makes one."""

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
        self._require_game()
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

    def _select(self) -> None:
        """Select the next agent. Views are costly, so only those who are about to act, or to leave, get an info."""
        deciding = self._core.deciding()
        self.agent_selection: str = self.possible_agents[deciding[0] if deciding else 0]
        self.infos = {
            agent: self._core.info(seat) if agent == self.agent_selection or not deciding else {}
            for agent, seat in self._seats.items()
        }
