"""Everything that experiments need, put together over one database, with no HTTP."""

from typing import Self

from playbench.lab.callers import Callers
from playbench.lab.plans.catalogue import Catalogue
from playbench.lab.playing import Chat, Gameplay
from playbench.lab.registration import Allocation, Registration
from playbench.lab.scheduler import RunTasks
from playbench.lab.settings import LabSettings
from playbench.lab.store.runs import LabStore
from playbench.lab.store.scrubbing import Scrubber
from playbench.server.database import Database
from playbench.server.scheduler import PeriodicTask


class Lab:
    """The experiment service. Each route is one thread-safe call of `registration`, `play` or `chat`.

    Replies are the route's JSON, and a refusal is a `PlaybenchError` that a participant may be shown. In a `with`
    block, bot moves and time-outs happen in the background; otherwise, call `scheduler.run_due()`.
    """

    def __init__(self, database: Database, settings: LabSettings) -> None:
        self.settings = settings
        self.catalogue = Catalogue(settings.data, settings.open_plans)
        self.store = LabStore(database, self.catalogue.folder)
        tasks = RunTasks(self.store, settings)
        self.runs, self.scheduler = tasks.runs, tasks.scheduler
        self.scrubber = Scrubber(database)
        self._scrubbing = PeriodicTask("erasing of deleted data", self.scrubber.catch_up, 0.2)
        self.callers = Callers(self.store, self.runs)
        self.allocation = Allocation(self.store, self.catalogue, settings)
        self.registration = Registration(self.callers, self.allocation, self.store, settings)
        self.play = Gameplay(self.callers, self.allocation, self.store, self.catalogue, tasks, settings)
        self.chat = Chat(self.callers, settings)

    def __enter__(self) -> Self:
        self.scheduler.start()
        self._scrubbing.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.scheduler.stop()
        self._scrubbing.stop()
        self.scrubber.catch_up(may_wait=False)
