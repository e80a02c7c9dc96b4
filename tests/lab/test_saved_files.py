"""A researcher's smaller files, as spreadsheets and editors save them: read rightly, or refused with the line."""

import shutil

import pytest
from participants import write_list

from playbench import InputError
from playbench.hidden_rules.boards.generators import board_from
from playbench.hidden_rules.boards.images import ImageLibrary
from playbench.lab.admin.check import check_plan
from playbench.lab.materials import Materials
from playbench.lab.plans.catalogue import DEMO, Catalogue
from playbench.lab.plans.trial_list import PlanName

COLORS, DEFECTS, PROPERTIES = "colors/colors.csv", "trial-lists/plain/defect.csv", "shapes/properties.csv"


def read(data, name, text):
    for file, content in ((name, text), ("shapes/cat.svg", "<svg/>")):
        (data / file).parent.mkdir(exist_ok=True)
        (data / file).write_text(content)
    catalogue = Catalogue(data)
    if name == COLORS:
        return Materials(catalogue.folder).colors()
    if name == DEFECTS:
        return catalogue.defects(PlanName.parse("plain"))
    return ImageLibrary(catalogue.folder).look("cat").properties


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (COLORS, "red;220,0;2.0E+01;0.0", {"RED": [220, 20, 0]}),
        (DEFECTS, "list,2.0", {"list": 2}),
        (PROPERTIES, "IMAGE,legs,,\ncat,4,,", {"legs": "4"}),
    ],
)
def test_a_spreadsheets_spelling_is_read_rightly(data, name, text, expected):
    assert read(data, name, text) == expected


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        (COLORS, "red,220,20,0\nblue,0,0,300", "line 2: write a name, and red, green and blue from 0 to 255"),
        (COLORS, "red,220,20,0\nRED,0,0,255", "line 2: RED has an earlier line"),
        (DEFECTS, "list,1\nlist,2", "line 2: list has an earlier line"),
        (DEFECTS, "list,1.000", "line 1: write a trial list's name and a whole number"),
        (PROPERTIES, "image,legs\ncat,4\ncat.svg,3", "line 3: cat.svg has an earlier row"),
        (PROPERTIES, 'image,note\ncat,"two\nlines"', "line 2: .* a cell has a line break"),
    ],
)
def test_what_would_be_misread_is_refused(data, name, text, words):
    with pytest.raises(InputError, match=words):
        read(data, name, text)


def test_spaces_around_a_boards_names_do_not_count():
    [piece] = board_from({"value": [{"x": 1, "y": 1, "shape": " star ", "color": "red "}]}, None)
    assert piece.look.properties == {"shape": "STAR", "color": "RED"}


def test_the_check_warns_of_lost_boards_and_an_emptied_survey(data):
    write_list(data, "plain/list", {"initial_boards": "", "initial_boards_order": "alpha"})
    (shutil.copytree(DEMO / "pregame", data / "pregame") / "default" / "demographics.json").write_text("\n")
    boards, survey = check_plan(Catalogue(data), "plain").warnings
    assert ("boards are random" in boards, "no question is asked" in survey) == (True, True)
