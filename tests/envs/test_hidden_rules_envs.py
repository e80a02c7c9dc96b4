"""The Game of Hidden Rules' own environments."""

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env

from playbench import InputError
from playbench.envs import hidden_rules_env, hidden_rules_vector_env


@pytest.mark.filterwarnings("error")
def test_gymnasium_accepts_it():
    check_env(gymnasium.make(EnvSpec("Tested-v0", hidden_rules_env, kwargs={"rule": "zigzag"})).unwrapped)


def test_an_observation_is_what_a_person_sees(write):
    env = hidden_rules_env(write("(pos:L1, bucket:2)", "rule.txt"), pieces=2)
    table, info = env.reset(seed=1)  # two red stars, as the Rule Game server deals them
    assert env.columns == ["on_board", "may_move", "refused", "turn", "bucket", "x", "y", "shape", "color"]
    assert table.tolist() == [[1, 0, 0, 0, 0, 1, 4, 2, 1], [1, 1, 0, 0, 0, 4, 6, 2, 1]]
    assert info["action_mask"].tolist() == [0] * 4 + [1] * 4
    steps = [env.step(action) for action in (5, 6, 6, 2)]
    assert [(reward, done, info["code"]) for _, reward, done, _, info in steps] == [
        *[(-1, False, 4), (0, False, 0), (-1, False, -10), (0, True, 0)]
    ]
    assert [table[1, :5].tolist() for table, *_ in steps[:2]] == [[1, 1, 0b10, 0, 0], [0, 0, 0, 1, 3]]


def test_free_feedback_shows_nothing_of_the_rule():
    one, other = (hidden_rules_env(rule, feedback="free").reset(seed=1) for rule in ("outside-in", "zigzag"))
    assert gymnasium.utils.env_checker.data_equivalence(one, other)


def test_under_free_feedback_a_stuck_piece_is_known_only_once_it_is_tried(write):
    env = hidden_rules_env(write("(pos:L1, bucket:2)", "rule.txt"), pieces=2, feedback="free")
    assert env.reset(seed=1)[0][:, :3].tolist() == [[1, 1, 0], [1, 1, 0]]
    table, *_, info = env.step(0)
    assert (info["code"], table[:, :3].tolist()) == (7, [[1, 1, 0b1111], [1, 1, 0]])


@pytest.mark.parametrize(
    ("cells", "is_tuned"),
    [
        ("crowded\n0,5,true", True),
        ("images\n1,3,/composite/h2/rq/bs;/composite/v2/", True),
        ("images\n2,2,/composite/h2/d=*", False),
    ],
)
def test_the_vector_environment_plays_as_so_many_single_ones(write, cells, is_tuned):
    boards = write(f"min_objects,max_objects,{cells}", "list.csv")
    rule = write("(code:!p, pos:T) (bucket:[p + 1, pc])", "rule.txt")
    vector = hidden_rules_vector_env(rule, 3, boards=boards, max_steps=12)
    singles = gymnasium.vector.SyncVectorEnv([lambda: hidden_rules_env(rule, boards=boards, max_steps=12)] * 3)
    assert vector.is_tuned == is_tuned
    np.testing.assert_equal(vector.reset(seed=5), singles.reset(seed=5))
    vector.action_space.seed(1)
    endings = np.zeros(2)
    for _ in range(100):
        actions = vector.action_space.sample()
        ours = vector.step(actions)
        np.testing.assert_equal(ours, singles.step(actions))
        assert ours[0] in vector.observation_space
        endings += ours[2].sum(), ours[3].sum()
    assert endings.all()


@pytest.mark.parametrize("actions", [[0], [0, 36], [0, -1], [0.5, 1]])
def test_an_action_outside_the_space_is_refused(actions):
    vector = hidden_rules_vector_env("zigzag", 2)
    vector.reset()
    with pytest.raises(InputError, match="from 0 to 35"):
        vector.step(actions)
