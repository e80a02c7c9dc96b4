"""The simulator with no page: its child processes, its limits, and who may use it."""

from collections import defaultdict
from contextlib import ExitStack
from dataclasses import replace

import httpx
import psutil
import pytest
from hosting import PASSWORD, Person, Server, command
from support import wait_until

import playbench
from playbench import Decision, IllegalChoiceError
from playbench.server.errors import NotFoundError, TooOftenError
from playbench.simulator.requests import YOU, Play, SimulatorRequest
from playbench.simulator.service import Simulator, SimulatorLimits
from playbench.simulator.worker.frames import find_pick
from playbench.tables.engines.base import Edition

WALKERS = SimulatorRequest("race", bots=["default", "default"])


@pytest.fixture
def echoed():
    return []


@pytest.fixture
def simulator_with(project, echoed):
    editions = [
        Edition(kind="playbench", game=game, title=game, seats=[2], usual_seats=2, entry={})
        for game in ("race", "kuhn-poker", "costume")
    ]
    with ExitStack() as exits:
        yield lambda **limits: exits.enter_context(
            Simulator(editions, [str(project.rules)], echoed.append, is_open=True, limits=SimulatorLimits(**limits))
        )


def settled(simulator, news, want=0, **request):
    """Return all that comes of a run until it is idle, as one piece of news."""
    whole = defaultdict(list, id=news["id"])
    while True:
        for name, value in news.items():
            whole[name] = whole[name] + value if name in ("frames", "messages") else value
        if news.get("is_over") or news.get("saved") or (news.get("is_idle") and "id" not in news):
            return whole
        news, request = simulator.news(whole["id"], want, **request), {}


def watched(simulator, order, want=0, replacing=""):
    return settled(simulator, simulator.begin(order, replacing), want)


def moves(news):
    return [(thought["seat"], thought["label"]) for frame in news["frames"] for thought in frame["thoughts"]]


def children():
    """Return the simulator's child processes, with all that they have started."""
    own = [one for one in psutil.Process().children() if "playbench.simulator" in " ".join(one.cmdline())]
    return [*own, *(worker for one in own for worker in one.children(recursive=True))]


def have_ended(processes):
    try:
        return all(not processe.is_running() or processe.status() == psutil.STATUS_ZOMBIE for processe in processes)
    except psutil.NoSuchProcess:
        return False


def test_moves_are_planned_in_whole_batches_and_the_rate_never_changes_the_game(simulator_with, project, echoed):
    simulator = simulator_with()
    order = SimulatorRequest("race", bots=["random", "mcts:10"], seed=4)
    batch = watched(simulator, replace(order, rate=4), want=1)
    assert len(moves(batch)) == 4
    whole = watched(simulator, order, want=100, replacing=batch["id"])
    assert moves(whole)[:4] == moves(batch)
    told = command("replay", project.rules, "--bots", "random,mcts:10", "--seed", 4).stdout
    assert [f"Seat {seat}, step: {label}" for seat, label in moves(whole)] == [
        line.strip() for line in told.splitlines() if ", step: " in line
    ]
    assert len(children()) == 1  # the second game took over the process of the first
    assert "DEBUG" in {message["level"] for message in whole["messages"]}
    assert {message.level for message in echoed} == {"INFO", "SUCCESS"}


def test_each_seat_sees_only_its_own_card(simulator_with):
    [frame] = watched(simulator_with(), SimulatorRequest("kuhn-poker", bots=["random"] * 2, seed=3))["frames"]
    match, views = playbench.start("kuhn-poker", seed=3), frame["views"]
    for seat, own in [(None, views["spectator"]), *enumerate(views["seats"])]:
        assert (views["all"] | own)["players"] == match.view(seat)["players"] != views["all"]["players"]


def test_a_move_that_is_not_on_offer_is_refused_and_the_game_goes_on(simulator_with):
    simulator = simulator_with()
    run = watched(simulator, SimulatorRequest("race", bots=["you", "default"]))
    refused = settled(simulator, {"id": run["id"]}, plays=[Play("fly")])
    assert "'fly' is not an option" in refused["refusal"]
    assert moves(settled(simulator, {"id": run["id"]}, 2, plays=[Play("rest")])) == [(0, "rest"), (1, "walk")]


def test_a_person_answers_for_all_their_seats_of_a_joint_decision(simulator_with, project):
    project.edit('player.choose("step", ["walk", "rest"])', 'self.choose_together("step", ["walk", "rest"])[player]')
    order = SimulatorRequest("race", bots=["you", "you"], plays=[Play("walk"), Play("rest")], resume=1)
    run = watched(simulator_with(), order, want=1)
    assert moves(run) == [(0, "walk"), (1, "rest")]
    assert [decision["seat"] for decision in run["frames"][-1]["decisions"]] == [0, 1]


