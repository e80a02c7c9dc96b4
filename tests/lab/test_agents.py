"""A researcher's own agent in a plan: what it is shown, what is stored of it, and what it is told of its mistakes."""

import json
import shutil

import pytest
from participants import BUCKETS, Participant, finish, read_rows, write_list

from playbench import InputError
from playbench.lab import Agent, Guess, run_agent
from playbench.lab.export.folder import export
from playbench.lab.plans.catalogue import DEMO


class PerfectAgent(Agent):
    """An agent that knows the rule `colors`, errs once at first, and keeps all its views."""

    def __init__(self):
        self.views = []

    def move(self, view):
        self.views.append(view)
        piece = next(piece for piece in view.pieces if piece.can_move is not False)
        return piece, (BUCKETS[piece.color] + (len(self.views) == 1)) % 4


def run(kind, data, plan, **more):
    """Return the agents, their points, and the folder of their data."""
    agents, out = [], data.with_name("out")

    def make():
        agents.append(kind())
        return agents[-1]

    return agents, run_agent(make, plan, lab_data=data, out=out, name="mine", **more), out


def test_an_agent_goes_from_consent_to_survey_and_is_shown_what_a_person_is(data):
    class Talker(PerfectAgent):
        def guess(self, view):
            return Guess(f"{len(view.attempts)} attempts", 6)

        def answer(self, question):
            assert question.title == question.name
            return {"native": 0, "language": "Lisp", "games": list(question.choices)}[question.name]

    survey = [
        {"type": "radiogroup", "name": "native", "choices": ["1|Yes", "0|No"]},
        {"type": "text", "name": "language", "visibleIf": "{native} = 0"},
        {"type": "text", "name": "dialect", "visibleIf": "{native} = 1"},
        {"type": "checkbox", "name": "games", "choices": ["c|Chess", "g|Go"]},
    ]
    (shutil.copytree(DEMO / "pregame", data / "pregame") / "default/demographics.json").write_text(json.dumps(survey))
    write_list(data, "two/a", {"bot_assist": "pseudo", "pseudo_halftime": 0}, {"feedback_switches": "free"})
    [agent], points, out = run(Talker, data, "two")

    assert points == {"agent-mine-001": 9 + 10 + 10 + 10}
    places = [(view.rule_number, view.board_number, len(view.attempts), view.points) for view in agent.views]
    assert [places[at] for at in (0, 5, 9, 13)] == [(0, 0, 0, 0), (0, 1, 5, 9), (1, 0, 0, 19), (1, 1, 4, 29)]
    assert [attempt.is_correct for attempt in agent.views[5].attempts] == [False, True, True, True, True]
    assert agent.views[1].advice.bucket == BUCKETS[agent.views[1].advice.piece.color]
    assert [(view.advice, view.pieces[0].can_move) for view in agent.views[0:11:10]] == [(None, True), (None, None)]
    [row] = read_rows(out / "participants.csv")
    columns = ("playerId", "status", "errors", "survey.native", "survey.language", "survey.games")
    assert [row[column] for column in columns] == ["agent-mine-001", "finished", "1", "0", "Lisp", "c;g"]
    guesses = [(row["guess"], row["guessConfidence"]) for row in read_rows(out / "episodes.csv")]
    assert guesses == [(f"{count} attempts", "6") for count in (5, 9, 4, 8)]


@pytest.mark.parametrize(
    ("plan", "row", "agents"), [("coop.a", {}, 2), ("adve.a", {}, 2), ("coop.b", {"bot": "pseudo"}, 1)]
)
def test_agents_play_in_pairs_and_see_no_opponents_piece(data, plan, row, agents):
    write_list(data, f"{plan}/a", row)
    party, points, out = run(PerfectAgent, data, plan)
    theirs = [attempt for agent in party for view in agent.views for attempt in view.attempts if not attempt.is_mine]
    assert (len(points), {their.piece is None for their in theirs}) == (agents, {plan == "adve.a"})
    assert {row["status"] for row in read_rows(out / "participants.csv")} == {"finished"}


def test_an_agent_may_give_up_and_take_a_bonus_where_the_plan_allows(data):
    class Bold(PerfectAgent):
        def gives_up(self, view):
            return True

        def takes_bonus(self, view):
            return True

    bonus = {"activate_bonus_at": 1, "clear_how_many": 1, "bonus_extra_pts": 5, "clearing_threshold": 1.5}
    write_list(data, "bold/a", {"give_up_at": 1}, bonus)
    _, points, out = run(Bold, data, "bold")
    boards = [(row["outcome"], row["bonus"]) for row in read_rows(out / "episodes.csv")]
    assert boards == [("cleared", "0"), ("given up", "0"), ("cleared", "0"), ("cleared", "1")]
    assert points == {"agent-mine-001": 9 + 10 + 10 + 5}


@pytest.mark.parametrize(
    ("method", "given", "words"),
    [
        ("move", ("Z", 0), "one of the pieces"),
        ("move", ("A", 4), "a bucket from 0 to 3"),
        ("move", None, "Wrong.move returned None"),
        ("guess", Guess("Colors", 9), "a confidence from 1 to 7"),
        ("answer", "Maybe", "one of Yes, No, for the question 'played_before'"),
    ],
)
def test_an_agent_is_told_what_it_should_have_returned(data, method, given, words):
    with pytest.raises(InputError, match=words):
        run(type("Wrong", (PerfectAgent,), {method: lambda self, asked: given}), data, "plain")


def test_an_agents_data_never_replaces_peoples_and_outlasts_its_failure(data, lab):
    finish(Participant(lab, "ann", "plain"))
    export(lab.store.parties(), out := data.with_name("out"))
    with pytest.raises(InputError, match="real participants"):
        run(PerfectAgent, data, "plain")
    agents = iter([PerfectAgent()])
    with pytest.raises(StopIteration):
        run(lambda: next(agents), data, "plain", participants=2, overwrite=True)
    assert [row["playerId"] for row in read_rows(out / "participants.csv")] == ["agent-mine-001"]
