import copy
import random
import subprocess
import sys
from collections import defaultdict

import numpy as np
import pytest

import playbench
from playbench import Game, InputError, param
from playbench.envs import gymnasium_env, hidden_rules_env, hidden_rules_vector_env, pettingzoo_env


class Claims(Game):
    """Each claims some points, twice."""

    seats = range(1, 5)
    teams: list[int] = param([])

    def setup(self):
        for player, team in zip(self.players, self.teams, strict=False):
            player.team = team

    def play_round(self):
        for player in self.players:
            player.score += player.choose("claim", [0, 1, 2])

    def is_over(self):
        return self.round == 2


@Claims.strategy
def always(game, me, points=0):
    return points


class Modesty(Claims):
    lowest_wins = True


class Together(Claims):
    def is_won(self):
        return self.players[0].score > 0


class Onlooker(Claims):
    def play_round(self):
        self.players[1].score -= self.players[1].choose("claim", [0, 1, 2])


class Rounds(Claims):
    max_rounds = 3

    def is_over(self):
        return False


class Decisions(Rounds):
    max_decisions = 3


def episode(env, choose, seed=None):
    """The steps of one game."""
    observation, info = env.reset(seed=seed)
    steps = []
    while not (steps and any(steps[-1][2:4])):
        steps.append(env.step(choose(observation, info)))
        observation, *_, info = steps[-1]
    return steps


def claiming(points, game, **options):
    return episode(gymnasium_env(game, probe=50, **options), lambda *_: points, seed=1)


@pytest.mark.parametrize(
    ("game", "options", "rewards"),
    [
        (Claims, {"bots": "always:0,always:0"}, [0, 1]),
        (Claims, {"bots": "always:0,always:1"}, [0, 0.5]),
        (Claims, {"bots": "always:0,always:2"}, [0, 0]),
        (Claims, {"bots": "always:0", "players": 4, "params": {"teams": [0, 1, 0, 1]}}, [0, 1]),
        (Together, {"players": 3}, [0, 1]),
        (Claims, {"players": 1, "reward": "score"}, [1, 1]),
        (Modesty, {"players": 2, "reward": "score"}, [-1, -1]),
        (Onlooker, {"players": 2, "bots": "always:1"}, [1]),
    ],
)
def test_rewards(game, options, rewards):
    assert [step[1] for step in claiming(1, game, **options)] == rewards


def test_bots_sit_round_the_learner_in_order():
    view = claiming(0, Claims, seat=1, bots="always:1,always:2")[-1][-1]["view"]
    assert [player["score"] for player in view["players"]] == [2, 0, 4]


def test_without_a_seat_the_learner_takes_each_in_turn():
    env = gymnasium_env(Claims, seat=None, players=3, probe=50)
    assert [env.reset(seed=seed)[1]["view"]["decision"]["seat"] for seed in (5, None, None, None)] == [0, 1, 2, 0]


def test_each_agent_collects_its_own_score():
    env = pettingzoo_env(Claims, players=3, reward="score", probe=50)
    env.reset(seed=1)
    totals = defaultdict(float)
    for agent in env.agent_iter():
        _, reward, terminated, *_ = env.last()
        totals[agent] += reward
        env.step(None if terminated else env.possible_agents.index(agent))
    assert totals == {"player_0": 0, "player_1": 2, "player_2": 4}


@pytest.mark.parametrize(("game", "steps"), [(Rounds, 3), (Decisions, 2)])
def test_an_endless_game_is_truncated(game, steps):
    outcomes = [step[1:4] for step in claiming(2, game, players=2)]
    assert outcomes == [(0, False, False)] * (steps - 1) + [(0, False, True)]

    env = pettingzoo_env(game, players=2, probe=50)
    env.reset(seed=1)
    for _ in env.agent_iter(20):
        assert not any(env.terminations.values())
        env.step(None if env.last()[3] else 0)
    assert env.agents == []


def test_a_seed_gives_the_games_of_a_run_in_order():
    env = gymnasium_env("no-thanks", probe=50)
    cards = [env.reset(seed=seed)[1]["view"]["table"]["card"] for seed in (9, None, None, None)]
    assert cards == [playbench.start("no-thanks", seed=9, index=index).view(0)["table"]["card"] for index in range(4)]


def test_a_seed_repeats_the_bots_too():
    env = gymnasium_env("connect-four", probe=50)
    games = [episode(env, lambda _, info: info["action_mask"].argmax(), seed)[-1][-1]["view"] for seed in (1, 2, 1)]
    assert games[0] == games[2] != games[1]


def test_stepping_needs_a_game():
    env = gymnasium_env(Claims, probe=50)
    with pytest.raises(InputError, match="Call reset"):
        env.step(0)
    episode(env, lambda *_: 0)
    with pytest.raises(InputError, match="Call reset"):
        env.step(0)


