"""What a study found."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from playbench.balance.evidence import Evidence
from playbench.balance.render import TITLES, as_frame, as_page, print_report
from playbench.balance.stats import Estimate
from playbench.core.errors import nearest
from playbench.outputs import OutputKind, PathLike, require_file_name, require_replaceable, write_file
from playbench.terminal import capture

FORMAT = 1

Status = Literal["problem", "inconclusive", "fine", "note"]


@dataclass(frozen=True)
class Finding:
    """The answer to one question."""

    topic: str
    """The question's short name, as `--only` takes it."""
    question: str
    """The question in words."""
    status: Status
    """A "note" is neither good nor bad."""
    verdict: str
    """The answer in words."""
    bots: list[str]
    """The bots that played for it."""
    games: int
    """How many games were played for it."""
    advice: str = ""
    """What to change, if anything."""
    command: str = ""
    """The command that follows the advice."""
    method: str = ""
    """How the answer was found."""
    details: dict[str, Any] = field(default_factory=dict)
    """The figures, as plain data."""
    _evidence: Sequence[Evidence] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "details", _plain(self.details))


@dataclass(frozen=True, repr=False)
class Report:
    """What `report`, `tournament`, `compare` or `tune` found.

    A report prints as its verdicts, and a notebook displays its page.
    """

    command: str
    """Which of the four made it."""
    game: str
    """The game's name."""
    players: int
    """The usual number of players in its experiments."""
    bots: list[str]
    """The bot at each seat, wherever a question is not about bots."""
    seed: int
    """The seed that all its games derive from."""
    rules: str
    """A fingerprint of the rules files and the workbook."""
    params: dict[str, Any]
    """The parameters, and the cells and arguments that were changed."""
    games: int
    """How many were played in all."""
    failed: int
    """How many of those crashed or were cut off."""
    complete: bool
    """False if it was stopped before every question was answered."""
    compiled: bool
    """Whether the games were played natively."""
    elapsed_s: float
    """The seconds that it took, with compiling and learning."""
    notices: list[str]
    """The warnings that the command printed."""
    findings: list[Finding]
    """The answer to each question that was asked."""
    best: dict[str, Any] | None = None
    """The values that `tune` found."""

    def __getitem__(self, topic: str) -> Finding:
        """Return the finding on a topic, as in `report["seats"]`."""
        by_topic = {finding.topic: finding for finding in self.findings}
        if topic not in by_topic:
            raise KeyError(f"This report has no finding {topic!r}. {nearest(str(topic), by_topic)}")
        return by_topic[topic]

    def __contains__(self, topic: str) -> bool:
        """Return whether there is a finding on a topic, as in `"seats" in report`."""
        return any(finding.topic == topic for finding in self.findings)

    def to_json(self) -> dict[str, Any]:
        """Return what `--json` prints, as plain data."""
        data = {"format": FORMAT, **_public(self), "findings": [_public(finding) for finding in self.findings]}
        return {key: value for key, value in data.items() if key != "best" or self.command == "tune"}

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the page to an .html file, or the data to a .json file.

        It replaces an earlier report of the same command. Any other file is refused, unless you say `overwrite=True`.
        """
        file = destination(path, self.command, overwrite)
        write_file(file, json.dumps(self.to_json(), indent=2) if file.suffix.lower() == ".json" else as_page(self))

    def __repr__(self) -> str:
        return capture(lambda console: print_report(console, self))

    def _repr_html_(self) -> str:
        return as_frame(self)


def destination(path: PathLike, command: str, overwrite: bool) -> Path:
    """Return `path`, if a report of `command` can be saved there."""
    file = require_file_name(path, "--out", ".html", ".json", ".htm")
    data = rf'\{{\s*"format": \d+,\s*"command": "{command}",\s*"game": '
    page = rf'\s*<!doctype html>(?s:.*)</style>\n</head>\n<body>\n<header>\n  <p class="kicker">{TITLES[command]}</p>'
    require_replaceable(file, OutputKind(f"an output of `playbench {command}`", f"{data}|{page}"), overwrite)
    return file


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
