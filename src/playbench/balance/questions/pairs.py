"""Which pairs of cards are stronger together?"""

from dataclasses import replace
from itertools import combinations, product

import numpy as np

from playbench.balance.baseline import Baseline, DecisionOption
from playbench.balance.evidence import (
    Whisker,
    figure,
    list_in_words,
    mean_figure,
    mean_of,
    mean_span,
    sentences,
    signed_points,
)
from playbench.balance.findings import Finding, Status
from playbench.balance.stats import Estimate, Numbers, benjamini_hochberg
from playbench.terminal import TableCell, TextTable

QUESTION = "Are any two cards or options stronger together?"

_PART, _ENOUGH_GAMES = 0.08, 4000
_MAX_OPTIONS, _MAX_PAIRS = 100, 6
_MIN_TOGETHER = 10
_LIMIT = 0.25
"""The least bonus that counts, in standard deviations of a player's result."""

Pair = tuple[DecisionOption, DecisionOption]


def ask(baseline: Baseline) -> Finding | None:
    study = baseline.study
    pairs, screened = _likeliest(baseline)
    if not pairs:
        return None
    games = study.budget.size_or_skip(_PART, study.cost(baseline.base_job) * 4 * len(pairs), _ENOUGH_GAMES)
    ways = list(product((True, False), repeat=2))
    base_job = replace(study.with_fresh_seed(baseline.base_job), rotate=True)
    jobs = [replace(base_job, steers=(one.steer(x), other.steer(y))) for one, other in pairs for x, y in ways]
    samples = baseline.play_steered(jobs, games)
    margins = np.array([baseline.margins(one)[one.seats_of(0)] for one in samples]).reshape(len(pairs), 4, games)
    wins = np.array([sample.wins_of(0) for sample in samples]).reshape(len(pairs), 4, games)
    spread = float(np.nanstd(baseline.margins(baseline.survey)))
    bonuses = [_bonus(both, one, other, neither, spread) for both, one, other, neither in margins]
    gains = [Estimate.gap(both - neither) for both, _, _, neither in wins]
    limit, unit = _LIMIT * spread, "in score" if baseline.has_scores else "of a win"
    real = benjamini_hochberg(bonuses)
    ranked = sorted((at for at in range(len(pairs)) if bonuses[at].games > 1), key=lambda at: -bonuses[at].value)
    if not ranked:
        return None
    found = [at for at in ranked if real[at] and bonuses[at].value > limit]
    status: Status = (
        "note" if found else "fine" if all(one.high <= limit for one in bonuses if one.games > 1) else "inconclusive"
    )
    best = (found or ranked)[0]
    lead = f"{_pair_in_words(pairs[best])} is worth {mean_of(bonuses[best])} {unit} more than the two apart."
    rows: list[list[TableCell]] = [
        [
            " + ".join(option.name for option in pairs[at]),
            mean_figure(bonuses[at], "+"),
            Whisker(bonuses[at], limit, at in found),
            mean_span(bonuses[at], "+"),
            signed_points(gains[at].value),
        ]
        for at in ranked
    ]
    return Finding(
        "pairs",
        QUESTION,
        status,
        {
            "note": sentences(
                f"Yes. {lead}",
                found[1:] and f"Others are {list_in_words(_pair_in_words(pairs[at]) for at in found[1:])}.",
            ),
            "fine": f"None was found. Of {screened:,} pairs, the {len(pairs)} likeliest add little beyond their parts.",
            "inconclusive": f"None surely is. At best, {lead}",
        }[status],
        bots=[baseline.bot.label],
        games=games * len(jobs),
        method=sentences(
            "The pairs that did best together in ordinary games are tested on fresh deals. One player is steered to "
            "both, to each alone, and to neither. The bonus is what both give beyond the sum of each alone, "
            "or beyond the better alone if that is less. It is measured",
            "in score against the rivals', since wins do not add up even where scores do."
            if baseline.has_scores
            else "in wins.",
            f"It counts if it is surely real and over {figure(limit)}, a quarter of the usual spread of results. "
            "A pair that the bot never puts together by itself is not tested.",
        ),
        details={
            "limit": limit,
            "pairs": [
                {
                    "options": [one.name for one in pairs[at]],
                    "is_stronger": at in found,
                    "bonus": bonuses[at],
                    "worth": gains[at],
                }
                for at in ranked
            ],
        },
        _evidence=[
            TextTable(
                ["Pair", "Bonus", "", "Interval", "Worth"],
                rows,
                remark="Worth is the points of wins gained with both, against neither.",
                title="The likeliest pairs",
            )
        ],
    )


def _likeliest(baseline: Baseline) -> tuple[list[Pair], int]:
    """Return the pairs whose takers did best beyond a linear fit of single options; and how many were screened."""
    option_survey = baseline.option_survey
    options = [option for option in option_survey.testable[:_MAX_OPTIONS] if option_survey.picks[option]]
    results = baseline.margins(baseline.survey).ravel()
    known = ~np.isnan(results)
    if len(options) < 2 or not results[known].std():
        return [], 0
    taken = np.column_stack([option_survey.taken(option).ravel()[known] for option in options])
    centred, results = taken - taken.mean(axis=0), results[known] - results[known].mean()
    unexplained = results - centred @ np.linalg.lstsq(centred, results, rcond=1e-9)[0]
    promise = (centred.T * unexplained) @ centred / np.sqrt(centred.T**2 @ centred**2 + 1e-9) / results.std()
    together = np.sign(taken).T @ np.sign(taken)
    pairs = [
        (one, other)
        for one, other in combinations(range(len(options)), 2)
        if together[one, other] >= _MIN_TOGETHER and not option_survey.are_opposites(options[one], options[other])
    ]
    pairs.sort(key=lambda pair: -round(promise[pair], 6))
    return [(options[one], options[other]) for one, other in pairs[:_MAX_PAIRS]], len(pairs)


def _bonus(both: Numbers, one: Numbers, other: Numbers, neither: Numbers, spread: float) -> Estimate:
    """Return the least of three gains: over the sum of the two options, and over each alone.

    Two poor options would pass the first test, as each spares a turn of the other.
    """
    gains = (both - one - other + neither, both - one, both - other)
    return min((Estimate.of(gain, step=spread) for gain in gains), key=lambda gain: gain.low)


def _pair_in_words(pair: Pair) -> str:
    return f"{pair[0]} with {pair[1]}"
