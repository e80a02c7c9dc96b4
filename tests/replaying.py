"""Playing a recording of the Rule Game server against ours, with its boards and its bots' choices."""

import json
import re
import shutil
from collections import defaultdict, deque
from contextlib import ExitStack

import httpx
from hosting import FakeClock, prepare_database, serving
from lab_files import GAME_DATA, SHARED
from websockets.sync.client import connect

from playbench.hidden_rules.boards.generators import board_from
from playbench.hidden_rules.boards.images import ImageLibrary
from playbench.hidden_rules.pseudo_learner import PseudoLearner
from playbench.lab.plans.trial_list import SeriesSettings
from playbench.lab.service import Lab
from playbench.lab.settings import LabSettings
from playbench.server.settings import Settings
from playbench.tables.service import TableService
from playbench.web import sockets

EXCHANGES = SHARED / "exchanges"


def recorded_folder(root):
    """The lab's files, the lists that were written for the recordings, and a stand-in for the pages left out."""
    shutil.copytree(GAME_DATA, root, copy_function=shutil.copyfile)
    for folder in (root, root / "trial-lists"):
        folder.chmod(0o755)
    shutil.copytree(EXCHANGES / "plans" / "sample", root / "trial-lists" / "sample")
    for bundle in ("default", "doubling"):
        (pages := root / "pregame" / bundle / "instructions").mkdir(parents=True)
        for page in ("consent.html", "demographics.json"):
            (pages.parent / page).write_text("A page")
        for number in range(11):
            (pages / f"page{number}.png").write_bytes(b"")
    return root


class Replay:
    """`calls` pairs each recorded call with our reply, and `heard` each player's recorded frames with ours."""

    def __init__(self, name, data, database, monkeypatch, is_debugging):
        self.events = [json.loads(line) for line in (EXCHANGES / f"{name}.jsonl").read_text().splitlines()]
        self.calls, self.heard, self.episodes = [], defaultdict(lambda: ([], [])), {}
        """`episodes` has our id for each recorded one."""
        self._clock, self._database = FakeClock(), prepare_database(database)
        self._settings = LabSettings(str(data), (), is_debugging, 0, pair_timeout=40, now=self._clock)
        self._rig(monkeypatch)

    def run(self):
        events, start = deque(self.events), self._clock.now
        while events:
            with ExitStack() as self._open:
                service = self._open.enter_context(TableService(self._database, Settings()))
                self._lab, self._sockets = Lab(service.database, self._settings), {}
                self._url = self._open.enter_context(serving(service, self._lab)) + "/lab"
                self._http = self._open.enter_context(httpx.Client(base_url=self._url, trust_env=False, verify=False))
                while events and (event := events.popleft()).get("note") != "server restarted":
                    self._clock.now = start + event["t"]
                    self._frame(event) if "ws" in event else self._call(event) if "path" in event else None
                self._hear_the_rest()
        return self

    def _call(self, event):
        given = event["params"] | {
            key: self.episodes.get(id_, id_) for key, id_ in event["params"].items() if key == "episode"
        }
        self._recorded = event["response"]
        reply = self._http.request(
            event["method"], event["path"], **{"params" if event["method"] == "GET" else "data": given}
        )
        if isinstance(self._recorded, dict) and "episodeId" in self._recorded:
            self.episodes.setdefault(self._recorded["episodeId"], reply.json().get("episodeId"))
        self.calls.append((event, reply))

    def _frame(self, event):
        if (player := event["ws"]) not in self._sockets:
            address = self._url.replace("http", "ws") + "/websocket/watchPlayer"
            self._sockets[player] = self._open.enter_context(connect(address, proxy=None))
        if "sent" in event:
            self._sockets[player].send(event["sent"])
            self._catch_up(player, event["sent"].startswith("IAM"))
            return
        if event["received"].startswith(("READY", "CHAT")):  # the client ignores all else
            self.heard[player][0].append(event["received"])
        if event["received"].startswith("READY DIS"):  # that is when their bot moved, or the time ran out
            self._lab.scheduler.run_due()

    def _catch_up(self, player, is_answered=False):
        """Read a socket until it has answered all that it was sent."""
        if not is_answered:
            self._sockets[player].send("HELLO")
        while not (frame := self._sockets[player].recv(30)).startswith("STATUS") or frame == "STATUS Connected":
            self.heard[player][1].extend([frame] * (not frame.startswith("STATUS")))

    def _hear_the_rest(self):
        for player in self._sockets:
            self._catch_up(player)

    def _rig(self, monkeypatch):
        """Only what was left to chance is taken from the recording. A bot's confidence is still our own."""
        choices, propose, deal = self._choices(), PseudoLearner.propose, SeriesSettings.deal

        def recorded_choice(pseudo, episode, experience, chance):
            label, bucket = choices.popleft()
            [piece] = [piece for piece in episode.pieces if piece.label == label]
            return propose(pseudo, episode, experience, chance)._replace(piece=piece, bucket=bucket)

        def recorded_board(terms, seed, number):
            board = self._recorded.get("display", {}).get("board")
            if board is None or "initial_boards" in terms.row.cells:
                return deal(terms, seed, number)
            return board_from(board, ImageLibrary(terms.row.folder).look), seed

        monkeypatch.setattr(PseudoLearner, "propose", recorded_choice)
        monkeypatch.setattr(SeriesSettings, "deal", recorded_board)
        monkeypatch.setattr(sockets, "_REMIND_AFTER", 3600)

    def _choices(self):
        choices = {}
        for number, event in enumerate(self.events):
            if not isinstance(reply := event.get("response"), dict):
                continue
            shown, episode = reply.get("display", reply), reply.get("episodeId") or event["params"].get("episode")
            if advice := re.match(r"I suggest moving piece (.) to bucket (.)", shown.get("botAssistChat", "")):
                choices[number] = advice[1], int(advice[2])
            for at, attempt in enumerate(shown.get("transcript", ())):
                if attempt["mover"] and event["params"].get("playerId", "").startswith("vsbot"):
                    choices[episode, at] = chr(65 + attempt["pieceId"]), attempt["bucketNo"]
        return deque(choices.values())
