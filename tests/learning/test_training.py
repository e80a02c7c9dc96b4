import json
from itertools import product
from pathlib import Path

import pytest
from commanding import command

import playbench
from playbench import Chance
from playbench.bots.trees import Branch, Leaf
from playbench.learning.examples import Example, Examples
from playbench.learning.trees import cross_validate, fit

HEADER = "has_key,on_key,on_door,is_late,action\n"
ROWS = "false,true,false,false,take\nfalse,false,false,true,to_key\nfalse,false,true,true,to_key\n"


@pytest.fixture
def train(errand):
    def train(*words):
        done = command("train", errand, *words, "--json")
        assert done.returncode == 0, done.stderr
        assert "Training" in done.stderr
        return json.loads(done.stdout)

    return train


def leaves(tree):
    return leaves(tree["yes"]) + leaves(tree["no"]) if "ask" in tree else [tree["do"]]


def test_a_watched_bots_steps_become_goals_so_the_tree_wins_other_games(train, errand):
    report = train("--from-bot", "direct", "--games", 40, "--out", "tree.json")
    assert sorted(leaves(report["tree"])) == ["open", "take", "to_door", "to_key"]
    assert (report["accuracy"], report["held_out"], report["baseline"] < 0.7) == (1, "game", True)
    assert json.loads(Path("tree.json").read_text())["questions"] == HEADER.split(",")[:-1]
    result = playbench.run(errand, 50, bots="tree:tree.json", seed=9, params={"size": 12}, workers=1, compile="never")
    assert result.seats[0].win_share == 1


def test_a_watched_trees_leaf_is_the_label_even_if_it_uses_chance(train):
    report = train("--from-bot", "drifter", "--games", 5)
    assert (leaves(report["tree"]), report["accuracy"]) == (["take", "wander"], 1)


def test_a_repeated_setting_is_watched_at_each_value(train):
    small, large, both = (
        train("--from-bot", "direct", "--games", 3, *(f"--set=size={size}" for size in sizes))["rows"]
        for sizes in ([3], [12], [3, 12])
    )
    assert small < large < both == small + large


def test_noise_is_fitted_but_does_not_score_even_when_games_repeat():
    chance = Chance(1)
    groups = [
        [Example(tuple(chance.happens(0.5) for _ in range(11)), (chance.pick("abcd"),)) for _ in range(25)]
        for _ in range(20)
    ]
    score = cross_validate(Examples([*"ABCDEFGHIJK"], groups * 5, "game", []), 16, 1)
    assert score.accuracy == pytest.approx(0.25, abs=0.08)


def test_questions_that_change_nothing_are_pruned():
    lopsided = [Example((True,), ("a",))] * 3 + [Example((False,), (action,)) for action in "aab"]
    assert fit(lopsided, ["q"], 16) == Leaf("a", 5 / 6, 6)
    for first, second in [(0, 1), (0, 2), (1, 2)]:
        parity = [Example(bits, (str(bits[first] ^ bits[second]),)) for bits in product([False, True], repeat=3)]
        tree = fit(parity, [0, 1, 2], 16)
        assert {tree.question, tree.yes.question} == {first, second}
        assert (type(tree.no), tree.no.no) == (Branch, Leaf("False", 1, 2))


def test_depth_limits_the_tree(train):
    assert len(leaves(train("--from-bot", "direct", "--games", 9, "--depth", 1)["tree"])) == 2


def test_a_folder_of_files_as_people_save_them(train, write):
    write(HEADER + ROWS, "moves/plain.csv")
    text = "My moves\n\nAction;isLate?;ON DOOR;onKey?;hasKey;Notes\nTAKE;No;0;Yes;FALSE;hm\n\nTO_KEY;1;0;0;0;\n"
    Path("moves/saved.csv").write_text(text, encoding="utf-16", newline="\r\n")
    report = train("moves")
    assert (report["rows"], report["held_out"], leaves(report["tree"])) == (5, "file", ["take", "to_key"])
    assert "'notes' is no question" in report["notices"][0]


def test_the_report_says_how_far_to_trust_it(errand, write):
    shown = command("train", errand, write(HEADER + ROWS * 4, "moves.csv")).stdout
    assert all(text in shown for text in ("take  (100% of 4)", "accuracy: 100.0%", "to_key: 66.7%", "may flatter"))
    assert "too few" in command("train", errand, write(HEADER + "0,0,0,0,take", "moves.csv")).stdout


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (HEADER + ROWS + "0,maybe,0,0,take", "cell B5 (on_key): 'maybe' is not an answer"),
        (HEADER + ROWS + "0,,0,0,take", "cell B5 (on_key): the answer is missing"),
        (HEADER + ROWS + "0,0,0,0", "cell E5: the action is missing"),
        (HEADER + ROWS + "0,0,0,0,tak", "cell E5: 'tak' is neither"),
        (HEADER.replace("on_key", "on_kee") + ROWS, "Did you mean 'on_key'"),
        (HEADER.replace("is_late", "onKey") + ROWS, "more than one column"),
        (HEADER.replace("action", "move") + ROWS, "no column 'action'"),
        (HEADER, "no rows"),
    ],
)
def test_a_bad_recording_is_refused_with_its_place(errand, write, text, complaint):
    done = command("train", errand, write(text, "moves.csv"))
    assert (done.returncode, complaint in done.stderr, "moves.csv" in done.stderr) == (2, True, True), done.stderr


def test_a_rare_action_can_be_let_through(train, write):
    assert train(write(HEADER + "0,0,0,0,fly", "moves.csv"), "--any-action")["options"] == ["fly"]


@pytest.mark.parametrize(
    "words",
    [
        "errand.py",
        "errand.py moves.csv --from-bot direct",
        "errand.py nowhere.csv",
        "errand.py --from-bot direct --games 0",
        "errand.py --from-bot direct --depth 65",
        "errand.py --from-bot direct --out errand.py",
        "errand.py --from-bot direct --out nowhere/tree.json",
        "kuhn-poker --from-bot random",
    ],
)
def test_bad_usage_gets_one_line(errand, words):
    done = command("train", *words.split())
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1), done.stderr


@pytest.mark.parametrize(("body", "kind"), [("while True: pass", "hung"), ("return 1 / 0", "crash")])
def test_a_watched_game_that_fails_ends_the_training(errand, write, body, kind):
    done = command(
        "train", errand, "--from-bot", write(f"\ndef bad(game, me):\n    {body}\n", "bad.py"), "--timeout", 0.3
    )
    assert (done.returncode, f"failed ({kind})" in done.stderr) == (1, True)
    assert "playbench replay errand.py --seed 1 --index 0" in done.stderr
