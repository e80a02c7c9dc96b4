"""The commands of `playbench lab`."""

import sys
from typing import Annotated

import typer
from typer import Argument, Option

from playbench.cli import options, study
from playbench.cli.console import DONE, FAILED, print_json, reporting_errors, terminal
from playbench.cli.serving import DATABASE, Db
from playbench.core.errors import InputError

app = typer.Typer(help="Tools for the Game of Hidden Rules.", no_args_is_help=True)


def check(
    rule: Annotated[str, Argument(metavar="RULE|PLAN", help="A rule file, a bundled rule, or an experiment plan.")],
    boards: Annotated[
        str,
        Option(
            metavar="FILE|DIR|LIST.csv:ROW",
            help="The boards to try it on. Unless given, those of a trial list that uses it, or else random ones.",
            show_default=False,
        ),
    ] = "",
    pieces: Annotated[int | None, Option(metavar="N", help="Try it on random boards of so many pieces.")] = None,
    lab_data: study.LabData = None,
    as_json: options.Json = False,
) -> int:
    """Find the errors and silent traps of a rule or a whole plan, and whether it can stalemate."""
    from playbench.lab.admin.check import check_plan, check_rule, find_plan, is_rule
    from playbench.terminal import say

    plan = None if is_rule(rule, lab_data) else find_plan(rule, lab_data)
    if plan and (boards or pieces is not None):
        raise InputError("A plan is tried on its own boards. --boards and --pieces are for a rule.")
    found = check_plan(*plan) if plan else check_rule(rule, boards, pieces)
    if as_json:
        print_json(found.to_json())
    else:
        console = terminal()
        for kind, text in found.paragraphs():
            say(console, text, {"error": "red", "warning": "yellow"}.get(kind, ""))
    return FAILED if found.errors else DONE


def captive(
    arguments: Annotated[
        list[str] | None,
        Argument(
            metavar="ARGS",
            help="RULE BOARD.json, or RULE PIECES (then SHAPES, COLORS), or LIST.csv ROW, or R:RULE:MODIFIER; "
            "and options such as seed=1, output=STANDARD or log=FILE.",
            show_default=False,
        ),
    ] = None,
    port: Annotated[
        int | None, Option(metavar="P", help="Serve clients over TCP, each of which sends GAME and its ARGS.")
    ] = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen, with --port.")] = "127.0.0.1",
    lab_data: Annotated[
        str | None, Option(metavar="DIR", help="The data folder, as inputDir=DIR. TCP clients cannot leave it.")
    ] = None,
    overwrite: options.Overwrite = False,
) -> int:
    """Let a learning program play, by the labs' line protocol."""
    from playbench.lab.captive import SocketServer, folder_of, serve_pipes, split_arguments

    def notify(notice: str) -> None:
        print(notice, file=sys.stderr, flush=True)

    given = [*(arguments or ()), *([f"inputDir={lab_data}"] if lab_data else ())]
    try:
        if port is None:
            serve_pipes(given, sys.stdin.buffer, sys.stdout.buffer, notify, overwrite)
            return DONE
        words, settings = split_arguments(given)
        if words:
            raise InputError("With --port, each client names its own rule and boards, after GAME.")
        with SocketServer(host, port, folder_of(words, settings)) as server:
            notify(f"Serving {server.folder.root.resolve()} on {host}, port {server.server_address[1]}")
            server.serve_forever()
    except InputError as error:
        notify(f"Error: {error}")
        return FAILED  # as the Java server does, where other commands give 2
    return DONE


def export(
    out: study.Out,
    db: Db = DATABASE,
    plan: study.OnePlan = None,
    pseudonyms: Annotated[
        bool, Option("--pseudonyms", help="Replace the participants' ids, and withhold their completion codes.")
    ] = False,
    guide_names: Annotated[
        bool, Option("--guide-names", help="Name the suggestions PLAYER.0.bot-assist.csv, as the labs' guide does.")
    ] = False,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> int:
    """Write what participants have done, as tidy tables and the files that the labs' scripts read."""
    from playbench.lab.admin.privacy import pseudonymised
    from playbench.lab.export.folder import NobodyToExportError, export, source_of
    from playbench.lab.store.runs import opened_archive

    with opened_archive(db) as archive:
        everyone = archive.parties(plan := plan and archive.known_plan(plan))
        everyone = pseudonymised(archive, everyone) if pseudonyms else everyone
        try:
            exported = export(
                everyone, out, has_guide_names=guide_names, source=source_of(archive, plan), overwrite=overwrite
            )
        except NobodyToExportError as error:
            advice = "Name the server's database with --db, or another folder with --out."
            raise InputError(f"{study.nobody_in(archive.name, plan)} {error} {advice}") from None
    return study.report_export(exported, out, archive.name, as_json)


app.command()(reporting_errors(study.new))
app.command()(reporting_errors(check))
app.command()(reporting_errors(study.dry_run))
app.command()(reporting_errors(export))
app.command()(reporting_errors(study.pay))
app.command()(reporting_errors(study.forget))
# Options for Java, such as -Dshapes=..., must not be read as a row of letters with -h among them.
app.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})(
    reporting_errors(captive)
)
