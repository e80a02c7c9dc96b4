"""Games, bots, parameters and data, as users name them."""

import http.server
import os
import re
import threading
from pathlib import Path

import pytest
from support import cli

import playbench
from playbench import InputError
from playbench.loader.job import make_job
from playbench.sheets.writing import write_xlsx

PARAMETERS = """
    class Knobs(Game):
        size: int = param(3, low=1, high=9)
        rate: float = param(0.5)
        code: str = param("x")
        mode = param("easy", among=["easy", "hard"])
        fog = param(False)
        steps: list[int] = param([1])

        def is_over(self):
            return True
"""

SHORT_GAME = {
    "Parameters": [["Lowest card", 1], ["Highest card", 10], ["Set aside", 2]],
    "Chips": [["Players", "Chips"], [4, 1]],
}


def test_parameters_are_read_as_their_declared_types(write):
    given = {"size": "7", "rate": "2", "code": "007", "Mode": "hard", "fog": "yes", "steps": "[2, 3]"}
    found = make_job(write(PARAMETERS), params=given).parameters
    assert repr(found) == repr({"size": 7, "rate": 2.0, "code": "007", "mode": "hard", "fog": True, "steps": [2, 3]})


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"sise": 1}, "no parameter 'sise'. Did you mean 'size'?"),
        ({"size": "2.5"}, "size must be a whole number, not 2.5"),
        ({"size": "0"}, "at least 1"),
        ({"size": 10}, "at most 9"),
        ({"size": "1,234"}, "--set size"),
        ({"rate": "fast"}, "must be a number"),
        ({"mode": "hrad"}, "Did you mean 'hard'?"),
    ],
)
def test_a_bad_parameter_is_explained(write, params, message):
    with pytest.raises(InputError, match=re.escape(message)):
        make_job(write(PARAMETERS), params=params)


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("no-tanks", {}, "Did you mean 'no-thanks'?"),
        ("gmae.py", {}, "Did you mean 'game.py'?"),
        ("pig", {"bots": "hodl:20"}, "Did you mean 'hold'?"),
        ("pig", {"bots": "hold:att=20"}, "Did you mean 'at'?"),
        ("pig", {"bots": "hold:many"}, "must be a whole number"),
        ("pig", {"bots": "hold:1:2"}, "takes only at"),
        ("pig", {"bots": "random:1"}, "takes no arguments"),
        ("pig", {"bots": "hold,random", "players": 3}, "2 bots cannot fill 3 seats"),
        ("pig", {"players": 9}, "for 2 to 6 players, not 9"),
        ("pig", {"seed": -1}, "--seed"),
    ],
)
def test_a_bad_name_or_number_is_explained(write, game, options, message):
    write(PARAMETERS)
    with pytest.raises(InputError, match=re.escape(message)):
        make_job(game, **options)


def test_set_outranks_the_workbook_which_outranks_the_default(write):
    write("Name,Value\nSize,5\nRate,0.25\n", "parameters.csv")
    found = make_job(write(PARAMETERS), data="parameters.csv", params={"size": 6}).parameters
    assert (found["size"], found["rate"], found["fog"]) == (6, 0.25, False)


def test_a_misspelt_setting_in_the_workbook_is_placed_and_corrected(write):
    write_xlsx("mine.xlsx", SHORT_GAME | {"Parameters": [["Lowest card", 1], ["Higest card", 10]]})
    with pytest.raises(InputError, match=r"mine\.xlsx, sheet 'Parameters', cell B2.*Did you mean 'highest_card'"):
        make_job("no-thanks", data="mine.xlsx")


def test_data_replaces_the_workbook_or_one_sheet_and_changes_the_fingerprint(write):
    write_xlsx("mine.xlsx", SHORT_GAME)
    write("PLAYERS;CHIPS\r\n4;2\r\n", "chips.csv")
    results = [playbench.run("no-thanks", 20, data=data) for data in (None, "mine.xlsx", "chips.csv")]
    assert [(result.stats["rounds"].mean, result.stats["chips"].mean) for result in results] == [
        (24, 11),
        (8, 1),
        (24, 2),
    ]
    assert len({result.rules for result in results}) == 3


def test_a_shared_sheet_is_fetched_once_for_all_workers(write):
    write_xlsx("mine.xlsx", SHORT_GAME)
    requests = []

    class Sheets(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(Path("mine.xlsx").read_bytes())

    with http.server.HTTPServer(("127.0.0.1", 0), Sheets) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            link = f"http://127.0.0.1:{server.server_port}/spreadsheets/d/1AbC/edit?usp=sharing"
            result = playbench.run("no-thanks", 20, data=link, workers=2, compile="never")
        finally:
            server.shutdown()
    assert (result.stats["rounds"].mean, requests) == (8, ["/spreadsheets/d/1AbC/export?format=xlsx"])


@pytest.mark.parametrize("name", ["my game (2).py", "random.py", "sub/token.py"])
def test_a_rules_file_may_have_any_name(write, name):
    assert playbench.run(write(PARAMETERS, name), 5).games == 5


def test_a_file_with_several_games_must_say_which(write):
    write(PARAMETERS + "\n    class Other(Game):\n        def is_over(self): return True\n")
    with pytest.raises(InputError, match=r"game\.py:Knobs or game\.py:Other"):
        make_job("game.py")
    assert make_job("game.py:Other").parameters == {}


def test_an_edit_to_a_sibling_takes_effect_at_once(write):
    write("\nfrom sizes import SIZE\nclass Sized(Game):\n    size = param(SIZE)\n")
    for size in (1, 2):
        write(f"SIZE = {size}", "sizes.py", imports=False)
        assert make_job("game.py").parameters == {"size": size}


def test_another_package_plugs_in_a_game_by_entry_point(write):
    write(PARAMETERS, "site/knobs_game.py")
    write("Metadata-Version: 2.1\nName: knobs\nVersion: 1\n", "site/knobs-1.dist-info/METADATA")
    write("[playbench.games]\nknobs = knobs_game:Knobs\n", "site/knobs-1.dist-info/entry_points.txt")
    path = os.pathsep.join(["site", os.environ.get("PYTHONPATH", "")])
    assert "knobs" in cli("list", PYTHONPATH=path).stdout
    assert "knobs: 5 games" in cli("run", "knobs", "--games", 5, PYTHONPATH=path).stdout
