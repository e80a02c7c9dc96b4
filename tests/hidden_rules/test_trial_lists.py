import pytest

import playbench
from playbench import InputError
from playbench.hidden_rules.files import DataFolder
from playbench.hidden_rules.parameter_sets import read_trial_list


@pytest.fixture
def cells_of(tmp_path):
    def read(text):
        (tmp_path / "list.csv").write_text(text)
        [row] = read_trial_list(tmp_path / "list.csv", DataFolder(tmp_path))
        return row.cells

    return read


@pytest.mark.parametrize("above", ["", "Second study,\n\n", "Rewards,Model\n"])
def test_a_modifier_is_read_below_any_title(cells_of, above):
    assert cells_of(f"{above}Max points,b\n1000,1.125") == {"max_points": "1000", "b": "1.125"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('b,max_points\n1,"1,000"', "line 2: max_points must be 1000 or 1,"),
        ("b;max_points\n1;1.234", "line 2: max_points must be 1234 or 1.2340,"),
        ("b,pseudo_halftime\n1,1.500", "line 2: pseudo_halftime must be 1500 or 1.5,"),
        ("b,bot_asist\n1,pseudo", "line 2: the column 'bot_asist' has no effect. Head it bot_assist"),
        ("b,feedback_switches\n1,fre", "line 2: feedback_switches must be free or fixed"),
        ("reward,cost\n1,2", "line 1: there is no known heading"),
    ],
)
def test_what_would_be_misread_is_refused(cells_of, text, message):
    with pytest.raises(InputError, match=message):
        cells_of(text)


@pytest.mark.parametrize(
    ("slip", "message"),
    [("color:rde", "Did you mean 'RED'"), ("colour:red", "Did you mean 'color'"), ("bucket:nearby", "mean Nearby")],
)
def test_the_game_refuses_a_misspelt_rule_but_not_an_absent_color(tmp_path, slip, message):
    def start(atom):
        (tmp_path / "rule.txt").write_text(f"({atom}) (shape:star)")
        return playbench.start("hidden-rules", params={"rule": str(tmp_path / "rule.txt")})

    assert start("color:[green, blue, red]").view(0)["decision"]
    with pytest.raises(InputError, match=f"line 1.*{message}"):
        start(slip)
