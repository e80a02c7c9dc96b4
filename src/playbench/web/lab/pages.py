"""The page for participants, and the researcher's desk."""

import io
import threading
import zipfile
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Final

from fastapi import APIRouter, Body, Depends, Request, Response
from markupsafe import Markup

from playbench.core.errors import InputError, PlaybenchError, command_line
from playbench.lab.admin import check as shelf
from playbench.lab.admin import privacy
from playbench.lab.admin import study as links
from playbench.lab.admin.check import check_plan
from playbench.lab.admin.payments import payments, prolific_bonuses
from playbench.lab.export.folder import export
from playbench.lab.materials import Materials
from playbench.lab.participants import Participant, participants
from playbench.lab.plans.trial_list import PlanName
from playbench.lab.play.records import Outcome, Player
from playbench.lab.play.run import Run
from playbench.lab.service import Lab
from playbench.lab.surveys.questions import Answer, asked_at, in_words
from playbench.server.errors import ForbiddenError
from playbench.web.context import Visiting, reply
from playbench.web.pages import templates
from playbench.web.security import POLICY, is_local

# Our own page for participants. It plays through the same routes as the labs' client.


participant_router = APIRouter(include_in_schema=False)

WITH_STYLES: Final = {"content-security-policy": f"{POLICY.decode()}; style-src 'self' 'unsafe-inline'"}
"""A lab's consent form has styles of its own, and so has a chart. No script in either can run."""


@participant_router.get("/")
@participant_router.get("/play")
def play(request: Request) -> Response:
    is_demo = request.app.state.lab.settings.data is None
    return templates.TemplateResponse(request, "lab/play.html", {"is_demo": is_demo}, headers=WITH_STYLES)


# The researcher's pages, for admins alone: links for participants, progress, downloads and deletion.


_PROLIFIC: Final = "&PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
_DRAWING: Final = threading.Lock()
"""Matplotlib's settings are global."""

templates.env.filters["utc"] = lambda at: f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M}" if at else ""


class AdminContext:
    """What every route here is given. It cannot be had by anyone but an admin."""

    def __init__(self, request: Request, visit: Visiting) -> None:
        if (user := visit.anyone()) is None or not user.is_admin:
            raise ForbiddenError("This is for researchers. Sign in as an admin first.")
        self.lab: Lab = request.app.state.lab
        self.store, self.url = self.lab.store, visit.host.settings.url
        self.is_local = is_local(request.scope)
        self._request, self._user = request, user

    def page(self, name: str, **values: Any) -> Response:
        headers = WITH_STYLES | {"cache-control": "no-store"}
        return templates.TemplateResponse(self._request, f"lab/{name}", {"user": self._user, **values}, 200, headers)


AtDesk = Annotated[AdminContext, Depends()]
Field = Annotated[str, Body(embed=True)]

desk_router = APIRouter(prefix="/desk", include_in_schema=False)


@desk_router.get("")
def studies(request: Request, visit: Visiting) -> Response:
    if (user := visit.anyone()) is None or not user.is_admin:
        return templates.TemplateResponse(request, "lab/sign-in.html", {"user": user}, 403)
    desk = AdminContext(request, visit)
    undecided = desk.store.undecided()
    people = [one for one in desk.store.players() if one.is_participant]
    return desk.page(
        "studies.html",
        plans=shelf.plans_in(desk.lab.catalogue),
        modifiers=shelf.modifiers_in(desk.lab.catalogue),
        people=people,
        undecided=undecided,
        is_debugging=desk.lab.settings.is_debugging,
    )


@desk_router.get("/link")
def link(desk: AtDesk, plan: str, modifier: str = "") -> Response:
    name = PlanName.parse(shelf.with_modifier(plan, modifier))
    check = check_plan(desk.lab.catalogue, name.text)
    found = links.study_of(desk.store.database, name.text)
    address = f"{desk.url}/lab/play?study={found.key}"
    return desk.page(
        "link.html",
        check=check,
        is_open=desk.lab.enrolment.is_open(name, is_local=desk.is_local),
        to_open=command_line(["--lab-plan", name.text]),
        link=address,
        prolific=address + _PROLIFIC,
        endings=links.endings_of(desk.store.database, name.text),
    )


