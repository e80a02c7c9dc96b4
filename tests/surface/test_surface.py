"""The public surface. What a release has recorded in this folder stays there, and stays true.

Each file has a line for each thing: its name, a tab, and its parts. To promise something new, `RECORD=1 pytest
tests/surface` adds it. That never takes anything out.
"""

import os
from pathlib import Path

import promises
from hosting import PASSWORD, Person, id_of, serving
from participants import write_list
from promises import json_of, keys

import playbench
from playbench.lab.service import Lab
from playbench.lab.settings import LabSettings
from playbench.server.settings import Settings
from playbench.tables.service import TableService


def hold_to_record(name, things):
    file = Path(__file__).with_name(f"{name}.txt")
    lines = (line.partition("\t") for line in file.read_text(encoding="utf-8").splitlines())
    recorded, present = {thing: parts.split() for thing, _, parts in lines}, dict(things)
    assert missing(recorded, present) == [], "These were promised. Programs that use them must go on working."
    if os.environ.get("RECORD"):
        text = "".join(f"{thing}\t{' '.join(parts)}".rstrip() + "\n" for thing, parts in sorted(present.items()))
        file.write_text(text, encoding="utf-8")
    else:
        assert missing(present, recorded) == [], "These are new. Make them private, or promise them with RECORD=1."


def missing(wanted, found):
    whole = [thing for thing in wanted if thing not in found]
    return whole + [
        f"{thing} {part}" for thing in wanted for part in wanted[thing] if part not in found.get(thing, [part])
    ]


def test_python_names_and_signatures():
    hold_to_record("python", promises.python_names())


def test_commands_and_flags():
    hold_to_record("commands", promises.commands())


def test_bundled_games_and_bots():
    hold_to_record("games", promises.games_and_bots())


def test_routes_and_their_replies(tmp_path):
    with TableService(str(tmp_path / "tables.db"), Settings()) as service, Lab(service.database, LabSettings()) as lab:
        service.library.offer(["kuhn-poker"])
        with serving(service) as url:
            person = Person(url, "Host", PASSWORD)
            table = person.open("kuhn-poker", "me", "open", joined_by=[rival := Person(url, "Guest")])
            person.post(f"{table}/chat", text="Hello")
            person.move(table, "bet")
            rival.move(table, "fold")
            paths = ["/me", "/games", "/games/kuhn-poker/ratings", f"{table}/log", f"{table}/chat", f"{table}/steps/0"]
            replies = {f"reply /api{path.replace(id_of(table), '{id}')}": person.get(path) for path in paths}
        hold_to_record("routes", [*promises.routes(service, lab), *keys(replies)])


FAULTY = """
    class Faulty(Game):
        def is_over(self):
            return self.chance.roll(2) == 1 or 1 / 0

        def ending(self):
            return "calm"
"""
FEW = ["--games", 40, "--workers", 1, "--set", "goal=20"]


def test_json_keys(write):
    match = playbench.start("kuhn-poker")
    match.answer(0, "bet")
    write_list("data", "faulty/a", {"max_boards": "three"})
    write_list("data", "faulty/b")
    rules = [write("(color:rde) (bucket:p + 1) (color:blue)", "stalling.txt"), write("(color:", "broken.txt")]
    learned = json_of("learn", "pig", *FEW, "--compile", "never")
    for decision in learned["explanation"]["decisions"]:
        decision["imitation"] = None  # whether it has any rules depends on what was learned
    printed = {
        "view": match.view(1),
        "list": json_of("list", "pig"),
        "check": json_of("check", write(FAULTY)),
        "run": [json_of("run", "pig", *FEW), json_of("run", "game.py", "--games", 9)],
        "replay": json_of("replay", "kuhn-poker"),
        "report": json_of("report", "pig", "--players", 2, "--bots", "hold,random", *FEW),
        "tournament": json_of("tournament", "pig", "--bots", "hold,random", *FEW),
        "compare": json_of("compare", "pig", "--b", "goal=30", *FEW),
        "tune": json_of("tune", "pig", "--vary", "head_start=0..1", "--target", "fair-seats", *FEW),
        "train": json_of("train", "costume", "--from-bot", "tree", "--games", 1, "--depth", 1),
        "learn": learned,
        "lab check RULE": [json_of("lab", "check", rule) for rule in rules],
        "lab check PLAN": json_of("lab", "check", "faulty", "--lab-data", "data"),
        "lab dry-run": json_of("lab", "dry-run", "demo", "--participants", 1, "--out", "dry", "--keep-db", "lab.db"),
        "lab export": json_of("lab", "export", "--db", "lab.db", "--out", "export"),
    }
    hold_to_record("json", keys(printed))


def test_a_break_is_told_from_an_addition():
    before, after = {"run": ["0:game", "1:games=10"], "gone": []}, {"run": ["0:game", "1:seed=1", "2:games=10"]}
    assert missing(before, after) == ["gone", "run 1:games=10"]
    assert missing(after, before) == ["run 1:seed=1", "run 2:games=10"]
