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

app = typer.Typer(help="Look after a server of live tables.", no_args_is_help=True)

_MAX_SEATS = 100


def account(
    name: Annotated[str, Argument(metavar="NAME")],
    admin: Annotated[
        bool | None, Option("--admin/--no-admin", help="Make it an admin, or cease to.", show_default=False)
    ] = None,
    password: Annotated[bool, Option("--new-password", help="Ask for a new password.")] = False,
    db: Db = DATABASE,
) -> int:
    """Make an account, make it an admin, or give it a new password."""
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
    package: Annotated[str, Argument(metavar="PACKAGE", help="Such as take6-engine@0.5.1, ./FOLDER or FILE.tgz.")],
    seats: Annotated[str, Option(metavar="LO..HI", help="How many may play.", show_default=False)],
    name: Annotated[str, Option("--name", metavar="NAME", help="Unless given, the package's, less '-engine'.")] = "",
    title: Annotated[str, Option(metavar="TEXT", help="What players see it called.")] = "",
    module: Annotated[str, Option(metavar="FILE", help="The entry point, within the package.")] = "dist/wrapper.js",
    bots: Annotated[str, Option(metavar="FILE", help="The module with moveAI, if the entry point has none.")] = "",
    option: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="An option and its default. May be repeated.")
    ] = None,
    viewer: Annotated[str, Option(metavar="PACKAGE", help="The game's own page.")] = "",
    viewer_variable: Annotated[str, Option(metavar="NAME", help="The global that it sets. Unless given, --name.")] = "",
    viewer_needs: Annotated[
        list[str] | None, Option(metavar="PACKAGE", help="A library to load before it, such as vue@2. May be repeated.")
    ] = None,
    db: Db = DATABASE,
) -> int:
    """Install a Boardgamers engine from npm. Its code will run with your permissions."""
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
    game: Annotated[str, Argument(metavar="GAME", help="Its name on the server.")],
    out: Annotated[Path, Option(metavar="FILE.csv|.xlsx", show_default=False)],
    db: Db = DATABASE,
    overwrite: common.Overwrite = False,
    mistakes: Annotated[
        bool, Option("--mistakes", help="Also review people's moves by search, and list where they go wrong most.")
    ] = False,
) -> int:
    """Write a game's finished tables as `run --export` would, with their moves and suggestions."""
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
