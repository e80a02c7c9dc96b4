"""Choosing several, ordering and passing in the terminal."""

from pathlib import Path

import pytest
from commanding import command

RULES = """
    class Larder(Game):
        seats = 1

        def play_round(self):
            me = self.players[0]
            me.choose("taste", ["fig", "fig", "sour plum"])
            me.react("block", [])
            me.choose_several("eat", ["fig", "fig", "nut", "sour plum"], at_least=2, at_most=3, prompt="Eat up")
            me.choose_order("stack", ["a", "b", "c", "d"])
            me.choose("tip", [1], optional=True)

        def is_over(self):
            return self.round == 1

    @Larder.question
    def is_hungry(game, me):
        return True
"""


def moves(typed, write, *words):
    shown = command("play", write(RULES), *words, stdin=typed.replace("|", "\n") + "\n").stdout
    return [line.partition("Seat 0, ")[2] for line in shown.splitlines() if "Seat 0, " in line], shown


@pytest.mark.parametrize(
    "typed",
    ["2|3|1|done|d|c|b|pass", "sour|sour plum, fig|d c b a|p", "2|3 1|4 3|b|pass", "2|s|fig, done|d,c,b|Pass"],
)
def test_picks_are_typed_one_by_one_or_together(write, typed):
    made, shown = moves(typed, write)
    assert made == ["taste: sour plum", "block: Pass", "eat: sour plum, fig", "stack: d, c, b, a", "tip: Pass"]
    assert "1) fig   2) sour plum\n" in shown
    assert "\nEat up\nPick 2 to 3: " in shown
    assert "\nblock\n" not in shown


def test_the_picks_so_far_are_shown_and_a_bad_list_is_refused(write):
    made, shown = moves("1|nut|fig fig fig|fig, pear|nut, fig|fig fig|quit", write)
    assert "So far: nut\nPick 1 to 2 more: " in shown
    assert all(words in shown for words in ("takes 2 to 3, not the 4", "'pear' is not one", "'nut' is not one"))
    assert made[-1] == "eat: nut, fig, fig"


def test_recorded_picks_make_a_tree_that_can_stop_and_pass(write):
    moves("1|nut fig|a b c|pass", write, "--record", "moves.csv")
    actions = [row.split(",")[1] for row in Path("moves.csv").read_text(encoding="utf-8-sig").split()[1:]]
    assert actions == ["fig", "nut", "fig", "Done", "a", "b", "c", "Pass"]
    write('"Pass"', "tree.json")
    shown = command("replay", "game.py", "--bots", "tree:tree.json").stdout
    assert "Seat 0, tip: Pass" in shown
    assert [line.count(",") for line in shown.splitlines() if "eat: " in line] == [2]


def test_a_question_is_put_without_needless_words(write):
    rules = """
    from playbench import PlayingCard, Record

    class Shop(Game):
        seats = 1

        def play_round(self):
            cards = [PlayingCard.of(2, "clubs"), Record(name="Dog", cost=2, stock=3)]
            self.players[0].choose("take", cards, prompt="Which one?", about="gift")

        def is_over(self):
            return self.round == 1
    """
    shown = command("play", write(rules), stdin="1\n").stdout
    assert "Which one? (gift)\n  1) 2 of clubs\n  2) Dog  (cost 2)\n" in shown
