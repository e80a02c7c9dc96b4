import json
import time
from collections import Counter
from functools import cache

import pytest
from support import figures, near, need_c_compiler, played

import playbench
from playbench import Game, RulesError, Secret
from playbench.games.tic_tac_toe import LINES, SQUARES


class OneRound(Game):
    def is_over(self):
        return self.round == 1


def after(game, moves, **options):
    match = playbench.start(game, **options)
    for move in moves:
        match.answer(match.decisions[0].seat, move)
    return match


@pytest.mark.parametrize(
    ("game", "moves", "choices", "reason"),
    [
        ("tic-tac-toe", ["a1", "a2", "b1", "b2"], ["c1"], "It wins by force."),
        ("tic-tac-toe", ["a1", "b2", "c3"], ["a2", "b1", "b3", "c2"], "Best play ties."),
        ("tic-tac-toe", ["a1", "a2", "b2", "c3", "b1"], ["c1", "b3"], "Every option loses. This holds out longest."),
        ("connect-four", [4, 4, 3, 3], [2, 5], "It wins by force."),
        ("connect-four", [1, 7, 1, 7, 1], [1], "Every other option loses by force."),
    ],
)
def test_wins_ties_and_losses_are_proven(game, moves, choices, reason):
    match = after(game, moves)
    suggestion = match.suggest(match.decisions[0].seat, "mcts:3000")
    assert (suggestion.choice in choices, suggestion.confidence, suggestion.reason) == (True, 1, reason)


def test_in_a_lost_position_it_still_blocks_a_win_at_once():
    hints = {after("tic-tac-toe", ["a1", "a2", "b2"], seed=seed).suggest(1, "hard").choice for seed in range(10)}
    assert hints == {"c3"}


def test_a_lucky_win_is_no_proof():
    class Gamble(OneRound):
        def play_round(self):
            odds = {"long": 2, "short": 5}[self.players[0].choose("bet", ["long", "short"])]
            self.players[0].score = 1 if self.chance.roll(6) <= odds else -1

    suggestions = [playbench.start(Gamble, seed=seed).suggest(0, "mcts:200") for seed in range(10)]
    assert {suggestion.choice for suggestion in suggestions} == {"short"}
    assert all("imagined games" in one.reason and one.confidence is None for one in suggestions)


def test_a_simulated_rival_cannot_see_a_choice_made_at_the_same_time():
    """Hiding wins three times in four against a blind guess, but never against a rival who could see."""

    class Hide(OneRound):
        def play_round(self):
            options = {0: ["a", "b", "c", "d", "settle"], 1: ["a", "b", "c", "d"]}
            hidden, sought = self.choose_together("place", lambda player: options[player.seat]).values()
            self.players[0].score = 0 if hidden == "settle" else 1 if hidden != sought else -1

    assert "settle" not in {playbench.start(Hide, seed=seed).suggest(0, "mcts:600").choice for seed in range(8)}


def test_a_simulated_rival_does_know_its_own_secret():
    """Asking the rival to name its own number is safe only if one forgets that it knows it."""

    class Dare(OneRound):
        def play_round(self):
            me, rival = self.players
            self.number = Secret(rival, among=[1, 2, 3, 4])
            if me.choose("dare", ["dare", "settle"]) == "dare":
                rival.score = 1 if rival.choose("name", [1, 2, 3, 4]) == self.number.reveal() else -1

    assert {playbench.start(Dare, seed=seed).suggest(0, "mcts:800").choice for seed in range(8)} == {"settle"}


class Archery(OneRound):
    seats = 1

    def play_round(self):
        shot = self.players[0].choose_within("shot", {"x": (0, 100), "y": (0, 100)})
        self.players[0].score = -abs(complex(shot["x"] - 70, shot["y"] - 20))


def test_search_homes_in_on_a_point():
    misses = {
        bot: -playbench.run(Archery, 12, bots=bot).seats[0].mean_score for bot in ("mcts:600", "greedy", "random")
    }
    assert (misses["mcts:600"] < 4, misses["greedy"] < 14, misses["random"] > 30) == (True, True, True), misses


def test_a_budget_in_seconds_replaces_the_one_in_simulations(monkeypatch):
    ticks = iter(range(10**6))
    match = playbench.start("connect-four")
    monkeypatch.setattr(time, "perf_counter", lambda: next(ticks))
    match.suggest(0, "mcts:5:seconds=40")
    assert next(ticks) == 41


def test_a_secret_that_cannot_be_guessed_at_is_refused():
    class Opaque(OneRound):
        def play_round(self):
            self.word = Secret(self.players[1], "owl")
            self.players[0].choose("guess", ["owl", "elk"])

    with pytest.raises(RulesError, match="among="):
        playbench.start(Opaque).suggest(0, "mcts:10")


def test_greedy_takes_a_win_and_otherwise_follows_evaluate():
    class Climb(OneRound):
        def play_round(self):
            self.height = self.players[0].choose("step", [1, 3, 2])
            self.players[1].choose("wait", ["a", "b"])

        def evaluate(self, seat):
            return self.height

    assert after("tic-tac-toe", ["a1", "a2", "b1", "b2"]).suggest(0, "greedy").choice == "c1"
    assert playbench.start(Climb).suggest(0, "greedy").choice == 3


