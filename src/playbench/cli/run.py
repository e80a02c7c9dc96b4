"""The commands `run` and `replay`."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from playbench.cli import common
from playbench.cli.common import parameters, print_json, prints_to_stderr, terminal
from playbench.cli.exit_status import DONE, FAILED, INTERRUPTED, run_for_status
from playbench.core.errors import InputError
from playbench.loader import defaults

if TYPE_CHECKING:
    from playbench.loader.job import Job

_TRIAL_SECONDS = 5


def rerun_on_save(work: Callable[[], int], game: str, data: str | None, changes: list[str] | None) -> int:
    """Do `work` now and after every save, until Ctrl-C. Rules that are broken for the moment do not end it."""
    from playbench.process.file_watcher import FileWatcher
    from playbench.terminal import say

    console = terminal(stderr=True)
    watched: set[Path] = set()
    has_run = False
    with suppress(KeyboardInterrupt):
        while True:
            watched |= _inputs(game, data)
            watcher = FileWatcher()
            watcher.watch(_with_sheets(watched))  # before the run, so that a save during it counts
            status = run_for_status(work)
            if status == INTERRUPTED or not (has_run or any(path.exists() for path in watched)):
                return status
            has_run = True
            watched |= _files_read(game, data, changes)
            watcher.watch(_with_sheets(watched))
            if status != DONE:  # what it lacks may be a file that has yet to be made
                watcher.watch({Path.cwd(), *(path.parent for path in watched)})
            say(console, "\nWatching the rules and the workbook for changes. Ctrl-C stops.\n", "dim")
            watcher.wait()
    return DONE


def _inputs(game: str, data: str | None) -> set[Path]:
    from playbench.loader.find_game import find_game

    named = [data or "", game if game.endswith(".py") else game.rpartition(":")[0]]
    try:
        with prints_to_stderr():
            source = find_game(game)
            named += [source.workbook, *map(str, source.modules.values())]
    except (Exception, SystemExit):  # the run reports it; any file beside the rules may be the cause
        named += map(str, Path(named[1]).parent.glob("*.py")) if Path(named[1]).is_file() else ()
    return {Path(name).resolve() for name in named if name and "://" not in name}


def _files_read(game: str, data: str | None, changes: list[str] | None) -> set[Path]:
    from playbench.loader.job import make_job
    from playbench.workers.input_files import inputs

    with suppress(Exception, SystemExit), prints_to_stderr():  # the run has reported it
        return set(inputs([make_job(game, bots="random", params=parameters(changes), data=data)], _TRIAL_SECONDS))
    return set()


def _with_sheets(paths: set[Path]) -> list[Path]:
    """Return the paths, and the CSV files in those that are folders."""
    return [*paths, *(sheet for path in paths if path.is_dir() for sheet in path.glob("*.?sv"))]


def run(
    context: Context,
    game: common.GameName,
    games: Annotated[
        int | None, Option(metavar="N", help=f"How many games to play. Unless given, {defaults.DEFAULT_GAMES:,}.")
    ] = None,
    players: common.Players = None,
    bots: common.Bots = None,
    seed: common.Seed = 1,
    changes: common.Changes = None,
    data: common.Data = None,
    rotate: common.Rotate = False,
    precision: Annotated[
        str | None,
        Option(
            metavar="SHARE",
            help="Stop once every win share is known to within this, such as 0.5%. --games is then the most to play.",
        ),
    ] = None,
    percentiles: Annotated[
        str, Option(metavar="P,..", help="The percentiles of each statistic to show, as shares from 0 to 1.")
    ] = ",".join(map(str, defaults.DEFAULT_PERCENTILES)),
    export: Annotated[
        str | None, Option(metavar="FILE", help="Write the summary and every game to a .csv or .xlsx file.")
    ] = None,
    overwrite: common.Overwrite = False,
    log: Annotated[
        str,
        Option(
            metavar="CATEGORY,..",
            help="Print what happens in each game: system, rounds, decisions, events, changes, statistics, notice, "
            "errors, game, a category of your own, or all.",
        ),
    ] = "",
    timestamps: Annotated[
        bool, Option("--timestamps", help="Put the milliseconds since the start on each line of the log.")
    ] = False,
    workers: common.Workers = None,
    cluster: common.Cluster = None,
    checkpoint: common.Checkpoint = None,
    mode: common.Compile = "auto",
    timeout: common.Timeout = defaults.DEFAULT_TIMEOUT,
    watch: Annotated[
        bool,
        Option(
            "--watch",
            help="Run again whenever you save the rules, the workbook, or a file that the rules import or read. "
            "A Google Sheet is not watched.",
        ),
    ] = False,
    json: common.Json = False,
) -> int:
    """Have bots play many games, and sum them up."""
    from playbench.playtest import run as running
    from playbench.playtest.result import print_result

    def once() -> int:
        with prints_to_stderr():
            result = running.run(**common.keywords(context, "watch"))
        if json:
            print_json(result.to_json())
        else:
            print_result(terminal(), result)
        return FAILED if result.failed else DONE if result.complete else INTERRUPTED

    if not watch:
        return once()

    return rerun_on_save(once, game, data, changes)


def replay(
    game: common.GameName,
    seed: common.Seed = 1,
    index: Annotated[int, Option(metavar="I", help="Which game of the run, counted from 0.")] = 0,
    players: common.Players = None,
    bots: common.Bots = None,
    changes: common.Changes = None,
    data: common.Data = None,
    rotate: common.Rotate = False,
    force: Annotated[
        list[str] | None, Option(metavar="BOT:DECISION=OPTION", help="Make a bot take an option, as a report does.")
    ] = None,
    ban: Annotated[list[str] | None, Option(metavar="BOT:DECISION=OPTION", help="Keep a bot from an option.")] = None,
    selfplay: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Let the bot in this file play for selfplay, as a report's replay commands do."),
    ] = None,
    pictures: Annotated[
        Path | None,
        Option(
            metavar="FOLDER", help="Also save the game's picture of each position there, as SVG.", show_default=False
        ),
    ] = None,
    overwrite: common.Overwrite = False,
    timeout: common.Timeout = defaults.DEFAULT_TIMEOUT,
    json: common.Json = False,
) -> int:
    """Show one game of a run, move by move and with nothing hidden.

    Give it the options that the run had.
    """
    from playbench.bots.steering import Steer
    from playbench.loader.job import make_job
    from playbench.playtest.replay import picture_series, print_game_log, replay_game, save_pictures

    series = None if pictures is None else picture_series(pictures, overwrite)
    with prints_to_stderr():
        params = common.parameters(changes)
        job = make_job(game, players=players, bots=bots, seed=seed, params=params, data=data, rotate=rotate)
        steers = [Steer.parse(text, True, job.players) for text in force or ()]
        steers += [Steer.parse(text, False, job.players) for text in ban or ()]
        _use_bot_files(job, selfplay or [])
        story = replay_game(replace(job, steers=tuple(steers)), index, timeout, pictures=pictures is not None)
    if series:
        save_pictures(story, series)
    if json:
        print_json(story.to_json())
    else:
        print_game_log(terminal(), story)
    return FAILED if story.failure else DONE


def _use_bot_files(job: "Job", files: list[str]) -> None:
    if files and len(files) != len(job.requests):
        raise InputError(
            f"--selfplay takes a file for each different selfplay in --bots, which has {len(job.requests)}."
        )
    for request, file in zip(job.requests, files, strict=False):
        request.use_file(file)
