"""The Rule Game server was recorded. Given its boards and its bots' choices, ours must answer and save alike."""

import re
from collections import defaultdict

import pytest
from lab_files import needs_lab_files
from participants import read_rows
from replaying import EXCHANGES, Replay, recorded_folder

from playbench.lab.export.folder import export
from playbench.lab.store.runs import open_store

pytestmark = needs_lab_files

# Each deliberate difference, with the place in the description of that server that calls for it.
GIVE_UP = "5, Bug: transitionMap offers giving up by the opposite test to the client's"
RESTART = "5, Restart: the running episode is resumed in place, and 9: newlyRegistered is wrongly true after one"
UNFINISHED = "5, Restart: each attempt is stored, so the export has the running episode too"
NO_SCHEME = "6, Bug: a series with no incentive scheme fails"
UNEARNED = "6: an abandoned episode can pay 10 after one move, and ours pays nothing"
HELD = "7: either player's call creates the next episode, and ours of adversaries then waits for the other"
FINISHED = "7, Bug: /player keeps telling player 1 that they have not finished"
LEAVER = "7, Bug: the code is built from the leaver's id, and player 0's code and mode are reported to both"
FOLLOWED = "8, Bug: followed is saved as 0 for the attempt that ends an episode"
OWN_ASSISTANT = "8, Client limits: para.bot_assist is the viewer's own assistant"
OTHER_PLAN = "9, Bug: a known id with another plan silently continues the old one"
NO_PLAYER_ID = "9: playerId was meant to be optional, and its absence means player 0"
UNKNOWN_PICK = "9, Bug: the pick of an unknown id is recorded, and breaks the episode"
PICKS = "11, Bugs: player 1's successful picks count twice in the total, and not in their own"
SECOND_ROW = "11, Bugs: player 1's row is not kept up"

FIXES = {
    "1pg-bonus": {GIVE_UP},
    "1pg-bonus-lost": {GIVE_UP, UNFINISHED},
    "1pg-bot-assist": {GIVE_UP, FOLLOWED},
    "1pg-bot-assist-always-follow": {GIVE_UP, FOLLOWED},
    "1pg-doubling": {GIVE_UP},
    "1pg-likelihood-dynamic": {GIVE_UP, UNFINISHED},
    "1pg-preset-boards": {GIVE_UP, UNFINISHED},
    "2pg-adve": {HELD, GIVE_UP, FINISHED, SECOND_ROW},
    "2pg-adve-bot-assist": {HELD, GIVE_UP, FINISHED, SECOND_ROW, FOLLOWED, OWN_ASSISTANT, PICKS},
    "2pg-coop": {GIVE_UP, FINISHED, SECOND_ROW, PICKS},
    "2pg-timeout": {LEAVER, UNEARNED},
    "balancing": set(),
    "errors-and-assets": {GIVE_UP, OTHER_PLAN, NO_SCHEME, NO_PLAYER_ID, UNKNOWN_PICK, UNFINISHED},
    "human-vs-bot-adve": {GIVE_UP, SECOND_ROW},
    "human-vs-bot-coop": {GIVE_UP, SECOND_ROW},
    "restart": {GIVE_UP, RESTART, UNFINISHED},
}
"""Those that each recording must show, and no other."""

NOTED = {
    "plan mismatch": OTHER_PLAN,
    "no incentive scheme": NO_SCHEME,
    "no playerId": NO_PLAYER_ID,
    "unknown piece: damages the episode": UNKNOWN_PICK,
}
UNREAD = {"errmsg", "path", "byteCnt", "rulesSrc", "recentKnowledge", "recentKnowledge0"}
"""Debugging text, and what may be left out. Only a rule's wording is left uncompared: they print it anew."""
OUR_OWN = {"advice", "consented", "surveySaved", "awaitsPartner", "unknownPlayer"}
LEAKS = {"rulesSrc", "ruleLineNo", "explainCounters", "ruleSetName", "trialListId", "trialList", "RValue"}
PARA_READ = {"give_up_at", "feedback_switches", "max_points", "show_partner_actions", "bot_assist"} | {
    *("grid_memory_show_order", "stack_memory_show_order", "stack_memory_depth"),
    *("x2_after", "x4_after", "x2_likelihood", "x4_likelihood"),
}
CLOCKED = {"timestamp", "reactionTime", "date", "lastActivityTime", "startTime", "endTime", "completionCode"}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return recorded_folder(tmp_path_factory.mktemp("recorded") / "data")


