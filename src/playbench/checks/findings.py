"""What `check` found."""

from dataclasses import asdict, dataclass, field
from typing import Any

from playbench.loader.failures import format_place

RANDOM_PLAY = "random play"
GLOBALS = "globals"
SAME_SEED = "same seed, same game"
SET_ORDER = "set order"
REPLAY = "replay equals direct play"
DRAWING = "drawing"
SECRETS = "secrets"

CHECKS = (RANDOM_PLAY, GLOBALS, SAME_SEED, SET_ORDER, REPLAY, DRAWING, SECRETS)


@dataclass(frozen=True)
class Finding:
    """A fault that a check found, and how to repair it."""

    check: str
    """The name of the check that found it."""
    problem: str
    """What is wrong."""
    repair: str
    """What to change."""
    place: str = ""
    """The file and line at fault, if they are known."""
    is_warning: bool = False
    """A warning is something that the designer may have meant. It does not fail the check."""

    def __str__(self) -> str:
        return f"{self.place}: " * bool(self.place) + f"{self.problem} {self.repair}".strip()


@dataclass(frozen=True)
class SlowLine:
    """A line of the rules that slows them down."""

    file: str
    """The file that has the line."""
    line: int
    """The line's number."""
    source: str
    """The line's text."""
    problem: str
    """Why the line is slow."""
    repair: str
    """What to write instead."""
    share: float | None = None
    """Its share of plain play among `bot`s, with the lines `also`. None if games fall back to Python there."""
    bot: str = ""
    """The bot that was playing when the line was measured."""
    also: list[int] = field(default_factory=list)
    """The other lines of the file that have the same problem."""


@dataclass(frozen=True)
class Speed:
    """How fast a game plays on one core, and the lines that hold it back."""

    bot: str
    """The bot that played."""
    games_per_s: float
    """Games a second in plain Python."""
    compiled_games_per_s: float | None
    """Games a second when compiled, or None if the game does not compile."""
    refusal: str
    """Why the game does not compile, if it does not."""
    lines: list[SlowLine]
    """The most costly first."""


@dataclass(frozen=True, repr=False)
class Checkup:
    """The outcome of `check`. It prints as the command does."""

    game: str
    """The name of the game."""
    outcomes: dict[str, str]
    """For each check: "passed", "failed", or "skipped" because an earlier failure would confuse it."""
    findings: list[Finding]
    """The faults and warnings that the checks found."""
    public: list[str]
    """The plain attributes, which every seat sees."""
    speed: Speed | None = None
    """None unless it was asked for, and random play passed."""

    @property
    def ok(self) -> bool:
        """Whether no check failed."""
        return "failed" not in self.outcomes.values()

    def to_json(self) -> dict[str, Any]:
        """Return what `check --json` prints, as plain data."""
        return {"format": 1, "ok": self.ok, **asdict(self)}

    def lines(self) -> list[tuple[str, str]]:
        """Return the report as pairs of a tone ("passed", "failed", "skipped", "warning" or "") and a line."""
        lines = []
        for name, outcome in self.outcomes.items():
            lines.append((outcome, f"{outcome:8} {name}"))
            for finding in (finding for finding in self.findings if finding.check == name):
                place = f"{finding.place}: " if finding.place else ""
                problem = f"{'Warning: ' * finding.is_warning}{place}{finding.problem}"
                lines += [("warning" if finding.is_warning else "", f"{'':9}{line}") for line in problem.splitlines()]
                lines += [("", f"{'':9}-> {finding.repair}")] * bool(finding.repair)
        if self.public:
            lines.append(("", f"\nEvery seat sees: {', '.join(self.public)}."))
        return lines + (_speed_lines(self.speed) if self.speed else [])

    def __repr__(self) -> str:
        return "\n".join(line for _, line in self.lines())


def _speed_lines(speed: Speed) -> list[tuple[str, str]]:
    compiled = speed.compiled_games_per_s
    pace = f"{_format_rate(speed.games_per_s)} games a second plain" + (
        f", {_format_rate(compiled)} compiled" if compiled else ""
    )
    lines = [("", f"\nOn one core, with the bot {speed.bot!r}: {pace}.")]
    if speed.refusal:
        lines.append(("warning", f"It does not compile: {speed.refusal}"))
    elif not speed.lines:
        lines.append(("passed", "No line stands out as slow."))
    for slow in speed.lines:
        also = f" (and {', '.join(map(str, slow.also))})" if slow.also else ""
        bot = f", with the bot {slow.bot!r}" if slow.bot not in ("", speed.bot) else ""
        share = "plain" if slow.share is None else f"{slow.share:.0%}"
        lines.append(("warning", f"{share:8} {format_place(slow.file, slow.line)}{also}{bot}: {slow.source}"))
        lines += [("", f"{'':9}{slow.problem}"), ("", f"{'':9}-> {slow.repair}")]
    return lines


def _format_rate(rate: float) -> str:
    return f"{float(f'{rate:.2g}'):,.10g}"
