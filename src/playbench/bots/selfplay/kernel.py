"""The network's forward pass, from facts to a choice, in numba. Python and native code both call `decide`.

A feature is a row of the network's weights and a value. The position's features are summed into a hidden layer, which
one residual layer follows. Each option's features are summed too, and scored against that. So any number of options
fit, and a new card only adds rows. Features are summed in the order of their rows, and `exp` is our own, so the
digits are the same on every machine.
"""

from typing import Any, Final

import numpy as np
from numba import carray, float32, int64, types, uint32, uint64

from playbench.bots.selfplay.facts import (
    FACT,
    ITEMS,
    ITSELF,
    LINK,
    MAX_OPTIONS,
    NO_RANK,
    NO_WORD,
    ONE,
    OPTION,
    OUTPUT_UNIT,
    PRICE,
    SUBJECT,
    VALUE,
)
from playbench.bots.selfplay.vectors import (
    LANES,
    WIDTH,
    bits_of,
    filled,
    float_of,
    load,
    lowest_bit,
    pointer_to,
    positive_bits,
    store,
    total,
    where_positive,
)
from playbench.jit import cached_cfunc, cached_jit

# The first rows of the weights are the dense layers. The features' rows follow.
RESIDUAL: Final = 0
QUERY: Final = WIDTH
HIDDEN_BIAS, RESIDUAL_BIAS, QUERY_BIAS, VALUE_HEAD, OPTION_HEAD, FIRST_FEATURE = range(2 * WIDTH, 2 * WIDTH + 6)
MAX_ROWS: Final = 3 * 4096

# The rows of a workspace's `layers`. Each option's sum of features follows.
HIDDEN, CORRECTION, STATE, CONTEXT, FIRST_OPTION = range(5)
PRODUCT_SCALE: Final = 0.125

_MAX_TABLE_SIZE: Final = 1 << 15
_MAX_FACTS: Final = 1 << 14
_CHAINS: Final = 1 << 10
_MAX_STEP_FEATURES: Final = 1 << 18
_EXACT_UP_TO: Final = 12

NETWORK: Final = np.dtype([("weights", "f4", (MAX_ROWS, WIDTH)), ("table", "i8", _MAX_TABLE_SIZE), ("mask", "i8")])
"""A network as the kernel reads it. The table has the key and the row of each feature, by open addressing."""

STEP: Final = np.dtype(
    [("start", "i8"), ("episode", "i4"), ("pick", "i4"), ("probability", "f4"), ("value", "f4"), ("work", "i8")]
)
"""A decision that was recorded for training. Its features lie from `start` on."""

