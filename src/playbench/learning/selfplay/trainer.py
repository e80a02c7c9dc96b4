"""`Trainer`, which improves a network from the games that it has played, by proximal policy optimisation (PPO)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from playbench.bots.selfplay import kernel
from playbench.bots.selfplay.kernel import FIRST_FEATURE, MAX_ROWS
from playbench.bots.selfplay.learned import LearnedBot
from playbench.bots.selfplay.network import Network, aligned_zeros
from playbench.bots.selfplay.recording import Experience
from playbench.bots.selfplay.vectors import WIDTH
from playbench.learning.selfplay import gradient

H = {
    "lr": 2e-3,
    "lrend": 0.1,
    "ent": 0.06,
    "entend": 0.2,
    "k": 1.5,
    "kend": 4,
    "lead": 0.5,
    "epochs": 2,
    "mb": 512,
    "clip": 0.2,
    "vw": 1.0,
    "eps": 1e-4,
    "beta": 0.9,
    "wd": 0.3,
    "init": 0.06,
    "ema": 0.9,
    "barrier": 0.0,
    "big": 2.0,
    "dense": 1.0,
    "rivals": 0.2,
    "rspread": 2.0,
    "styled": 0.0,
    "spread": 3.0,
    "blocks": 250,
    "parts": 32,
}


class Rewards:
    """What the end of a game is worth to a seat: in part the win, and in part the lead, on a scale of about 1."""

    def __init__(self, plays_for_score: bool, is_contest: bool) -> None:
        self._plays_for_score = plays_for_score
        self._is_contest = is_contest
        self._moments: Any = None
        """The running mean, and mean square, of the share of the win, the lead and the length."""

    def follow(self, episodes: NDArray[Any]) -> None:
        outcomes = _outcomes(episodes)
        moments = np.array([outcomes.mean(axis=1), outcomes.std(axis=1)])
        self._moments = moments if self._moments is None else 0.8 * self._moments + 0.2 * moments

    def of(self, episodes: NDArray[Any]) -> Any:
        means, deviations = self._moments[:, :, None]
        _, lead, length = (_outcomes(episodes) - means) / (deviations + 1e-9 * np.abs(means) + 1e-12)
        if self._plays_for_score:
            return lead
        lead = np.clip(lead, -3, 3)
        if not self._is_contest and means[0] < 0.999:
            # Where nearly every game is lost alike, only lasting longer shows the way.
            lead = lead + (1 - means[0]) * np.where(episodes["share"] > 0, 1.5, np.clip(length, -3, 1.5))
        return (1 - H["lead"]) * 2 * (episodes["share"] - means[0]) + H["lead"] * lead


def _outcomes(episodes: NDArray[Any]) -> Any:
    return np.nan_to_num(np.array([episodes["share"], episodes["lead"], episodes["decisions"]])).clip(-1e12, 1e12)


class Trainer:
    def __init__(self, seed: int, rewards: Rewards, start: LearnedBot | None) -> None:
        self.rewards = rewards
        self.largest = np.zeros(MAX_ROWS, np.float32)
        self._random = np.random.default_rng(seed)
        self._keys = np.empty(0, np.uint32)
        self._weights, self._gradient, self._momenta, self._average = (
            aligned_zeros((MAX_ROWS, WIDTH), np.float32) for _ in range(4)
        )
        self._squares = np.zeros((MAX_ROWS, 2))
        self._touched = np.zeros(MAX_ROWS, np.bool_)
        self._space = aligned_zeros(1, kernel.WORKSPACE)
        self._slopes = aligned_zeros((3, WIDTH), np.float32)
        self._updates = 0
        self._is_new = start is None
        if start is None:
            self._weights[: 2 * WIDTH] = self._random.normal(0, WIDTH**-0.5, (2 * WIDTH, WIDTH))
            self._weights[kernel.OPTION_HEAD] = self._random.normal(0, 0.1, WIDTH)
            self.largest[:FIRST_FEATURE] = 1
        else:
            self._keys = start.keys
            self._weights[: self._rows], self.largest[: self._rows] = start.network.weights, start.largest
        self._average[: self._rows] = self._weights[: self._rows]

    @property
    def _rows(self) -> int:
        return FIRST_FEATURE + len(self._keys)

    def network(self) -> Network:
        return Network(self._keys, self._weights[: self._rows].copy())

    def average(self) -> Network:
        return Network(self._keys, self._average[: self._rows].copy())

    def admit(self, experience: Experience) -> None:
        keys, counts = np.unique(experience.unknown, return_counts=True)
        wanted = ~np.isin(keys, self._keys) & (counts >= max(3, len(experience.steps) // 3000))
        commonest = keys[wanted][np.argsort(-counts[wanted], kind="stable")]
        self._keys = np.concatenate([self._keys, commonest[: MAX_ROWS - self._rows]])

    def learn(self, experience: Experience, progress: float) -> None:
        steps, features = experience.steps, experience.features
        self.admit(experience)
        if not len(steps):
            return
        rows = self._rows
        was_met = self.largest[:rows] > 0
        gradient.measure(np.ascontiguousarray(steps[:: 1 if self._updates < 5 else 4]), features, self.largest)
        largest = self.largest[:rows]
        scales = np.where(largest > H["big"], H["big"] / np.maximum(largest, 1), 1.0) * (largest > 0)
        scales[: 2 * WIDTH] = H["dense"]
        if self._is_new and self._updates < 3:
            new = np.flatnonzero(~was_met & (largest > 0))
            self._weights[new] = self._random.normal(0, H["init"], (len(new), WIDTH)) * scales[new, None]
        lam = max(0.3, 1 - (H["k"] + (H["kend"] - H["k"]) * progress) * len(experience.episodes) / len(steps))
        errors = np.empty(len(steps))
        self.rewards.follow(experience.episodes)
        gradient.estimate_advantages(steps, self.rewards.of(experience.episodes), lam, errors)
        advantages = (errors - errors.mean()) / (errors.std() + 1e-9)
        rate = H["lr"] * (1 - (1 - H["lrend"]) * progress)
        entropy = H["ent"] * (1 - (1 - H["entend"]) * progress)
        for _ in range(int(H["epochs"])):
            for chosen in np.array_split(
                self._random.permutation(len(steps)), min(max(1, len(steps) // int(H["mb"])), int(H["parts"]))
            ):
                gradient.add_gradients(
                    self._weights,
                    self._gradient,
                    self._touched,
                    features,
                    steps,
                    advantages,
                    errors,
                    chosen,
                    entropy,
                    H["clip"],
                    H["vw"],
                    H["barrier"] * (1 - progress),
                    self._space,
                    self._slopes,
                )
                gradient.adam(
                    self._weights,
                    self._gradient,
                    self._touched,
                    self._momenta,
                    self._squares,
                    scales,
                    len(chosen),
                    rate,
                    H["eps"],
                    H["beta"],
                    H["wd"],
                )
        self._updates += 1
        self._average[:rows] += (self._weights[:rows] - self._average[:rows]) * np.float32(
            max(1 - H["ema"], 1 / self._updates)
        )
