"""The simulator's page, and the routes that only it calls. They are not public, and may change with any release."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Body, Depends, Request, Response

from playbench.simulator.orders import MOST_MOVES, Order, Play
from playbench.simulator.service import Simulator
from playbench.simulator.spectator import HIGH_RATE
from playbench.tables.errors import ForbiddenError, NotFoundError
from playbench.web.pages import page, simulator_for
from playbench.web.visit import Visiting, reply

router = APIRouter(prefix="/simulator", include_in_schema=False)

_REPORT_POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
)


def _admitted(request: Request, visit: Visiting) -> Simulator:
    if simulator := simulator_for(request, visit.anyone()):
        return simulator
    raise ForbiddenError(
        "The simulator shows every secret, so on a server that others can reach, or through a proxy, it is for admins. "
        "`playbench admin account NAME --admin` makes one."
    )


Simulating = Annotated[Simulator, Depends(_admitted)]


@router.get("")
def simulator_page(request: Request, visit: Visiting, simulator: Simulating, game: str = "") -> Response:
    if not simulator.games or (game and game not in simulator.games):
        raise NotFoundError(f"There is no game {game!r} to simulate." if game else "There are no games to simulate.")
    games = list(simulator.games.values())
    return page(request, "simulator.html", visit.anyone(), games=games, most_moves=MOST_MOVES, high_rate=HIGH_RATE)


@router.post("/runs")
def begin(simulator: Simulating, order: Order, replacing: Annotated[str, Body()] = "") -> Response:
    return reply(simulator.begin(order, replacing))


@router.post("/runs/{id}")
def news(
    id: str,
    simulator: Simulating,
    want: Annotated[int, Body(ge=0, le=MOST_MOVES + 1)] = 0,
    plays: Annotated[tuple[Play, ...], Body(max_length=100)] = (),
    stop: Annotated[bool, Body()] = False,
) -> Response:
    return reply(simulator.news(id, want, plays, stop))


@router.delete("/runs/{id}")
def close(id: str, simulator: Simulating) -> Response:
    simulator.close(id)
    return reply({})


@router.get("/runs/{id}/recording")
def recording(id: str, simulator: Simulating) -> Response:
    game, content = simulator.recording(id)
    disposition = f"attachment; filename*=UTF-8''{quote(game, safe='')}-moves.csv"
    return Response(content, media_type="text/csv", headers={"content-disposition": disposition})


@router.get("/reports/{id}")
def report(id: str, simulator: Simulating) -> Response:
    return Response(simulator.report(id), media_type="text/html", headers={"content-security-policy": _REPORT_POLICY})
