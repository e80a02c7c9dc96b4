"""Taking moves back, and rematches."""

from concurrent.futures import ThreadPoolExecutor

from hosting import GAMES, id_of, on_sqlite
from participants import read_rows

from playbench.tables.export import export_games
from playbench.tables.service import TableService


def test_a_move_that_revealed_nothing_is_taken_back_until_somebody_moves(site):
    ann, bob = site.guests(2)
    table = ann.open("pig", "me", "open", joined_by=[bob], clock={"per_game": 100, "per_move": 10})
    start = ann.get(table)
    site.wait(30, table)
    assert ann.move(table, "hold")["can_undo"]
    seen_by_bob = bob.get(table)
    site.wait(5, table)
    bob.post(f"{table}/undo", 409)
    view = ann.post(f"{table}/undo")
    assert (view["position"]["round"], view["decision"], view["step"]) == (1, start["decision"], 2)
    assert ([seat["remaining"] for seat in view["seats"]], view["rated"], view["can_undo"]) == ([70, 100], True, False)
    assert bob.get(f"{table}/log")[-1]["text"] == "Seat 0 takes back a move"

    ann.move(table, "hold")
    bob.post(f"{table}/moves", 409, version=seen_by_bob["version"], choice="hold")
    assert not bob.move(table, "roll")["can_undo"]
    ann.post(f"{table}/undo", 409), bob.post(f"{table}/undo", 409)


@on_sqlite
def test_a_move_that_told_of_a_secret_stands_and_several_picks_go_back_together(site):
    site.service.library.offer([str(GAMES / "riddle.py")])
    ann, bob = site.guests(2)
    table = ann.open("riddle", "me", "open", joined_by=[bob])
    ann.move(table, "ask")
    assert "has told you something" in ann.post(f"{table}/undo", 409)
    for choice in ("pack", "a", "b"):
        bob.move(table, choice)
    view = bob.post(f"{table}/undo")
    assert (view["decision"]["name"], view["decision"]["picked"], view["seats"][1]["score"]) == ("things", [], 0)


@on_sqlite
def test_a_choice_made_together_is_taken_back_only_until_the_last_is_made(site):
    people = site.guests(3)
    table = people[0].open("spies", "me", "open", "open", joined_by=people[1:])

    def move(person):
        return person.move(table, person.get(table)["decision"]["options"][0])

    for person in people:
        move(person)
    waiting = people[1].get(table)
    move(people[0])
    assert people[0].post(f"{table}/undo")["decision"]["name"] == "show"
    people[1].post(f"{table}/moves", version=waiting["version"], choice=waiting["decision"]["options"][0])
    assert [move(person)["can_undo"] for person in (people[0], people[2])] == [True, False]


@on_sqlite
def test_against_bots_any_move_is_taken_back_and_another_server_plays_on(site, tmp_path):
    [ann] = site.guests(1)
    table = ann.open("pig", "me", "bot:hold:1", params={"goal": 7})
    first = ann.get(table)["position"]
    ann.move(table, "hold")
    while not (second := ann.get(table))["decision"]:
        site.wait(1.5, table)
    ann.move(table, "roll")
    assert ann.post(f"{table}/undo")["position"] == second["position"]
    view = ann.post(f"{table}/undo")
    assert (view["position"]["players"], view["can_undo"]) == (first["players"], False)
    with TableService(site.address, site.service.settings) as other:
        other.play.move(site.service.accounts.find_by_token(ann.token), id_of(table), view["version"], "hold")
    final = site.play_out(table, [ann], lambda decision: "hold")
    ann.post(f"{table}/undo", 409)

    [seats] = [
        file for file in export_games(site.service, "pig", tmp_path / "a.csv") if id_of(table) in file.read_text()
    ]
    moves = read_rows(seats.with_name(seats.name.replace("seats", "moves")))
    assert [row["by"] == "taken back" for row in moves] == [int(row["step"]) < view["step"] for row in moves]
    assert len(moves) == final["step"] - 2


def test_a_rematch_keeps_the_people_and_the_settings(site):
    ann, bob, cy = site.guests(3)
    plan = {"params": {"moves": 1}, "clock": {"per_game": 600}, "listed": False, "seed": 4}
    table = ann.open("faulty", "me", "bot:default", "open", joined_by=[bob], **plan)
    ann.post(f"{table}/rematch", 409)
    old = site.play_out(table, [ann, bob])
    cy.post(f"{table}/rematch", 403)
    new = f"/tables/{bob.post(f'{table}/rematch')['id']}"
    assert [person.get(table)["rematch"] for person in (ann, cy)] == [id_of(new), None]
    cy.post(f"{new}/join", 409)
    view = ann.post(f"{table}/rematch")
    assert (view["id"], view["status"], view["seat"], view["host"]) == (id_of(new), "active", 0, "Bob")
    assert [(seat["name"], seat["bot"]) for seat in view["seats"]] == [
        (seat["name"], seat["bot"]) for seat in old["seats"]
    ]
    assert (view["changes"], view["clock"], site.stored(new).is_listed) == (old["changes"], old["clock"], False)
    assert site.stored(new).seed != site.stored(table).seed

    site.play_out(new, [ann, bob])
    with ThreadPoolExecutor(2) as threads:
        assert len(set(threads.map(lambda person: person.post(f"{new}/rematch")["id"], [ann, bob]))) == 1
