"""The routes that the Rule Game client calls, by the names that it knows. Each is one call of the `Lab`.

The client sends forms or query strings, and expects errors as JSON with the status 200.
"""

import logging
import math
import re
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Final, TypeVar
from urllib.parse import parse_qsl, quote

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse
from sqlalchemy.exc import OperationalError

from playbench.core.errors import InputError, PlaybenchError
from playbench.hidden_rules.board import CORNERS
from playbench.hidden_rules.episode import PROTOCOL, Code
from playbench.lab.admin import privacy, study
from playbench.lab.callers import Caller, NoEpisodeError, UnknownPlayerError
from playbench.lab.materials import PDF, Materials, ServedFile
from playbench.lab.plans.catalogue import FaultyPlanError
from playbench.lab.play.display import Reply, player_status
from playbench.lab.play.moves import MoveRequest
from playbench.lab.play.records import Outcome, Player
from playbench.lab.service import Lab
from playbench.lab.surveys.fields import SURVEY
from playbench.lab.surveys.questions import asked_at
from playbench.server.errors import ForbiddenError
from playbench.web.context import reply
from playbench.web.security import CHAT, NEW_PLAYERS, is_local, remote_address

_WHOLE: Final = re.compile(r"[+-]?[0-9]{1,9}")
_ANY_ORIGIN: Final = {"access-control-allow-origin": "*"}
_PREFLIGHT: Final = _ANY_ORIGIN | {
    "access-control-allow-methods": "GET, POST",
    "access-control-allow-headers": "authorization, content-type",
    "access-control-max-age": "7200",
}

_log = logging.getLogger("playbench.lab")


client_router = APIRouter()

_GAME: Final = "game-data/GameService2"
_OK: Final = {"error": False, "errmsg": ""}


class Call:
    """One request's fields and caller."""

    def __init__(self, request: Request, body: bytes) -> None:
        self.lab: Lab = request.app.state.lab
        self.request = request
        self._fields = dict(parse_qsl(b"&".join([request.scope["query_string"], body]).decode(errors="replace")))

    @property
    def caller(self) -> Caller:
        """The caller, whose token comes as a bearer token, or as `token` where no header can be sent."""
        scheme, _, bearer = self.request.headers.get("authorization", "").partition(" ")
        return Caller(self.name("playerId"), bearer.strip() if scheme.lower() == "bearer" else self.text("token"))

    def text(self, field: str) -> str:
        return self._fields.get(field, "")

    def name(self, field: str) -> str:
        """Return a field without outer spaces. The client sends "null" for one that it lacks."""
        return "" if (text := self.text(field).strip()) == "null" else text

    def whole(self, field: str) -> int:
        """Return a whole number, or -1 if it is absent."""
        if not (text := self.name(field)) or text == "undefined":
            return -1
        if not _WHOLE.fullmatch(text):
            raise InputError(f"{field} must be a whole number")
        return int(text)

    def seconds(self, field: str) -> float | None:
        """Return a time that the browser has measured, or None if it makes no sense, so that it costs no move."""
        try:
            seconds = float(self.text(field))
        except ValueError:
            return None
        return seconds if 0 <= seconds < math.inf else None

    def flag(self, field: str) -> bool:
        return self.text(field).lower() == "true"


def _endpoint(answer: Callable[[Call], Reply | Response], refusal: Reply) -> Callable[[Request], Awaitable[Response]]:
    """Make a route that any site may call, which is safe as no cookie counts. `refusal` has an error's fields."""

    def respond(call: Call) -> Response:
        try:
            if call.lab.settings.is_debugging and not is_local(call.request.scope):
                raise ForbiddenError("With --lab-debug the server sends the answers, so it serves only its own machine")
            result = answer(call)
        except PlaybenchError as error:
            result = refusal | {"error": True, "errmsg": str(error)}
            if isinstance(error, UnknownPlayerError):
                result["unknownPlayer"] = True
        except OperationalError as error:
            _log.warning("The database is not answering: %s", error.orig)
            result = refusal | {"error": True, "errmsg": "The server cannot reach its database. Please try again"}
        response = result if isinstance(result, Response) else reply(result)
        response.headers.update(_ANY_ORIGIN)
        return response

    async def serve(request: Request) -> Response:
        if request.method == "OPTIONS":
            return Response(status_code=204, headers=_PREFLIGHT)
        return await run_in_threadpool(respond, Call(request, await request.body()))

    return serve


# Routes


F = TypeVar("F", bound=Callable[[Call], Reply | Response])


