"""Games in many styles, which were written from the manual and with no knowledge of the translator."""

from pathlib import Path

import pytest
from support import figures, need_c_compiler

import playbench

GAMES = sorted((Path(__file__).parent / "games").glob("*/*.py"))


@pytest.mark.parametrize("game", GAMES, ids=lambda path: path.stem)
def test_a_game_runs_natively_and_gives_pythons_figures(game):
    need_c_compiler()
    native, plain = (playbench.run(game, 25, compile=how, workers=1, quiet=True) for how in ("always", "never"))
    assert (native.compiled, native.failed, native.notices) == (True, 0, [])
    assert figures(native) == figures(plain)
