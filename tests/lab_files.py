"""A lab's own files and the Rule Game server's recorded play, which lie beside the checkout if anywhere."""

import gzip
import json
import os
from functools import cache

import pytest
from support import ROOT

SHARED = ROOT.parent / "shared" / "hidden-rules"
GAME_DATA = SHARED / "game-data"

_is_expected = SHARED.is_dir() or bool(os.environ.get("CI") and SHARED.parent.is_dir())
"""The files may not be published, so a clone without `../shared` skips. Where CI has that, missing files fail."""

needs_lab_files = pytest.mark.skipif(not _is_expected, reason="the lab's files are not in ../shared/hidden-rules")


@cache
def traces(name):
    with gzip.open(SHARED / "traces" / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
