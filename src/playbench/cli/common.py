"""What the commands share: options and output."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from playbench.core.errors import InputError

if TYPE_CHECKING:
    from rich.console import Console


def terminal(stderr: bool = False) -> "Console":
    from rich.console import Console

    stream: Any = sys.stderr if stderr else sys.stdout
    if hasattr(stream, "reconfigure"):
        stream.reconfigure(errors="replace")  # a card's name may be beyond the terminal's encoding
    return Console(file=stream)


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2), flush=True)


@contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Keep a game's own `print` out of what a script reads."""
    with redirect_stdout(sys.stderr):
        yield


# Arguments and options.


GAME_HELP = "A bundled game's name, or the path of a rules file. If the file has several games, write FILE.py:Class."

GameName = Annotated[str, Argument(metavar="GAME", help=GAME_HELP)]
Players = Annotated[
    int | None,
    Option(
        metavar="N",
        help="How many play. It is the game's usual number, unless you give this or name a bot for each seat.",
        show_default=False,
    ),
]
Bots = Annotated[
    str | None,
    Option(
        metavar="A,B,..",
        help="A bot for each seat, or one for all. Each is written as name, name:value or name:key=value:key=value. "
        "Unless given, the game's 'default' strategy, or else 'random'.",
        show_default=False,
    ),
]
Seed = Annotated[int, Option(metavar="S", help="The same seed gives the same games.")]
Changes = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="NAME=VALUE",
        help="Change a parameter, a cell (Sheet.Row.column) or a strategy's argument (strategy.name). May be repeated.",
        show_default=False,
    ),
]
Data = Annotated[
    str | None,
    Option(
        metavar="FILE",
        help="Use this workbook, folder or Google Sheet's link in place of the game's. A CSV file replaces one sheet.",
        show_default=False,
    ),
]
Rotate = Annotated[bool, Option("--rotate", help="Move the bots one seat on with each game.")]
Timeout = Annotated[float, Option(metavar="SECONDS", help="How long one game may take before it counts as hung.")]
Workers = Annotated[int | None, Option(metavar="N", help="How many processes play. Unless given, one for each core.")]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Play on the Dask cluster of this scheduler.", show_default=False)
]
Checkpoint = Annotated[
    str | None,
    Option(
        metavar="FILE",
        help="Save the progress in this file. The same command then goes on from there.",
        show_default=False,
    ),
]
Compile = Annotated[
    str,
    Option(
        "--compile",
        metavar="auto|always|never",
        help="Whether to compile the rules to C. With auto, they are compiled when that saves time.",
    ),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace files even if this command did not write them.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object in place of the usual output.")]

_LISTS = ("--bots", "--only", "--log", "--percentiles", "--vary", "--set")


def keywords(context: Context, *leave_out: str) -> dict[str, Any]:
    """Return a command's options as the arguments of the Python function that does its work."""
    given = {name: value for name, value in context.params.items() if name not in ("json", *leave_out)}
    given["params"], given["compile"] = parameters(given.pop("changes")), given.pop("mode")
    for name in ("tolerance", "precision"):
        if given.get(name) is not None:
            given[name] = _share(given[name], f"--{name}")
    if "percentiles" in given:
        given["percentiles"] = _numbers(given["percentiles"], "--percentiles")
    return given


def rejoin_lists(words: list[str]) -> list[str]:
    """Return a command line in which a list that the shell has split, such as `--bots a, b`, is one word again."""
    joined: list[str] = []
    for word in words:
        is_in_list = any(earlier.partition("=")[0] in _LISTS for earlier in joined[-2:])
        if is_in_list and not word.startswith("--") and (joined[-1].endswith(",") or word.startswith(",")):
            joined[-1] += word
        else:
            joined.append(word)
    return joined


def parameters(changes: list[str] | None, option: str = "--set") -> dict[str, str]:
    found = {}
    for change in changes or ():
        name, equals, value = change.partition("=")
        if not equals:
            raise InputError(f"{option} takes NAME=VALUE, such as {option} goal=50, not {change!r}.")
        found[name.strip()] = value.strip()
    return found


def _share(text: str, option: str) -> float:
    try:
        [found] = _numbers(text, option)
    except (InputError, ValueError):
        raise InputError(f"{option} takes a share, such as 0.01 or 1%, not {text!r}.") from None
    return found


def _numbers(text: str, option: str) -> list[float]:
    """Parse numbers between commas; "5%" is 0.05."""
    words = [word.strip() for word in text.split(",") if word.strip()]
    try:
        return [float(f"{word[:-1]}e-2" if word.endswith("%") else word) for word in words]
    except ValueError:
        raise InputError(f"{option} takes numbers between commas, such as 0.1,0.5,0.9, not {text!r}.") from None
