"""A table before it begins: who may open it, filling its seats, and starting it."""

import hmac
import logging
import secrets
from contextlib import suppress
from functools import cached_property, partial

import sqlalchemy as sql
from sqlalchemy.exc import IntegrityError

from playbench.core.errors import InputError
from playbench.loader.job import format_seats
from playbench.server.accounts import Accounts, User
from playbench.server.database import Database
from playbench.server.errors import ConflictError, EngineError, ForbiddenError, NotFoundError, TooOftenError
from playbench.server.schema import chat, members, tables
from playbench.server.settings import DAY, Settings
from playbench.server.text import fold_name
from playbench.tables.bots import make_coach
from playbench.tables.engines.base import Edition, Engine, TableSetup
from playbench.tables.engines.library import GameLibrary
from playbench.tables.model import Seat, Table, TableRequest, name_seat
from playbench.tables.notifications import Outbox
from playbench.tables.ratings import Rating, ratings_of
from playbench.tables.store import TableChange, TableStore
from playbench.tables.transitions import Transitions

_MAX_OPEN_TABLES = 10
_LOW_KARMA = 50
_MAX_TABLES_AT_LOW_KARMA = 2
_KARMA_MARGIN = 5
_MIN_ELO_RANGE = 100
_MAX_START_DELAY = 10 * DAY

_log = logging.getLogger("playbench.tables")

_BOT_NAMES = ["Ada", "Basil", "Cleo", "Dex", "Edie", "Finn", "Greta", "Hugo", "Iris", "Juno", "Kit", "Lars"]
_ID_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
_ID_LENGTH = 12