@desk_router.put("/endings")
def set_endings(desk: AtDesk, form: Annotated[dict[str, str], Body()]) -> Response:
    given = {one: links.Ending(form.get(f"code {one}", ""), form.get(f"address {one}", "")) for one in Outcome}
    links.set_endings(desk.store.database, PlanName.parse(form.get("plan", "")).text, given)
    return reply({})


@desk_router.get("/study")
def study(desk: AtDesk, plan: str) -> Response:
    from playbench.balance.render import as_svg  # Matplotlib and SciPy would slow every server's start
    from playbench.lab.admin.study import advice_taken, learning_curves

    everyone = list(desk.store.parties(plan := PlanName.parse(plan).text))
    people, runs = list(participants(everyone)), [party.run for party in everyone if party.run]
    with _DRAWING:
        charts = [(chart, Markup(as_svg(chart, chart.title))) for chart in learning_curves(runs)]
    statuses = Counter(one.status for one in people)
    undecided = len(desk.store.undecided() & {one.id for one in desk.store.players(plan)})
    found: dict[str, object] = {"statuses": statuses, "charts": charts, "advice": advice_taken(runs)}
    found["prolific_studies"] = sorted({privacy.prolific_study(one.player) or "" for one in people} - {""})
    return desk.page("study.html", plan=plan, people=people, undecided=undecided, **found)


@desk_router.get("/participant")
def participant(desk: AtDesk, id: str) -> Response:
    player = privacy.find_participant(desk.store, id).player
    run = desk.store.run(player.run_id)[0] if player.run_id else None
    return desk.page("participant.html", one=Participant(player, run), answers=_answers(desk, player, run))


@desk_router.delete("/participant")
def forget(desk: AtDesk, id: str, again: Field) -> Response:
    if again.strip() != id:
        raise InputError("Type the participant's id exactly, to show that you mean it.")
    privacy.forget(desk.store, id, desk.lab.runs)
    desk.lab.scrubber.scrub()
    return reply({})


@desk_router.post("/release")
def release(desk: AtDesk, id: Field) -> Response:
    """For someone who has lost the browser that they began in."""
    privacy.release(desk.store, id)
    return reply({})


@desk_router.get("/export.zip")
def download_export(desk: AtDesk, plan: str, pseudonyms: bool = False) -> Response:
    everyone = desk.store.parties(PlanName.parse(plan).text)
    with TemporaryDirectory() as folder, zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as files:
        export(privacy.pseudonymize(desk.store, everyone) if pseudonyms else everyone, folder)
        for file in sorted(Path(folder).rglob("*")):
            files.write(file, file.relative_to(folder))
    return _download(packed.getvalue(), "application/zip", "pseudonymised.zip" if pseudonyms else "export.zip")


@desk_router.get("/payments.csv")
def download_payments(desk: AtDesk, plan: str, base: str = "", per_point: str = "", prolific: str = "") -> Response:
    """Send the list of payments, or else the bonuses of the study on `prolific`."""
    everyone = desk.store.parties(PlanName.parse(plan).text)
    if prolific:
        return _download(prolific_bonuses(everyone, per_point, prolific).encode(), "text/csv", "bonuses.csv")
    return _download(payments(everyone, base, per_point).encode(), "text/csv", "payments.csv")


def _answers(desk: AdminContext, player: Player, run: Run | None) -> list[Answer]:
    """Return their survey, in the words that its file has today."""
    questions = []
    with suppress(PlaybenchError):
        survey = Materials(desk.lab.catalogue.folder).survey(desk.store.trial_list(player.list_id).bundle)
        questions = asked_at(run.goodness(player.role) if run else 0, survey.questions)
    return list(in_words(player.survey or "", questions))


def _download(data: bytes, media_type: str, name: str) -> Response:
    headers = {"content-disposition": f'attachment; filename="{name}"', "cache-control": "no-store"}
    return Response(data, media_type=media_type, headers=headers)
