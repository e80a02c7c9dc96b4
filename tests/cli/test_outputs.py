"""No command replaces what it did not write, and a failure keeps what was there."""

import errno
import gzip
import os
import shutil
import stat
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from commanding import command
from support import COMMAND, ROOT

import playbench
from playbench import InputError
from playbench.loader.job import make_job
from playbench.outputs import Drafts, write_file
from playbench.playtest.export import Export

STORED = ROOT / "tests" / "stored"
MINE = "Name,Cost\nCottage,1\n"
QUICKLY = "--workers 1 --compile never"
RUN = f"run pig --games 4 {QUICKLY} --export"
REPORT = f"report pig --players 2 --only length --bots hold --games 20 {QUICKLY} --out"
ADMIN = "admin export pig --out"
CAPTIVE = "lab captive served/rule.txt 2"

on_posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such files")


@pytest.fixture(autouse=True)
def _released(write):
    """Work among the files that the first release wrote."""
    shutil.copytree(STORED / "served", "served")
    shutil.copytree(STORED / "played", ".", dirs_exist_ok=True)
    Path("ferry.py.txt").rename("ferry.py")
    Path("playbench.db").write_bytes(gzip.decompress(Path("served/database.gz").read_bytes()))


def everything():
    found = (path for path in Path().rglob("*") if not path.name.startswith("playbench.db"))
    return {path.as_posix(): path.is_file() and path.read_bytes() for path in found}


def succeed(words):
    done = command(*words.split())
    assert done.returncode == 0, done.stderr


def refusal(words):
    """The message of a command that must change nothing."""
    before, done = everything(), command(*words.split())
    assert (done.returncode != 0, everything()) == (True, before)
    return " ".join(done.stderr.split())


@pytest.mark.parametrize(
    ("words", "file"),
    [
        (f"{RUN} out.csv", "out.csv"),
        (f"{RUN} out.csv", "out-summary.csv"),
        (f"{RUN} out.xlsx", "out.xlsx"),
        (f"{REPORT} out.html", "out.html"),
        (f"compare pig --b goal=20 --games 4 {QUICKLY} --out out.json", "out.json"),
        ("replay tic-tac-toe --pictures out", "out/move-002.svg"),
        ("golf course course.txt --out out.svg", "out.svg"),
        ("golf shots --set course=course.txt --bot phase-space:20 --out out", "out/hole-1-stroke-1-space.svg"),
        ("train ferry.py recording.csv --out out.json", "out.json"),
        (f"{ADMIN} out.csv", "out-moves.csv"),
        (f"{ADMIN} out.xlsx", "out-details.xlsx"),
        ("lab pay --out out.csv", "out.csv"),
        ("lab export --out out", "out/participants.csv"),
        ("lab export --out out", "out/demographics/done.csv"),
        ("lab export --out out", "out/export.json"),
        ("lab dry-run demo --participants 1 --out out", "out/Episode.csv"),
        (f"{CAPTIVE} log=out.csv", "out.csv"),
    ],
)
def test_a_users_file_is_replaced_only_when_told_and_then_a_rerun_needs_no_telling(write, words, file):
    write(MINE, file)
    write(MINE, "out/notes.txt")
    said = refusal(words)
    assert "--overwrite" in said
    assert Path(file).name in said
    succeed(f"{words} --overwrite")
    assert Path(file).read_bytes() != MINE.encode()
    succeed(words)
    assert Path("out/notes.txt").read_text() == MINE
    assert not list(Path().rglob(".playbench-*"))


@pytest.mark.parametrize(
    "words",
    [
        f"{RUN} export.csv",
        f"{RUN} export.xlsx",
        f"{REPORT} report.json",
        "train ferry.py recording.csv --out learned-tree.json",
        f"{CAPTIVE} log=served/captive.csv",
        f"{ADMIN} served/pig.csv",
    ],
)
def test_what_the_release_wrote_is_replaced(words):
    file = Path(words.split()[-1].removeprefix("log="))
    os.utime(file, (0, 0))
    succeed(words)
    assert file.stat().st_mtime > 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run pig --games 1000000000 --export served/pig.csv", "is not an export of `playbench run`"),
        (f"{ADMIN} export.xlsx", "is not an export of `playbench admin export`"),
        ("tune pig --vary goal=5..99 --target rounds=9 --minutes 999 --out report.json", "`playbench tune`"),
        ("tournament pig --minutes 999 --out run.json", "`playbench tournament`"),
        ("train costume --from-bot tree --games 999999 --out written-tree.json", "is not a tree that"),
        ("lab pay --out served/lab/PlayerInfo.csv", "is not a list of payments"),
        ("lab dry-run demo --participants 9999 --out served/lab", "real participants"),
        ("lab dry-run demo --participants 9999 --out out --keep-db nowhere/kept.db", "there is no folder"),
        (f"{CAPTIVE} logappend=cargo.csv", "is not a log"),
        (f"{CAPTIVE} log=served/captive.csv detailedTranscript=cargo.csv", "is not a detailed transcript"),
    ],
)
def test_another_commands_output_is_refused_before_the_work(words, cause):
    assert cause in refusal(words)


