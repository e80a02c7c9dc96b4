"""A table before it begins: making it, filling it and starting it."""

import hmac
import logging
import secrets
from functools import cached_property

from playbench.core.errors import InputError
from playbench.loader.job import spoken_seats
from playbench.process.child import EngineError
from playbench.server.accounts import Accounts, User
from playbench.server.errors import ConflictError, ForbiddenError, NotFoundError
from playbench.server.settings import Settings
from playbench.tables.admission import Admission
from playbench.tables.assist import vetted_coach
from playbench.tables.engines.contract import Engine
from playbench.tables.engines.library import Library
from playbench.tables.flow import Flow
from playbench.tables.model import Seat, Table
from playbench.tables.notices.outbox import Outbox
from playbench.tables.plans import TablePlan
from playbench.tables.store.change import Change
from playbench.tables.store.tables import TableStore

_log = logging.getLogger("playbench.tables")

_BOT_NAMES = ["Ada", "Basil", "Cleo", "Dex", "Edie", "Finn", "Greta", "Hugo", "Iris", "Juno", "Kit", "Lars"]
_ID_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
_ID_LENGTH = 12


class Lobby:
    def __init__(
        self, store: TableStore, library: Library, accounts: Accounts, flow: Flow, outbox: Outbox, settings: Settings
    ) -> None:
        self._store, self._library, self._accounts, self._flow, self._outbox = store, library, accounts, flow, outbox
        self._now = settings.now
        self._admission = Admission(store.database, accounts, settings)

    def create(self, host: User, plan: TablePlan) -> Table:
        engine = self._library.latest(plan.game)
        seats, has_secret_params = self._seats(host, plan, engine)
        table = Table(
            id="".join(secrets.choice(_ID_LETTERS) for _ in range(_ID_LENGTH)),
            game=engine.edition.game,
            edition=engine.edition.id,
            params=plan.params or {},
            seed=self._seed(plan.seed),
            is_arranged=has_secret_params or plan.seed is not None,
            host=host.id,
            host_name=host.name,
            created=self._now(),
            seats=seats,
            clock=plan.clock,
            order=plan.order,
            is_listed=plan.listed,
            least_karma=plan.least_karma,
            elo_range=plan.elo_range,
            starts_at=plan.starts_at.timestamp() if plan.starts_at else None,
        )
        self._admission.check_host(host, table)
        change = Change(table, table.created)
        self._outbox.post(change, "invitation", seats)
        self._start_if_ready(change)
        if table.is_cancelled:
            raise EngineError(table.ending)
        self._store.add(change)
        return table

    def join(self, user: User, table_id: str) -> Table:
        """Joining twice is joining once."""

        def work(change: Change) -> None:
            table = change.table
            if table.seat_of(user.id) is not None:
                change.fate = "discard"
                return
            kept = [seat for seat in table.seats if seat.invited == user.id]
            free = kept or [seat for seat in table.seats if seat.is_empty and seat.invited is None]
            if table.status != "open" or not free:
                raise ConflictError("This table has no seat left, but you can watch.")
            if not kept:
                self._admission.check_joiner(user, table)
            _seat(free[0], user)
            self._start_if_ready(change)

        return self._store.amend(table_id, work).table

    def leave(self, user: User, table_id: str) -> None:
        """Give up a seat, or decline an invitation. If the host leaves, the table goes with them."""

        def work(change: Change) -> None:
            table = _open(change)
            if user.id not in table.members():
                raise ForbiddenError("You have no seat at this table.")
            table.seats = [Seat() if user.id in (seat.user, seat.invited) else seat for seat in table.seats]
            table.filled_at = None
            change.fate = "delete" if user.id == table.host else "store"

        self._store.amend(table_id, work)

    def invite(self, host: User, table_id: str, name: str) -> Table:
        """Keep a seat for an account, whatever its karma and rating."""
        guest = self._accounts.named(name)

        def work(change: Change) -> None:
            table = _open(change, host)
            free = [seat for seat in table.seats if seat.is_empty and seat.invited is None]
            if not free or any(guest.id in (seat.user, seat.invited) for seat in table.seats):
                raise ConflictError(f"{guest.name} has a seat already." if free else "No seat is free.")
            free[0].invited, free[0].name = guest.id, guest.name
            self._outbox.post(change, "invitation", free[:1])

        return self._store.amend(table_id, work).table

    def arrange(self, host: User, table_id: str, order: list[int]) -> Table:
        """`order` lists the present seats as they are to sit."""

        def work(change: Change) -> None:
            table = _open(change, host)
            if table.order != "host" or not table.is_full:
                raise ConflictError("The order can be chosen only at a full table that was made with order 'host'.")
            if sorted(order) != list(range(len(table.seats))):
                raise InputError(f"The order must name each seat from 0 to {len(table.seats) - 1} once.")
            table.seats, table.order = [table.seats[at] for at in order], "listed"
            self._start_if_ready(change)

        return self._store.amend(table_id, work).table

    def start(self, change: Change) -> None:
        """If the rules cannot even deal, this table is cancelled, and no other is held up."""
        table = change.table
        if table.order == "random":
            secrets.SystemRandom().shuffle(table.seats)
        try:
            outcome = self._library.engine(table.edition).begin(table)
        except (EngineError, InputError) as error:
            _log.error("Table %s of %s: %s", table.id, table.game, getattr(error, "details", error))
            self._flow.cancel(change, f"The game could not begin. {error}")
            return
        table.status = "active"
        for seat in table.seats:
            seat.remaining = table.clock.per_game
        self._outbox.post(change, "game_started", table.seats)
        self._flow.take_step(change, outcome, "host")

    def _start_if_ready(self, change: Change) -> None:
        if change.table.is_full:
            change.table.filled_at = change.now
            if change.table.order != "host" and change.table.starts_at is None:
                self.start(change)

    def _seats(self, host: User, plan: TablePlan, engine: Engine) -> tuple[list[Seat], bool]:
        """The seats, and whether the host has set a secret parameter."""
        edition = engine.edition
        if len(plan.seats) not in edition.seats:
            raise InputError(f"{edition.game} is for {spoken_seats(edition.seats)} players, not {len(plan.seats)}.")
        seats, bots = [Seat() for _ in plan.seats], {}
        for at, (kind, _, name) in enumerate(wanted.partition(":") for wanted in plan.seats):
            if kind == "bot":
                bots[at] = name
            elif kind == "invite":
                try:
                    guest = self._accounts.named(name)
                except NotFoundError as error:
                    raise InputError(f"seats[{at}]: {error}") from None
                seats[at].invited, seats[at].name = guest.id, guest.name
            elif plan.seats[at] == "me":
                _seat(seats[at], host)
            elif plan.seats[at] != "open":
                raise InputError(
                    f'seats[{at}] must be "me", "open", "invite:ACCOUNT" or "bot:NAME", not {plan.seats[at]!r}.'
                )
        people = [person for seat in seats for person in (seat.user, seat.invited) if person is not None]
        if len(set(people)) < len(people):
            raise InputError("Nobody can have two seats at one table.")
        if len(bots) == len(seats):
            raise InputError("A table needs at least one person. To watch bots play, use `playbench watch`.")
        if bots:
            self._admission.check_bots(host, edition)
        terms = engine.vet(len(seats), plan.params or {}, list(bots.values()))
        names = secrets.SystemRandom().sample(_BOT_NAMES, len(_BOT_NAMES))
        for number, (at, bot) in enumerate(zip(bots, terms.bots, strict=True)):
            seats[at].bot, seats[at].name = bot, f"{names[number % len(names)]} (bot {number + 1})"
        if plan.coach is not None:
            if "me" not in plan.seats:
                raise InputError('A coach advises the seat "me", and there is none.')
            seats[plan.seats.index("me")].coach = vetted_coach(engine, seats, plan.params or {}, plan.coach)
        return seats, terms.has_secret_params

    def _seed(self, wanted: str | int | None) -> int:
        """A chosen seed is hashed with the server's key, so that nobody can work out the deal elsewhere."""
        if wanted is None:
            return secrets.randbits(63)
        return int.from_bytes(hmac.digest(self._key, str(wanted).encode(), "sha256")[:8]) >> 1

    @cached_property
    def _key(self) -> bytes:
        return self._store.database.key("seeds").encode()


def _seat(seat: Seat, user: User) -> None:
    seat.user, seat.name, seat.is_guest, seat.invited = user.id, user.name, user.is_guest, None


def _open(change: Change, host: User | None = None) -> Table:
    if host is not None and host.id != change.table.host:
        raise ForbiddenError("Only the table's host can do that.")
    if change.table.status != "open":
        raise ConflictError("The game has begun." if change.table.status == "active" else "The game is over.")
    return change.table
