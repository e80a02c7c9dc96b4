"""Which cards or options are too strong, too weak or never chosen?"""

import statistics
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from playbench.balance.baseline import Baseline, DecisionOption
from playbench.balance.evidence import (
    Whisker,
    figure,
    gap_span,
    list_in_words,
    percent,
    points,
    points_of,
    quote,
    sentences,
    share_of,
    signed_points,
)
from playbench.balance.findings import Finding, Status
from playbench.balance.stats import Estimate, benjamini_hochberg
from playbench.balance.study import Sample
from playbench.core.text import pluralize
from playbench.sheets.grid import Cell
from playbench.sheets.workbook import Workbook
from playbench.terminal import TableCell, TextTable

_LIMIT = 5
"""The number of tolerances by which an option may be worth more or less than the others."""

FAULTS = STRONG, WEAK, UNCHOSEN = "too strong", "too weak", "never chosen"
LOOKS_STRONG, OUTSHONE, PASSED_OVER = "only looks strong", "outshone", "passed over"
UNSURE, FINE = "inconclusive", "fine"

QUESTION = "Is a card or option too strong, too weak or never chosen?"

_PART, _ENOUGH_GAMES = 0.3, 5000
_MAX_OPTIONS = 60
_MIN_GAMES = 300


@dataclass(frozen=True)
class OptionTrial:
    """A test in which one player always takes an option, and then never does. Differences are in that player's wins."""

    option: DecisionOption
    worth: Estimate
    """Always, less never."""
    forcing: Estimate
    """Always, less as the bot likes."""
    banning: Estimate
    takers: Estimate
    """The wins of those who took it of their own accord."""
    lift: float
    """How far that is above the average player's."""
    uptake: float

    def verdict(self, limit: float, is_real: bool) -> str:
        worth = self.worth
        # Where both rules cost wins, the option is good at times and bad at others: a real decision.
        can_be_strong = self.option.is_dealt or self.forcing.value > -max(worth.value, limit) / 4
        can_be_weak = self.option.is_dealt or self.banning.high >= 0
        if is_real and worth.value > limit and can_be_strong:
            return STRONG
        if not self.uptake:
            return UNCHOSEN if is_real and worth.value < -limit / _LIMIT else PASSED_OVER
        if is_real and worth.value < -limit and can_be_weak:
            return WEAK
        if (worth.high > limit and can_be_strong) or (worth.low < -limit and can_be_weak):
            return UNSURE
        looks_strong = self.lift - (self.takers.value - self.takers.low) > limit and worth.high < self.lift / 2
        return LOOKS_STRONG if looks_strong else FINE


def ask(baseline: Baseline) -> Finding | None:
    study, option_survey = baseline.study, baseline.option_survey
    cost = 2 * study.cost(baseline.base_job)
    options = option_survey.testable[: min(_MAX_OPTIONS, max(2, study.budget.affords(_PART, cost * _MIN_GAMES)))]
    if not options:
        return None
    games = min(study.budget.size_or_skip(_PART, cost * len(options), _ENOUGH_GAMES), baseline.survey.games)
    jobs = [
        replace(baseline.base_job, rotate=True, steers=(one.steer(way),)) for one in options for way in (True, False)
    ]
    samples = baseline.play_steered(jobs, games)
    trials = [_measure(baseline, one, *samples[2 * at : 2 * at + 2]) for at, one in enumerate(options)]
    trials.sort(key=lambda trial: (-trial.worth.value, trial.option))
    limit = _LIMIT * study.tolerance
    verdicts = _verdicts(trials, limit)
    unchosen = [option for option in option_survey.testable if not option_survey.picks[option]]
    status, verdict, advice = _judge(baseline, verdicts, unchosen)
    untested = len(option_survey.testable) - len(options)
    playing = sorted({quote(option.decision) for option in option_survey.played})
    return Finding(
        "options",
        QUESTION,
        status,
        sentences(verdict, untested and f"There was no time for {pluralize(untested, 'rarer one')}."),
        bots=[baseline.bot.label],
        games=games * len(jobs) + baseline.survey.games,
        advice=advice,
        method=sentences(
            "Winners may hold a card without winning because of it, so each option is put to the test. One player, "
            "from each seat in turn, plays the same deals twice: always taking it, and never. Its worth is the "
            "difference in wins, over the games in which it was on offer. It is too strong if that is surely real "
            f"and over {points(limit)}, the shaded band, and always taking it costs little. It is too weak if it is as "
            "far below, and doing without it costs nothing. Benjamini and Hochberg's correction keeps false "
            "discoveries to 5% of those made.",
            playing
            and f"The cards of {list_in_words(playing)} are played from the hand, so the test is to be dealt them.",
            baseline.par_remark,
        ),
        details={
            "limit": limit,
            "options": [_as_json(trial, verdict) for trial, verdict in verdicts.items()],
            "never_chosen": [{"decision": option.decision, "option": option.name} for option in unchosen],
        },
        _evidence=[_text_table(name, verdicts, limit) for name in sorted({option.decision for option in options})],
    )


