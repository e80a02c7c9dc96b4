"""A researcher's own HTML: the files that it uses, and what a participant would miss in it."""

import re
from collections.abc import Callable, Iterator
from html.parser import HTMLParser
from typing import Final
from urllib.parse import unquote

from playbench.server.errors import NotFoundError

_UNSEEN: Final = ("script", "style", "title", "iframe", "object")
_EMBEDDING: Final = ("iframe", "object", "embed")
_ELSEWHERE: Final = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)


class Page(HTMLParser):
    """It follows `authored` in `web/static/lab/sheet.js`."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.is_blank = True
        self._addresses: list[tuple[str, str]] = []
        self._within = ""
        self.feed(html.replace("<![", "<! ["))  # to a browser it begins a comment, but this parser may raise
        self.close()

    def files(self) -> set[str]:
        """Return the names of the files beside the page that it shows or links to."""
        return {_file_name(address) for _, address in self._addresses if not _ELSEWHERE.match(address)}

    def faults(self, fetch: Callable[[str], object]) -> Iterator[str]:
        """`fetch` finds a file beside the page."""
        for tag, address in self._addresses:
            if tag in _EMBEDDING:
                yield f'<{tag}> is left out. To include a PDF, put it beside the page and write <a href="NAME.pdf">.'
            elif _ELSEWHERE.match(address):
                if tag == "img" and not address.lower().startswith("data:"):
                    yield f"the picture {address} will not load from another host. Put it beside the page."
            elif name := _file_name(address):
                try:
                    fetch(name)
                except NotFoundError as error:
                    yield f"{address} will not load. {error}."

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("a", "img", *_EMBEDDING):
            self._addresses.append((tag, (dict(attrs).get("href" if tag == "a" else "src") or "").strip()))
        self.is_blank &= tag not in ("img", "svg")
        self._within = self._within or tag * (tag in _UNSEEN)

    def handle_endtag(self, tag: str) -> None:
        if tag == self._within:
            self._within = ""

    def handle_data(self, data: str) -> None:
        self.is_blank &= bool(self._within) or not data.strip()


def _file_name(address: str) -> str:
    return unquote(re.split("[?#]", address)[0])
