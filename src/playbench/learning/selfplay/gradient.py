"""The inner loops of training, in numba: advantages, the gradient of PPO's loss, and Adam."""

import math
from typing import Any

from numba import float32, int64, uint64

from playbench.bots.selfplay.kernel import (
    CONTEXT,
    CORRECTION,
    FIRST_FEATURE,
    FIRST_OPTION,
    HIDDEN,
    OPTION_HEAD,
    PRODUCT_SCALE,
    QUERY,
    QUERY_BIAS,
    RESIDUAL,
    RESIDUAL_BIAS,
    STATE,
    VALUE_HEAD,
    forward,
    kernel,
    row_of,
    softmax,
    value_of,
)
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


@kernel
def estimate_advantages(steps: Any, rewards: Any, decay: float, advantages: Any) -> None:
    """Fill in each step's generalised advantage estimate (GAE). An episode's only reward comes at its end."""
    episode, later, advantage = -1, 0.0, 0.0
    for at in range(len(steps) - 1, -1, -1):
        step = steps[at]
        if step.episode != episode:
            episode, later, advantage = step.episode, rewards[step.episode], 0.0
        advantages[at] = advantage = later - step.value + decay * advantage
        later = step.value


@kernel
def measure(steps: Any, features: Any, largest: Any) -> None:
    """Raise each row's entry in `largest` to the largest size that its feature has in these steps."""
    for step in steps:
        at = step.start + 1
        for _ in range(features[step.start] + 1):
            end = at + 1 + int64(features[at])
            for position in range(at + 1, end):
                row = row_of(features[position])
                largest[row] = max(largest[row], abs(value_of(features[position])))
            at = end


@kernel
def _add_to_group(gradient: Any, touched: Any, features: Any, at: int, layers: Any, layer: int) -> int:
    end = at + 1 + int64(features[at])
    slope = load(layers, layer)
    for position in range(at + 1, end):
        row = row_of(features[position])
        store(gradient, row, load(gradient, row) + slope * value_of(features[position]))
        touched[row] = True
    return end


@kernel
def _dense_backward(weights: Any, gradient: Any, first: int, bias: int, layers: Any, given: int, slopes: Any) -> None:
    """Carry the slope in row 0 of `slopes` back through a dense layer, and add it to that of the inputs, in row 1."""
    slope = load(slopes, 0)
    store(gradient, bias, load(gradient, bias) + slope)
    for word in range(WIDTH // LANES):
        bits = positive_bits(layers, given * (WIDTH // LANES) + word)
        while bits:
            unit = LANES * word + lowest_bit(bits)
            bits &= bits - uint64(1)
            store(gradient, first + unit, load(gradient, first + unit) + slope * layers[given, unit])
            slopes[1, unit] += total(load(weights, first + unit) * slope)


@kernel
def _backward(
    weights: Any, gradient: Any, touched: Any, features: Any, start: int, space: Any, value_slope: float, slopes: Any
) -> None:
    """Add one step's gradient, from the slopes of the loss in its value and, in `space.odds`, in its logits."""
    layers = space.layers
    store(gradient, VALUE_HEAD, load(gradient, VALUE_HEAD) + load(layers, STATE) * value_slope)
    store(slopes, 0, filled(0.0))
    store(slopes, 1, load(weights, VALUE_HEAD) * value_slope)
    at = start + 2 + int64(features[start + 1])
    for option in range(features[start]):
        sums, slope = load(layers, FIRST_OPTION + option), space.odds[option]
        joint = sums + load(layers, CONTEXT)
        store(gradient, OPTION_HEAD, load(gradient, OPTION_HEAD) + where_positive(joint, joint) * slope)
        through_joint = where_positive(joint, load(weights, OPTION_HEAD) * slope)
        store(slopes, 0, load(slopes, 0) + through_joint)
        store(slopes, 1, load(slopes, 1) + sums * (slope * PRODUCT_SCALE))
        store(slopes, 2, through_joint + load(layers, STATE) * (slope * PRODUCT_SCALE))
        at = _add_to_group(gradient, touched, features, at, slopes, 2)
    _dense_backward(weights, gradient, QUERY, QUERY_BIAS, layers, STATE, slopes)
    store(slopes, 0, where_positive(load(layers, CORRECTION), load(slopes, 1)))
    _dense_backward(weights, gradient, RESIDUAL, RESIDUAL_BIAS, layers, HIDDEN, slopes)
    store(slopes, 1, where_positive(load(layers, HIDDEN), load(slopes, 1)))
    _add_to_group(gradient, touched, features, start + 1, slopes, 1)


@kernel
def add_gradients(
    weights: Any,
    gradient: Any,
    touched: Any,
    features: Any,
    steps: Any,
    advantages: Any,
    errors: Any,
    chosen: Any,
    entropy_bonus: float,
    clip: float,
    value_weight: float,
    barrier: float,
    spaces: Any,
    slopes: Any,
) -> None:
    """Add the gradient of PPO's loss for the `chosen` steps. Each step's value was too low by its entry in `errors`."""
    space = spaces[0]
    probabilities, logits = space.probabilities, space.logits
    for number in chosen:
        step, advantage = steps[number], advantages[number]
        options = int64(features[step.start])
        value = forward(weights, features, step.start, space.layers, logits)
        softmax(logits, options, 1.0, probabilities)
        ratio = probabilities[step.pick] / step.probability
        is_clipped = ratio > 1 + clip if advantage > 0 else ratio < 1 - clip
        push = 0.0 if is_clipped else advantage * min(ratio, 2.0)
        mean_logit = 0.0
        for option in range(options):
            mean_logit += probabilities[option] * logits[option]
        for option in range(options):
            space.odds[option] = (
                probabilities[option] * (push + barrier + entropy_bonus * (logits[option] - mean_logit))
                - barrier / options
            )
        space.odds[step.pick] -= push
        _backward(
            weights,
            gradient,
            touched,
            features,
            step.start,
            space,
            value_weight * (value - step.value - errors[number]),
            slopes,
        )


@kernel
def adam(
    weights: Any,
    gradient: Any,
    touched: Any,
    momenta: Any,
    squares: Any,
    scales: Any,
    count: int,
    rate: float,
    epsilon: float,
    beta: float,
    decay: float,
) -> None:
    """Take one step on the rows that were touched, with a second moment for each row rather than for each weight."""
    for row in range(len(scales)):
        if row < FIRST_FEATURE or touched[row]:
            slope = load(gradient, row) * (scales[row] / count)
            squares[row, 0] = 0.99 * squares[row, 0] + total(slope * slope) / WIDTH
            squares[row, 1] = 0.99 * squares[row, 1] + 1
            momentum = load(momenta, row) * beta + slope * (1 - beta)
            step = rate * scales[row] / (math.sqrt(squares[row, 0] / squares[row, 1]) + epsilon)
            store(weights, row, load(weights, row) * (1 - rate * decay) - momentum * float32(step))
            store(momenta, row, momentum)
            store(gradient, row, filled(0.0))
            touched[row] = False