def test_rendering_shows_the_seats_view():
    env = gymnasium_env("tic-tac-toe", seat=1, probe=50, render_mode="ansi")
    env.reset(seed=1)
    assert sorted(env.render().split()) == sorted("123abcX........")
    table = pettingzoo_env("kuhn-poker", probe=50, render_mode="ansi")
    table.reset(seed=1)
    assert sum(rank in table.render() for rank in ("jack", "queen", "king")) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seat": 2}, "no seat 2"),
        ({"bots": "hlod"}, "Did you mean 'hold'"),
        ({"bots": "hold,hold", "players": 2}, "2 bots cannot fill"),
        ({"reward": "scores"}, "Did you mean 'score'"),
        ({"render_mode": "human"}, "render_mode must be"),
        ({"probe": 0}, "probe must be"),
        ({"history": -1}, "history must be"),
        ({"max_options": 2.5}, "max_options must be"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(InputError, match=message):
        gymnasium_env("pig", **options)


def test_without_the_extra_the_import_says_what_to_install():
    code = "import sys; sys.modules['gymnasium'] = None; import playbench.envs"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60, check=False)
    assert done.stderr.endswith('pip install -e ".[envs]"\n')


def test_a_table_of_averages_learns_to_beat_random_play_at_kuhn_poker():
    """Against a random rival, random play wins 1/8 of a chip a game from the first seat, and the best reply 1/2."""
    env = gymnasium_env("kuhn-poker", bots="random", reward="score", probe=500)
    chance, returns, made = random.Random(1), defaultdict(list), []

    def explore(observation, info):
        made.append((observation.tobytes(), chance.choice(info["action_mask"].nonzero()[0])))
        return made[-1][1]

    def exploit(observation, info):
        tried = {action: returns[observation.tobytes(), action] for action in info["action_mask"].nonzero()[0]}
        return max(tried, key=lambda action: sum(tried[action]) / len(tried[action]))

    env.reset(seed=1)
    for _ in range(800):
        chips = sum(step[1] for step in episode(env, explore))
        while made:
            returns[made.pop()].append(chips)
    assert sum(step[1] for _ in range(1200) for step in episode(env, exploit)) / 1200 > 0.35


def openings(env):
    return [env.reset()[0].tolist() for _ in range(6)]


MAKERS = {
    "one seat": lambda: gymnasium_env("kuhn-poker", seat=None, probe=100),
    "hidden rules": lambda: hidden_rules_env("zigzag"),
    "vector": lambda: hidden_rules_vector_env("zigzag", 2),
}


@pytest.mark.parametrize("kind", MAKERS)
def test_games_follow_from_np_random(kind):
    def games_from(seed):
        env.np_random = np.random.default_rng(seed)
        return openings(env)

    env = MAKERS[kind]()
    unseeded, seed = openings(env), env.np_random_seed
    assert [env.reset(seed=seed)[0].tolist(), *openings(env)[:5]] == unseeded
    assert games_from(1) == games_from(1) != games_from(2)
    state, games = env.np_random.bit_generator.state, openings(env)
    env.np_random.bit_generator.state = state
    assert openings(env) == games


@pytest.mark.parametrize("bot", ["random", "default", "mcts:5"])
def test_a_deep_copy_plays_on_as_its_original_does(bot):
    def rest(env):
        return [env.step(env.action_masks().argmax())[0].tolist() for _ in range(5)], env.reset()[0].tolist()

    env = gymnasium_env("no-thanks", seat=1, bots=bot, probe=200)
    env.reset(seed=4)
    twin = copy.deepcopy(env)
    assert rest(twin) == rest(env)


def test_the_other_environments_can_be_copied_too():
    table, boards = pettingzoo_env("pig", probe=50), MAKERS["hidden rules"]()
    table.reset(seed=1), boards.reset(seed=1)
    twin = copy.deepcopy(table)
    twin.step(0)
    assert table.infos["player_0"]["view"]["history"] == []
    table.step(0)
    assert twin.last()[0]["observation"].tolist() == table.last()[0]["observation"].tolist()
    assert copy.deepcopy(boards).step(5)[0].tolist() == boards.step(5)[0].tolist()


def test_by_default_giving_up_is_worse_than_the_worst_score():
    class Fines(Game):
        seats, lowest_wins = 1, True

        def play_round(self):
            self.players[0].score += self.players[0].choose("fine", [5, 6] if self.round == 1 else [7])

        def is_over(self):
            return self.round == 2

    env = gymnasium_env(Fines, reward="score", probe=100)
    env.reset(seed=1)
    _, reward, *_, info = env.step(env.action_names.index("fine: 7"))
    assert (info["illegal"], reward < -(6 + 7)) == (True, True)