WORKSPACE: Final = np.dtype(
    [
        ("layers", "f4", (FIRST_OPTION + MAX_OPTIONS, WIDTH)),
        ("logits", "f4", MAX_OPTIONS),
        ("probabilities", "f4", MAX_OPTIONS),
        ("odds", "f4", MAX_OPTIONS),  # the probabilities under a style
        ("option_words", "i8", MAX_OPTIONS),  # what a style knows each option by
        ("value", "f8"),
        ("work", "i8"),
        # The features of the position or of one option, while they are being added up: each row's sum, and its key
        # if it has buckets; a bit for each row that has a sum; and a bit for each word of those that has any.
        ("sums", "i8", (MAX_ROWS, 2)),
        ("marks", "u8", MAX_ROWS // 64),
        ("marked_words", "u8", MAX_ROWS // 64 // 64),
        # The position's facts that have a word, in chains by that word.
        ("facts", "i8", (_MAX_FACTS, 6)),
        ("heads", "i4", _CHAINS),
        ("features", "u4", _MAX_STEP_FEATURES + 2 * MAX_ROWS + 2 * MAX_OPTIONS),
        # Where steps are recorded: each buffer's address, how much of it is used, and how much may be.
        ("step_buffer", "i8", 3),
        ("feature_buffer", "i8", 3),
        ("unknown_buffer", "i8", 3),
        ("episode", "i8"),
    ]
)
ADDRESS, USED, LIMIT = range(3)
_PATH, _FIELD, _WORD, _AMOUNT, _RANK, _NEXT = range(6)
_SAME, _HIGHER, _LOWER, _JUST_ABOVE, _JUST_BELOW, _COVERED = range(1, 7)

HEADER: Final = 7
"""How many numbers come before the facts in a call of `decide`."""

compiled: Final = cached_jit(error_model="numpy", nogil=True)


@compiled
def _mix(key: int, other: int) -> int:
    word = (uint64(key) * uint64(0x9E3779B97F4A7C15) + uint64(other)) * uint64(0xBF58476D1CE4E5B9)
    return int64(word >> uint64(32))


@compiled
def exp(power: float) -> float:
    """Return e to a power of at most 0, to about six digits."""
    twos = max(power, -60.0) * 1.4426950408889634
    whole = int64(twos - 0.5)
    rest = (twos - whole) * 0.6931471805599453
    series = 1 + rest * (1 + rest * (1 / 2 + rest * (1 / 6 + rest * (1 / 24 + rest * (1 / 120)))))
    return series * float_of(uint32((whole + 127) << 23))


# From facts to features.


@compiled
def fill_table(networks: Any, keys: Any) -> None:
    """Give each key its row. The table is kept small, so that it stays in the processor's cache."""
    network, size = networks[0], 64
    while size < min(3 * len(keys), _MAX_TABLE_SIZE):
        size *= 2
    table, network.mask = network.table, size - 1
    for place in range(size):
        table[place] = 0
    for position in range(len(keys)):
        place = int64(keys[position]) & network.mask
        while table[place]:
            place = (place + 1) & network.mask
        table[place] = int64(keys[position]) << 16 | (FIRST_FEATURE + position)


@compiled
def _find_row(space: Any, network: Any, key: int) -> int:
    """Return a feature's row. If it has none, note the key for the trainer, and return 0."""
    place = key & network.mask
    while network.table[place]:
        if network.table[place] >> 16 == key:
            return network.table[place] & 0xFFFF
        place = (place + 1) & network.mask
    buffer = space.unknown_buffer
    if space.episode >= 0 and buffer[USED] < buffer[LIMIT]:
        carray(pointer_to(buffer[ADDRESS]), buffer[LIMIT], np.int64)[buffer[USED]] = space.episode << 32 | key
        buffer[USED] += 1
    return 0


@compiled
def _add(space: Any, network: Any, key: int, amount: int, has_buckets: bool) -> None:
    """Add to a feature's sum. If it `has_buckets`, each size of that sum is also a feature of its own."""
    space.work += 1
    row = _find_row(space, network, key)
    if row:
        space.sums[row, 0] += amount
        space.sums[row, 1] = key * has_buckets
        space.marks[row >> 6] |= uint64(1) << uint64(row & 63)
        space.marked_words[row >> 12] |= uint64(1) << uint64(row >> 6 & 63)


@compiled
def _bucket(amount: int) -> int:
    """Return a small number itself, and for a larger one a code that changes four times as the number doubles."""
    size = abs(amount) // ONE
    code = size if size <= _EXACT_UP_TO else int64(bits_of(float32(size))) >> 21
    return code if amount > 0 else -1 - code


@compiled
def _pack(row: int, value: float) -> int:
    """Return a feature as 32 bits: the upper half of its value, and its row."""
    return int64(bits_of(float32(value))) & 0xFFFF0000 | row


@compiled
def row_of(feature: int) -> int:
    return int64(feature) & 0xFFFF


@compiled
def value_of(feature: int) -> float:
    return float_of(uint32(feature & 0xFFFF0000))


@compiled
def _write_group(space: Any, network: Any, start: int) -> int:
    """Write the count of the features that were added, and then each: its sum, and which bucket that falls in."""
    features, at = space.features, start + 1
    for high in range(len(space.marked_words)):
        words, space.marked_words[high] = space.marked_words[high], 0
        while words:
            word = 64 * high + lowest_bit(words)
            words &= words - uint64(1)
            marks, space.marks[word] = space.marks[word], 0
            while marks:
                row = 64 * word + lowest_bit(marks)
                marks &= marks - uint64(1)
                amount, key, space.sums[row, 0] = space.sums[row, 0], space.sums[row, 1], 0
                if amount and start < _MAX_STEP_FEATURES:
                    features[at] = _pack(row, amount / ONE)
                    at += 1
                    bucket = 0 if key == 0 or amount == ONE else _find_row(space, network, _mix(key, _bucket(amount)))
                    if bucket:
                        features[at] = _pack(bucket, 1.0)
                        at += 1
    features[start] = at - start - 1
    return at


@compiled
def _relate(space: Any, network: Any, subject: int, word: int, needed: int, rank: int, has_buckets: bool) -> None:
    """Add a feature for each fact of the position that has this word. Ranked cards are also compared."""
    link = space.heads[word & (_CHAINS - 1)]
    while link:
        fact = space.facts[link]
        link = fact[_NEXT]
        if fact[_WORD] == word and fact[_PATH] != subject:
            key, amount = _mix(subject, fact[_PATH]), fact[_AMOUNT]
            if rank != PRICE:
                _add(space, network, _mix(key, _SAME), amount, has_buckets)
            elif fact[_FIELD] == FACT:
                _add(space, network, _mix(key, _COVERED), min(amount, needed), False)
            if rank > NO_RANK and fact[_RANK] > NO_RANK and fact[_RANK] != rank:
                gap = fact[_RANK] - rank
                side = _HIGHER if gap > 0 else _LOWER
                _add(space, network, _mix(key, side), amount, False)
                _add(space, network, _mix(_mix(subject, fact[_FIELD]), side), amount, True)  # wherever it lies
                if abs(gap) == 1:
                    _add(space, network, _mix(key, _JUST_ABOVE if gap > 0 else _JUST_BELOW), amount, False)


@compiled
def _index(space: Any, network: Any, numbers: Any) -> tuple[int, int]:
    """Add the position's facts as features, and chain them by word. Return where they end, and the last link."""
    path, count, links, at = 0, 0, 0, HEADER
    while at < len(numbers) and numbers[at] != OPTION:
        field, word, amount, rank = numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3]
        at += 4
        if field in (ITEMS, SUBJECT):
            path, count = rank, amount
        elif amount:
            whole, amount, rank = (rank, amount, NO_RANK) if field < 0 else (_mix(path, field), amount * count, rank)
            if field != LINK:
                _add(space, network, _mix(whole, word), amount, field == FACT)
            if word != NO_WORD and rank != PRICE and links + 1 < _MAX_FACTS:
                links += 1
                fact, chain = space.facts[links], word & (_CHAINS - 1)
                fact[_PATH], fact[_FIELD], fact[_WORD], fact[_AMOUNT], fact[_RANK] = whole, field, word, amount, rank
                fact[_NEXT], space.heads[chain] = space.heads[chain], links
    return at, links


@compiled
def _encode(space: Any, network: Any, numbers: Any) -> int:
    """Write the number of options, the position's features and each option's. Return how many words that took."""
    first_option, links = _index(space, network, numbers)
    path, is_subject, options, used = 0, False, 0, 1
    for at in range(HEADER, len(numbers), 4):
        field, word, amount, rank = numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3]
        if field == OPTION:
            used = _write_group(space, network, used)
            space.option_words[options] = _mix(numbers[at + 7], numbers[at + 9])
            options += 1
        elif field in (ITEMS, SUBJECT):
            path, is_subject = rank, field == SUBJECT
        else:
            whole = rank if field < 0 else _mix(path, field)
            if at > first_option and amount:
                _add(space, network, _mix(whole, word), amount, field == FACT)
            if is_subject and field >= 0 and word != NO_WORD:
                _relate(space, network, whole, word, amount, rank, field == ITSELF)
    for link in range(1, links + 1):
        space.heads[space.facts[link, _WORD] & (_CHAINS - 1)] = 0
    space.features[0] = options
    return _write_group(space, network, used)


