"""What a study found."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from playbench.balance.evidence import Evidence
from playbench.balance.inference import Estimate
from playbench.core.errors import nearest
from playbench.sheets.writing import draft_of, require_writable

FORMAT = 1

Status = Literal["problem", "inconclusive", "fine", "note"]


@dataclass(frozen=True)
class Finding:
    """The answer to one question."""

    topic: str
    question: str
    status: Status
    """A "note" is neither good nor bad."""
    verdict: str
    bots: list[str]
    games: int
    advice: str = ""
    command: str = ""
    """The one that follows the advice."""
    method: str = ""
    details: dict[str, Any] = field(default_factory=dict)
    """The figures, as plain data."""
    _evidence: Sequence[Evidence] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "details", _plain(self.details))


@dataclass(frozen=True, repr=False)
class Report:
    """It prints as its verdicts, and a notebook displays its page."""

    command: str
    game: str
    players: int
    bots: list[str]
    """At each seat, wherever a question is not about bots."""
    seed: int
    rules: str
    """A fingerprint of the rules files and the workbook."""
    params: dict[str, Any]
    games: int
    """All that were played."""
    failed: int
    complete: bool
    """False if it was stopped before every question was answered."""
    compiled: bool
    elapsed_s: float
    notices: list[str]
    findings: list[Finding]
    best: dict[str, Any] | None = None
    """The values that `tune` found."""

    def __getitem__(self, topic: str) -> Finding:
        by_topic = {finding.topic: finding for finding in self.findings}
        if topic not in by_topic:
            raise KeyError(f"This report has no finding {topic!r}. {nearest(str(topic), by_topic)}")
        return by_topic[topic]

    def __contains__(self, topic: str) -> bool:
        return any(finding.topic == topic for finding in self.findings)

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints, as plain data."""
        data = {"format": FORMAT, **_public(self), "findings": [_public(finding) for finding in self.findings]}
        return {key: value for key, value in data.items() if key != "best" or self.command == "tune"}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to an .html file, or the data to a .json file."""
        from playbench.balance.page.layout import as_page

        file = destination(path)
        text = json.dumps(self.to_json(), indent=2) if file.suffix.lower() == ".json" else as_page(self)
        with draft_of(file) as draft:
            draft.write_text(text, encoding="utf-8", errors="replace")

    def __repr__(self) -> str:
        from playbench.balance.terminal import print_report
        from playbench.playtest.display import printout

        return printout(lambda console: print_report(console, self))

    def _repr_html_(self) -> str:
        from playbench.balance.page.layout import as_frame

        return as_frame(self)


def destination(path: str | os.PathLike[str]) -> Path:
    """`path`, if a report can be saved there."""
    return require_writable(path, "--out", ".html", ".json", ".htm")


def _public(record: Any) -> dict[str, Any]:
    return {one.name: getattr(record, one.name) for one in fields(record) if not one.name.startswith("_")}


def _plain(value: Any) -> Any:
    if isinstance(value, Estimate):
        return value.to_json()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.item() if hasattr(value, "item") else value
