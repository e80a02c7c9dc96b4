"""Which pairs of cards are stronger together?"""

from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Any

import numpy as np

from playbench.balance.baseline import Baseline
from playbench.balance.cards.restricted import WITHOUT, restricted_job, steers_for
from playbench.balance.cards.trials import OptionTrials
from playbench.balance.catalogue import Option
from playbench.balance.evidence import Whisker, figure, list_in_words, mean_figure, mean_of, mean_span, quote, sentences
from playbench.balance.findings import Finding, Status
from playbench.balance.stats import Estimate, Numbers
from playbench.balance.study import TRAINING_COST
from playbench.bots.steering import LOTS
from playbench.loader.job import Job
from playbench.terminal import TableCell, TextTable

QUESTION = "Are any two cards or options stronger together?"

_FIRST_PART, _TRAINING_PART, _FINAL_PART = 0.05, 0.06, 0.14
_ENOUGH_GAMES = 3000
_MAX_OPTIONS, _MAX_PAIRS, _MAX_FINALISTS = 100, 6, 2
_MIN_TOGETHER = 10
_COPIES = 2
"""A player who goes for a card takes it at so many first chances."""
_SHARE_TRAINED_WITH = 0.7
_LIMIT = 0.25
"""The least bonus that counts, in standard deviations of a player's result."""
_BROKEN = 2
"""A combination is a problem if it is worth so many times the limit for a single card."""

Pair = tuple[Option, Option]


@dataclass(frozen=True)
class PairTrial:
    """A test in which one player goes for both cards, for each alone, and for neither."""

    pair: Pair
    bonus: Estimate
    """What both give beyond the sum of each alone, in the lead in score."""
    worth: Estimate
    """The result with both, less that with neither."""
    is_final: bool

    def __str__(self) -> str:
        decisions = list_in_words(
            dict.fromkeys("the deal" if one.is_dealt else quote(one.decision) for one in self.pair)
        )
        return f"{self.pair[0]} with {self.pair[1]} (in {decisions})"


def ask(baseline: Baseline) -> Finding | None:
    if len(baseline.catalogue.options) < 2:
        return None
    study, measure, options = baseline.study, baseline.measure, OptionTrials.of(baseline)
    pairs, screened = _likeliest(options)
    before, spread = study.games, float(np.nanstd(baseline.margins(baseline.pilot)))
    limit, unit = _LIMIT * spread, "in score" if baseline.has_scores else "of a win"
    trials = _trials(baseline, pairs, spread) if pairs and spread else []
    if not trials:
        return None
    finals = sum(one.is_final for one in trials)
    found = [one for one in trials if one.is_final and one.bonus.value > limit and one.bonus.among(finals).low > 0]
    broken = [one for one in found if one.worth.low > options.limit and one.worth.value > _BROKEN * options.limit]
    trials.sort(key=lambda one: (one not in broken, one not in found, -one.bonus.value))
    best, is_clear = trials[0], all(one.bonus.high <= limit for one in trials)
    status: Status = "problem" if broken else "note" if found else "fine" if is_clear else "inconclusive"
    lead = f"{best} is worth {mean_of(best.bonus)} {unit} more than the two apart."
    if found:
        gain = f"A player who goes for both gains {measure.size_of(best.worth)} on one who takes neither."
        others = [one for one in trials[1:] if one in found]
        verdict = sentences(f"Yes. {lead}", best.worth.low > 0 and gain, others and f"So is {list_in_words(others)}.")
    elif is_clear:
        verdict = f"None was found. Of {screened:,} pairs, the {len(trials)} likeliest add little beyond their parts."
    else:
        verdict = f"None surely is by enough to count, which takes {figure(limit)}. At best, {lead}"
    rows: list[list[TableCell]] = [
        [
            " + ".join(option.name for option in one.pair),
            mean_figure(one.bonus, "+"),
            Whisker(one.bonus, limit, one in found),
            mean_span(one.bonus, "+"),
            measure.signed(one.worth.value),
        ]
        for one in trials
    ]
    remark = f"Worth is the {measure.unit} gained with both, against neither."
    return Finding(
        "pairs",
        QUESTION,
        status,
        verdict,
        bots=[baseline.bot.label],
        games=study.games - before,
        advice="Weaken what the two do together, rather than either by itself." * bool(broken),
        method=sentences(
            "The pairs that did best together in the games of the options are tested on fresh deals. One player takes "
            f"both at the first {_COPIES} chances, then each without the other, and then neither. The best are tested "
            "again",
            "by a bot that has trained on to play them." if baseline.can_adapt else "in more games.",
            "The bonus is what both give beyond the sum of each alone, or beyond the better alone if that is less.",
            baseline.has_scores and "It is measured in score against the rivals', since wins do not add up.",
            f"It counts if it is surely real and over {figure(limit)}, a quarter of the usual spread of results. It is "
            f"a problem if the pair is also worth over {measure.size(_BROKEN * options.limit)}. Cards that players "
            "need, such as money, are left out.",
        ),
        details={
            "limit": limit,
            "pairs": [
                {
                    "options": [option.name for option in one.pair],
                    "decisions": [option.decision for option in one.pair],
                    "is_stronger": one in found,
                    "bonus": one.bonus,
                    "worth": one.worth,
                }
                for one in trials
            ],
        },
        _evidence=[
            TextTable(["Pair", "Bonus", "", "Interval", "Worth"], rows, remark=remark, title="The likeliest pairs")
        ],
    )


