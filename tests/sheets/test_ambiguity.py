"""A sheet as people really keep it gives the clean sheet's result, or an error that names the cell."""

from dataclasses import dataclass

import openpyxl
import pytest
import xlsxwriter

from playbench import Game, InputError, Record, Workbook, param
from playbench.loader.parameters import resolve_parameters

HEADER, MONSTERS, SPELLS = "Name,Cost,Count\n", "Imp,1,5\nOrc,2,3\n", "Zap,4,2\nHex,6,1\n"
CARDS = MONSTERS + SPELLS  # costs add up to 13, or 25 with the copies; counts to 11


def names(book, **options):
    return [card.name for card in book.records("Cards", count=None, **options)]


@pytest.mark.parametrize(
    "rows",
    [
        *(f"{CARDS}{label},13,11" for label in ("Total cards:", "TOTAL", "Summe", "Итого", "合計", "Σ", "")),
        f"{CARDS}Total,,11",
        f"{CARDS}Total cost,25,11",
        f"{CARDS}\nTotal,13,11\nAverage,3.25,2.75\nMax,6,5",
        f"{CARDS}Moyenne,3.3,2.8",
        f"{CARDS},13,11\n,3.25,2.75",
        f"Total,13,11\n{CARDS}",
        f"{MONSTERS}Subtotal,3,8\n{SPELLS}Subtotal,10,3\nGrand total,13,11",
        f"{MONSTERS},3,8\n\n{SPELLS},10,3",
        f"# Monsters\n{MONSTERS}--- Spells ---\n{SPELLS}TODO: more spells",
        f"Monsters:,,\n{MONSTERS}// too cheap?\n{SPELLS}To do: dragons,ask Sam",
    ],
)
def test_totals_and_marked_notes_are_skipped(csv_book, rows):
    assert names(csv_book(HEADER + rows)) == ["Imp", "Orc", "Zap", "Hex"]


def test_totals_are_skipped_in_every_layout(csv_book):
    assert names(csv_book("Name,Imp,Orc,Total\nCost,1,2,3"), by="column") == ["Imp", "Orc"]
    assert names(csv_book("Imp,1\nOrc,2\nTotal,3"), fields={"name": 1, "cost": 2}) == ["Imp", "Orc"]
    assert names(csv_book("Cost,Name\n1,Imp\n2,Orc\n3,Total")) == ["Imp", "Orc"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (f"{CARDS}Whole lot,13,11", "cell A6: is 'Whole lot' a row of totals"),
        (f"{CARDS}Typical,3.25,2.75", "cell A6: is 'Typical' a row of totals"),
        (f"{MONSTERS}Monsters total,3,8\n{SPELLS}", "cell A4: is 'Monsters total' a row of totals"),
        (f"{CARDS}Total,12,10", "cell A6: .* do not match"),
        (f"{CARDS},12,10", "cell B6: .* no name"),
        (f"{MONSTERS}Spells,,\n{SPELLS}", "cell A4: is 'Spells' a heading or a note"),
        (f"{CARDS}add more dragons", "cell A6: is 'add more dragons' a heading or a note"),
        (f"{CARDS}TODO: dragon,9,", "cell A6: is 'TODO: dragon' a heading or a note"),
        (f",gold,copies\n{CARDS}", "cell B2: is 'gold' a heading"),
    ],
)
def test_an_ambiguous_row_is_refused_unless_read_verbatim(csv_book, rows, message):
    book = csv_book(HEADER + rows)
    with pytest.raises(InputError, match=f"{message}.*verbatim=True"):
        book.records("Cards")
    assert len(names(book, verbatim=True)) == 5


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}{CARDS}Total War,5,1",
        f"{HEADER}{MONSTERS}Total War,3,2",
        f"{HEADER}{MONSTERS}Troll,3,",
        f"{HEADER}{CARDS}Max,6,5",
        f"{HEADER}Count,4,2\n{CARDS}Mean Ogre,3,3",
        "Name,Cost\nImp,1\nOrc,2\nTroll,3",
        "Name,Cost\nImp,1\nOrc,2\n\nTroll,3\nElf,1\nGiant,4",
        "Name,Cost,Worth\nCopper,1,1\nSilver,2,2\nGold,3,3",
        "Name,Bonus\nPoor,1\nGood,3\nAverage,2\nGreat,4",
        "Name,Type,Cost\nImp,beast,1\nOrc,beast,2\nTotal,spell,9",
        "Name,Text\nImp,Draw a card\nSoldier,\nOrc,Discard",
        "Name,Move\nStart,\nLadder,3\nSnake,-2\nFinish,",
        "Name,Resolver,Count\nGate,,\nRoad,,3\nWell,drink,\nKeep,,",
        "Name,Count\nImp,2\nOrc,3\nOgre,",
        "Name,Cost\nTodo o nada,3\n#1 Fan,2\nImp,1",
        "Name,Cost\nImp,2\nNote: flat,3\nOrc,1\nNote: sharp,3",
        "Name\nImp\nOrc:\nTotal",
        "Rank,Points\n2,2\n3,3\n5,5\nJ,10\nQ,10\nK,10",
        "Name,Cost\n1,1\n2,3\n3,4",
    ],
)
def test_ordinary_rows_are_all_records(csv_book, text):
    book, rows = csv_book(text), [row for row in text.splitlines()[1:] if row]
    assert len(book.records("Cards", count=None)) == len(rows)
    assert book.records("Cards") == book.records("Cards", verbatim=True)


