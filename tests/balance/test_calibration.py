"""False alarms are as rare, and intervals as good, as a report says."""

import os
from dataclasses import replace
from itertools import islice

import numpy as np
import planted
import pytest
from scipy import stats

from playbench.balance.baseline import Baseline
from playbench.balance.compare import contrast
from playbench.balance.players import learn
from playbench.balance.questions import options, seats, strategies
from playbench.balance.stats import Estimate, benjamini_hochberg, holm
from playbench.balance.study import Budget, open_study
from playbench.loader.job import make_job
from playbench.playtest.runner import RunOptions
from playbench.workers.progress import Reporter

SEEDS = range(1000, 1200)
LIKELY_COUNTS = range(int(stats.binom.ppf(0.005, 200, 0.95)), int(stats.binom.ppf(0.995, 200, 0.95)) + 1)
"""Of 200 true 95% intervals, so many cover, 99 times in 100."""


def seeds_for(variable, in_ci):
    """The benchmark asks for more seeds than CI has time for."""
    return int(os.environ.get(variable, in_ci))


def over_seeds(game, games, tolerance, **options):
    job, run_options = make_job(game, **options), RunOptions(workers=1, mode="never")
    with open_study([job], {}, run_options, Budget(games=games), tolerance, Reporter(quiet=True)) as study:
        for seed in SEEDS:
            study.job = replace(job, seed=seed)
            yield study


@pytest.mark.parametrize("question", [seats, strategies, options], ids=["seats", "strategies", "options"])
def test_a_symmetric_game_raises_few_false_alarms(question, monkeypatch):
    """The tolerance is next to nothing, so that the statistics alone stand between luck and a verdict."""
    monkeypatch.setattr(seats, "parameter_sensitivity", lambda *arguments: ("", "", []))
    alarms, seeds = 0, seeds_for("SEEDS_FIXED", 80)
    for study in islice(over_seeds(planted.Noisy, 100, 1e-6, bots=planted.anyone), seeds):
        entrants = [study.job.bot_spec(name) for name in ("axe", "bow", "club")]
        finding = question.ask(Baseline(study, entrants, [2, 3, 4]))
        rows = finding.details.get("matrix", {}).values()
        alarms += finding.status == "problem" or any(cell["beats"] for row in rows for cell in row.values())
    print(f"{alarms} false alarms in {seeds}")
    assert alarms <= 0.05 * seeds
    assert alarms or question is not strategies  # the others must pass a second test too, and so are stricter


def test_a_bot_that_learns_a_symmetric_game_raises_few_false_alarms_about_its_habits():
    """Each seed's bot has favourites of its own."""
    alarms, seeds = 0, seeds_for("SEEDS_LEARNED", 6)
    for study in islice(over_seeds(planted.Noisy, 100, 1e-6), seeds):
        study.job = study.job.with_bots([learn(study).bot] * 2)
        alarms += options.ask(Baseline(study)).status == "problem"
    print(f"{alarms} false alarms in {seeds}, with a bot that learns")
    assert alarms <= stats.binom.ppf(0.99, seeds, 0.05)


def test_intervals_of_shares_and_of_paired_differences_cover_the_truth():
    shares = changes = 0
    for study in over_seeds(planted.Biased, 300, 0.02):
        a, b = study.samples([study.job, study.job.with_changes({"edge": 6})], 300)
        wins = contrast(a, b, ("A", "B")).details["changes"]["wins of seat 0"]
        low, high = wins["a"]["interval"]
        shares += low <= planted.first_seat_wins(3) <= high
        low, high = wins["change"]["interval"]
        changes += low <= planted.first_seat_wins(6) - planted.first_seat_wins(3) <= high
    print(f"Of {len(SEEDS)} intervals, {shares} cover the share and {changes} the difference")
    assert shares in LIKELY_COUNTS
    assert changes in LIKELY_COUNTS


@pytest.mark.parametrize(("chance", "games"), [(0.5, 60), (0.02, 400), (0.25, 2000)])
def test_intervals_cover_95_in_100(chance, games):
    tosses = np.random.default_rng(1).random((2000, games)) < chance
    for estimate in (Estimate.share, Estimate.gap):
        covered = [low <= chance <= high for low, high in (estimate(row).interval for row in tosses)]
        assert np.mean(covered) == pytest.approx(0.955, abs=0.025)


def test_a_mean_agrees_with_scipy_and_leaves_out_failed_games():
    values = [3.0, 1.5, 4.0, 1.0, 5.5, 9.0]
    mean, test = Estimate.of([*values, np.nan]), stats.ttest_1samp(values, 0)
    assert (mean.games, mean.p) == (6, pytest.approx(test.pvalue))
    assert mean.interval == pytest.approx(test.confidence_interval())
    assert Estimate.of([1, 4], [3, 2]) == Estimate.of([1, 1, 1, 4, 4])


def test_a_sample_in_which_nothing_happened_is_not_certain():
    assert Estimate.gap(np.zeros(100)).high == pytest.approx(3 / 100, rel=0.1)  # the rule of three


def test_corrections_for_many_comparisons():
    effects = [Estimate(stats.norm.isf(p / 2), 1, 10**9) for p in (0.03, 0.001, 0.2, 0.015, 0.035)]
    assert holm(effects) == [False, True, False, False, False]
    assert benjamini_hochberg(effects) == [True, True, False, True, True]
