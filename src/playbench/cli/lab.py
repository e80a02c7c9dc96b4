"""The commands of `playbench lab`."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from playbench.cli import common
from playbench.cli.common import print_json, terminal
from playbench.cli.exit_status import DONE, FAILED, reporting_errors
from playbench.cli.serve import DATABASE, Db
from playbench.core.errors import InputError, command_line
from playbench.outputs import require_file_name, require_replaceable, write_file

if TYPE_CHECKING:
    from playbench.lab.export.folder import ExportCounts


LabData = Annotated[str | None, Option(metavar="DIR", help="The study's data folder. By default, the demo's.")]
OnePlan = Annotated[str | None, Option("--plan", metavar="PLAN", help="Include only the participants of this plan.")]
Out = Annotated[
    str,
    Option(metavar="DIR", help="The folder to write. An earlier export in it is replaced, and your own files stay."),
]


def new(folder: Annotated[str, Argument(metavar="FOLDER", help="The data folder to make.")]) -> int:
    """Write a small study to start from, with three conditions, one of which has an assistant."""
    from playbench.lab.admin.study import PLAN, write_study

    files, data = write_study(Path(folder)), command_line(["--lab-data", str(Path(folder))])
    steps = [
        f"playbench lab check {PLAN} {data}",
        f"playbench lab dry-run {PLAN} {data} --out rehearsal",
        "playbench admin account NAME --admin",
        f"playbench serve {data} --lab-plan {PLAN}",
    ]
    typer.echo("\n  ".join([f"Wrote the plan {PLAN}, in which each trial list is one condition:", *map(str, files)]))
    typer.echo("In color-assisted.csv, the column bot_assist gives the participant an assistant that suggests moves.")
    typer.echo("\n  ".join(["Next:", *steps]))
    typer.echo("Then get the participants' link at http://127.0.0.1:8000/lab/desk")
    return DONE


def dry_run(
    plan: Annotated[
        str,
        Argument(
            metavar="PLAN",
            help="The plan's name, such as main or P:demo:bot-assist/pseudo-10, or the path of its folder.",
        ),
    ],
    out: Out,
    lab_data: LabData = None,
    participants: Annotated[
        int,
        Option(
            metavar="N",
            min=1,
            max=10_000,
            help="How many take part. In a plan for two people, it is rounded up to whole pairs.",
        ),
    ] = 10,
    bot: Annotated[
        str, Option("--bot", metavar="BOT", help="The bot that chooses each participant's moves.")
    ] = "learner",
    trust: Annotated[
        float,
        Option(
            metavar="SHARE",
            min=0,
            max=1,
            help="The chance that a participant follows a suggestion, and does not ask the bot.",
        ),
    ] = 0.5,
    seed: Annotated[int, Option(metavar="S", min=0, help="The same seed gives the same boards and moves.")] = 1,
    keep_db: Annotated[
        str | None,
        Option(
            metavar="FILE",
            help="Keep the database in this new file. Give it to `serve --db` to see the researcher's pages filled.",
        ),
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Let --out replace files of your own, or an export of real participants.")
    ] = False,
    as_json: common.Json = False,
) -> int:
    """Play a plan with simulated participants, and write the files that real ones would yield.

    They never pick, chat or give up, and they take an offered bonus half of the time. Each question of the survey
    that they are shown gets a random answer, or the text "simulated".
    """
    from rich.progress import Progress

    from playbench.lab.admin import dry_run as rehearsal
    from playbench.lab.admin.check import check_plan, find_plan
    from playbench.lab.export.folder import export, require_no_real_data
    from playbench.terminal import say

    catalogue, plan = find_plan(plan, lab_data)
    console, cast = terminal(stderr=True), rehearsal.DryRunOptions(participants, bot, trust, seed)
    require_no_real_data(out, rehearsal.PLAYER_IDS, overwrite)
    if errors := check_plan(catalogue, plan).errors:
        say(console, "\n".join(f"error: {error}" for error in errors), "red")
        return FAILED
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task, data = progress.add_task("Playing", total=participants), str(catalogue.folder.root)
        with rehearsal.dry_run(data, plan, cast, keep_db, lambda done: progress.advance(task, done)) as store:
            exported = export(store.parties(), out, overwrite=overwrite)
    return report_export(exported, out, keep_db or "a dry run", as_json)


def pay(
    out: Annotated[str, Option(metavar="FILE.csv", help="The file for the list of payments.")],
    db: Db = DATABASE,
    plan: OnePlan = None,
    base: Annotated[str, Option(metavar="AMOUNT", help="The amount for everyone who has a completion code.")] = "0",
    per_point: Annotated[str, Option(metavar="AMOUNT", help="The bonus for each of their points.")] = "0",
    prolific: Annotated[
        str | None, Option(metavar="FILE.csv", help="Also write the bonuses, for Prolific's bulk bonus payment.")
    ] = None,
    prolific_study: Annotated[
        str | None, Option(metavar="ID", help="The Prolific study whose bonuses to write, if people came from several.")
    ] = None,
    overwrite: common.Overwrite = False,
) -> int:
    """List the participants with their completion codes, times, points and what they are owed."""
    from playbench.core.text import pluralize
    from playbench.lab.admin.payments import BONUS_LIST, PAYMENT_LIST, payments, prolific_bonuses
    from playbench.lab.store.runs import open_store
    from playbench.terminal import say

    require_replaceable(require_file_name(out, "--out", ".csv"), PAYMENT_LIST, overwrite)
    if prolific:
        require_replaceable(require_file_name(prolific, "--prolific", ".csv"), BONUS_LIST, overwrite)
        if Path(prolific).resolve() == Path(out).resolve():
            raise InputError("--out and --prolific must name different files.")
    elif prolific_study:
        raise InputError("--prolific-study needs --prolific, which names the file for its bonuses.")
    with open_store(db) as store:
        everyone = list(store.parties(plan and store.known_plan(plan)))
    text = payments(everyone, base, per_point)
    if not (count := len(text.splitlines()) - 1):
        raise InputError(f"{nobody_in(store.name, plan)} If the server has another database, name it with --db.")
    bonuses = prolific_bonuses(everyone, per_point, prolific_study) if prolific else ""
    write_file(out, text)
    say(terminal(), f"Wrote {out} from {store.name}: {pluralize(count, 'participant')}.")
    if prolific:
        write_file(prolific, bonuses)
        say(terminal(), f"Wrote {prolific}: bonuses for {pluralize(len(bonuses.splitlines()), 'participant')}.")
    return DONE


def forget(
    player: Annotated[str, Argument(metavar="PLAYER", help="The participant's id, or their Prolific id.")],
    db: Db = DATABASE,
    yes: Annotated[bool, Option("--yes", help="Delete without asking first.")] = False,
) -> int:
    """Delete one participant's id, consent, moves, text and survey for good, even while the server runs."""
    from playbench.lab.admin import privacy
    from playbench.lab.store.runs import open_store
    from playbench.lab.store.scrubbing import Scrubber
    from playbench.terminal import say

    with open_store(db) as store:
        found = privacy.find_participant_by_name(store, player)
        question = f"Delete {found.id}, of the plan {found.plan}, from {store.name} for good?"
        if not yes and not typer.confirm(question, err=True):
            return FAILED
        is_all = privacy.forget(store, found.id)
        codes = [one.completion_code or "" for one in store.players(found.plan)]
        is_clean = Scrubber(store.database).scrub()
    kept = "" if is_all else " Their moves stay, unnamed, in their partner's games."
    if any(re.fullmatch(rf"{found.id}-\d{{8}}-\d{{6}}-\w{{4}}", code) for code in codes):
        kept += " Their id stays in the completion code that their partner was given."
    say(terminal(), f"Deleted {found.id} from {store.name}.{kept} Export again to replace earlier files.")
    if not is_clean:
        advice = "They go once it and the server have both been closed."
        say(terminal(), f"Traces stay in the database's files, as another program is reading it. {advice}", "yellow")
    return DONE


