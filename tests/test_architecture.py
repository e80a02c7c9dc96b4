"""What docs/architecture.md says of the code, beyond the layers that import-linter checks."""

import ast
import re
from pathlib import Path

import pytest
from support import ROOT

import playbench

PACKAGE = Path(playbench.__file__).parent
WORKINGS = {"_game", "_seated", "_parts", "_referee", "_factory", "_decisions", "_trackers", "_holder", "_watchers"}
MAY_READ_WORKINGS = ("core/", "parts/", "compiler/library/toolkit.py")
"""The last has the native versions of some of core's functions."""


def test_only_core_and_parts_read_a_games_workings():
    reads = [
        f"{name}, line {node.lineno}: {ast.unparse(node)}"
        for file in PACKAGE.rglob("*.py")
        if not (name := file.relative_to(PACKAGE).as_posix()).startswith(MAY_READ_WORKINGS)
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Attribute) and node.attr in WORKINGS and ast.unparse(node.value) != "self"
    ]
    assert reads == []


@pytest.mark.parametrize(("page", "folder"), [("architecture.md", ""), ("developing/compiler.md", "compiler")])
def test_the_files_and_classes_that_a_page_names_exist(page, folder):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    paths = re.findall(r"`([\w/]+(?:\.py|/))`", text)
    assert [
        path for path in paths if not any((home / path).exists() for home in (PACKAGE / folder, PACKAGE, ROOT))
    ] == []
    source = "".join(file.read_text(encoding="utf-8") for file in PACKAGE.rglob("*.py"))
    assert [name for name in re.findall(r"`([A-Z][a-z]\w+)`", text) if name not in source] == []
