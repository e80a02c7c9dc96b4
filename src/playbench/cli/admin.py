"""The commands `admin ...`, which work on a server's database, whether or not the server is running."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from playbench.cli import common
from playbench.cli.exit_status import DONE, reporting_errors
from playbench.cli.serve import DATABASE, Db
from playbench.core.errors import InputError

if TYPE_CHECKING:
    from playbench.tables.service import TableService

app = typer.Typer(
    help="Manage a server's accounts, install npm games, and export finished games.", no_args_is_help=True
)

_MAX_SEATS = 100


def account(
    name: Annotated[str, Argument(metavar="NAME", help="The account's name. If there is no such account, it is made.")],
    admin: Annotated[
        bool | None,
        Option(
            "--admin/--no-admin", help="Make the account an admin, or an ordinary player again.", show_default=False
        ),
    ] = None,
    password: Annotated[
        bool, Option("--new-password", help="Ask for a new password, to replace a forgotten one.")
    ] = False,
    db: Db = DATABASE,
) -> int:
    """Make an account, make it an admin, or give it a new password.

    An admin can cancel any table, open /admin and /lab/desk, and use a public server's simulator.
    """
    from playbench.lab.store.runs import database_name
    from playbench.server.database import require_database
    from playbench.server.errors import NotFoundError

    def ask() -> str:
        return str(typer.prompt(f"Password for {name}", hide_input=True, confirmation_prompt=True, err=True))

    with _service(require_database(db) if password or admin is False else db) as service:
        try:
            user = service.accounts.find_by_name(name)
            if password:
                service.accounts.set_password(user, ask())
        except NotFoundError:
            user = service.accounts.register(name, ask())
        is_admin = user.is_admin if admin is None else admin
        service.accounts.update(user, is_admin=is_admin)
    typer.echo(f"{user.name} is {'an admin' if is_admin else 'a player'} in {database_name(db)}.")
    return DONE


def install(
    package: Annotated[
        str, Argument(metavar="PACKAGE", help="The engine's npm package: NAME@VERSION, ./FOLDER or FILE.tgz.")
    ],
    seats: Annotated[str, Option(metavar="LO..HI", help="How many may play, such as 2..5.", show_default=False)],
    name: Annotated[
        str,
        Option(
            "--name",
            metavar="NAME",
            help="The game's name on the server. By default, the package's name without -engine.",
        ),
    ] = "",
    title: Annotated[
        str, Option(metavar="TEXT", help="The title that players see. By default, it is made from the name.")
    ] = "",
    module: Annotated[
        str,
        Option(
            metavar="FILE",
            help="The engine's entry point within the package, which is seldom the package's `main`. It may be "
            "CommonJS or an ES module.",
        ),
    ] = "dist/wrapper.js",
    bots: Annotated[
        str,
        Option(
            metavar="FILE",
            help="The module that exports moveAI, if the entry point does not. Without moveAI, there are no bots.",
        ),
    ] = "",
    option: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=VALUE",
            help="An option for the engine's `init`, with its default, which a table may change. An option that is "
            "false is left out. May be repeated.",
        ),
    ] = None,
    viewer: Annotated[
        str,
        Option(
            metavar="PACKAGE",
            help="The package with the game's viewer, a bundle for browsers. Without one, the page shows the state "
            "as JSON, and players type their moves.",
        ),
    ] = "",
    viewer_variable: Annotated[
        str, Option(metavar="NAME", help="The global variable that the viewer sets. By default, the game's name.")
    ] = "",
    viewer_needs: Annotated[
        list[str] | None,
        Option(
            metavar="PACKAGE", help="A library that the viewer expects as a global, such as vue@2. May be repeated."
        ),
    ] = None,
    db: Db = DATABASE,
) -> int:
    """Install a Boardgamers engine from npm.

    Running servers offer the game at once. Its code runs with the server's permissions.
    """
    from playbench.sheets.values import convert
    from playbench.tables.engines.npm import InstallSpec, install_engine

    low, _, high = seats.partition("..")
    if not (low + high).isdecimal() or not 1 <= int(low or 0) <= int(high or low) <= _MAX_SEATS:
        raise InputError(f"--seats takes a number of players, or a range such as 2..5, not {seats!r}.")
    defaults = {key: convert(value) for key, value in common.parameters(option, "--option").items()}
    counts = list(range(int(low), int(high or low) + 1))
    order = InstallSpec(
        package, counts, name, title, module, bots, defaults, viewer, viewer_variable, viewer_needs or []
    )
    with _service(db) as service:
        edition, archive = install_engine(order, service.library.watchdog)
        service.library.add(edition, archive)
    has_bots = "with bots" if edition.bots else "without bots, as it has no moveAI (see --bots)"
    typer.echo(f"Installed {edition.entry['package']} {edition.entry['version']} as {edition.game}, {has_bots}.")
    return DONE


def export(
    game: Annotated[str, Argument(metavar="GAME", help="The game's name on the server.")],
    out: Annotated[
        Path,
        Option(
            metavar="FILE.csv|.xlsx",
            help="The file for the games. The other files are named after it.",
            show_default=False,
        ),
    ],
    db: Db = DATABASE,
    overwrite: common.Overwrite = False,
    mistakes: Annotated[
        bool,
        Option(
            "--mistakes",
            help="Also review the moves of each person who had no coach, and list the decisions that cost most. "
            "It takes a search for each move that has not been reviewed yet.",
        ),
    ] = False,
) -> int:
    """Export a game's finished tables in the form of `run --export`, with their seats, moves and suggestions."""
    from playbench.server.database import require_database
    from playbench.tables.export import export_games

    with _service(require_database(db)) as service:
        files = export_games(service, game, out, overwrite, mistakes)
    typer.echo(f"Wrote {', '.join(map(str, files))}.")
    return DONE


def _service(db: str) -> "TableService":
    from playbench.server.settings import Settings
    from playbench.tables.service import TableService

    return TableService(db, Settings())


app.command("account")(reporting_errors(account))
app.command("install")(reporting_errors(install))
app.command("export")(reporting_errors(export))