class Lobby:
    """Creates tables, fills their seats and starts them."""

    def __init__(
        self,
        store: TableStore,
        library: GameLibrary,
        accounts: Accounts,
        transitions: Transitions,
        outbox: Outbox,
        settings: Settings,
    ) -> None:
        self._store, self._library, self._accounts, self._transitions, self._outbox = (
            store,
            library,
            accounts,
            transitions,
            outbox,
        )
        self._now = settings.now
        self._admission = _Admission(store.database, accounts, settings)

    def create(self, host: User, request: TableRequest) -> Table:
        return self._open(self._draft(host, request, secrets.token_bytes(_ID_LENGTH)))

    def rematch(self, user: User, table_id: str) -> Table:
        """Seat a player of a finished game at a table like it. The first to ask hosts it, with seats kept for all."""
        old = self._store.load(table_id)
        if (own := old.seat_of(user.id)) is None:
            raise ForbiddenError("A rematch is for those who played.")
        if old.status != "ended" or old.step < 0:
            raise ConflictError("There can be a rematch only after a game.")
        id_bytes = hmac.digest(self._key, f"rematch {old.id}".encode(), "sha512")  # the same on every server
        with suppress(NotFoundError):
            return self.join(user, _table_id(id_bytes))
        request = TableRequest(
            game=old.game,
            seats=[
                f"bot:{seat.bot.name}" if seat.bot else "me" if at == own else "open"
                for at, seat in enumerate(old.seats)
            ],
            params=old.params,
            clock=old.clock,
            order=old.order,
            listed=old.is_listed,
        )
        table = self._draft(user, request, id_bytes)
        table.least_karma, table.elo_range = old.least_karma, old.elo_range
        for seat, was in zip(table.seats, old.seats, strict=True):
            seat.name, seat.coach, seat.invited = was.name, was.coach, was.user if seat.is_empty else None
        try:
            self._open(table)
        except IntegrityError:  # another player was quicker
            return self.join(user, table.id)

        def tell(change: TableChange) -> None:
            change.table.rematch = table.id
            if not table.has_one_person:
                change.announce(f"{old.seats[own].name} asks for a rematch.")

        self._store.amend(old.id, tell)
        return table

    def join(self, user: User, table_id: str) -> Table:
        """Seat a user at a table. Joining again changes nothing."""

        def work(change: TableChange) -> None:
            table = change.table
            if table.seat_of(user.id) is not None:
                change.action = "discard"
                return
            kept = [seat for seat in table.seats if seat.invited == user.id]
            free = kept or [seat for seat in table.seats if seat.is_empty and seat.invited is None]
            if table.status != "open" or not free:
                raise ConflictError("This table has no seat left, but you can watch.")
            if not kept:
                self._admission.check_joiner(user, table)
            _assign_seat(table.seats, free[0], user)
            self._start_if_ready(change)

        return self._store.amend(table_id, work).table

    def leave(self, user: User, table_id: str) -> None:
        """Give up a seat, or decline an invitation. If the host leaves, the table goes with them."""

        def work(change: TableChange) -> None:
            table = _require_open(change)
            if user.id not in table.members():
                raise ForbiddenError("You have no seat at this table.")
            table.seats = [Seat() if user.id in (seat.user, seat.invited) else seat for seat in table.seats]
            table.filled_at = None
            change.action = "delete" if user.id == table.host else "store"

        self._store.amend(table_id, work)

    def invite(self, host: User, table_id: str, name: str) -> Table:
        """Keep a seat for an account, whatever its karma and rating."""
        guest = self._accounts.find_by_name(name)

        def work(change: TableChange) -> None:
            table = _require_open(change, host)
            free = [seat for seat in table.seats if seat.is_empty and seat.invited is None]
            if not free or any(guest.id in (seat.user, seat.invited) for seat in table.seats):
                raise ConflictError(f"{guest.name} has a seat already." if free else "No seat is free.")
            _keep_seat(table.seats, free[0], guest)
            self._outbox.post(change, "invitation", free[:1])

        return self._store.amend(table_id, work).table

    def arrange(self, host: User, table_id: str, order: list[int]) -> Table:
        """Set the seating order. `order` lists the present seats as they are to sit."""

        def work(change: TableChange) -> None:
            table = _require_open(change, host)
            if table.order != "host" or not table.is_full:
                raise ConflictError("The order can be chosen only at a full table whose host is to choose it.")
            if sorted(order) != list(range(len(table.seats))):
                raise InputError(f"The order must name each seat from 0 to {len(table.seats) - 1} once.")
            table.seats, table.order = [table.seats[at] for at in order], "listed"
            self._start_if_ready(change)

        return self._store.amend(table_id, work).table

    def hand_over(self, guest: User, account: User) -> None:
        """Give a guest's seats, tables and notes to the account that they have made or signed in to, under its name."""
        for row in self._store.database.rows(members.select().where(members.c.user_id == guest.id)):
            with suppress(NotFoundError):
                self._store.amend(row.table_id, partial(_hand_over, guest=guest, account=account, notes=row.notes))

    def start(self, change: TableChange) -> None:
        """Deal, or cancel the table if the rules fail to, so that no other table is held up."""
        table = change.table
        if table.order == "random":
            secrets.SystemRandom().shuffle(table.seats)
        try:
            outcome = self._library.engine(table.edition).begin(table)
        except (EngineError, InputError) as error:
            _log.error("Table %s of %s: %s", table.id, table.game, getattr(error, "details", error))
            self._transitions.cancel(change, f"The game could not begin. {error}")
            return
        table.status = "active"
        for seat in table.seats:
            seat.remaining = table.clock.per_game
        self._outbox.post(change, "game_started", table.seats)
        self._transitions.take_step(change, outcome, "host")

    def _draft(self, host: User, request: TableRequest, id_bytes: bytes) -> Table:
        engine = self._library.latest(request.game)
        seats, setup = self._seats(host, request, engine)
        table = Table(
            id=_table_id(id_bytes),
            game=engine.edition.game,
            edition=engine.edition.id,
            params=request.params or {},
            seed=self._seed(request.seed),
            is_arranged=setup.has_secret_params or request.seed is not None,
            changes={name: value for name, value in setup.params.items() if value != engine.edition.params.get(name)},
            host=host.id,
            host_name=host.name,
            created=self._now(),
            seats=seats,
            clock=request.clock,
            order=request.order,
            is_listed=request.listed,
            least_karma=request.least_karma,
            elo_range=request.elo_range,
            starts_at=request.starts_at.timestamp() if request.starts_at else None,
        )
        self._admission.check_host(host, table)
        return table

    def _open(self, table: Table) -> Table:
        change = TableChange(table, table.created)
        self._outbox.post(change, "invitation", table.seats)
        self._start_if_ready(change)
        if table.is_cancelled:
            raise EngineError(table.ending)
        self._store.add(change)
        return table

    def _start_if_ready(self, change: TableChange) -> None:
        if change.table.is_full:
            change.table.filled_at = change.now
            if change.table.order != "host" and change.table.starts_at is None:
                self.start(change)

    def _seats(self, host: User, request: TableRequest, engine: Engine) -> tuple[list[Seat], TableSetup]:
        """Return the requested seats, and what the game makes of the request."""
        edition = engine.edition
        if len(request.seats) not in edition.seats:
            raise InputError(f"{edition.game} is for {format_seats(edition.seats)} players, not {len(request.seats)}.")
        seats, bots = [Seat() for _ in request.seats], {}
        for at, (kind, _, name) in enumerate(wanted.partition(":") for wanted in request.seats):
            if kind == "bot":
                bots[at] = name
            elif kind == "invite":
                try:
                    guest = self._accounts.find_by_name(name)
                except NotFoundError as error:
                    raise InputError(f"seats[{at}]: {error}") from None
                _keep_seat(seats, seats[at], guest)
            elif request.seats[at] == "me":
                _assign_seat(seats, seats[at], host)
            elif request.seats[at] != "open":
                raise InputError(
                    f'seats[{at}] must be "me", "open", "invite:ACCOUNT" or "bot:NAME", not {request.seats[at]!r}.'
                )
        people = [person for seat in seats for person in (seat.user, seat.invited) if person is not None]
        if len(set(people)) < len(people):
            raise InputError("Nobody can have two seats at one table.")
        if len(bots) == len(seats):
            raise InputError("A table needs at least one person. To watch bots play, use `playbench watch`.")
        if bots:
            self._admission.check_bots(host, edition)
        checked = engine.validate(len(seats), request.params or {}, list(bots.values()))
        taken = {fold_name(seat.name) for seat in seats}
        names = [name for name in _BOT_NAMES if fold_name(name) not in taken] or ["Bot"]
        secrets.SystemRandom().shuffle(names)
        for number, (at, bot) in enumerate(zip(bots, checked.bots, strict=True)):
            seats[at].bot, seats[at].name = bot, f"{names[number % len(names)]} (bot {number + 1})"
        if request.coach is not None:
            if "me" not in request.seats:
                raise InputError('A coach advises the seat "me", and there is none.')
            seats[request.seats.index("me")].coach = make_coach(engine, seats, request.params or {}, request.coach)
        return seats, checked

    def _seed(self, wanted: str | int | None) -> int:
        """Return a table's seed. A chosen one is hashed with the server's key, so nobody can work out the deal."""
        if wanted is None:
            return secrets.randbits(63)
        return int.from_bytes(hmac.digest(self._key, str(wanted).encode(), "sha256")[:8]) >> 1

    @cached_property
    def _key(self) -> bytes:
        return self._store.database.key("seeds").encode()


