"""Bots in users' own files, and what every bot can say for itself."""

import json
import os
import sys

import pytest
from support import cli, figures, need_c_compiler

import playbench
from playbench import InputError
from playbench.bots.registry import bot_names
from playbench.games.tic_tac_toe import TicTacToe

BOTS = '''
    from playbench import Suggestion, bot

    def helper():
        pass

    @bot(title="Lefty", icon="🐙")
    def leftmost(game, me, options, skip: int = 0):
        """Takes the first option."""
        return Suggestion(options[min(skip, len(options) - 1)], 0.75, "It is on the left.")

    @bot
    class Stubborn:
        """Rolls so many times in a game, and then holds for ever."""

        def __init__(self, rolls: int = 3) -> None:
            self.left = rolls

        def choose(self, game, me, options):
            self.left -= 1
            return options[0] if self.left >= 0 else options[-1]
'''


def test_a_function_in_a_file_is_a_bot_and_needs_no_decorator(write):
    write("\ndef last(game, me, options):\n    return options[-1]\n", "last.py")
    result = playbench.run("connect-four", 4, bots="last.py")
    assert (result.seats[0].bot, result.stats["decisions"].mean) == ("last.py", 19)


def test_a_class_gets_its_arguments_and_a_fresh_memory_for_each_game(write):
    write(BOTS, "bots.py")
    result = playbench.run("pig", 300, bots="bots.py:Stubborn:rolls=1,hold", workers=1)
    assert result.seats[0].mean_score == pytest.approx(20 / 6, abs=0.5)


LOOSE = """from playbench import *

class Seat(Player):
    gold = 9
    hand = None

class Loose(Game[Seat]):
    goal = param(3)
    board = [None] * 3

    def setup(self):
        self.deck, self.last = Deck(self, range(9)), None
        for player in self.players:
            player.hand, player.total = Hand(player), 0
            self.deck.deal(player.hand, 3)

    def play_round(self):
        for player in self.players:
            self.last = self.board[player.seat] = player.hand.play(player.choose("card", player.hand))
            player.gold = player.gold / 2
            player.total += self.last
            player.score = player.gold + player.total

    def is_over(self):
        return self.round == self.goal and self.last is not None and "done"
"""


def test_file_bots_compile_with_the_game_and_rules_without_annotations_as_they_are(write):
    need_c_compiler()
    write(BOTS, "bots.py")
    options = {"bots": "bots.py:Stubborn:1,bots.py:leftmost:error=0.2", "workers": 1, "quiet": True}
    game = write(LOOSE, imports=False)
    compiled, plain = (playbench.run(game, 300, compile=how, **options) for how in ("always", "never"))
    assert (compiled.compiled, compiled.failed, compiled.notices, figures(compiled)) == (True, 0, [], figures(plain))


@pytest.mark.parametrize(
    ("bot", "message"),
    [
        ("bots.py", "Say which bot"),
        ("bots.py:Stuborn", "Did you mean 'Stubborn'"),
        ("bot.py", "Did you mean 'bots.py'"),
    ],
)
def test_an_unclear_name_is_explained(write, bot, message):
    write(BOTS, "bots.py")
    with pytest.raises(InputError, match=message):
        playbench.run("pig", bots=bot)


def test_another_package_plugs_in_a_bot_with_title_description_and_icon(write):
    write(BOTS, "site/lefty.py")
    write("Metadata-Version: 2.1\nName: lefty\nVersion: 1\n", "site/lefty-1.dist-info/METADATA")
    write("[playbench.bots]\nlefty = lefty:leftmost\n", "site/lefty-1.dist-info/entry_points.txt")
    path = os.pathsep.join(["site", os.environ.get("PYTHONPATH", "")])
    listed = json.loads(cli("list", "pig", "--json", PYTHONPATH=path).stdout)["games"][0]["bots"][-1]
    info = {"title": "Lefty", "description": "Takes the first option.", "icon": "🐙"}
    assert listed == {"name": "lefty", **info, "arguments": {"skip": 0}, "oracle": False}
    assert cli("run", "tic-tac-toe", "--games", 3, "--bots", "lefty:1", PYTHONPATH=path).returncode == 0


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("return 1 / 0", "crash"),
        ("return 'fly'", "illegal choice"),
        pytest.param("while True: pass", "hung", marks=pytest.mark.skipif(sys.platform == "win32", reason="signals")),
    ],
)
def test_a_bot_that_raises_cheats_or_overruns_is_named(write, body, kind):
    write(f"\ndef rogue(game, me):\n    {body}\n", "rogue.py")
    [failure] = playbench.run("pig", 1, bots="hold,rogue.py", timeout=0.3).failures
    assert (failure.kind, failure.bot, failure.place.partition(",")[0]) == (kind, "rogue.py", "rogue.py")
    assert "The bot 'rogue.py'" in failure.message


def test_a_long_game_of_thinking_bots_is_not_taken_for_a_hang():
    """Here even a single move takes longer than the timeout."""
    result = playbench.run("kuhn-poker", 1, bots="mcts:seconds=1.5,nash", timeout=1, compile="never")
    assert (result.failed, result.stats["rounds"].mean) == (0, 1)


@pytest.mark.parametrize("bot", [name for name in bot_names(TicTacToe) if name not in ("tree", "solver", "selfplay")])
def test_every_bot_suggests_with_a_reason_and_no_false_confidence(bot):
    match = playbench.start("tic-tac-toe")
    before = match.view(0)
    suggestion = match.suggest(0, bot)
    assert suggestion.choice in before["decision"]["options"]
    assert suggestion.confidence == (1 / 9 if bot.startswith("random") else None)  # nothing can be proven yet
    assert (suggestion.reason.endswith("."), match.view(0)) == (True, before)


def test_a_strategy_explains_itself_by_its_docstring_or_its_suggestion(write):
    write(BOTS, "bots.py")
    match = playbench.start("pig")
    assert match.suggest(0, "hold").reason == "Hold with `at` points at stake, or on reaching the goal."
    assert match.suggest(0, "bots.py:leftmost") == playbench.Suggestion("roll", 0.75, "It is on the left.")


def test_a_strategy_that_is_asked_for_advice_cannot_peek():
    def spy(game, me):
        return playbench.Suggestion("bet", reason=game.players[1].hand[0])

    match = playbench.start("kuhn-poker")
    assert {match.suggest(0, spy).reason for _ in range(30)} == {"jack", "queen"}
