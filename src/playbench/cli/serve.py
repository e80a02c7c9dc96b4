"""The command `serve`."""

from enum import StrEnum
from typing import Annotated

from typer import Option

from playbench.cli.common import terminal
from playbench.cli.exit_status import DONE

DATABASE = "playbench.db"

Db = Annotated[
    str,
    Option(
        metavar="URL",
        envvar="PLAYBENCH_DB",
        help="The server's database: an SQLite file, or postgresql://USER:PASSWORD@HOST/NAME, which needs the "
        "extra `postgres`.",
    ),
]


class Picker(StrEnum):
    EVERYONE = "everyone"
    DEVELOPERS = "developers"


def serve(
    game: Annotated[
        list[str] | None,
        Option(
            metavar="PATH",
            help="A rules file to offer beside the bundled games. The game is named after the file, with - for _. "
            "May be repeated.",
            show_default=False,
        ),
    ] = None,
    port: Annotated[
        int, Option(metavar="P", min=0, max=65535, help="The port to listen on. 0 takes any free port.")
    ] = 8000,
    host: Annotated[
        str,
        Option(
            metavar="ADDRESS",
            help="The address to listen on. 0.0.0.0 lets other machines in, and makes the server public.",
        ),
    ] = "127.0.0.1",
    url: Annotated[
        str,
        Option(
            "--url",
            metavar="URL",
            help="The address at which players reach a server that is behind a proxy. It makes the server public.",
            show_default=False,
        ),
    ] = "",
    db: Db = DATABASE,
    bundled: Annotated[bool, Option(help="Whether to offer the bundled games as well as those of --game.")] = True,
    bot_pause: Annotated[
        float,
        Option(metavar="SECONDS", help="How long a bot waits before each move, at a table or as a partner in a study."),
    ] = 1.5,
    bot_picker: Annotated[
        Picker, Option(help="Who may seat bots: everyone, or only those who switch on developer mode in their account.")
    ] = Picker.EVERYONE,
    learn_minutes: Annotated[
        float,
        Option(
            metavar="M",
            min=0,
            max=10_000,
            envvar="PLAYBENCH_LEARN_MINUTES",
            help="The budget, as for `learn`, with which the server learns a game that has no learned bot, in the "
            "background. With 0 it learns nothing, and compiles nothing before it is needed.",
        ),
    ] = 1,
    smtp: Annotated[
        str,
        Option(
            metavar="URL",
            envvar="PLAYBENCH_SMTP",
            help="The mail server for players' notices: smtp://, smtp+starttls:// or smtps://, and then HOST:PORT or "
            "USER:PASSWORD@HOST:PORT. A login is always encrypted, so with one smtp:// requires STARTTLS.",
            show_default=False,
        ),
    ] = "",
    mail_from: Annotated[
        str, Option(metavar="ADDRESS", help="The sender of the notices that go by mail.")
    ] = "playbench@localhost",
    webhook_host: Annotated[
        list[str] | None,
        Option(
            metavar="HOST",
            help="A host, such as discord.com, that players' webhooks may call. No other is allowed. May be repeated.",
            show_default=False,
        ),
    ] = None,
    lab_data: Annotated[
        str | None,
        Option(
            metavar="DIR",
            help="The data folder of a Hidden Rules study, to serve under /lab in place of the demo. It is only read.",
        ),
    ] = None,
    lab_plan: Annotated[
        list[str] | None,
        Option(
            metavar="PLAN",
            help="Let new participants into this plan, and no other. May be repeated, and * matches any text. A plan "
            "that is named in full is checked at the start. Without this option, every plan is open to this "
            "machine and none to others, and a public server opens none at all.",
        ),
    ] = None,
    lab_timeout: Annotated[
        float,
        Option(
            metavar="SECONDS",
            min=1,
            help="How long a participant who plays alone, or with a bot, may be idle before they time out.",
        ),
    ] = 36_001,
    lab_pair_timeout: Annotated[
        float,
        Option(metavar="SECONDS", min=1, help="How long a pair's board waits for a participant before they time out."),
    ] = 301,
    lab_debug: Annotated[
        bool,
        Option(
            "--lab-debug",
            help="For trying out a plan: send browsers the rules, the answers and all parameters, and let any series "
            "be given up. The study is then served only to this machine.",
        ),
    ] = False,
) -> int:
    """Put games on the web: to watch in the simulator, and to play with friends, bots and a coach.

    The same server runs Hidden Rules studies, under /lab. On a public server, the simulator is only for admins.
    """
    import logging
    from functools import partial
    from urllib.parse import quote

    from playbench.core.errors import InputError
    from playbench.lab.service import Lab
    from playbench.lab.settings import LabSettings
    from playbench.playtest.spectator import print_message
    from playbench.server.settings import HOUR, Settings
    from playbench.simulator.service import Simulator
    from playbench.tables.notifications import parse_smtp_url, require_mail_address
    from playbench.tables.service import TableService
    from playbench.terminal import say
    from playbench.web.app import address_of, is_private, listen, parse_site_url, run

    if not 0 <= bot_pause <= HOUR:
        raise InputError(f"--bot-pause is from 0 to {HOUR} seconds, not {bot_pause:g}.")
    if smtp:
        parse_smtp_url(smtp)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    with listen(host, port) as socket:
        settings = Settings(
            bot_pause=bot_pause,
            bots_for_developers_only=bot_picker is Picker.DEVELOPERS,
            learning_minutes=learn_minutes,
            url=parse_site_url(url) if url else address_of(socket),
            smtp=smtp,
            mail_from=require_mail_address(mail_from),
            webhook_hosts=tuple(name.lower() for name in webhook_host or ()),
        )
        is_public, plans = bool(url) or not is_private(socket), tuple(lab_plan or ())
        if is_public and lab_debug:
            raise InputError(
                "--lab-debug sends every participant the answers, so it is not for a server that others can reach. "
                "Leave it out, or try the plan without --url and --host."
            )
        experiments = LabSettings(lab_data, plans, lab_debug, bot_pause, lab_timeout, lab_pair_timeout, is_public)
        with TableService(db, settings) as tables, Lab(tables.database, experiments) as lab:
            tables.library.offer(game or [], and_installed=bundled)
            tables.start()
            reach = "" if is_public else " Only this machine can reach it; --host 0.0.0.0 lets friends in."
            console = terminal(stderr=True)
            echo = partial(print_message, console)
            with Simulator(tables.library.games(), game or [], echo, is_open=not is_public) as simulator:
                say(console, f"Playbench is at {settings.url} until Ctrl-C.{reach}")
                if lab_data:
                    say(console, f"Follow the study, and get its links, as an admin: {settings.url}/lab/desk", "bold")
                elif simulator.games:
                    link = f"{settings.url}/simulator" + "".join(f"?game={quote(own)}" for own in [*simulator.own][:1])
                    say(console, f"Watch bots play in the simulator{', as an admin' * is_public}: {link}", "bold")
                own_games = [edition for edition in tables.library.games() if edition.game in simulator.own]
                tables.library.background.report_on(own_games, partial(say, console))
                if lab_data and is_public and not plans:
                    say(console, "No plan takes new players. Open each with --lab-plan PLAN.", "yellow")
                if lab_debug:
                    say(console, "With --lab-debug, every participant is sent the answers.", "yellow")
                run(tables, socket, lab, simulator)
    return DONE
