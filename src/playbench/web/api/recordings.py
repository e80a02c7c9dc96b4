"""The route that turns a person's play at a table into a recording for `playbench train`."""

import csv
import io

from fastapi import APIRouter, Response

from playbench.server.errors import ConflictError, ForbiddenError
from playbench.sheets.writing import csv_cell
from playbench.web.rates import Limit
from playbench.web.visit import Visiting

router = APIRouter(prefix="/api/tables/{id}", tags=["play"])

_RECORDINGS = Limit("recordings", 10)  # each replays a whole game


@router.get("/recording", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def recording(id: str, visit: Visiting) -> Response:
    """The caller's own moves in a finished game, each with the answers to the game's questions, as CSV."""
    user, table = visit.user(), visit.host.store.load(id)
    seat = table.seat_of(user.id)
    if seat is None or table.seats[seat].left:
        raise ForbiddenError("A recording is for someone who played at this table to the end.")
    if table.status != "ended" or table.is_cancelled:
        raise ConflictError("There is a recording only of a game that has been played to its end.")
    visit.spend(_RECORDINGS, user.id)
    text = io.StringIO()
    rows = visit.host.library.engine(table.edition).recording(table, seat)
    csv.writer(text).writerows(map(csv_cell, row) for row in rows)
    saving = {"Content-Disposition": f'attachment; filename="moves-{table.id}-{seat}.csv"'}
    return Response(text.getvalue().encode("utf-8-sig", errors="replace"), media_type="text/csv", headers=saving)
