from collections import Counter

import pytest
from support import near, seen, table

from playbench import Dice, RulesError


def dice_showing(*values):
    dice = Dice(table(), len(values))
    dice._showing = list(values)
    return dice


def test_the_default_is_three_six_sided_dice():
    dice = Dice(table())
    totals = Counter(sum(dice.roll()) for _ in range(8000))
    assert (min(totals), max(totals), totals[10] / 8000) == (3, 18, near(27 / 216, 8000))


def test_faces_may_be_words_and_may_repeat():
    dice = Dice(table(), 3000, ["hit", "hit", "miss"])
    assert (dice.count("hit") / 3000, dice.count("hit") + dice.count("miss")) == (near(2 / 3, 3000), 3000)


def test_a_reroll_changes_only_the_dice_named():
    dice = dice_showing(0, 0, 0)
    assert [value == 0 for value in dice.reroll(1)] == [True, False, True]
    with pytest.raises(RulesError, match="no die at position 3"):
        dice.reroll(3)


def test_dice_can_be_restricted_again_and_again_and_the_rest_come_back():
    dice = dice_showing(1, 2, 3, 70)
    dice.use(2)
    assert (dice.values, dice.total()) == ([1, 2], 3)
    dice.use(3)
    assert len(dice.roll()) == len(dice) == 3
    dice.use()
    assert dice.values[3] == 70


def test_totals_take_a_modifier_and_a_target_and_pass_over_words():
    dice = dice_showing(2, "skull", 5)
    assert (dice.total(), dice.total(-1), dice.reaches(7), dice.reaches(8), dice.reaches(8, 1)) == (
        7,
        6,
        True,
        False,
        True,
    )


def test_equal_faces_are_tallied_and_the_largest_set_found():
    dice = dice_showing(2, 5, 2, 2, 6, 5, 6)
    assert list(dice.tally().items()) == [(2, 3), (5, 2), (6, 2)]
    assert (dice.most_alike(), dice.most_alike(at_least=3), dice.most_alike(at_least=7)) == ([2, 2, 2], [6, 6], [])
    assert dice_showing("axe", 3, "axe").most_alike() == ["axe", "axe"]


def test_straights_are_maximal_runs_with_singles_and_without_duplicates():
    dice = dice_showing(9, 2, 1, 2, 4, 6, 7)
    assert dice.straights() == [[1, 2], [4], [6, 7], [9]]
    assert dice.straights(2, 6) == [[2], [4], [6]]
    assert (dice.longest_straight(), dice.longest_straight(high=6), dice.longest_straight(low=10)) == (
        [6, 7],
        [1, 2],
        [],
    )


def test_hidden_dice_are_seen_by_their_holder_until_revealed_and_again_once_rolled():
    game = table()
    cup = Dice(game.players[0], 2, hidden=True)
    assert (seen(cup, 0)["values"], seen(cup, 1)["values"]) == (cup.values, [None, None])
    cup.reveal()
    cup.reroll(0)
    assert seen(cup, 1)["values"] == [None, cup.values[1]]
    assert [event.seen_from(1)["text"][:13] for event in game._referee.history if event.seen_from(1)] == [
        "Under the cup"
    ]
