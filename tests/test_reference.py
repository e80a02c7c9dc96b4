"""The generated reference is up to date, and describes the whole public surface."""

import re

import pytest
from support import ROOT
from write_reference import FOLDER, LIBRARY_INTERFACE, OPERATORS, make_reference

COMMAND = "python scripts/write_reference.py"


@pytest.fixture(scope="module")
def reference():
    return make_reference()


def test_the_committed_pages_are_what_the_code_gives(reference):
    files = [FOLDER / "commands.md", *FOLDER.glob("python/*.md")]
    committed = {file.relative_to(FOLDER).as_posix(): file.read_text(encoding="utf-8") for file in files}
    outdated = {path for path, _ in committed.items() ^ reference.pages.items()}
    assert not outdated, f"The reference is out of date. Run: {COMMAND}"


def test_every_public_name_and_option_is_described(reference):
    assert reference.undescribed == [], f"Give each of these a docstring or help, and then run: {COMMAND}"


def test_every_promised_name_is_listed(reference):
    """`tests/promises.py` finds these in the running code, whereas the reference is made from the source."""
    text = "\n".join(page for path, page in reference.pages.items() if re.match(r"python/(?!index)", path))
    listed = set()
    for entry in text.split("\n## ")[1:]:
        owner = re.search(r"`(\w+)`", entry)[1]
        members = re.findall(r"^(?:- `|### `\w+\.)(\w+)", entry, re.MULTILINE)
        listed |= {owner, *(f"{owner}.{member}" for member in members)}
    recorded = (ROOT / "tests" / "surface" / "python.txt").read_text(encoding="utf-8")
    recorded = recorded.replace("((Checkup).findings)", "Finding")
    promised = re.findall(
        r"^(?:playbench\.(?:envs\.|hidden_rules\.|lab\.)?)?([\w.]+)", re.sub("[()]", "", recorded), re.M
    )
    missing = [name for name in promised if name not in listed and not LIBRARY_INTERFACE.match(name)]
    assert [name for name in missing if name.rpartition(".")[2] not in OPERATORS] == []
