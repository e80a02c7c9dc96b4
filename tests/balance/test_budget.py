"""A report keeps to its minutes, however slow the game."""

import pytest

import playbench
from playbench.balance.study import Budget, NoTimeError
from playbench.loader.job import make_job
from playbench.playtest.cost import cost_of
from playbench.workers.observers import Effort


def test_a_slow_game_gets_fewer_games_and_says_what_it_had_no_time_for(monkeypatch):
    monkeypatch.setattr("playbench.playtest.cost.cost_of", lambda efforts, uses_library: 2.0)
    found = playbench.report("pig", players=2, bots="default", workers=1, compile="never", quiet=True)
    assert found.games * 2.0 <= Budget().seconds
    assert (found.complete, found["length"].games, found["skill"].games) == (True, 16, 0)
    assert (found["skill"].status, found["skill"].advice) == ("inconclusive", "It takes --minutes 5 at the least.")


def test_the_minutes_that_it_asks_for_are_enough():
    with pytest.raises(NoTimeError, match="--minutes 4 "):
        Budget(3, questions=8).size_or_skip(0.03, 4.0, 1000)
    assert Budget(4, questions=8).size_or_skip(0.03, 4.0, 1000) == 20


def test_a_library_raises_the_cost_by_a_rule_and_not_by_the_clock(write):
    mine = write("\nimport math, numpy\nfrom playbench.games.pig import Pig\nclass Mine(Pig): pass\n")
    games = ["pig", "harbour", "costume", "golf", "hidden-rules", mine]
    assert [make_job(game).uses_library for game in games] == [False] * 3 + [True] * 3
    quick, busy = [Effort(100_000, 0.005)], [Effort(100_000, 0.03)]
    assert cost_of(quick, True) == cost_of(busy, True) > cost_of(busy, False) == cost_of(quick, False)


def test_a_bot_that_samples_a_phase_space_has_a_cost():
    options = {"bots": "phase-space", "params": {"holes": "1"}, "players": 1, "workers": 1, "compile": "never"}
    assert playbench.report("golf", only="length", games=2, quiet=True, **options)["length"].games == 2