def test_only_files_on_offer_can_be_named(simulator_with):
    simulator = simulator_with()
    run = watched(simulator, replace(WALKERS, params={"road": "long"}))
    assert run["game"]["params"][0]["files"] == ["long", "short"]
    assert not run["failure"]
    for change, words in [
        ({"params": {"road": "diary"}}, "'diary' names a file that this game does not offer"),
        ({"bots": ["tree:diary.txt"]}, "'diary.txt' names a file that this game does not offer"),
        ({"params": {"road": "../diary"}}, "cannot name a file's path on a server"),
        ({"bots": ["tree:roads/../tree.json"]}, "cannot name a file's path on a server"),
        ({"bots": ["pace.py"]}, "runs no bot from a file such as 'pace.py'"),
    ]:
        run = watched(simulator, replace(WALKERS, **change), replacing=run["id"])
        assert words in run["failure"]["message"]


def test_a_learned_bot_of_the_folder_is_offered_and_no_other_file_can_stand_for_one(simulator_with, project):
    (project.folder / "mine.bot").write_text("torn")
    simulator = simulator_with()
    run = watched(simulator, SimulatorRequest("race", bots=["selfplay:diary.txt"]))
    [offered] = [bot for bot in run["game"]["bots"] if bot["name"] == "selfplay"]
    assert (offered["arguments"][0]["name"], offered["arguments"][0]["files"]) == ("file", ["mine.bot"])
    assert "names a file that this game does not offer" in run["failure"]["message"]
    (project.folder / "mine.bot").unlink()


def test_only_sound_levels_and_trees_of_the_folder_are_listed_but_a_faulty_one_is_explained(simulator_with, project):
    files = {"flawed.txt": "#@E#\nE: exitt", "stop.json": '{"format": 1, "tree": "stop"}', "token.json": '"sesame"'}
    for name, text in files.items():
        (project.folder / name).write_text(text)
    simulator = simulator_with()
    run = watched(simulator, SimulatorRequest("costume", bots=["tree:stop.json"]), want=1)
    assert (run["game"]["trees"], moves(run)) == (["stop.json"], [(0, "stop")])
    assert not [name for name in run["game"]["params"][0]["files"] if "." in name]
    for change, words in [
        ({"params": {"level": "flawed"}}, "flawed.txt, line 2"),
        ({"bots": ["tree:token.json"]}, "'token.json' names a file that this game does not offer"),
    ]:
        run = watched(simulator, SimulatorRequest("costume", **change), replacing=run["id"])
        assert words in run["failure"]["message"]


def test_a_save_of_any_file_that_was_read_is_noticed(simulator_with, project):
    simulator = simulator_with()
    run = watched(simulator, WALKERS)
    (project.folder / "diary.txt").write_text("8")
    assert "saved" not in simulator.news(run["id"])
    for name in ("pace.py", "race.py", "roads/short.txt"):
        with (project.folder / name).open("a") as file:
            file.write("\n")
    assert simulator.news(run["id"]) == {"saved": ["pace.py", "race.py", "short.txt"]}


def test_a_file_that_was_missing_is_noticed_when_it_is_made(simulator_with, project):
    """Neither is opened while it is missing. The rules do without the module, and cannot without the workbook."""
    simulator = simulator_with()
    optional = "with __import__('contextlib').suppress(ImportError): from later import STRIDE"
    project.edit("class Race(Game):", f"{optional}\nclass Race(Game):\n    workbook = 'numbers.csv'")
    run = watched(simulator, WALKERS)
    assert "There is no file" in run["failure"]["message"]
    (project.folder / "numbers.csv").write_text("name,length\nshort,5\n")
    assert simulator.news(run["id"]) == {"saved": ["numbers.csv"]}
    run = watched(simulator, WALKERS, replacing=run["id"])
    assert not run["failure"]
    (project.folder / "later.py").write_text("STRIDE = 2\n")
    assert simulator.news(run["id"]) == {"saved": ["later.py"]}


def test_a_person_picks_several_and_is_not_asked_for_a_lone_pass(simulator_with, project):
    asks = 'player.react("trip", [])\n        if player.choose_several("step", ["walk", "rest"]):'
    project.edit('if player.choose("step", ["walk", "rest"]) == "walk":', asks)
    order = SimulatorRequest("race", bots=[YOU, "random"], plays=[Play("rest"), Play(None)])
    run = watched(simulator_with(), order, want=9)
    assert moves(run)[:4] == [(0, "Pass"), (0, "rest"), (0, "Done"), (1, "Pass")]
    assert [[one["picked"] for one in frame["decisions"]] for frame in run["frames"][:3]] == [[], [[]], [["rest"]]]


