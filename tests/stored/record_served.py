"""Write a sample of what a server keeps, for `test_served.py`: `PYTHONPATH=tests python THIS_FILE NEW_FOLDER`.

A sample is written once, when its format is new, and never again.
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

import sqlalchemy as sql
from hosting import GAMES, PASSWORD, Person, command, id_of, npm_edition, serving
from participants import Participant, open_lab

from playbench.server.settings import Settings
from playbench.tables.service import TableService

TOKEN = "0123456789abcdef"


def any_move(person, table):
    decision = person.get(table)["decision"]
    if "ranges" in decision:
        return {axis: high for axis, (_, high) in decision["ranges"].items()}
    return decision["options"][0] if "options" in decision else [1, 2]


def play(table, people, moves):
    """Each move's maker and choice, and the position that they then saw."""
    made = []
    while len(made) < moves and (due := [person for person in people if person.get(table)["decision"]]):
        position = due[0].move(table, choice := any_move(due[0], table))["position"]
        seen = {key: position[key] for key in position.keys() & {"round", "table", "players", "state"}}
        made.append({"by": due[0].name, "choice": choice, "position": seen})
    return made


def seat_people(service, url):
    """The path of each table, and those who sit at them."""
    service.library.offer(["pig", "kuhn-poker", "hidden-rules", str(GAMES / "voyage.py")])
    service.library.add(*npm_edition("tally"))
    ann, bob = Person(url, "Ann", PASSWORD), Person(url, "Bob", PASSWORD)
    ann.call("PATCH", "/me", email="ann@localhost", turn_mail=True)
    games = {"finished": "kuhn-poker", "cancelled": "pig", "voyage": "voyage", "tally": "tally"}
    tables = {name: ann.open(game, "me", "open", joined_by=[bob]) for name, game in games.items()}
    tables["waiting"] = ann.open("pig", "me", f"invite:{bob.name}")
    tables["coached"] = ann.open("pig", "me", "bot:hold:20", coach="hold:10", params={"goal": 12})
    tables["hidden-rules"] = ann.open("hidden-rules", "me", params={"rule": "zigzag", "pieces": 3})
    ann.post(f"{tables['finished']}/chat", text="Good luck"), ann.put(f"{tables['finished']}/notes", text="Bluff")
    play(tables["finished"], [ann, bob], 10)
    bob.post(f"{tables['cancelled']}/quit"), ann.post(f"{tables['cancelled']}/cancel")
    while service.tasks.run(id_of(tables["coached"])):
        if advice := ann.get(tables["coached"])["advice"]:
            ann.move(tables["coached"], advice["choice"])
    for game in ("voyage", "tally", "hidden-rules"):
        play(tables[game], [ann, bob], 1 if game == "tally" else 3)
    return tables, [ann, bob]


def take_part(lab):
    """One who has finished, a pair in mid-episode, and one who waits. The result is player 0 of the pair."""
    done = Participant(lab, "done", "demo")
    lab.registration.consent(done.caller)
    while "display" in done.next():
        while not (shown := done.shown)["finishCode"]:
            piece = next(piece["id"] for piece in shown["board"]["value"] if piece["buckets"])
            done.follow(reaction=1.5) if "advice" in shown else done.attempt(piece, shown["numMovesMade"] % 4)
        lab.play.guess(done.caller, done.episode, "By colour", 5)
    lab.registration.save_survey(done.caller, "key,value\r\nage,30")
    second, first = (Participant(lab, name, "P:demo/coop.pair:bot-assist/both", TOKEN) for name in ("second", "first"))
    for player in (second, first, second, Participant(lab, "waiting", "demo/adve.pair")):
        player.next()
    first.move(), second.look(), second.move(is_right=False)
    lab.chat.say(first.caller, "Try red")
    first.look()  # which draws the advice that was put off
    return first


def record(folder, database):
    settings = Settings(bot_pause=0, smtp="smtp://127.0.0.1:25")  # for notices to be stored; nothing sends them
    with TableService(database, settings) as service, serving(service) as url, open_lab(database) as lab:
        (tables, people), first = seat_people(service, url), take_part(lab)
        ann = people[0]
        paths = ["/me", "/games/kuhn-poker/ratings", *(f"{tables['finished']}/{part}" for part in ("chat", "notes"))]
        paths += [path + part for path in tables.values() for part in ("", "/log")] + [f"{tables['finished']}/steps/1"]
        expected = {"names": [one.name for one in people], "tables": tables, "replies": {p: ann.get(p) for p in paths}}
        expected["lab"] = {"token": TOKEN, "episode": first.episode, "display": first.look()}

        service.database.write(sql.text(f"VACUUM INTO '{database}.kept'"))
        (folder / "database.gz").write_bytes(gzip.compress(Path(f"{database}.kept").read_bytes(), mtime=0))
        for words in (
            ["lab", "export", "--out", folder / "lab"],
            ["admin", "export", "pig", "--out", folder / "pig.csv"],
        ):
            assert command(*words, "--db", database).exit_code == 0

        expected["moves"] = {game: play(tables[game], people, 4) for game in ("voyage", "tally", "hidden-rules")}
        expected["lab"]["moved"] = first.move()
    (folder / "expected.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")
    (folder / "rule.txt").write_text("(bucket:Nearby)\n")
    command(
        "lab", "captive", folder / "rule.txt", 2, "seed=1", f"log={folder}/captive.csv", stdin="MOVE 0 0\nMOVE 1 1\n"
    )


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(sys.argv[1]), f"{scratch}/playbench.db")