def test_an_export_that_its_owner_has_worked_in_is_theirs():
    book = openpyxl.load_workbook("export.xlsx")
    book.create_sheet("My charts")
    book.save("export.xlsx")
    with pytest.raises(InputError, match="overwrite=True"):
        playbench.run("pig", 4, export="export.xlsx")


def test_a_shorter_series_of_pictures_leaves_none_of_the_longer_one(write):
    write(playbench.Picture(9, 9).svg(), "out/move-050.svg")
    write(MINE, "out/move-1.svg")
    succeed("replay tic-tac-toe --pictures out")
    assert (Path("out/move-050.svg").exists(), Path("out/move-1.svg").read_text()) == (False, MINE)


def test_an_interrupted_run_is_exported_beside_a_whole_one():
    before = everything()
    result = playbench.run("pig", 4, workers=1, compile="never", quiet=True)
    Export("export.csv", make_job("pig"), overwrite=False).write(replace(result, complete=False))
    after = everything()
    assert b"complete,False" in after.pop("export-partial-summary.csv")
    assert after.pop("export-partial.csv").endswith(b"failure\r\n")
    assert after == before


@on_posix
@pytest.mark.parametrize(
    ("words", "most_bytes", "named"),
    [
        (f"{RUN} export.xlsx", 3000, "export.xlsx"),
        (f"{RUN} export.csv --games 900", 3000, "export.csv"),
        ("new games/tiny", 1000, "games/tiny.py"),
        ("lab new studies/tiny", 100, "studies/tiny/"),
        ("lab dry-run demo --out out --keep-db kept.db", 300_000, "dry-run.db"),
    ],
)
def test_a_full_disk_gives_a_sentence_and_changes_nothing(words, most_bytes, named):
    import resource

    before = everything()
    done = subprocess.run(
        [*COMMAND, *words.split()],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1", "COLUMNS": "400"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes)),
    )
    assert "Traceback" not in done.stderr
    assert named in done.stderr
    assert (done.returncode, everything()) == (2, before)


@pytest.mark.parametrize("error", [PermissionError(errno.EACCES, "Access is denied"), KeyboardInterrupt()])
def test_if_one_file_cannot_be_swapped_in_the_others_are_put_back(monkeypatch, error):
    def held_open(file, target, move=Path.replace):
        if file.name == "cargo.csv":
            raise error
        return move(file, target)

    def write_all():
        with Drafts(make_folders=True) as drafts:
            drafts.remove(Path("level.txt"))
            for name in ("export.csv", "new/deep/file.csv", "cargo.csv"):
                drafts.write(name, "new")

    before = everything()
    monkeypatch.setattr(Path, "replace", held_open)
    with pytest.raises((InputError, KeyboardInterrupt), match=r"^$|cargo\.csv .* open in another program"):
        write_all()
    assert everything() == before


def test_ctrl_c_while_writing_names_the_file(monkeypatch):
    def interrupt(run):
        raise KeyboardInterrupt

    monkeypatch.setattr("playbench.lab.export.folder.provenance", interrupt)
    assert "Stopped before served" in refusal("lab export --out served/lab")


@on_posix
def test_a_link_and_the_permissions_of_its_file_are_kept():
    Path("link.csv").symlink_to("cargo.csv")
    Path("cargo.csv").chmod(0o640)
    assert "is not a list of payments" in refusal("lab pay --out link.csv")
    succeed("lab pay --out link.csv --overwrite")
    assert Path("link.csv").is_symlink()
    assert Path("cargo.csv").read_text().startswith("playerId,")
    assert stat.S_IMODE(Path("cargo.csv").stat().st_mode) == 0o640


@on_posix
def test_a_pipe_and_standard_output_are_written_to_and_not_replaced(capfd):
    os.mkfifo("pipe.csv")
    with os.fdopen(os.open("pipe.csv", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        succeed("lab pay --out pipe.csv")
        assert pipe.read().startswith("playerId,")
    assert Path("pipe.csv").is_fifo()
    os.write(1, b"first ")
    write_file("/dev/stdout", "second")
    assert capfd.readouterr().out == "first second"
