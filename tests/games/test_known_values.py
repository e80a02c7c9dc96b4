"""The bundled games against figures from outside this project: exact calculation and others' simulations."""

from statistics import fmean

import pytest
from support import near, played

import playbench


def run(game, games, **options):
    """Run the compiled game. tests/compiler builds it anyway, and shows that it plays as the plain rules do."""
    result = playbench.run(game, games, compile="always", workers=1, quiet=True, **options)
    assert (result.games, result.failed) == (games, 0)
    return result


def test_random_tic_tac_toe():
    result = run("tic-tac-toe", 100_000, bots="random")
    outcomes = [result.seats[0].outright_share, result.seats[1].outright_share, result.tie_share]
    assert outcomes == [near(737 / 1260, 100_000), near(121 / 420, 100_000), near(8 / 63, 100_000)]
    assert result.seats[0].win_share == pytest.approx(outcomes[0] + outcomes[2] / 2)


@pytest.mark.parametrize(("head_start", "share"), [(0, 0.53470), (7, 0.4972)])
def test_pig_held_at_twenty(head_start, share):
    result = run("pig", 50_000, players=2, bots="hold:20", params={"head_start": head_start})
    assert result.seats[0].win_share == near(share, 50_000)


def test_no_thanks_with_four_default_bots():
    result = run("no-thanks", 40_000, players=4, bots="default")
    reference = [0.227, 0.246, 0.260, 0.268]
    assert [seat.win_share for seat in result.seats] == [near(share, 40_000, slack=0.001) for share in reference]
    decisions, best, worst = (result.stats[name] for name in ("decisions", "best_score", "worst_score"))
    assert (decisions.mean, best.mean, worst.mean) == pytest.approx((104.8, 23.2, 58.5), abs=0.3)
    assert [decisions.percentiles[share] for share in (0.05, 0.5, 0.95)] == pytest.approx([89, 105, 120], abs=1)
    assert [best.percentiles[share] for share in (0.05, 0.5, 0.95)] == pytest.approx([8, 23, 39], abs=1)
    assert [worst.percentiles[share] for share in (0.05, 0.5, 0.95)] == pytest.approx([37, 57, 86], abs=1)


def test_no_thanks_winners_cards_and_refusals():
    cards, refusals = [], []
    for index in range(300):
        game = played("no-thanks", index, players=4)
        winner = game.winners()[0]
        cards.append(len(winner.cards))
        refusals.append(winner.tracker("chips").falls)
    assert (fmean(cards), fmean(refusals)) == pytest.approx((5.6, 20.2), abs=0.5)


def test_no_thanks_with_three_thresholds():
    result = run("no-thanks", 40_000, players=3, bots="threshold:10")
    assert [seat.win_share for seat in result.seats] == [near(share, 40_000, 0.001) for share in (0.333, 0.354, 0.313)]


@pytest.mark.parametrize(("players", "chips"), [(3, 11), (5, 11), (6, 9), (7, 7)])
def test_no_thanks_deals_the_rulebooks_chips_and_24_cards(players, chips):
    game = played("no-thanks", players=players)
    assert sum(player.chips for player in game.players) == players * chips
    assert len({card for player in game.players for card in player.cards} & set(range(3, 36))) == 24


def test_no_thanks_scores_the_rulebooks_example():
    game = played("no-thanks")
    game.players[0].cards, game.players[0].chips = [8, 13, 14, 15, 17], 6
    game.finish()
    assert game.players[0].score == 32


@pytest.mark.parametrize(("bots", "value"), [("nash", -1 / 18), ("nash:0", -1 / 18), ("random", 1 / 8)])
def test_kuhn_poker_has_its_known_value(bots, value):
    assert run("kuhn-poker", 60_000, bots=bots).seats[0].mean_score == pytest.approx(value, abs=0.022)


@pytest.mark.parametrize(
    "columns", ["1212121", "1122334", "12233434464", "76655454424"], ids=["up", "across", "rising", "falling"]
)
def test_connect_four_ends_with_four_in_a_line(columns):
    match = playbench.start("connect-four")
    for turn, column in enumerate(columns):
        match.answer(turn % 2, int(column))
    assert match.winners == [0]


def test_random_connect_four():
    """The figures are from 400,000 games of OpenSpiel's connect_four."""
    result = run("connect-four", 30_000)
    assert (result.seats[0].outright_share, result.tie_share) == (near(0.5577, 30_000), near(0.0026, 30_000))
    assert result.stats["decisions"].mean == pytest.approx(21.32, abs=0.18)
