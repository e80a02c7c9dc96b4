"""A bundled game is tested here just by being there."""

import ast
import inspect
import io
import os
import tokenize
from pathlib import Path

import pytest
from commanding import command
from support import BRIEF

import playbench
from playbench.loader.find_game import bundled_games, find_game

GAMES = sorted(bundled_games())
WITHOUT_SECRETS = {"connect-four", "costume", "golf", "pig", "tic-tac-toe"}
"""It is leaks that take a large sample to find."""
PLAYTHROUGHS = Path(__file__).parent / "playthroughs"


@pytest.mark.parametrize("game", GAMES)
def test_it_passes_check(game):
    short_hole = BRIEF["golf"] | {"stroke_cap": 3}
    fewer = {"golf": {"players": 2, "params": short_hole}}
    games = 2 if game in WITHOUT_SECRETS else 5
    checkup = playbench.check(game, games, **{"params": BRIEF.get(game)} | fewer.get(game, {}))
    assert set(checkup.outcomes.values()) == {"passed"}, checkup
    assert checkup.findings == []


@pytest.mark.parametrize("game", GAMES)
def test_it_plays_as_recorded(game):
    """A change of rules, or of the random numbers that a seed gives, shows as a diff. RECORD=1 accepts it."""
    changes = [f"--set={name}={value}" for name, value in BRIEF.get(game, {}).items()]
    output, recording = (
        command("replay", game, "--seed", 1, "--index", 0, *changes).stdout,
        PLAYTHROUGHS / f"{game}.txt",
    )
    if os.environ.get("RECORD"):
        recording.write_text(output, encoding="utf-8")
    assert output == recording.read_text(encoding="utf-8")


@pytest.mark.parametrize("game", GAMES)
def test_it_uses_only_the_public_interface(game):
    for file in find_game(game).modules.values():
        nodes = list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))
        imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
        own = ("playbench.games.", "playbench.hidden_rules")  # the engine that one game shares with the lab
        assert not {name for name in imported if name.startswith("playbench.") and not name.startswith(own)}


@pytest.mark.parametrize(("game", "max_lines"), [("tic-tac-toe", 30), ("kuhn-poker", 45), ("no-thanks", 60)])
def test_the_rules_are_short(game, max_lines):
    """The whole file counts, strategies and all, but for blank lines, comments and docstrings."""
    text = Path(inspect.getfile(find_game(game).game_class)).read_text(encoding="utf-8")
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    code = {token.start[0] for token in tokens if token.string.strip() and not token.string.startswith(("#", '"""'))}
    assert len(code) <= max_lines