def differences(theirs, ours, path=()):
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for key in (theirs.keys() | ours.keys()) - UNREAD - OUR_OWN:
            yield from differences(theirs.get(key), ours.get(key), (*path, key))
    elif isinstance(theirs, list) and isinstance(ours, list) and len(theirs) == len(ours):
        for pair in zip(theirs, ours, strict=True):
            yield from differences(*pair, path)
    elif theirs != ours or isinstance(theirs, bool) != isinstance(ours, bool):
        yield path, theirs, ours


def form_of(text):
    """Return the form of a time or a completion code, without its digits or the id that recorded codes begin with."""
    return text and re.sub(r"^\d+\.\d+$|\d{8}-\d{6}\.\d{3}|^.*\d{8}-\d{6}-[0-9A-F]+|\d\d", "#", text)


def fix_behind(event, path, theirs, ours):
    """Return the reason for a difference in a reply, None if it is none, or else a description that is in no list."""
    if path == ("completionCode",) and form_of(theirs) == form_of(ours):
        return None
    if "transitionMap" in path and {theirs, ours} == {"GIVE_UP", None}:
        return GIVE_UP
    if path[0].startswith("completion") and event["params"]["playerId"].startswith("away"):
        return LEAVER
    is_reward = path[-1] in ("totalRewardEarned", "rewardsAndFactorsPerSeries")
    if is_reward and (theirs, ours) == (10, 0) and event["params"]["playerId"].startswith("away"):
        return UNEARNED
    if (path, ours) == (("alreadyFinished",), True) and event["path"].endswith("/player"):
        return FINISHED
    if path == ("para", "bot_assist") and event["response"]["display"]["mover"] == 1:
        assert ours == event["response"]["para"].get("bot_assist1")
        return OWN_ASSISTANT
    return f"{event['path']} at {event['t']} s: {path} is {ours!r}, not {theirs!r}"


def fixes_in_replies(replay, seen=lambda reply: reply):
    restart = next((event["t"] for event in replay.events if event.get("note") == "server restarted"), None)
    spoilt = {}
    for event, reply in replay.calls:
        theirs, player = event["response"], event["params"].get("playerId")
        if fix := NOTED.get(event.get("note")):
            assert reply.json()["error"] == (fix == OTHER_PLAN)
            assert reply.json().get("code") in {UNKNOWN_PICK: [-10], NO_PLAYER_ID: [-8, 0]}.get(fix, [None])
            spoilt |= {"err3": fix} if "cnt" in event["params"] else {}
            yield fix
        elif player in spoilt or (restart and event["t"] > restart):
            assert reply.json()["error"] is False
            yield spoilt.get(player, RESTART)
        elif event["status"] != 200:
            assert reply.status_code == 404
        elif not isinstance(theirs, dict):
            assert float(reply.text) == theirs
        elif "<bytes>" in theirs:
            assert reply.headers["content-type"] == theirs["<contentType>"].partition(";")[0]
            assert len(reply.content) == theirs["<bytes>"] or "Booklet" in event["path"]
        elif theirs.get("code") == -6 or (
            theirs.get("error") and not theirs.get("alreadyFinished") and "code" not in theirs
        ):
            assert [reply.json().get(key) for key in ("error", "code")] == [theirs["error"], theirs.get("code")]
            assert reply.json()["errmsg"]
        else:
            theirs = theirs | {"value": "A page"} if "value" in theirs else theirs
            theirs = theirs | {"episodeId": replay.episodes[theirs["episodeId"]]} if "episodeId" in theirs else theirs
            if reply.json().get("display", {}).get("awaitsPartner") and not theirs["display"]["mustWait"]:
                theirs["display"] = theirs["display"] | {"mustWait": True, "botAssistChat": None}
                yield HELD
            yield from filter(
                None, (fix_behind(event, *difference) for difference in differences(seen(theirs), seen(reply.json())))
            )


