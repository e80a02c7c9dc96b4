"""The parallel environment, for games whose players all move together."""

import warnings
from importlib import import_module

import pytest
from pettingzoo.utils.conversions import aec_to_parallel

from playbench import Game, IllegalChoiceError, InputError
from playbench.envs import pettingzoo_env, pettingzoo_parallel_env

THROWS = ["rock", "paper", "scissors"]


class Throws(Game):
    def play_round(self):
        throws = self.choose_together("throw", THROWS)
        for player, throw in throws.items():
            player.score += THROWS[THROWS.index(throw) - 1] == throws[self.player_after(player)]

    def is_over(self):
        return self.round == 3


class KnockOut(Game):
    """The lowest bid is out. Options differ, and the survivor takes a last turn alone."""

    seats = 3

    def play_round(self):
        bids = self.choose_together("bid", lambda player: range(player.seat, player.seat + 3))
        self.players.remove(min(self.chance.shuffled(bids), key=bids.get))

    def is_over(self):
        return len(self.players) == 1

    def finish(self):
        self.players[0].choose("bow", ["low", "deep"])


class Baskets(Game):
    """A choice of several, which takes some more picks than others."""

    def play_round(self):
        for player, basket in self.choose_several_together("pick", [1, 2, 3, 4], at_most=3).items():
            player.score += sum(basket) % 5

    def is_over(self):
        return self.round == 2


@pytest.mark.parametrize("game", [Throws, KnockOut, Baskets])
def test_pettingzoo_accepts_it(game):
    checks = import_module("pettingzoo.test")
    with warnings.catch_warnings(action="error"):
        env = pettingzoo_parallel_env(game, probe=100)
        checks.parallel_api_test(env)
    checks.parallel_seed_test(lambda: pettingzoo_parallel_env(game, probe=100))
    observations, _ = env.reset()
    assert all(seen in env.observation_space(agent) for agent, seen in observations.items())


@pytest.mark.parametrize("make", [pettingzoo_parallel_env, lambda *a, **k: aec_to_parallel(pettingzoo_env(*a, **k))])
def test_a_step_is_everyones_move(make):
    env = make(Throws, reward="score", probe=50)
    rock, paper, scissors = (env.unwrapped.action_names.index(f"throw: {throw}") for throw in THROWS)
    env.reset(seed=1)
    steps = [env.step({"player_0": rock, "player_1": other}) for other in (paper, scissors, rock)]
    assert [list(step[1].values()) for step in steps] == [[0, 1], [1, 0], [0, 0]]
    assert ([step[2]["player_1"] for step in steps], env.agents) == ([False, False, True], [])


def test_only_a_game_that_always_asks_everyone_once_converts_from_aec():
    games = Throws, KnockOut, Baskets, "pig"
    assert [pettingzoo_env(game, probe=50).metadata["is_parallelizable"] for game in games] == [True, *[False] * 3]


def test_an_agent_that_is_out_waits_for_the_end():
    env = pettingzoo_parallel_env(KnockOut, probe=200, render_mode="ansi")
    bid = [env.action_names.index(f"bid: {number}") for number in range(5)]
    env.reset(seed=1)
    seen, *_ = env.step({"player_0": bid[0], "player_1": bid[1], "player_2": bid[2]})
    assert (len(env.agents), seen["player_0"]["action_mask"].nonzero()[0].tolist()) == (3, [0])
    env.step({"player_1": bid[3], "player_2": bid[2]})
    assert env.render().startswith("round: 2")
    _, rewards, *_ = env.step({"player_0": 0, "player_1": env.action_names.index("bow: low")})
    assert rewards == {"player_0": 0, "player_1": 1, "player_2": 0}


def test_bad_actions():
    env = pettingzoo_parallel_env(KnockOut, probe=200)
    zeros = dict.fromkeys(env.possible_agents, env.action_names.index("bid: 0"))
    with pytest.raises(InputError, match="Call reset"):
        env.step(zeros)
    env.reset(seed=1)
    for actions in ({"player_0": 0}, zeros | {"player_7": 0}, [0, 0, 0]):
        with pytest.raises(InputError, match="an action for each of"):
            env.step(actions)
    with pytest.raises(IllegalChoiceError):
        env.step(zeros | {"player_2": 99})
    _, rewards, terminations, _, infos = env.step(zeros)
    assert (list(rewards.values()), all(terminations.values())) == ([0, -1, -1], True)
    assert [info["illegal"] for info in infos.values()] == [False, True, True]


def test_a_game_with_turns_is_refused():
    with pytest.raises(InputError, match=r"pig has no parallel environment.* seat 0 is asked 'risk' alone"):
        pettingzoo_parallel_env("pig", probe=20)
