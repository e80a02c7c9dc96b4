"""The rule language, against values worked out from its description."""

import itertools
import random
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playbench import InputError
from playbench.hidden_rules import Code, Episode, Finish, load_boards, load_rules, parse_rules
from playbench.hidden_rules.board import Look, Piece, cell_at, plain_look
from playbench.hidden_rules.java_random import JavaRandom
from playbench.hidden_rules.language.rules import RuleError
from playbench.hidden_rules.loading import bundled_rules

BOARD = (
    Piece(0, cell_at(1, 1), plain_look("star", "red")),
    Piece(1, cell_at(5, 4), plain_look("circle", "red")),
    Piece(2, cell_at(2, 6), plain_look("star", "blue")),
    Piece(3, cell_at(2, 6), Look({"color": "red", "size": "007", "tag": "*"}, "image.svg")),
)
TOKENS = [*'()[],:*+-/%!<>=.#" \n', "..", "==", "Order", "count", "pos", "bucket", "code", "p", "this", "T", "1", "40"]


def allowed(rule, moves=()):
    """Each piece's buckets as digits, after the moves."""
    episode = Episode(parse_rules(rule), BOARD)
    assert [episode.attempt(*move) for move in moves] == [Code.ACCEPT] * len(moves)
    return ["".join(map(str, buckets)) for buckets in episode.buckets().values()]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("(*, star, *, *, [0, 6])", ["02", "", "02", ""]),
        ("(count:*, shape:*, bucket:*, pos:*)", ["0123"] * 4),
        ("(color:Red, bucket:Nearby)", ["3", "1", "", ""]),
        ("(color:red, pos:T, bucket:0)", ["", "", "", "0"]),
        ("(shape:[star, circle], color:red, postpos:T, bucket:0)", ["", "0", "", ""]),
        ("Order Z=[[9, 23], 1]\n(pos:Z, bucket:1)", ["", "1", "", ""]),
        ("Order T=[5]\n(pos:T, bucket:1)", ["1"] * 4),
        ("(size:7, bucket:0) (size:[7..7], bucket:1) (tag:any, bucket:2)", ["012", "012", "012", "12"]),
        ("(bucket:[-7 / 2, -7 % 3, 1 / 0])", ["13"] * 4),
        ("(bucket:(2147483647 + 2) / 3)", ["2"] * 4),
        ("(bucket:2 == p) (bucket:p == 1)", ["2"] * 4),
        ('(code:this.color == "red", bucket:0) (code:0, bucket:1)', ["1", "1", "1", "01"]),
        ("0 ()\n(count:0, bucket:0) (bucket:3)", ["3"] * 4),
    ],
)
def test_what_a_rule_allows_at_first(rule, expected):
    assert allowed(rule) == expected


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("1 ()\n(bucket:p + 1)", ["0"] * 3),
        ("(code:!p) (bucket:pc) (bucket:ps - 1)", ["3", "2", ""]),
        ("(count:1, color:red) (count:1, bucket:3)\n(bucket:1)", ["1"] * 3),
        ("(code:!last) (shape:last.shape, bucket:last.pos)", ["", "1", ""]),
    ],
)
def test_what_it_allows_after_a_move(rule, expected):
    assert allowed(rule, [(0, 3)]) == expected


def test_each_kind_of_attempt_has_its_code_and_r_value():
    episode = Episode(parse_rules("(color:red, bucket:[0, 1])"), BOARD, is_free=True)
    codes = [episode.attempt(*move) for move in [(2, 0), (0,), (0, 2), (9, 0), (9,), (-1, 0), (0, 4)]]
    assert codes == [7, 0, 4, -10, -10, -2, -2]
    assert [episode.attempt_at(*move) for move in [(3, 3, 0), (2, 6, 0), (7, 1, 0), (1, 1, 0)]] == [3, -11, -2, 0]
    assert [attempt.r_value for attempt in episode.attempts] == [0, 1, 16 / 6, 0, 16 / 6]
    assert [episode.attempt(piece, 1) for piece in (1, 3, 2)] == [0, 0, -4]
    assert episode.finish == Finish.STALEMATE


def test_the_comments_at_the_top_name_and_describe_it():
    rules = parse_rules("#-- All goes\n\n## Display: Easy\n() # not this\n# nor this")
    assert (rules.display_name, rules.description) == ("Easy", "All goes")


