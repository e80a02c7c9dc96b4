"""The kernel against the interpreter, on rules that are made up at random."""

import random

import numpy as np
import pytest

from playbench.hidden_rules.board import Look, plain_look
from playbench.hidden_rules.boards.generators import ImageBoards, PlainBoards
from playbench.hidden_rules.kernel.batch import InterpretedBatch
from playbench.hidden_rules.kernel.numba_batch import numba_batch
from playbench.hidden_rules.kernel.program import PICK
from playbench.hidden_rules.language.parser import parse_leniently, parse_rules
from playbench.hidden_rules.language.rules import RuleError
from playbench.hidden_rules.loading import load_rules
from playbench.hidden_rules.simulation import simulate, simulate_on

NAMES = [
    *("p", "p", "p", "pc", "ps", "p.size", "p.pos", "Nearby", "Remotest", "this.pos", "this.bucket", "this.size"),
    *("last.pos", "last.size", "q.color.pos", "q.bucket.size", "this.color", "last.color", "last.shape"),
    *("q.shape.color", "this", "last", "q.color", "q.bucket", "nothing"),
]
ORDERS = ["L1", "L2", "L3", "L4", "T", "B", "L", "R", "NearestObject", "Farthest", "Own"]
MIXED = (
    Look({"color": "RED", "shape": "star", "size": "1"}, "a"),
    Look({"color": "RED", "shape": "star", "size": "01"}, "like a, as a record"),
    Look({"color": "*", "size": "2"}, "b"),
    Look({"shape": "STAR", "size": "-3", "pos": "9"}, "c"),
    plain_look("star", "red"),
    plain_look("circle", "blue"),
)
BOARDS = [
    PlainBoards((0, 9)),
    PlainBoards((4, 12), (1, 3), (0, 4), is_crowded=True),
    PlainBoards((63, 63), (2, 2), is_crowded=True),
    ImageBoards((3, 8), MIXED),
]
SHOWN = ("cell", "turn", "bucket", "allowed", "refused")


def expression(luck, depth=2):
    def part():
        return expression(luck, depth - 1)

    if not depth or luck.random() < 0.3:
        return luck.choice([luck.choice(NAMES), luck.choice(NAMES), str(luck.randint(-2, 5)), '"RED"'][: 3 + depth % 2])
    sign = luck.choice(["+", "-", "*", "/", "%", "==", "==", "!=", "<", "<=", ">", ">="])
    return luck.choice(
        [f"({part()} {sign} {part()})", f"({part()} {sign} {part()})", f"[{part()}, {part()}]", f"!{part()}"]
    )


def atom(luck):
    def places():
        return f"[{', '.join([*luck.sample(ORDERS, luck.randint(1, 2)), *map(str, luck.sample(range(40), 3))])}]"

    values = {
        "count": str(luck.randint(-1, 3)),
        "color": luck.choice(["red", "[blue, Black, yellow]", "[RED, 1]", "last.color", expression(luck, 1)]),
        "shape": luck.choice(["star", "[circle, square, STAR]", "q.color.shape"]),
        "size": luck.choice(["[1..2]", "1", "p + 1"]),
        "pos": places(),
        "postpos": places(),
        "code": expression(luck),
        "bucket": expression(luck),
    }
    return f"({', '.join(f'{key}:{values[key]}' for key in luck.sample(sorted(values), luck.randint(0, 3)))})"


def rule(luck):
    own = luck.sample(range(1, 37), 12)
    rows = (
        luck.choice(["", "", "*", "0", "1", "2"]) + " ".join(atom(luck) for _ in range(luck.randint(1, 3)))
        for _ in range(luck.randint(1, 3))
    )
    return "\n".join([f"Order Own=[{own[0]}, {own[1:6]}, {own[6:]}]", *rows])


def course(batch, seed):
    """All that a batch shows while it is given the same attempts, sound and otherwise."""
    luck, which = np.random.default_rng(seed), np.arange(len(batch.states))
    batch.seed([seed])
    try:
        batch.deal(which)
        for _ in range(20):
            for state in batch.states:
                yield [state[name][: state["pieces"]].tolist() for name in SHOWN]
                yield [state[name] for name in ("finish", "attempts", "r_value")]
            likely = (batch.states["allowed"][:, :63] > 0).argmax(axis=1)
            pieces = np.where(luck.random(len(which)) < 0.7, likely, luck.integers(-1, 10, len(which)))
            yield batch.attempt(which, pieces, luck.integers(PICK, 5, len(which))).tolist()
        yield [array.tolist() for array in simulate_on(batch, 3, seed, may_repeat=seed % 3 > 0)[:3]]
    except RuleError as error:
        yield str(error)


def test_made_up_rules_play_the_same_on_both():
    compared = faults = 0
    for seed in range(150):
        rules, errors = parse_leniently(text := rule(random.Random(seed)), "made up")
        boards = BOARDS[seed % 7 % 4]
        if not errors and (tuned := numba_batch(rules, boards, 2, seed % 2 > 0)):
            ours = list(course(tuned, seed))
            assert ours == list(course(InterpretedBatch(rules, boards, 2, seed % 2 > 0), seed)), (seed, text)
            compared, faults = compared + 1, faults + isinstance(ours[-1], str)
    assert compared > 125
    assert 0 < faults < compared / 3


@pytest.mark.parametrize(
    ("rules", "boards"),
    [
        ("(bucket:this.pos + last.pos + q.color.pos + q.shape.pos + 1) (code:!p)", PlainBoards()),
        ("(color:red, bucket:0)" * 64 + "(bucket:1)", PlainBoards()),
        ("(bucket:Nearby)", PlainBoards((64, 64), is_crowded=True)),
    ],
)
def test_what_does_not_fit_the_kernel_is_interpreted(rules, boards):
    played = simulate(parse_rules(rules), boards, 2)
    assert not played.is_tuned
    assert (played.attempts - played.errors > 0).all()


@pytest.mark.parametrize(
    ("rule", "is_free", "may_repeat", "attempts"),
    [
        ("far-corner", False, True, 9 * 4),
        ("clockwise", False, True, 1 + 8 * 4),
        ("far-corner", False, False, sum((4 * left + 1) / (left + 1) for left in range(1, 10))),
        ("(pos:L1, bucket:0)", True, True, sum(4 * left for left in range(1, 10))),
    ],
)
def test_a_random_player_needs_as_many_attempts_as_chance_says(rule, is_free, may_repeat, attempts):
    rules = parse_rules(rule) if "(" in rule else load_rules(rule)
    played = simulate(rules, PlainBoards(), 20_000, is_free=is_free, may_repeat=may_repeat)
    assert played.is_tuned
    assert played.attempts.mean() == pytest.approx(attempts, rel=0.015)
    assert (played.finish == 1).all()
