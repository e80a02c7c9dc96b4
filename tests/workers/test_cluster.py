"""On a real Dask scheduler, with two worker processes that cannot open anything in the game's folder."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from commanding import command
from support import COMMAND, need_c_compiler, wait_until

from playbench import InputError, learn, run
from playbench.workers.worker_main import mirror_path

FENCE = """
import sys

def refuse(event, details):
    if event in ("open", "os.listdir", "os.scandir", "os.chdir") and str(details[0]).startswith({folder!r}):
        raise FileNotFoundError(details[0])

sys.addaudithook(refuse)
"""
GAME = """
import os, time
from pathlib import Path
from helper import DIE

class Race(Game):
    workbook = "cards.csv"
    edge: int = param(2)

    def prepare(self, book):
        self.cards = book.records("Cards")
        self.rounds = int((Path(__file__).parent / "rounds.txt").read_text())

    def is_over(self):
        return self.round == self.rounds

    def play_round(self):
        if self.chance.roll(400) == 1:
            raise KeyError("unlucky")
        for player in self.players:
            player.score += player.choose("card", self.cards).points + self.chance.random() * DIE

    def finish(self):
        self.players[0].score += self.edge
        if os.path.exists(os.environ.get("BUSY", "")):
            Path(os.environ["BUSY"], str(os.getppid())).touch()
            time.sleep(0.0005)
"""


class Cluster:
    def __init__(self, folder, game):
        (folder / "sitecustomize.py").write_text(FENCE.format(folder=str(game)))
        self.busy = folder / "busy"
        self.processes = []
        self._folder = folder
        self._start("scheduler", "--host", "127.0.0.1", "--port", "0", "--dashboard-address", "127.0.0.1:0")
        self.address = json.loads(wait_until(self._announcement))["address"]
        self.workers = [self.add_worker(), self.add_worker()]
        wait_until(lambda: (folder / "log").read_text().count("Registered to") == 2)

    def add_worker(self):
        return self._start("worker", "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard")

    def _announcement(self):
        file = self._folder / "scheduler.json"
        return file.exists() and file.read_text().rstrip().endswith("}") and file.read_text()

    def _start(self, role, *options):
        path = os.pathsep.join([str(self._folder), os.environ.get("PYTHONPATH", "")]).strip(os.pathsep)
        environment = os.environ | {
            "PYTHONPATH": path,
            "BUSY": str(self.busy),
            "DASK_TEMPORARY_DIRECTORY": str(self._folder),
        }
        command = [sys.executable, "-m", "dask", role, "--scheduler-file", "scheduler.json", *options]
        with (self._folder / "log").open("a") as log:
            self.processes.append(subprocess.Popen(command, cwd=self._folder, env=environment, stdout=log, stderr=log))
        return self.processes[-1]


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    folder = tmp_path_factory.mktemp("game")
    (folder / "race.py").write_text("from playbench import Game, param" + GAME)
    (folder / "helper.py").write_text("DIE = 6")
    (folder / "rounds.txt").write_text("3")
    (folder / "cards.csv").write_text("Name,Points\nAxe,1\nBow,1\nDragon,4")
    return folder / "race.py"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, game):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"), game.parent)
    yield cluster
    for process in cluster.processes:
        process.kill()
        process.wait()


def figures(printed):
    return {key: value for key, value in json.loads(printed).items() if key not in ("elapsed_s", "compiled")}


@pytest.mark.parametrize(
    "line",
    [
        "report --games 100 --minutes 0.005",
        "compare --b edge=0 --games 300 --bots random",
        "tune --vary edge=-2..2 --target fair-seats --games 200 --bots random",
    ],
    ids=lambda line: line.split()[0],
)
def test_results_equal_the_local_ones(line, game, cluster):
    name, *options = line.split()
    here, there = (
        command(name, game, *options, "--compile", "never", "--json", *more)
        for more in (["--workers", 1], ["--cluster", cluster.address])
    )
    assert "Playing on 2 workers" in there.stderr
    assert figures(there.stdout) == figures(here.stdout)
    assert str(game) in there.stdout  # where games crash, in the designer's own file


def test_a_bot_learns_and_plays_there_as_it_does_here(cluster, tmp_path):
    options = {"games": 300, "params": {"goal": 10}, "compile": "never", "quiet": True}
    here = learn("pig", out=tmp_path / "here.bot", workers=1, **options)
    there = learn("pig", out=tmp_path / "there.bot", cluster=cluster.address, **options)
    assert (tmp_path / "there.bot").read_bytes() == (tmp_path / "here.bot").read_bytes()
    assert (there.matchups, len(here.matchups)) == (here.matchups, 3)


def test_the_workers_play_compiled_rules_to_the_same_figures(cluster):
    need_c_compiler()
    words = ["run", "pig", "--games", 2000, "--json"]
    there = command(*words, "--compile", "always", "--cluster", cluster.address).stdout
    assert json.loads(there)["compiled"]
    assert figures(there) == figures(command(*words, "--compile", "never", "--workers", 1).stdout)


def test_a_worker_that_is_killed_midway_changes_nothing(game, cluster):
    words = ["run", str(game), "--games", "8000", "--compile", "never", "--json"]
    victim = cluster.workers[0]
    cluster.busy.mkdir()
    with subprocess.Popen([*COMMAND, *words, "--cluster", cluster.address], stdout=subprocess.PIPE) as running:
        wait_until((cluster.busy / str(victim.pid)).exists)
        children = psutil.Process(victim.pid).children()
        victim.kill()
        assert running.poll() is None
        printed, _ = running.communicate(timeout=120)
    assert figures(printed) == figures(command(*words, "--workers", 1).stdout)
    assert not psutil.wait_procs(children, timeout=10)[1] or all(one.status() == "zombie" for one in children)
    cluster.busy.rename(cluster.busy.with_name("done"))
    cluster.workers[0] = cluster.add_worker()
    wait_until(lambda: Path(cluster.busy.parent, "log").read_text().count("Registered to") == 3)


def test_an_unreachable_cluster_is_refused_before_any_work():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        done = command("report", "pig", "--json", "--cluster", f"tcp://127.0.0.1:{unused.getsockname()[1]}")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("Error: No Dask scheduler answers at tcp://127.0.0.1")


def test_without_dask_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "playbench.workers.cluster", raising=False)
    with pytest.raises(InputError, match=r"pip install '\.\[cluster\]'"):
        run("pig", 10, cluster="tcp://127.0.0.1:1")


def test_an_empty_address_does_not_start_a_cluster():
    with pytest.raises(Exception, match="--cluster is empty"):
        run("pig", 10, cluster=" ")


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("/home/ann/game/rules.py", "home/ann/game/rules.py"),
        (r"C:\Users\Ann\game\rules.py", "C/Users/Ann/game/rules.py"),
        (r"D:\Users\Ann\game\rules.py", "D/Users/Ann/game/rules.py"),
        (r"\\server\share\game\rules.py", "server/share/game/rules.py"),
    ],
)
def test_a_path_of_any_system_keeps_its_folders_on_a_worker(theirs, ours, tmp_path):
    assert mirror_path(theirs, tmp_path) == tmp_path / ours
