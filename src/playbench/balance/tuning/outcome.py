"""What came of a tuning, in words and charts."""

from collections.abc import Iterator

from playbench.balance.evidence import Chart, Evidence, Grid, Line, TableCell, Whisker
from playbench.balance.findings import Finding, Status
from playbench.balance.phrases import listed, mean_figure, percent, sentences
from playbench.balance.tuning.knobs import Knob
from playbench.balance.tuning.race import Candidate, Race
from playbench.core.serialize import label
from playbench.workers.tally import Tally

_MOST_ROWS = 41


def outcome(race: Race, knobs: list[Knob], best: Candidate, fresh: Tally) -> Finding:
    """`fresh` has the best candidate's games on other seeds."""
    target, tried = race.target, list(race.candidates.values())
    question = f"Which {listed(knob.name for knob in knobs)} {'bring' if knobs[1:] else 'brings'} {target.aim}?"
    faulty = [one for one in tried if one.fault]
    faults = faulty and f"{len(faulty)} of the {len(tried)} tried do not work, such as {faulty[0]}: {faulty[0].fault}"
    bots = list(dict.fromkeys(bot.label for bot in race.study.job.bots))
    if not fresh.finished or not target.measures(fresh):
        return Finding("tuning", question, "problem", sentences("None was found.", faults), bots, race.study.games)
    miss = target.miss(fresh)
    is_met = miss.is_within(target.slack) or (not target.slack and miss.low <= 0)
    status: Status = "fine" if is_met else "problem" if miss.low > target.slack else "inconclusive"
    ends = [knob.name for knob in knobs if knob.can_go_beyond(best.values[knob.name], race.study.job)]
    idle = _is_all_the_same(tried) and f"{listed(knob.name for knob in knobs)} made no difference at all."
    near = f"within {target.slack_in_words()} of the target"
    return Finding(
        "tuning",
        question,
        status,
        sentences(
            idle,
            f"The best is {best}. With that, on fresh seeds, {target.in_words(fresh)}.",
            {
                "fine": f"That is {near}.",
                "problem": f"That is not {near}.",
                "inconclusive": f"It may or may not be {near}.",
            }[status],
            faults,
        ),
        bots=bots,
        games=race.study.games,
        advice={
            "fine": "",
            "problem": f"Widen the range of {listed(ends)}." if ends and not idle else "Vary another parameter.",
            "inconclusive": race.study.budget.advice,
        }[status],
        method=sentences(
            knobs[1:] and "Optuna proposes the values, and learns from each trial where to look next.",
            "The candidates play the same seeds, in rounds of doubling length, and those that are surely further from "
            "the target drop out. The winner was picked partly for its luck, so it plays again on fresh seeds, and the "
            "verdict rests on those games alone.",
        ),
        details={
            "confirmation": {"miss": miss, "measures": target.measures(fresh)},
            "candidates": [
                {"values": one.values, "fault": one.fault, "measures": {} if one.fault else target.measures(one.tally)}
                for one in tried
            ],
        },
        _evidence=[*_charts(race, knobs, best), *target.evidence(fresh), _grid(race, knobs, best)],
    )


def _is_all_the_same(tried: list[Candidate]) -> bool:
    misses = {(one.ledger.played, one.miss.value) for one in tried if one.miss.games}
    return len(misses) == len({games for games, _ in misses}) < sum(bool(one.miss.games) for one in tried) - 1


def _charts(race: Race, knobs: list[Knob], best: Candidate) -> Iterator[Evidence]:
    target, sound = race.target, [one for one in race.candidates.values() if one.miss.games]
    for knob in (knob for knob in knobs if knob.is_numeric):
        at, shares = best.values[knob.name], "y" * target.is_share
        if knobs[1:]:
            nearest = {one.values[knob.name]: one.miss.value for one in sorted(sound, key=lambda one: -one.miss.value)}
            dots = Line("", nearest, style="dots")
            yield Chart(f"The best trial at each {knob.name}", knob.name, "Off the target by", [dots], shares, at)
            continue
        by_value = {one.values[knob.name]: one for one in sorted(sound, key=lambda one: one.values[knob.name])}
        measures = {value: target.measures(one.tally) for value, one in by_value.items()}
        lines = [Line.through(name, {value: each[name] for value, each in measures.items()}) for name in measures[at]]
        level = Line("Target", {value: target.level(one.tally) for value, one in by_value.items()}, style="dashed")
        yield Chart(f"{target.label} by {knob.name}", knob.name, target.label, [*lines, level], shares, at)


def _grid(race: Race, knobs: list[Knob], best: Candidate) -> Grid:
    target, [first, *others] = race.target, knobs
    shown = sorted((one for one in race.candidates.values() if one.miss.games), key=lambda one: one.miss.value)
    shown = shown[: _MOST_ROWS // 4 if others else _MOST_ROWS]
    if first.is_numeric and not others:
        shown.sort(key=lambda one: one.values[first.name])
    names, form = (
        list(target.measures(best.tally)),
        (lambda share: percent(share.value)) if target.is_share else mean_figure,
    )
    rows: list[list[TableCell]] = [
        [
            *(label(value) for value in one.values.values()),
            *(form(measure) for measure in target.measures(one.tally).values()),
            Whisker(one.miss, target.slack),
            f"{one.ledger.played:,}",
            "best" * (one is best),
        ]
        for one in shown
    ]
    headings = [*(knob.name for knob in knobs), *names, "Off by", "Games", ""]
    return Grid("The best candidates" if others else "Candidates", headings, rows, words=len(knobs))
