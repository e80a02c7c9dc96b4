"""The examples in the README and the manual work, and show what they say they do.

`mkdocs build --strict` checks the links within the manual.
"""

import re
import shlex
import subprocess
import sys
from itertools import dropwhile, groupby, pairwise

import pytest
import typer
from commanding import command
from support import ROOT

from playbench.cli import app
from playbench.cli.common import rejoin_lists

README, DOCS = ROOT / "README.md", ROOT / "docs"
MANUAL = sorted(DOCS.rglob("*.md"))
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def for_each(pages):
    return pytest.mark.parametrize(
        "page", pages, ids=lambda page: page.relative_to(ROOT).as_posix().removeprefix("docs/")
    )


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def examples(page):
    return [(kind, title, text) for kind, title, text in blocks(page) if title or kind in ("python", "console")]


@for_each([page for page in [README, *MANUAL] if examples(page)])
def test_examples(page, write, monkeypatch):
    """A titled block is a file; a Python block runs; each line under a `$ playbench` command is in its output."""
    if page == README:  # which quotes what a bot has learned
        monkeypatch.setattr("playbench.bots.selfplay.request.DEFAULT_MINUTES", 1.0)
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
                assert not ends_with_a_header(shown, done.stdout), f"Show a row under the header of: {words}"


def ends_with_a_header(shown, output):
    """A table's header is the line above its rule."""
    headers = [line.split() for line, below in pairwise(output.splitlines()) if set(below.strip()) == {"─"}]
    lines = [line.split() for line in shown if line.strip("─ ")]
    return bool(lines) and lines[-1] in headers


def test_a_header_without_a_row_is_noticed():
    output = command("run", "pig", "--games", 2, "--workers", 1).stdout
    header, rule, row = output.splitlines()[2:5]
    assert ends_with_a_header([header], output)
    assert ends_with_a_header([header, rule], output)
    assert not ends_with_a_header([header, rule, row], output)


def playbench_commands(script):
    """The arguments of each `playbench` command in a shell script."""
    for line in script.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        for _, words in groupby(lexer, key=lambda word: set(word) <= set("&|;<>")):
            program, *arguments = [*dropwhile(lambda word: re.match(r"\w+=", word), words)] or [""]
            if program == "playbench" or program.endswith("bin/playbench"):
                yield arguments


def parse(arguments):
    """Read a command line as `playbench` would, and raise its error if it has one, but run nothing."""
    found, words = typer.main.get_command(app), rejoin_lists(arguments)
    while words and words[0] in getattr(found, "commands", ()):
        found = found.commands[words.pop(0)]
    if words[:1] not in (["--help"], ["--version"]):
        assert not hasattr(found, "commands"), f"There is no such command: playbench {shlex.join(arguments)}"
        found.make_context("playbench", words)


def scripts(page):
    return "\n".join(text for language, _, text in blocks(page) if language == "sh")


@for_each([page for page in [README, *MANUAL] if "playbench" in scripts(page)])
def test_commands_in_shell_blocks_exist(page):
    for arguments in playbench_commands(scripts(page)):
        parse(arguments)


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("cd games && A=1 .venv/bin/playbench run pig --gams 5 > out.txt  # a comment", "No such option"),
        ("playbench lab \\\n  chek study", "no such command"),
    ],
)
def test_a_misspelt_command_is_noticed(line, error):
    [arguments] = playbench_commands(line)
    with pytest.raises(Exception, match=error):
        parse(arguments)


def links(page):
    """The file and the anchor of each link that stays within the project."""
    found = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    """As GitHub makes them."""
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


@for_each([README, ROOT / "CHANGELOG.md"])
def test_links_into_the_manual_lead_somewhere(page):
    broken = [(file, at) for file, at in links(page) if not file.exists() or (at and at not in anchors(file))]
    assert broken == []


def test_links_lead_from_the_index_to_every_page():
    unreached, waiting = set(MANUAL), [DOCS / "index.md"]
    while waiting:
        if (page := waiting.pop()) in unreached:
            unreached.remove(page)
            waiting += [file for file, _ in links(page)]
    assert sorted(unreached) == []


def test_one_command_runs_every_benchmark():
    """It takes its list from the page of figures, and shows it when asked for one that there is not."""
    done = subprocess.run([sys.executable, ROOT / "benchmarks", "nonesuch"], capture_output=True, text=True)
    scripts = [file.stem for file in ROOT.glob("benchmarks/*.py") if '== "__main__"' in file.read_text("utf-8")]
    assert sorted(done.stderr.partition("There are:")[2].replace(",", "").split()) == sorted(scripts)


def test_ci_runs_the_readmes_test_command():
    [shown] = [line for line in README.read_text(encoding="utf-8").splitlines() if "bin/pytest" in line]
    assert shown in (ROOT / ".ci" / "run").read_text(encoding="utf-8")
