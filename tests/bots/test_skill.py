import pytest
from support import near

import playbench
from playbench import Game, InputError
from playbench.loader.job import make_job

QUIZ = """
    class Quiz(Game):
        seats = 1
        wrong: list[bool] = []

        def play_round(self):
            self.players[0].choose("forced", ["go on"])
            self.wrong.append(self.players[0].choose("answer", ["right", "wrong", "also wrong"]) != "right")

        def is_over(self):
            return self.round == 9

        def stats(self):
            return {str(turn): wrong for turn, wrong in enumerate(self.wrong)}

    @Quiz.strategy
    def swot(game, me):
        return "right"
"""


@pytest.mark.parametrize(
    ("bot", "rate"),
    [
        ("swot:error=0.2", lambda turn: 0.2),
        ("swot:skill=easy", lambda turn: 0.3),
        ("swot:skill=hard", lambda turn: 0),
        ("swot:error=0.8:halftime=2", lambda turn: 0.8 * 2 ** (-turn / 2)),
    ],
)
def test_the_error_rate_follows_its_formula_afresh_in_each_game(write, bot, rate):
    stats = playbench.run(write(QUIZ), 3000, bots=bot, compile="never").stats
    assert [stats[str(turn)].mean for turn in range(9)] == [near(rate(turn), 3000) for turn in range(9)]


@pytest.mark.parametrize(
    "bot",
    [
        *("hold:error=2", "hold:halftime=3", "hold:skill=esay", "hold:eror=0.1", "solver"),
        *("mcts:0", "mcts:playout=hodl", "mcts:playout=none.bot", "mcts:mistakes=2"),
    ],
)
def test_a_setting_that_makes_no_sense_is_refused(bot):
    with pytest.raises(InputError):
        playbench.run("pig", bots=bot)


def test_medium_beats_easy():
    """`benchmarks/strength.py` has the whole ladder, for every game."""
    result = playbench.run("tic-tac-toe", 100, bots="medium,easy", rotate=True, compile="never")
    assert result.bots[0].interval[0] > 0.5, result


class Market(Game):
    """Gold is best and silver nearly as good, by less than the dice can show. Nobody would buy dust."""

    def play_round(self):
        for player in self.players:
            wares = {"gold": 3, "silver": 2, "dust": 1}
            if self.round == 2:
                del wares["gold"]
            player.score += wares[player.choose("buy", wares)] + self.chance.roll(100)

    def is_over(self):
        return self.round == 3

    def finish(self):
        self.players[0].score += 0.5


@Market.strategy
def default(game, me, options):
    return options[0]


def test_a_level_errs_as_its_policy_might_and_says_so():
    advice = [playbench.start(Market, seed=seed).suggest(0, "easy") for seed in range(100)]
    mistakes = [one for one in advice if "mistake on purpose" in one.reason]
    assert len(mistakes) / 100 == near(0.4, 100)
    assert sum(one.choice == "silver" for one in mistakes) >= 0.9 * len(mistakes)


@pytest.mark.parametrize(
    ("words", "simulations", "mistakes", "error"),
    [("easy:100", 100, 0.4, 0), ("easy:mistakes=0.2", 25, 0.2, 0), ("medium:skill=easy", 150, 0.12, 0.3)],
)
def test_own_arguments_outrank_a_presets(words, simulations, mistakes, error):
    [spec, _] = make_job("pig", bots=words).bots
    assert (spec.label, spec.arguments["simulations"], spec.arguments["mistakes"]) == (words, simulations, mistakes)
    assert (spec.error, "seconds" in spec.arguments) == (error, False)