def _measure(baseline: Baseline, option: DecisionOption, forced: Sample, banned: Sample) -> OptionTrial:
    option_survey, seats, wins = baseline.option_survey, forced.seats_of(0), baseline.survey.wins
    offered = option_survey.offered(option)[
        seats
    ]  # the three games are the same until then, so this picks none unfairly
    always, never, unsteered = forced.wins_of(0) * offered, banned.wins_of(0) * offered, wins[seats] * offered
    takers = Estimate.share(wins[option_survey.taken(option) > 0])
    worth, forcing, banning = map(Estimate.gap, (always - never, always - unsteered, never - unsteered))
    lift, uptake = takers.value - float(np.nanmean(wins)), option_survey.picks[option] / option_survey.offers[option]
    return OptionTrial(option, worth, forcing, banning, takers, lift, uptake)


def _verdicts(trials: list[OptionTrial], limit: float) -> dict[OptionTrial, str]:
    """Return the verdict on each option, with Benjamini and Hochberg's correction.

    To insist on any option is to pass up one that is too strong, so beside such a one, none can be called weak.
    """
    real = benjamini_hochberg([trial.worth for trial in trials])
    verdicts = {trial: trial.verdict(limit, is_real) for trial, is_real in zip(trials, real, strict=True)}
    lopsided = {trial.option.decision for trial in trials if verdicts[trial] == STRONG and not trial.option.is_dealt}
    return {
        trial: OUTSHONE
        if trial.option.decision in lopsided and verdict in (WEAK, UNSURE) and trial.worth.value < 0
        else verdict
        for trial, verdict in verdicts.items()
    }


def _judge(
    baseline: Baseline, verdicts: dict[OptionTrial, str], unchosen: list[DecisionOption]
) -> tuple[Status, str, str]:
    strong, weak, look_strong, unsure = (
        [trial for trial, verdict in verdicts.items() if verdict == kind]
        for kind in (STRONG, WEAK, LOOKS_STRONG, UNSURE)
    )
    weak.reverse()
    overlooked = [trial.option for trial in strong if not trial.uptake]
    rightly_unchosen = [trial.option for trial, verdict in verdicts.items() if verdict == UNCHOSEN]
    habits = [option for option in unchosen if option not in overlooked + rightly_unchosen]
    faults = sentences(
        strong and _fault(strong, STRONG, "more"),
        overlooked and f"Yet the bot never chooses {list_in_words(overlooked, 'or')}.",
        weak and _fault(weak, WEAK, "less"),
        rightly_unchosen and f"{_never(rightly_unchosen)}, and rightly: a player who does, wins less.",
    )
    remarks = sentences(
        habits and f"{_never(habits)}, but that may be its own habit: it was not found to be worse.",
        OUTSHONE in verdicts.values() and "Others are outshone, and cannot be judged until that is mended.",
        look_strong
        and f"{look_strong[0].option} only looks strong: those who take it win {share_of(look_strong[0].takers)}, "
        "but not because of it.",
        unsure and f"It is too close to call for {list_in_words(_names(unsure))}.",
    )
    if faults:
        option = next(iter([trial.option for trial in strong + weak] + rightly_unchosen))
        advice = sentences(
            f"{'Weaken' if strong else 'Strengthen'} {option}.",
            where_to_edit(baseline.base_job.book, option.name),
            any(trial.option.is_dealt for trial in strong + weak)
            and "If the dealt cards are meant to differ, as in a standard pack, this is the luck of the deal.",
        )
        return "problem", sentences(faults, remarks), advice
    if unsure:
        return "inconclusive", sentences("None is surely so.", remarks), baseline.study.budget.advice
    if habits:
        return "note", sentences("None is too strong or too weak.", remarks), ""
    verdict = f"No. Of the {len(verdicts)} tested, each gets chosen, and none is plainly better or worse than the rest."
    return "fine", sentences(verdict, remarks), ""


