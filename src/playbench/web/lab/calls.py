"""How the labs' client calls: with forms or query strings, and expecting errors as JSON with the status 200."""

import logging
import math
import re
from collections.abc import Awaitable, Callable
from typing import Final
from urllib.parse import parse_qsl

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from sqlalchemy.exc import OperationalError

from playbench.core.errors import InputError, PlaybenchError
from playbench.lab.callers import Caller, UnknownPlayerError
from playbench.lab.play.display import Reply
from playbench.lab.service import Lab
from playbench.server.errors import ForbiddenError
from playbench.web.origin import is_local
from playbench.web.visit import reply

_WHOLE: Final = re.compile(r"[+-]?[0-9]{1,9}")
_ANY_ORIGIN: Final = {"access-control-allow-origin": "*"}
_PREFLIGHT: Final = _ANY_ORIGIN | {
    "access-control-allow-methods": "GET, POST",
    "access-control-allow-headers": "authorization, content-type",
    "access-control-max-age": "7200",
}

_log = logging.getLogger("playbench.lab")


class Call:
    def __init__(self, request: Request, body: bytes) -> None:
        self.lab: Lab = request.app.state.lab
        self.request = request
        self._fields = dict(parse_qsl(b"&".join([request.scope["query_string"], body]).decode(errors="replace")))

    @property
    def caller(self) -> Caller:
        """A token comes as a bearer token; or as `token`, where no header can be sent."""
        scheme, _, bearer = self.request.headers.get("authorization", "").partition(" ")
        return Caller(self.name("playerId"), bearer.strip() if scheme.lower() == "bearer" else self.text("token"))

    def text(self, field: str) -> str:
        return self._fields.get(field, "")

    def name(self, field: str) -> str:
        """The client spells out what it lacks."""
        return "" if (text := self.text(field).strip()) == "null" else text

    def whole(self, field: str) -> int:
        """-1 if it is absent."""
        if not (text := self.name(field)) or text == "undefined":
            return -1
        if not _WHOLE.fullmatch(text):
            raise InputError(f"{field} must be a whole number")
        return int(text)

    def seconds(self, field: str) -> float | None:
        """A span that the browser has measured. One that makes no sense is dropped, and costs no move."""
        try:
            seconds = float(self.text(field))
        except ValueError:
            return None
        return seconds if 0 <= seconds < math.inf else None

    def flag(self, field: str) -> bool:
        return self.text(field).lower() == "true"


def endpoint(answer: Callable[[Call], Reply | Response], refusal: Reply) -> Callable[[Request], Awaitable[Response]]:
    """Any site may call it, which is safe as no cookie counts here. `refusal` has the fields of an error."""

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
