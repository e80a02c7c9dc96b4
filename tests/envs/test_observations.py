import json
import math
import os
import subprocess
import sys
from collections import defaultdict

import pytest
from smugglers import Smugglers

from playbench import Game
from playbench.envs import gymnasium_env, pettingzoo_env
from playbench.learning.features import MAX_FEATURE, layout_of


def features(samples, value):
    """Those that are not 0, by name."""
    layout = layout_of(samples)
    out = [0.0] * len(layout.names)
    layout.write(value, out, 0)
    return {name: number for name, number in zip(layout.names, out, strict=True) if number}


def test_kuhn_poker_has_exactly_its_twelve_information_sets():
    """A seat knows its card and the bets. The rival's card must make no difference, and all else must make one."""
    env = pettingzoo_env("kuhn-poker", probe=500)
    observations, rival_cards = defaultdict(set), defaultdict(set)
    for seed in range(300):
        env.reset(seed=seed)
        cards = [player.hand[0] for player in env._core.match.game.players]
        bets = ()
        while not any(env.terminations.values()):
            seat, seen = len(bets) % 2, env.last()[0]
            observations[cards[seat], bets].add(seen["observation"].tobytes())
            rival_cards[cards[seat], bets].add(cards[1 - seat])
            action = seen["action_mask"].nonzero()[0][seed >> len(bets) & 1]
            bets += (env.action_names[action],)
            env.step(action)
    assert [len(met) for met in rival_cards.values()] == [2] * 12
    assert [len(met) for met in observations.values()] == [1] * 12
    assert len(set.union(*observations.values())) == 12


class Signals(Game):
    def play_round(self):
        self.players[0].choose("aloud", ["yes", "no"])
        self.players[0].choose("whisper", ["yes", "no"], secret=True)
        self.choose_together("vote", ["yes", "no"])

    def is_over(self):
        return self.round == 1


def test_a_rivals_move_shows_unless_it_is_secret_or_still_sealed():
    env = pettingzoo_env(Signals, probe=300)

    def seen_after(*answers):
        env.reset(seed=1)
        for name, answer in zip(["aloud", "whisper", "vote"], answers, strict=True):
            env.step(env.action_names.index(f"{name}: {answer}"))
        assert env.agent_selection == "player_1"
        return env.observe("player_1")["observation"].tolist(), env.infos["player_1"]["view"]

    assert seen_after("yes", "yes", "yes") == seen_after("yes", "no", "no")
    assert seen_after("yes", "yes", "yes")[0] != seen_after("no", "yes", "yes")[0]


@pytest.mark.parametrize("game", ["tic-tac-toe", "connect-four"])
def test_boards_and_observations_match_one_to_one(game):
    env = gymnasium_env(game, history=0, probe=500)
    env.action_space.seed(1)
    pairs = set()
    for seed in range(40):
        (observation, info), done = env.reset(seed=seed), False
        while not done:
            pairs.add((json.dumps([info["view"]["table"], info["view"]["players"]]), observation.tobytes()))
            observation, _, done, _, info = env.step(env.action_space.sample(info["action_mask"]))
    boards, observations = map(set, zip(*pairs, strict=True))
    assert len(boards) == len(observations) == len(pairs) > 80


def test_features_are_named_and_count_players_from_the_seat():
    env = gymnasium_env("tic-tac-toe", seat=1, probe=300)
    observation, info = env.reset(seed=1)
    [square] = info["view"]["players"][0]["marks"]
    named = dict(zip(env.feature_names, observation, strict=True))
    assert named[f"others[0].marks has '{square}'"] == named[f"history[0].chose.square={square}"] == 1
    assert named[f"me.marks has '{square}'"] == named[f"offered square: {square}"] == 0


ROWS = [f"{number:05b}".replace("0", ".").replace("1", "#") for number in range(20)]


@pytest.mark.parametrize(
    ("samples", "value", "expected"),
    [
        ([-4.0, 2.0], 6, {"": 1.5}),
        ([0, 1, 2], 1, {"": 0.5, "=1": 1}),
        ([1.0], 10**400, {"": MAX_FEATURE}),
        ([1.0, math.inf], -math.inf, {"": -MAX_FEATURE}),
        ([1.0], math.nan, {}),
        (["red", "blue"], "green", {" is other": 1}),
        (["red", None], None, {" is None": 1}),
        (["red"], 3, {}),
        ([{"a": 2.0}, {"b": 1.0}], {"a": 1.0, "c": 5.0}, {".a": 0.5, ".b is None": 1}),
        ([[["x", "o"], ["o", "o"]]], [["o"], ["o", "x"]], {"[0][0]=o": 1, "[1][0]=o": 1, "[1][1]=x": 1}),
        ([[], ["a"]], ["a", "a", "b"], {" length": 3, " has 'a'": 2, " has other": 1, "[0]=a": 1}),
        (ROWS, "#####", {f"[{column}]=#": 1 for column in range(5)}),
    ],
)
def test_values_become_features(samples, value, expected):
    assert features(samples, value) == expected


def test_a_long_pile_shows_what_it_holds_and_its_top():
    cards = [f"card {number}" for number in range(40)]
    expected = {" length": 0.05, " has 'card 7'": 1, " has 'card 3'": 1, "[-1]=card 3": 1}
    assert features([[], cards], ["card 7", "card 3"]) == expected


def test_the_layout_is_the_same_in_every_process():
    code = "from playbench.envs import gymnasium_env as make; print(make('tic-tac-toe', probe=100).feature_names)"
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", code], text=True, env=environment, timeout=60)
    assert printed == f"{gymnasium_env('tic-tac-toe', seat=1, probe=100).feature_names}\n"


def test_picks_so_far_and_bounds_are_observed_by_their_own_seat_alone():
    env = pettingzoo_env(Smugglers, probe=200)
    env.reset(seed=1)
    rivals_before = env.observe("player_1")["observation"]
    card = env.infos["player_0"]["view"]["decision"]["options"][0]
    env.step(env.action_names.index(f"stow: {card}"))
    own = dict(zip(env.feature_names, env.observe("player_0")["observation"], strict=True))
    assert [name for name, value in own.items() if value and name.startswith("picked has")] == [f"picked has {card!r}"]
    assert (own["at_least=1"], own["at_most"], own["offered stow: Done"]) == (1, 1, 1)
    assert (env.observe("player_1")["observation"] == rivals_before).all()


def test_a_learner_plays_every_kind_of_decision_and_is_stepped_through_a_lone_pass():
    env, asked = gymnasium_env(Smugglers, probe=200), set()
    env.action_space.seed(1)
    for seed in range(12):
        _, info = env.reset(seed=seed)
        while decision := info["view"]["decision"]:
            asked.add((decision["kind"], decision["options"] == [None]))
            info = env.step(env.action_space.sample(info["action_mask"]))[4]
            assert not info["illegal"]
    assert asked == {(kind, False) for kind in ("several", "order", "optional", "reaction")} | {("reaction", True)}
