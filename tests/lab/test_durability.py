"""Nothing that was answered is lost: to a kill, to a crowd, or to a second server on the same database."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest
import sqlalchemy as sql
from hosting import Server, command, postgresql, prepare_database
from participants import BUCKETS, Participant, open_lab, read_rows, runs_in, write_list
from support import wait_until
from websockets.sync.client import connect

from playbench.hidden_rules.pseudo_learner import ClassicPseudoLearner
from playbench.lab.play.moves import MoveRequest
from playbench.lab.play.records import Outcome


@pytest.fixture(scope="module")
def new_postgresql_database():
    with postgresql() as new_database:
        yield new_database


@pytest.fixture(params=["sqlite", "postgresql"])
def address(request, tmp_path):
    return tmp_path / "shared.db" if request.param == "sqlite" else request.getfixturevalue("new_postgresql_database")()


def test_after_a_kill_a_participant_goes_on_from_the_same_board(tmp_path):
    def call(route, **fields):
        url = f"{server.url}/lab/game-data/GameService2/{route}"
        return httpx.post(url, data={"playerId": "ann", **fields}, trust_env=False, verify=False).json()

    def move(count):
        piece = pieces[count]
        return call("move", episode=episode, cnt=count, id=piece["id"], bid=BUCKETS[piece["color"]])

    with Server(
        tmp_path / "log", "--db", prepare_database(tmp_path / "lab.db"), "--no-bundled", "--lab-debug"
    ) as server:
        call("player", exp="demo")
        first = call("newEpisode")
        episode, pieces = first["episodeId"], first["display"]["board"]["value"]
        assert first["display"]["ruleSetName"] == "color-buckets"
        answered = [move(count) for count in range(3)][-1]
        before = call("mostRecentEpisode")
        server.kill()
        server.start()
        assert call("mostRecentEpisode") == before
        assert move(2) == answered
        assert [move(count)["finishCode"] for count in range(3, 6)] == [0, 0, 1]
    exported = command("lab", "export", "--db", tmp_path / "lab.db", "--out", tmp_path / "out", "--guide-names")
    assert exported.stdout.endswith("1 player, 1 episode, 6 attempts, 5 suggestions.\n")
    assert len(read_rows(tmp_path / "out" / "bot-assist" / "ann.0.bot-assist.csv")) == 5


def test_a_crowd_on_two_servers_loses_nothing_stays_balanced_and_is_paired_off(address, data):
    for name in "abc":
        write_list(data, f"three/{name}", {"max_boards": 1, "bot_assist": "pseudo"})
    write_list(data, "coop.a/list")

    def take_part(number):
        player = Participant(labs[number % 2], f"p{number}", "three")
        player.next()
        for turn, is_right in enumerate([False, True, True, True, True]):
            player.lab = labs[turn % 2]
            assert player.move(is_right)["numMovesMade"] == turn + 1
        return player.next()["completionCode"]

    def register(number):
        return Participant(labs[number % 2], "twin", "plain")

    with open_lab(address, data) as one, open_lab(address, data) as other, ThreadPoolExecutor(12) as pool:
        labs = one, other
        assert len(set(pool.map(take_part, range(24)))) == 24
        assert Counter(player.list_name for player in one.store.players("three")) == dict.fromkeys("abc", 8)
        kept = [(len(run.latest.attempts), len(run.latest.suggestions[0])) for run in runs_in(one.store, "three")]
        assert kept == [(5, 4)] * 24

        twins = list(pool.map(register, range(8)))
        assert sum(twin.registration["newlyRegistered"] for twin in twins) == 1
        assert len({reply["episodeId"] for reply in pool.map(Participant.next, twins)}) == 1
        picks = pool.map(
            lambda n: twins[n].lab.play.move(twins[n].caller, twins[n].episode, MoveRequest(0, n))["code"], range(4)
        )
        assert sorted(picks) == [-7, -7, -7, 0]

        list(pool.map(lambda n: Participant(labs[n % 2], f"q{n}", "coop.a").next(), range(10)))
        assert [len(run.players) for run in runs_in(one.store, "coop.a")] == [2] * 5


def test_partners_on_two_server_processes_hear_of_each_others_chat_and_moves(address, tmp_path):
    def call(name, route, **fields):
        url = f"{servers[name].url}/lab/game-data/GameService2/{route}"
        return httpx.post(url, data={"playerId": name, **fields}, trust_env=False, verify=False).json()

    def listen(name):
        socket = stack.enter_context(connect(f"ws{servers[name].url[4:]}/lab/websocket/watchPlayer", proxy=None))
        socket.send(f"IAM {name}")
        return socket

    def heard(socket, word):
        return next(frame for frame in iter(lambda: socket.recv(30), None) if frame.startswith(word))

    arguments = "--db", prepare_database(address), "--no-bundled"
    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        servers = {name: Server(tmp_path / name, *arguments) for name in ("ann", "bob")}
        list(pool.map(stack.enter_context, servers.values()))
        call("ann", "player", exp="demo/coop.pair"), call("ann", "newEpisode")
        ann = listen("ann")
        call("bob", "player", exp="demo/coop.pair")
        episode = call("bob", "newEpisode")["episodeId"]
        heard(ann, "READY EPI")
        assert call("ann", "mostRecentEpisode")["display"]["mustWait"]
        call("ann", "chat", text="Before you came")
        bob = listen("bob")
        assert heard(bob, "CHAT") == "CHAT Before you came"
        bob.send("CHAT Here now")
        assert heard(ann, "CHAT") == "CHAT Here now"
        ann.send("CHAT Good")
        assert call("bob", "move", episode=episode, cnt=0, id=0, bid=0)["numMovesMade"] == 1
        heard(ann, "READY DIS")
        assert heard(bob, "CHAT") == "CHAT Good"


def test_a_move_that_cannot_be_stored_is_not_made(join, lab):
    ann = join({"bot_assist": "pseudo"})
    lab.store.database.write(sql.text("ALTER TABLE lab_suggestions RENAME TO away"))
    with pytest.raises(sql.exc.OperationalError):
        ann.move()
    lab.store.database.write(sql.text("ALTER TABLE away RENAME TO lab_suggestions"))
    assert ann.look()["transcript"] == []
    assert ann.move()["numMovesMade"] == 1


def test_the_scheduler_goes_on_after_an_error_of_any_kind(join, lab, monkeypatch, caplog):
    def rows(*query, **values):
        monkeypatch.undo()
        raise sql.exc.TimeoutError("every connection is in use")

    ann = join({"bot": "pseudo"}, plan="coop.a")
    ann.move()
    monkeypatch.setattr(lab.store.database, "rows", rows)
    with lab:
        wait_until(lambda: "every connection is in use" in caplog.text)
        wait_until(lambda: ann.look()["numMovesMade"] == 2)


@pytest.mark.parametrize(("column", "plan"), [("bot", "coop.slow"), ("bot_assist", "slow")])
def test_a_slow_bot_delays_no_other_participant(join, lab, clock, monkeypatch, column, plan):
    calls, released, propose = [], threading.Event(), ClassicPseudoLearner.propose

    def blocked(*arguments):
        calls.append(arguments)
        released.wait()
        return propose(*arguments)

    monkeypatch.setattr(ClassicPseudoLearner, "propose", blocked)
    slow = join({column: "pseudo-classic"}, plan=plan, name="slow")
    with lab, ThreadPoolExecutor() as threads:
        try:
            threads.submit(slow.move)
            wait_until(lambda: calls)
            ann = threads.submit(join, {"bot": "pseudo", "bot_assist": "pseudo"}, plan="coop.quick").result(30)
            threads.submit(ann.move).result(30)
            wait_until(lambda: ann.look()["numMovesMade"] == 2)
            clock.now += lab.settings.timeout + 1
            wait_until(lambda: lab.store.find("ann").player.outcome == Outcome.TIMED_OUT)
            assert len(calls) == 1
        finally:
            released.set()
    assert len(lab.store.run(lab.store.find("slow").player.run_id)[0].latest.attempts) == 1 + (column == "bot")
