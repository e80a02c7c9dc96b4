"""What a run says while it works: notices, log lines and a progress bar, all on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from playbench.terminal import say
from playbench.workers.batch import Batch
from playbench.workers.tasks import PlayWarnings

_LINES_OF_PROGRESS = 5


class Reporter:
    """Tells the user how a command is going, and keeps the notices for its result."""

    def __init__(self, quiet: bool = False, timestamps: bool = False) -> None:
        self.notices: list[str] = []
        self._console = Console(stderr=True, force_jupyter=False)
        self._quiet = quiet
        self._timestamps = timestamps
        self._began = time.time()
        self._bar: Progress | None = None

    def info(self, text: str) -> None:
        if not self._quiet:
            say(self._console, text, "dim")

    def warn(self, text: str) -> None:
        """Print a notice once, and keep it for the result."""
        if text not in self.notices:
            self.notices.append(text)
            if not self._quiet:
                say(self._console, text, "yellow")

    def warn_about(self, warnings: PlayWarnings) -> None:
        for warning in warnings.in_words():
            self.warn(warning)

    @contextmanager
    def progress(self, games: int) -> Iterator[None]:
        self._began = time.time()
        count = TextColumn("{task.completed:,} of {task.total:,} games")
        hidden = self._quiet or not self._console.is_terminal
        columns = (BarColumn(), count, TimeRemainingColumn())
        bar = Progress(*columns, console=self._console, transient=True, disable=hidden)
        with bar:
            self._task, self._bar = bar.add_task("", total=games), bar
            yield

    @contextmanager
    def working(self, title: str) -> Iterator[Callable[[float, str], None]]:
        """Yield a function that shows a share of some work, with words. Without a terminal, it prints a few lines."""
        hidden = self._quiet or not self._console.is_terminal
        words = TextColumn("{task.description}", markup=False)
        columns = (TextColumn(title), BarColumn(20), TimeRemainingColumn(), words)
        lines = 0

        def update(share: float, text: str) -> None:
            nonlocal lines
            bar.update(task, completed=share, description=text)
            if hidden and lines < (lines := int(_LINES_OF_PROGRESS * share)):
                self.info(f"{title}, {share:.0%} done: {text}")

        with Progress(*columns, console=self._console, transient=True, disable=hidden) as bar:
            task = bar.add_task("", total=1)
            yield update

    @contextmanager
    def waiting(self, words: str) -> Iterator[None]:
        """Show that something of unknown length is under way."""
        hidden = self._quiet or not self._console.is_terminal
        columns = (SpinnerColumn(), TextColumn(words, markup=False), TimeElapsedColumn())
        with Progress(*columns, console=self._console, transient=True, disable=hidden) as spinner:
            spinner.add_task("")
            yield

    def advance(self, batch: Batch) -> None:
        for line in batch.lines:
            stamp = f"{1000 * (line.time - self._began):9.1f} ms  " if self._timestamps else ""
            say(self._console, f"{stamp}game {batch.indexes[0]} [{line.category}] {line.text}")
        if self._bar:
            self._bar.advance(self._task, len(batch.indexes))