# The forward pass.


@compiled
def _sum_group(weights: Any, features: Any, at: int, layers: Any, layer: int) -> int:
    """Store the sum of a group of features, and return where the next group begins."""
    end = at + 1 + int64(features[at])
    sums = filled(0.0)
    for position in range(at + 1, end):
        sums += load(weights, row_of(features[position])) * value_of(features[position])
    store(layers, layer, sums)
    return end


@compiled
def _dense(weights: Any, first: int, bias: int, layers: Any, given: int, result: int) -> None:
    """Store a layer times a matrix, passing over the inputs that are 0."""
    sums = load(weights, bias)
    for word in range(WIDTH // LANES):
        bits = positive_bits(layers, given * (WIDTH // LANES) + word)
        while bits:
            unit = LANES * word + lowest_bit(bits)
            bits &= bits - uint64(1)
            sums += load(weights, first + unit) * layers[given, unit]
    store(layers, result, sums)


@compiled
def forward(weights: Any, features: Any, start: int, layers: Any, logits: Any) -> float:
    """Fill in the layers and the logits for the step whose features lie from `start` on, and return its value."""
    at = _sum_group(weights, features, start + 1, layers, HIDDEN)
    store(layers, HIDDEN, load(layers, HIDDEN) + load(weights, HIDDEN_BIAS))
    _dense(weights, RESIDUAL, RESIDUAL_BIAS, layers, HIDDEN, CORRECTION)
    hidden, correction = load(layers, HIDDEN), load(layers, CORRECTION)
    state = where_positive(hidden, hidden) + where_positive(correction, correction)
    store(layers, STATE, state)
    _dense(weights, QUERY, QUERY_BIAS, layers, STATE, CONTEXT)
    for option in range(features[start]):
        at = _sum_group(weights, features, at, layers, FIRST_OPTION + option)
        sums = load(layers, FIRST_OPTION + option)
        joint = sums + load(layers, CONTEXT)
        product = sums * load(layers, STATE) * PRODUCT_SCALE
        logits[option] = total(product + where_positive(joint, joint) * load(weights, OPTION_HEAD))
    return total(load(layers, STATE) * load(weights, VALUE_HEAD))


@compiled
def softmax(logits: Any, count: int, probabilities: Any) -> None:
    highest, whole = logits[0], 0.0
    for option in range(count):
        highest = max(highest, logits[option])
    for option in range(count):
        probabilities[option] = exp(logits[option] - highest)
        whole += probabilities[option]
    for option in range(count):
        probabilities[option] /= whole


# Choosing.


@compiled
def _sample(odds: Any, count: int, floor: float, share: float) -> int:
    """Return the option at a share of the way through the odds, leaving out those below `floor` times the best."""
    best, whole = 0, 0.0
    for option in range(count):
        best = option if odds[option] > odds[best] else best
    least = floor * odds[best]
    for option in range(count):
        whole += odds[option] if odds[option] >= least else 0.0
    left = share * whole
    for option in range(count):
        if odds[option] >= least:
            left -= odds[option]
            if left < 0:
                return option
    return best


@compiled
def _record(space: Any, used: int, pick: int) -> None:
    steps, features = space.step_buffer, space.feature_buffer
    if steps[USED] < steps[LIMIT] and features[USED] + used <= features[LIMIT]:
        step = carray(pointer_to(steps[ADDRESS]), steps[LIMIT], STEP)[steps[USED]]
        step.start, step.episode, step.pick, step.work = features[USED], space.episode, pick, space.work
        step.probability, step.value = space.probabilities[pick], space.value
        kept = carray(pointer_to(features[ADDRESS] + 4 * features[USED]), used, np.uint32)
        for at in range(used):
            kept[at] = space.features[at]
        steps[USED] += 1
        features[USED] += used


@cached_cfunc(int64(types.CPointer(int64), int64), error_model="numpy")
def decide(pointer: Any, count: int) -> int:
    """Return the position of the option to take. The `HEADER` is as `NetworkBot.choose` writes it."""
    numbers = carray(pointer, count)
    space = carray(pointer_to(numbers[0]), 1, WORKSPACE)[0]
    network = carray(pointer_to(numbers[1]), 1, NETWORK)[0]
    share, floor, style, spread = numbers[2] / 2**32, numbers[3] / ONE, numbers[4], numbers[5] / ONE
    space.episode = numbers[6]
    space.work = 0
    used = _encode(space, network, numbers)
    options = int64(space.features[0])
    space.value = forward(network.weights, space.features, 0, space.layers, space.logits)
    softmax(space.logits, options, space.probabilities)
    if spread:
        for option in range(options):
            space.logits[option] += spread * (_mix(style, space.option_words[option]) / 2**31 - 1)
        softmax(space.logits, options, space.odds)
    pick = _sample(space.odds if spread else space.probabilities, options, floor, share)
    if space.episode >= 0:
        _record(space, used, pick)
    return pick


@cached_cfunc(int64(types.CPointer(int64), int64), error_model="numpy")
def report(pointer: Any, count: int) -> int:
    """Return an output of the last decision, given a workspace's address and an option's position or `VALUE`."""
    numbers = carray(pointer, count)
    space = carray(pointer_to(numbers[0]), 1, WORKSPACE)[0]
    return int64(OUTPUT_UNIT * (space.value if numbers[1] == VALUE else space.probabilities[numbers[1]]))
