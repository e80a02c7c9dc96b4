"""The command `train`."""

from functools import partial
from itertools import product
from typing import Annotated

from typer import Argument, Option

from playbench.cli import common
from playbench.cli.common import print_json, prints_to_stderr, terminal
from playbench.cli.exit_status import DONE
from playbench.core.errors import InputError
from playbench.loader import defaults
from playbench.outputs import require_file_name, require_replaceable

_DEFAULT_GAMES = 100


def train(
    game: common.GameName,
    files: Annotated[
        list[str] | None, Argument(metavar="[FILE]..", help="Recordings from play --record, or folders of them.")
    ] = None,
    from_bot: Annotated[
        str | None,
        Option(
            metavar="BOT",
            help="Learn by watching this bot in every seat, in place of recordings. A failed game ends the training.",
        ),
    ] = None,
    games: Annotated[
        int | None,
        Option(
            metavar="N",
            help=f"How many games of each setting to watch, up to a million moves. Unless given, {_DEFAULT_GAMES}.",
        ),
    ] = None,
    players: common.Players = None,
    seed: common.Seed = 1,
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Change a parameter. Repeat a name to watch each of its values."),
    ] = None,
    data: common.Data = None,
    depth: Annotated[int, Option(metavar="N", help="The most questions on the way to an action.")] = 16,
    any_action: Annotated[
        bool, Option("--any-action", help="Accept recorded actions that the game does not seem to have.")
    ] = False,
    out: Annotated[str | None, Option(metavar="FILE", help="Save the tree as JSON, for --bots tree:FILE.")] = None,
    overwrite: common.Overwrite = False,
    timeout: common.Timeout = defaults.DEFAULT_TIMEOUT,
    json: common.Json = False,
) -> int:
    """Learn a decision tree from recorded play, or by watching a bot."""
    from playbench.bots.trees import format_tree
    from playbench.learning import trees
    from playbench.learning.examples import read_examples
    from playbench.learning.trees import watch_examples
    from playbench.loader.job import make_job, require_timeout, require_whole
    from playbench.terminal import say

    if bool(files) == (from_bot is not None):
        raise InputError("Give either recordings to learn from, or --from-bot BOT. Record with: play --record FILE.csv")
    if files and games is not None:
        raise InputError("--games says how long to watch a bot, so it goes with --from-bot and not with recordings.")
    games = _DEFAULT_GAMES if games is None else games
    require_whole("games", games, minimum=1)
    require_timeout(timeout)
    trees.require_depth(depth)
    if out is not None:
        require_replaceable(require_file_name(out, "--out", ".json"), trees.TRAINED_TREE, overwrite)
    notify = partial(say, terminal(stderr=True))
    with prints_to_stderr():
        bots = "random" if from_bot is None else from_bot
        jobs = [make_job(game, players=players, bots=bots, seed=seed, params=s, data=data) for s in _settings(changes)]
        trees.vocabulary_of(jobs[0])
        if files:
            examples = read_examples(files, jobs[0].factory(), any_action)
        else:
            notify(f"Watching {from_bot} play {jobs[0].source.name} ...")
            examples = watch_examples(jobs, games, timeout)
        for notice in examples.notices:
            notify(notice, "yellow")
        notify(f"Training a tree for {jobs[0].source.name} ...")
        trained = trees.train(jobs[0], examples, depth)
    if out is not None:
        trained.save(out, overwrite)
    if json:
        print_json(trained.to_json() | {"out": out})
    else:
        ending = "It was not saved: give --out FILE.json." if out is None else f"Saved. Play it with --bots tree:{out}"
        say(terminal(), f"{format_tree(trained.root)}\n\n{trained.verdict()}\n{ending}")
    return DONE


def _settings(changes: list[str] | None) -> list[dict[str, str]]:
    """Return every combination of the values that `--set` gives."""
    values: dict[str, list[str]] = {}
    for change in changes or ():
        for name, value in common.parameters([change]).items():
            values.setdefault(name, []).append(value)
    return [dict(zip(values, setting, strict=True)) for setting in product(*values.values())]
