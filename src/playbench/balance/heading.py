"""What stands at the top of a report, on its page and in the terminal alike."""

from __future__ import annotations

from typing import TYPE_CHECKING

from playbench.core.text import counted

if TYPE_CHECKING:
    from playbench.balance.findings import Finding, Report, Status


STATUS_WORDS: dict[Status, str] = {"problem": "Problem", "inconclusive": "Inconclusive", "fine": "Fine", "note": "Note"}


def ranked(report: Report) -> list[Finding]:
    """The problems first."""
    return sorted(report.findings, key=lambda finding: list(STATUS_WORDS).index(finding.status))


def headline(report: Report) -> str:
    problems, unsure = (sum(one.status == status for one in report.findings) for status in ("problem", "inconclusive"))
    if not report.complete:
        return "It was stopped early, so some questions have no answer."
    found = f"{counted(problems, 'problem')} found" if problems else "No problems found"
    return f"{found}, and {counted(unsure, 'question')} left open." if unsure else f"{found}."


def particulars(report: Report) -> str:
    names = list(dict.fromkeys(report.bots))
    bots = f" with the bot{'s' * (len(names) > 1)} {', '.join(names)}" * (report.command != "tournament")
    return f"{counted(report.games, 'game')}{bots}, seed {report.seed}, {report.elapsed_s:.0f} s"


TITLES = {"report": "Balance report", "tournament": "Tournament", "compare": "Comparison", "tune": "Tuning"}