def test_random_weighted_is_uniform():
    match = playbench.start("tic-tac-toe")
    picks = Counter(match.suggest(0, "random-weighted").choice for _ in range(1800))
    assert [count / 1800 for count in picks.values()] == [near(1 / 9, 1800)] * 9


JUGS = """
    class Jugs(Game):
        seats = 1
        goal = param(4)
        jugs = (0, 0)

        def setup(self):
            self.sizes = self.players[0].choose("pair", [(2, 6), (3, 5)])

        def play_round(self):
            me, jugs = self.players[0], list(self.jugs)
            jug = me.choose("jug", [0, 1])
            action = me.choose("do", ["fill", "empty", "pour"])
            poured = min(jugs[jug], self.sizes[1 - jug] - jugs[1 - jug]) if action == "pour" else 0
            jugs[jug] = {"fill": self.sizes[jug], "empty": 0, "pour": jugs[jug] - poured}[action]
            jugs[1 - jug] += poured
            self.jugs = tuple(jugs)

        def is_won(self):
            return self.goal in self.jugs

        def is_over(self):
            return self.is_won()

        def situation(self):
            return self.sizes, self.jugs
"""


@pytest.mark.parametrize(("goal", "steps"), [(4, 2), (1, 4), (6, 1)])
def test_the_solver_finds_the_shortest_way(write, goal, steps):
    result = playbench.run(write(JUGS), 2, bots="solver", params={"goal": goal})
    assert (result.seats[0].win_share, result.stats["rounds"].mean) == (1, steps)


def test_the_solver_plans_anew_after_a_slip(write):
    result = playbench.run(write(JUGS.replace("(2, 6), ", "")), 30, bots="solver:error=0.3")
    assert (result.seats[0].win_share, result.stats["rounds"].mean > 6) == (1, True)


@pytest.mark.parametrize(
    ("change", "bot", "kind", "message"),
    [
        (("", ""), "solver", "unsolvable", "No plan exists"),
        (("", ""), "solver:20", "search limit", "over its limit of 20"),
        (("def situation", "def _unused"), "solver:2000", "search limit", "define situation()"),
        (("self.jugs = tuple(jugs)", "self.chance.roll()"), "solver", "crash", "no more luck"),
    ],
)
def test_the_solver_says_why_it_has_no_plan(write, change, bot, kind, message):
    [failure] = playbench.run(write(JUGS.replace(*change)), 1, bots=bot, params={"goal": 7}).failures
    assert (failure.kind, message in failure.message) == (kind, True)


class Safe(OneRound):
    """Take the right three tokens, and lay them out from high to low."""

    seats = 1

    def play_round(self):
        me = self.players[0]
        tokens = me.choose_several("take", [5, 5, 4, 3, 1], at_least=2, at_most=3)
        self.row = me.choose_order("lay", tokens)

    def is_won(self):
        return self.row == [5, 4, 3]


@pytest.mark.parametrize("bot", ["solver", "mcts:300"])
def test_search_plans_through_several_picks_and_an_order(bot):
    assert [played(Safe, index, bots=bot).row for index in range(2)] == [[5, 4, 3]] * 2


def test_greedy_picks_while_that_helps():
    class Basket(OneRound):
        seats = 1

        def play_round(self):
            self.row = self.players[0].choose_several("take", [2, -1, 5, -3, 2])
            self.players[0].score = sum(self.row)

    assert played(Basket, bots="greedy").row == [5, 2, 2]


def test_a_search_calls_declining_by_its_word():
    class Offer(OneRound):
        seats = 1

        def play_round(self):
            self.players[0].score = self.players[0].choose("take", [3], optional=True) or 0

    assert playbench.start(Offer).suggest(0, "mcts:20").reason.endswith("ahead of Pass.")


@cache
def value(mine, theirs):
    if any(line <= theirs for line in LINES):
        return -1
    return max((-value(theirs, mine | {square}) for square in set(SQUARES) - mine - theirs), default=0)


def test_search_holds_perfect_play_to_a_draw():
    losses = 0
    for seed in range(8):
        match = playbench.start("tic-tac-toe", seed=seed)
        while not match.is_over:
            [decision] = match.decisions
            marks = [frozenset(player["marks"]) for player in match.view()["players"]]
            mine, theirs = marks[decision.seat], marks[1 - decision.seat]
            if decision.seat == seed % 2:
                match.answer(decision.seat, match.suggest(decision.seat, "mcts:1000").choice)
            else:
                options = playbench.Chance(seed).shuffled(decision.options)
                match.answer(decision.seat, min(options, key=lambda square: value(theirs, mine | {square})))
        losses += seed % 2 not in match.winners
    assert losses == 0


def test_compiled_search_beats_three_default_bots_and_plays_as_plain_search_does():
    need_c_compiler()
    options = {"rotate": True, "quiet": True}
    result = playbench.run("no-thanks", 32, bots="mcts:100,default,default,default", compile="always", **options)
    assert (result.compiled, result.failed, result.bots[0].win_share >= 0.45) == (True, 0, True), result.notices
    bots = "mcts:8:mistakes=0.4,greedy:1,mcts:5:playout=learned:skill=easy"
    compiled, plain = (playbench.run("no-thanks", 6, bots=bots, compile=how, **options) for how in ("always", "never"))
    assert compiled.compiled
    assert json.dumps(figures(compiled)) == json.dumps(figures(plain))
    assert playbench.run("no-thanks", 2, bots="mcts:seconds=0.002", compile="always", **options).compiled
