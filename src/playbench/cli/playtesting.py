"""The commands `run` and `replay`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Context, Option

from playbench.cli import options
from playbench.cli.console import DONE, FAILED, INTERRUPTED, print_json, prints_to_stderr, terminal
from playbench.loader import failures


def run(
    context: Context,
    game: options.GameName,
    games: Annotated[
        int | None, Option(metavar="N", help=f"How many games to play. Unless given, {failures.GAMES:,}.")
    ] = None,
    players: options.Players = None,
    bots: options.Bots = None,
    seed: options.Seed = 1,
    changes: options.Changes = None,
    data: options.Data = None,
    rotate: options.Rotate = False,
    precision: Annotated[
        str | None, Option(metavar="SHARE", help="Stop once every win share is known to within this, such as 0.5%.")
    ] = None,
    percentiles: Annotated[str, Option(metavar="P,..", help="Which to show, as shares from 0 to 1.")] = ",".join(
        map(str, failures.PERCENTILES)
    ),
    export: Annotated[
        str | None, Option(metavar="FILE", help="Write the summary and every game to a .csv or .xlsx file.")
    ] = None,
    overwrite: options.Overwrite = False,
    log: Annotated[str, Option(metavar="CATEGORY,..", help="Follow the games: decisions, rounds, ... or all.")] = "",
    timestamps: Annotated[bool, Option("--timestamps", help="Put the time on each log line.")] = False,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    checkpoint: options.Checkpoint = None,
    mode: options.Compile = "auto",
    timeout: options.Timeout = failures.TIMEOUT,
    watch: Annotated[bool, Option("--watch", help="Run again whenever the rules or the workbook are saved.")] = False,
    json: options.Json = False,
) -> int:
    """Have bots play many games, and sum them up."""
    from playbench.playtest import run as running
    from playbench.playtest.result import print_result

    def once() -> int:
        with prints_to_stderr():
            result = running.run(**options.keywords(context, "watch"))
        if json:
            print_json(result.to_json())
        else:
            print_result(terminal(), result)
        return FAILED if result.failed else DONE if result.complete else INTERRUPTED

    if not watch:
        return once()
    from playbench.cli.rerunning import rerun_on_save

    return rerun_on_save(once, game, data, changes)


def replay(
    game: options.GameName,
    seed: options.Seed = 1,
    index: Annotated[int, Option(metavar="I", help="Which game of the run, counted from 0.")] = 0,
    players: options.Players = None,
    bots: options.Bots = None,
    changes: options.Changes = None,
    data: options.Data = None,
    rotate: options.Rotate = False,
    force: Annotated[
        list[str] | None, Option(metavar="BOT:DECISION=OPTION", help="Make a bot take an option, as a report does.")
    ] = None,
    ban: Annotated[list[str] | None, Option(metavar="BOT:DECISION=OPTION", help="Keep a bot from an option.")] = None,
    pictures: Annotated[
        Path | None, Option(metavar="FOLDER", help="Also save each position there, as SVG.", show_default=False)
    ] = None,
    overwrite: options.Overwrite = False,
    timeout: options.Timeout = failures.TIMEOUT,
    json: options.Json = False,
) -> int:
    """Show one game of a run, move by move. Give it the options that the run had."""
    from playbench.loader.job import Steer, make_job
    from playbench.playtest.replay import picture_series, print_story, save_pictures, tell

    series = None if pictures is None else picture_series(pictures, overwrite)
    with prints_to_stderr():
        params = options.parameters(changes)
        job = make_job(game, players=players, bots=bots, seed=seed, params=params, data=data, rotate=rotate)
        steers = [Steer.read(text, True, job.players) for text in force or ()]
        steers += [Steer.read(text, False, job.players) for text in ban or ()]
        story = tell(replace(job, steers=tuple(steers)), index, timeout, pictures=pictures is not None)
    if series:
        save_pictures(story, series)
    if json:
        print_json(story.to_json())
    else:
        print_story(terminal(), story)
    return FAILED if story.failure else DONE
