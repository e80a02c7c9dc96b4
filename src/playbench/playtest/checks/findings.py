"""What `check` found."""

from dataclasses import asdict, dataclass
from typing import Any

RANDOM_PLAY = "random play"
GLOBALS = "globals"
SAME_SEED = "same seed, same game"
SET_ORDER = "set order"
REPLAY = "replay equals direct play"
SECRETS = "secrets"

CHECKS = (RANDOM_PLAY, GLOBALS, SAME_SEED, SET_ORDER, REPLAY, SECRETS)


@dataclass(frozen=True)
class Finding:
    check: str
    problem: str
    repair: str
    place: str = ""
    is_warning: bool = False
    """A warning is something that the designer may have meant. It does not fail the check."""


@dataclass(frozen=True, repr=False)
class Checkup:
    """The outcome of `check`. It prints as the command does."""

    game: str
    outcomes: dict[str, str]
    """For each check: "passed", "failed", or "skipped" because an earlier failure would confuse it."""
    findings: list[Finding]
    public: list[str]
    """The plain attributes, which every seat sees."""

    @property
    def ok(self) -> bool:
        return "failed" not in self.outcomes.values()

    def to_json(self) -> dict[str, Any]:
        return {"format": 1, "ok": self.ok, **asdict(self)}

    def lines(self) -> list[tuple[str, str]]:
        """The report as pairs of a tone ("passed", "failed", "skipped", "warning" or "") and a line."""
        lines = []
        for name, outcome in self.outcomes.items():
            lines.append((outcome, f"{outcome:8} {name}"))
            for finding in (finding for finding in self.findings if finding.check == name):
                place = f"{finding.place}: " if finding.place else ""
                problem = f"{'Warning: ' * finding.is_warning}{place}{finding.problem}"
                lines += [("warning" if finding.is_warning else "", f"{'':9}{line}") for line in problem.splitlines()]
                lines.append(("", f"{'':9}-> {finding.repair}"))
        if self.public:
            lines.append(("", f"\nEvery seat sees: {', '.join(self.public)}."))
        return lines

    def __repr__(self) -> str:
        return "\n".join(line for _, line in self.lines())
