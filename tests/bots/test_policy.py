"""Search starts from a policy, and leaves its choice only on evidence."""

import shutil
from pathlib import Path

import pytest
from support import ROOT, near

import playbench
from playbench import Game, InputError, games
from playbench.bots.explain import explanation_of
from playbench.games.pig import Pig
from playbench.loader.job import make_job

BUNDLED = Path(games.__file__).parent


def choices(game, bot, seeds=20, **options):
    return [playbench.start(game, seed=seed, **options).suggest(0, bot).choice for seed in range(seeds)]


class LongRace(Game):
    """Forty steps. A walk gains `edge` more than a stroll, which also shifts all the luck that follows."""

    edge = playbench.param(1.0)

    def play_round(self):
        for _ in range(40):
            for player in self.players:
                pace = player.choose("pace", ["walk", "stroll"])
                player.score += self.edge if pace == "walk" else self.chance.uniform(-1, 1)
                player.score += self.chance.normal(0, 10)

    def is_over(self):
        return self.round == 1


@LongRace.strategy(name="default")
def always_walk(game, me):
    return "walk"


def test_noise_does_not_overrule_the_policy_but_evidence_does():
    assert choices(LongRace, "mcts:40").count("stroll") <= 2
    assert choices(LongRace, "mcts:40", 5, params={"edge": -300}) == ["stroll"] * 5


def test_work_bounds_a_search():
    """Each game of this race offers 2 options 80 times."""
    match, games = playbench.start(LongRace), []
    for bot in "mcts:100:work=1600", "mcts:100":
        match.suggest(0, bot)
        games.append(explanation_of(match._state.advisers[0, bot])["games"])
    assert games[0] <= 10 < games[1]


class Endgame(Pig):
    def setup(self):
        self.players[0].score, self.players[1].score = 77, 99


def test_it_rolls_on_in_pig_when_holding_at_20_would_all_but_lose():
    """The rival then wins 5 times in 6. One more roll reaches the goal at least 4 times in 6."""
    for seed in range(200):
        match = playbench.start(Endgame, seed=seed)
        while match.decisions[0].seat == 0 and match.view()["table"]["at_stake"] < 20:
            match.answer(0, "roll")
        if match.decisions[0].seat == 0 and match.view()["table"]["at_stake"] < 23:
            break
    assert (match.suggest(0, "default").choice, match.suggest(0, "mcts:100").choice) == ("hold", "roll")


class Nim(Game):
    """Take 1 to 3 of 61 stones, and win with the last. Only leaving a multiple of 4 wins."""

    stones = 61

    def play_round(self):
        player = self.players[(self.round - 1) % 2]
        self.stones -= player.choose("take", range(1, min(3, self.stones) + 1))
        player.score = self.stones == 0

    def is_over(self):
        return self.stones == 0


@Nim.strategy(name="default")
def perfect(game, me):
    return game.stones % 4 or 1


@pytest.mark.parametrize("simulations", [5, 30, 300])
def test_a_tree_does_not_lose_a_perfect_strategys_win(simulations):
    result = playbench.run(Nim, 2, bots=f"mcts:{simulations},default", workers=1, compile="never")
    assert result.seats[0].win_share == 1


class Putt(Game):
    seats = 1

    def play_round(self):
        self.players[0].score = -abs(self.players[0].choose_within("aim", {"at": (0, 100)})["at"] - 70.5)

    def is_over(self):
        return self.round == 1


@Putt.strategy(name="default")
def straight(game, me, at=70.5):
    return {"at": at}


def test_a_strategys_point_stands_unless_another_is_better():
    assert choices(Putt, "mcts:30", 3) == [{"at": 70.5}] * 3


def test_it_bluffs_and_calls_as_often_as_a_strategy_that_mixes_its_moves():
    """Against a bet, a queen calls one time in three. A search that took the bet for no sign would always call."""
    calls = []
    for seed in range(300):
        match = playbench.start("kuhn-poker", seed=seed)
        match.answer(0, "bet")
        if "queen" in str(match.view(1)["players"][1]["hand"]):
            calls.append(match.suggest(1, "mcts:100:playout=nash").choice == "call")
    assert sum(calls) / len(calls) == near(1 / 3, len(calls))


