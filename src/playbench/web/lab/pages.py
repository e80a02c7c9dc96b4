"""Our page for participants, and the researcher's pages: links, progress, downloads and deletion.

Our page plays through the same routes as the Rule Game client.
"""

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
from playbench.lab.admin import privacy
from playbench.lab.admin.check import check_plan, modifiers_in, plans_in, with_modifier
from playbench.lab.admin.payments import payments, prolific_bonuses
from playbench.lab.admin.study import Ending, endings_of, set_endings, study_of
from playbench.lab.export.folder import export
from playbench.lab.materials import Materials
from playbench.lab.participants import Participant, participants
from playbench.lab.plans.trial_list import PlanName
from playbench.lab.play.records import Outcome, Player
from playbench.lab.play.run import Run
from playbench.lab.service import Lab
from playbench.lab.surveys.questions import SavedAnswer, asked_at, in_words
from playbench.server.errors import ForbiddenError
from playbench.web.context import Context, reply
from playbench.web.pages import templates
from playbench.web.security import POLICY, is_local

participant_router = APIRouter(include_in_schema=False)
admin_router = APIRouter(prefix="/desk", include_in_schema=False)

_WITH_STYLES: Final = {"content-security-policy": f"{POLICY.decode()}; style-src 'self' 'unsafe-inline'"}
"""A lab's consent form has styles of its own, and so has a chart. No script in either can run."""

_PROLIFIC: Final = "&PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
_DRAWING_LOCK: Final = threading.Lock()
"""Held while drawing, as Matplotlib's settings are global."""

templates.env.filters["utc"] = lambda at: f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M}" if at else ""


@participant_router.get("/")
@participant_router.get("/play")
def play(request: Request) -> Response:
    is_demo = request.app.state.lab.settings.data is None
    return templates.TemplateResponse(request, "lab/play.html", {"is_demo": is_demo}, headers=_WITH_STYLES)


class AdminContext:
    """What every researcher's route is given. Only an admin can have one."""

    def __init__(self, request: Request, context: Context) -> None:
        if (user := context.optional_user()) is None or not user.is_admin:
            raise ForbiddenError("This is for researchers. Sign in as an admin first.")
        self.lab: Lab = request.app.state.lab
        self.store, self.url = self.lab.store, context.service.settings.url
        self.is_local = is_local(request.scope)
        self._request, self._user = request, user

    def page(self, name: str, **values: Any) -> Response:
        headers = _WITH_STYLES | {"cache-control": "no-store"}
        return templates.TemplateResponse(self._request, f"lab/{name}", {"user": self._user, **values}, 200, headers)


_Admin = Annotated[AdminContext, Depends()]
_BodyField = Annotated[str, Body(embed=True)]


@admin_router.get("")
def studies(request: Request, context: Context) -> Response:
    if (user := context.optional_user()) is None or not user.is_admin:
        return templates.TemplateResponse(request, "lab/sign-in.html", {"user": user}, 403)
    admin = AdminContext(request, context)
    undecided = admin.store.undecided()
    people = [player for player in admin.store.players() if player.is_participant]
    return admin.page(
        "studies.html",
        plans=plans_in(admin.lab.catalogue),
        modifiers=modifiers_in(admin.lab.catalogue),
        people=people,
        undecided=undecided,
        is_debugging=admin.lab.settings.is_debugging,
    )


@admin_router.get("/link")
def link(admin: _Admin, plan: str, modifier: str = "") -> Response:
    name = PlanName.parse(with_modifier(plan, modifier))
    check = check_plan(admin.lab.catalogue, name.text)
    found = study_of(admin.store.database, name.text)
    address = f"{admin.url}/lab/play?study={found.key}"
    return admin.page(
        "link.html",
        check=check,
        is_open=admin.lab.allocation.is_open(name, is_local=admin.is_local),
        to_open=command_line(["--lab-plan", name.text]),
        link=address,
        prolific=address + _PROLIFIC,
        endings=endings_of(admin.store.database, name.text),
    )


