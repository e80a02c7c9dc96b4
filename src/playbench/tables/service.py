"""Everything that live tables need, put together over one database."""

from typing import Self

import sqlalchemy as sql

from playbench.server.accounts import Accounts, User
from playbench.server.database import Database
from playbench.server.schema import members, tables
from playbench.server.settings import Settings
from playbench.tables.bots import Assist, BotSeats
from playbench.tables.chat import TableChat
from playbench.tables.engines.library import GameLibrary
from playbench.tables.lobby import Lobby
from playbench.tables.model import DueTask, Status, Table, next_task
from playbench.tables.notifications import NotificationSender, Outbox
from playbench.tables.play import TablePlay
from playbench.tables.presence import Presence
from playbench.tables.review import Reviews
from playbench.tables.scheduler import TableTasks
from playbench.tables.store import Journal, TableChange, TableStore
from playbench.tables.transitions import Transitions
from playbench.tables.undo import Undo
from playbench.tables.views import Views

PAGE_SIZE = 50


class TableService:
    """The live-table service, to be used in a `with` block. Its methods and members are thread-safe."""

    def __init__(self, address: str, settings: Settings) -> None:
        self.settings = settings
        self.database = Database(address)
        self.store = TableStore(self.database, settings)
        self.library = GameLibrary(self.database, settings)
        self.accounts = Accounts(self.database, settings)
        outbox = Outbox(settings)
        self._transitions = Transitions(outbox)
        self._bot_seats = BotSeats(self.store, self.library, self._transitions)
        self.lobby = Lobby(self.store, self.library, self.accounts, self._transitions, outbox, settings)
        self.play = TablePlay(self.store, self.library, self._transitions, outbox)
        self.undo = Undo(self.store, self.library, self._transitions)
        self.assist = Assist(self.store, self.library)
        self.reviews = Reviews(self.store, self.library)
        self.chat = TableChat(self.store)
        self.presence = Presence(self.database, settings)
        self.views = Views(self.library, Journal(self.database), settings)
        self.tasks = TableTasks(self.store, settings, self._run_task)
        self.notifications = NotificationSender(self.store, self.library, settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.tasks.scheduler.stop(wait=False)
        self.library.background.scheduler.stop(wait=False)
        self.library.watchdog.close()
        self.library.background.scheduler.stop()
        self.tasks.scheduler.stop()
        self.notifications.scheduler.stop()
        self.database.close()

    def start(self) -> None:
        """Begin to play bots, to learn games and to send notices."""
        self.library.background.start()
        self.tasks.scheduler.start()
        self.notifications.scheduler.start()

    def listed(self, status: Status, offset: int = 0) -> list[Table]:
        return self.store.find(tables.c.status == status, tables.c.is_listed, limit=PAGE_SIZE, offset=offset)

    def tables_of(self, user: User, has_ended: bool, offset: int = 0) -> list[Table]:
        """Return a user's unfinished tables, or a page of their finished ones, the latest first."""
        theirs = tables.c.id.in_(sql.select(members.c.table_id).where(members.c.user_id == user.id))
        status = tables.c.status == "ended" if has_ended else tables.c.status != "ended"
        limit = PAGE_SIZE if has_ended else 10 * PAGE_SIZE
        return self.store.find(theirs, status, limit=limit, offset=offset, by_end=has_ended)

    def troubled_tables(self) -> list[tuple[Table, str]]:
        """Return the tables that an admin should look at, and why."""
        now, found = self.settings.now(), []
        for table in self.store.find(tables.c.status == "active"):
            late = [seat.name for seat in table.seats if seat.bot and (table.deadline(seat) or now) < now]
            if why := table.trouble or "".join(f"{name} is out of time. " for name in late).strip():
                found.append((table, why))
        return found

    def _run_task(self, table: Table, task: DueTask) -> None:
        if task.kind == "move":
            self._bot_seats.move(table, task.seat)
        elif task.kind == "advise":
            self.assist.advise(table, task.seat)
        else:
            self.store.amend(table.id, lambda change: self._run_timed_task(change, task))

    def _run_timed_task(self, change: TableChange, task: DueTask) -> None:
        """Do a task that is due by the clock. This warns and cancels, but never drops anyone."""
        table = change.table
        if next_task(table, self.settings.bot_pause) != task:
            change.action = "discard"
        elif task.kind == "delete":
            change.action = "delete"
        elif task.kind == "start":
            self.lobby.start(change)
        elif task.kind == "call off":
            self._transitions.cancel(change, "The table was not ready in time, so it was cancelled.")
        elif task.kind == "name" and (turn := table.seats[task.seat].turn):
            turn.is_unnamed = False  # it is out of time, and the others may drop it
        elif task.kind == "warn":
            table.is_warned = True
            late = table.seats[task.seat].name
            change.announce(f"{late} is a day out of time. Unless someone moves, the game will be cancelled in 9 days.")
        else:
            self._transitions.cancel(change, "Nobody had moved for 10 days, so the game was cancelled.", "abandoned")
