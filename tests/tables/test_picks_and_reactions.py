"""Choices of several, and reactions from a hidden hand, at a live table."""

import pytest
from hosting import GAMES, on_sqlite

from playbench.server.schema import notices, steps
from playbench.server.settings import DAY

pytestmark = on_sqlite


@pytest.fixture
def site(site):
    if "ambush" not in [edition.game for edition in site.service.library.games()]:
        site.service.library.offer([str(GAMES / "ambush.py")])
    return site


def at_the_reaction(site, card, people=None, **plan):
    """Return a table at which Bob, who holds `card`, may block."""
    ann, bob = people or site.guests(2)
    table = ann.open("ambush", "me", "open", joined_by=[bob], params={"card": card}, **plan)
    for person in ann, bob:
        person.move(table, "a")
        person.move(table, None)
    return table, ann, bob


def seen(person, table):
    """Return all that a person can learn of a table, but for what tells any two tables apart."""
    view = person.get(table)
    seats = [{key: value for key, value in seat.items() if key != "deadline"} for seat in view["seats"]]
    return view | {"id": "", "now": 0, "seats": seats, "log": person.get(f"{table}/log")}


def test_each_picks_at_their_own_pace_and_a_bot_pauses_only_once(site):
    ann, bob = site.guests(2)
    table = ann.open("ambush", "me", "open", "bot:default", joined_by=[bob])
    decision = ann.move(table, "a")["decision"]
    assert (decision["picked"], decision["labels"]) == (["a"], ["a", "b", "c", "Done"])
    assert (decision["kind"], decision["at_least"], decision["at_most"]) == ("several", 1, 3)
    assert (decision["prompt"], decision["source"]) == ("Pack your bag", {"seat": None, "path": ["gear"]})
    assert ann.move(table, "Done")["decision"] is None
    assert (site.wait(1, table), site.wait(0.5, table)) == (0, 3)
    assert (bob.get(table)["decision"]["picked"], bob.get(f"{table}/log")) == ([], [])
    for choice in "cba":
        bob.move(table, choice)
    assert [entry["choice"] for entry in ann.get(f"{table}/log")] == [["a"], ["c", "b", "a"], ["c", "a"]]


def test_rivals_cannot_tell_could_not_from_would_not(site):
    (could, ann, bob), spectator = at_the_reaction(site, "shield"), site.anonymous()
    could_not = at_the_reaction(site, "stone", (ann, bob))[0]
    assert [bob.get(table)["decision"] is not None for table in (could, could_not)] == [True, False]
    assert site.wait(0.99, could_not) == 0
    assert not any(seat["is_waited_for"] or seat["deadline"] for seat in ann.get(could)["seats"])
    for rival in ann, spectator:
        assert seen(rival, could) == seen(rival, could_not)
    assert site.wait(3.02, could_not) == 1
    bob.move(could, None)
    for rival in ann, spectator:
        assert seen(rival, could) == seen(rival, could_not)
    assert [entry["text"] for entry in bob.get(f"{could_not}/log")][-1] == "Seat 1, block: Pass"
    authors = site.service.database.rows(steps.select().where(steps.c.table_id == site.stored(could_not).id))
    assert [step.author for step in authors][-2:] == ["person", "automatic"]


def test_a_lone_pass_takes_a_random_time_but_none_if_only_bots_could_tell(site):
    people = site.guests(2)
    factors = {site.stored(at_the_reaction(site, "stone", people)[0]).seats[1].turn.pause_factor for _ in range(2)}
    assert len(factors) == 2
    table = people[0].open("ambush", "bot:default", "me", params={"card": "stone"})
    site.wait(1.5, table)
    people[0].move(table, "a"), people[0].move(table, None)
    assert site.wait(0, table) == 1
    assert people[0].get(table)["decision"]["name"] == "flee"


def test_a_person_is_called_after_a_lone_pass_and_not_for_it(site):
    ann, bob = site.account("Ann"), site.account("Bob")
    bob.call("PATCH", "/me", email="bob@example.org", turn_mail=True)
    table = ann.open("ambush", "me", "open", joined_by=[bob], params={"card": "stone"})
    bob.move(table, "a"), bob.move(table, None), ann.move(table, "a")
    site.service.database.write(notices.delete())
    ann.move(table, None)
    assert site.service.database.rows(notices.select()) == []
    site.wait(4, table)
    assert [row.kind for row in site.service.database.rows(notices.select())] == ["your_turn"]


def test_whoever_holds_up_a_reaction_is_named_once_out_of_time(site):
    table, ann, _ = at_the_reaction(site, "shield")
    site.wait(3 * DAY - 1, table)
    assert not ann.get(table)["seats"][1]["is_waited_for"]
    site.wait(2, table)
    assert ann.get(table)["seats"][1]["is_waited_for"]
    assert ann.post(f"{table}/drop", seat=1)["seats"][1]["left"] == "dropped"
