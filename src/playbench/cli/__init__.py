"""The `playbench` command. Each subcommand imports what it needs only when run, so `--help` is quick."""

import sys

import typer

from playbench.cli import admin, check, golf, lab, learn, list_games, new, play, report, run, serve, train, watch
from playbench.cli.common import rejoin_lists
from playbench.cli.exit_status import reporting_errors, stopping_on_sigterm

app = typer.Typer(
    help="Write a game's rules once, and bots play it. Try: playbench run no-thanks",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)

app.add_typer(lab.app, name="lab")
app.add_typer(admin.app, name="admin")
app.command("new")(reporting_errors(new.new))
app.command("list")(reporting_errors(list_games.list_games))
app.command("check")(reporting_errors(check.check))
app.command("run")(reporting_errors(run.run))
app.command("report")(reporting_errors(report.report))
app.command("tournament")(reporting_errors(report.tournament))
app.command("compare")(reporting_errors(report.compare))
app.command("tune")(reporting_errors(report.tune))
app.command("replay")(reporting_errors(run.replay))
app.command("play")(reporting_errors(play.play))
app.command("watch")(reporting_errors(watch.watch))
app.command("learn")(reporting_errors(learn.learn))
app.command("train")(reporting_errors(train.train))
app.command("serve")(reporting_errors(serve.serve))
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
    with stopping_on_sigterm():
        app(rejoin_lists(sys.argv[1:]), prog_name="playbench")
