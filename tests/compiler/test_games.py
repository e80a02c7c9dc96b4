"""Games in many styles, which were written from the manual and with no knowledge of the translator."""

from pathlib import Path

import pytest
from support import native_batch, need_c_compiler

from playbench.loader.job import make_job
from playbench.workers import native as batches
from playbench.workers.batch import BatchOptions, LoadedJob, play_batch

GAMES = sorted((Path(__file__).parent / "games").glob("*/*.py"))


@pytest.mark.parametrize("game", GAMES, ids=lambda path: path.stem)
def test_a_game_runs_natively_and_comes_out_as_in_python(game, monkeypatch):
    need_c_compiler()
    monkeypatch.setattr(batches.NativePlayer, "_try_out", lambda loaded: None)  # it may give up on a slow, hasty build
    loaded, games, wants = LoadedJob(make_job(game)), range(12), BatchOptions(rows=True)
    native = native_batch(loaded, len(games), rows=True)
    assert (native.native, native.refusal, native.fallbacks) == (len(games), "", {})
    assert repr(native.rows) == repr(play_batch(loaded, games, wants).rows)
