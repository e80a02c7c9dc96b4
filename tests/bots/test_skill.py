import pytest
from support import near

import playbench
from playbench import InputError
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
    ["hold:error=2", "hold:halftime=3", "hold:skill=esay", "hold:eror=0.1", "mcts:0", "mcts:playout=hodl", "solver"],
)
def test_a_setting_that_makes_no_sense_is_refused(bot):
    with pytest.raises(InputError):
        playbench.run("pig", bots=bot)


@pytest.mark.parametrize(("game", "games"), [("tic-tac-toe", 100), ("connect-four", 30)])
def test_medium_beats_easy(game, games):
    """`benchmarks/strength.py` has the whole ladder, for every game."""
    result = playbench.run(game, games, bots="medium,easy", rotate=True, compile="never")
    assert result.bots[0].interval[0] > 0.5, result


@pytest.mark.parametrize(
    ("words", "simulations", "error"),
    [("easy", 25, 0.3), ("easy:100", 100, 0.3), ("hard:simulations=7", 7, 0), ("medium:skill=easy", 150, 0.3)],
)
def test_own_arguments_outrank_a_presets(words, simulations, error):
    [spec, _] = make_job("pig", bots=words).bots
    assert (spec.label, spec.arguments["simulations"], spec.error) == (words, simulations, error)
    assert "seconds" not in spec.arguments