@pytest.mark.parametrize(("label", "expected"), [("Total", ["Imp", "Orc"]), (None, ["Imp", "Orc"]), ("Fire", None)])
def test_a_formula_shows_a_total_whatever_it_counts(tmp_path, label, expected):
    with xlsxwriter.Workbook(tmp_path / "game.xlsx") as file:
        sheet = file.add_worksheet("Cards")
        for at, row in enumerate([["Name", "Cost"], ["Imp", 4], ["Orc", 7], [label]]):
            sheet.write_row(at, 0, row)
        sheet.write_formula("B4", '=COUNTIF(B2:B3,">5")', None, 1)
    book = Workbook.open(tmp_path / "game.xlsx")
    if expected:
        assert names(book) == expected
    else:
        with pytest.raises(InputError, match=r"cell A4: .* its formulas sum up other rows"):
            names(book)


def test_a_formula_that_adds_up_its_own_row_is_no_total(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "game.xlsx") as file:
        sheet = file.add_worksheet("Cards")
        sheet.write_row("A1", ["Name", "Cost", None, "Wood", "Gold"])
        sheet.write_row("A2", ["Imp", None, None, 1, 2])
        sheet.write_formula("B2", "=SUM(D2:E2)", None, 3)
    assert Workbook.open(tmp_path / "game.xlsx").records("Cards", "A:B") == [Record(name="Imp", cost=3)]


def test_a_merged_cell_belongs_to_each_of_its_records(xlsx_file, ods_book):
    path = xlsx_file(Cards=[["Name", "Cost", "Count"], ["Imp", 4, 2], ["Orc"]])
    file = openpyxl.load_workbook(path)
    file["Cards"].merge_cells("B2:B3"), file["Cards"].merge_cells("C2:C3")
    file.save(path)
    merged = {"valuetype": "float", "value": 4, "numberrowsspanned": 2}
    for book in Workbook.open(path), ods_book([["Name", "Cost"], ["Imp", merged], ["Orc"]]):
        assert book.records("Cards", "A:B") == [Record(name="Imp", cost=4), Record(name="Orc", cost=4)]
    with pytest.raises(InputError, match="cell C2: this count is merged"):
        Workbook.open(path).records("Cards")


@pytest.mark.parametrize(
    "heading",
    ["No. of copies", "Amount", "Card count", "# in deck", "How many", "Number", "Qty.", "Coipes", "Anzahl", "枚数"],
)
def test_a_count_by_another_name_is_asked_about(csv_book, heading):
    book = csv_book(f"Name,{heading}\nImp,5\nOrc,3")
    with pytest.raises(InputError, match="give the number of copies"):
        book.records("Cards")
    assert (len(book.records("Cards", count=heading)), len(book.records("Cards", count=None))) == (8, 2)


@pytest.mark.parametrize(
    "text",
    [
        "Name,Coin count\nImp,5\nOrc,3",
        "Name,Effect,Amount\nPotion,heal,5\nBomb,hurt,3",
        "Name,Cards\nSmithy,3\nMoat,2",
        "Name,Number\nImp,1\nOrc,2",
        "Colour,Number\nRed,5\nRed,3",
        "Nombre,Coste\nDiablo,5\nOrco,3",
        "Name,Copy\nImp,Small and mean\nOrc,Large",
    ],
)
def test_other_columns_are_not_taken_for_a_count(csv_book, text):
    assert len(csv_book(text).records("Cards")) == 2


