"""What a browser fetches beside the game: colours, drawings, and the researcher's own pages."""

import re
from collections.abc import Callable, Iterator
from html.parser import HTMLParser
from pathlib import Path
from typing import Final, NamedTuple
from urllib.parse import unquote

from playbench.core.errors import InputError
from playbench.core.picture import Picture
from playbench.games.hidden_rules.drawing import COLORS, OUTLINES, draw_look
from playbench.hidden_rules.boards.images import PREFIX, parse_composite
from playbench.hidden_rules.files import MAX_DATA_BYTES, DataFolder, is_file, is_folder, read_rows, whole_number
from playbench.lab.plans.catalogue import DEMO
from playbench.lab.surveys.fields import SURVEY, as_list
from playbench.lab.surveys.reader import Survey, read_survey
from playbench.server.errors import ForbiddenError, NotFoundError
from playbench.server.text import media_type_of
from playbench.sheets.decoding import read_text

PDF: Final = "application/pdf"

_SVG: Final = "image/svg+xml"
_PAGE_TYPES: Final = (".png", ".jpg", ".jpeg")
_HOW_TO_PLAY: Final = Path(__file__).with_name("how-to-play.svg")
_BEFORE_PLAY: Final = re.compile(r"consent[\w.-]*|instructions[\w.-]*(/\w[\w. -]*)?", re.IGNORECASE)
_ATTACHMENT_TYPES: Final = {
    **{f".{kind}": f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp")},
    ".jpg": "image/jpeg",
    ".svg": _SVG,
    ".pdf": PDF,
}
_FACE: Final = '<g fill="none" stroke="#000" stroke-width=".1" stroke-linecap="round"><circle r=".9" fill="{}"/>'
_DRAWINGS: Final = {
    **{name.lower(): f'<path d="{path}" fill="currentColor"/>' for name, path in OUTLINES.items()},
    "bucket": '<path d="M-.7-.35H.7L.52.9H-.52ZM-.6-.35Q0-1.4.6-.35" fill="none" stroke="#000" stroke-width=".08"/>',
    "happy": _FACE.format("#8fd694") + '<path d="M-.3-.35v.15M.3-.35v.15M-.45.25Q0 .75.45.25"/></g>',
    "unhappy": _FACE.format("#f2a09b") + '<path d="M-.3-.35v.15M.3-.35v.15M-.4.5Q0 .05.4.5"/></g>',
}
"""Default drawings, for a folder that lacks its own."""

_HIDDEN_TAGS: Final = ("script", "style", "title", "iframe", "object")
_EMBED_TAGS: Final = ("iframe", "object", "embed")
_EXTERNAL_URL: Final = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)


class ServedFile(NamedTuple):
    """A file to serve."""

    data: bytes
    media_type: str


