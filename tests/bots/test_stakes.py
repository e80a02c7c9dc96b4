"""Games that are played for their score: how they are recognised, and how bots and summaries follow."""

import pytest
from support import figures, need_c_compiler

import playbench
from playbench import Game, InputError, RulesError
from playbench.bots.explain import explanation_of
from playbench.core import stakes
from playbench.loader.job import make_job

PLAIN = {"workers": 1, "compile": "never", "quiet": True}


class Wager(Game):
    """Seat 0 takes what `pay` gives from seat 1."""

    OPTIONS = ("fold", "call")

    def play_round(self):
        me, rival = self.players
        me.score = self.pay(me.choose("bet", self.OPTIONS))
        rival.score = -me.score

    def pay(self, bet):
        """Folding is worth -1, and calling 0.05 - 95. Only calling ever wins."""
        return -1 if bet == "fold" else 1 if self.chance.happens(0.05) else -100

    def is_over(self):
        return self.round == 1


def wager(**members):
    return type("Variant", (Wager,), members)


def sometimes_forever(game, bet):
    while bet == "fold":
        game.players[0].choose("again", [1, 2])
    return game.chance.roll(6)


def three_share_a_fixed_prize(game):
    winners = game.chance.shuffled(game.players)[: game.chance.roll(2)]
    for player in game.players:
        player.score = 3 * (player in winners) / len(winners) - 1


@pytest.mark.parametrize(
    ("game", "expected"),
    [
        (Wager, True),
        ("kuhn-poker", True),
        ("tic-tac-toe", False),
        ("hearts", False),
        (wager(plays_for="win"), False),
        (wager(plays_for="score", pay=lambda game, bet: 1), True),
        (wager(pay=lambda game, bet: game.chance.pick([-1, 0, 1])), False),
        (wager(seats=3, play_round=three_share_a_fixed_prize), False),
        (wager(finish=lambda game: setattr(game.players[1], "score", 0)), False),
        (wager(winners=lambda game: game.players[:1]), False),
        (wager(pay=lambda game, bet: game.chance.roll(6) / (bet == "call")), True),
        (wager(pay=lambda game, bet: exit()), False),
        (wager(pay=sometimes_forever, max_decisions=50), True),
        (wager(is_over=lambda game: False, max_rounds=10**9, max_decisions=10**9), False),
    ],
)
def test_stakes_are_assumed_where_scores_sum_to_zero_and_vary_in_size(game, expected):
    assert make_job(game).factory().plays_for_score is expected


def test_finding_out_waits_until_it_is_asked_and_survives_a_hang(monkeypatch):
    def hang(game, bet):
        played.append(bet)
        while True:
            pass

    played = []
    monkeypatch.setattr(stakes, "MAX_SECONDS", 0.05)
    factory = make_job(wager(pay=hang)).factory()
    assert played == []
    assert (factory.plays_for_score, factory.plays_for_score, len(played)) == (False, False, 1)


def test_a_game_plays_for_the_win_or_the_score():
    with pytest.raises(RulesError, match=r'plays_for must be "win" or "score", not .points'):
        make_job(wager(plays_for="points"))


@pytest.mark.parametrize("bot", ["hard", "mcts:200", "greedy:50"])
@pytest.mark.parametrize(
    ("game", "choice"),
    [(Wager, "fold"), (wager(plays_for="win"), "call"), (wager(lowest_wins=True), "call")],
)
def test_bots_play_for_the_right_thing(game, bot, choice):
    assert playbench.start(game).suggest(0, bot).choice == choice


@pytest.mark.parametrize("unit", [0.001, 1000])
def test_search_finds_a_rare_jackpot_in_any_units(unit):
    """Calling loses 19 times in 20, and is worth 5 - 0.95."""
    game = wager(pay=lambda game, bet: unit * (1 if bet == "fold" else 100 if game.chance.happens(0.05) else -1))
    assert {playbench.start(game, seed=seed).suggest(0, "hard").choice for seed in range(4)} == {"call"}


def test_bots_speak_of_scores():
    def pay(game, bet):
        game.chance.roll()  # so that nothing is proven
        return {"fold": -1, "call": -2.5}[bet]

    match = playbench.start(wager(pay=pay))
    advice = match.suggest(0, "mcts:40")
    assert advice.reason == "In 40 imagined games it scored -1 on average, and call -2.5."
    shown = explanation_of(match._state.advisers[0, "mcts:40"])["options"]
    assert [(one["label"], one["score"], one["share"]) for one in shown] == [("fold", "-1", 1), ("call", "-2.5", 0)]
    assert match.suggest(0, "greedy").reason == "It leaves the best score one step on, -1 on average."


def test_search_proves_the_best_score_rather_than_the_first_win():
    match = playbench.start(wager(OPTIONS=(1, 2, 9, 3), pay=lambda game, bet: bet))
    assert match.suggest(0, "hard") == playbench.Suggestion(
        9, 1, "With best play it scores 9, and nothing does better."
    )


def test_imagined_rivals_play_for_their_score():
    class Coins(Game):
        """Each takes a coin from either end of the row. The known recurrence gives the first 22 of the 33."""

        row = [8, 15, 3, 7]

        def play_round(self):
            for player in self.players:
                coin = self.row.pop(player.choose("end", [0, -1]))
                player.score += coin
                self.player_after(player).score -= coin

        def is_over(self):
            return not self.row

    advice = playbench.start(Coins).suggest(0, "hard")
    assert (advice.choice, " 11" in advice.reason) == (-1, True)


class Knapsack(Game):
    """The textbook case, in which the best is 220: the two heavier things."""

    seats = 1
    plays_for = "score"
    room = 50

    def play_round(self):
        weight, worth = [(10, 60), (20, 100), (30, 120)][self.round - 1]
        if weight <= self.room and self.players[0].choose("pack", [True, False]):
            self.room -= weight
            self.players[0].score += worth

    def is_over(self):
        return self.round == 3

    def situation(self):
        return self.round, self.room


def test_the_solver_finds_the_best_score():
    expected = playbench.Suggestion(False, 1.0, "It leads to the best score that can be had, 220.")
    assert playbench.start(Knapsack).suggest(0, "solver") == expected
    with pytest.raises(InputError, match="plays_for"):
        playbench.start(type("Aimless", (Knapsack,), {"plays_for": None})).suggest(0, "solver")


def test_the_solver_keeps_the_better_of_two_ways_to_a_situation():
    class Detour(Knapsack):
        def play_round(self):
            self.players[0].score += self.players[0].choose("take", [1, 5, 2])

    assert playbench.start(Detour).suggest(0, "solver").reason.endswith(", 15.")


def test_the_summary_leads_with_the_score():
    result = playbench.run("kuhn-poker", 1, bots="nash", **PLAIN)
    assert (result.to_json()["plays_for"], result.seats[0].score_interval) == ("score", None)
    assert repr(result).splitlines()[2].split() == ["Seat", "Bot", "Mean", "score", "95%", "interval", "Wins"]
    assert playbench.run("pig", 1, **PLAIN).plays_for == "win"


def test_native_search_plays_for_the_score_as_plain_search_does():
    need_c_compiler()
    options = {"bots": "mcts:30,greedy", "rotate": True, "workers": 1, "quiet": True}
    native, plain = (playbench.run("kuhn-poker", 40, compile=how, **options) for how in ("always", "never"))
    assert (native.compiled, native.notices, figures(native)) == (True, [], figures(plain))