def _table_id(id_bytes: bytes) -> str:
    return "".join(_ID_LETTERS[byte % len(_ID_LETTERS)] for byte in id_bytes[:_ID_LENGTH])


def _assign_seat(seats: list[Seat], seat: Seat, user: User) -> None:
    seat.user, seat.is_guest, seat.invited = user.id, user.is_guest, None
    name_seat(seats, seat, user.name)


def _keep_seat(seats: list[Seat], seat: Seat, user: User) -> None:
    seat.invited = user.id
    name_seat(seats, seat, user.name)


def _hand_over(change: TableChange, guest: User, account: User, notes: str) -> None:
    table = change.table
    is_same = guest.id == account.id
    if not is_same and table.seat_of(account.id) is not None:  # nobody has two seats
        change.action = "discard"
        return
    if not is_same and any(guest.id in (seat.user, seat.invited) for seat in table.seats):
        table.seats = [Seat() if seat.invited == account.id else seat for seat in table.seats]
    for seat in table.seats:
        if seat.invited == guest.id:
            _keep_seat(table.seats, seat, account)
        elif seat.user == guest.id:
            said = chat.update().where(chat.c.table_id == table.id, chat.c.name == seat.name)
            _assign_seat(table.seats, seat, account)
            change.effects.append(partial(sql.Connection.execute, statement=said.values(name=seat.name)))
    if table.host == guest.id:
        table.host, table.host_name = account.id, account.name
    if notes:
        theirs = members.update().where(members.c.table_id == table.id, members.c.user_id == account.id)
        change.effects.append(partial(sql.Connection.execute, statement=theirs.values(notes=notes)))