def _route(method: str, *paths: str, **refusal: object) -> Callable[[F], F]:
    def add(answer: F) -> F:
        for path in paths:
            client_router.add_route(
                f"/{path}", _endpoint(answer, refusal), [method, "OPTIONS"], include_in_schema=False
            )
        return answer

    return add


@_route("POST", f"{_GAME}/move")
def move(call: Call) -> Reply:
    def bucket() -> int:
        corner = call.whole("bx"), call.whole("by")
        return given if (given := call.whole("bid")) >= 0 else CORNERS.index(corner) if corner in CORNERS else -1

    return _with_code(lambda: _attempt(call, bucket()))


@_route("POST", f"{_GAME}/pick")
def pick(call: Call) -> Reply:
    return _with_code(lambda: _attempt(call, None))


@_route("GET", f"{_GAME}/display")
def display(call: Call) -> Reply:
    return _with_code(lambda: call.lab.play.display(call.caller, call.name("episode")))


@_route("POST", f"{_GAME}/player", alreadyFinished=False)
def player(call: Call) -> Reply:
    call.request.app.state.limiter.check_rate(NEW_PLAYERS, remote_address(call.request.scope))
    key = call.name("study")
    plan = study.plan_with_key(call.lab.store.database, key) if key else call.name("exp")
    try:
        reply = call.lab.registration.player(call.caller, plan, is_local=is_local(call.request.scope))
    except FaultyPlanError:
        if key:  # it is there to hide the names of the plan and its lists
            raise InputError("This study has a fault, which its page on the researchers' desk shows") from None
        raise
    if assignment := call.name("assignmentId"):
        call.lab.allocation.note_assignment(call.lab.callers.identify(call.caller).player, assignment)
    return reply


@_route("POST", f"{_GAME}/newEpisode", f"{_GAME}/mostRecentEpisode", alreadyFinished=False, mustWait=False)
def new_episode(call: Call) -> Reply:
    if call.flag("activateBonus"):
        call.lab.play.activate_bonus(call.caller)
    if call.flag("giveUp"):
        call.lab.play.give_up(call.caller)
    return call.lab.play.new_episode(call.caller, is_ready=not call.flag("notReady"))


@_route("POST", f"{_GAME}/guess")
def guess(call: Call) -> Reply:
    return call.lab.play.guess(call.caller, call.name("episode"), call.text("data"), call.whole("confidence"))


@_route("POST", f"{_GAME}/giveUp")
def give_up(call: Call) -> Reply:
    return call.lab.play.give_up(call.caller)


@_route("POST", f"{_GAME}/activateBonus")
def activate_bonus(call: Call) -> Reply:
    return call.lab.play.activate_bonus(call.caller)


@_route("POST", f"{_GAME}/presence")
def presence(call: Call) -> Reply:
    return call.lab.play.presence(call.caller, call.flag("active"))


@_route("GET", f"{_GAME}/chatLines")
def chat_lines(call: Call) -> Reply:
    return _OK | {"lines": call.lab.chat.history(call.caller, max(0, call.whole("start")))}


@_route("POST", f"{_GAME}/chat")
def chat(call: Call) -> Reply:
    call.request.app.state.limiter.check_rate(CHAT, call.lab.callers.identify(call.caller).player.id)
    call.lab.chat.say(call.caller, call.text("text"), call.whole("cnt"))
    return _OK


@_route("POST", f"{_GAME}/consent")
def consent(call: Call) -> Reply:
    call.lab.registration.consent(call.caller)
    return _OK


@_route("POST", f"{_GAME}/decline")
def decline(call: Call) -> Reply:
    declining = call.lab.callers.identify(call.caller).player
    privacy.decline(call.lab, call.caller)
    return _ending(call, declining, Outcome.DECLINED)


@_route("GET", f"{_GAME}/returnAddress")
def return_address(call: Call) -> Reply:
    asking = call.lab.callers.identify(call.caller).player
    return _ending(call, asking, asking.outcome)


@_route("POST", f"{_GAME}/adviceShown")
def advice_shown(call: Call) -> Reply:
    call.lab.play.advice_shown(call.caller, call.name("episode"), call.whole("number"), call.seconds("ago") or 0.0)
    return _OK


@_route("GET", f"{_GAME}/colorMap")
def color_map(call: Call) -> Reply:
    return _materials(call).colors() | _OK


@_route("GET", f"{_GAME}/getVersion")
def version(call: Call) -> Response:
    return PlainTextResponse(PROTOCOL)


