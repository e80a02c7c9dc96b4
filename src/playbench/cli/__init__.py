"""The `playbench` command. Each subcommand imports what it needs only when run, so `--help` is quick."""

import sys

import typer

from playbench.cli import (
    admin,
    authoring,
    balancing,
    catalogue,
    golf,
    lab,
    playing,
    playtesting,
    scaffold,
    serving,
    spectating,
    training,
)
from playbench.cli.console import reporting_errors
from playbench.cli.options import rejoined

app = typer.Typer(
    help="Write a game's rules once, and bots play it. Try: playbench run no-thanks",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)

app.add_typer(lab.app, name="lab")
app.add_typer(admin.app, name="admin")
app.command("new")(reporting_errors(scaffold.new))
app.command("list")(reporting_errors(catalogue.list_games))
app.command("check")(reporting_errors(authoring.check))
app.command("run")(reporting_errors(playtesting.run))
app.command("report")(reporting_errors(balancing.report))
app.command("tournament")(reporting_errors(balancing.tournament))
app.command("compare")(reporting_errors(balancing.compare))
app.command("tune")(reporting_errors(balancing.tune))
app.command("replay")(reporting_errors(playtesting.replay))
app.command("play")(reporting_errors(playing.play))
app.command("watch")(reporting_errors(spectating.watch))
app.command("train")(reporting_errors(training.train))
app.command("serve")(reporting_errors(serving.serve))
app.add_typer(golf.app, name="golf")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"playbench {version('playbench')}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(False, "--version", callback=_print_version, is_eager=True, help="Show the version."),
) -> None:
    pass


def main() -> None:
    app(rejoined(sys.argv[1:]), prog_name="playbench")
