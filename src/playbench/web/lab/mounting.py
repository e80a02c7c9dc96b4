"""Adding experiments to the application."""

from fastapi import APIRouter, FastAPI

from playbench.lab.service import Lab
from playbench.web.lab import desk, game, participant, watch


def mount_lab(app: FastAPI, lab: Lab) -> None:
    """They are mounted rather than included, so that a request for any other path passes them all in one step."""
    app.state.lab, app.state.switchboard = lab, watch.Switchboard(lab)
    under_lab = APIRouter()
    for routes in (game, watch, participant, desk):
        under_lab.include_router(routes.router)
    app.mount("/lab", under_lab)
