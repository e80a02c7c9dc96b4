"""Bots at live tables and in `play`, which think in Python until their build is ready and natively after."""

import pytest
from support import BRIEF, need_c_compiler, wait_until

from playbench.core.match import Match
from playbench.playtest.job import make_job
from playbench.playtest.native import bots


@pytest.mark.parametrize("game", ["tic-tac-toe", "hearts", "deck-builder"])
def test_a_coach_gives_the_same_advice_before_and_after_its_build(game, monkeypatch):
    need_c_compiler()
    monkeypatch.setattr(bots, "_SECONDS_BEFORE_COMPILING", 0)
    job = make_job(game, params=BRIEF.get(game, {}))
    compiler = bots.BotCompiler(job.rules())
    quick = Match(compiler.rules, 1, 0, lambda bot: compiler.speed_up(job.plan(bot).make()))
    plain = job.match(job.rules(), 1, 0)
    for move in range(5):
        seat = plain.decisions[0].seat
        advice = plain.suggest(seat, "mcts:12")
        assert quick.suggest(seat, "mcts:12") == advice
        if move == 0:
            assert compiler.native_moves == 0
            wait_until(lambda: compiler.engine)
        for match in quick, plain:
            match.answer(seat, advice.choice)
    assert compiler.native_moves >= 2