@pytest.mark.parametrize("heading", ["Hit points (max)", "HP", "Hit pionts"])
def test_a_field_does_not_take_its_default_beside_a_column_like_it(csv_book, heading):
    @dataclass
    class Card:
        name: str
        hit_points: int = 1

    with pytest.raises(InputError, match=r"no column 'hit_points'.* Did you mean"):
        csv_book(f"Name,{heading}\nImp,5").records("Cards", into=Card)


@pytest.mark.parametrize(
    "text", ["(1)", "$1", "-£1.50", "1 €", "($1)", "1-", "n/a", "-", "?", "TBD", "1O", "3 gold", "~3", "2031-01-02"]
)
def test_an_ambiguous_number_is_refused_unless_read_verbatim(csv_book, text):
    book = csv_book(f"Name,Cost\nImp,2\nOrc,{text}")
    with pytest.raises(InputError, match=r"cell B3 \(cost\): .* Write a plain number"):
        book.records("Cards")
    assert book.records("Cards", verbatim=True)[1].cost == text


@pytest.mark.parametrize(
    "column", [[2, 10, "J", "K"], [1, "X", "2d6", "1-3", "2+"], ["Draw 2", "Gain 3", 1], ["Fly", "-", "n/a"]]
)
def test_text_that_games_use_stays_text(csv_book, column):
    book = csv_book("Name,Value\n" + "".join(f"${at},{value}\n" for at, value in enumerate(column)))
    assert [card.value for card in book.records("Cards")] == column


@pytest.mark.parametrize(
    "text", ["Name,Cost\nImp,$1\nOrc,$2", "Name,Cost\nImp,1.000", "Name\tCost\nImp\t1.234\nOrc\t900"]
)
def test_money_and_thousands_are_not_misread(csv_book, text):
    with pytest.raises(InputError, match=r"cell B2 \(cost\)"):
        csv_book(text).records("Cards")


def test_three_decimals_are_read_where_the_point_is_beyond_doubt(csv_book, xlsx_book):
    assert csv_book("1.200,0.5,1.125").values("Rates") == [[1.2, 0.5, 1.125]]
    assert xlsx_book(Cards=[["Rate"], [1.125], [900]]).records("Cards")[0].rate == 1.125


def test_settings_and_matrices_refuse_money_but_a_map_keeps_its_signs(csv_book):
    with pytest.raises(InputError, match=r"cell B2 \(fine\): '\(5\)'"):
        csv_book("Goal,10\nFine,(5)").settings("Rules")
    with pytest.raises(InputError, match=r"cell B1: '\$5'"):
        csv_book("1,$5").values("Prices")
    assert csv_book("1,$,-,?").values("Map") == [[1, "$", "-", "?"]]


class Race(Game):
    goal: int = param(10)
    motto: str = param("")


@pytest.mark.parametrize("sheet", ["Params", "Parameter", "Paramters", "Game_parameters", "Settings", "Sheet1"])
def test_parameters_under_another_title_are_refused(xlsx_book, sheet):
    with pytest.raises(InputError, match=r"seems to set the parameter 'goal'.* Rename it Parameters"):
        resolve_parameters(Race, xlsx_book(**{sheet: [["Goal", 50]]}), {})


def test_a_sheet_that_the_game_reads_itself_is_not_taken_for_parameters(xlsx_book):
    book = xlsx_book(Params=[["Hand size", 5]], Cards=[["Name", "Cost"], ["Goal", 1], ["Foul", 2]])
    assert resolve_parameters(Race, book, {}) == {"goal": 10, "motto": ""}


def test_a_blank_parameter_is_refused_unless_it_is_set_or_blank_by_default(xlsx_book):
    book = xlsx_book(Parameters=[["Name", "Value"], ["Goal", None], ["Motto", None]])
    with pytest.raises(InputError, match="cell B2: goal is blank"):
        resolve_parameters(Race, book, {})
    assert resolve_parameters(Race, book, {"goal": "7"}) == {"goal": 7, "motto": ""}
    with pytest.raises(InputError, match="ambiguous: it could mean 1000"):
        resolve_parameters(Race, book, {"goal": "1.000"})
