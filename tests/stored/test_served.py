"""What a server of the first release kept: every later one must open it, so neither this nor `served/` may change."""

import gzip
import json
import shutil
from pathlib import Path

import httpx
import pytest
from hosting import PASSWORD, Person, command, frozen_server
from support import need

KEPT = Path(__file__).with_name("served")
EXPECTED = json.loads((KEPT / "expected.json").read_bytes())
CLOCKED = ("now", "remaining")


def kept_database(folder):
    (folder / "playbench.db").write_bytes(gzip.decompress((KEPT / "database.gz").read_bytes()))
    return folder / "playbench.db"


def as_far_as(old, new):
    """`new` without the keys that a later release has added, and with the times of `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: value if key in CLOCKED else as_far_as(value, new[key]) for key, value in old.items()}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return new


def signed_in(url):
    people = {name: Person(url) for name in EXPECTED["names"]}
    for name, person in people.items():
        token = person.post("/logins", name=name, password=PASSWORD)["token"]
        person.http.headers["Authorization"] = f"Bearer {token}"
    return people


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    need(shutil.which("node"), "Node")
    with frozen_server(kept_database(tmp_path_factory.mktemp("served")), "kuhn-poker") as url:
        yield url


def test_accounts_ratings_and_tables_open_and_unfinished_games_go_on(url):
    people = signed_in(url)
    ann, bob = people.values()
    for path, reply in EXPECTED["replies"].items():
        assert as_far_as(reply, ann.get(path)) == reply, path
    for game, moves in EXPECTED["moves"].items():
        for move in moves:
            position = people[move["by"]].move(EXPECTED["tables"][game], move["choice"])["position"]
            assert as_far_as(move["position"], position) == move["position"], game
    assert bob.post(f"{EXPECTED['tables']['waiting']}/join")["status"] == "active"


def test_a_pair_goes_on_from_the_same_board(url):
    kept = EXPECTED["lab"]
    mine, made = {"playerId": "first", "token": kept["token"], "episode": kept["episode"]}, kept["moved"]["transcript"]
    with httpx.Client(base_url=f"{url}/lab/game-data/GameService2", trust_env=False, verify=False) as http:
        assert as_far_as(kept["display"], http.get("/display", params=mine).json()) == kept["display"]
        move = {"cnt": len(made) - 1, "id": made[-1]["pieceId"], "bid": made[-1]["bucketNo"]}
        moved = http.post("/move", data=mine | move).json()
    assert (moved["board"], moved["transcript"]) == (kept["moved"]["board"], made)


def test_an_experiment_exports_the_same_and_replaces_its_old_export(tmp_path):
    out, database = shutil.copytree(KEPT / "lab", tmp_path / "out"), kept_database(tmp_path)
    assert command("lab", "export", "--db", database, "--out", out, "--plan", "demo/adve.pair").exit_code == 0
    assert not list(out.glob("*/*"))
    assert command("lab", "export", "--db", database, "--out", out).exit_code == 0
    for name in json.loads((KEPT / "lab" / "export.json").read_bytes())["files"]:
        old, new = ((folder / name).read_text(encoding="utf-8") for folder in (KEPT / "lab", out))
        if name.endswith(".json"):
            old, new = json.loads(old), json.loads(new)
        assert as_far_as(old, new) == old, name


def test_finished_tables_export_the_same(tmp_path):
    assert (
        command("admin", "export", "pig", "--db", kept_database(tmp_path), "--out", tmp_path / "pig.csv").exit_code == 0
    )
    for part in ("", "-summary", "-seats", "-moves", "-suggestions"):
        old, new = ((folder / f"pig{part}.csv").read_text(encoding="utf-8").splitlines() for folder in (KEPT, tmp_path))
        assert [line for line in new if line in old] == old, part


def test_a_captive_log_is_added_to_in_its_own_layout(tmp_path):
    log, lines = shutil.copy(KEPT / "captive.csv", tmp_path), (KEPT / "captive.csv").read_text().splitlines()
    command("lab", "captive", KEPT / "rule.txt", 2, "seed=1", f"logappend={log}", stdin="MOVE 0 0\nMOVE 1 1\n")
    assert Path(log).read_text().splitlines() == [*lines, lines[1]]
