"""The simulations and jobs of one server. Each runs in a process of its own, for as long as a page asks after it."""

import contextlib
import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from typing import Self

from playbench.core.errors import InputError, nearest
from playbench.playtest.sources import installed_games
from playbench.simulator.child import Child, News
from playbench.simulator.messages import Level, Message, Messenger
from playbench.simulator.orders import Order, Play
from playbench.tables.engines.editions import Edition
from playbench.tables.errors import NotFoundError, StoppingError, TooOftenError

_MOST_REPORTS = 20


@dataclass(frozen=True)
class Limits:
    simulations: int = 8
    jobs: int = 2
    move_seconds: float = 60
    idle_seconds: float = 180
    """A browser lets a hidden tab ask only once a minute."""


class Simulator:
    """Its methods may be called from any thread. Use it in a `with` block."""

    def __init__(
        self,
        editions: Iterable[Edition],
        wanted: Iterable[str],
        echo: Callable[[Message], None],
        *,
        is_open: bool,
        limits: Limits = Limits(),
    ) -> None:
        """The first `editions` are those of the `wanted` games, as a library lists them."""
        self.is_open = is_open
        """Whether anyone may use it, or only admins."""
        self.games = {edition.game: edition for edition in editions if edition.kind == "playbench"}
        self.own = dict(zip(self.games, dict.fromkeys(wanted), strict=False))
        """What the command line called each game that it named."""
        self._installed = {name.casefold().replace("_", "-"): name for name in installed_games()}
        self._messenger, self._limits = Messenger(echo), limits
        self._children: dict[str, Child] = {}
        self._reports: OrderedDict[str, bytes] = OrderedDict()
        self._lock = threading.Lock()
        self._stopping = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._keep_order, name="simulator", daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._stopping.set()
        for run_id in list(self._children):
            self.close(run_id)

    def begin(self, order: Order, replacing: str = "") -> News:
        """The first news of a new simulation or job, with its `id`."""
        if order.game not in self.games:
            raise InputError(f"There is no game {order.game!r} to simulate. {nearest(order.game, self.games)}")
        order.check(self.games[order.game].choices)
        run_id = secrets.token_urlsafe(12)
        with self._lock:
            child = self._children.pop(replacing, None)
        if child is not None and not child.can_take(order):
            child.close()
            child = None
        return self._heard(run_id, order, self._admit(run_id, order, child).begin(order)) | {"id": run_id}

    def news(self, run_id: str, want: int = 0, plays: Iterable[Play] = (), stop: bool = False) -> News:
        """Have it play on until it has made `want` moves, or `stop` a job, which then tells what it has found."""
        child = self._child(run_id)
        request = {"want": want, "plays": list(map(asdict, plays)), "stop": stop}
        return self._heard(run_id, child.order, child.ask(request))

    def close(self, run_id: str) -> None:
        if child := self._children.pop(run_id, None):
            child.close()

    def recording(self, run_id: str) -> tuple[str, bytes]:
        """The game's name, and a person's moves as `play --record` writes them."""
        child = self._child(run_id)
        try:
            return child.order.game, (child.folder / "recording.csv").read_bytes()
        except OSError:
            raise NotFoundError("Nothing has been recorded.") from None

    def report(self, run_id: str) -> bytes:
        if page := self._reports.get(run_id):
            return page
        raise NotFoundError(f"There is no such report. The server keeps the last {_MOST_REPORTS}, until it stops.")

    def _admit(self, run_id: str, order: Order, child: Child | None) -> Child:
        is_job = order.task != "watch"
        most, kind = (self._limits.jobs, "playtests or reports") if is_job else (self._limits.simulations, "games")
        with self._lock:
            if child is None:
                if sum((one.order.task != "watch") == is_job for one in list(self._children.values())) >= most:
                    raise TooOftenError(f"The simulator runs up to {most} {kind} at once. Close another page of it.")
                argument = self.own.get(order.game) or self._installed[order.game]
                child = Child(order, argument, argument in self._installed.values(), self._limits.move_seconds)
            if self._stopping.is_set():
                child.close()
                raise StoppingError("The server is stopping.")
            self._children[run_id] = child
        return child

    def _child(self, run_id: str) -> Child:
        if child := self._children.get(run_id):
            return child
        raise NotFoundError("This simulation has ended.")

    def _heard(self, run_id: str, order: Order, news: News) -> News:
        for message in news.get("messages", ()):
            self._messenger.post(Level(message["level"]), f"[{order.game}] {message['text']}")
        if order.task != "watch" and (child := self._children.get(run_id)) and child.has_ended:
            with contextlib.suppress(FileNotFoundError), self._lock:
                self._reports[run_id] = (child.folder / "report.html").read_bytes()
                if len(self._reports) > _MOST_REPORTS:
                    self._reports.popitem(last=False)
            self.close(run_id)
        return news

    def _keep_order(self) -> None:
        while not self._stopping.wait(0.5):
            for run_id, child in list(self._children.items()):
                child.look_in()
                if child.idle_seconds > self._limits.idle_seconds:
                    self.close(run_id)
