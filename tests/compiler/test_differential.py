"""Random programs give natively what they give in Python. `fuzz.py` tries many more."""

import pytest
from compiler import programs
from compiler.comparing import outcomes_of
from support import need_c_compiler


@pytest.mark.parametrize(
    ("seed", "count", "flags"),
    [(1, 70, "-O0"), (2, 40, "-O0 -DMIN_BYTES_BETWEEN_COLLECTIONS=4096"), (3, 8, "")],
    ids=["quickly built", "often collected", "optimised"],
)
def test_random_programs_run_natively_with_pythons_results(seed, count, flags, tmp_path):
    need_c_compiler()
    path = tmp_path / "batch.py"
    path.write_text(programs.module(seed, count), encoding="utf-8")
    outcomes = outcomes_of(path, flags, seed)
    assert [outcome for outcome in outcomes if outcome.is_divergence] == []
    assert len(outcomes) == count * len(programs.ARGUMENTS)
    others = [outcome for outcome in outcomes if outcome.kind != "same"]
    assert len(others) <= len(outcomes) * 0.15, others


def test_a_seed_always_gives_the_same_programs():
    assert programs.module(1, 3) == programs.module(1, 3) != programs.module(2, 3)
