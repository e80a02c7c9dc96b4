"""Adding experiments to the application."""

from fastapi import APIRouter, FastAPI

from playbench.lab.service import Lab
from playbench.web import live
from playbench.web.lab.desk import desk_router
from playbench.web.lab.game import client_router
from playbench.web.lab.participant import participant_router


def mount_lab(app: FastAPI, lab: Lab) -> None:
    """They are mounted rather than included, so that a request for any other path passes them all in one step."""
    app.state.lab = lab
    lab.runs.listeners.append(lambda player_id, notice: app.state.hub.publish(f"player {player_id}", notice))
    under_lab = APIRouter()
    for routes in (client_router, live.lab_router, participant_router, desk_router):
        under_lab.include_router(routes)
    app.mount("/lab", under_lab)
