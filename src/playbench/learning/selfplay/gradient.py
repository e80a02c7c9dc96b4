"""The inner loops of training, in numba: advantages, the gradient of PPO's loss, and Adam."""

import math
from typing import Any, Final, NamedTuple

import numpy as np
from numba import int64, uint64

from playbench.bots.selfplay.kernel import (
    CONTEXT,
    CORRECTION,
    FIRST_FEATURE,
    FIRST_OPTION,
    HIDDEN,
    HIDDEN_BIAS,
    MAX_ROWS,
    OPTION_HEAD,
    PRODUCT_SCALE,
    QUERY,
    QUERY_BIAS,
    RESIDUAL,
    RESIDUAL_BIAS,
    STATE,
    VALUE_HEAD,
    compiled,
    forward,
    row_of,
    softmax,
    value_of,
)
from playbench.bots.selfplay.network import aligned_zeros
from playbench.bots.selfplay.vectors import (
    LANES,
    WIDTH,
    filled,
    load,
    lowest_bit,
    positive_bits,
    store,
    total,
    where_positive,
)

CLIP: Final = 0.2
_MAX_RATIO: Final = 2.0
_MOMENTUM: Final = 0.9
_SQUARES_MEMORY: Final = 0.99
_EPSILON: Final = 1e-4
_WEIGHT_DECAY: Final = 0.3
_HIDDEN_BIAS_SCALE: Final = 2.0

# The rows of `Parameters.scratch`: the slopes of the loss in a layer's outputs, its inputs and an option's sums; and
# over a batch, the sums of the two dense layers' inputs.
_OUTPUTS, _INPUTS, _OPTION, _HIDDEN_SUM, _STATE_SUM = range(5)


class Parameters(NamedTuple):
    """The weights, and what the optimiser keeps for each of their rows."""

    weights: Any
    gradient: Any
    momenta: Any
    squares: Any
    """The running total of the mean square of the row's gradient, and that of the steps which it counts."""
    touched: Any
    """Whether the row has a gradient."""
    means: Any
    """The mean of the row's input."""
    scales: Any
    """By how much the row's steps shrink, as its input is large."""
    scratch: Any

    @classmethod
    def blank(cls) -> "Parameters":
        weights, gradient, momenta = (aligned_zeros((MAX_ROWS, WIDTH), np.float32) for _ in range(3))
        squares, touched, means = np.zeros((MAX_ROWS, 2)), np.zeros(MAX_ROWS, np.bool_), np.zeros(MAX_ROWS)
        scales = np.ones(MAX_ROWS)
        scales[HIDDEN_BIAS] = _HIDDEN_BIAS_SCALE
        return cls(weights, gradient, momenta, squares, touched, means, scales, aligned_zeros((5, WIDTH), np.float32))


@compiled
def estimate_advantages(steps: Any, rewards: Any, decay: float) -> Any:
    """Return each step's generalised advantage estimate (GAE). An episode's only reward comes at its end."""
    advantages = np.empty(len(steps))
    episode, later, advantage = -1, 0.0, 0.0
    for at in range(len(steps) - 1, -1, -1):
        step = steps[at]
        if step.episode != episode:
            episode, later, advantage = step.episode, rewards[step.episode], 0.0
        advantages[at] = advantage = later - step.value + decay * advantage
        later = step.value
    return advantages


@compiled
def measure(steps: Any, features: Any, every: int, totals: Any) -> None:
    """Add up, over some of the steps, each feature's count, its square, and its value if it is the position's."""
    for number in range(0, len(steps), every):
        start = steps[number].start
        at = start + 1
        for group in range(features[start] + 1):
            end = at + 1 + int64(features[at])
            for position in range(at + 1, end):
                row, value = row_of(features[position]), value_of(features[position])
                totals[row, 0] += 1
                totals[row, 1] += value * value
                totals[row, 2] += value if group == 0 else 0.0
            at = end


# The gradient.


@compiled
def _add_to(matrix: Any, row: int, vector: Any) -> None:
    store(matrix, row, load(matrix, row) + vector)


@compiled
def _group_backward(gradient: Any, touched: Any, features: Any, at: int, scratch: Any, slope_row: int) -> int:
    """Add the gradient of a group of features, and return where the next group begins."""
    end = at + 1 + int64(features[at])
    slope = load(scratch, slope_row)
    for position in range(at + 1, end):
        row = row_of(features[position])
        _add_to(gradient, row, slope * value_of(features[position]))
        touched[row] = True
    return end


