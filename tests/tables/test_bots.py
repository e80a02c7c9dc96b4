"""Bot seats, the scheduler, and coaches."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import sqlalchemy as sql
from hosting import GAMES, Person, id_of, on_sqlite, serving

import playbench
from playbench.server.schema import steps, suggestions, tables
from playbench.server.settings import DAY
from playbench.tables.service import TableService


def test_a_bot_pauses_and_makes_one_move_at_a_time(site):
    [ann] = site.guests(1)
    table = ann.open("faulty", "bot:default", "bot:default:skill=hard", "me")
    assert [seat["bot"] for seat in ann.get(table)["seats"]] == ["default", "default:skill=hard", None]
    assert [site.wait(seconds, table) for seconds in (1.4, 0.1, 1.4, 0.1, 60)] == [0, 1, 0, 1, 0]
    assert ann.get(table)["decision"]


def test_bots_that_choose_together_share_one_pause(site):
    [ann] = site.guests(1)
    table = ann.open("spies", "bot:random", "bot:random", "me")
    site.wait(1.5, table), site.wait(1.5, table)
    ann.move(table, ann.get(table)["decision"]["options"][0])
    assert site.wait(1.5, table) == 2


@on_sqlite
def test_a_driver_yields_after_fifty_moves_and_the_rest_stay_due(site):
    [ann] = site.guests(1)
    table = ann.open("pig", "bot:hold:1000", "me", params={"goal": 10**6})
    site.service.store.amend(id_of(table), lambda change: setattr(change.table.seats[1], "left", "quit"))
    with TableService(site.address, replace(site.service.settings, bot_pause=0)) as hasty:
        site.clock.now += 1.5
        assert [hasty.tasks.run(id_of(table)) for _ in range(2)] == [50, 50]
    assert site.stored(table).step == 100


def test_a_table_has_one_driver_until_its_claim_lapses(site):
    [ann] = site.guests(1)
    table = ann.open("faulty", "bot:default", "me")
    claim = {"claim": "a server that has died", "claimed_until": site.clock.now + 8}
    site.service.database.write(tables.update().where(tables.c.id == id_of(table)).values(claim))
    assert site.wait(7, table) == 0
    site.clock.now += 1
    with ThreadPoolExecutor(4) as threads:
        assert sorted(threads.map(site.service.tasks.run, [id_of(table)] * 4)) == [0, 0, 0, 1]


def test_a_bot_that_keeps_failing_is_relieved_and_the_players_are_told(site, caplog):
    [ann] = site.guests(1)
    table = ann.open("faulty", "bot:broken", "me", params={"fails_at": 1})
    for _ in range(6):
        site.wait(2, table)
    told = ann.chat(table)
    assert "will play at random from now on" in told[0]
    assert "cannot move" in told[1]
    assert len(told) == 2
    assert ann.get(table)["trouble"] == told[1]
    assert "topsecretx" in caplog.text
    assert "topsecretx" not in "".join(ann.received)
    assert id_of(table) in [one.id for one, _ in site.service.troubled_tables()]
    assert site.wait(600, table) == 1


def test_the_sweep_leaves_a_bot_that_is_out_of_time_to_an_admin(site):
    [ann], boss = site.guests(1), site.account("Boss")
    site.service.accounts.update(site.service.accounts.find_by_name(boss.name), is_admin=True)
    table = ann.open("faulty", "bot:default", "me", params={"fails_at": 1, "moves": 3})
    for _ in range(4):
        site.wait(20 * DAY, table)
    assert ann.get(table)["status"] == "active"
    assert ann.http.get(f"{site.url}/admin").status_code == 403
    assert id_of(table) in boss.http.get(f"{site.url}/admin").text
    ann.post(f"{table}/call-off", 403)
    assert boss.post(f"{table}/call-off")["cancelled"]


@on_sqlite
def test_a_game_that_goes_nowhere_is_reported_until_it_moves_on(site):
    [ann] = site.guests(1)
    table = ann.open("pig", "me", "bot:hold:0")
    while not (view := ann.move(table, "hold"))["trouble"]:
        site.wait(1.5, table)
    assert 60 <= view["step"] <= 64
    assert "seems stuck" in view["trouble"]
    assert ann.chat(table) == [view["trouble"]]
    site.wait(60, table)
    assert ann.move(table, "roll")["trouble"] == ""


def test_a_stand_in_plays_for_someone_who_has_left(site):
    ann, bob = site.guests(2)
    table = ann.open("faulty", "me", "open", joined_by=[bob])
    seat = ann.post(f"{table}/quit")["seats"][0]
    assert (seat["name"], seat["is_bot"], seat["left"]) == ("Ann", False, "quit")
    assert ann.get(table)["decision"] is None
    ann.move(table, "fine", 403)
    assert site.play_out(table, [bob])["rated"]
    authors = site.service.database.rows(
        sql.select(steps.c.author).where(steps.c.table_id == id_of(table)).order_by("number")
    )
    assert [row.author for row in authors] == ["host", *["stand-in", "person"] * 2]


@pytest.mark.parametrize(
    ("seats", "complaint"),
    [
        (["bot:random", "bot:random"], "at least one person"),
        (["me", "bot:hodl"], "Did you mean 'hold'?"),
        (["me", "bot:random:skill=godlike"], "no skill"),
        (["me", "bot:games/faulty.py"], "cannot name a file"),
        (["me", "bot:selfplay", "open"], "has not learned these rules for 3 players"),
        (["me", "bot:selfplay:minutes=900"], "takes no arguments"),
        (["me", "bot:faulty.py"], "no bot"),
        (["me", "bot:tree:../tree.json"], "cannot name a file"),
    ],
)
def test_bots_are_checked_before_they_sit(site, seats, complaint):
    assert complaint in site.guests(1)[0].post("/tables", 422, game="pig", seats=seats)


@on_sqlite
def test_a_server_can_keep_bots_for_developer_mode(site):
    with (
        TableService(site.address, replace(site.service.settings, bots_for_developers_only=True)) as service,
        serving(service) as url,
    ):
        service.library.offer(["pig"])
        ann = Person(url, "Ann")
        assert '"bots": []' in ann.http.get(f"{url}/games/pig").text
        assert "developer mode" in ann.post("/tables", 403, game="pig", seats=["me", "bot:random"])
        ann.call("PATCH", "/me", is_developer=True)
        assert '"bots": []' not in ann.http.get(f"{url}/games/pig").text
        ann.open("pig", "me", "bot:random")


def test_a_coach_advises_one_seat_and_what_became_of_it_is_kept(site):
    ann, bob = site.guests(2)
    table = ann.open("pig", "me", "open", joined_by=[bob])
    asked = ann.put(f"{table}/coach", bot="hold:20")
    assert asked["advice"] is None
    site.wait(0, table)
    advice = ann.get(table)["advice"]
    assert (advice["choice"], advice["confidence"]) == ("roll", None)
    assert advice["reason"]
    assert bob.get(table)["advice"] is None
    assert bob.get(table)["seats"][0]["coach"] == "hold:20"
    ann.put(f"{table}/coach", bot="hold:0")
    site.wait(0, table)
    ann.post(f"{table}/moves", version=asked["version"], choice="hold")
    query = suggestions.select().where(suggestions.c.table_id == id_of(table)).order_by("version")
    assert [(row.coach, row.step, row.followed) for row in site.service.database.rows(query)] == [
        ("hold:20", 1, False),
        ("hold:0", 1, True),
    ]
    assert ann.put(f"{table}/coach", bot=None)["seats"][0]["coach"] is None
    site.guests(1)[0].put(f"{table}/coach", 403, bot="random")
    ann.put(f"{table}/coach", 422, bot="nobody")


@on_sqlite
def test_a_search_bot_can_coach(site):
    [ann] = site.guests(1)
    table = ann.open("kuhn-poker", "me", "bot:random", coach="mcts:50")
    site.wait(0, table)
    advice = ann.get(table)["advice"]
    assert "your stake from 1 to 2" in advice["reason"]
    assert advice["options"][0]["label"] == advice["label"]
    assert all(-2 <= option["score"] <= 2 and option["chance"] is None for option in advice["options"])


def test_an_oracle_is_labelled_and_coaches_only_where_no_other_person_plays(site):
    ann, bob = site.guests(2)
    shared = ann.open("spies", "me", "open", "bot:seer", joined_by=[bob])
    assert [seat["is_oracle"] for seat in bob.get(shared)["seats"]] == [False, False, True]
    assert "sees every secret" in ann.put(f"{shared}/coach", 422, bot="seer")
    alone = ann.open("spies", "me", "bot:random", "bot:random", coach="seer")
    site.wait(0, alone)
    rival = playbench.start(GAMES / "spies.py", seed=site.stored(alone).seed).view(1)["players"][1]
    assert ann.get(alone)["advice"]["reason"].split() == rival["hand"]["cards"]


def test_a_coach_that_fails_says_so_and_play_goes_on(site):
    [ann] = site.guests(1)
    table = ann.open("faulty", "me", coach="broken")
    assert site.wait(0, table) == 1
    assert "no advice" in ann.get(table)["advice"]["reason"]
    assert ann.move(table, "fine")["step"] == 1
