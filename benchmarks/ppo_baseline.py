"""sb3-contrib's `MaskablePPO` with its default settings, learning by self-play on our PettingZoo environment."""

import time
from copy import deepcopy

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback

from playbench.envs import gymnasium_env, pettingzoo_env


class AgainstSnapshots(gymnasium.Env):
    """One seat of a PettingZoo game, each in turn. Snapshots of the learner, from the later half, hold the others.

    A decision with a single option is made for the agent, as it is for `selfplay`.
    """

    def __init__(self, game: str) -> None:
        self.table = pettingzoo_env(game)
        agent = self.table.possible_agents[0]
        self.observation_space = self.table.observation_space(agent)["observation"]
        self.action_space = self.table.action_space(agent)
        self.snapshots = []
        self.games = 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.table.reset(seed=seed)
        self.games += 1
        agents, recent = self.table.possible_agents, self.snapshots[len(self.snapshots) // 2 :]
        self.learner = agents[self.games % len(agents)]
        self.rivals = {agent: recent[self.np_random.integers(len(recent))] for agent in agents}
        return self.play_on()[0], {}

    def step(self, action):
        self.table.step(action)
        return *self.play_on(), {}

    def action_masks(self):
        return self.mask

    def play_on(self):
        """Play until the learner has a choice or the game is over. Return its observation, reward and two flags."""
        table, learner = self.table, self.learner
        while not (table.terminations[learner] or table.truncations[learner]):
            seen = table.observe(agent := table.agent_selection)
            self.mask = seen["action_mask"].astype(bool)
            if self.mask.sum() == 1:
                table.step(self.mask.argmax())
            elif agent == learner:
                return seen["observation"], 0.0, False, False
            else:
                table.step(self.sample(self.rivals[agent], seen["observation"]))
        last = table.observe(learner)["observation"]
        return last, table.rewards[learner], table.terminations[learner], table.truncations[learner]

    def sample(self, rival, observation) -> int:
        """Return an action drawn by a snapshot's probabilities. The library's `predict` would cost far more."""
        logits = rival(torch.from_numpy(observation)).numpy()
        return int(np.where(self.mask, logits + self.np_random.gumbel(size=len(logits)), -np.inf).argmax())


class SnapshotsUntil(BaseCallback):
    """Takes a snapshot after each update, and stops after the first update that ends beyond a CPU time."""

    def __init__(self, env: AgainstSnapshots, deadline: float) -> None:
        super().__init__()
        self.env, self.deadline, self.has_time = env, deadline, True

    def _on_rollout_start(self) -> None:
        self.env.snapshots.append(snapshot(self.model))
        self.has_time = time.process_time() < self.deadline or not self.model.num_timesteps

    def _on_step(self) -> bool:
        return self.has_time


def snapshot(model: MaskablePPO) -> torch.nn.Module:
    """Return a copy of the layers that turn an observation into the actions' logits."""
    layers = torch.nn.Sequential(model.policy.mlp_extractor.policy_net, model.policy.action_net)
    return deepcopy(layers).requires_grad_(False)


def learn(game: str, seed: int, cpu_seconds: float) -> tuple[MaskablePPO, float]:
    """Return a model that has learned for at least so long, on one thread, and the CPU seconds that it did take."""
    torch.set_num_threads(1)
    env = AgainstSnapshots(game)
    model = MaskablePPO("MlpPolicy", env, seed=seed, device="cpu")
    env.snapshots.append(snapshot(model))
    began = time.process_time()
    model.learn(10**12, callback=SnapshotsUntil(env, began + cpu_seconds))
    return model, time.process_time() - began


def wins(model: MaskablePPO, game: str, rival: str, seed: int, games: int) -> float:
    """Return how many games it wins against a table of one rival, in each seat by turns, taking its best action."""
    env, total = gymnasium_env(game, seat=None, bots=rival), 0.0
    for index in range(games):
        (observation, _), is_over = env.reset(seed=None if index else seed), False
        while not is_over:
            action, _ = model.predict(observation, action_masks=env.action_masks(), deterministic=True)
            observation, reward, terminated, truncated, _ = env.step(int(action))
            total, is_over = total + reward, terminated or truncated
    return total
