import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from playbench.playtest.result import mean_interval, share_interval
from playbench.workers.tally import MAX_DISTINCT, Distribution

SHARES = [0, 0.05, 0.15, 0.5, 0.85, 0.95, 1]
NUMBERS = st.lists(st.integers(-50, 50) | st.floats(-1e9, 1e9), min_size=2, max_size=40)


def merged(values, size):
    whole = Distribution()
    for start in range(0, len(values), size):
        whole.merge(Distribution(values[start : start + size]))
    return whole


def summarize_run(values):
    return values.mean(), values.deviation(), values.positive_at(), values.percentiles(SHARES), values.relative_error


def test_a_worked_example():
    values = Distribution([0, 0, 0, 1, 4])
    assert (values.mean(), values.positive_at()) == (1, 0.6)
    assert values.percentiles(SHARES) == [0, 0, 0, 0, 2.2, 3.4, 4]


def test_a_game_won_73_times_in_100():
    values = Distribution([True] * 73 + [False] * 27 + [None] * 5)
    assert (values.count, values.mean(), values.positive_at()) == (100, 0.73, 0.27)


@given(NUMBERS, st.integers(1, 9))
def test_the_figures_are_numpys(values, size):
    ours = merged(values, size)
    assert ours.percentiles(SHARES) == pytest.approx(np.quantile(np.array(values, float), SHARES), abs=1e-5)
    assert (ours.mean(), ours.deviation()) == pytest.approx((np.mean(values), np.std(values, ddof=1)), abs=1e-5)


@given(NUMBERS, st.randoms(), st.integers(1, 9))
def test_order_and_batching_change_no_digit(values, chance, size):
    assert summarize_run(merged(chance.sample(values, len(values)), size)) == summarize_run(Distribution(values))


def test_percentiles_are_exact_up_to_the_limit():
    values = [random.Random(number).random() for number in range(MAX_DISTINCT)] * 2
    ours = merged(values, 3000)
    assert ours.relative_error == 0
    assert ours.percentiles(SHARES) == pytest.approx(np.quantile(values, SHARES), rel=1e-14)


@pytest.mark.parametrize(
    "draw",
    [
        lambda r: r.gauss(0, 1),
        lambda r: r.lognormvariate(0, 5),
        lambda r: 1e6 + r.random(),
        lambda r: r.randrange(10**6),
    ],
)
def test_beyond_it_they_are_bounded_close_and_independent_of_order(draw):
    chance = random.Random(1)
    values = [draw(chance) for _ in range(40_000)]
    ours = merged(values, 7000)
    assert len(ours.numbers) <= MAX_DISTINCT
    assert 0 < ours.relative_error < 0.005
    assert ours.percentiles(SHARES) == pytest.approx(np.quantile(values, SHARES), rel=ours.relative_error)
    assert ours.percentiles([0, 1]) == [min(values), max(values)]
    halves = merged(sorted(values)[:9000], 999)
    halves.merge(merged(sorted(values)[9000:], 20_000))
    assert summarize_run(halves) == summarize_run(ours)


def test_endlessly_various_texts_are_not_kept():
    texts = merged([str(number) for number in range(2 * MAX_DISTINCT)], 3000)
    assert (texts.too_many_texts, len(texts.texts), texts.text_count) == (True, 0, 2 * MAX_DISTINCT)


@pytest.mark.parametrize(
    ("wins", "games", "interval"), [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611))]
)
def test_without_ties_the_interval_is_wilsons(wins, games, interval):
    """The examples are Newcombe's (Statistics in Medicine, 1998)."""
    share = wins / games
    assert share_interval(share, share * (1 - share), games) == pytest.approx(interval, abs=1e-4)


@pytest.mark.parametrize("odds", [(0.5, 0, 0.5), (0.2, 0.7, 0.1), (0.85, 0.05, 0.1)])
def test_the_interval_covers_the_truth_95_times_in_100_with_or_without_ties(odds):
    samples = np.random.default_rng(1).choice([0, 0.5, 1], p=odds, size=(3000, 300))
    intervals = [share_interval(sample.mean(), sample.var(), 300) for sample in samples]
    assert np.mean([low <= odds[1] / 2 + odds[2] <= high for low, high in intervals]) == pytest.approx(0.95, abs=0.016)


@pytest.mark.parametrize("count", [2, 3, 4, 5, 6, 7, 10, 1000])
def test_the_interval_of_a_mean_is_students(count):
    values = [number**2 % 7 for number in range(count)]
    low, high = stats.t.interval(0.95, count - 1, np.mean(values), stats.sem(values))
    assert mean_interval(Distribution(values)) == pytest.approx((low, high), abs=0.005 * (high - low))
