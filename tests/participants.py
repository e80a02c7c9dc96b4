"""What the tests of experiments share: a folder of plans, and scripted participants who call a `Lab`."""

import csv
from contextlib import closing, contextmanager
from pathlib import Path

from hosting import prepare_database

from playbench.lab.callers import Caller
from playbench.lab.play.moves import MoveRequest
from playbench.lab.service import Lab
from playbench.lab.settings import LabSettings
from playbench.server.database import Database

BUCKETS = {"BLUE": 0, "YELLOW": 1, "RED": 2, "BLACK": 3}
"""The rule `colors`, which is the demo's first too."""
RULES = {
    "colors": " ".join(f"(color:{color}, bucket:{bucket})" for color, bucket in BUCKETS.items()),
    "top-first": " ".join(f"(pos:L1, color:{color}, bucket:{bucket})" for color, bucket in BUCKETS.items()),
}
ROW = {
    "rule_id": "colors",
    "max_boards": 2,
    "min_objects": 4,
    "max_objects": 4,
    "feedback_switches": "fixed",
    "min_points": 2,
    "max_points": 10,
    "b": 1.5,
}


def write_list(root, name, *rows):
    """Write a trial list, with `ROW` as the defaults of each of `rows`, and write the rules."""
    rows = [ROW | row for row in rows or [{}]]
    file = Path(root, "trial-lists", f"{name}.csv")
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w", newline="") as opened:
        writer = csv.DictWriter(opened, dict.fromkeys(column for row in rows for column in row))
        writer.writeheader()
        writer.writerows(rows)
    Path(root, "rules").mkdir(exist_ok=True)
    for rule, text in RULES.items():
        Path(root, "rules", f"{rule}.txt").write_text(text)
    return file


@contextmanager
def open_lab(address, data=None, **settings):
    """Yield a `Lab` in which bots move, and time runs out, only at `scheduler.run_due()`."""
    with closing(Database(prepare_database(address))) as database:
        yield Lab(database, LabSettings(data and str(data), **{"bot_pause": 0, "seed": 1} | settings))


def finish(participant, errors=0):
    while "display" in participant.next():
        participant.clear(errors)
    return participant


def runs_in(store, plan=None):
    return [party.run for party in store.parties(plan) if party.run]


def read_rows(file):
    with Path(file).open(newline="", encoding="utf-8") as opened:
        return [{column.lstrip("#"): cell for column, cell in row.items()} for row in csv.DictReader(opened)]


class Participant:
    """A scripted participant who knows the rule `colors`. `shown` is the last display that they were sent."""

    def __init__(self, lab, name, plan, token=""):
        self.lab, self.caller = lab, Caller(name, token)
        self.registration = lab.registration.player(self.caller, plan)

    def next(self):
        reply = self.lab.play.new_episode(self.caller)
        if "display" in reply:
            self.episode, self.shown, self.para = reply["episodeId"], reply["display"], reply["para"]
        return reply

    def look(self):
        self.shown = self.lab.play.display(self.caller, self.episode)
        return self.shown

    def attempt(self, piece, bucket=None, **more):
        self.shown = self.lab.play.move(
            self.caller, self.episode, MoveRequest(self.shown["numMovesMade"], piece, bucket, **more)
        )
        return self.shown

    def move(self, is_right=True):
        piece = next(piece for piece in self.shown["board"]["value"] if piece["buckets"])
        return self.attempt(piece["id"], (BUCKETS[piece["color"]] + (not is_right)) % 4)

    def follow(self, **more):
        return self.attempt(self.shown["advice"]["pieceId"], self.shown["advice"]["bucketNo"], **more)

    def clear(self, errors=0):
        for _ in range(errors):
            self.move(is_right=False)
        while not self.shown["finishCode"]:
            self.move()
        return self.shown
