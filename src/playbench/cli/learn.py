"""The command `learn`."""

from typing import Annotated

from typer import Context, Option

from playbench.cli import common
from playbench.cli.common import print_json, prints_to_stderr, terminal
from playbench.cli.exit_status import DONE, FAILED, INTERRUPTED
from playbench.loader import defaults


def learn(
    context: Context,
    game: common.GameName,
    players: common.Players = None,
    minutes: Annotated[
        float | None,
        Option(
            metavar="M",
            help="How long to learn: about so many minutes on two cores. It counts work, not time. Unless given, 1.",
        ),
    ] = None,
    games: Annotated[
        int | None, Option(metavar="N", help="How many games to learn from, in place of --minutes.")
    ] = None,
    out: Annotated[
        str | None,
        Option(
            metavar="FILE",
            help="Save the bot, for --bots selfplay:FILE. Without this, it is kept in the cache.",
        ),
    ] = None,
    start: Annotated[
        str | None,
        Option(
            "--from",
            metavar="FILE",
            help="Train on from this bot, which may have learned other cards, parameters or players.",
        ),
    ] = None,
    seed: Annotated[
        int, Option(metavar="S", help="The same seed gives the same bot, on any number of workers, compiled or not.")
    ] = 1,
    changes: common.Changes = None,
    data: common.Data = None,
    overwrite: common.Overwrite = False,
    workers: common.Workers = None,
    cluster: common.Cluster = None,
    mode: common.Compile = "auto",
    timeout: common.Timeout = defaults.DEFAULT_TIMEOUT,
    json: common.Json = False,
) -> int:
    """Have a bot learn a game by playing against itself, and see how good it gets.

    Ctrl-C stops it, and keeps the best bot so far. A finished bot replaces an earlier one at --out. An unfinished one
    is saved beside that, as NAME-partial.bot.
    """
    from playbench.learning.selfplay import learn as learning
    from playbench.learning.selfplay.result import print_learning

    with prints_to_stderr():
        result = learning.learn(**common.keywords(context))
    if json:
        print_json(result.to_json())
    else:
        print_learning(terminal(), result)
    return FAILED if result.failed else DONE if result.complete else INTERRUPTED
