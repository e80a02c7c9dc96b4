"""Reading and writing a course's file, which holds a few settings and then the holes, each with a map."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Final

from playbench import InputError
from playbench.games._level_files import LevelFolder, TextSpan, check_format, lines_of, settings_in, squares_of
from playbench.games.golf.constants import MAX_JUMP, TOO_LONG_A_CLIMB
from playbench.games.golf.course import (
    CHEST,
    CUP,
    DEFAULT_PERIOD,
    HOLES,
    MAX_SEED,
    MONSTER,
    SIGNS,
    TEE,
    TRACKS,
    WEDGES,
    Course,
    Hole,
    Tile,
    generate,
    routes,
)

FORMAT: Final = 1
MAX_HOLES: Final = 72
MAX_PRIZES: Final = 30
MAX_STROKES: Final = 15
MAX_PERIOD: Final = 60
RANDOM: Final = "random"

COURSES: Final = LevelFolder("course", Path(__file__).parent / "courses")

_MAP_HELP: Final = (
    "A map has T tee, O cup, . floor, # wall, / \\ wedges, * bumper, = low wall, % sand, < > ^ v slopes, N E S W "
    "ramps, ~ pit, _ out of bounds, M monster, $ chest, - | tracks and + drawbridge. A setting has a colon, as in "
    "'par: 3', and a comment starts with a semicolon."
)


def load_course(wanted: str) -> Course:
    """Return the course that `wanted` names: a bundled one, a path, or `random:SEED`."""
    name, _, seed = wanted.partition(":")
    if not is_random(name):
        file = COURSES.find(wanted, Path(), (RANDOM,))
        return read_course(COURSES.text_of(file), str(file))
    if not re.fullmatch(r"\s*[0-9]{1,20}\s*", seed) or int(seed) > MAX_SEED:
        raise InputError(
            f"The seed of a random course is a whole number up to 10**15, as in random:7, not {seed[:40]!r}."
        )
    return Course(f"{RANDOM}:{int(seed)}", [generate(int(seed), number + 1) for number in range(HOLES)])


def is_random(wanted: str) -> bool:
    """Return whether a name asks for a generated course, but for no particular one."""
    return wanted.strip().casefold() == RANDOM


def course_text(course: Course) -> str:
    """Return a course as the text of a file that `read_course` reads."""
    lines = [f"format: {FORMAT}", f"title: {course.title}"]
    for hole in course.holes:
        lines += ["", f"hole {hole.number}: {hole.title}".strip()]
        lines += [f"par: {hole.par}"] * bool(hole.par) + [f"period: {hole.period}"] * (hole.period != DEFAULT_PERIOD)
        lines += [row.replace("V", "v") for row in hole.rows]
    return "\n".join(lines) + "\n"


def read_course(text: str, file: str) -> Course:
    lines = lines_of(text, file)
    check_format([line.entry() for line in lines if line.is_entry()], "courses", FORMAT)
    head, *holes = _split_into_holes(lines)
    for line in head:
        if not line.is_entry():
            raise line.error("this belongs to no hole. Start each hole with a line like 'hole: The Cellar'.")
    settings = settings_in([line.entry() for line in head], ["format", "title", "hole"], "a setting of a course")
    if not holes:
        raise InputError(
            f"{file} has no holes. Start each with a line like 'hole: The Cellar', and draw its map below."
        )
    if len(holes) > MAX_HOLES:
        raise holes[MAX_HOLES][0].error(f"a course may have up to {MAX_HOLES} holes.")
    title = settings["title"].printable_text() if "title" in settings else Path(file).stem
    return Course(title, [_read_hole(number, hole_lines) for number, hole_lines in enumerate(holes, start=1)])


def pick_holes(course: Course, wanted: str) -> list[Hole]:
    """Return the holes that `wanted` names: "all", or numbers and spans such as "1-9,18"."""
    if wanted.strip().casefold() == "all":
        return course.holes
    picked: dict[int, Hole] = {}
    for piece in wanted.split(","):
        span = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:-\s*([0-9]{1,9})\s*)?", piece)
        first, last = (int(span[1]), int(span[2] or span[1])) if span else (0, 0)
        if not 1 <= first <= last <= len(course.holes):
            raise InputError(
                f"{course.title} has holes 1 to {len(course.holes)}, so {piece.strip()[:40]!r} names none. "
                "Write all, a number, or spans such as 1-3,7."
            )
        picked.update({hole.number: hole for hole in course.holes[first - 1 : last]})
    return list(picked.values())


def _split_into_holes(lines: list[TextSpan]) -> list[list[TextSpan]]:
    """Return the lines before the first hole, and then those of each."""
    parts: list[list[TextSpan]] = [[]]
    for line in lines:
        if re.match(r"hole\s*[0-9]*\s*:", line.text, re.IGNORECASE):
            parts.append([])
        parts[-1].append(line)
    return parts


def _read_hole(number: int, lines: list[TextSpan]) -> Hole:
    named = Hole(number, lines[0].entry()[1].printable_text()[:60], [])
    heading, *rest = [replace(line, file=f"{line.file}, {named}") for line in lines]
    entries = [line.entry() for line in rest if line.is_entry()]
    settings = settings_in(entries, ["par", "period", "hole"], "a setting of a hole")
    rows = [line for line in rest if not line.is_entry()]
    if not rows:
        raise heading.error(f"the hole has no map. {_MAP_HELP}")
    squares = squares_of(rows, SIGNS + SIGNS.lower(), _MAP_HELP)
    hole = replace(
        named,
        par=settings["par"].number("par", MAX_STROKES) if "par" in settings else None,
        period=settings["period"].number("period", MAX_PERIOD) if "period" in settings else DEFAULT_PERIOD,
        rows=[row.text.upper() for row in rows],
    )
    if found := _find_problem(hole):
        (x, y), problem = found
        raise squares[y * hole.width + x].error(problem)
    return hole


def _find_problem(hole: Hole) -> tuple[Tile, str] | None:
    for sign, name in [(TEE, "tee"), (CUP, "cup")]:
        found = hole.find(sign)
        if not found:
            return (0, 0), f"the hole has no {name}. Put {sign} on a tile."
        if len(found) > 1:
            return found[1], f"the hole already has a {name}. Is a line like 'hole: The Cellar' missing above?"
    if len(prizes := hole.find(MONSTER, CHEST)) > MAX_PRIZES:
        return prizes[MAX_PRIZES], f"a hole may have up to {MAX_PRIZES} monsters and chests."
    for x, y in hole.find(*WEDGES):
        if hole.facing(x, y) == (0, 0):
            return (x, y), "it is not clear which half of this wedge is solid. Put more # beside one than the other."
    for x, y in hole.find(*TRACKS):
        if hole.track(x, y)[1] < 2:
            return (x, y), "a moving wall needs a track of two tiles or more: -- side by side, or | above |."
    if hole.find(TEE)[0] not in routes(hole):
        return hole.find(CUP)[0], (
            "the cup cannot be reached from the tee. Open a way to it, or add a ramp, which carries the ball over "
            f"up to {MAX_JUMP} tiles of pit or low wall. No ball climbs {TOO_LONG_A_CLIMB} tiles of slope."
        )
    return None
