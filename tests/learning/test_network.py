"""The self-play network's arithmetic, against NumPy and against finite differences."""

import math

import numpy as np
import pytest

from playbench.bots.selfplay import kernel
from playbench.bots.selfplay.network import aligned_zeros
from playbench.bots.selfplay.vectors import WIDTH
from playbench.learning.selfplay import gradient

ROWS = kernel.FIRST_FEATURE + 6
GROUPS = [{0: 1.0, 1: 3.0, 2: -0.5}, {3: 1.0, 4: 2.0}, {4: 1.0}, {3: 1.0, 5: 0.25}]
"""The features of a position and of three options."""


def packed(groups):
    words = [len(groups) - 1]
    for group in groups:
        words += [
            len(group),
            *(int(np.float32(v).view(np.uint32)) | kernel.FIRST_FEATURE + row for row, v in group.items()),
        ]
    return np.array(words, np.uint32)


def by_numpy(weights):
    """Return the logits and the value."""
    position, *options = (sum(v * weights[kernel.FIRST_FEATURE + row] for row, v in one.items()) for one in GROUPS)
    hidden = np.maximum(position + weights[kernel.HIDDEN_BIAS], 0)
    state = hidden + np.maximum(hidden @ weights[:WIDTH] + weights[kernel.RESIDUAL_BIAS], 0)
    context = state @ weights[WIDTH : 2 * WIDTH] + weights[kernel.QUERY_BIAS]
    logits = [one @ state / 8 + np.maximum(one + context, 0) @ weights[kernel.OPTION_HEAD] for one in options]
    return np.array(logits), state @ weights[kernel.VALUE_HEAD]


@pytest.fixture
def parameters():
    parameters = gradient.Parameters.blank()
    parameters.weights[:ROWS] = np.random.default_rng(1).normal(0, 0.15, (ROWS, WIDTH))
    return parameters


@pytest.mark.parametrize(("advantage", "ratio"), [(1.5, 1.1), (-0.7, 0.9), (1.5, 1.3), (-0.7, 0.7), (-0.7, 1.5)])
def test_the_forward_pass_is_numpys_and_the_gradient_is_that_of_ppos_loss(parameters, advantage, ratio):
    weights, pick, target, bonus = parameters.weights[:ROWS].astype(float), 2, 0.4, 0.3

    def probabilities(weights):
        odds = np.exp(by_numpy(weights)[0])
        return odds / odds.sum()

    then = probabilities(weights)[pick] / ratio

    def loss(weights):
        now = probabilities(weights)
        gain = min(now[pick] / then * advantage, np.clip(now[pick] / then, 0.8, 1.2) * advantage)
        return -gain + (by_numpy(weights)[1] - target) ** 2 / 2 + bonus * (now @ np.log(now)) / math.log2(3)

    steps, space = np.zeros(1, kernel.STEP), aligned_zeros(1, kernel.WORKSPACE)
    steps["pick"], steps["probability"] = pick, then
    given = np.array([0]), np.array([advantage]), np.array([target])
    gradient.add_gradients(parameters, space, packed(GROUPS), steps, *given, bonus)
    assert space[0]["probabilities"][:3] == pytest.approx(probabilities(weights), rel=1e-4)
    for row in [0, WIDTH + 1, *range(2 * WIDTH, ROWS), slice(0, WIDTH), slice(WIDTH, 2 * WIDTH)]:
        step = np.zeros_like(weights)
        step[row] = np.random.default_rng(2).normal(0, 1e-7, step[row].shape)
        expected = (loss(weights + step) - loss(weights - step)) / 2
        assert (parameters.gradient[:ROWS] * step).sum() == pytest.approx(expected, rel=2e-3, abs=1e-11)


def test_advantages_are_discounted_errors_within_each_episode():
    steps = np.zeros(3, kernel.STEP)
    steps["episode"], steps["value"] = [0, 0, 1], [0.25, 0.5, 1.0]
    found = gradient.estimate_advantages(steps, np.array([2.0, -1.0]), 0.5)
    assert found.tolist() == [(0.5 - 0.25) + 0.5 * (2 - 0.5), 2 - 0.5, -1 - 1]


def test_a_step_on_a_centred_feature_leaves_the_average_position_as_it_was(parameters):
    row, bias = kernel.FIRST_FEATURE, kernel.HIDDEN_BIAS
    parameters.weights[bias] = 0
    before = parameters.weights.copy()
    parameters.gradient[row], parameters.touched[row], parameters.means[row] = 1.0, True, 30.0
    parameters.scales[bias] = 0
    gradient.adam(parameters, ROWS, 1, 1e-3)
    change = parameters.weights - before
    assert (change[row] < 0).all()
    assert 30 * change[row] + change[bias] == pytest.approx(np.zeros(WIDTH), abs=1e-5)
    assert not parameters.gradient.any()
