"""Reading a survey as SurveyJS does, the faults that the check finds, and answers given without a browser."""

import json
from pathlib import Path

import pytest

from playbench import Chance, InputError
from playbench.lab.surveys.conditions import holds
from playbench.lab.surveys.fields import as_list
from playbench.lab.surveys.questions import asked_at, fill_in, in_words, random_answer, saved_answers
from playbench.lab.surveys.reader import read_survey

SURVEYJS = json.loads(Path(__file__).with_name("surveyjs.json").read_text())
SOUND = [
    {"type": "text", "inputType": "number", "name": "age", "min": 18, "max": 20, "width": "auto"},
    {"type": "boolean", "name": "blind"},
    {"type": "text", "name": "kind", "visibleIf": "{blind} = true"},
    {"type": "checkbox", "name": "games", "choices": ["c|Chess", "Cards; poker"], "hasOther": True, "hasNone": True},
    {"type": "rating", "name": "mood", "rateMin": -2, "rateMax": 2},
    {"type": "matrix", "name": "load", "rows": ["mind", {"value": "time"}], "columns": [1, 2], "alternateRows": True},
    {"type": "dropdown", "name": "why", "choices": ["bored"], "goodnessLT": 0.5, "visibleIf": "{load.time} != 1"},
    {"type": "dropdown", "name": "why", "choices": ["keen"], "goodnessGE": 0.5},
    {"type": "html", "name": "age", "html": "Thank you"},
]


def read(survey):
    return read_survey(json.dumps(survey))


@pytest.mark.parametrize(("condition", "expected"), SURVEYJS["conditions"].items())
def test_a_condition_holds_when_it_does_in_surveyjs(condition, expected):
    questions, faults = read([*SURVEYJS["questions"], {"type": "text", "name": "new", "visibleIf": condition}])
    assert faults == []
    assert "".join(str(int(holds(questions[-1].visible_if, answer))) for answer in SURVEYJS["answers"]) == expected


@pytest.mark.parametrize(("question", "expected"), SURVEYJS["choices"])
def test_a_question_offers_what_it_does_in_surveyjs(question, expected):
    [question], faults = read([question | {"name": "new"}])
    assert ([[choice.value, choice.text] for choice in question.fields[0].choices], faults) == (expected, [])


@pytest.mark.parametrize(
    ("question", "kind", "words"),
    [
        ({"name": "age"}, "error", "question 1 is saved as 'age' too"),
        ({"valueName": "age"}, "error", "question 1 is saved as 'age' too"),
        ({"name": "games-Comment"}, "error", "question 4 is saved as"),
        ({"name": "load.mind"}, "error", "question 6 is saved as"),
        ({"name": "why", "goodnessGE": 0.9}, "error", "question 8 is saved as"),
        ({"name": " "}, "error", "its name is empty"),
        ({"type": "radiogroup", "hasOther": True}, "error", 'needs a list of "choices"'),
        ({"type": "dropdown", "choices": ["|Left"]}, "error", 'as its "value"'),
        ({"type": "dropdown", "choices": ["1|Left", "1|Right"]}, "error", "2 of its choices are saved as '1'"),
        ({"type": "checkbox", "choices": ["a;b", "a,b"]}, "error", "2 of its choices are saved as 'a,b'"),
        ({"type": "checkbox", "choices": ["a"], "minSelectedChoices": 2}, "error", "more than can be given"),
        ({"type": "dropdown", "choicesFromQuestion": "new"}, "error", "no other question with choices"),
        ({"type": "matrix", "rows": ["a"], "columns": []}, "error", 'needs a list of "columns"'),
        ({"type": "matrix", "rows": ["a|A", "a|B"], "columns": [1]}, "error", "two of its answers are saved as"),
        ({"type": "rating", "rateMin": 7}, "error", "must give a scale"),
        ({"type": "rating", "rateMax": "seven"}, "error", '"rateMax" must be a number'),
        ({"inputType": "number", "min": 9, "max": 1}, "error", "no answer would be taken"),
        ({"visibleIf": "{blnd} = true"}, "error", "names 'blnd', which is no other question. Did you mean 'blind'?"),
        ({"visibleIf": "{new} = 1"}, "error", "names 'new', which is no other question"),
        ({"visibleIf": "{blind} = 'Yes'"}, "error", "blind can only be: true, false"),
        ({"requiredIf": "{age} > 1 and {games} anyof ['c', 'Chess']"}, "error", "its requiredIf looks for 'Chess'"),
        ({"visibleIf": "{age} = 18 nd {blind}"}, "error", "cannot be read at 'nd {blind}'"),
        ({"visibleIf": "age({age}) > 18"}, "warning", "passes over its visibleIf, which uses the function age()"),
        ({"visibleIf": "{games} = 'c'"}, "warning", "Use contains"),
        ({"required": True}, "warning", 'meant for "isRequired"'),
        ({"enableIf": "{blind}"}, "warning", '"enableIf" has no effect'),
        ({"validators": [{"type": "own"}]}, "warning", "'own' has no effect"),
        ({"inputType": "numbr"}, "warning", "any text for the inputType 'numbr'"),
        ({"type": "ranking"}, "warning", "as a box for text"),
    ],
)
def test_a_fault_in_a_question_is_found_with_its_place(question, kind, words):
    question = {"type": "text", "name": "new"} | question
    [(found, text)] = read([*SOUND, question]).faults
    assert (found, text.startswith(f"question 10 ({question['name']}): "), words in text) == (kind, True, True), text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[{"name": "a"}\n {"name": "b"}]', "line 2 column 2"),
        ('[{"name": "a", "choices": [1], "choices": [2]}]', '"choices" is there twice in a'),
        ('[{"name": "a", "max": NaN}]', "NaN is not a number"),
        ('{"title": "T", "elements": [{"name": "a"}, {"type": "text"}]}', 'question 2 has no "name"'),
        ('{"name": "a"}', "must be a list of questions"),
    ],
)
def test_a_file_that_holds_no_survey_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        read_survey(text)