@pytest.mark.parametrize(
    ("rule", "place", "words"),
    [
        ("()\n  (color red)", (2, 10), "Expected ':'"),
        ("(bucket:p=1)", (1, 10), "write =="),
        ("(color:red", (1, 11), "cannot go on to the next line"),
        ("(*,*,*)", (1, 7), "five values"),
        ("(color:“red”)", (1, 8), "straight quotes"),
        ("(pos:t)", (1, 6), "Did you mean 'T'?"),
        ("(color:red, color:blue)", (1, 13), "write a list"),
        ("Order A=[1, [2, 1]]\n()", (1, 17), "already"),
        ("(bucket:__import__(1))", (1, 19), "Expected"),
    ],
)
def test_an_error_points_at_its_place(rule, place, words):
    with pytest.raises(RuleError) as caught:
        parse_rules(rule)
    assert caught.value.position[1:3] == place
    assert words in caught.value.problem
    assert str(caught.value).splitlines()[-1] == " " * (place[1] + 1) + "^"


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("()\n" * 40_000, "limit of 100,000"),
        ("(bucket:" + "[" * 40_000, "nest 50 deep"),
        ("(bucket:" + "9" * 90_000 + ")", "2147483647 at most"),
        ("(bucket:" + "+".join(f"[0,{2**power}]" for power in range(30)) + ")", "limit of 10,000 pairs"),
        ("(bucket:this.pos+" + "+".join(f"[0,{2**power}]" for power in range(30)) + ")", "limit of 10,000 pairs"),
    ],
    ids=["size", "nesting", "number", "set", "set in play"],
)
def test_past_a_limit_it_is_refused_before_the_work_is_done(rule, words):
    began = time.process_time()
    with pytest.raises(InputError, match=words):
        Episode(parse_rules(rule), BOARD)
    assert time.process_time() - began < 5


def test_long_runs_of_operators_do_not_exhaust_the_stack():
    assert allowed("(code:" + "!" * 2001 + "p, bucket:this.bucket * 0" + "+1" * 2001 + ")") == ["1"] * 4
    assert allowed("(bucket:" + "!(1+" * 24 + "[" * 25 + "p" + "]" * 25 + ")" * 24 + ") (bucket:2)") == ["2"] * 4


def plays_or_is_refused_cleanly(text):
    try:
        Episode(parse_rules(text), BOARD).attempt(0, 0)
    except RuleError as error:
        assert 1 <= error.position.column <= len(error.position.text) + 1, text  # noqa: PT017 (most texts, but not all, fail)
        return False
    return True


@settings(max_examples=150)
@given(st.text())
def test_any_text_is_a_rule_or_a_clean_error(text):
    plays_or_is_refused_cleanly(text)


def test_damaged_rules_are_rules_or_clean_errors():
    luck, texts = random.Random(1), [file.read_text().partition("\n")[2] for file in bundled_rules().values()]
    survivors = 0
    for _ in range(2000):
        text = luck.choice([*texts, "Order Z=[1, [2, 3]]\n2 (1, *, *, Z, [p, -1]) (size:[1..3])"])
        for _ in range(luck.randint(1, 3)):
            at = luck.randrange(len(text) + 1)
            text = text[:at] + "".join(luck.choices(TOKENS, k=luck.randint(0, 2))) + text[at + luck.randint(0, 3) :]
        survivors += plays_or_is_refused_cleanly(text)
    assert 100 < survivors < 1000


@pytest.mark.parametrize(
    ("encoding", "line_end"),
    [
        *itertools.product(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"], ["\n", "\r\n", "\r"]),
        *itertools.product(["cp1252"], ["\n", "\r\n"]),
    ],
)
def test_files_read_the_same_however_they_were_saved(tmp_path, encoding, line_end):
    rule = ["# Crème de la crème", "1 (color:crème, bucket:1)", "(bucket:2)", ""]
    board = ['{"value": [', '{"id": "4", "shape": "star", "color": "crème", "x": 1, "y": 6}', "]},", ""]
    for name, lines in ("rule.txt", rule), ("board.json", board):
        (tmp_path / name).write_bytes(line_end.join(lines).encode(encoding))
    rules = load_rules(tmp_path / "rule")
    assert rules.description == "Crème de la crème"
    assert Episode(rules, load_boards(tmp_path / "board.json").deal(JavaRandom())).buckets() == {4: (1,)}
