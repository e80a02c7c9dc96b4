"""The consent form and the survey: what the check finds in them, and how a dry run answers."""

import json
import shutil

import pytest
from participants import read_rows

from playbench.lab.admin.check import check_plan
from playbench.lab.admin.dry_run import DryRunOptions, dry_run
from playbench.lab.export.folder import export
from playbench.lab.plans.catalogue import DEMO, Catalogue


@pytest.fixture
def pages(data):
    return shutil.copytree(DEMO / "pregame", data / "pregame") / "default"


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


def test_a_dry_run_answers_the_plans_own_survey(data, pages, tmp_path):
    survey = [{"type": "text", "name": "age"}, {"type": "boolean", "name": "blind"}]
    (pages / "demographics.json").write_text(json.dumps(survey))
    with dry_run(str(data), "plain", DryRunOptions(1, "pseudo")) as store:
        export(store.parties(), tmp_path / "out")
    [person] = read_rows(tmp_path / "out" / "participants.csv")
    assert [column for column in person if "." in column] == ["survey.age", "survey.blind"]
    assert (person["status"], person["survey.blind"] in "01") == ("finished", True)