@compiled
def _dense_backward(weights: Any, gradient: Any, first: int, bias: int, layers: Any, given: int, scratch: Any) -> None:
    """Add a dense layer's gradient, and carry the slope in its outputs back to that in its inputs."""
    slope = load(scratch, _OUTPUTS)
    _add_to(gradient, bias, slope)
    for word in range(WIDTH // LANES):
        bits = positive_bits(layers, given * (WIDTH // LANES) + word)
        while bits:
            unit = LANES * word + lowest_bit(bits)
            bits &= bits - uint64(1)
            _add_to(gradient, first + unit, slope * layers[given, unit])
            scratch[_INPUTS, unit] += total(load(weights, first + unit) * slope)


@compiled
def backward(parameters: Any, layers: Any, features: Any, start: int, logit_slopes: Any, value_slope: float) -> None:
    """Add the gradient of the step that `forward` has just worked on, given the slopes of the loss in its outputs."""
    weights, gradient, touched, scratch = (
        parameters.weights,
        parameters.gradient,
        parameters.touched,
        parameters.scratch,
    )
    _add_to(gradient, VALUE_HEAD, load(layers, STATE) * value_slope)
    store(scratch, _OUTPUTS, filled(0.0))
    store(scratch, _INPUTS, load(weights, VALUE_HEAD) * value_slope)
    at = start + 2 + int64(features[start + 1])
    for option in range(features[start]):
        sums, slope = load(layers, FIRST_OPTION + option), logit_slopes[option]
        joint = sums + load(layers, CONTEXT)
        through_joint = where_positive(joint, load(weights, OPTION_HEAD) * slope)
        _add_to(gradient, OPTION_HEAD, where_positive(joint, joint) * slope)
        _add_to(scratch, _OUTPUTS, through_joint)
        _add_to(scratch, _INPUTS, sums * (slope * PRODUCT_SCALE))
        store(scratch, _OPTION, through_joint + load(layers, STATE) * (slope * PRODUCT_SCALE))
        at = _group_backward(gradient, touched, features, at, scratch, _OPTION)
    _dense_backward(weights, gradient, QUERY, QUERY_BIAS, layers, STATE, scratch)
    store(scratch, _OUTPUTS, where_positive(load(layers, CORRECTION), load(scratch, _INPUTS)))
    _dense_backward(weights, gradient, RESIDUAL, RESIDUAL_BIAS, layers, HIDDEN, scratch)
    hidden = load(layers, HIDDEN)
    store(scratch, _INPUTS, where_positive(hidden, load(scratch, _INPUTS)))
    _add_to(gradient, HIDDEN_BIAS, load(scratch, _INPUTS))
    _group_backward(gradient, touched, features, start + 1, scratch, _INPUTS)
    _add_to(scratch, _HIDDEN_SUM, where_positive(hidden, hidden))
    _add_to(scratch, _STATE_SUM, load(layers, STATE))


@compiled
def add_gradients(
    parameters: Any, spaces: Any, features: Any, steps: Any, batch: Any, advantages: Any, targets: Any, bonus: float
) -> None:
    """Add the gradient of a batch's loss: PPO's clipped objective, the value's squared error, and an entropy bonus.

    The bonus is for the entropy as a share of the most that there could be, or many options would swamp the rest.
    """
    space = spaces[0]
    probabilities, logits, slopes = space.probabilities, space.logits, space.odds
    for number in batch:
        step, advantage = steps[number], advantages[number]
        options = int64(features[step.start])
        value = forward(parameters.weights, features, step.start, space.layers, logits)
        softmax(logits, options, probabilities)
        ratio = probabilities[step.pick] / step.probability
        is_clipped = ratio > 1 + CLIP if advantage > 0 else ratio < 1 - CLIP
        push = 0.0 if is_clipped else advantage * min(ratio, _MAX_RATIO)
        weight, mean_logit = bonus / math.log2(options), 0.0
        for option in range(options):
            mean_logit += probabilities[option] * logits[option]
        for option in range(options):
            slopes[option] = probabilities[option] * (push + weight * (logits[option] - mean_logit))
        slopes[step.pick] -= push
        backward(parameters, space.layers, features, step.start, slopes, value - targets[number])


@compiled
def adam(parameters: Any, rows: int, count: int, rate: float) -> None:
    """Take a step of Adam on the rows that `count` steps have touched, and clear their gradient.

    Each row has one second moment. Inputs count as centred, as the layer's bias makes up for their means.
    """
    weights, gradient, momenta, squares, touched, means, scales, scratch = parameters
    for unit in range(WIDTH):
        means[RESIDUAL + unit], scratch[_HIDDEN_SUM, unit] = scratch[_HIDDEN_SUM, unit] / count, 0.0
        means[QUERY + unit], scratch[_STATE_SUM, unit] = scratch[_STATE_SUM, unit] / count, 0.0
    for number in range(FIRST_FEATURE, FIRST_FEATURE + rows):
        row = number if number < rows else number - rows  # the biases come last, as the others need their gradient
        if row < FIRST_FEATURE or touched[row]:
            bias = HIDDEN_BIAS if row >= FIRST_FEATURE else RESIDUAL_BIAS if row < QUERY else QUERY_BIAS
            slope = (load(gradient, row) - load(gradient, bias) * means[row]) * (scales[row] / count)
            squares[row, 0] = _SQUARES_MEMORY * squares[row, 0] + total(slope * slope) / WIDTH
            squares[row, 1] = _SQUARES_MEMORY * squares[row, 1] + 1
            momentum = load(momenta, row) * _MOMENTUM + slope * (1 - _MOMENTUM)
            size = rate * scales[row] / (math.sqrt(squares[row, 0] / squares[row, 1]) + _EPSILON)
            change = load(weights, row) * (rate * _WEIGHT_DECAY) + momentum * size
            store(weights, row, load(weights, row) - change)
            _add_to(weights, bias, change * means[row])
            store(momenta, row, momentum)
            store(gradient, row, filled(0.0))
            touched[row] = False
