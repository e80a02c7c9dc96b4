"""Output and exit status, the same for every command."""

import functools
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec

import typer

from playbench.core.errors import InputError, PlaybenchError

if TYPE_CHECKING:
    from rich.console import Console

A = ParamSpec("A")

DONE, FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130

_BUNDLED_GAMES = Path(__file__).parent.parent / "games"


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


def status_of(work: Callable[[], int]) -> int:
    """Do `work`, explaining any mistake of the user's. The only traceback shown is into their own code."""
    try:
        return work()
    except KeyboardInterrupt as interrupt:
        for note in getattr(interrupt, "__notes__", ()):
            typer.echo(note, err=True)
        return INTERRUPTED
    except (Exception, SystemExit) as error:
        from playbench.loader.failures import failure_of
        from playbench.terminal import say

        failure = failure_of(error)
        is_unheard = isinstance(error, BrokenPipeError) or isinstance(error.__context__, BrokenPipeError)
        if is_unheard or not (failure.file or isinstance(error, PlaybenchError)):
            raise
        console = terminal(stderr=True)
        if failure.traceback and not isinstance(error, PlaybenchError):
            say(console, failure.traceback)
        is_about_a_file = isinstance(error, InputError) and Path(failure.file).is_relative_to(_BUNDLED_GAMES)
        place = "" if is_about_a_file else failure.place  # a level's fault is not in the code that read it
        say(console, f"Error: {place + ': ' if place else ''}{failure.message}", "red")
        return BAD_INPUT if isinstance(error, InputError) else FAILED


def reporting_errors(command: Callable[A, int]) -> Callable[A, None]:
    @functools.wraps(command)
    def reported(*arguments: A.args, **options: A.kwargs) -> None:
        raise typer.Exit(status_of(lambda: command(*arguments, **options)))

    return reported