def nobody_in(database: str, plan: str | None) -> str:
    return f"{database} has no participants{f' in the plan {plan}' if plan else ''}."


def report_export(exported: "ExportCounts", out: str, source: str, as_json: bool) -> int:
    from playbench.core.text import pluralize
    from playbench.terminal import say

    counts = exported._asdict()
    if as_json:
        print_json({"format": 1, "out": out, **counts})
    else:
        figures = ", ".join(pluralize(count, what[:-1]) for what, count in counts.items())
        say(terminal(), f"Wrote {out} from {source}: {figures}.")
    return DONE


app = typer.Typer(help="Set up, check and export Hidden Rules studies, and let programs play.", no_args_is_help=True)


def check(
    rule: Annotated[
        str,
        Argument(
            metavar="RULE|PLAN",
            help="A rule file, a bundled rule, a plan's name in --lab-data, or the path of a plan's folder.",
        ),
    ],
    boards: Annotated[
        str,
        Option(
            metavar="FILE|DIR|LIST.csv:ROW",
            help="The boards to try a rule on. By default, those of a trial list that uses it, or else random ones.",
            show_default=False,
        ),
    ] = "",
    pieces: Annotated[int | None, Option(metavar="N", help="Try a rule on random boards of this many pieces.")] = None,
    lab_data: LabData = None,
    as_json: common.Json = False,
) -> int:
    """Check a rule or a whole plan for errors, likely slips and stalemates.

    The exit status is 1 if there is an error, and 0 if there are only warnings.
    """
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
            help="The rule and the boards: RULE BOARD.json, RULE PIECES (then SHAPES and COLORS, if wanted), "
            "LIST.csv ROW, or R:RULE:MODIFIER. Options such as seed=1, output=STANDARD or log=FILE go anywhere.",
            show_default=False,
        ),
    ] = None,
    port: Annotated[
        int | None,
        Option(metavar="P", help="Serve clients over TCP on this port. Each begins by sending GAME and its ARGS."),
    ] = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="The address to listen on, with --port. The server asks for no password.")
    ] = "127.0.0.1",
    lab_data: Annotated[
        str | None,
        Option(
            metavar="DIR", help="The data folder, the same as inputDir=DIR. TCP clients can name no file outside it."
        ),
    ] = None,
    overwrite: common.Overwrite = False,
) -> int:
    """Let a learning program play by the Captive Game Server's protocol, on standard input and output or by TCP."""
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
        return FAILED  # as the Rule Game server does, where other commands give 2
    return DONE