def _trials(baseline: Baseline, pairs: list[Pair], spread: float) -> list[PairTrial]:
    """Test the pairs briefly, and then the most promising again with a bot that has learned to play them."""
    study, job = baseline.study, baseline.study.with_fresh_seed(baseline.base_job)
    cost = study.cost(job)
    games = study.budget.size_or_skip(_FIRST_PART, cost * 4 * len(pairs), _ENOUGH_GAMES)
    trials = [one for one in _play(baseline, job, pairs, games, spread, is_final=False) if one.bonus.games > 1]
    trials.sort(key=lambda one: -one.bonus.value)
    promising = trials[:1] + [one for one in trials[1:_MAX_FINALISTS] if one.bonus.value > _LIMIT * spread / 2]
    finalists = [one.pair for one in promising if one.bonus.high > _LIMIT * spread]
    if not finalists:
        return trials
    if baseline.can_adapt:
        training = study.budget.size(_TRAINING_PART, TRAINING_COST * cost, _ENOUGH_GAMES)
        job = study.adapted(_practice(job, finalists), training)
    games = study.budget.size(_FINAL_PART, cost * 4 * len(finalists), _ENOUGH_GAMES)
    finals = _play(baseline, study.with_fresh_seed(job, 1), finalists, games, spread, is_final=True)
    return finals + [one for one in trials if one.pair not in finalists]


def _practice(job: Job, pairs: list[Pair]) -> Job:
    """Return the job in which a player mostly goes for each card of some pairs, and at times must do without it."""
    cut = int(_SHARE_TRAINED_WITH * LOTS)
    steers = [
        steer
        for option in dict.fromkeys(option for pair in pairs for option in pair)
        for steer in (*steers_for(option, _COPIES, lots=(0, cut)), *steers_for(option, WITHOUT, lots=(cut, LOTS)))
    ]
    return replace(job, steers=tuple(steers))


def _play(
    baseline: Baseline, job: Job, pairs: list[Pair], games: int, spread: float, is_final: bool
) -> list[PairTrial]:
    ways = list(product((_COPIES, WITHOUT), repeat=2))
    jobs = [restricted_job(job, {one: x, other: y}) for one, other in pairs for x, y in ways]
    samples = baseline.play_steered(jobs, games, is_trial=is_final and baseline.can_adapt)
    margins = np.array([baseline.margins(one)[one.seats_of(0)] for one in samples]).reshape(len(pairs), 4, games)
    results = np.array([baseline.measure.own(sample) for sample in samples]).reshape(len(pairs), 4, games)
    return [
        PairTrial(pair, _bonus(margins[at], spread), baseline.measure.gap(results[at, 0] - results[at, 3]), is_final)
        for at, pair in enumerate(pairs)
    ]


def _bonus(margins: Numbers, spread: float) -> Estimate:
    """Return the least of three gains: over the sum of the two options, and over each alone.

    Two poor options would pass the first test, as each spares a turn of the other.
    """
    both, one, other, neither = margins
    gains = (both - one - other + neither, both - one, both - other)
    return min((Estimate.of(gain, step=spread) for gain in gains), key=lambda gain: gain.low)


def _likeliest(trials: OptionTrials) -> tuple[list[Pair], int]:
    """Return the pairs that did best together in the screen, and how many were looked at.

    That goes both by the copies that players took, which is precise, and by those that the lots gave, which is fair.
    """
    screen = trials.screen
    options = [one for one in screen.options[:_MAX_OPTIONS] if not _is_needed(trials, one)]
    seats = screen.games.met.any(axis=2)
    results = trials.baseline.margins(screen.games.sample)[seats]
    if len(options) < 2 or len(results) < 2 or not results.std():
        return [], 0
    taken = np.minimum(screen.games.picks[seats][:, [screen.options.index(one) for one in options]], 3).astype(float)
    allotted = np.column_stack([screen.allotted(one)[seats] for one in options])
    promise, together = (
        _interactions(taken, results) + 2 * _interactions(allotted, results),
        np.sign(taken).T @ np.sign(taken),
    )
    pairs = [
        (one, other)
        for one, other in combinations(range(len(options)), 2)
        if together[one, other] >= _MIN_TOGETHER and not _are_opposites(trials, options[one], options[other])
    ]
    pairs.sort(key=lambda pair: -round(promise[pair], 6))
    return [(options[one], options[other]) for one, other in pairs[:_MAX_PAIRS]], len(pairs)


def _interactions(amounts: Numbers, results: Numbers) -> Any:
    """Return, for each two columns, how well their product explains what a linear fit leaves, in standard errors."""
    centred, results = amounts - amounts.mean(axis=0), results - results.mean()
    unexplained = results - centred @ np.linalg.lstsq(centred.T @ centred, centred.T @ results, rcond=1e-9)[0]
    return (centred.T * unexplained) @ centred / np.sqrt(centred.T**2 @ centred**2 + 1e-9) / results.std()


def _is_needed(trials: OptionTrials, option: Option) -> bool:
    standing = trials.screened[option]
    return standing.is_staple and (option.cost == 0 or standing.own.worth.value > trials.limit / 2)


def _are_opposites(trials: OptionTrials, one: Option, other: Option) -> bool:
    """Return whether two options are a decision's only answers, so that to force one is to ban the other."""
    answers = sum(decision == one.decision for decision, _ in trials.baseline.catalogue.offers)
    return one.decision == other.decision and answers == 2
