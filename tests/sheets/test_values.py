import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playbench import InputError
from playbench.sheets.values import convert

quick = settings(derandomize=True, max_examples=100, deadline=None, database=None)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("  Fire imp ", "Fire imp"),
        ("Fire\xa0imp\u200b", "Fire imp"),
        ("Cafe\u0301", "Café"),
        ("", ""),
        ("   ", ""),
        ("007", 7),
        ("+2", 2),
        ("\N{MINUS SIGN}2", -2),
        ("\uff11\uff0e\uff15", 1.5),
        ("3.0", 3),
        (".5", 0.5),
        ("1.234", 1.234),
        ("1E-05", 0.00001),
        ("1.5e3", 1500),
        ("7%", 0.07),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1\xa0200", 1200),
        ("12345678901234567890", 12345678901234567890),
        ("TRUE", True),
        ("fAlse", False),
        ("[]", []),
        ("[a, 2, true]", ["a", 2, True]),
        ("[1,234]", [1, 234]),
        ("[[1, 2], [3, [4]], []]", [[1, 2], [3, [4]], []]),
        ("""["a, b", '007', Hero's axe, “x, y”]""", ["a, b", "007", "Hero's axe", "x, y"]),
        ("[a,, b, ]", ["a", "", "b"]),
    ],
)
def test_text_becomes_its_value(text, value):
    assert repr(convert(text)) == repr(value)


@pytest.mark.parametrize(
    "text",
    [
        "nan",
        "inf",
        "1_000",
        "1e5",
        "1O",
        "2d6",
        "1-3",
        "1.2.3",
        "1,2,3",
        "-",
        "1.0e999",
        "[Tap] or [2]",
        "[a",
    ],
)
def test_names_that_resemble_values_stay_text(text):
    assert convert(text) == text


@pytest.mark.parametrize(("text", "meanings"), [("1,234", "1234 or 1.234"), ("2,3", r"2.3 or the list \[2,3]")])
def test_an_ambiguous_number_is_refused(text, meanings):
    with pytest.raises(InputError, match=meanings):
        convert(text)


def test_nesting_has_a_limit():
    with pytest.raises(InputError, match="deeper than the limit of 20"):
        convert("[" * 5000 + "]" * 5000)


@quick
@given(st.lists(st.recursive(st.integers() | st.booleans() | st.text("a1, []'"), st.lists, max_leaves=6)))
def test_a_list_written_as_json_reads_back(items):
    assert repr(convert(json.dumps(items))) == repr(items)


@quick
@given(st.text("01.,-+e% '[]\"a", max_size=10))
def test_any_text_converts_or_is_refused(text):
    with suppress(InputError):
        assert convert(f"\xa0{text} ") == convert(text)


def test_no_stays_text_but_counts_as_false():
    assert [(convert(word), bool(convert(word))) for word in ("yes", "No", "none")] == [
        ("yes", True),
        ("No", False),
        ("none", True),
    ]
