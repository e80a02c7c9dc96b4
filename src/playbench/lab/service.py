"""Everything that experiments need, put together over one database, with no HTTP."""

from typing import Self

from playbench.lab.callers import Callers
from playbench.lab.plans.catalogue import Catalogue
from playbench.lab.playing import Chat, Playing
from playbench.lab.registration import Enrolment, Registration
from playbench.lab.scheduler import RunTasks
from playbench.lab.settings import LabSettings
from playbench.lab.store.runs import Archive
from playbench.lab.store.scrubbing import Scrubber
from playbench.server.database import Database
from playbench.server.scheduler import PeriodicTask


class Lab:
    """Each route is one call of `reception`, `play` or `chat`, whose replies are its JSON. Any thread may call them.

    A refusal is a `PlaybenchError` that a participant may be shown. In a `with` block, bots move and time runs out
    by themselves; otherwise, by `scheduler.run_due()`.
    """

    def __init__(self, database: Database, settings: LabSettings) -> None:
        self.settings = settings
        self.catalogue = Catalogue(settings.data, settings.open_plans)
        self.archive = Archive(database, self.catalogue.folder)
        tasks = RunTasks(self.archive, settings)
        self.runs, self.scheduler = tasks.runs, tasks.scheduler
        self.scrubber = Scrubber(database)
        self._scrubbing = PeriodicTask("erasing of deleted data", self.scrubber.catch_up, 0.2)
        self.callers = Callers(self.archive, self.runs)
        self.enrolment = Enrolment(self.archive, self.catalogue, settings)
        self.reception = Registration(self.callers, self.enrolment, self.archive, settings)
        self.play = Playing(self.callers, self.enrolment, self.archive, self.catalogue, tasks, settings)
        self.chat = Chat(self.callers, settings)

    def __enter__(self) -> Self:
        self.scheduler.start()
        self._scrubbing.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.scheduler.stop()
        self._scrubbing.stop()
        self.scrubber.catch_up(may_rest=False)
