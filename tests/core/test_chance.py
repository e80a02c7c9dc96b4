import statistics
from collections import Counter
from itertools import permutations

import pytest
from support import near, table

from playbench import Chance, Deck, Dice, RulesError
from playbench.core.chance import game_key


def test_the_generator_gives_splitmix64s_published_sequence():
    generator = Chance(1234567)
    assert [generator._word() for _ in range(5)] == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
        4593380528125082431,
        16408922859458223821,
    ]


def test_no_two_games_of_neighbouring_seeds_share_a_key():
    assert len({game_key(seed, index) for seed in range(50) for index in range(200)}) == 50 * 200


def test_the_streams_of_one_game_are_independent():
    games = [Chance(game_key(1, index)) for index in range(18_000)]
    pairs = Counter((game.roll(3), game._branch(1).roll(3), game._branch(-1).roll(2)) for game in games)
    assert [count / 18_000 for count in pairs.values()] == [near(1 / 18, 18_000)] * 18


def test_an_extra_draw_from_one_stream_leaves_the_others_alone():
    def draws(extra):
        game = table()
        deck, dice = Deck(game, range(52)), Dice(game, 10)
        for _ in range(extra):
            dice.roll()
            game.chance.roll()
        return deck.draw_many(10)

    assert draws(extra=0) == draws(extra=3)


def test_every_order_is_as_likely_as_another():
    chance = Chance(1)
    orders = Counter(tuple(chance.shuffled("abc")) for _ in range(12_000))
    assert {order: count / 12_000 for order, count in orders.items()} == dict.fromkeys(
        permutations("abc"), near(1 / 6, 12_000)
    )


def test_weighted_picks_follow_their_weights():
    chance = Chance(2)
    picks = Counter(chance.pick("abcd", [1, 0, 3, 0]) for _ in range(8000))
    assert {item: count / 8000 for item, count in picks.items()} == {"a": near(0.25, 8000), "c": near(0.75, 8000)}


def test_ranges_include_both_ends():
    chance = Chance(3)
    assert {chance.between(-1, 1) for _ in range(100)} == {-1, 0, 1}
    assert {chance.roll(4) for _ in range(100)} == {1, 2, 3, 4}


def test_continuous_draws_have_the_right_moments():
    chance = Chance(4)
    bell, flat = [chance.normal(10, 2) for _ in range(10_000)], [chance.uniform(2, 4) for _ in range(10_000)]
    assert (statistics.mean(bell), statistics.stdev(bell)) == pytest.approx((10, 2), abs=0.08)
    assert (statistics.mean(flat), statistics.variance(flat)) == pytest.approx((3, 1 / 3), abs=0.03)
    assert sum(chance.happens(0.3) for _ in range(10_000)) / 10_000 == near(0.3, 10_000)


def test_a_set_is_picked_from_in_sorted_order():
    words = ["ash", "beech", "cedar", "elm", "fir"]
    assert Chance(5).shuffled(set(words)) == Chance(5).shuffled(words)


@pytest.mark.parametrize(
    "misuse",
    [
        lambda chance: chance.roll(0),
        lambda chance: chance.between(2, 1),
        lambda chance: chance.pick([]),
        lambda chance: chance.pick("ab", [0, 0]),
        lambda chance: chance.pick("ab", [1]),
        lambda chance: chance.pick("ab", [2, -1]),
    ],
)
def test_impossible_draws_are_refused(misuse):
    with pytest.raises(RulesError):
        misuse(Chance(1))
