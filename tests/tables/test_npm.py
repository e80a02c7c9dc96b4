"""Engines from npm under Node: a small one of our own, and two that are published."""

import zlib
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from hosting import ENGINES, Person, command, id_of, npm_edition, on_sqlite, serving

from playbench import InputError
from playbench.server.schema import steps
from playbench.tables.engines.npm import install_engine
from playbench.tables.engines.pool import Watchdog
from playbench.tables.model import Turn
from playbench.tables.service import TableService


@pytest.fixture
def tally(site):
    site.service.library.add(*npm_edition("tally"))
    ann, bob = site.guests(2)
    return ann, bob, ann.open("tally", "me", "open", "bot:engine", joined_by=[bob], params={"expansions": ["more"]})


@on_sqlite
def test_installing_runs_no_script_and_probes_for_bots(site, tmp_path):
    """The package's install scripts would fail. Its copy has lost its moveAI."""
    npm_edition("tally")
    for file in Path(ENGINES["tally"].package).iterdir():
        (tmp_path / file.name).write_text(file.read_text().replace("exports.moveAI", "exports.other"))
    done = command(
        "admin", "install", tmp_path, "--seats", "2..3", "--module", "engine.js", "--name", "mute", "--db", site.address
    )
    assert "as mute, without bots" in done.stdout, done.stderr
    [ann] = site.guests(1)
    assert [(game["seats"], game["bots"]) for game in ann.get("/games") if game["game"] == "mute"] == [([2, 3], [])]
    assert "has no bots" in ann.post("/tables", 422, game="mute", seats=["me", "bot:engine"])


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"module": "engin.js"}, "Did you mean 'engine.js'"),
        ({"module": "package.json"}, "is no engine: it lacks init"),
        ({"package": "someone/engine"}, "is not NAME"),
    ],
)
def test_what_is_no_engine_is_refused(changes, complaint):
    npm_edition("tally")
    with closing(Watchdog()) as watchdog, pytest.raises(InputError, match=complaint):
        install_engine(replace(ENGINES["tally"], **changes), watchdog)


@on_sqlite
def test_an_engine_may_be_an_es_module(site, write):
    npm_edition("tally")
    names = "init, move, ended, scores, currentPlayer, dropPlayer, logLength, logSlice"
    write((Path(ENGINES["tally"].package) / "engine.js").read_text(), "esm/rules.cjs")
    write(f'export const {{ {names} }} = (await import("./rules.cjs")).default;', "esm/engine.js")
    write('import rules from "./rules.cjs"; export default { moveAI: rules.moveAI };', "esm/bots.mjs")
    write('{"name": "modern", "version": "1.0.0", "type": "module"}', "esm/package.json")
    with closing(Watchdog()) as watchdog:
        site.service.library.add(*install_engine(replace(ENGINES["tally"], package="./esm", bots="bots.mjs"), watchdog))
    [ann] = site.guests(1)
    ann.move(table := ann.open("modern", "me", "bot:engine"), [2, 1])
    site.wait(2, table)
    assert [seat["score"] for seat in ann.get(table)["seats"]] == [3, 2]


def test_the_contract_is_honoured(site, tally):
    ann, bob, table = tally
    view = ann.get(table)
    state = view["position"]["state"]
    assert view["decision"] == {"name": "move"}
    assert (state["options"], state["expansions"], state["creator"], state["seed"]) == ({}, ["more"], 0, "secret")
    assert state["names"] == [seat["name"] for seat in view["seats"]]
    assert view["seats"][1]["faction"] == "clan 1"
    assert ann.put(f"{table}/settings", autopass=True)["position"]["settings"] == {"autopass": True}
    assert "cannot be coached" in ann.put(f"{table}/coach", 422, bot="engine")

    ann.move(table, [2, 2]), bob.move(table, [1, 2])
    assert site.wait(1.5, table) == 1
    assert [person.get(f"{table}/engine-log", start=1, end=2) for person in (bob, site.anonymous())] == [
        {"log": [{"player": 1, "move": [1, 2]}], "askedBy": asker} for asker in ("1", "undefined")
    ]
    final = ann.move(table, [1, 1])
    assert [(seat["score"], seat["rank"], seat["has_won"]) for seat in final["seats"]] == [
        (6, 1, True),
        (3, 2, False),
        (2, 3, False),
    ]
    assert ann.chat(table)[:2] == ["Ann counts.", "Bob counts."]
    assert f"{site.stored(table).seed:016x}" not in "".join(ann.received + bob.received)


