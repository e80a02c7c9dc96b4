"""The libraries' own checks, on every bundled game and on the kinds of game that none of them is."""

import gymnasium
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

from playbench import Game
from playbench.envs import gymnasium_env, pettingzoo_env
from playbench.playtest.sources import bundled_games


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


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("game", GAMES)
def test_gymnasium_accepts_it(game):
    """The checker compares seeded resets, and tries the render modes, only if the environment has a spec."""
    spec = EnvSpec("Tested-v0", gymnasium_env, kwargs={"game": game, "probe": PROBE})
    check_env(gymnasium.make(spec).unwrapped)


@pytest.mark.filterwarnings("ignore:Action mask is a single number")
@pytest.mark.parametrize("game", GAMES)
def test_pettingzoo_accepts_it(game):
    api_test(pettingzoo_env(game, reward="score", probe=3 * PROBE), num_cycles=40)
    seed_test(lambda: pettingzoo_env(game, probe=PROBE), num_cycles=30)


def test_games_at_different_stages_share_a_vector_environment():
    envs = gymnasium.vector.SyncVectorEnv([lambda: gymnasium_env("kuhn-poker", probe=PROBE)] * 4)
    _, info = envs.reset(seed=1)
    stages = set()
    for _ in range(20):
        *_, info = envs.step(envs.action_space.sample(tuple(info["action_mask"])))
        stages.add(tuple(view["decision"] is None for view in info["view"]))
    assert any(len(set(stage)) == 2 for stage in stages)
