"""The commands of `playbench golf`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from playbench.cli import common
from playbench.cli.common import terminal
from playbench.cli.exit_status import DONE, reporting_errors
from playbench.core.errors import InputError
from playbench.outputs import FileSeries, require_replaceable, write_file

app = typer.Typer(help="Check and draw golf courses, and see how a bot aims.", no_args_is_help=True)


@app.command("course")
@reporting_errors
def course(
    wanted: Annotated[
        str, Argument(metavar="COURSE", help="A bundled course's name, a course file, or random:SEED.")
    ] = "undercroft",
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE.svg", help="Draw all its holes in this file, in place of printing it.", show_default=False
        ),
    ] = None,
    overwrite: common.Overwrite = False,
) -> int:
    """Check a course and print it as a file to edit, or draw it."""
    from playbench.games.golf.course_file import course_text, is_random, load_course
    from playbench.games.golf.drawing import draw_course
    from playbench.games.golf.ground import Ground
    from playbench.playtest.replay import PICTURE

    if out is not None and out.suffix.casefold() != ".svg":
        raise InputError(f"--out takes an SVG file, such as course.svg, not {str(out)!r}.")
    found = load_course("random:1" if is_random(wanted) else wanted)
    if out is None:
        terminal().file.write(course_text(found))
    else:
        require_replaceable(out, PICTURE, overwrite)
        write_file(out, draw_course(found.title, [Ground(hole) for hole in found.holes]).svg(), make_folders=True)
        typer.echo(f"Wrote {out}.")
    return DONE


@app.command("shots")
@reporting_errors
def shots(
    out: Annotated[Path, Option(metavar="FOLDER", help="Where to save the pictures, as SVG.", show_default=False)],
    hole: Annotated[int, Option(metavar="N", help="Which hole, counted from 1.")] = 1,
    bot: Annotated[
        str, Option("--bot", "--bots", metavar="BOT", help="phase-space, with any arguments; or easy, medium or hard.")
    ] = "phase-space",
    seed: common.Seed = 1,
    changes: common.Changes = None,
    overwrite: common.Overwrite = False,
) -> int:
    """Have a bot play one hole, and save two pictures of each stroke.

    One picture shows the score of every angle and power. The other shows where the bot's imagined balls came to rest.
    """
    from playbench.cli.golf_shots import trace_shots
    from playbench.loader.job import make_job
    from playbench.playtest.replay import PICTURE
    from playbench.terminal import say

    params = common.parameters(changes)
    if "holes" in params:
        raise InputError("This command plays one hole. Name it with --hole N.")
    series = FileSeries(out, rf"hole-{hole}-stroke-\d+-(space|balls)\.svg", PICTURE, overwrite)
    strokes = trace_shots(make_job("golf", players=1, bots=bot, seed=seed, params=params | {"holes": str(hole)}))
    console, pictures, lines = terminal(), {}, []
    for number, stroke in enumerate(strokes, start=1):
        lines.append((f"Stroke {number}: {stroke.story}", ""))
        for what, picture in [("space", stroke.space), ("balls", stroke.balls)]:
            pictures[name := f"hole-{hole}-stroke-{number}-{what}.svg"] = picture.svg()
            lines.append((f"  {out / name}", "dim"))
    series.save(pictures)
    for line, style in lines:
        say(console, line, style)
    return DONE
