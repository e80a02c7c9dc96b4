"""A command's exit status, and the message that it prints for an error."""

import functools
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import ParamSpec

import typer

from playbench.cli.common import terminal
from playbench.core.errors import InputError, PlaybenchError

A = ParamSpec("A")


DONE, FAILED, BAD_INPUT, INTERRUPTED, TERMINATED = 0, 1, 2, 130, 143


_BUNDLED_GAMES = Path(__file__).parent.parent / "games"


def run_for_status(work: Callable[[], int]) -> int:
    """Do `work`, print any mistake of the user's, and return the exit status. A traceback shows only their code."""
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
        is_broken_pipe = isinstance(error, BrokenPipeError) or isinstance(error.__context__, BrokenPipeError)
        if is_broken_pipe or not (failure.file or isinstance(error, PlaybenchError)):
            raise
        console = terminal(stderr=True)
        if failure.traceback and not isinstance(error, PlaybenchError):
            say(console, failure.traceback)
        is_bundled_games_input = isinstance(error, InputError) and Path(failure.file).is_relative_to(_BUNDLED_GAMES)
        place = "" if is_bundled_games_input else failure.place  # a level's fault is not in the code that read it
        say(console, f"Error: {place + ': ' if place else ''}{failure.message}", "red")
        return BAD_INPUT if isinstance(error, InputError) else FAILED


@contextmanager
def stopping_on_sigterm() -> Iterator[None]:
    """Have SIGTERM stop a command as Ctrl-C does, so that it writes what it has. It then exits with `TERMINATED`."""
    is_terminated = False

    def interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal is_terminated
        if not is_terminated:  # `timeout` sends it twice, and the second must not cut the writing short
            is_terminated, on_ctrl_c = True, signal.getsignal(signal.SIGINT)
            (on_ctrl_c if callable(on_ctrl_c) else signal.default_int_handler)(signal.SIGINT, frame)

    previous = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    except SystemExit as stop:
        raise SystemExit(TERMINATED) if is_terminated and stop.code == INTERRUPTED else stop from None
    finally:
        signal.signal(signal.SIGTERM, previous)


def reporting_errors(command: Callable[A, int]) -> Callable[A, None]:
    @functools.wraps(command)
    def reported(*arguments: A.args, **options: A.kwargs) -> None:
        raise typer.Exit(run_for_status(lambda: command(*arguments, **options)))

    return reported