def test_pages_and_panels_give_their_titles_and_conditions_to_their_questions():
    age, hand, eye = ({"type": "text", "name": name} for name in ("age", "hand", "eye"))
    panel = {"type": "panel", "title": "A & B", "visibleIf": "{age} = 1 or {age} = 2"}
    panel["elements"] = [hand, eye | {"visibleIf": "{hand} = l"}]
    hidden = {"visible": False, "elements": [{"type": "text", "name": "unused"}]}
    survey = {"pages": [{"elements": [age, panel]}, hidden], "triggers": [{"type": "complete"}]}
    questions, faults = read(survey)
    assert faults == [("warning", 'the survey: "triggers" has no effect on our page.')]
    shown = [
        [
            question.html or question.name
            for question in questions
            if holds(question.visible_if, {"age": age, "hand": hand})
        ]
        for age, hand in ("1l", "1r", "3l")
    ]
    assert shown == [["age", "<h2>A &amp; B</h2>", "hand", "eye"], ["age", "<h2>A &amp; B</h2>", "hand"], ["age"]]
    assert json.loads(as_list(json.dumps(survey)))[3]["visibleIf"] == "({age} = 1 or {age} = 2) and ({hand} = l)"


def test_random_answers_are_such_as_the_page_could_send():
    best = {"type": "dropdown", "name": "best", "choicesFromQuestion": "games", "choicesFromQuestionMode": "selected"}
    questions, people = asked_at(0, read([*SOUND, best]).questions), []
    for chance in map(Chance, range(60)):
        people.append(saved_answers(fill_in(questions, lambda _, field, chance=chance: random_answer(field, chance))))
    assert {player["age"] for player in people} == {"18", "19", "20"}
    assert {player["mood"] for player in people} == {"-2", "-1", "0", "1", "2"}
    assert {tick for player in people for tick in player["games"].split(";")} == {"c", "Cards, poker", "none", "other"}
    for player in people:
        assert ("kind" in player, "games-Comment" in player) == (player["blind"] == "true", "other" in player["games"])
        assert player.get("why") == (None if player["load.time"] == "1" else "bored")
        assert (player.get("best") == "c") <= ("c" in player["games"].split(";"))
        assert ("best" in player) == (player["games"] not in ("none", "other"))


def test_saved_answers_are_put_in_the_words_of_the_survey():
    saved = 'key,value\r\nblind,true\r\ngames,"c;Cards, poker"\r\nload.time,2\r\ndropped,1'
    assert [one[1:3] for one in in_words(saved, read(SOUND).questions)] == [
        ("blind", "Yes"),
        ("games", "Chess\nCards; poker"),
        ("load (time)", "2"),
        ("dropped", "1"),
    ]
