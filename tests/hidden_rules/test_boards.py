"""Board files, images and generators."""

import json

import pytest

from playbench import InputError
from playbench.hidden_rules import load_boards
from playbench.hidden_rules.boards.images import parse_composite
from playbench.hidden_rules.java_random import JavaRandom


@pytest.fixture
def boards_of(write):
    """The boards of a trial list with these cells, in a small data folder."""
    for name in ("cat.svg", "dog.svg", "young/pup.svg", "dog.svg~"):
        write("<svg/>", f"shapes/pets/{name}")
    write('image,Kind,legs\n# a comment\ncat,"Cat, tabby",4\ndog.svg,dog,\n', "shapes/pets/properties.csv")
    for name, x in ("b", 2), ("a", 1), ("c", 3):
        write(json.dumps({"value": [{"id": 0, "image": "pets/cat", "x": x, "y": 1}]}), f"boards/few/{name}.json")
    write("c\na.json\n", "boards/few/order.csv")
    write("(color:red) (shape:star)", "cond/red-star.txt")

    def boards_of(count=30, **cells):
        cells = {"min_objects": 4, "max_objects": 6} | cells
        source = load_boards(write(f"{','.join(cells)}\n{','.join(map(str, cells.values()))}", "trial-lists/a.csv"))
        luck = JavaRandom(1)
        return [source.deal(luck, number) for number in range(count)]

    return boards_of


def test_the_generator_is_javas():
    """`new Random(42).nextInt(10)` is well known to give these."""
    luck = JavaRandom(42)
    assert [luck.below(10) for _ in range(5)] == [0, 3, 8, 4, 0]


def test_plain_boards_have_the_variety_asked_for(boards_of):
    boards = boards_of(min_shapes=2, max_shapes=2, min_colors=3, max_colors=3, colors="teal;red;pink")
    assert {len(board) for board in boards} == {4, 5, 6}
    for board in boards:
        assert len({piece.look.properties["shape"] for piece in board}) == 2
        assert {piece.look.properties["color"] for piece in board} == {"TEAL", "RED", "PINK"}
        assert len({piece.cell for piece in board}) == len(board)
    assert any(len({piece.cell for piece in board}) < len(board) for board in boards_of(crowded="TRUE"))


@pytest.mark.parametrize(("column", "has_one"), [("condTrain", False), ("condTest", True)])
def test_a_condition_keeps_a_piece_off_the_boards_or_puts_it_on(boards_of, column, has_one):
    boards = boards_of(**{column: "red-star"})
    assert {any(str(piece.look) == "red star" for piece in board) for board in boards} == {has_one}


def test_images_come_with_the_properties_in_their_table(boards_of):
    def looks(images):
        return {piece.look.image: piece.look.properties for board in boards_of(images=images) for piece in board}

    tabled = {"pets/cat.svg": {"Kind": "Cat, tabby", "legs": "4"}, "pets/dog.svg": {"Kind": "dog", "legs": ""}}
    assert looks("pets/*") == looks("pets/c?t;p*/dog") == tabled
    assert looks("pets/**") == tabled | {"pets/young/pup.svg": {}}


def test_boards_from_files_come_round_in_their_order(boards_of):
    def columns(order):
        return [board[0].x for board in boards_of(initial_boards="/far/boards/few", initial_boards_order=order)]

    assert columns("ALPHA")[:4] == [1, 2, 3, 1]
    assert columns("order.csv")[:3] == [3, 1, 3]
    passes = [columns("random")[at : at + 3] for at in range(0, 30, 3)]
    assert all(sorted(one) == [1, 2, 3] for one in passes)
    assert len(set(map(tuple, passes))) > 2


def test_a_composite_has_the_properties_that_its_key_spells():
    properties = parse_composite("/composite/g22/d=1233/b=3321/rq^2/x/bs").look().properties
    assert properties == {
        "name": "/composite/g22/d=1233/b=3321/rq/rq/xx/bs",
        "orientation": "g",
        "d": "1233",
        "b": "3321",
        "s": "qqxs",
        "c": "rrxb",
        "d_order": "1",
        "b_order": "-1",
        "sameshape": "0",
        "samecolor": "0",
        "occupied": "3",
        "opacity": "28",
        "trans_h": "0",
        "trans_v": "0",
        "trans_asc": "0",
        "trans_desc": "0",
    }
    family = parse_composite("/composite/h5/d=1*")
    assert {family.draw(JavaRandom(seed << 20)).properties["d"][4] for seed in range(20)} == set("123")


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ({"max_objects": 37}, "a.csv, line 2: A board can have from 0 to 36 pieces"),
        ({"min_objects": "few"}, "line 2: min_objects must be a whole number, not 'few'"),
        ({"min_colors": 5, "max_colors": 5}, "cannot have 5 colors"),
        ({"images": "pets/cow"}, "line 2, images: No image matches 'pets/cow'"),
        ({"images": "/composite/h2/rq^3"}, "more than the layout's 2"),
        ({"initial_boards": "few"}, "initial_boards_order is missing"),
        ({"condTest": "red-star", "colors": "blue"}, "None of 1,000 boards would do for testing"),
    ],
)
def test_a_faulty_row_is_refused_with_its_cause(boards_of, cells, words):
    with pytest.raises(InputError, match=words):
        boards_of(**cells)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"value": [\n{"x": 1,}]}', "line 2, column"),
        ("[]", "must list its pieces"),
        ('{"value": [{"x": 7, "y": 1, "shape": "star", "color": "red"}]}', "piece 1: x and y are from 1 to 6"),
        ('{"value": [{"x": 1, "y": 1, "shape": "star"}]}', "piece 1: color must be a name"),
        ('{"value": [{"x": 1, "y": 1, "image": "/composite/h3/*"}]}', "has wildcards"),
        ("[" * 100_000, "nested too deeply"),
        ("x" * 2_000_001, "larger than the limit"),
    ],
    ids=range(7),
)
def test_a_faulty_board_file_is_refused_with_its_cause(write, text, words):
    with pytest.raises(InputError, match=words):
        load_boards(write(text, "board.json"))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffrule_id;min_objects;max_objects\r\n;;\r\nany;3,0;3\r\n",
        "Pilot study\n\nrule_id\tmin_objects\tmax_objects\nany\t3\t3\n",
        'Pilot study,,\n"rule_id" , min_objects,max_objects\n# a comment\nany, 3 ,"3"',
    ],
)
def test_a_trial_list_reads_the_same_as_a_spreadsheet_saves_it(write, text):
    assert load_boards(write(text, "list.csv")) == load_boards(pieces=3)
