"""The command `play`: a game in the terminal between one person and bots."""

import secrets
from typing import Annotated

from typer import Option

from playbench.cli import common
from playbench.cli.common import terminal
from playbench.cli.exit_status import DONE
from playbench.core.errors import InputError


def play(
    game: common.GameName,
    seat: Annotated[int, Option(metavar="N", help="Where you sit, counted from 0.")] = 0,
    players: common.Players = None,
    bots: Annotated[
        str | None,
        Option(metavar="A,B,..", help="A bot for each of the other seats, or one for all.", show_default=False),
    ] = None,
    seed: Annotated[
        int | None, Option(metavar="S", help="The seed of the luck. Unless given, a new one each time.")
    ] = None,
    changes: common.Changes = None,
    data: common.Data = None,
    coach: Annotated[str, Option(metavar="BOT", help="The bot that advises you when you type hint.")] = "hard",
    record: Annotated[
        str | None, Option(metavar="FILE.csv", help="Add your moves to this file, for train to learn from.")
    ] = None,
) -> int:
    """Play against bots in the terminal.

    Answer with an option's name, its number or its first letters. To choose several, or an order, you may type them on
    one line with commas between, which ends the choice if they are enough. Type hint to ask the coach. If the coach
    fails, you are told why and the game goes on.

    In a game with secrets, strategies are asked in a redealt copy, so they cannot peek, and what they print there is
    not shown. You are told if the game cannot be redealt.
    """
    from playbench.cli.terminal_game import play_in_terminal
    from playbench.learning.examples import Recorder
    from playbench.learning.trees import vocabulary_of
    from playbench.loader.job import make_job, parse_bots

    rivals = parse_bots(bots)
    if len(rivals) > 1 and len(rivals) != players:
        rivals.insert(seat, "random")  # a place holder for the human
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    job = make_job(game, players=players, bots=rivals, seed=seed, params=common.parameters(changes), data=data)
    job.require_arguments_in_play()
    if seat not in range(job.players):
        raise InputError(
            f"There is no seat {seat}: with {job.players} players, they count from 0 to {job.players - 1}."
        )
    job = job.with_bots([*job.bots[:seat], job.bot_spec(coach), *job.bots[seat + 1 :]])
    play_in_terminal(terminal(), job, seat, None if record is None else Recorder(record, vocabulary_of(job)))
    return DONE
