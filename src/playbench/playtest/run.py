"""`run`: play many games and sum them up."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from playbench.bots.registry import default_bot
from playbench.core.errors import InputError, nearest
from playbench.loader.defaults import DEFAULT_GAMES, DEFAULT_PERCENTILES, DEFAULT_TIMEOUT, MAX_GAMES_FOR_PRECISION
from playbench.loader.find_game import GameArgument
from playbench.loader.job import Bots, Data, Job, make_job, parse_bots, preferred_bot, require_whole
from playbench.playtest.checkpoint import run_identity
from playbench.playtest.export import Export
from playbench.playtest.result import Result, Z, standings, summarize
from playbench.playtest.runner import Runner, RunOptions, open_runner
from playbench.workers.batch import BatchOptions
from playbench.workers.observers import ALL, CATEGORIES
from playbench.workers.progress import Reporter
from playbench.workers.tasks import Task, TaskResults
from playbench.workers.when_to_compile import CompileMode

_FIRST_GAMES = 100
_MAX_GROWTH = 10
_GAMES_TO_SEEM_UNIFORM = 30


def run(
    game: GameArgument,
    games: int | None = None,
    *,
    players: int | None = None,
    bots: Bots = None,
    seed: int = 1,
    params: Mapping[str, Any] | None = None,
    data: Data = None,
    rotate: bool = False,
    precision: float | None = None,
    percentiles: Sequence[float] = DEFAULT_PERCENTILES,
    export: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    log: str | Iterable[str] = (),
    timestamps: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    compile: CompileMode = "auto",  # noqa: A002 (as on the command line)
    timeout: float = DEFAULT_TIMEOUT,
    quiet: bool = False,
) -> Result:
    """Have bots play many games, and return a `Result` that sums them up.

    The game is a bundled game's name, a path or a class, even one defined in a notebook. The arguments are the options
    of `playbench run`, with `params` for `--set`. A bot may also be a strategy function. `quiet` turns off the progress
    and the notices.

    A failed game raises nothing, and is counted in the result. After Ctrl-C, the result so far is returned, and is not
    `complete`.
    """
    job = make_job(game, players=players, bots=bots, seed=seed, params=params, data=data, rotate=rotate)
    job.require_arguments_in_play()
    categories = frozenset(filter(None, map(str.strip, log.split(",") if isinstance(log, str) else log)))
    games = games if games is not None else DEFAULT_GAMES if precision is None else MAX_GAMES_FOR_PRECISION
    _refuse_bad_options(games, precision, percentiles)
    run_options = RunOptions(workers, cluster, checkpoint, compile, timeout)
    reporter = Reporter(quiet, timestamps)
    if not parse_bots(bots):
        _mention_idle_strategies(job, reporter)
    if categories:
        run_options = _options_for_log(run_options, reporter)
    exporter = Export(export, job, overwrite) if export else None
    task = Task.of(job, range(games), BatchOptions(rows=bool(export), log=categories))
    results = TaskResults(task, exporter.add if exporter else lambda batch: None)
    identity = run_identity("run", [job], games=games, precision=precision, export=bool(export))
    fingerprint = job.fingerprint()  # taken now, as the rules may be edited meanwhile
    with open_runner([job], identity, run_options, reporter) as runner:
        if precision is None:
            runner.prepare(task, games)
            runner.play_tasks([results])
        else:
            _play_until_precise(runner, results, games, precision)
    for category in sorted(categories - results.categories - {ALL, *CATEGORIES}):
        known = [*CATEGORIES, *sorted(results.categories), ALL]
        reporter.warn(f"Nothing was logged under {category!r}. {nearest(category, known)}")
    reporter.warn_about(results.warnings)
    if results.tally.finished >= _GAMES_TO_SEEM_UNIFORM and results.tally.is_uniform:
        reporter.info("Every game went the same way. If neither rules nor bots use luck, they are all one game.")
    result = replace(
        summarize(job, results.tally, fingerprint, percentiles),
        compiled=runner.is_compiled,
        elapsed_s=runner.seconds,
        complete=runner.is_complete or results.played == games,
        notices=reporter.notices,
    )
    if exporter:
        exporter.write(result)
        reporter.info(f"Wrote {' and '.join(map(str, exporter.files))}.")
    return result


def _mention_idle_strategies(job: Job, reporter: Reporter) -> None:
    game_class = job.source.game_class
    if (better := preferred_bot(game_class)) != default_bot(game_class):
        reporter.info(f"The bots play at random, as no strategy is called default. Try --bots {better}")


def _play_until_precise(runner: Runner, results: TaskResults, max_games: int, precision: float) -> None:
    """Play until every win share is known to within `precision`, or `max_games` are played.

    When it looks at the intervals depends only on the results, so it stops at the same game on any machine.
    """
    job = results.task.job
    results.task = replace(results.task, games=range(min(_FIRST_GAMES, max_games)))
    runner.prepare(results.task, min(max_games, math.ceil((Z / precision / 2) ** 2)))
    while True:
        runner.play_tasks([results])
        games = results.played
        seats, bots = standings(job, results.tally)
        margin = max(max(one.win_share - one.interval[0], one.interval[1] - one.win_share) for one in seats + bots)
        if margin <= precision or not results.tally.finished:
            return
        if games == max_games:
            runner.reporter.warn(
                f"After {max_games:,} games, the widest interval still reaches {margin:.2%} either way."
            )
            return
        needed = math.ceil(games * min(max((margin / precision) ** 2, 1.02), _MAX_GROWTH))
        results.task = replace(results.task, games=range(games, min(needed, max_games)))


def _options_for_log(run_options: RunOptions, reporter: Reporter) -> RunOptions:
    """Return options with a single worker, which keeps a log in order."""
    if run_options.cluster is not None or run_options.checkpoint is not None:
        raise InputError(
            "--log follows every game on this machine, so it goes with neither --cluster nor --checkpoint."
        )
    if run_options.mode == "always":
        reporter.warn("Running plain: the compiled path keeps no log.")
    return replace(run_options, workers=1)


def _refuse_bad_options(games: int, precision: float | None, percentiles: Sequence[float]) -> None:
    require_whole("games", games, minimum=1)
    if precision is not None and not 1e-6 <= precision < 0.5:
        raise InputError(f"--precision is a share of the wins, such as 0.01 or 1% for one point, not {precision:g}.")
    if bad := [share for share in percentiles if not 0 <= share <= 1]:
        raise InputError(f"--percentiles are shares from 0 to 1, such as 0.5 for the median, not {bad[0]:g}.")
