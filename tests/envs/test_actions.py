import numpy as np
import pytest

from playbench import Game, IllegalChoiceError, InputError
from playbench.envs import gymnasium_env, pettingzoo_env


class Solo(Game):
    seats = 1

    def is_over(self):
        return self.round == 3


class Shuffled(Solo):
    def play_round(self):
        self.taken = self.players[0].choose("fruit", self.chance.shuffled(["fig", "pear", "plum", "plum"]))


class Lots(Solo):
    def play_round(self):
        self.taken = self.players[0].choose("lot", [self.chance.random() for _ in range(3)])


class Vault(Solo):
    """Random play does not find the way in."""

    def play_round(self):
        me = self.players[0]
        if all(me.choose("dial", range(10)) == 7 for _ in range(8)):
            self.taken = me.choose("loot", ["gold", "gems"])


class Golf(Solo):
    def play_round(self):
        self.club = self.players[0].choose("club", ["wood", "iron", "putter"][self.round - 1 :])
        self.shot = self.players[0].choose_within("shot", {"angle": (0, 360), "power": (0.1, 0.7)})


def table_after(env, action):
    return env.step(action)[-1]["view"]["table"]


def open_vault(env):
    env.reset(seed=1)
    return [env.step(env.action_names.index("dial: 7")) for _ in range(8)][-1]


def test_an_action_means_one_option_wherever_it_is_listed():
    env = gymnasium_env(Shuffled, probe=100)
    assert sorted(env.action_names) == ["fruit: fig", "fruit: pear", "fruit: plum"]
    for seed in range(10):
        env.reset(seed=seed)
        assert [f"fruit: {table_after(env, action)['taken']}" for action in range(3)] == env.action_names


def test_the_mask_follows_the_board():
    env = gymnasium_env("tic-tac-toe", probe=100)
    env.reset(seed=1)
    *_, info = env.step(env.action_names.index("square: b2"))
    allowed = [name for name, bit in zip(env.action_names, info["action_mask"], strict=True) if bit]
    assert allowed == [f"square: {square}" for square in info["view"]["table"]["empty"]]
    assert len(allowed) == 7
    assert env.action_masks().tolist() == info["action_mask"].tolist()


def test_options_that_do_not_recur_go_by_position_and_are_observed():
    env = gymnasium_env(Lots, probe=100)
    observation, info = env.reset(seed=1)
    lots = info["view"]["decision"]["options"]
    assert env.action_names == [f"slot {slot}" for slot in range(6)]
    assert info["action_mask"].tolist() == [1, 1, 1, 0, 0, 0]
    shown = [observation[env.feature_names.index(f"slots[{slot}]")] for slot in range(3)]
    assert shown == pytest.approx(lots, rel=0.05)
    assert table_after(env, 2)["taken"] == lots[2]


def test_too_many_options_are_an_error_that_names_the_repair():
    with pytest.raises(InputError, match=r"'lot' offers 3 options .* room for 2\. .* max_options=3"):
        gymnasium_env(Lots, probe=100, max_options=2).reset()
    with pytest.raises(InputError, match=r"'loot' offers 2 options .* max_options=2"):
        open_vault(gymnasium_env(Vault, probe=100))


def test_a_decision_that_probing_missed_takes_the_declared_slots():
    env = gymnasium_env(Vault, probe=100, max_options=2)
    assert open_vault(env)[-1]["action_mask"].tolist() == [0] * 10 + [1, 1]
    assert table_after(env, 11)["taken"] == "gems"


def test_a_box_holds_options_and_ranges():
    env = gymnasium_env(Golf, probe=100)
    assert env.action_names == ["club: wood", "club: iron", "club: putter", "shot: angle", "shot: power"]
    env.reset(seed=1)
    action = np.array([0.9, -0.2, 0.3, -0.5, 7], np.float32)
    assert table_after(env, action)["club"] == "wood"
    assert table_after(env, action)["shot"] == {"angle": 90, "power": 0.7}
    assert table_after(env, action)["club"] == "putter"  # the wood is no longer offered


@pytest.mark.parametrize(
    ("game", "action"),
    [(Shuffled, 3), (Shuffled, -1), (Shuffled, 1.0), (Shuffled, None), (Golf, 0), (Golf, [np.nan] * 5)],
)
def test_what_is_no_action_is_refused(game, action):
    env = gymnasium_env(game, probe=100)
    env.reset(seed=1)
    with pytest.raises(IllegalChoiceError, match="An action is"):
        env.step(action)


def test_a_masked_out_action_forfeits_the_game():
    env = gymnasium_env("tic-tac-toe", probe=100, illegal_reward=-5)
    env.reset(seed=1)
    assert not env.step(0)[-1]["illegal"]
    _, reward, terminated, truncated, info = env.step(0)
    assert (reward, terminated, truncated, info["illegal"]) == (-5, True, False, True)

    table = pettingzoo_env("tic-tac-toe", probe=100)
    table.reset(seed=1)
    table.step(0)
    table.step(0)
    assert table.rewards == {"player_0": 0, "player_1": -1}
    assert all(table.terminations.values())
