"""A MkDocs hook that fills in the site's menu from the folders' index pages, so that each list is written once."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

LINK = re.compile(r"\]\(((?:[\w-]+/)?[\w-]+\.md)[#)]")
"""A link to a page in the same folder, or in one just below it."""


def on_config(config: Any) -> None:
    docs = Path(config.docs_dir)
    for section in config.nav:
        for title, pages in section.items():
            if isinstance(pages, list):
                section[title] = [entry for page in pages for entry in entries(docs, docs / page)]


def entries(docs: Path, page: Path) -> Iterator[str | dict[str, Any]]:
    """Yield the menu's entry for `page`. After an index, also yield those of the pages that it lists."""
    yield page.relative_to(docs).as_posix()
    if page.name != "index.md":
        return
    for path in dict.fromkeys(LINK.findall(page.read_text(encoding="utf-8"))):
        listed = page.parent / path
        if path.endswith("/index.md"):
            title = listed.read_text(encoding="utf-8").splitlines()[0].removeprefix("# ")
            yield {title: list(entries(docs, listed))}
        elif listed.parent == page.parent:
            yield from entries(docs, listed)