def test_a_move_is_made_again_with_the_right_one_of_two_edited_cards():
    def hand(*points):
        options = [{"name": "Inn", "cost": cost, "points": worth} for cost, worth in enumerate(points)]
        return Decision(
            0, "build", ["save", *options], ["save", *(f"Inn ({worth})" for worth in points)], {}, None, False
        )

    play = Play({"name": "Inn", "cost": 1, "points": 5}, label="Inn (5)")
    assert [find_pick(hand(*points), play) for points in [(4, 5), (7, 8), (5, 5)]] == [2, 2, 2]
    with pytest.raises(IllegalChoiceError, match=r"'Inn \(5\)' is not an option"):
        find_pick(hand(), play)


def test_rules_that_loop_or_die_are_stopped_and_still_watched(simulator_with, project):
    simulator = simulator_with(move_seconds=3)
    line = project.edit("player.score += STRIDE", "while True: __import__('time').sleep(0.1)")
    run = watched(simulator, WALKERS, want=1)
    assert run["failure"]["place"].endswith(f"race.py, line {line}")
    assert "the limit of 3 s is up" in run["failure"]["message"]
    assert not children()
    project.edit("player.score += STRIDE", "__import__('os')._exit(3)")
    assert simulator.news(run["id"]) == {"saved": ["race.py"]}
    run = watched(simulator, WALKERS, want=1, replacing=run["id"])
    assert "process ended" in run["failure"]["message"]


def test_a_flood_of_prints_is_cut_short(simulator_with, project):
    project.edit("player.score += STRIDE", "for count in range(10_000): print(count)")
    messages = watched(simulator_with(), WALKERS, want=1)["messages"]
    assert len(messages) < 210
    assert {"level": "LOG", "text": "0", "frame": 1} in messages
    assert any("left out" in message["text"] for message in messages)


def test_simulations_are_few_and_end_when_nobody_asks_after_them(simulator_with):
    simulator = simulator_with(simulations=1, idle_seconds=3)
    run = simulator.begin(WALKERS)
    with pytest.raises(TooOftenError, match="up to 1 games at once"):
        simulator.begin(WALKERS)
    [child] = children()
    wait_until(lambda: have_ended([child]))
    with pytest.raises(NotFoundError):
        simulator.news(run["id"])


def test_a_job_whose_page_has_left_ends_with_its_workers_that_hang(simulator_with, project):
    simulator = simulator_with(reload_seconds=0)
    flag = project.folder / "hanging"
    project.edit("player.score += STRIDE", f"Path({str(flag)!r}).touch(); __import__('time').sleep(100)")
    for _ in range(2):  # as when the first answer is lost
        simulator.start_job("first", replace(WALKERS, task="playtest"))
    wait_until(flag.exists)
    processes = children()
    assert len(processes) > 1
    assert [job["is_running"] for job in simulator.jobs("race")] == [True]
    simulator.leave_job("first")
    wait_until(lambda: have_ended(processes), 20)


def test_a_public_server_admits_only_admins_and_a_killed_one_leaves_nothing_running(tmp_path, project):
    database = tmp_path / "tables.db"
    arguments = ["--db", database, "--no-bundled", "--game", project.rules, "--url", "https://games.example.org"]
    with Server(tmp_path / "log", *arguments) as server:
        ann = Person(server.url, "Ann", PASSWORD)
        ann.call("PATCH", "/me", is_developer=True)
        order = {"request": {"game": "race"}}
        for client in (httpx.Client(trust_env=False), ann.http):
            assert client.get(f"{server.url}/simulator").status_code == 403
            assert client.post(f"{server.url}/simulator/runs", json=order).status_code == 403
            assert "/simulator" not in client.get(server.url).text
        command("admin", "account", ann.name, "--admin", "--db", database)
        ann.http.headers["Authorization"] = f"Bearer {ann.post('/logins', name=ann.name, password=PASSWORD)['token']}"
        assert ann.http.post(f"{server.url}/simulator/runs", json=order).status_code == 200
        assert "/simulator" not in ann.http.get(f"{server.url}/openapi.json").text
        processes = psutil.Process(server.process.pid).children()
        assert processes
        server.kill()
        wait_until(lambda: have_ended(processes), 10)
