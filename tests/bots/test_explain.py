"""What each kind of bot tells of its thinking."""

import pytest

import playbench
from playbench import Game, PhaseSpace
from playbench.bots.explain import explanation_of, training_of


def consult(game, bot, answers=(), **setting):
    """The bot, once it has thought about the next move; and what it said."""
    match = playbench.start(game, **setting)
    for choice in answers:
        match.answer(match.decisions[0].seat, choice)
    seat = match.decisions[0].seat
    advice = match.suggest(seat, bot)
    return match._state.advisers[seat, bot], advice


class Hopeless(Game):
    def play_round(self):
        self.players[0].score += self.players[0].choose("take", [0, 3]) + self.chance.roll(2)
        self.players[1].score += 100

    def is_over(self):
        return self.round == 1


class Dial(Game):
    seats = 1

    def play_round(self):
        self.players[0].score = -abs(self.players[0].choose_within("turn", {"to": (0, 10)})["to"] - 7)

    def is_over(self):
        return self.round == 1


@PhaseSpace.of(Dial, "turn")
def turns(game, me):
    return PhaseSpace(lambda to: -abs(to - 7))


def test_a_search_tells_its_visits_with_the_chosen_option_first():
    bot, advice = consult("pig", "mcts:40", params={"goal": 10})
    mind = explanation_of(bot)
    assert mind["options"][0]["label"] == advice.choice
    assert sum(option["visits"] for option in mind["options"]) == mind["games"] <= 40


def test_a_search_that_cannot_win_speaks_of_the_lead():
    bot, advice = consult(Hopeless, "mcts:50")
    assert (advice.choice, explanation_of(bot)["has_wins"]) == (3, False)
    assert advice.reason == "A win is out of sight in 50 imagined games. This ended least far behind, and then 0."


def test_a_tree_tells_each_question_on_its_path():
    bot, advice = consult("costume", "tree")
    mind = explanation_of(bot)
    path = [f"{fork['name']}? {'yes' if fork['answer'] else 'no'}" for fork in mind["forks"]]
    assert " -> ".join([*path, mind["leaf"]["action"]]) == advice.reason
    assert mind["leaf"]["words"] == "Step towards the target."


def test_a_space_that_cannot_be_plotted_lists_its_best_samples():
    mind = explanation_of(consult(Dial, "phase-space")[0])
    assert "plot" not in mind
    assert mind["best"][0] == pytest.approx([7, 0], abs=0.05)


def test_a_slip_has_no_thought_behind_it():
    assert explanation_of(consult("costume", "tree:error=1")[0]) is None


@pytest.mark.parametrize(
    ("game", "bot", "words"),
    [
        ("costume", "learned", "fitted to"),
        ("costume", "tree", None),
        ("tic-tac-toe", "mcts:5", "learns anew"),
        ("pig", "mcts:5:playout=random", None),
        ("pig", "random:error=0.5:halftime=3", "halve every 3 decisions"),
        ("hidden-rules", "learner", "keeps a memory"),
    ],
)
def test_only_a_bot_that_trains_says_so(game, bot, words):
    assert [words in note for note in training_of(consult(game, bot)[0])] == ([True] if words else [])