def test_half_a_turn_is_seen_by_its_mover_and_not_stored(site, tally):
    ann, _, table = tally
    before, half = ann.get(table), ann.move(table, [2])
    assert (half["stored"], half["version"], half["position"]["state"]["totals"]) == (
        False,
        before["version"],
        [2, 0, 0],
    )
    assert ann.get(table) == before
    assert ann.move(table, [2, 1])["position"]["state"]["totals"] == [3, 0, 0]


def test_a_bot_that_makes_half_a_turn_is_reported(site, tally):
    table = tally[0].open("tally", "bot:engine", "me", params={"lazy": True})
    site.wait(2, table), site.wait(2, table)
    view = tally[0].get(table)
    assert (view["step"], "did not finish its turn" in view["trouble"]) == (0, True)


def test_the_engine_plays_on_without_a_leaver_and_may_call_the_game_off(site, tally):
    ann, bob, table = tally
    view = ann.post(f"{table}/quit")
    assert view["position"]["state"]["dropped"] == [0]
    assert [seat["is_waited_for"] for seat in view["seats"]] == [False, True, False]
    assert bob.move(table, "void")["cancelled"]


@on_sqlite
def test_an_engine_that_throws_loops_or_returns_junk_fails_that_move_only(site, tally):
    ann, _, table = tally
    before = ann.get(table)
    assert "ones and twos only" in ann.move(table, [3], 422)
    assert "failed (TypeError)" in ann.move(table, "junk", 422)
    assert "not whose turn it is" in ann.move(table, "nobody", 422)
    with (
        TableService(site.address, replace(site.service.settings, rules_timeout=1)) as service,
        serving(service) as url,
    ):
        visitor = Person(url)
        visitor.http.headers = ann.http.headers
        assert "still running after 1 s" in visitor.move(table, "loop", 422)
        assert visitor.get(table) == before
        assert visitor.move(table, [1, 1])["step"] == 1


@on_sqlite
def test_take6_plays_to_its_end_and_hides_the_other_hands(site):
    site.service.library.add(*npm_edition("take6"))
    [ann], spectator = site.guests(1), site.anonymous()
    table = ann.open("take6", "me", "bot:engine", "bot:random", params={"points": 5})
    while (view := ann.get(table))["status"] == "active":
        for seen, hidden in ((view, [1, 2]), (spectator.get(table), [0, 1, 2])):
            players = seen["position"]["state"]["players"]
            assert not [card for seat in hidden for card in players[seat]["hand"] if card["number"]]
        if view["decision"]:
            [(name, choices)] = view["position"]["state"]["players"][0]["availableMoves"].items()
            ann.post(f"{table}/moves", version=view["version"], choice={"name": name, "data": choices[0]})
        site.wait(1.5, table)
    scores = [seat["score"] for seat in view["seats"]]
    assert (view["cancelled"], max(scores) >= 5, view["step"] >= 25) == (False, True, True)
    assert [seat["has_won"] for seat in view["seats"]] == [score == min(scores) for score in scores]
    assert f"{site.stored(table).seed:016x}" not in "".join(ann.received + spectator.received)


@on_sqlite
def test_containers_endless_passing_is_noticed_and_reported(site, caplog):
    """The saved state is one in which the engine's own bots had begun to pass for ever."""
    site.service.library.add(*npm_edition("container"))
    [ann] = site.guests(1)
    table = ann.open("container", "me", "bot:engine", "bot:engine")
    stalled = zlib.compress(Path(__file__).with_name("container-stalled.json").read_bytes())
    site.service.database.write(steps.update().where(steps.c.table_id == id_of(table)).values(state=stalled))

    def wait_for_seat_0(change):
        for at, seat in enumerate(change.table.seats):
            seat.turn = Turn(version=0, began=change.now) if at == 0 else None

    site.service.store.amend(id_of(table), wait_for_seat_0)
    while not (view := ann.move(table, {"name": "pass", "data": True}))["trouble"]:
        assert view["step"] < 70
        site.wait(1.5, table), site.wait(1.5, table)
    assert "seems stuck" in view["trouble"]
    assert view["trouble"] in ann.chat(table)
    assert f"Table {id_of(table)} of container makes no progress" in caplog.text
    assert id_of(table) in [one.id for one, _ in site.service.troubled_tables()]
    assert ann.post(f"{table}/cancel")["cancelled"]