@pytest.mark.parametrize(
    ("game", "params", "is_separate"),
    [
        ("hearts", {"deals": 3}, True),
        ("stowaway", {}, True),
        (str(ROOT / "benchmarks/full_games/liars_dice.py"), {}, True),
        ("hearts", {}, False),
        ("pig", {}, False),
        ("deck-builder", {}, False),
        ("harbour", {}, False),
        ("no-thanks", {}, False),
        (str(ROOT / "benchmarks/full_games/drafting.py"), {}, False),
    ],
)
def test_rounds_are_separate_if_only_scores_carry_over(game, params, is_separate):
    assert (make_job(game, params=params).factory().spread_of_a_round > 0) == is_separate


class Harvests(Game):
    """Reaping scores 1 now. Sowing scores `later` in the last round."""

    later = playbench.param(0)

    def setup(self):
        self.sown = [0, 0]

    def play_round(self):
        for player in self.players:
            is_sowing = player.choose("work", ["sow", "reap"]) == "sow"
            self.sown[player.seat] += is_sowing
            player.score += (not is_sowing) + self.chance.roll(2) + self.later * self.sown[player.seat] * self.is_over()

    def is_over(self):
        return self.round == 6


@Harvests.strategy(name="default")
def first_option(game, me, options):
    return options[0]


@pytest.mark.parametrize(("later", "spread", "choice"), [(0, 0.5, "reap"), (3, 0, "sow")])
def test_games_stop_with_the_round_only_if_nothing_pays_later(later, spread, choice):
    """A round's lead has the variance of four coins, and a side's gain beyond the mean is half of that lead."""
    assert make_job(Harvests, params={"later": later}).factory().spread_of_a_round == pytest.approx(spread, rel=0.25)
    assert choices(Harvests, "mcts:40", 5, params={"later": later}) == [choice] * 5


# Learned bots.


def learned_bot_of(job):
    return job.with_learned_bots().bots[0].arguments["learned"]


@pytest.mark.parametrize("file", sorted(file.name for file in BUNDLED.glob("*.bot")))
def test_each_bundled_bot_has_learned_todays_rules(file):
    job = make_job(file.removesuffix(".bot"), bots="hard")
    assert learned_bot_of(job) is not None, "Run scripts/learn_bundled_bots.py for this game."


def test_the_levels_take_a_bot_beside_the_rules_only_if_it_has_learned_them(tmp_path):
    rules = Path(shutil.copy(BUNDLED / "pig.py", tmp_path))
    job = make_job(rules, bots="hard", params={"goal": 10})
    assert learned_bot_of(job) is None
    playbench.learn(rules, games=50, params={"goal": 10}, out=tmp_path / "pig-short.bot", workers=1, compile="never")
    job = make_job(rules, bots="hard", params={"goal": 10})
    assert learned_bot_of(job).details.games == 50
    assert learned_bot_of(job.with_changes({"goal": 11})) is None
    assert learned_bot_of(make_job(rules, bots="hard", params={"goal": 10}, players=3)) is None
    (tmp_path / "pig.bot").write_text("no bot")
    with pytest.raises(InputError, match=r"pig\.bot is not a bot"):
        learned_bot_of(make_job(rules, bots="hard"))


def test_search_by_a_learned_bot_tells_chances_that_agree_with_the_solved_game():
    """With best play, the first player wins 53.06% of Pig."""
    match = playbench.start("pig")
    assert match.suggest(0, "hard:200").choice == "roll"
    assert explanation_of(match._state.advisers[0, "hard:200"])["options"][0]["share"] == pytest.approx(0.53, abs=0.08)


def test_search_by_a_learned_bot_finds_a_forced_win():
    match = playbench.start("connect-four")
    for column in 4, 4, 3, 3:
        match.answer(match.decisions[0].seat, column)
    advice = match.suggest(0, "hard")
    assert (advice.choice in (2, 5), advice.confidence) == (True, 1)
