"""The target `in-line` of `tune`: the values at which a card is worth about as much as its peers."""

from itertools import product
from typing import Any, Final

from playbench.balance.baseline import Baseline
from playbench.balance.cards.advice import changed_job, standing_in
from playbench.balance.cards.peers import FAULTS, UNSURE, Standing
from playbench.balance.cards.trials import OptionTrials
from playbench.balance.catalogue import Option
from playbench.balance.evidence import Chart, ChartLine, Evidence, Whisker, list_in_words, sentences
from playbench.balance.findings import Finding, Status
from playbench.balance.tuning.targets import TunedParameter
from playbench.core.errors import InputError, nearest
from playbench.core.record import identifier
from playbench.core.serialize import label, to_plain
from playbench.loader.job import Job
from playbench.terminal import TableCell, TextTable

TARGET: Final = "in-line"

_MAX_CANDIDATES: Final = 12
_PART, _CONFIRMING_PART = 0.7, 0.15


def card_of(target: str, parameters: list[TunedParameter], job: Job) -> str:
    """Return the card that a target `in-line` or `in-line=CARD` is about; empty for any other target."""
    word, _, card = (part.strip() for part in target.partition("="))
    if identifier(word) != identifier(TARGET):
        return ""
    names = (parameter.name.partition(".")[2].rpartition(".")[0] for parameter in parameters)
    cards = {card} if card else {row.name for name in names if name and (row := job.row_of(name))}
    if len(cards) != 1:
        raise InputError(
            f"--target {TARGET} needs one card. Vary its cell, as in Cards.Smithy.cost, or give {TARGET}=CARD."
        )
    if len(_candidates(parameters)) > _MAX_CANDIDATES:
        raise InputError(f"--target {TARGET} tries up to {_MAX_CANDIDATES} candidates. List fewer values, as in A,B,C.")
    return cards.pop()


def _candidates(parameters: list[TunedParameter]) -> list[dict[str, Any]]:
    """Return every combination of values. Of a range there are only some, evenly spaced."""
    most = int(_MAX_CANDIDATES ** (1 / len(parameters)))
    choices = []
    for parameter in parameters:
        last, steps = len(parameter.values) - 1, max(most - 1, 1)
        spaced = sorted({parameter.values[round(last * step / steps)] for step in range(steps + 1)})
        choices.append(spaced if parameter.step_size else parameter.values)
    return [dict(zip((one.name for one in parameters), values, strict=True)) for values in product(*choices)]


def tune(baseline: Baseline, card: str, parameters: list[TunedParameter]) -> tuple[Finding, Any]:
    """Return the finding, and the best values if any work."""
    study, measure, option = baseline.study, baseline.measure, _find(baseline, card)
    trials, candidates = OptionTrials.of(baseline), _candidates(parameters)
    study.reporter.info(f"Measuring the peers of {option}, and then {len(candidates)} candidates.")
    tried = []
    for values in candidates:
        job = changed_job(baseline.base_job, values)
        standing = job and standing_in(trials, job, option, _PART / len(candidates))
        tried += [(values, job, standing)] if job and standing and standing.own.worth.games > 1 else []
    names = list_in_words(parameter.name for parameter in parameters)
    question = f"Which {names} {'bring' if parameters[1:] else 'brings'} {option} in line with its peers?"
    faults = (
        len(tried) < len(candidates) and f"{len(candidates) - len(tried)} of the {len(candidates)} tried do not work."
    )
    if not tried:
        return Finding(
            "tuning", question, "problem", sentences("None was found.", faults), [baseline.bot.label], study.games
        ), None
    best, job, _ = min(
        tried, key=lambda one: (abs(one[2].severity) > 1, one[2].own.is_shunned, abs(one[2].excess.value))
    )
    fresh = standing_in(trials, study.with_fresh_seed(job, 1), option, _CONFIRMING_PART)
    verdict = fresh.verdict(1)
    status: Status = "problem" if verdict in FAULTS else "inconclusive" if verdict == UNSURE else "fine"
    finding = Finding(
        "tuning",
        question,
        status,
        sentences(
            f"The best is {_in_words(best)}. With that, on fresh seeds, {option.in_full} is worth "
            f"{measure.amount_of(fresh.own.worth)}, and its peers {measure.size(fresh.level)}.",
            {"fine": "That is in line.", "problem": f"It is still {verdict}.", "inconclusive": "That may be in line."}[
                status
            ],
            fresh.own.is_shunned and "The bot then hardly ever takes it.",
            faults,
        ),
        bots=[baseline.bot.label],
        games=study.games,
        advice={"fine": "", "problem": "Widen the range, or vary another cell.", "inconclusive": study.budget.advice}[
            status
        ],
        method=sentences(
            "Every card's worth is measured as the game is, as a report does. Then this card's is measured with each "
            "candidate, and set against that of its peers.",
            baseline.can_adapt and "The bot trains on for each.",
            "The best is the one nearest to its peers that the bot still takes. It plays again on fresh seeds.",
        ),
        details={
            "confirmation": {
                "miss": -fresh.excess if fresh.excess.value < 0 else fresh.excess,
                "measures": _measures(fresh),
            },
            "candidates": [{"values": values, "fault": "", "measures": _measures(one)} for values, _, one in tried],
        },
        _evidence=_evidence(baseline, parameters, [(values, standing) for values, _, standing in tried], best),
    )
    return finding, to_plain(best)


def _find(baseline: Baseline, card: str) -> Option:
    known = {option.name: option for option in baseline.catalogue.options}
    found = next((option for name, option in known.items() if identifier(name) == identifier(card)), None)
    if found is None:
        raise InputError(f"--target {TARGET}: no player was offered a card {card!r}. {nearest(card, known)}")
    return found


def _in_words(values: dict[str, Any]) -> str:
    return ", ".join(f"{name}={label(value)}" for name, value in values.items())


def _measures(standing: Standing) -> dict[str, object]:
    return {"Worth": standing.own.worth, "Above its peers": standing.excess}


def _evidence(
    baseline: Baseline,
    parameters: list[TunedParameter],
    tried: list[tuple[dict[str, Any], Standing]],
    best: dict[str, Any],
) -> list[Evidence]:
    measure, [first, *others] = baseline.measure, parameters
    rows: list[list[TableCell]] = [
        [
            *map(label, values.values()),
            measure.signed(one.own.worth.value),
            Whisker(one.excess, one.limit, abs(one.severity) > 1),
            measure.signed_span(one.own.worth),
            measure.signed(one.level),
            f"{one.own.uptake:.0%}",
            "best" * (values == best),
        ]
        for values, one in tried
    ]
    headings = [*(parameter.name for parameter in parameters), "Worth", "", "Interval", "Peers", "Chosen", ""]
    table = TextTable(headings, rows, words=len(parameters), title="Candidates")
    if others or not first.is_numeric:
        return [table]
    worth = ChartLine.through("This card", {values[first.name]: one.own.worth for values, one in tried})
    level = ChartLine("Its peers", {values[first.name]: one.level for values, one in tried}, style="dashed")
    shares = "y" * (measure.name == "win")
    return [Chart(f"Worth by {first.name}", first.name, "Worth", [worth, level], shares, best[first.name]), table]
