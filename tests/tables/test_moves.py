"""The fixed routes, races, and rules that misbehave."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hosting import Person, id_of, on_sqlite, serving
from support import wait_until

import playbench
from playbench.tables.service import TableService
from playbench.web.api.schemas import View


def test_a_table_fills_begins_and_ends(site):
    ann, bob, cy = site.guests(3)
    table = ann.open("no-thanks", "me", "open", "bot:random", params={"highest_card": 15})
    view = ann.get(table)
    assert (view["status"], view["rated"], view["decision"]) == ("open", False, None)
    assert [(seat["name"], seat["is_bot"]) for seat in view["seats"][:2]] == [("Ann", False), (None, False)]
    assert view["seats"][2]["is_bot"]
    assert view["seats"][2]["name"].endswith(" (bot 1)")
    assert "not begun" in ann.move(table, "take", 409)

    joined = bob.post(f"{table}/join")
    assert (joined["status"], joined["seat"], joined["decision"]) == ("active", 1, None)
    assert bob.post(f"{table}/join") == joined
    assert "watch" in cy.post(f"{table}/join", 409)
    decision = View.model_validate(ann.get(table)).decision
    assert (decision.name, decision.options) == ("offer", ["take", "refuse"])

    final = site.play_out(table, [ann, bob], lambda decision: decision["options"][-1])
    View.model_validate(final)
    scores = [seat["score"] for seat in final["seats"]]
    assert [seat["has_won"] for seat in final["seats"]] == [score == min(scores) for score in scores]
    assert [seat["rank"] for seat in final["seats"]] == [1 + sum(other < score for other in scores) for score in scores]
    assert "over" in ann.move(table, "take", 409)


def test_a_table_is_the_game_that_its_seed_and_moves_make(site):
    ann, bob = site.guests(2)
    table = ann.open("pig", "me", "open", joined_by=[bob], params={"goal": 20})
    match = playbench.start("pig", seed=site.stored(table).seed, params={"goal": 20})
    seen = [match.view(0)]
    while not match.is_over:
        seat, choice = match.decisions[0].seat, "hold" if match.view()["table"]["at_stake"] > 8 else "roll"
        match.answer(seat, choice)
        [ann, bob][seat].move(table, choice)
        seen.append(match.view(0))
    for step, own in enumerate(seen):
        position = ann.get(f"{table}/steps/{step}")["position"]
        assert (position["table"], position["players"]) == (own["table"], own["players"])
    assert [entry["text"] for entry in ann.get(f"{table}/log")] == [entry["text"] for entry in seen[-1]["history"]]
    ann.get(f"{table}/steps/{len(seen)}", 404)


def test_only_the_seat_on_turn_moves_and_only_legally(site):
    ann, bob, cy = site.guests(3)
    table = ann.open("pig", "me", "open", joined_by=[bob])
    before = ann.get(table)
    assert "not your turn" in bob.move(table, "roll", 409)
    cy.move(table, "roll", 403)
    site.anonymous().move(table, "roll", 401)
    assert "Did you mean 'roll'?" in ann.move(table, "rol", 422)
    for choice in (None, 0, ["roll"], {"roll": 1}):
        ann.move(table, choice, 422)
    ann.post(f"{table}/moves", 409, version=before["version"] + 1, choice="roll")
    ann.post(f"{table}/moves", 409, version=before["version"] - 1, choice="roll")
    assert ann.get(table) == before
    ann.get("/tables/nosuchtable", 404)
    ann.get("/tables/%00", 404)


def test_a_move_sent_many_times_to_two_servers_counts_once(site):
    ann, bob, cy = site.guests(3)
    table = ann.open("no-thanks", "me", "open", "open", joined_by=[bob, cy])
    with (
        TableService(site.address, site.service.settings) as other,
        serving(other) as url,
        ThreadPoolExecutor(6) as threads,
    ):
        urls = [f"{site.url}/api{table}/moves", f"{url}/api{table}/moves"] * 3
        for step in range(1, 6):  # whoever takes a card is asked again, so only the version tells the moves apart
            move = {"version": ann.get(table)["version"], "choice": "take"}
            replies = threads.map(lambda url, move=move: ann.http.post(url, json=move), urls)
            assert sorted(reply.status_code for reply in replies) == [200] + [409] * 5
            assert len(ann.get(table)["position"]["players"][0]["cards"]) == step


def test_simultaneous_movers_do_not_collide(site):
    people = site.guests(3)
    table = people[0].open("spies", "me", "open", "open", joined_by=people[1:])
    for person in people:
        person.move(table, person.get(table)["decision"]["options"][0])
    views = [person.get(table) for person in people]
    people[0].post(f"{table}/chat", text="Go!")
    people[0].post(f"{table}/cancel")

    def move(person, view, status=200):
        return person.post(f"{table}/moves", status, version=view["version"], choice=view["decision"]["options"][0])

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(move, people, views))
    assert people[0].get(table)["round"] == 2
    move(people[0], views[0], 409)


@pytest.mark.parametrize(
    ("choice", "complaint"),
    [("throw", r"failed (KeyError in faulty.py, line"), ("junk", "failed (RulesError)"), ("exit", "broke off")],
)
@on_sqlite
def test_rules_that_fail_leave_the_table_as_it_was(site, caplog, choice, complaint):
    [ann] = site.guests(1)
    table = ann.open("faulty", "me")
    before = ann.move(table, "fine")
    refusal = ann.move(table, choice, 422)
    assert complaint in refusal
    assert "topsecretx" not in refusal
    assert ("topsecretx" in caplog.text) == (choice == "throw")
    assert ann.get(table) | {"stored": True} == before
    assert ann.move(table, "fine")["status"] == "ended"


@on_sqlite
def test_rules_that_loop_hold_up_no_other_table(site):
    [ann] = site.guests(1)
    stuck, other = ann.open("faulty", "me"), ann.open("faulty", "me")
    with (
        TableService(site.address, replace(site.service.settings, rules_timeout=1)) as service,
        serving(service) as url,
    ):
        visitor = Person(url)
        visitor.http.headers = ann.http.headers
        before = visitor.move(stuck, "fine")
        [process, *_] = service.library.engine(before["edition"])._move_pool.processes
        with ThreadPoolExecutor(1) as thread:
            looping = thread.submit(visitor.move, stuck, "loop", 422)
            wait_until(process.lock.locked)
            assert visitor.move(other, "fine")["step"] == 1
            assert "still running after 1 s" in looping.result()
        assert visitor.get(stuck)["version"] == before["version"]
        assert visitor.move(stuck, "fine")["status"] == "ended"


def test_a_game_that_cannot_be_dealt_fails_alone(site):
    ann, bob = site.guests(2)
    assert "could not begin" in ann.post("/tables", 422, game="faulty", seats=["me"], params={"fails_at": 0})
    table = ann.open("faulty", "me", "open", params={"fails_at": 0})
    view = bob.post(f"{table}/join")
    assert (view["status"], view["cancelled"]) == ("ended", True)
    assert ann.get(ann.open("faulty", "me"))["status"] == "active"


@on_sqlite
def test_a_move_takes_the_same_work_late_in_a_game(site):
    """Counted in bytes through the engine's pipe and into the table's row, which a timer would only blur."""
    [ann] = site.guests(1)
    table = ann.open("faulty", "me", params={"moves": 500})
    engine, user = (
        site.service.library.engine(site.stored(table).edition),
        site.service.accounts.find_by_token(ann.token),
    )
    sizes = []
    for _ in range(120):
        stored, state, _ = site.service.play.move(user, id_of(table), site.stored(table).version, "fine")
        sizes.append(len(stored.model_dump_json()) + len(state) + len(json.dumps(engine.move(stored, 0, "fine").log)))
    assert max(sizes[100:]) < 1.05 * min(sizes[30:50])
