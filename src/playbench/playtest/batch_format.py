"""A batch as plain data that JSON can hold, for a checkpoint. Changing this needs a new `checkpoint.FORMAT`."""

from collections import Counter
from dataclasses import asdict
from fractions import Fraction
from typing import Any

from playbench.loader.failures import Failure
from playbench.playtest.distribution import Distribution
from playbench.playtest.rows import Rows
from playbench.playtest.stage import Batch
from playbench.playtest.tally import Tally


def encoded(batch: Batch) -> dict[str, Any]:
    tally, rows = batch.tally, batch.rows
    return {
        "failures": [asdict(failure) for failure in batch.failures],
        "verdicts": list(tally.verdicts.items()),
        "scores": [(key, _encoded_values(values)) for key, values in tally.scores.items()],
        "stats": [(key, _encoded_values(values)) for key, values in tally.stats.items()],
        "order": tally.order,
        "rows": rows and [rows.indexes, rows.winners, rows.sides, rows.scores, list(rows.columns.items())],
        "notes": batch.notes,
        "faults": batch.faults,
    }


def decoded(games: range, data: dict[str, Any]) -> Batch:
    tally = Tally()
    tally.verdicts.update({tuple(key): count for key, count in data["verdicts"]})
    tally.scores.update({tuple(key): _decoded_values(values) for key, values in data["scores"]})
    tally.stats.update({tuple(key): _decoded_values(values) for key, values in data["stats"]})
    tally.order = {name: tuple(order) for name, order in data["order"].items()}
    rows = None
    if data["rows"]:
        indexes, winners, sides, scores, columns = data["rows"]
        rows = Rows(indexes, winners, sides, scores, {tuple(key): column for key, column in columns})
    failures = [Failure(**failure) for failure in data["failures"]]
    return Batch(games, failures, tally, rows=rows, notes=data["notes"], faults=data["faults"])


def _encoded_values(values: Distribution) -> dict[str, Any]:
    return {
        "numbers": list(values.numbers.items()),
        "bits": values._bits,
        "total": values.total.as_integer_ratio(),
        "span": [values.low, values.high] if values.count else None,
        "texts": None if values.too_many_texts else dict(values.texts),
        "text_count": values.text_count,
    }


def _decoded_values(data: dict[str, Any]) -> Distribution:
    values = Distribution()
    values.numbers, values._bits, values.total = dict(data["numbers"]), data["bits"], Fraction(*data["total"])
    values.count = sum(values.numbers.values())
    values.low, values.high = data["span"] or (values.low, values.high)
    values.too_many_texts, values.text_count = data["texts"] is None, data["text_count"]
    values.texts = Counter(data["texts"])
    return values
