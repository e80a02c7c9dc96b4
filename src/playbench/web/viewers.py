"""An npm game's own page, for a frame. It is sandboxed even if opened alone, and can reach nothing but its files."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from playbench.server.errors import NotFoundError
from playbench.server.formats import media_type_of
from playbench.web.pages import templates
from playbench.web.visit import Visiting

viewer_router = APIRouter(prefix="/editions/{edition}", include_in_schema=False)

_SANDBOX = {
    "content-security-policy": "sandbox allow-scripts; default-src 'none'; script-src 'self' 'unsafe-eval'; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; media-src 'self' data:; "
    "frame-ancestors 'self'"
}


@viewer_router.get("/frame")
def frame(edition: str, request: Request, visit: Visiting) -> Response:
    if (viewer := visit.host.library.engine(edition).edition.viewer) is None:
        raise NotFoundError("This game has no viewer of its own.")
    return templates.TemplateResponse(request, "frame.html", {"viewer": viewer}, headers=_SANDBOX)


@viewer_router.get("/viewer/{name:path}")
def viewer_file(edition: str, name: str, visit: Visiting) -> Response:
    library = visit.host.library
    if library.engine(edition).edition.viewer is not None:
        folder = library.folder(edition) / "viewer"
        if file := {file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.is_file()}.get(
            name
        ):
            headers = _SANDBOX | {"cache-control": "max-age=31536000, immutable"}
            return FileResponse(file, headers=headers, media_type=media_type_of(file))
    raise NotFoundError("The viewer has no such file.")
