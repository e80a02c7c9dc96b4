"""The examples in the README and the manual work, and show what they say they do."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from commanding import command
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def examples(page):
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(language, title, text) for language, title, text in found if title or language in ("python", "console")]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples(page, write):
    """A titled block is a file; a Python block runs; each line under a `$ playbench` command is in its output."""
    namespace = {"__name__": "manual"}
    for language, title, text in examples(page):
        if title:
            write(text, title, imports=False)
        elif language == "python":
            exec(compile(text, page.name, "exec"), namespace)
        else:
            for words, *shown in (session.splitlines() for session in text.split("$ playbench ")[1:]):
                done = command(*shlex.split(words))
                assert done.returncode == 0, done.stdout + done.stderr
                printed = [line.split() for line in done.stdout.splitlines()]
                assert [line for line in shown if line.split() not in printed] == [], done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        text = (page.parent / path if path else page).read_bytes().decode(errors="replace")
        headings = [
            re.sub(r"\W+", "-", title.lower()).strip("-") for title in re.findall(r"^#+ (.*)", text, re.MULTILINE)
        ]
        assert not anchor or anchor in headings, (path, anchor)


def test_the_readme_leads_to_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text("utf-8")] == []


def test_one_command_runs_every_benchmark():
    """It takes its list from the manual, and shows it when asked for one that there is not."""
    done = subprocess.run([sys.executable, ROOT / "benchmarks", "nonesuch"], capture_output=True, text=True)
    scripts = [file.stem for file in ROOT.glob("benchmarks/*.py") if '== "__main__"' in file.read_text("utf-8")]
    assert sorted(done.stderr.partition("There are:")[2].replace(",", "").split()) == sorted(scripts)


def test_ci_runs_the_readmes_test_command():
    [shown] = [line for line in Path(PAGES[0]).read_text(encoding="utf-8").splitlines() if "bin/pytest" in line]
    assert shown in (ROOT / ".ci" / "run").read_text(encoding="utf-8")
