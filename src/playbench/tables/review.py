"""The review of a finished game for one of its players: everyone's chances as they looked from there, and mistakes.

It rests only on what that seat saw. A rival's own chances or mistakes would tell of their hand, so nobody gets those.
"""

import math
import time
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from playbench.server.accounts import User
from playbench.server.errors import ConflictError, ForbiddenError
from playbench.server.schema import reviews
from playbench.tables.engines.base import Judgement
from playbench.tables.engines.library import GameLibrary
from playbench.tables.model import Table
from playbench.tables.play import log_engine_errors
from playbench.tables.store import Journal, TableStore

_MAX_MOVES_JUDGED = 200
_MAX_MISTAKES_SHOWN = 5
_SECONDS_PER_REQUEST = 1.5
_JUDGEMENTS = TypeAdapter(list[Judgement])


class Review(NamedTuple):
    """A seat's review, as far as it has come."""

    judgements: list[Judgement]
    done: int
    total: int


class Reviews:
    """Makes reviews a little at a time, as they are asked for, and keeps them."""

    def __init__(self, store: TableStore, library: GameLibrary) -> None:
        self._store, self._database, self._library = store, store.database, library
        self._journal = Journal(store.database)

    def for_player(self, user: User, table_id: str) -> dict[str, Any]:
        """Work on a player's review for a moment, and return it as they may see it."""
        table = self._store.load(table_id)
        if (seat := table.seat_of(user.id)) is None:
            raise ForbiddenError("A review is for those who played.")
        if table.status != "ended" or table.is_cancelled:
            raise ConflictError("There is a review only of a game that has been played to its end.")
        judgements, done, total = self.advance(table, seat, _SECONDS_PER_REQUEST)
        is_score = any(one.is_score for one in judgements)
        points = [{"step": one.step, "values": one.values} for one in judgements]
        if points and done == total:
            points.append({"step": table.step + 1, "values": self._final_values(table, is_score)})
        costliest = sorted((one for one in judgements if one.better is not None), key=lambda one: -one.cost)
        return {
            "done": done,
            "total": total,
            "measure": "score" if is_score else "chance",
            "points": points,
            "mistakes": [one.model_dump(exclude={"values", "is_score"}) for one in costliest[:_MAX_MISTAKES_SHOWN]],
        }

    def advance(self, table: Table, seat: int, seconds: float = math.inf) -> Review:
        """Judge more of a seat's moves, for about so long. Of a very long game, an even sample is judged."""
        line = self._journal.line(table.id, table.step)
        own = [number for number, played in enumerate(line) if played.seat == seat and played.author == "person"]
        own = own[:: math.ceil(len(own) / _MAX_MOVES_JUDGED) or 1]
        kept = self._database.rows(reviews.select().where(reviews.c.table_id == table.id, reviews.c.seat == seat))
        judgements, done = (_JUDGEMENTS.validate_json(kept[0].judgements), kept[0].done) if kept else ([], 0)
        if done == len(own):
            return Review(judgements, done, done)
        began = time.monotonic()
        while done < len(own) and time.monotonic() - began < seconds:
            with log_engine_errors(table):
                judgement = self._library.engine(table.edition).judge(table, line, own[done])
            judgements, done = judgements + ([judgement] if judgement else []), done + 1
        row = {"done": done, "judgements": _JUDGEMENTS.dump_json(judgements).decode()}
        insert = self._database.upsert(reviews).values(table_id=table.id, seat=seat, **row)
        self._database.write(
            insert.on_conflict_do_update(index_elements=["table_id", "seat"], set_=row, where=reviews.c.done < done)
        )
        return Review(judgements, done, len(own))

    def _final_values(self, table: Table, is_score: bool) -> list[float | None]:
        if is_score:
            return [seat.score for seat in table.seats]
        [(_, last)] = self._journal.moves(table.id, table.step - 1, table.step)
        return [place.has_won / max(1, last["figures"]["sides"]) for place in table.places()]
