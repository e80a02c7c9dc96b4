"""Bots at live tables and in `play`, which think in Python until their build is ready and natively after."""

import math

import pytest
from commanding import command
from support import BRIEF, need_c_compiler, wait_until

from playbench.core.match import MatchState
from playbench.loader.job import make_job
from playbench.workers import native_bots


@pytest.mark.parametrize("game", ["tic-tac-toe", "hearts", "deck-builder"])
def test_a_coach_gives_the_same_advice_before_and_after_its_build(game, monkeypatch):
    need_c_compiler()
    monkeypatch.setattr(native_bots, "_SECONDS_BEFORE_COMPILING", 0)
    job = make_job(game, params=BRIEF.get(game, {}))
    compiler = native_bots.BotCompiler(job.factory())
    quick = MatchState(compiler.factory, 1, 0, lambda bot: compiler.speed_up(job.bot_spec(bot).make()))
    plain = job.match(job.factory(), 1, 0)
    for move in range(5):
        seat = plain.open_decisions()[0].seat
        advice = plain.suggest(seat, "mcts:12")
        assert quick.suggest(seat, "mcts:12") == advice
        if move == 0:
            assert compiler.native_moves == 0
            wait_until(lambda: compiler.engine)
        for match in quick, plain:
            match.answer(seat, advice.choice)
    assert compiler.native_moves >= 2


def test_a_game_in_the_terminal_goes_the_same_way_with_native_bots(monkeypatch):
    need_c_compiler()
    words, typed = ["play", "connect-four", "--bots", "mcts:30", "--seed", 4], "4\nhint\n3\n5\nquit\n"
    monkeypatch.setattr(native_bots, "_SECONDS_BEFORE_COMPILING", math.inf)
    plain = command(*words, stdin=typed).stdout
    compilers = []

    def built_at_once(rules):
        compilers.append(native_bots.BotCompiler(rules))
        compilers[0]._compile(make_job("connect-four").bot_spec("hard").make())
        return compilers[0]

    monkeypatch.setattr("playbench.cli.terminal_game.BotCompiler", built_at_once)
    assert command(*words, stdin=typed).stdout == plain
    assert compilers[0].native_moves >= 4
