"""Adding experiments to the application."""

from fastapi import FastAPI

from playbench.lab.service import Lab
from playbench.web.lab import desk, game, participant, watch


def mount_lab(app: FastAPI, lab: Lab) -> None:
    app.state.lab, app.state.switchboard = lab, watch.Switchboard(lab)
    for routes in (game, watch, participant, desk):
        app.include_router(routes.router)
