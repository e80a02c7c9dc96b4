import json
from enum import Enum
from fractions import Fraction
from itertools import repeat
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playbench import Picture, RulesError


def parse(picture):
    root = ElementTree.fromstring(picture.svg())
    for element in root.iter():
        element.tag = element.tag.removeprefix("{http://www.w3.org/2000/svg}")
    return root


def test_shapes_lie_on_opaque_paper_in_the_order_drawn():
    picture = Picture(200, 80, title="Harbour", background="navy")
    picture.rectangle(1, 2, 3, 4, corner=0.5, fill="#0a8")
    picture.circle(Fraction(1, 3), -0.0, 7, stroke="rgb(1, 2, 3)", stroke_width=2, dash=3, opacity=0.5)
    picture.line(1, 2, 3, 4)
    picture.polygon([(0, 0), (1, 0), (0.5, 1)])
    picture.path("M 0 0\n  L 1e2 -5 z")
    picture.text(5, 6, 42, size=9, align="right", bold=True)
    root = parse(picture)
    title, paper, rectangle, circle, line, polygon, path, text = root
    assert (root.get("viewBox"), title.text) == ("0 0 200 80", "Harbour")
    assert (paper.get("width"), paper.get("height"), paper.get("fill")) == ("200", "80", "navy")
    assert rectangle.attrib == {"x": "1", "y": "2", "width": "3", "height": "4", "rx": "0.5", "fill": "#0a8"}
    assert [circle.get(name) for name in ("cx", "cy", "r", "stroke")] == ["0.333333", "0", "7", "rgb(1, 2, 3)"]
    assert [circle.get(name) for name in ("stroke-width", "stroke-dasharray", "opacity")] == ["2", "3", "0.5"]
    assert line.get("stroke") == root.get("fill")
    assert (polygon.get("points"), path.get("d")) == ("0,0 1,0 0.5,1", "M 0 0 L 1e2 -5 z")
    assert (text.text, text.get("text-anchor"), text.get("font-weight")) == ("42", "end", "bold")


def test_a_group_moves_and_styles_what_is_drawn_in_it():
    picture = Picture(10, 10)
    with picture.group(3, 4, scale=2, turn=90, fill="red", option="ship", title="A ship"):
        picture.circle(0, 0, 1)
        assert parse(picture)[-1].tag == "g"
    picture.line(0, 0, 1, 1)
    _, group, line = parse(picture)
    assert group.get("transform") == "translate(3 4) scale(2) rotate(90)"
    assert (group.get("fill"), group.get("data-option")) == ("red", '"ship"')
    assert ([child.tag for child in group], line.tag) == (["title", "circle"], "line")


@pytest.mark.parametrize(
    ("option", "plain"),
    [("a1", "a1"), (0, 0), (None, None), ((1, "<b>"), [1, "<b>"]), (Enum("Suit", "HEARTS").HEARTS, "HEARTS")],
)
def test_an_option_is_held_as_json(option, plain):
    picture = Picture(10, 10)
    picture.circle(1, 1, 1)
    picture.circle(1, 1, 1, option=option)
    _, idle, tied = parse(picture)
    assert "data-option" not in idle.attrib
    assert json.loads(tied.get("data-option")) == plain


def test_a_motion_takes_what_it_leaves_out_from_its_group_which_is_drawn_at_rest():
    picture = Picture(10, 10)
    with picture.group(3, 4, turn=90, motion=[{"time": 0, "x": 1}, {"time": 0.5, "scale": 2}], name=("ball", 1)):
        pass
    with picture.group(opacity=0, motion=[{"time": 1, "opacity": 1}]):
        pass
    _, ball, flash = parse(picture)
    assert ball.attrib == {
        "transform": "translate(3 4) rotate(90)",
        "data-name": '["ball", 1]',
        "data-motion": "0 1 4 1 90 1;0.5 3 4 2 90 1",
    }
    assert (flash.get("data-motion"), flash.get("visibility")) == ("1 0 0 1 0 1", "hidden")


