import pytest
from support import played

import playbench
from playbench.core.decisions import Announcement
from playbench.games.floodwatch import STORM


def win_share(games, **options):
    return playbench.run("floodwatch", games, compile="never", workers=1, quiet=True, **options).seats[0]


def calm_town():
    game = played("floodwatch")
    game.water, game.bursts, game.is_hall_lost = dict.fromkeys(game.town, 0), 0, False
    return game


def test_a_burst_dyke_floods_its_neighbours_which_may_burst_in_turn_but_not_flood_back():
    game = calm_town()
    game.water |= {"Weir": game.brim, "Mill": game.brim}
    game.pour("Weir", [])
    assert {name: water for name, water in game.water.items() if water} == {"Tannery": 1, "Orchard": 1, "Market": 1}
    assert (game.bursts, game.is_lost()) == (2, False)


def test_the_town_hall_must_not_burst():
    game = calm_town()
    game.water["Market"] = game.brim
    game.pour("Market", [])
    assert (game.is_won(), game.ending()) == (False, "the town hall flooded")


def test_each_pile_of_the_deck_holds_one_storm():
    for index in range(5):
        game = played("floodwatch", index, params={"brim": 99})
        texts = [event.text for event in game._referee.history if isinstance(event, Announcement)]
        assert game.is_won()
        assert [number // 13 for number, text in enumerate(texts) if text.endswith(STORM)] == [0, 1, 2]


def test_skill_wins_more_and_storms_fewer():
    careless, default, searching = (
        win_share(games, bots=bot) for bot, games in [("random", 300), ("default", 600), ("mcts:12:horizon=4", 20)]
    )
    assert careless.interval[1] < default.interval[0] < default.interval[1] < searching.interval[0]
    assert win_share(600, params={"storms": 1}).interval[0] > default.interval[1]


def test_a_town_hall_off_the_map_is_refused():
    with pytest.raises(playbench.InputError, match="town hall is in 'Moon'"):
        playbench.start("floodwatch", params={"town_hall": "Moon"})
