"""The captive protocol, over real pipes and sockets."""

import io
import json
import socket
import subprocess
import threading
from pathlib import Path

import pytest
from commanding import command
from support import COMMAND, cli

from playbench.hidden_rules.files import DataFolder
from playbench.lab.captive import SocketServer, serve_pipes

STAR = '{"id":1,"color":"RED","shape":"STAR","x":1,"y":6,"label":"B","buckets":[0]}'
CIRCLE = '{"id":2,"color":"BLUE","shape":"CIRCLE","x":4,"y":2,"label":"C","buckets":%s}'
BOARD = f'{{"id":0,"value":[{STAR},{CIRCLE % "[]"}]}}'
GAME = ("data/rules/top.txt", "data/boards/two.json")


@pytest.fixture(autouse=True)
def _data_folder(write):
    write("(pos:T, bucket:Nearby)", "data/rules/top.txt")
    write("()", "outside.txt")
    pieces = [
        {"id": 1, "shape": "star", "color": "red", "x": 1, "y": 6},
        {"id": "2", "shape": "circle", "color": "blue", "x": 4, "y": 2},
    ]
    write(json.dumps({"value": pieces}), "data/boards/two.json")
    write("rule_id,min_objects,max_objects,shapes,crowded\ntop,30,30,sun;moon,true\n", "data/trial-lists/a.csv")
    write("min_objects,max_objects,images\n1,1,pets/*\n", "data/modifiers/pets.csv")
    write("<svg/>", "data/shapes/pets/cat.svg")
    write("image,name,legs\ncat,tom,4\n", "data/shapes/pets/properties.csv")


def talk(arguments, *commands, comments=False):
    """Return the replies' lines, without the greeting's status."""
    replies = io.BytesIO()
    serve_pipes(arguments, io.BytesIO("\n".join(commands).encode("latin-1")), replies, pytest.fail)
    return [line for line in replies.getvalue().decode().splitlines()[2:] if comments or line[0] != "#"]


def pieces_in(line):
    return json.loads(line)["value"]


def test_a_client_that_waits_for_each_reply_is_answered_as_the_java_server_would():
    script = [
        ("", "6 0 0", BOARD),
        ("MOVE 2 2", "7 0 1", BOARD),
        ("move 6 1 7 7", "4 0 2", BOARD),
        ("MOVE 1", "-2 0 2", None),
        ("MOVE 6 1 7 0", "0 0 3", f'{{"id":0,"value":[{CIRCLE % "[2]"}]}}'),
        ("MOVE 2 2", "0 1 4", '{"id":0,"value":[]}'),
        ("MOVE 2 2", "-4 1 4", '{"id":0,"value":[]}'),
        ("NEW", "6 0 0", BOARD),
        ("EXIT", "5 0 0", None),
    ]
    arguments = [*COMMAND, "lab", "captive", "-Doutput=STANDARD", "-Dshapes=sun", *GAME]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as server:
        for line, status, board in script:
            server.stdin.write(f"{line}\r\n")
            assert server.stdout.readline() == f"{status}\n"
            assert server.stdout.readline().startswith("# ")
            assert board is None or server.stdout.readline() == f"{board}\n"
        assert (server.wait(60), server.stdout.read()) == (0, "")


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        *((line, ["-1 0 0"]) for line in ("PICK 1", "\xff\xfe", "MOVE 1 0" + " " * 30_000 + "0")),
        *((line, ["-2 0 0"]) for line in ("MOVE", "MOVE -1 0", "MOVE a b", "MOVE 1 0 0", "MODE loud", "COND x")),
        *((line, ["-2 0 0", BOARD]) for line in ("MOVE 1 4", "MOVE 7 1 7 0", "MOVE 6 1 3 0")),
        ("MOVE 9 0", ["-10 0 0", BOARD]),
        ("MOVE 3 3 0 0", ["3 0 0", BOARD]),
        *((line, []) for line in ("HELP", "version", "COND test", " ")),
    ],
    ids=lambda value: str(value)[:12].encode("ascii", "replace").decode(),
)
def test_a_bad_line_gets_its_code_and_play_goes_on(line, reply):
    _, *replies, status, _ = talk(GAME, line, "MOVE 1 0")
    assert (replies, status) == (reply, "0 0 1")


def test_a_mode_lasts_until_the_next_episode():
    lines = talk([*GAME, "output=STANDARD"], "mode brief", "MOVE 1 1", "DISPLAY", "NEW", "MOVE 1 1", comments=True)
    assert lines[1:5] == ["# OK, mode=BRIEF", "4 0 1", "# null", BOARD]
    assert lines[-3:] == ["4 0 1", "# null", BOARD]
    assert "red star" in talk(GAME, comments=True)[1]
    assert "red star" in talk([*GAME, "output=BRIEF"], "DISPLAYFULL", comments=True)[2]


def test_a_rule_that_fails_in_play_ends_the_episode_and_not_the_session(write):
    rule = write("1 ()\n(bucket:last.color + 1)", "faulty.txt")
    assert talk([rule, GAME[1]], "MOVE 1 0", "NEW")[1::2] == ["-5 2 1", "6 0 0"]


def test_a_trial_list_or_a_modifier_gives_the_boards_and_the_features():
    board, features = talk(["data/trial-lists/a.csv", "1"], "FEATURES")
    assert json.loads(features) == {"shape": ["SUN", "MOON"], "color": ["RED", "BLACK", "BLUE", "YELLOW"]}
    assert len({(piece["x"], piece["y"]) for piece in pieces_in(board)}) < 30
    board, features = talk(["R:top:pets", "inputDir=data"], "FEATURES")
    assert json.loads(features) == {"name": ["tom"], "legs": ["4"]}
    assert pieces_in(board)[0].items() >= {"image": "pets/cat.svg", "name": "tom", "legs": 4}.items()


