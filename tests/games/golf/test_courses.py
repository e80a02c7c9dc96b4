"""Course files, and generated courses."""

from pathlib import Path

import pytest
from support import played

import playbench
from playbench import InputError
from playbench.games.golf.course import SIGNS, TEE
from playbench.games.golf.course_file import course_text, load_course, read_course

FIRST = "format: 1\nhole: Sound\nT.O\n"


def test_the_default_course_has_18_holes_and_every_kind_of_thing():
    holes = load_course("undercroft").holes
    assert len(holes) == 18
    assert set(SIGNS) - {sign for hole in holes for row in hole.rows for sign in row} <= set("NESW")


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("..O", "hole 2 (Bad), line 5, column 1: the hole has no tee"),
        ("T..", "hole 2 (Bad), line 5, column 1: the hole has no cup"),
        ("T.O\n.T.", "line 6, column 2: the hole already has a tee"),
        ("T#O", "hole 2 (Bad), line 5, column 3: the cup cannot be reached"),
        ("T=O", "cannot be reached"),
        ("T#\n#O", "cannot be reached"),
        ("TE~~~~O", "cannot be reached"),
        ("TE#O", "cannot be reached"),
        ("TW~O", "cannot be reached"),
        ("T<<<<<<<<<O", "cannot be reached"),
        ("T.?O", "line 5, column 3: '?' is not a tile"),
        ("T.O\n....\n....", "line 5, column 4: the map is ragged"),
        ("T/O", "which half of this wedge is solid"),
        ("T-O", "a track of two tiles or more"),
        ("par: none\nT.O", "par must be a whole number from 1 to 15"),
        ("parr: 3\nT.O", "Did you mean 'par'?"),
        ("par: 3", "line 4, column 1: the hole has no map"),
        ("T" + "$" * 31 + "O", "up to 30 monsters and chests"),
        ("T" + "." * 64 + "O", "up to 64 tiles"),
        ("T.O\n" + "hole: More\nT.O\n" * 71, "up to 72 holes"),
    ],
)
def test_a_bad_hole_is_named_with_the_cause(write, second, message):
    with pytest.raises(InputError) as raised:
        playbench.start("golf", params={"course": write(f"{FIRST}hole: Bad\n{second}", "mine.txt")})
    assert str(raised.value).startswith("mine.txt, ")
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"course": "undercraft"}, "Did you mean 'undercroft'"),
        ({"course": "random:x"}, "as in random:7"),
        ({"holes": "17-19"}, "has holes 1 to 18"),
    ],
)
def test_a_bad_choice_of_course_is_explained(params, message):
    with pytest.raises(InputError, match=message):
        playbench.start("golf", params=params)


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "has no holes"), ("T.O", "belongs to no hole"), ("format: 2\nhole: New\nT!O", "courses of format 1")],
)
def test_a_file_that_is_no_course_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_course(text, "mine.txt")


@pytest.mark.parametrize(
    "rows", ["TE~~~.......O", "TE=O", "T<<<<<<<<O", "T" + "<<<<<<." * 3 + "O", "T+O", "T" + "%" * 20 + "O"]
)
def test_a_cup_that_is_said_to_be_in_reach_is(course, rows):
    assert played("golf", bots="phase-space:moving=true", params=course(rows)).stats()["under_cap"] == [1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_course_reads_alike_however_it_was_saved(write, encoding):
    Path("mine.txt").write_bytes("; mine\r\n\r\nHOLE 1 : Café\r\nPar:3\r\n\t t.v.o  \r\n".encode(encoding))
    assert load_course("mine").holes == read_course("hole: Café\npar: 3\nT.v.O", "clean").holes


@pytest.mark.parametrize("name", ["undercroft", "random:0", "random:1", "random:2", "random:1000000000000000"])
def test_a_course_written_out_passes_the_readers_checks_and_is_the_same(name):
    assert read_course(course_text(load_course(name)), "copy") == load_course(name)


def test_each_seed_has_holes_of_its_own():
    maps = ["".join(hole.rows) for seed in range(5) for hole in load_course(f"random:{seed}").holes]
    assert len(set(maps)) == 90
    assert all(signs.count(TEE) == 1 for signs in maps)


def test_a_random_course_follows_the_games_seed_and_can_be_named():
    def round_of(course="random", **options):
        game = played("golf", params={"course": course, "holes": "1-2"}, **options)
        return game.stats().get("course_seed"), game.ground().hole

    seed, hole = round_of()
    assert round_of(bots="random") == (seed, hole)
    assert round_of(f"random:{seed}", seed=5) == (None, hole)
    assert hole not in (round_of(index=1)[1], round_of(seed=2)[1])
