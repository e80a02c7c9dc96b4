"""`lab check`."""

import json

import pytest
from commanding import command

from playbench.hidden_rules import Episode, Finish, load_boards, parse_rules
from playbench.hidden_rules.java_random import JavaRandom
from playbench.hidden_rules.lint import find_traps, leaves_pieces_behind
from playbench.lab.admin.check import check_rule

LOOKS = load_boards().looks()


@pytest.mark.parametrize(
    ("rule", "column", "kind", "words"),
    [
        ("(bucket:nearby)", 9, "unknown-variable", "Did you mean Nearby?"),
        ("(bucket:lats.bucket + 1)", 9, "unknown-variable", "Did you mean last.bucket?"),
        ("(bucket:p.colour)", 9, "unknown-variable", "Did you mean 'color'?"),
        ("(color:[red, last.color])", 9, "unknown-variable", 'write "RED"'),
        ("(shape:bg-star-2, bucket:0)", 8, "unquoted", 'Write "bg-star-2"'),
        ("(*, [arrows/up], *, *, 0)", 6, "unquoted", 'Write "arrows/up"'),
        ("(Color:green)", 2, "unknown-key", "Plain pieces always pass"),
        ("(code:2 == p)", 9, "empty-right", "swap the sides"),
        ("(color:[blue, rde])", 15, "never", "Did you mean 'RED'?"),
        ('(code:this.color == "red")', 21, "never", 'Write "RED"'),
        ("(code:this.pos > 36)", 2, "never", "lets no move through"),
        ("(pos:[1, 37])", 10, "never", "no cell 37"),
        ("(pos:[1, 2], pos:3)", 1, "never", "none in common"),
        ('(bucket:"1")', 1, "never", "always empty"),
        ("0 ()", 1, "never", "always skipped"),
        ("(bucket:last.color + 1)", 20, "may-fail", 'the text "RED"'),
        ("Order Z=[1, two]\n(pos:Z)", 13, "ignored", "skipped"),
    ],
)
def test_a_trap_is_pointed_at(rule, column, kind, words):
    [trap] = find_traps(parse_rules(rule), LOOKS)
    assert (trap.position.column, trap.kind) == (column, kind)
    assert words in trap.problem


def test_sound_idioms_draw_no_warning():
    rule = '(code:p == 2, bucket:p - 1) (color:Red, shape:"star") (code:!q.color) (code:q.color == last, bucket:pc)'
    assert find_traps(parse_rules(rule), LOOKS) == []


def test_every_error_is_shown_with_a_caret(write):
    done = command("lab", "check", write("(color red)\n()\n (pos:t)", "rule.txt"))
    assert done.returncode == 1
    assert done.stdout.splitlines()[:6] == [
        "rule.txt, line 1, column 8: error: Expected ':' or ',', but found 'red'.",
        "  (color red)",
        "         ^",
        "rule.txt, line 3, column 7: error: There is no order 't'. Did you mean 'T'?",
        "   (pos:t)",
        "        ^",
    ]


def test_a_rule_that_allows_no_first_move_is_an_error(write):
    done = command("lab", "check", write("(bucket:p+1)", "rule.txt"))
    assert (done.returncode, "p is empty" in done.stdout, "Errors: 1. Warnings: 0" in done.stdout) == (1, True, True)


def test_the_example_of_a_stalemate_is_small_and_true(write):
    rule = "(code:!last) (code:this.color != last.color, bucket:p + 1)"
    done = command("lab", "check", write(rule, "rule.txt"), "--json")
    example = json.loads(done.stdout)["example"]
    episode = Episode(
        parse_rules(rule), load_boards(write(json.dumps(example["board"]), "board.json")).deal(JavaRandom())
    )
    assert [episode.attempt(*move) for move in example["moves"]] == [0]
    assert (done.returncode, episode.finish, len(episode.board)) == (0, Finish.STALEMATE, 2)


def test_a_rule_is_tried_on_the_boards_of_the_trial_list_that_uses_it(write):
    rule = write("(shape:sun) (shape:moon)", "data/rules/sky/both.txt")
    write("rule_id,min_objects,max_objects,shapes\nsky/both,2,2,sun;moon\n", "data/trial-lists/plan/a.csv")
    found, usual = check_rule(rule), check_rule(rule, pieces=2)
    assert (found.warnings, found.survey.stalemates) == ([], 0)
    assert found.boards.endswith("a.csv, line 2")
    assert (len(usual.warnings), usual.survey.stalemates) == (2, 500)


@pytest.mark.parametrize(
    ("rule", "can_stalemate"),
    [("(pos:L1, code:nothing)", False), ("(color:red)\n(pos:T, shape:[star, circle])", True), ("(pos:[1, 2])", True)],
)
def test_the_rule_game_servers_static_test_goes_by_places_and_literals_alone(rule, can_stalemate):
    assert leaves_pieces_behind(parse_rules(rule), LOOKS) == can_stalemate