@admin_router.put("/endings")
def save_endings(admin: _Admin, form: Annotated[dict[str, str], Body()]) -> Response:
    given = {
        outcome: Ending(form.get(f"code {outcome}", ""), form.get(f"address {outcome}", "")) for outcome in Outcome
    }
    set_endings(admin.store.database, PlanName.parse(form.get("plan", "")).text, given)
    return reply({})


@admin_router.get("/study")
def study(admin: _Admin, plan: str) -> Response:
    from playbench.balance.render import as_svg  # Matplotlib and SciPy would slow every server's start
    from playbench.lab.admin.analysis import advice_taken, learning_curves

    everyone = list(admin.store.parties(plan := PlanName.parse(plan).text))
    people, runs = list(participants(everyone)), [party.run for party in everyone if party.run]
    with _DRAWING_LOCK:
        charts = [(chart, Markup(as_svg(chart, chart.title))) for chart in learning_curves(runs)]
    statuses = Counter(player.status for player in people)
    undecided = len(admin.store.undecided() & {player.id for player in admin.store.players(plan)})
    found: dict[str, object] = {"statuses": statuses, "charts": charts, "advice": advice_taken(runs)}
    found["prolific_studies"] = sorted({privacy.prolific_study(player.player) or "" for player in people} - {""})
    return admin.page("study.html", plan=plan, people=people, undecided=undecided, **found)


@admin_router.get("/participant")
def participant(admin: _Admin, id: str) -> Response:
    player = privacy.find_participant(admin.store, id).player
    run = admin.store.run(player.run_id)[0] if player.run_id else None
    return admin.page("participant.html", person=Participant(player, run), answers=_answers(admin, player, run))


@admin_router.delete("/participant")
def forget(admin: _Admin, id: str, again: _BodyField) -> Response:
    if again.strip() != id:
        raise InputError("Type the participant's id exactly, to show that you mean it.")
    privacy.forget(admin.store, id, admin.lab.runs)
    admin.lab.scrubber.scrub()
    return reply({})


@admin_router.post("/release")
def release(admin: _Admin, id: _BodyField) -> Response:
    """Let someone who has lost the browser that they began in go on in another."""
    privacy.release(admin.store, id)
    return reply({})


@admin_router.get("/export.zip")
def download_export(admin: _Admin, plan: str, pseudonyms: bool = False) -> Response:
    everyone = admin.store.parties(PlanName.parse(plan).text)
    with TemporaryDirectory() as folder, zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as files:
        export(privacy.pseudonymize(admin.store, everyone) if pseudonyms else everyone, folder)
        for file in sorted(Path(folder).rglob("*")):
            files.write(file, file.relative_to(folder))
    return _download(packed.getvalue(), "application/zip", "pseudonymised.zip" if pseudonyms else "export.zip")


@admin_router.get("/payments.csv")
def download_payments(admin: _Admin, plan: str, base: str = "", per_point: str = "", prolific: str = "") -> Response:
    """Send the list of payments, or else the bonuses of the study on `prolific`."""
    everyone = admin.store.parties(PlanName.parse(plan).text)
    if prolific:
        return _download(prolific_bonuses(everyone, per_point, prolific).encode(), "text/csv", "bonuses.csv")
    return _download(payments(everyone, base, per_point).encode(), "text/csv", "payments.csv")


def _answers(admin: AdminContext, player: Player, run: Run | None) -> list[SavedAnswer]:
    """Return a player's answers, in the words that the survey's file has today."""
    questions = []
    with suppress(PlaybenchError):
        survey = Materials(admin.lab.catalogue.folder).survey(admin.store.trial_list(player.list_id).bundle)
        questions = asked_at(run.goodness(player.role) if run else 0, survey.questions)
    return list(in_words(player.survey or "", questions))


def _download(data: bytes, media_type: str, name: str) -> Response:
    headers = {"content-disposition": f'attachment; filename="{name}"', "cache-control": "no-store"}
    return Response(data, media_type=media_type, headers=headers)
