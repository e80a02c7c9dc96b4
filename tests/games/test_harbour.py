import re
from dataclasses import replace
from statistics import mean

import pytest
from support import ROOT, near, played

import playbench
from playbench.bots.steering import Steer
from playbench.core.decisions import Move
from playbench.core.referee import Referee
from playbench.loader.job import make_job
from playbench.workers.loop import play_games


def named(cards, name):
    return next(card for card in cards if card.name == name)


def seat_shares(job, games):
    lineup = job.lineup(0)
    outcomes = play_games(job.factory(), Referee(job.source.game_class, lineup), [lineup], 1, list(range(games)), [0])
    assert outcomes.failures == []
    splits = list(zip(outcomes.winners, outcomes.sides, strict=True))
    return [sum(1 / sides for seats, sides in splits if seats >> seat & 1) / games for seat in range(job.players)]


def worth(job, place, games):
    """How much more a player wins by taking a place whenever they can than by never taking it, over all seats."""

    def share(seat, is_forced):
        return seat_shares(replace(job, steers=(Steer(seat, "place", place, is_forced),)), games // 4)[seat]

    return mean(share(seat, True) - share(seat, False) for seat in range(4))


@pytest.fixture
def draft(write):
    manual = (ROOT / "docs" / "games/harbour.md").read_text(encoding="utf-8")
    return write(re.search(r'title="places.csv"\n(.*?)```', manual, re.DOTALL)[1], "places.csv")


def test_workers_go_in_turn_order_and_back_and_no_place_is_taken_twice():
    history = played("harbour", players=3)._referee.history
    moves = [event for event in history if isinstance(event, Move) and event.decision.name == "place"]
    assert len(moves) == 4 * 6
    assert [(move.decision.seat, len(move.decision.options)) for move in moves[:6]] == list(
        zip([0, 1, 2, 2, 1, 0], range(8, 2, -1), strict=True)
    )
    assert len({move.choice["name"] for move in moves[:6]}) == 6


def test_places_ranks_ships_and_goals_score_as_the_rulebook_says():
    game = played("harbour")
    game.setup()
    me = game.players[0]
    me.ships.clear()
    for name in ("Guildhall", "Customs house", "Sawmill"):
        game.work(me, named(game.places, name))
    assert (me.score, me.fish, me.timber, me.coins) == ((2 + 8) + (6 + 2) + 3, 3, 5, 3)
    assert [ship.name for ship in game.shipyard.affordable(me)] == ["Barge", "Clipper"]
    game.launch(me, named(game.shipyard, "Barge"))
    assert (me.goods(), game.shipyard.stock("Barge"), me.score - 21 - 8 in range(1, 25)) == (5, 1, True)
    me.score = 0
    game.work(me, named(game.places, "Pilot station"))
    me.goal.discard(me.goal[0])
    me.goal.add(named(game.goals, "Freighter"))
    game.finish()
    assert me.score == (4 + 2) + (2 + 2) + 2 * 7


def test_a_goal_is_hidden_from_rivals():
    view = playbench.start("harbour", players=2).view(0)
    assert [player["goal"]["cards"] == [None] for player in view["players"]] == [False, True]


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_seats_are_even(players):
    assert seat_shares(make_job("harbour", players=players), 1500) == [near(1 / players, 1500)] * players


def test_the_manuals_draft_differs_in_one_cell_which_makes_the_lighthouse_too_strong(draft):
    shipped, changed = make_job("harbour"), make_job("harbour", data=draft)
    rows = zip(shipped.book.values("Places"), changed.book.values("Places"), strict=True)
    assert [row[0] for row, other in rows for cell, new in zip(row, other, strict=True) if cell != new] == [
        "Lighthouse"
    ]
    assert worth(changed, "Lighthouse", 600) >= 0.18


def test_no_shipped_place_is_anything_like_as_strong():
    job = make_job("harbour")
    assert max(worth(job, place.name, 120) for place in job.book.records("Places")) < 0.12


@pytest.mark.parametrize(
    ("file", "sheet", "message"),
    [
        ("places.csv", "Name,Fish\nDock,3", "Places needs 10 rows for 4 players, and has 1"),
        ("ships.csv", "Name,Kind,Points,Stock,Fish\nRaft,cargo,1,1,-2", r"cell E2 \(fish\), Raft"),
    ],
)
def test_an_unplayable_sheet_is_refused(write, file, sheet, message):
    with pytest.raises(playbench.InputError, match=message):
        playbench.start("harbour", data=write(sheet, file))