def _require_open(change: TableChange, host: User | None = None) -> Table:
    if host is not None and host.id != change.table.host:
        raise ForbiddenError("Only the table's host can do that.")
    if change.table.status != "open":
        raise ConflictError("The game has begun." if change.table.status == "active" else "The game is over.")
    return change.table


class _Admission:
    """Decides who may open a table, and who may sit down at one."""

    def __init__(self, database: Database, accounts: Accounts, settings: Settings) -> None:
        self._database, self._accounts, self._settings = database, accounts, settings

    def check_host(self, host: User, table: Table) -> None:
        karma = self._accounts.details(host)["karma"]
        if table.least_karma is not None and table.least_karma > karma - _KARMA_MARGIN:
            raise InputError(f"least_karma may be up to {karma - _KARMA_MARGIN}, which is {_KARMA_MARGIN} below yours.")
        if table.elo_range is not None:
            (low, high), elo = table.elo_range, self._elo(host, table)
            if high - low < _MIN_ELO_RANGE or not low <= elo <= high:
                raise InputError(f"elo_range must be at least {_MIN_ELO_RANGE} wide, and hold your own {elo}.")
        if table.starts_at is not None and not 0 < table.starts_at - table.created <= _MAX_START_DELAY:
            raise InputError("starts_at must lie within the next 10 days.")
        will_wait = not table.is_full or table.starts_at is not None or table.order == "host"
        if will_wait and self._count(host, tables.c.status == "open", tables.c.host == host.id) >= _MAX_OPEN_TABLES:
            raise TooOftenError(f"You have {_MAX_OPEN_TABLES} tables that have not begun. Close one of them first.")
        if table.seat_of(host.id) is not None and sum(seat.bot is None for seat in table.seats) > 1:
            self._check_load(host, karma)

    def check_bots(self, host: User, edition: Edition) -> None:
        if not edition.bots:
            raise InputError(f"{edition.game} has no bots.")
        if self._settings.bots_for_developers_only and not self._accounts.details(host)["is_developer"]:
            raise ForbiddenError("On this server, bots are for developer mode. Switch it on in your account.")

    def check_joiner(self, user: User, table: Table) -> None:
        karma = self._accounts.details(user)["karma"]
        if table.least_karma is not None and karma < table.least_karma:
            raise ForbiddenError(f"This table asks for {table.least_karma} karma, and you have {karma}.")
        if table.elo_range and not table.elo_range[0] <= (elo := self._elo(user, table)) <= table.elo_range[1]:
            raise ForbiddenError(
                "This table is for ratings from {} to {}, and yours is {}.".format(*table.elo_range, elo)
            )
        self._check_load(user, karma)

    def _check_load(self, user: User, karma: int) -> None:
        if karma < _LOW_KARMA and self._count(user, tables.c.status != "ended") >= _MAX_TABLES_AT_LOW_KARMA:
            raise ForbiddenError(f"With under {_LOW_KARMA} karma, you can sit at two unfinished tables and no more.")

    def _elo(self, user: User, table: Table) -> int:
        return ratings_of(self._database, user.id).get(table.game, Rating()).elo

    def _count(self, user: User, *conditions: sql.ColumnElement[bool]) -> int:
        query = sql.select(sql.func.count()).select_from(members.join(tables)).where(members.c.user_id == user.id)
        return int(self._database.rows(query.where(*conditions))[0][0])