def fixes_in_files(replay, out):
    theirs_of = {ours: theirs for theirs, ours in replay.episodes.items()}
    players, episodes = read_rows(out / "PlayerInfo.csv"), read_rows(out / "Episode.csv")
    running = {row["episodeId"] for row in episodes if row["finishCode"] == "0"}
    yield from [UNFINISHED] * bool(running)
    names = {row["playerId"] for row in players}
    files = (file.relative_to(root) for root in (EXCHANGES / "saved", out) for file in root.glob("*/*.csv"))
    pairs = [(EXCHANGES / "saved" / file, out / file) for file in set(files) if file.name.partition(".")[0] in names]
    for saved, exported in pairs:
        ours = [row for row in read_rows(exported) if row.get("episodeId") not in running or "guess" in row]
        theirs = read_rows(saved) if saved.exists() else []
        assert not theirs or exported.read_bytes().partition(b"\n")[0] == saved.read_bytes().partition(b"\n")[0]
        assert len(ours) == len(theirs), saved
        last = {row.get("episodeId"): row for row in ours}
        for their_row, row in zip(theirs, ours, strict=True):
            for column, _, cell in row_differences(their_row, row, theirs_of):
                is_last = row is last[row.get("episodeId")]
                yield FOLLOWED if (column, cell, is_last) == ("followed", "1", True) else f"{saved.name}: {column}"
    for name, key, rows in (("PlayerInfo", "playerId", players), ("Episode", "episodeId", episodes)):
        recorded = {row[key]: row for row in read_rows(EXCHANGES / "tables" / f"{name}.csv")}
        for row in (row for row in rows if row[key] not in running):
            their_row = recorded[theirs_of.get(row[key], row[key])]
            assert list(row) == list(their_row)
            yield from (fix_in_table(row, *one) for one in row_differences(their_row, row, theirs_of))
    owners = {row["id"]: row["playerId"] for row in players}
    assert all((out / "boards" / f"{owners[row['PLAYER_ID']]}.boards.csv").exists() for row in episodes)


def row_differences(theirs, ours, theirs_of):
    for column, cell in ours.items():
        alike = (
            form_of(cell) == form_of(theirs[column])
            if column in CLOCKED
            else theirs_of.get(cell, cell) == theirs[column]
        )
        if not alike and column not in ("id", "PLAYER_ID"):
            yield column, theirs[column], cell


def fix_in_table(row, column, theirs, ours):
    if column.startswith("successfulPickCnt"):
        share = int(row["successfulPickCnt1"])
        return PICKS if int(theirs) == (0 if column.endswith("1") else int(ours) + share) else column
    is_abandoned = row.get("abandoned") == "1" or row.get("completionMode", "0") != "0"
    if is_abandoned and column.startswith(("rewardMain", "totalReward")) and ours == "0":
        return UNEARNED
    if column == "completionCode" and ours.endswith("-ab"):
        return LEAVER
    return SECOND_ROW if row.get("pairState") == "1" and theirs == "0" else f"{column} is {ours}, not {theirs}"


def test_every_recording_is_listed():
    assert {file.stem for file in EXCHANGES.glob("*.jsonl")} == FIXES.keys()


@pytest.mark.parametrize("name", FIXES)
def test_replies_frames_and_files_are_as_recorded_but_for_the_listed_fixes(name, data, tmp_path, monkeypatch):
    replay = Replay(name, data, tmp_path / "lab.db", monkeypatch, is_debugging=True).run()
    with open_store(str(tmp_path / "lab.db")) as store:
        export(store.parties(), tmp_path / "out")
    assert {*fixes_in_replies(replay), *fixes_in_files(replay, tmp_path / "out")} == FIXES[name]
    for frames in replay.heard.values():
        theirs, ours = ([frame[:9] if frame.startswith("READY") else frame for frame in side] for side in frames)
        assert ours == theirs


@pytest.mark.parametrize("name", ["1pg-bot-assist", "2pg-adve-bot-assist", "human-vs-bot-adve"])
def test_without_debugging_the_client_reads_the_same_and_is_sent_no_answer(name, data, tmp_path, monkeypatch):
    sent = defaultdict(set)

    def as_the_client_reads(value):
        if isinstance(value, list):
            return list(map(as_the_client_reads, value))
        if not isinstance(value, dict):
            return value
        read = {key: as_the_client_reads(item) for key, item in value.items() if key not in LEAKS}
        if "para" in read:
            read["para"] = {key: item for key, item in read["para"].items() if key in PARA_READ}
        if "image" in read:
            read = {key: read.get(key) for key in ("id", "x", "y", "label", "image", "dropped", "buckets")}
        return read | {"buckets": bool(read["buckets"])} if "buckets" in read else read

    def note(pairs):
        for key, item in pairs:
            sent[key].add(str(item))
        return dict(pairs)

    replay = Replay(name, data, tmp_path / "lab.db", monkeypatch, is_debugging=False).run()
    assert set(fixes_in_replies(replay, as_the_client_reads)) <= FIXES[name]
    for _, reply in replay.calls:
        reply.json(object_pairs_hook=note)
    assert not {key for key in sent if key in LEAKS | {"rule_id", "bot", "bot_assist1"} or key.startswith("pseudo")}
    assert sent["buckets"] == {"[]", "[0, 1, 2, 3]"}
    assert "None" not in set().union(*sent.values())
