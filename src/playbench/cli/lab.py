"""The commands of `playbench lab`."""

import sys
from typing import Annotated

import typer
from typer import Argument, Option

from playbench.cli import options
from playbench.cli.console import DONE, FAILED, print_json, reporting_errors, terminal
from playbench.cli.serving import DATABASE, Db
from playbench.core.errors import InputError

app = typer.Typer(help="Tools for the Game of Hidden Rules.", no_args_is_help=True)


def check(
    rule: Annotated[str, Argument(metavar="RULE", help="A rule file, or a bundled rule's name.")],
    boards: Annotated[
        str,
        Option(
            metavar="FILE|DIR|LIST.csv:ROW",
            help="The boards to try it on. Unless given, those of a trial list that uses it, or else random ones.",
            show_default=False,
        ),
    ] = "",
    pieces: Annotated[int | None, Option(metavar="N", help="Try it on random boards of so many pieces.")] = None,
    as_json: options.Json = False,
) -> int:
    """Find a rule's errors and silent traps, and whether it can stalemate."""
    from playbench.lab.rule_check import check_rule
    from playbench.playtest.display import say

    found = check_rule(rule, boards, pieces)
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
) -> int:
    """Let a learning program play, by the labs' line protocol."""
    from playbench.lab.captive.arguments import folder_of, split_arguments
    from playbench.lab.captive.serving import SocketServer, serve_pipes

    def notify(notice: str) -> None:
        print(notice, file=sys.stderr, flush=True)

    given = [*(arguments or ()), *([f"inputDir={lab_data}"] if lab_data else ())]
    try:
        if port is None:
            serve_pipes(given, sys.stdin.buffer, sys.stdout.buffer, notify)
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
    out: Annotated[str, Option(metavar="DIR", help="The folder to write. An earlier export in it is replaced.")],
    db: Db = DATABASE,
    plan: Annotated[str | None, Option("--plan", metavar="PLAN", help="Only the players of this plan.")] = None,
    guide_names: Annotated[
        bool, Option("--guide-names", help="Name the suggestions PLAYER.0.bot-assist.csv, as the labs' guide does.")
    ] = False,
    as_json: options.Json = False,
) -> int:
    """Write what participants have done, as the files and tables that the labs' scripts read."""
    from playbench.lab.export.folder import export, parties
    from playbench.lab.store.archive import opened_archive
    from playbench.playtest.display import say

    with opened_archive(db) as archive:
        counts = export(parties(archive, plan and archive.known_plan(plan)), out, has_guide_names=guide_names)._asdict()
    if as_json:
        print_json({"format": 1, "out": out, **counts})
    else:
        listed = ", ".join(f"{count:,} {what[:-1] if count == 1 else what}" for what, count in counts.items())
        say(terminal(), f"Wrote {out}: {listed}.")
    return DONE


app.command()(reporting_errors(check))
app.command()(reporting_errors(export))
# Options for Java, such as -Dshapes=..., must not be read as a row of letters with -h among them.
app.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})(
    reporting_errors(captive)
)
