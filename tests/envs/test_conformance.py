"""The libraries' own checks, on every bundled game and on the kinds of game that none of them is."""

import warnings
from importlib import import_module
from inspect import signature

import gymnasium
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env

from playbench import Game
from playbench.envs import base, gymnasium_env, pettingzoo_env, pettingzoo_parallel_env
from playbench.loader.find_game import bundled_games


class Bazaar(Game):
    """A decision in setup, a joint one and a continuous one."""

    seats = 3

    def setup(self):
        self.stalls = [player.choose("stall", ["north", "south"]) for player in self.players]

    def play_round(self):
        bids = self.choose_together("bid", range(3), about=self.chance.roll(6))
        buyer = max(bids, key=bids.get)
        buyer.score += buyer.choose_within("price", {"gold": (0, 10), "haste": (-1, 1)})["gold"]

    def is_over(self):
        return self.round == 2


class Lottery(Game):
    """No decision at all."""

    def play_round(self):
        self.chance.pick(self.players).score = 1

    def is_over(self):
        return self.round == 1


class Market(Game):
    """Solo, with options that never recur."""

    seats = 1

    def play_round(self):
        self.players[0].score += self.players[0].choose("lot", [self.chance.random() for _ in range(3)])

    def is_over(self):
        return self.round == 3


GAMES = [*bundled_games(), Bazaar, Lottery, Market]
PROBE = 300


@pytest.mark.filterwarnings("ignore:Action mask is a single number")
@pytest.mark.parametrize("game", GAMES)
def test_both_libraries_accept_it(game, monkeypatch):
    """Gymnasium's checker compares seeded resets, and tries the render modes, only if the environment has a spec."""
    with warnings.catch_warnings(action="error"):
        table = pettingzoo_env(game, reward="score", probe=3 * PROBE)
    found = table._core.actions, table._core.observations, 0, table._core.turns
    monkeypatch.setattr(base, "_find_spaces", lambda *_: found)  # the checkers make many, and probing is slow
    checks = import_module("pettingzoo.test")
    checks.api_test(table, num_cycles=40)
    checks.seed_test(lambda: pettingzoo_env(game), num_cycles=30)
    with warnings.catch_warnings(action="error"):
        check_env(gymnasium.make(EnvSpec("Tested-v0", gymnasium_env, kwargs={"game": game})).unwrapped)


@pytest.mark.parametrize("game", GAMES)
def test_probing_finds_the_same_each_time(game):
    one, other = gymnasium_env(game, probe=30), pettingzoo_env(game, probe=30)
    assert (one.action_names, one.feature_names) == (other.action_names, other.feature_names)


def test_the_factories_take_the_same_options():
    one, other = (dict(signature(factory).parameters) for factory in (gymnasium_env, pettingzoo_env))
    assert {name: one[name] for name in one.keys() - {"seat", "bots"}} == other
    assert dict(signature(pettingzoo_parallel_env).parameters) == other


def test_games_at_different_stages_share_a_vector_environment():
    envs = gymnasium.vector.SyncVectorEnv([lambda: gymnasium_env("kuhn-poker", probe=PROBE)] * 4)
    _, info = envs.reset(seed=1)
    stages = set()
    for _ in range(20):
        *_, info = envs.step(envs.action_space.sample(tuple(info["action_mask"])))
        stages.add(tuple(view["decision"] is None for view in info["view"]))
    assert any(len(set(stage)) == 2 for stage in stages)
