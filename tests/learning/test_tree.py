import json
import re
from pathlib import Path

import pytest
from commanding import command

import playbench
from playbench import Chance, Game, InputError, Suggestion, Tree

SOLUTION = {
    "ask": "hasKey?",
    "yes": {"ask": "on_door", "yes": "OPEN", "no": "TO_DOOR"},
    "no": {"ask": "on key", "yes": "take", "no": "to_key"},
}


class Weather(Game):
    pass


@Weather.question
def is_wet(game, me):
    return me == "wet"


@Weather.question
def is_cold(game, me):
    assert me == "wet", "it was asked, though not on the path"
    return True


@Weather.goal_action
def last(game, me, options):
    return options.pop()


@Weather.goal_action
def nothing(game, me):
    return None


def advice(data, me="dry", options=("walk", "bus", -1, 1)):
    return Tree(data).advise(Weather(), me, options if isinstance(options, dict) else list(options), Chance(1))


def nested(depth):
    return "take" if not depth else {"ask": "on_key", "yes": nested(depth - 1), "no": "take"}


def test_advice_asks_only_along_its_path_and_gives_that_as_the_reason():
    data = {"ask": "is_wet", "yes": {"ask": "is_cold", "yes": {"do": "bus", "purity": 0.75}, "no": 1}, "no": "walk"}
    assert advice(data) == Suggestion("walk", None, "is_wet? no -> walk")
    assert advice(data, "wet") == Suggestion("bus", 0.75, "is_wet? yes -> is_cold? yes -> bus")


@pytest.mark.parametrize(("action", "choice"), [("BUS", "bus"), ("Last", 1), (1, 1), ("-1", -1)])
def test_a_leaf_is_a_goal_or_a_label(action, choice):
    assert (advice(action).choice, advice(action).confidence) == (choice, None)


def test_a_goal_outranks_an_option_and_an_exact_spelling_a_loose_one():
    assert advice("last", options=["last", "first"]).choice == "first"
    assert advice("B", options=["b", "B"]).choice == "B"


@pytest.mark.parametrize("action", ["fly", "nothing"])
def test_an_action_that_is_not_on_offer_gives_a_random_choice_and_says_so(action):
    given = advice(action, options=["walk", "bus"])
    assert (given.choice in ("walk", "bus"), given.confidence, "not on offer" in given.reason) == (True, 0, True)
    assert 3 <= advice(action, options={"angle": (3, 4)}).choice["angle"] <= 4


def test_an_unknown_question_is_refused_even_off_the_path():
    with pytest.raises(InputError, match="Did you mean 'is_cold'"):
        advice({"ask": "is_wet", "yes": {"ask": "is_colt", "yes": 1, "no": 1}, "no": "walk"})


@pytest.mark.parametrize("content", [SOLUTION, {"format": 1, "tree": SOLUTION}])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_written_by_hand_plays(errand, content, encoding):
    Path("tree.json").write_text(json.dumps(content), encoding=encoding)
    assert playbench.run(errand, 20, bots="tree:tree.json", workers=1, compile="never").seats[0].win_share == 1


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ({"format": 2, "tree": "take"}, "is in format 2"),
        ({"format": "1", "tree": "take"}, "without quotes"),
        ({"tree": "take"}, "'format' is missing"),
        ({"format": 1, "questions": ["is_wet"], "tree": "take"}, "trained on other questions"),
        ({"format": 1, "questions": "on_key", "tree": "take"}, "must be a list"),
        ({"ask": "on_kee", "yes": "take", "no": "left"}, "Did you mean 'on_key'"),
        ({"ask": "on_key", "yes": "tak", "no": "left"}, "Did you mean 'take'"),
        ({"ask": "on_key", "yes": "take", "no": "to_the_key"}, "Did you mean 'to_key'"),
        ({"ask": "on_key", "yes": "take", "no": {"ask": "on_door", "yes": "open"}}, "at no: 'no' is missing"),
        ({"ask": "on_key", "yes": None, "no": "left"}, "at yes: expected an action"),
        ({"ask": 3, "yes": "take", "no": "left"}, "takes a question's name"),
        ({"do": "take", "purity": 2}, "from 0 to 1"),
        ([1, 2], "expected an action"),
        (nested(65), "limit of 64"),
        (b'{"ask": "on_key",\n"yes"}', "line 2, column 6"),
        (b'{"ask": "on_key", "yes": 1, "yes": 2}', "'yes' is given twice"),
        (b"\x80\xfe\xfd", "not JSON"),
        pytest.param(b"[" * 200_000, "nested too deeply", id="abyss"),
        pytest.param(b" " * 20_000_001, "limit of 20,000,000 bytes", id="huge"),
    ],
)
def test_a_bad_file_is_refused_before_any_game(errand, content, complaint):
    Path("tree.json").write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    with pytest.raises(InputError, match=f"tree.json.*{re.escape(complaint)}"):
        playbench.run(errand, 1, bots="tree:tree.json")


def test_a_missing_file_and_a_vast_tree_are_refused(write):
    with pytest.raises(InputError, match=r"Did you mean 'tree\.json'"):
        Tree.load(write("1", "tree.json").replace("ee", "e"))
    data = "take"
    for _ in range(40):
        data = {"ask": "on_key", "yes": data, "no": data}
    with pytest.raises(InputError, match="limit of 20,000"):
        Tree(data)


def test_a_file_may_vouch_for_a_rare_option(errand, write):
    write(json.dumps({"format": 1, "options": ["fly"], "tree": "fly"}), "tree.json")
    assert "fly, which is not on offer" in command("watch", errand, "--bots", "tree:tree.json", "--debug").stdout


def test_a_misspelt_goal_is_refused_although_the_options_are_too_many_to_list():
    class Auction(Game):
        seats = 1

        def play_round(self):
            self.players[0].choose("bid", [0, self.chance.roll(10**9)])

        def is_over(self):
            return self.round == 2

    @Auction.goal_action
    def lowest_bid(game, me):
        return 0

    Tree("12345").check(Auction)
    with pytest.raises(InputError, match="Did you mean 'lowest_bid'"):
        Tree("lowst_bid").check(Auction)
