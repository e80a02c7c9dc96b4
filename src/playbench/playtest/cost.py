"""What a game costs to play, counted in lines of Python, so that a budget buys the same games on any machine."""

import math
from collections.abc import Sequence
from dataclasses import replace

from playbench.loader.job import Job
from playbench.playtest.runner import Runner
from playbench.workers.batch import BatchOptions
from playbench.workers.observers import Effort
from playbench.workers.tasks import Task, TaskResults

_SECONDS_A_LINE = 50e-9
_SECONDS_A_GAME = 5e-6
_NATIVE_CODE_FACTOR = 10
"""A game that takes this many times as long as its lines suggest does its work outside Python."""
_UNCOMPILED_FACTOR = 2
"""What a second counts for if compiling cannot shorten it."""
_LIBRARY_FACTOR = 2
"""A game that uses a library takes about this many times as long as its lines suggest."""

_COSTING_SECONDS = 0.03
_MAX_GAMES_COSTED = 40


def measure_cost(runner: Runner, job: Job) -> float:
    """Play a few games of a job whose seats all have the same bot, and return the seconds that one costs."""
    light, factor = job.bots[0].for_trial()
    job = replace(job, bots=[light] * job.players, version="pricing")
    efforts = _efforts(runner, job, range(1))
    cost = cost_of(efforts, runner.uses_library)
    if efforts and cost * 3 < _COSTING_SECONDS:
        efforts += _efforts(runner, job, range(1, min(_MAX_GAMES_COSTED, int(_COSTING_SECONDS / cost))))
    # A bot whose time compiling cannot shorten gives a factor of 0, but it takes that time all the same.
    return cost_of(efforts, runner.uses_library) * (factor or 1)


def cost_of(efforts: Sequence[Effort], uses_library: bool) -> float:
    """Return the seconds of the budget that one such game takes.

    The cost comes from counting the lines of Python that it runs, not from a clock. The same command then plays the
    same games on any machine, however busy. Only a game that runs mostly outside Python has to be timed.
    """
    games = max(len(efforts), 1)
    counted = _SECONDS_A_GAME + _SECONDS_A_LINE * sum(effort.lines for effort in efforts) / games
    timed = sum(effort.seconds for effort in efforts) / games
    if timed > max(_NATIVE_CODE_FACTOR * counted, 1e-3):
        return _UNCOMPILED_FACTOR * 2.0 ** round(math.log2(timed))
    return counted * _UNCOMPILED_FACTOR * _LIBRARY_FACTOR if uses_library else counted


def _efforts(runner: Runner, job: Job, games: range) -> list[Effort]:
    results = TaskResults(Task.of(job, games, BatchOptions(rows=True, tally=False, notes="effort")))
    runner.play_tasks([results])
    return [Effort(*note) for note in results.notes.values()]