def test_names_keys_and_aims_stay_data():
    words = '"/><script>'
    picture = Picture(10, 10)
    picture.circle(1, 1, 1, name=words, when_picked=words)
    picture.key('"', words)
    picture.aim(1, 2, angle=words)
    _, circle, key, aim = parse(picture)
    assert json.loads(circle.get("data-name")) == json.loads(circle.get("data-when-picked")) == words
    assert (key.get("data-key"), json.loads(key.get("data-option"))) == ('"', words)
    assert json.loads(aim.get("data-aim"))["angle"] == words


def animate(picture, motion):
    with picture.group(motion=motion):
        pass


def test_markup_stays_text():
    words = '"/><script>alert(1)</script> & more'
    picture = Picture(10, 10, title=words)
    picture.text(0, 0, words, title=words)
    root = parse(picture)
    assert [element.tag for element in root.iter()] == ["svg", "title", "rect", "text", "title"]
    assert [element.text for element in root.iter() if element.tag in ("title", "text")] == [words] * 3


@given(st.text(st.characters(codec=None) | st.sampled_from("\0\x1b\ud800\uffff<&\"'")))
def test_any_text_gives_a_well_formed_document(words):
    picture = Picture(10, 10, title=words)
    picture.text(0, 0, words, option=words)
    assert json.loads(parse(picture)[-1].get("data-option")) == json.loads(json.dumps(words))


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda p: p.circle(float("nan"), 0, 1), "x must be a finite number, not nan"),
        (lambda p: p.line(0, 0, 1, float("inf")), "y2 must be a finite number"),
        (lambda p: p.polygon([(0, 10**400)]), "y must be a finite number"),
        (lambda p: p.rectangle("1", 0, 1, 1), "x must be a finite number, not '1'"),
        (lambda p: p.circle(0, 0, -1), "radius cannot be negative"),
        (lambda p: p.circle(0, 0, 1, fill="url(other.svg#a)"), "fill must be a colour"),
        (lambda p: p.circle(0, 0, 1, stroke='red" onload="x'), "stroke must be a colour"),
        (lambda p: p.circle(0, 0, 1, stroke_widht=2), "Did you mean 'stroke_width'"),
        (lambda p: p.circle(0, 0, 1, onclick="x"), "have no 'onclick'"),
        (lambda p: p.circle(0, 0, 1, option=(1, float("nan"))), "only finite numbers"),
        (lambda p: p.path('M 0 0"/><a'), "SVG path commands"),
        (lambda p: p.path("M nan inf"), "SVG path commands"),
        (lambda p: p.text(0, 0, "a", align="centre"), "Choose from 'left', 'middle', 'right'"),
        (lambda p: animate(p, [(0, 1, 2)]), "a list of dicts like"),
        (lambda p: animate(p, None), "a list of dicts like"),
        (lambda p: animate(p, [{"time": 0, "opactiy": 1}]), "Did you mean 'opacity'"),
        (lambda p: animate(p, [{"time": 0, "x": "1;2"}]), "x must be a finite number"),
        (lambda p: animate(p, [{"time": 2}, {"time": 1}]), "back in time, from 2 to 1"),
        (lambda p: animate(p, [{"time": 61}]), "may last 60 seconds"),
        (lambda p: animate(p, repeat({"time": 1})), "10,000 moments"),
        (lambda p: p.key("ArrowUp", "up"), "one character, or one of space, up"),
        (lambda p: p.aim(0, 0, reach=0), "cannot have a reach"),
        (lambda p: Picture(10, 10, background="url(x)"), "must be a colour"),
        (lambda p: Picture(-10, 10), "width cannot be negative"),
    ],
)
def test_a_bad_value_is_named_and_draws_nothing(draw, message):
    picture = Picture(10, 10)
    with pytest.raises(RulesError, match=message):
        draw(picture)
    assert picture.svg() == Picture(10, 10).svg()