def test_cond_switches_between_training_and_testing(write):
    lines = talk(
        [GAME[0], "3", "seed=1", "condTrain=" + write("(color:red)", "red.txt")],
        *["NEW"] * 9,
        "COND test",
        *["NEW"] * 9,
    )
    assert ["RED" in board for board in lines[::2]] == [False] * 10 + [True] * 9


def test_the_logs_have_the_rule_game_servers_layouts():
    play = ("MOVE 1 1", "MOVE 1 0", "MOVE 9 9", "MOVE 2 2", "MOVE 2 2", "NEW")
    who = ("log.nickname=Ada, L", "log.run=3")
    talk([*GAME, *who, "log=out/long.csv", "detailedTranscript=out/moves.csv"], *play)
    talk([*GAME, "logappend=out/long.csv"], "MOVE 1 0", "EXIT")
    talk([*GAME, "log=out/short.csv", "log.format=Compact", "log.nickname=ada"], *play)
    assert Path("out/long.csv").read_text().splitlines() == [
        "#nickname,rule_name,trial_id,board_id,number_of_pieces,number_of_moves,move_acc,if_clear",
        '"Ada, L",top,3,0,2,3,0.6666666666666666,1',
        '"Ada, L",top,3,1,2,0,0.0,0',
        "anonymous,top,0,0,2,1,1.0,0",
    ]
    headings = ["#.nickname,rule_name,trial_id", "#number_of_moves,number_of_errors,if_clear"]
    assert Path("out/short.csv").read_text().splitlines() == [*headings, ".ada,top,0", "3,1,1", "0,0,0"]
    assert [line.split(",", 11)[-1] for line in Path("out/moves.csv").read_text().splitlines()] == [
        "objectId,y,x,bucketId,by,bx,code,objectCnt",
        "RED_STAR,1,6,1,1,7,7,4,2",
        "RED_STAR,1,6,1,0,7,0,0,1",
        "BLUE_CIRCLE,2,2,4,2,0,7,0,0",
    ]


@pytest.mark.parametrize(("arguments", "words"), [((), "Give RULE"), ((GAME[0], "many"), "like 9 or 5:9")])
def test_bad_arguments_end_it_with_status_1(arguments, words):
    done = command("lab", "captive", *arguments)
    assert (done.returncode, done.stdout) == (1, "")
    assert words in done.stderr


def test_it_starts_without_the_heavy_libraries():
    imported = {
        line.split()[-1] for line in cli("lab", "captive", *GAME, PYTHONPROFILEIMPORTTIME="1").stderr.splitlines()
    }
    assert "lark" in imported
    assert not imported & {"numpy", "numba", "rich"}


@pytest.fixture
def connect():
    """Send lines to a server on the data folder, and read all that it answers."""
    with SocketServer("127.0.0.1", 0, DataFolder(Path("data"))) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

        def connect(*lines):
            with socket.create_connection(server.server_address, timeout=60) as client:
                client.sendall("".join(f"{line}\n" for line in lines).encode())
                return client.makefile().read().splitlines()

        yield connect
        server.shutdown()


def test_each_connection_has_a_session_of_its_own_and_writes_no_log(connect):
    for rule in ("rules/top.txt", "data/rules/top.txt", Path("data/rules/top").resolve()):
        lines = connect(f'GAME "{rule}" boards/two.json output=BRIEF log=log.csv', "MOVE 1 1", "EXIT")
        assert [line for line in lines if line[0] != "#"] == ["6 0 0", BOARD, "4 0 1", BOARD, "5 0 1"]
    assert not list(Path().rglob("log.csv"))
    assert connect("game rules/top.txt 9")[0] == "-1 0 0"


def test_a_client_cannot_leave_the_data_folder(connect, write):
    outside = Path("outside.txt").resolve()
    Path("data/rules/link.txt").symlink_to(outside)
    write(json.dumps({"value": [{"x": 1, "y": 1, "image": "../../outside.txt"}]}), "data/boards/out.json")
    write("rule_id,min_objects,max_objects\n../../outside,1,1\n", "data/trial-lists/out.csv")
    for arguments in [
        *(f"{rule} 9 inputDir=." for rule in ("../outside.txt", outside, "rules/link.txt")),
        "R:../../outside:pets",
        "rules/top.txt 9 condTrain=../outside.txt",
        "rules/top.txt 9 shapes=../../*",
        "rules/top.txt boards/out.json",
        "trial-lists/out.csv 1",
    ]:
        status, message = connect(f"GAME {arguments}")
        assert status == "-5 0 0"
        assert message.endswith("lies outside the data folder."), arguments


def test_with_a_port_it_listens_on_loopback():
    arguments = [*COMMAND, "lab", "captive", "--port", "0", "--lab-data", "data"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as server:
        try:
            place, _, port = server.stderr.readline().rpartition(" ")
            assert place.endswith("data on 127.0.0.1, port")
            with socket.create_connection(("127.0.0.1", int(port)), timeout=60) as client:
                client.sendall(b"GAME rules/top.txt 2 seed=1\nEXIT\n")
                board = pieces_in(client.makefile().read().splitlines()[2])
        finally:
            server.terminate()
    assert [(piece["color"], piece["shape"], piece["x"], piece["y"]) for piece in board] == [
        ("RED", "STAR", 1, 4),
        ("RED", "STAR", 4, 6),
    ]