def export(
    out: Out,
    db: Db = DATABASE,
    plan: OnePlan = None,
    pseudonyms: Annotated[
        bool,
        Option(
            "--pseudonyms", help="Replace the participants' ids with pseudonyms, and withhold their completion codes."
        ),
    ] = False,
    guide_names: Annotated[
        bool,
        Option(
            "--guide-names",
            help="Name the files of suggestions PLAYER.0.bot-assist.csv, as the Rule Game server's guide does, and "
            "not PLAYER.bot-assist.0.csv.",
        ),
    ] = False,
    overwrite: common.Overwrite = False,
    as_json: common.Json = False,
) -> int:
    """Export what participants have done, as tidy tables and in the Rule Game server's own files.

    It needs only the database, and can run beside the server.
    """
    from playbench.lab.admin.privacy import pseudonymize
    from playbench.lab.export.folder import NobodyToExportError, export, source_of
    from playbench.lab.store.runs import open_store

    with open_store(db) as store:
        everyone = store.parties(plan := plan and store.known_plan(plan))
        everyone = pseudonymize(store, everyone) if pseudonyms else everyone
        try:
            exported = export(
                everyone, out, has_guide_names=guide_names, source=source_of(store, plan), overwrite=overwrite
            )
        except NobodyToExportError as error:
            advice = "Name the server's database with --db, or another folder with --out."
            raise InputError(f"{nobody_in(store.name, plan)} {error} {advice}") from None
    return report_export(exported, out, store.name, as_json)


app.command()(reporting_errors(new))
app.command()(reporting_errors(check))
app.command()(reporting_errors(dry_run))
app.command()(reporting_errors(export))
app.command()(reporting_errors(pay))
app.command()(reporting_errors(forget))
# Options for Java, such as -Dshapes=..., must not be read as a row of letters with -h among them.
app.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})(
    reporting_errors(captive)
)
