"""The consent form and the survey: what the check finds in them, and how a dry run answers."""

import csv
import io
import json
import shutil

import pytest
from participants import table

from playbench import Chance
from playbench.lab.desk.dry_run import Cast, dry_run
from playbench.lab.desk.mock_answers import mock_answers
from playbench.lab.desk.plan_check import check_plan
from playbench.lab.desk.survey_check import survey_faults
from playbench.lab.export.folder import export
from playbench.lab.plans.catalogue import DEMO, Catalogue

SOUND = [
    {"type": "text", "inputType": "number", "name": "age", "min": 18, "max": 20},
    {"type": "boolean", "name": "blind"},
    {"type": "text", "name": "kind", "visibleIf": "{blind} = true"},
    {"type": "checkbox", "name": "games", "choices": ["Chess", "Cards; poker"], "hasOther": True, "hasNone": True},
    {"type": "rating", "name": "mood", "rateMin": -2, "rateMax": 2},
    {"type": "matrix", "name": "load", "rows": ["mind", {"value": "time"}], "columns": [1, 2]},
    {"type": "dropdown", "name": "why", "choices": ["bored"], "goodnessLT": 0.5, "visibleIf": "{load.time} != 1"},
    {"type": "dropdown", "name": "why", "choices": ["keen"], "goodnessGE": 0.5},
    {"type": "html", "name": "age", "html": "Thank you"},
]


@pytest.fixture
def pages(data):
    return shutil.copytree(DEMO / "pregame", data / "pregame") / "default"


@pytest.mark.parametrize(
    ("question", "kind", "words"),
    [
        ({"name": "age"}, "error", "question 1 is saved as 'age' too"),
        ({"name": "games-Comment"}, "error", "question 4 is saved as"),
        ({"name": "load.mind"}, "error", "question 6 is saved as"),
        ({"name": "why", "goodnessGE": 0.9}, "error", "question 8 is saved as"),
        ({"name": " "}, "error", "its name is empty"),
        ({"type": "radiogroup", "hasOther": True}, "error", 'needs a list of "choices"'),
        ({"type": "dropdown", "choices": [{"text": "Left"}]}, "error", 'as its "value"'),
        ({"type": "checkbox", "choices": ["a;b", "a,b"]}, "error", "2 of its choices are saved as 'a,b'"),
        ({"type": "matrix", "rows": ["a"], "columns": []}, "error", 'needs a list of "columns"'),
        ({"type": "rating", "rateMin": 7}, "error", "must give a scale"),
        ({"type": "rating", "rateMax": "7"}, "error", '"rateMax" must be a number'),
        ({"visibleIf": "{blnd} = true"}, "error", "names 'blnd', which is no other question. Did you mean 'blind'?"),
        ({"visibleIf": "{new} = 1"}, "error", "names 'new', which is no other question"),
        ({"visibleIf": "{blind} = 'Yes'"}, "error", "blind can only be: true, false"),
        ({"visibleIf": "{age} = 18 and {blind} = true"}, "warning", "always shows it"),
        ({"required": True}, "warning", 'meant for "isRequired"'),
        ({"type": "slider"}, "warning", "as a box for text"),
    ],
)
def test_a_fault_in_a_question_is_found_with_its_place(question, kind, words):
    question = {"type": "text", "name": "new"} | question
    [(found, text)] = survey_faults([*SOUND, question])
    assert (found, text.startswith(f"question 10 ({question['name']}): "), words in text) == (kind, True, True), text


def test_the_check_refuses_a_blank_consent_form_and_a_broken_survey(data, pages):
    (pages / "consent.html").write_text("<![ if word]><!--[if mso]>ours<![endif]--><style>p {}</style><p>&nbsp;</p>")
    (pages / "demographics.json").write_text('[{"type": "radiogroup", "name": "hand", "choises": ["L", "R"]}]')
    found = check_plan(Catalogue(data), "plain")
    blank, broken = found.errors
    assert blank.startswith("pregame/default/consent.html shows nothing")
    assert broken.startswith("pregame/default/demographics.json, question 1 (hand): a radiogroup needs")
    assert 'meant for "choices"' in found.warnings[0]


def test_the_check_names_what_a_page_cannot_load(data, pages):
    (pages / "our logo.png").touch()
    sound = '<img src="our%20logo.png?2"><img src="data:,"><a href="mailto:a@example.org"></a><a href="#top"></a>'
    faulty = '<a href="sheet.pdf"></a><a href="sheet.docx"></a><img src="https://example.org/a.png"><embed src="a.pdf">'
    (pages / "consent.html").write_text(sound + faulty)
    found = check_plan(Catalogue(data), "plain")
    parts = ["has no file sheet.pdf", "Only files that end in .png", "from another host", "<embed> is left out"]
    assert found.errors == []
    assert all(part in warning for part, warning in zip(parts, found.warnings, strict=True)), found.warnings


def test_the_check_names_a_picture_that_is_left_out_of_the_booklet(data, pages):
    (pages / "instructions").mkdir()
    for name in ("1.png", "1.svg", "2.gif", "last.png", "source.pptx"):
        (pages / "instructions" / name).touch()
    warnings = check_plan(Catalogue(data), "plain").warnings
    assert [text.split()[0] for text in warnings] == [
        f"pregame/default/instructions/{n}" for n in ("2.gif", "last.png")
    ]


def test_mock_answers_are_such_as_the_page_could_send():
    people = [dict(csv.reader(io.StringIO(mock_answers(SOUND, 0, Chance(seed))))) for seed in range(60)]
    assert {one["age"] for one in people} == {"18", "19", "20"}
    assert {one["mood"] for one in people} == {"-2", "-1", "0", "1", "2"}
    assert {tick for one in people for tick in one["games"].split(";")} == {"Chess", "Cards, poker", "none", "other"}
    for one in people:
        assert ("kind" in one, "games-Comment" in one) == (one["blind"] == "true", "other" in one["games"])
        assert one.get("why") == (None if one["load.time"] == "1" else "bored")


def test_a_dry_run_answers_the_plans_own_survey(data, pages, tmp_path):
    (pages / "demographics.json").write_text(json.dumps(SOUND[:2]))
    with dry_run(str(data), "plain", Cast(1, "pseudo")) as archive:
        export(archive.parties(), tmp_path / "out")
    [person] = table(tmp_path / "out" / "participants.csv")
    assert [column for column in person if "." in column] == ["survey.age", "survey.blind"]
    assert (person["status"], person["survey.blind"] in "01") == ("finished", True)
