"""The pictures of `playbench golf`, and the report on a course."""

import re
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from support import ROOT, played
from typer.testing import CliRunner

import playbench
from playbench.cli import app
from playbench.games.golf.bots import course as course_section
from playbench.games.golf.course_file import load_course, read_course

SVG = "{http://www.w3.org/2000/svg}"
BLACK, PINK = "#000000", "#ff3d81"


def golf(*arguments):
    """In this process, which has the kernel loaded."""
    return CliRunner().invoke(app, ["golf", *arguments])


def find_by_title(drawing, title):
    return next(shape for shape in drawing.iter() if shape.findtext(f"{SVG}title") == title)


def test_the_pictures_show_what_the_bot_saw(course):
    params = course("########\n~~.T..O#\n########")
    done = golf("shots", "--out", "seen", "--bot", "phase-space:300:spread=200", f"--set=course={params['course']}")
    angle, power = map(float, re.search(r"angle (\S+), power (\S+)\. The ball holes out", done.output).groups())
    space, balls = (ElementTree.parse(f"seen/hole-1-stroke-1-{name}.svg").getroot() for name in ("space", "balls"))

    dots = [(float(dot.get("cx")) / 24, dot.get("fill")) for dot in find_by_title(balls, "imagined balls")[1:]]
    assert len(dots) == 300
    assert all((colour == BLACK) == (x <= 2) for x, colour in dots)
    assert {x for x, colour in dots if colour == PINK} == {6.5}

    zero = next(float(text.get("x")) for text in space.iter(f"{SVG}text") if (text.text, text.get("y")) == ("0", "374"))
    x, y = map(float, re.findall(r"[0-9.]+", find_by_title(space, "chosen").get("transform")))
    assert ((x - zero) / 2 % 360, 1 - y / 360) == pytest.approx((angle, power), abs=0.06)
    black = next(path.get("d") for path in space.iter(f"{SVG}path") if path.get("fill") == BLACK)
    softest = 1 - (max(map(int, re.findall(r"M[0-9]+ ([0-9]+)", black))) + 1) / 180
    assert softest == pytest.approx((1.5 / 24) ** 0.5, abs=0.01)  # which just reaches the pit


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("shots --out seen --bot aim", "'aim' samples no shots"),
        ("shots --out seen --hole 19", "Error: The Undercroft has holes 1 to 18"),
        ("course --out course.png", "takes an SVG file"),
    ],
)
def test_a_bad_command_is_explained(write, arguments, message):
    done = golf(*arguments.split())
    assert (done.exit_code, list(Path().iterdir())) == (2, [])
    assert message in " ".join(done.output.split())


def test_a_course_is_printed_as_a_file():
    assert read_course(golf("course", "random:7").stdout, "copy") == load_course("random:7")


def test_the_manuals_picture_of_the_course_is_todays(write):
    assert golf("course", "--out", "course.svg").exit_code == 0
    assert Path("course.svg").read_bytes() == (ROOT / "docs" / "images" / "golf-course.svg").read_bytes()


def test_the_report_suggests_pars_and_finds_a_hole_in_one_that_works(write):
    holes = {"Putt\npar: 2": "T..O..", "Chip\npar: 4": "T.E=....O.", "Long": "T" + "." * 55 + "O", "Cruel": "TE~~~O"}
    params = {"course": write("".join(f"hole: {name}\n{rows}\n" for name, rows in holes.items()), "mine.txt")}

    def run(games, bots, players, params=params):
        """One game in this process stands in for the report's workers."""
        game = played("golf", bots=bots, players=players, params=params | {"stroke_cap": 6})
        stats = {name: SimpleNamespace(mean=value[0]) for name, value in game.stats().items()}
        return SimpleNamespace(params=game._factory.parameters, stats=stats)

    section = course_section(run)
    assert [row["Tee shots that hole"] != "none" for row in section.table] == [True, True, False, False]
    assert section.table[0]["Suggested"] == 2 < section.table[2]["Suggested"]
    assert section.is_problem
    assert "finishes hole 4 (Cruel)" in section.verdict
    assert "Putt" not in section.verdict
    recipe = re.search(
        r"hole 2 \(Chip\), of par 4, there is a hole-in-one: angle (\S+), power (\S+)\.", section.verdict
    )
    match = playbench.start("golf", params=params | {"holes": "2"})
    match.answer(0, [float(number) for number in recipe.groups()])
    assert match.is_over
