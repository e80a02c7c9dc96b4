import random

import pytest

from playbench import InputError, Record

CLEAN = 'name,rate,tags\nCafé imp,1.5,"[a, b]"\nOgre,-1200,\n'


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(code) for code in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        f"```csv\n{CLEAN}```\n",
        "name\trate\ttags\nCafé imp\t1.5\t[a, b]\nOgre\t-1200",
        "Monsters, draft\nname;rate;tags\nCafé imp;1,5;[a, b]\nOgre;-1.200;",
        "sep=!\nname!rate!tags\nCafé imp!1.5![a, b]\nOgre!-1200!",
        'name , rate , tags\n"Café\xa0imp"  , 1.5 , [a, b]\nOgre, \N{MINUS SIGN}1\xa0200,',
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(csv_book, content):
    assert csv_book(content).records("Any name") == [
        Record(name="Café imp", rate=1.5, tags=["a", "b"]),
        Record(name="Ogre", rate=-1200, tags=""),
    ]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", "Bär, Königin, Würfel"),
        ("mac_roman", "Épée, Élève, Forêt noire"),
        ("cp1250", "Żółw, Książę, Łucznik"),
        ("cp1251", "Дракон, Рыцарь"),
        ("cp1253", "Δράκος, Ιππότης"),
        ("cp932", "ドラゴン, 騎士"),
        ("gb18030", "巨龙, 骑士, 法师"),
    ],
)
def test_a_short_list_in_a_legacy_encoding_is_recognised(csv_book, encoding, names):
    text = "Name,Cost\n" + "".join(f"{name},1\n" for name in names.split(", "))
    assert ", ".join(card.name for card in csv_book(text.encode(encoding)).records("Cards")) == names


def test_quoted_cells_keep_delimiters_and_line_breaks(csv_book):
    book = csv_book('name,text\r\nImp,"Draw; then ""burn"",\r\ntwice"')
    assert book.records("Cards") == [Record(name="Imp", text='Draw; then "burn",\ntwice')]


def test_a_lone_column_is_not_split_at_a_semicolon(csv_book):
    assert csv_book("text\nDraw; discard\nPass").values("Cards") == [["text"], ["Draw; discard"], ["Pass"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('name,cost\nImp,"1,234"', r"cell B2 \(cost\): '1,234' is ambiguous"),
        ("name;cost\nImp;1.234", "'1.234' is ambiguous"),
        ("name;cost\nImp;1,234", "'1,234' is ambiguous"),
        ("name,cost\nImp,#DIV/0!", "cell B2 .* the error #DIV/0!"),
        ('name,cost\n"Imp,1\nOgre,2', "line 2: a quote is not closed"),
        ('name,cost\n"Imp,1\n"Ogre",2', "line 2: a quote is not closed"),
        ("name,cost\nImp with a long name\0,1", "line 2: .* control character"),
        (b"", "cards.csv is empty"),
        (" ,\n\n", "cards.csv is empty"),
        (random.Random(1).randbytes(4000), "not a spreadsheet"),
        ("<!DOCTYPE html><p>Sign in", "not a spreadsheet"),
        ("x," * 2000 + "\n" + "x\n" * 2000, "row 501 .* limit of 1,000,000 cells"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_file_is_refused_with_its_cause(csv_book, content, message):
    with pytest.raises(InputError, match=message):
        csv_book(content).records("Cards")
