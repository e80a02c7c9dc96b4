"""Finding and reading the costume puzzle's levels."""

import codecs
import re
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import pytest
from commanding import command
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from playbench import InputError
from playbench.games.costume.level import bundled_levels, load_level

CLEAN = """title: Café – Süd
costumes: 3
start: bird
timer: 7
#####
#@a*E
#b%~#
#####
a: alarm
b: computer T1
E: exit a OR b
"""  # noqa: RUF001


@pytest.fixture
def read(write):
    def read(content):
        Path("mine.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_level("mine.txt")

    return read


def test_a_file_becomes_a_level(read):
    level = read(CLEAN)
    assert (level.title, level.width, level.height, level.timer) == (CLEAN[7:17], 5, 4, 7)
    assert (level.ring, level.first_costume) == (["usb", "bird", "sorceress"], "bird")
    assert (level.place(level.start), level.objects, level.place(level.exit_door.square)) == ((1, 1), [8], (4, 1))
    assert [(one.kind, one.square) for one in level.inputs.values()] == [("alarm", 7), ("computer T1", 11)]
    assert level.exit_door.link() == "a OR b"


VARIANTS = {
    "BOM": codecs.BOM_UTF8 + CLEAN.encode(),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    **{encoding: CLEAN.encode(encoding) for encoding in ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")},
    "trailing blanks": CLEAN.replace("\n", " \t\xa0\n"),
    "indented": "  " + CLEAN.replace("\n", "\n  "),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n \n"),
    "no last newline": CLEAN.rstrip(),
    "end-of-file mark": CLEAN + "\x1a",
    "comments": "; Note: mine\n" + CLEAN.replace("\n", " ; why: so\n"),
    "format": "format: 1\n" + CLEAN,
    "case": CLEAN.replace("start: bird", "Start : BIRD").replace("exit a OR", "Exit a or").replace(" T1", "  t1"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_an_untidy_file_reads_like_a_clean_one(read, variant):
    assert asdict(read(VARIANTS[variant])) == asdict(read(CLEAN))


@pytest.mark.parametrize(
    ("old", "new", "line", "column", "problem"),
    [
        ("#b%~#", "#b%~", 7, 5, "ragged: this row has 4 tiles, but line 5 has 5"),
        ("7\n#####", "7\n  ######", 5, 8, "ragged: this row has 6 tiles, but line 6 has 5"),
        ("#b%~#", "#b?~#", 7, 3, "'?' is not a tile"),
        ("#b%~#", "#b ~#", 7, 3, "' ' is not a tile"),
        ("#b%~#", "#bé~#", 7, 3, "'é' is not a tile"),
        ("#b%~#", "#bx~#", 7, 3, "the tile 'x' is unknown"),
        ("#b%~#", "#ba~#", 7, 3, "'a' is already on line 6, column 3"),
        ("#b%~#", "#b@~#", 7, 3, "'@' is already on line 6, column 2"),
        ("#b%~#", "#.%~#", 10, 1, "'b' is not on the map"),
        ("@", ".", 5, 1, "no start"),
        ("exit", "door", 5, 1, "no exit"),
        ("~#\n#####", "~F\n#####\nF: exit", 12, 4, "already has an exit, F"),
        ("OR b", "OR c", 11, 14, "linked to 'c', which is not an input. The inputs are a, b"),
        ("OR b", "OR E", 11, 14, "linked to 'E', which is not an input"),
        ("OR b", "OR a", 11, 14, "already linked to 'a'"),
        ("OR b", "OR b AND a", 11, 16, "AND or OR, but not both"),
        ("OR b", "NAND b", 11, 11, "'NAND' is not a word that joins inputs"),
        ("OR b", "b", 11, 11, "Choose from 'AND', 'OR'"),
        ("OR b", "OR", 11, 11, "OR must be followed by an input"),
        ("exit a OR b", "lever", 11, 4, "inputs have small letters"),
        ("exit a OR b", "", 11, 3, "'' is not a door"),
        ("a: alarm", "a: alram", 9, 4, "Did you mean 'alarm'?"),
        ("a: alarm", "a: alarm\na: lever", 10, 1, "already explained on line 9"),
        ("computer T1", "computer", 10, 4, "Did you mean 'computer T2' or 'computer T1'?"),
        ("timer: 7", "timr: 7", 4, 1, "Did you mean 'timer'"),
        ("timer: 7", "timer 7", 4, 6, "A setting has a colon"),
        ("timer: 7", "timer: 7\ntimer: 8", 5, 1, "already set on line 4"),
        ("timer: 7", "timer: 0", 4, 8, "from 1 to 999, not '0'"),
        ("timer: 7", "timer: 1.5", 4, 8, "a whole number"),
        ("timer: 7", "timer: " + "9" * 5000, 4, 8, "from 1 to 999"),
        ("timer: 7", "lasers: 2\nformat: 2", 5, 9, "reads levels of format 1, not '2'"),
        ("timer: 7", "next: basik", 4, 7, "leads nowhere. There is no level 'basik'. Did you mean 'basic'?"),
        ("timer: 7", "ban: cat", 4, 6, "'cat' is not a costume"),
        ("timer: 7", "ban: bird", 3, 8, "'bird' is not a costume of this level. Choose from 'usb', 'sorceress'"),
        ("costumes: 3", "costumes: 5", 2, 11, "from 1 to 4"),
        ("costumes: 3", "costumes: 1", 3, 8, "not a costume of this level"),
        ("costumes: 3", "costumes: 1\nban: usb", 3, 6, "only costume"),
        ("7\n#####", "7\n" + "#" * 65, 5, 65, "up to 64 tiles"),
        ("7\n", "7\n" + "#####\n" * 61, 69, 1, "up to 64 rows"),
        (CLEAN, "", 1, 1, "no map"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_error_is_given_its_line_and_column(read, old, new, line, column, problem):
    with pytest.raises(InputError, match=rf"^mine\.txt, line {line}, column {column}: .*{re.escape(problem)}"):
        read(CLEAN.replace(old, new))


@pytest.mark.parametrize(
    ("content", "problem"),
    [(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not plain text"), (b"\n" * 100_001, "limit of 100,000 bytes")],
    ids=["image", "large"],
)
def test_other_files_are_refused(read, content, problem):
    with pytest.raises(InputError, match=problem):
        read(content)


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, len(CLEAN)), st.integers(0, 6), st.text("@#aE:; \n\r²ß\x85") | st.text(max_size=3))
def test_no_typo_gives_anything_but_a_level_or_an_input_error(read, start, length, typed):
    with suppress(InputError):
        level = read(CLEAN[:start] + typed + CLEAN[start + length :])
        assert level.width * level.height == len(level.tiles)


@pytest.mark.parametrize(
    ("spelling", "title"),
    [("BASIC", "Basic"), ("BasicAI", "Basic"), ("MultiInputBasicAI", "Two levers"), ("entry-ai", "Entry")],
)
def test_a_bundled_name_may_be_spelt_loosely(spelling, title):
    assert load_level(spelling).title == title


def test_a_path_reaches_a_file_that_has_a_bundled_name(write):
    write("@E\nE: exit", "basic.txt")
    assert [load_level(name).title for name in ("basic", "basic.txt", "./basic")] == ["Basic", "basic", "basic"]


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("wardrob", "Did you mean 'wardrobe'?"),
        ("levels/cavee.txt", f"Did you mean {str(Path('levels/cave.txt'))!r}?"),
        *((name, "Choose from 'airlift', 'alarm', 'basic'") for name in ("", ".", "x" * 5000, "\0")),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_missing_level_gets_the_nearest_names(write, name, advice):
    write("", "levels/cave.txt")
    with pytest.raises(InputError, match=re.escape(advice)):
        load_level(name)


def test_the_next_level_lies_beside_this_one(write):
    write("@E\nE: exit", "set/two.txt")
    assert load_level(write("@E\nE: exit\nnext: two", "set/one.txt")).next_level == str(Path("set/two.txt"))


def test_the_bundled_levels_form_one_series():
    series = ["basic"]
    while (following := load_level(series[-1]).next_level) and following not in series:
        series.append(following)
    assert sorted(series) == sorted(bundled_levels())
    assert len(series) >= 12


def test_a_bad_level_stops_a_command_with_one_message(write):
    done = command("run", "costume", "--set", "level=" + write("@?E", "bad.txt"))
    assert done.returncode == 2
    assert "bad.txt, line 1, column 2: '?' is not a tile" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_title_keeps_the_joiners_that_emoji_are_spelt_with(write):
    title = "The \N{WOMAN}\N{ZERO WIDTH JOINER}\N{WRENCH}"
    assert load_level(write(f"title: {title}\n@aE\na: lever\nE: exit a\n", "mine.txt")).title == title
