import pytest

from playbench import RulesError, text_table


def test_zero_is_not_blank_and_rows_may_differ_in_length():
    assert text_table([[0, None, ""], [False]], blank=".", separator="|") == "0    |.|.\nFalse|.|."


@pytest.mark.parametrize(("align", "line"), [("left", "x    |y"), ("middle", "  x  |y"), ("right", "    x|y")])
def test_cells_are_aligned(align, line):
    assert text_table([["abcde", "z"], ["x", "y"]], separator="|", align=align).splitlines()[1] == line


def test_headings_go_above_and_beside_and_empty_rows_can_be_hidden():
    text = text_table([[1, 2], [], [3]], headings="ab", row_headings="xyz", hide_empty=True)
    assert text == "   a  b\nx  1  2\nz  3"


def test_cells_given_by_column_and_row_make_the_table_grow():
    assert text_table({(1, 1): "K", (3, 2): "q"}, blank=".", separator=" ") == "K . .\n. . q"


def test_wide_letters_and_line_breaks_keep_the_columns_straight():
    assert text_table([["城", 1], ["a\nb", 2]], separator="|") == "城 |1\na b|2"


def test_nothing_gives_no_text_and_a_bad_alignment_is_named():
    assert text_table([]) == text_table({}) == ""
    with pytest.raises(RulesError, match="Did you mean 'right'"):
        text_table([], align="rigth")
