"""The engine against what the Rule Game server was recorded doing."""

from functools import cache
from itertools import islice

import numpy as np
import pytest
from lab_files import GAME_DATA, needs_lab_files, traces

from playbench.hidden_rules.board import BUCKETS_IN, Look, Piece
from playbench.hidden_rules.boards.generators import PresetBoards, board_from, piece_as_json
from playbench.hidden_rules.boards.images import ImageLibrary
from playbench.hidden_rules.episode import Episode, Finish
from playbench.hidden_rules.files import DataFolder
from playbench.hidden_rules.kernel.numba_batch import numba_batch
from playbench.hidden_rules.kernel.program import PICK
from playbench.hidden_rules.language.parser import parse_rules, read_rules
from playbench.hidden_rules.language.rules import RuleError
from playbench.hidden_rules.simulation import new_batch
from playbench.lab.captive import set_up, split_arguments

pytestmark = needs_lab_files

FOLDER = DataFolder(GAME_DATA)
GALLERY = ImageLibrary(FOLDER)
FIRST = np.arange(1)


@cache
def lab_rules(path):
    return read_rules(GAME_DATA / path)


def setting(trace):
    """The rule and the board. Our own reading of each image's properties is checked on the way."""

    def look_of(key):
        is_at_hand = key.startswith("/composite/") or (GAME_DATA / "shapes" / key).is_file()
        look = GALLERY.look(key) if is_at_hand else Look(trace["images"][key], key)
        assert look.properties == trace["images"][key]
        return look

    rules = lab_rules(trace["rule"]) if "rule" in trace else parse_rules(trace["text"], trace["name"])
    return rules, board_from(trace["board"], look_of)


def state(finish, row, attempts, row_counter, counters, buckets):
    row_counter, *counters = ("*" if counter < 0 else str(counter) for counter in (row_counter, *counters))
    return {
        "finish": finish,
        "row": row,
        "n": attempts,
        "counters": f"{row_counter} / {','.join(counters)}",
        "buckets": {str(piece): list(allowed) for piece, allowed in buckets.items()},
    }


class Interpreted:
    def __init__(self, rules, board, is_free):
        self.episode = Episode(rules, board, is_free)

    def attempt(self, piece, bucket):
        code = self.episode.attempt(piece, bucket)
        return code, self.episode.attempts[-1].r_value if code >= 0 else None

    def state(self):
        episode, judge = self.episode, self.episode._judge
        return state(
            episode.finish, judge.row, len(episode.attempts), judge.row_counter, judge.counters, episode.buckets()
        )


class Tuned:
    def __init__(self, rules, board, is_free):
        self.ids = [piece.id for piece in board]
        self.batch = numba_batch(rules, PresetBoards((board,)), 1, is_free)
        self.batch.deal(FIRST)

    def attempt(self, piece, bucket):
        at = self.ids.index(piece) if piece in self.ids else len(self.ids) if piece >= 0 else piece
        [code] = self.batch.attempt(FIRST, at, PICK if bucket is None else bucket)
        return code, self.batch.states[0]["r_value"] if code >= 0 else None

    def state(self):
        now, rows = self.batch.states[0], self.batch.rules.rows
        is_stuck = now["finish"] == Finish.STALEMATE  # then the counters are those of the row before
        counters = now["counters"][: len(rows[now["row"] - is_stuck].atoms)]
        left = {piece: BUCKETS_IN[now["allowed"][at]] for at, piece in enumerate(self.ids) if not now["turn"][at]}
        return state(now["finish"], now["row"], now["attempts"], now["row_counter"], counters, left)


@pytest.mark.parametrize("engine", [Interpreted, Tuned])
@pytest.mark.parametrize(("name", "episodes"), [("lab", 1755), ("features", 384)])
def test_every_recorded_attempt_goes_the_same_way(name, episodes, engine):
    assert len(traces(name)) == episodes
    for trace in traces(name):
        rules, board = setting(trace)
        played = engine(rules, board, trace["feedback"] == "free")
        assert played.state() == trace["start"], rules.name
        for recorded in trace["attempts"]:
            code, r_value = played.attempt(recorded["piece"], recorded["bucket"])
            assert {"code": code, **played.state()}.items() <= recorded.items(), rules.name
            assert r_value == recorded.get("r") or r_value == pytest.approx(recorded["r"]), rules.name


def test_every_rule_file_of_the_lab_loads():
    files = sorted((GAME_DATA / "rules").rglob("*.txt"))
    assert len(files) == 410
    assert all(lab_rules(str(file.relative_to(GAME_DATA))).rows for file in files)


def test_what_the_rule_game_server_rejects_or_crashes_on_is_a_rule_error():
    for trace in traces("rejected"):
        board = board_from(trace.get("board", {"value": []}), GALLERY.look)
        if trace["name"] == "zero-row-stalemate":
            assert Episode(parse_rules(trace["text"]), board).finish == Finish.STALEMATE
        elif trace["stage"] == "parse" or trace["reason"] == "undefined order":
            with pytest.raises(RuleError):
                parse_rules(trace["text"])
        else:
            with pytest.raises(RuleError, match="works on whole numbers"):
                Episode(parse_rules(trace["text"]), board)


def seeded_setups(folder):
    for trace in traces("boards"):
        words, options = split_arguments(trace["args"])
        for key in {"condTrain", "condTest"} & trace.keys():
            options[key] = str(folder / "condition.txt")
            (folder / "condition.txt").write_text(trace[key])
        yield trace, set_up(words, options, FOLDER)


def as_recorded(board):
    keys = ("id", "x", "y", "image") if board[0].look.image else ("id", "x", "y", "shape", "color")
    return {"value": [{key: piece_as_json(piece)[key] for key in keys} for piece in board]}


def test_a_seed_gives_the_recorded_boards(tmp_path):
    for trace, setup in seeded_setups(tmp_path):
        assert list(map(as_recorded, islice(setup.boards.dealt(setup.seed), 5))) == trace["boards"], trace["args"]


def test_a_seed_gives_the_recorded_boards_in_a_batch(tmp_path):
    for trace, setup in seeded_setups(tmp_path):
        batch = new_batch(parse_rules("()"), setup.boards, 5, False)
        batch.seed([setup.seed])
        batch.deal(np.arange(5))
        for at, recorded in enumerate(trace["boards"]):
            ids = [piece["id"] for piece in recorded["value"]]
            board = tuple(map(Piece, [*ids, -1], batch.states["cell"][at], batch.looks_on(at)))
            assert as_recorded(board) == recorded, trace["args"]
