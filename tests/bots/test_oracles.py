"""Oracles, games that hide from bots, and a strategy's memory, in a game that is not the bundled one."""

import pytest
from support import played

import playbench
from playbench import Game, Player, param, tracked
from playbench.core.errors import CannotRedealError
from playbench.loader.job import make_job


class Guesser(Player):
    tries: int = tracked(0)


class Safe(Game[Guesser]):
    seats = 1
    hides_from_bots = True
    code: int = param(3, secret=True)

    def setup(self):
        self._answer = self.players[0]._hunch = self.code

    def play_round(self):
        self.players[0].score = self.players[0].choose("guess", range(5)) == self._answer
        self.players[0].tries += 1

    def is_over(self):
        return self.players[0].score


@Safe.strategy
def methodical(game, me, memory):
    assert (game.code, hasattr(game, "_answer"), hasattr(me, "_hunch")) == (0, False, False)
    assert (game.players, me.tries) == ([me], game.round - 1)
    memory["last"] = memory.get("last", -1) + 1
    return memory["last"]


@Safe.strategy(oracle=True)
def cheat(game, me):
    return game._answer


@Safe.strategy(decision="another", otherwise="cheat")
def accomplice(game, me):
    raise NotImplementedError


def test_a_strategy_sees_only_what_is_public_and_remembers_for_one_game():
    result = playbench.run(Safe, 3, bots="methodical", workers=1, quiet=True)
    assert (result.failed, result.stats["rounds"].mean) == (0, 4)


@pytest.mark.parametrize("bot", ["cheat", "accomplice"])
def test_an_oracle_and_a_bot_that_leans_on_one_see_the_true_game(bot):
    assert make_job(Safe, bots=bot).bots[0].is_oracle
    assert played(Safe, bots=bot).round == 1
    assert playbench.start(Safe, params={"code": 2}).suggest(0, bot).choice == 2


def test_search_refuses_a_secret_that_no_hook_guesses_at():
    with pytest.raises(CannotRedealError):
        playbench.start(Safe).suggest(0, "mcts:5")