class Materials:
    """Reads the files that browsers ask for.

    Names come from strangers, so each stays within its own subfolder, and tables of image properties are never served.
    """

    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder

    def colors(self) -> dict[str, list[int]]:
        if not is_file(file := self._folder.path("colors", "colors.csv")):
            return {name: list(bytes.fromhex(color[1:])) for name, color in COLORS.items()}
        colors: dict[str, list[int]] = {}
        for line, (name, *cells) in read_rows(file):
            levels = [level for cell in cells[:3] if (level := whole_number(cell)) is not None and 0 <= level <= 255]
            if len(levels) < 3 or not name:
                raise InputError(
                    f"colors/colors.csv, line {line}: write a name, and red, green and blue from 0 to 255."
                )
            if colors.setdefault(name.upper(), levels) != levels:
                raise InputError(f"colors/colors.csv, line {line}: {name} has an earlier line, with another color.")
        return colors

    def shape(self, name: str) -> ServedFile:
        if file := _within(self._folder.root / "shapes", f"{name.lower()}.svg"):
            return _image(file)
        if drawing := _DRAWINGS.get(name.lower()):
            return ServedFile(
                f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-1 -1 2 2">{drawing}</svg>'.encode(), _SVG
            )
        raise NotFoundError("There is no such image")

    def image(self, key: str) -> ServedFile:
        if key.startswith(PREFIX):
            return _composite(key)
        file = _within(self._folder.root / "shapes", key) or _within(self._folder.root / "shapes", f"{key}.svg")
        return _image(file) if file else self.shape(key)

    def page(self, bundle: str, name: str) -> str:
        if (file := _within(self._bundle(bundle), name)) is None:
            raise NotFoundError(f"There is no page {name[:100]}")
        try:
            return as_list(read_text(file, MAX_DATA_BYTES)) if name == SURVEY else read_text(file, MAX_DATA_BYTES)
        except InputError:
            raise NotFoundError(f"The page {name} cannot be read as text") from None

    def attachment(self, bundle: str, name: str) -> ServedFile:
        """Return a picture that a page shows, or a PDF that it links to."""
        if (media_type := _ATTACHMENT_TYPES.get(Path(name).suffix.lower())) is None:
            raise NotFoundError(f"Only files that end in {', '.join(_ATTACHMENT_TYPES)} are served beside a page")
        if (file := _within(self._bundle(bundle), name)) is None or name.startswith("/"):
            raise NotFoundError(f"The page's folder has no file {name[:100]}")
        return ServedFile(file.read_bytes(), media_type)

    def require_shown_before_play(self, bundle: str, name: str) -> None:
        """Refuse all but the consent form, the files that it uses, and instructions.

        The debriefing, the survey and their pictures may tell what the study is about.
        """
        if not _BEFORE_PLAY.fullmatch(name) and name not in PageParser(self.page(bundle, "consent.html")).files():
            raise ForbiddenError("Until the game is over, only the consent form and the instructions are shown")

    def survey(self, bundle: str) -> Survey:
        """Return the survey, which has no questions if its file is absent or blank."""
        file = _within(self._bundle(bundle), SURVEY)
        text = read_text(file, MAX_DATA_BYTES) if file else ""
        return read_survey(text if text.strip() else "[]")

    def booklet(self, bundle: str) -> list[Path]:
        """Return the pictures of the instructions, sorted by the first number in their names."""
        files = (file for file in self._bundle(bundle).glob("instructions/*") if file.suffix.lower() in _PAGE_TYPES)
        numbered = [(int(number[0]), file) for file in files if (number := re.search("[0-9]+", file.name))]
        return [file for _, file in sorted(numbered) if not file.name.startswith(".")]

    def unused_instructions(self, bundle: str) -> list[Path]:
        """Return the files in `instructions/` that are not in the booklet, and are not the source of a page that is."""
        stems = {page.stem for page in self.booklet(bundle)}
        files = sorted(self._bundle(bundle).glob("instructions/[!.]*"))
        return [file for file in files if file.suffix.lower() in _ATTACHMENT_TYPES and file.stem not in stems]

    def booklet_page(self, bundle: str, number: int) -> ServedFile:
        """Return a picture of the instructions, or a default one, since the Rule Game client needs at least one."""
        if not 0 <= number < len(pages := self.booklet(bundle) or [_HOW_TO_PLAY]):
            raise NotFoundError(f"The booklet has no page {number}")
        return _image(pages[number])

    def _bundle(self, name: str) -> Path:
        """Return a bundle's folder, or the demo's if the data folder has no `pregame/` at all."""
        if not is_folder(self._folder.root / "pregame"):
            return DEMO / "pregame" / "default"
        if not is_folder(path := self._folder.path("pregame", name)):
            raise NotFoundError(f"There is no folder pregame/{name}")
        return path


def _within(folder: Path, name: str) -> Path | None:
    try:
        file = DataFolder(folder, is_confined=True).path("", name)
    except InputError:
        return None
    return file if is_file(file) else None


def _image(file: Path) -> ServedFile:
    media_type = media_type_of(file)
    if not media_type.startswith("image/"):
        raise NotFoundError("There is no such image")
    return ServedFile(file.read_bytes(), media_type)


def _composite(key: str) -> ServedFile:
    if (composite := parse_composite(key)).is_family:
        raise NotFoundError("There is no such image")
    picture = Picture(100, 100, background="none")
    with picture.group(50, 50, scale=50):
        draw_look(picture, composite.look())
    return ServedFile(picture.svg().encode(), _SVG)


class PageParser(HTMLParser):
    """A parser that finds the files and faults in a researcher's HTML.

    It mirrors `sanitize` in `web/static/lab/pages.js`.
    """

    def __init__(self, html: str) -> None:
        super().__init__()
        self.is_blank = True
        self._addresses: list[tuple[str, str]] = []
        self._within = ""
        self.feed(html.replace("<![", "<! ["))  # to a browser it begins a comment, but this parser may raise
        self.close()

    def files(self) -> set[str]:
        """Return the names of the files beside the page that it shows or links to."""
        return {_file_name(address) for _, address in self._addresses if not _EXTERNAL_URL.match(address)}

    def faults(self, fetch: Callable[[str], object]) -> Iterator[str]:
        """Yield what a participant would miss on the page. `fetch` finds a file beside it."""
        for tag, address in self._addresses:
            if tag in _EMBED_TAGS:
                yield f'<{tag}> is left out. To include a PDF, put it beside the page and write <a href="NAME.pdf">.'
            elif _EXTERNAL_URL.match(address):
                if tag == "img" and not address.lower().startswith("data:"):
                    yield f"the picture {address} will not load from another host. Put it beside the page."
            elif name := _file_name(address):
                try:
                    fetch(name)
                except NotFoundError as error:
                    yield f"{address} will not load. {error}."

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("a", "img", *_EMBED_TAGS):
            self._addresses.append((tag, (dict(attrs).get("href" if tag == "a" else "src") or "").strip()))
        self.is_blank &= tag not in ("img", "svg")
        self._within = self._within or tag * (tag in _HIDDEN_TAGS)

    def handle_endtag(self, tag: str) -> None:
        if tag == self._within:
            self._within = ""

    def handle_data(self, data: str) -> None:
        self.is_blank &= bool(self._within) or not data.strip()


def _file_name(address: str) -> str:
    return unquote(re.split("[?#]", address)[0])