def _never(options: list[DecisionOption]) -> str:
    decisions = list_in_words(dict.fromkeys(quote(option.decision) for option in options))
    return f"In {decisions}, the bot never chooses {list_in_words(options, 'or')}"


def _fault(trials: list[OptionTrial], fault: str, way: str) -> str:
    first = trials[0]
    rest = _names(trials)[1:]
    rule, other = ("is dealt it", "is not") if first.option.is_dealt else ("always takes it", "never does")
    return sentences(
        f"{first.option} is {fault}: a player who {rule} wins {points_of(first.worth)} {way} than one who {other}.",
        rest and f"So {'are' if rest[1:] else 'is'} {list_in_words(rest)}.",
    )


def _names(trials: list[OptionTrial]) -> list[str]:
    """Return the options' names, once each: a card may be tested both as a pick and as dealt."""
    return list(dict.fromkeys(str(trial.option) for trial in trials))


def _text_table(decision: str, verdicts: dict[OptionTrial, str], limit: float) -> TextTable:
    trials = [trial for trial in verdicts if trial.option.decision == decision]
    rows: list[list[TableCell]] = [
        [
            trial.option.name + ("" if verdicts[trial] == FINE else f"\n{verdicts[trial]}"),
            signed_points(trial.worth.value),
            Whisker(trial.worth, limit, verdicts[trial] in FAULTS),
            gap_span(trial.worth),
            signed_points(trial.forcing.value),
            signed_points(trial.banning.value),
            "" if trial.option.is_dealt else f"{trial.uptake:.0%}",
            percent(trial.takers.value) if trial.takers.games else "",
        ]
        for trial in trials
    ]
    return TextTable(
        ["Option", "Worth", "", "Interval", "Always", "Never", "Chosen", "Takers win"],
        rows,
        remark="Always and Never are the points gained by each rule, against leaving it to the bot and to luck.",
        title="Cards that are dealt" if trials[0].option.is_dealt else f"Options of the decision {quote(decision)}",
    )


def _as_json(trial: OptionTrial, verdict: str) -> dict[str, object]:
    return {
        "decision": trial.option.decision,
        "option": trial.option.name,
        "verdict": verdict,
        "worth": trial.worth,
        "always": trial.forcing,
        "never": trial.banning,
        "chosen_share": trial.uptake,
        "takers_win_share": trial.takers,
    }


# Finding a card in the workbook


def where_to_edit(book: Workbook, name: str) -> str:
    """Say which row of the workbook starts with a name, and which number stands out there; empty if none does."""
    for sheet in book._contents.sheets:
        lines = sheet.block()
        for at, line in enumerate(lines):
            if any(cell.label == name for cell in line[:2]) and _has_numbers(line):
                above = list(takewhile(_has_numbers, lines[:at][::-1]))
                others = [*above, *takewhile(_has_numbers, lines[at + 1 :])]
                oddest = _oddest(line, lines[at - len(above) - 1], others) if len(above) < at else ""
                return f"Its numbers are in row {at + 1} of the sheet {sheet.name}. {oddest}".strip()
    return ""


def _oddest(line: list[Cell], headings: list[Cell], others: list[list[Cell]]) -> str:
    """Describe the number that lies furthest outside the range of the others in its column, if any does."""
    oddities = []
    for cell, heading, *column in zip(line, headings, *others, strict=True):
        rest = [other.number or 0 for other in column]
        if cell.number is not None and len(rest) > 1 and any(rest) and not min(rest) <= cell.number <= max(rest):
            distance = abs(cell.number - statistics.fmean(rest)) / (statistics.pstdev(rest) or 1e-9)
            low, high = figure(min(rest)), figure(max(rest))
            norm = f"are all {low}" if low == high else f"run from {low} to {high}"
            oddities.append(
                (distance, f"{heading.label} in cell {cell.address} is {cell.label}, where the others {norm}.")
            )
    return max(oddities)[1] if oddities else ""


def _has_numbers(line: list[Cell]) -> bool:
    return any(cell.number is not None for cell in line)
