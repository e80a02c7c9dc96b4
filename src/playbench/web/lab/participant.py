"""Our own page for participants. It plays through the same routes as the labs' client."""

from typing import Final

from fastapi import APIRouter, Request, Response

from playbench.web.guard import POLICY
from playbench.web.pages import templates

participant_router = APIRouter(include_in_schema=False)

WITH_STYLES: Final = {"content-security-policy": f"{POLICY.decode()}; style-src 'self' 'unsafe-inline'"}
"""A lab's consent form has styles of its own, and so has a chart. No script in either can run."""


@participant_router.get("/")
@participant_router.get("/play")
def play(request: Request) -> Response:
    is_demo = request.app.state.lab.settings.data is None
    return templates.TemplateResponse(request, "lab/play.html", {"is_demo": is_demo}, headers=WITH_STYLES)
