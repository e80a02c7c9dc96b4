"""The simulator's page, and the routes that only it calls. They are not public, and may change with any release."""

import tempfile
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Body, Depends, Request, Response

from playbench.core.errors import InputError
from playbench.playtest.spectator import HIGH_RATE
from playbench.server.errors import ForbiddenError, NotFoundError
from playbench.simulator.requests import MAX_MOVES, Play, SimulatorRequest
from playbench.simulator.service import Simulator
from playbench.web.context import Context, reply
from playbench.web.pages import page, problem, simulator_for

router = APIRouter(prefix="/simulator", include_in_schema=False)

_REPORT_POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
)


def _require_simulator(request: Request, context: Context) -> Simulator:
    if simulator := simulator_for(request, context.optional_user()):
        return simulator
    raise ForbiddenError(
        "The simulator shows every secret, so on a server that others can reach, or through a proxy, it is for admins. "
        "`playbench admin account NAME --admin` makes one."
    )


_Simulator = Annotated[Simulator, Depends(_require_simulator)]


@router.get("")
def simulator_page(request: Request, context: Context, simulator: _Simulator, game: str = "") -> Response:
    if not simulator.games or (game and game not in simulator.games):
        raise NotFoundError(f"There is no game {game!r} to simulate." if game else "There are no games to simulate.")
    games = list(simulator.games.values())
    return page(
        request, "simulator.html", context.optional_user(), games=games, max_moves=MAX_MOVES, high_rate=HIGH_RATE
    )


@router.post("/runs")
def begin(simulator: _Simulator, request: SimulatorRequest, replacing: Annotated[str, Body()] = "") -> Response:
    return reply(simulator.begin(request, replacing))


@router.post("/runs/{id}")
def news(
    id: str,
    simulator: _Simulator,
    want: Annotated[int, Body(ge=0, le=MAX_MOVES + 1)] = 0,
    plays: Annotated[tuple[Play, ...], Body(max_length=100)] = (),
) -> Response:
    return reply(simulator.news(id, want, plays))


@router.delete("/runs/{id}")
def close(id: str, simulator: _Simulator) -> Response:
    simulator.close(id)
    return reply({})


@router.get("/jobs")
def jobs(simulator: _Simulator, game: str) -> Response:
    return reply(simulator.jobs(game))


@router.put("/jobs/{id}")
def start_job(id: str, simulator: _Simulator, request: SimulatorRequest) -> Response:
    simulator.start_job(id, request)
    return reply({})


@router.post("/jobs/{id}/cancel")
def cancel_job(id: str, simulator: _Simulator) -> Response:
    simulator.cancel_job(id)
    return reply({})


@router.post("/jobs/{id}/leave")
def leave_job(id: str, simulator: _Simulator) -> Response:
    simulator.leave_job(id)
    return reply({})


# People open these two as links, so what goes wrong is a page, whatever the browser has asked for.


@router.get("/reports/{id}")
def report(id: str, request: Request, simulator: _Simulator, download: bool = False) -> Response:
    try:
        content = simulator.report(id)
    except NotFoundError as error:
        return problem(request, 404, str(error))
    headers = {"content-security-policy": _REPORT_POLICY} | (_attachment(f"report-{id}.html") if download else {})
    return Response(content, media_type="text/html", headers=headers)


@router.get("/recordings/{game}/{name}")
def recording(game: str, name: str, request: Request, simulator: _Simulator) -> Response:
    with tempfile.TemporaryDirectory(prefix="playbench-") as folder:
        try:
            simulator.recordings.write_csv(simulator.require_game(game), name, file := Path(folder, "moves.csv"))
        except (NotFoundError, InputError) as error:
            return problem(request, 404, str(error))
        return Response(file.read_bytes(), media_type="text/csv", headers=_attachment(f"{game}-{name}.csv"))


@router.get("/recordings/{game}")
def recordings(game: str, simulator: _Simulator) -> Response:
    return reply(simulator.recordings.listed(simulator.require_game(game)))


@router.delete("/recordings/{game}/{name}")
def delete_recording(game: str, name: str, simulator: _Simulator) -> Response:
    simulator.delete_recording(game, name)
    return reply({})


def _attachment(name: str) -> dict[str, str]:
    return {"content-disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
