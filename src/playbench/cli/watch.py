"""The command `watch`: a game between bots, shown in the terminal."""

from typing import Annotated, Any

from typer import Argument, Option

from playbench.cli import common
from playbench.cli.common import terminal
from playbench.cli.exit_status import DONE
from playbench.core.errors import InputError, nearest

AGENTS_GAME = "costume"
AGENTS = {
    "random": "random",
    "randomWeighted": "random-weighted",
    "randomWeight": "random-weighted",
    "reflex": "random",
    "predTree": "tree",
    "tealConverse": "learned",
}
"""The Costumemaster's agents, and the bots that stand for them."""
_AGENT_NAMES = ", ".join(agent if agent == bot else f"{agent} for {bot}" for agent, bot in AGENTS.items())
_DEFAULT_PAUSE, _MAX_PAUSE = 0.3, 3600


def _alias(*names: str, metavar: str, meaning: str) -> Any:
    return Option(*names, metavar=metavar, help=meaning, rich_help_panel="The Costumemaster's flags")


def watch(
    game: Annotated[
        str | None,
        Argument(metavar="GAME", help=f"{common.GAME_HELP} With an agent's flag, it is {AGENTS_GAME} unless given."),
    ] = None,
    bots: Annotated[
        str | None, Option(metavar="A,B,..", help="A bot for each seat, or one for all. Unless given, 'random'.")
    ] = None,
    players: common.Players = None,
    seed: common.Seed = 1,
    changes: common.Changes = None,
    data: common.Data = None,
    move_rate: Annotated[
        int | None,
        Option(
            metavar="N",
            help="How many moves are planned before any is shown. It never changes the game. "
            "Unless given, 1. Above 250 there is a warning.",
        ),
    ] = None,
    pause: Annotated[
        float | None,
        Option(
            metavar="SECONDS",
            help=f"The wait between moves. Unless given, {_DEFAULT_PAUSE} in a terminal, and otherwise 0.",
        ),
    ] = None,
    debug: Annotated[bool, Option("--debug", help="Show debug messages too, with each move's reason.")] = False,
    agent_type: Annotated[
        str | None, _alias(metavar="NAME", meaning=f"The same as --bots, by an agent's name: {_AGENT_NAMES}.")
    ] = None,
    agent_move_rate: Annotated[int | None, _alias(metavar="N", meaning="The same as --move-rate.")] = None,
    agent_mode: Annotated[
        str | None,
        _alias(
            "--agent-test-mode",
            "--agent-testing-mode",
            metavar="BOOL",
            meaning="Either true or false. A bot plays either way, and false gets a warning.",
        ),
    ] = None,
    start_level: Annotated[str | None, _alias(metavar="NAME", meaning="The same as --set level=NAME.")] = None,
) -> int:
    """Watch bots play one game in the terminal.

    It shows the game's as_text for seat 0, or else all its attributes. With the same bots and options, it is the game
    that `replay --index 0` shows. There is no time limit, so press Ctrl-C to stop a game that hangs.
    """
    from functools import partial

    from playbench.cli.terminal_game import TerminalSpectator
    from playbench.loader.job import make_job, require_whole
    from playbench.playtest.spectator import Level, Messenger, print_message

    if game is None and (agent_type, agent_move_rate, agent_mode, start_level) == (None,) * 4:
        raise InputError("Name the game to watch, as in: playbench watch costume")
    rate = _either("--move-rate", move_rate, "--agent-move-rate", agent_move_rate, 1)
    require_whole("move-rate", rate, minimum=1)
    if pause is not None and not 0 <= pause <= _MAX_PAUSE:
        raise InputError(f"--pause must be from 0 to {_MAX_PAUSE} seconds, not {pause:g}.")
    bots = _either("--bots", bots, "--agent-type", None if agent_type is None else _bot_for(agent_type), "random")
    params = common.parameters(changes)
    if start_level is not None:
        params["level"] = _either("--set level", params.get("level"), "--start-level", start_level, "")
    warnings = _warnings(agent_type or "", "true" if agent_mode is None else agent_mode)
    job = make_job(
        AGENTS_GAME if game is None else game, players=players, bots=bots, seed=seed, params=params, data=data
    )
    job.require_arguments_in_play()

    console = terminal()
    messenger = Messenger(partial(print_message, console), debug)
    if pause is None:
        pause = _DEFAULT_PAUSE if console.file.isatty() else 0
    spectator = TerminalSpectator(console, messenger.post, job, rate, pause)
    for warning in warnings:
        messenger.post(Level.WARN, warning)
    spectator.watch()
    return DONE


def _either(option: str, value: Any, alias: str, aliased: Any, default: Any) -> Any:
    if None not in (value, aliased) and value != aliased:
        raise InputError(f"{option} and {alias} mean the same, but say {value!r} and {aliased!r}. Give only one.")
    return next(given for given in (value, aliased, default) if given is not None)


def _bot_for(agent: str) -> str:
    bots = {name.casefold(): bot for name, bot in AGENTS.items()} | {bot: bot for bot in AGENTS.values()}
    if agent.casefold() not in bots:
        raise InputError(f"There is no agent {agent!r}. {nearest(agent, AGENTS)} Name any other bot with --bots.")
    return bots[agent.casefold()]


def _warnings(agent: str, mode: str) -> list[str]:
    if mode.casefold() not in ("true", "false"):
        raise InputError(f"--agent-test-mode takes true or false, not {mode!r}.")
    warnings = {
        "The reflex agent has no reflexes, so it plays at random.": agent.casefold() == "reflex",
        "Agent mode cannot be turned off here. To play yourself, use: playbench play": mode.casefold() == "false",
    }
    return [warning for warning, applies in warnings.items() if applies]
