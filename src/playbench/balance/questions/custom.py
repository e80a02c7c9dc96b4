"""The questions that a game adds with `report_section`."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from playbench.balance.baseline import Baseline
from playbench.balance.evidence import Chart, ChartLine, Evidence, figure, sentences
from playbench.balance.findings import Finding
from playbench.balance.players import is_random
from playbench.core.declarations import Section, summary_of
from playbench.core.errors import RulesError
from playbench.core.serialize import label, to_plain
from playbench.loader.failures import failure_of
from playbench.loader.job import Bots, parse_bots, player_count, require_whole
from playbench.playtest.result import Result, summarize
from playbench.playtest.runner import GivenUpError
from playbench.terminal import TextTable
from playbench.workers.batch import BatchOptions


def question_of(function: Callable[..., Any]) -> str:
    return summary_of(function) or function.__name__.replace("_", " ").capitalize()


def ask(baseline: Baseline, topic: str, function: Callable[..., Any], may_decline: bool) -> Finding | None:
    """Run one of the game's own sections. One that replaces a question of ours `may_decline` by returning None."""
    study = baseline.study
    played_by: dict[str, None] = {}
    before = study.games
    written = baseline.choice and [bot for bot in baseline.entrants[:1] if not is_random(bot)]
    usual = written or study.job.bots[:1]

    def run(
        games: int, *, bots: Bots = None, players: int | None = None, params: Mapping[str, Any] | None = None
    ) -> Result:
        require_whole("games", games, minimum=1)
        job = study.job.with_changes(params or {})
        specs = [job.bot_spec(bot) for bot in parse_bots(bots)] or usual
        count = player_count(job.source, players or (job.players if len(specs) == 1 else None), len(specs))
        job = job.with_bots(specs * (count // len(specs)))
        played_by.update(dict.fromkeys(spec.label for spec in specs))
        [results] = study.play([job], range(min(games, study.budget.games or games)), BatchOptions())
        return summarize(job, results.tally, job.fingerprint())

    try:
        section = function(run)
        if section is None and may_decline:
            return None
        if not isinstance(section, Section):
            raise RulesError(f"It must return a Section, not {section!r}.")._blame_on(function)
        details = to_plain({"table": section.table, "curves": section.curves}, 0)
        evidence = _evidence(section)
    except GivenUpError:
        raise
    except Exception as error:  # a slip here must not cost the rest of the report
        failure = failure_of(error)
        verdict = sentences(f"This section failed{' at ' * bool(failure.place)}{failure.place}.", failure.message)
        section, details, evidence = Section(verdict, is_problem=True), {}, []
    return Finding(
        topic,
        question_of(function),
        "problem" if section.is_problem else "note",
        str(section.verdict),
        bots=list(played_by),
        games=study.games - before,
        details=details,
        _evidence=evidence,
    )


def _evidence(section: Section) -> list[Evidence]:
    headings = list(dict.fromkeys(heading for row in section.table for heading in row))
    rows = [[_cell(row.get(heading)) for heading in headings] for row in section.table]
    lines = [
        ChartLine(str(name), {float(x): float(y) for x, y in curve.items()}) for name, curve in section.curves.items()
    ]
    evidence: list[Evidence] = [Chart("", section.x_label, section.y_label, lines)] if lines else []
    return [*evidence, TextTable(list(map(str, headings)), rows)] if rows else evidence


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else figure(value)
    return "" if value is None else label(value)
