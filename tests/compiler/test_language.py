"""The cases of `language.py` give natively what they give in Python, or bail out as they should."""

import pytest
from compiler import language
from compiler.comparing import outcomes_of, spelled
from support import need_c_compiler


@pytest.fixture(scope="module")
def outcomes():
    need_c_compiler()
    found = outcomes_of(language.__file__, "-O0")
    assert len(found) == len(language.CALLS), found[-1].detail
    return {outcome.call: outcome for outcome in found}


def expected_to_be(*kinds):
    return [name for name, kind in language.EXPECTED.items() if kind in kinds]


@pytest.mark.parametrize("name", expected_to_be("native"))
def test_it_runs_natively_with_pythons_result(name, outcomes):
    assert outcomes[name].kind == "same", outcomes[name].detail


@pytest.mark.parametrize("name", expected_to_be("exact"))
def test_it_gives_pythons_result_or_bails_out(name, outcomes):
    assert not outcomes[name].is_divergence, outcomes[name].detail


@pytest.mark.parametrize("name", expected_to_be(*{*language.EXPECTED.values()} - {"native", "exact"}))
def test_it_bails_out_for_its_reason(name, outcomes):
    assert outcomes[name].kind in ("bailed", "raised"), outcomes[name].detail
    assert outcomes[name].detail.startswith(language.EXPECTED[name])


def test_a_constant_that_cannot_be_native_stops_only_what_reads_it(tmp_path):
    need_c_compiler()
    path = tmp_path / "constants.py"
    path.write_text("""
import math
HUGE = 2**200
def reads_nan(): return math.nan
def reads_huge(): return HUGE
def reads_neither(): return 1
CALLS = [(reads_nan, ()), (reads_huge, ()), (reads_neither, ())]
""")
    *others, last = outcomes_of(path, "-O0")
    assert ([outcome.is_divergence for outcome in others], last.kind) == ([False, False], "same")


@pytest.mark.parametrize(
    ("one", "other"),
    [(1, True), (1, 1.0), (0.0, -0.0), ({1: 0, 2: 0}, {2: 0, 1: 0}), ([[]] * 2, [[], []]), ({1}, frozenset({1}))],
)
def test_the_comparison_tells_equal_values_apart(one, other):
    assert list(spelled(one, {})) != list(spelled(other, {}))