@_route("POST", "game-data/GameService/writeFile")
def write_file(call: Call) -> Reply:
    """Save a known player's survey. No other file can be written."""
    if call.text("dir") != "demographics" or not call.text("file").endswith(".csv"):
        raise ForbiddenError("Only demographics/PLAYER.csv can be written")
    call.lab.registration.save_survey(
        call.caller._replace(id=call.text("file").removesuffix(".csv")), call.text("data")
    )
    return _OK | {"byteCnt": len(call.text("data").encode())}


@_route("GET", "game-data/PregameService/getBookletSize")
def booklet_size(call: Call) -> Reply:
    """Return the number of pages of instructions.

    The Rule Game client never leaves a booklet of no pages. Our page has instructions of its own, and says so.
    """
    size = len(_materials(call).booklet(_bundle(call))) or int(not call.flag("mayBeEmpty"))
    return _OK | {"bookletSize": size, "goodnessScore": call.lab.registration.goodness(call.caller)}


@_route("GET", "game-data/PregameService/getPage")
def page(call: Call) -> Reply:
    return booklet_size(call) | {"value": _materials(call).page(_bundle(call), _allowed(call, call.text("name")))}


@_route("GET", "game-data/PregameService/getSurvey")
def survey(call: Call) -> Reply:
    _allowed(call, SURVEY)
    try:
        questions = _materials(call).survey(_bundle(call)).questions
    except InputError:  # its message may hold a path on the server
        raise InputError("The survey cannot be read") from None
    return _OK | {
        "questions": [
            question.to_json() for question in asked_at(call.lab.registration.goodness(call.caller), questions)
        ]
    }


@_route("GET", "game-data/PregameService/getFile")
def attachment(call: Call) -> Response:
    response = _image(lambda: _materials(call).attachment(_bundle(call), _allowed(call, call.text("name"))))
    if response.media_type == PDF:
        del response.headers["content-security-policy"]  # no browser shows a PDF in a sandbox
        response.headers["content-disposition"] = f"inline; filename*=UTF-8''{quote(Path(call.text('name')).name)}"
    return response


@_route("GET", "GetBookletPageServlet")
def booklet_page(call: Call) -> Response:
    return _image(lambda: _materials(call).booklet_page(_bundle(call), call.whole("pageNo")))


@_route("GET", "GetImageServlet")
def image(call: Call) -> Response:
    return _image(lambda: _materials(call).image(call.text("image")))


@_route("GET", "admin/getSvg.jsp")
def shape(call: Call) -> Response:
    return _image(lambda: _materials(call).shape(call.text("shape")))


def _ending(call: Call, person: Player, outcome: Outcome | None) -> Reply:
    code, address = study.ending_for(call.lab.store.database, person, outcome)
    reply = _OK | {"value": address}
    return reply | {"outcome": outcome.value, "platformCode": code} if outcome else reply


def _attempt(call: Call, bucket: int | None) -> Reply:
    piece = given if (given := call.whole("id")) >= 0 else (call.whole("x"), call.whole("y"))
    attempt = MoveRequest(call.whole("cnt"), piece, bucket, call.seconds("reaction"))
    return call.lab.play.move(call.caller, call.name("episode"), attempt)


def _with_code(answer: Callable[[], Reply]) -> Reply:
    """Call `answer`, and turn a refusal into a reply with a code and no board."""
    try:
        return answer()
    except (NoEpisodeError, ForbiddenError, InputError) as error:
        codes = {NoEpisodeError: Code.NO_SUCH_EPISODE, ForbiddenError: Code.OUT_OF_TURN}
        code = codes.get(type(error), Code.INVALID_ARGUMENTS)
        return {"code": int(code), "finishCode": 0, "error": code is Code.OUT_OF_TURN, "errmsg": str(error)}


def _materials(call: Call) -> Materials:
    return Materials(call.lab.catalogue.folder)


def _bundle(call: Call) -> str:
    return call.lab.store.trial_list(call.lab.callers.identify(call.caller).player.list_id).bundle


def _allowed(call: Call, name: str) -> str:
    """Return the name of a page or a file, if the player may see it yet."""
    if not player_status(call.lab.callers.identify(call.caller).player)["alreadyFinished"]:
        _materials(call).require_shown_before_play(_bundle(call), name)
    return name


def _image(find: Callable[[], ServedFile]) -> Response:
    """Serve an image. A drawing may have styles of its own, but nothing in it runs."""
    try:
        data, media_type = find()
    except PlaybenchError as error:
        return PlainTextResponse(str(error), 404)
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"
    headers = {"cache-control": "private, max-age=300", "content-security-policy": policy}
    return Response(data, media_type=media_type, headers=headers)
