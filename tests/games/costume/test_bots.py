"""The costume puzzle's bots, and what its bundled levels demand of them."""

import copy
import json
import random
import shlex
from pathlib import Path

import pytest
from commanding import command
from support import ROOT, played

import playbench
from playbench.games.costume import bots
from playbench.games.costume.level import bundled_levels
from playbench.games.costume.rules import ACTIONS

LEVELS = list(bundled_levels())
LEVERS_AND_COMPUTERS = ["basic", "multi-input-basic", "entry", "terminal", "wardrobe", "either-way", "inner-doors"]
STATE = ("at", "costume", "objects", "is_carrying", "clone", "switched", "ticking")


@pytest.fixture
def level(write):
    """A level's file, from lines that are parted by bars."""
    return lambda lines: write(lines.replace("|", "\n"), "level.txt")


def opening(level):
    return playbench.start("costume", params={"level": level})._state.game


def after(game, *actions):
    duplicate = copy.copy(game)
    duplicate.objects, duplicate.ticking = game.objects.copy(), game.ticking.copy()
    for action in actions:
        duplicate.perform(action)
    return duplicate


def min_moves(level, allows=lambda game: True):
    """By trying every action everywhere, with neither the solver nor `situation`. None if there is no way out."""
    games, seen, moves = [opening(level)], set(), 0
    while games and not any(game.is_won() for game in games):
        reached = (after(game, action) for game in games for action in ACTIONS)
        states = {repr([getattr(game, name) for name in STATE]): game for game in reached if allows(game)}
        games = [game for state, game in states.items() if state not in seen]
        seen |= states.keys()
        moves += 1
    return moves if games else None


@pytest.mark.parametrize("name", LEVELS)
def test_the_solver_finishes_every_level_and_is_never_beaten(name):
    solved, by_tree = (played("costume", bots=bot, params={"level": name}) for bot in ("solver", "tree"))
    assert solved.is_won()
    assert solved.round <= by_tree.round


@pytest.mark.parametrize("name", ["basic", "multi-input-basic", "entry", "terminal", "airlift", "double", "relay"])
def test_the_solver_is_shortest(name):
    assert played("costume", bots="solver", params={"level": name}).round == min_moves(name)


def test_the_brute_force_counts_as_a_person_would():
    assert min_moves("basic") == 3 + 3 + 1 + 2  # up, across, the lever, and out


def test_an_unsolvable_level_is_not_confused_with_a_search_that_gave_up(level):
    sealed = level("@.#aE|a: lever|E: exit a")
    hopeless = command("run", "costume", "--games", 1, "--bots", "solver", "--set", f"level={sealed}")
    cut_short = command("run", "costume", "--games", 1, "--bots", "solver:limit=5")
    assert (hopeless.returncode, cut_short.returncode) == (1, 1)
    outputs = [(done.stdout + done.stderr).lower() for done in (hopeless, cut_short)]
    assert [("no plan exists" in text, "over its limit" in text) for text in outputs] == [(True, False), (False, True)]


@pytest.mark.parametrize(
    ("name", "never"),
    [
        ("terminal", lambda game: game.costume == "usb"),
        ("wardrobe", lambda game: game.costume == "bird"),
        ("inner-doors", lambda game: game.layout.tiles[game.at] == "B"),
        ("cracks", lambda game: game.layout.tiles[game.at] == "%"),
        ("chasm", lambda game: game.layout.tiles[game.at] == "~"),
        ("heavy-lifting", lambda game: game.is_carrying),
        ("double", lambda game: game.clone is not None),
        ("checkpoint", lambda game: game.costume == "none"),
        ("alarm", lambda game: game.costume == "bird"),
        ("airlift", lambda game: game.is_carrying and game.costume == "bird"),
        ("relay", lambda game: game.clone == game.layout.inputs["a"].square),
        ("dress-rehearsal", lambda game: game.is_carrying),
        ("dress-rehearsal", lambda game: game.clone is not None),
    ],
)
def test_a_level_needs_its_mechanic(name, never):
    def allows(game):
        idle_clone = game.clone is not None and game.layout.kind_at(game.clone) != "plate"  # only slows the search
        return not never(game) and not idle_clone

    assert min_moves(name, allows) is None


@pytest.mark.parametrize("bot", ["tree", "learned"])
@pytest.mark.parametrize("name", LEVERS_AND_COMPUTERS)
def test_the_trees_finish_the_lever_and_computer_levels(name, bot):
    assert played("costume", bots=bot, params={"level": name, "max_moves": 40}).is_won()


@pytest.mark.parametrize("name", sorted({*LEVELS} - {*LEVERS_AND_COMPUTERS, "alarm", "relay"}))
def test_the_written_tree_finishes_the_others_that_need_no_foresight(name):
    game = played("costume", bots="tree", params={"level": name, "max_moves": 40})
    assert (game.is_won(), game.falls) == (True, 0)


@pytest.mark.parametrize(
    ("lines", "moves", "switched"),
    [
        ("@#aE|.#.#|...#|a: lever|E: exit a", 8, "a"),
        ("b@..aE|a: lever|b: lever|E: exit a", 5, "a"),
        ("a@AbE|a: lever|b: lever|A: door a|E: exit b", 7, "ab"),
        ("a@A.E|a: lever|A: door a|E: exit a", 6, "a"),
        ("@AaE|.#.#|bB.#|a: lever|b: lever|A: door a|B: door b|E: exit a", 9, "ab"),
        ("b.a@E|a: alarm|b: lever|E: exit a AND b|start: bird", 9, "b"),
        ("b.a@E|a: computer T1|b: lever|E: exit a OR b|costumes: 1", 8, "b"),
    ],
    ids=["wall", "useless input", "inner door", "open exit", "key behind its door", "timer last", "costume lacking"],
)
def test_the_tree_wastes_no_move(level, lines, moves, switched):
    game = played("costume", bots="tree", params={"level": level(lines)})
    assert (game.is_won(), game.round, game.switched) == (True, moves, switched)


@pytest.mark.parametrize(("bot", "ground"), [("tree", "%~###..."), ("learned", "#####...")])
def test_the_trees_finish_any_level_of_levers_and_computers_that_can_be_finished(level, bot, ground):
    generator, solvable = random.Random(1), 0
    for _ in range(40):
        tiles = generator.sample("@abcABE" + ground, 15)
        links = [
            generator.choice([" AND ", " OR "]).join(generator.sample("abc", generator.randint(1, 2))) for _ in "ABE"
        ]
        lines = ["".join(tiles[start : start + 5]) for start in (0, 5, 10)]
        lines += ["costumes: 2", "a: lever", "b: computer T1", "c: computer T2"]
        name = level("|".join([*lines, f"A: door {links[0]}", f"B: door {links[1]}", f"E: exit {links[2]}"]))
        has_way_out = min_moves(name, lambda game: game.clone is None) is not None
        assert played("costume", bots=bot, params={"level": name, "max_moves": 60}).is_won() == has_way_out, lines
        solvable += has_way_out
    assert 5 <= solvable <= 35


def test_the_tree_goes_back_to_a_timer_that_ran_out(level):
    match = playbench.start("costume", params={"level": level("@a.E|a: alarm|E: exit a|start: bird")})
    for action in ["move_right", "activate", "move_right", "stop", "stop"]:
        match.answer(0, action)
    advised = []
    while not match.is_over:
        advised.append(match.suggest(0, "tree").choice)
        match.answer(0, advised[-1])
    assert advised == ["move_left", "activate", "move_right", "move_right"]


QUESTIONS = [
    *("can_escape", "near_exit", "near_input", "input_active", "input_relevant", "requires_object"),
    *("requires_costume", "wearing_costume", "has_object", "near_object", "all_inputs_active"),
]


@pytest.mark.parametrize(
    ("actions", "yeses"),
    [
        ("", "input_relevant requires_object requires_costume"),
        ("next_costume move_right", "input_relevant requires_object requires_costume wearing_costume near_object"),
        ("next_costume move_right pick_up", "input_relevant requires_object wearing_costume has_object"),
        (
            "next_costume move_right pick_up move_right",
            "near_exit near_input input_active input_relevant requires_object wearing_costume has_object "
            "all_inputs_active",
        ),
        ("next_costume move_right pick_up move_right drop", "can_escape near_exit wearing_costume all_inputs_active"),
    ],
)
def test_the_questions(level, actions, yeses):
    game = after(opening(level("@*aE|a: plate|E: exit a|start: bird")), *actions.split())
    assert [name for name in QUESTIONS if getattr(bots, name)(game, game.players[0])] == yeses.split()


def test_goal_actions_stop_short_of_an_abyss_a_shut_door_or_no_target(level):
    game = opening(level("a~@E|a: lever|E: exit a"))
    goals = (bots.move_input_closer, bots.move_exit_closer, bots.move_obj_closer)
    assert [goal(game, game.players[0]).choice for goal in goals] == ["stop"] * 3
    assert bots.move_input_closer(after(game, "next_costume"), game.players[0]).choice == "move_left"


@pytest.mark.parametrize(("row", "move"), [(".##aE|...##", "move_up"), (".#.aE|...##", "move_down")])
def test_a_step_goes_the_shortest_way_and_of_two_such_the_nearer_by_taxicab(level, row, move):
    game = opening(level(f"....#|@##.#|{row}|a: lever|E: exit a"))
    assert bots.move_input_closer(game, game.players[0]).choice == move


def test_the_tree_bot_plays_a_file_of_ones_own(write):
    mine = write('"move_up"', "mine.json")
    game = played("costume", bots=f"tree:{mine}", params={"max_moves": 20})
    assert (game.layout.place(game.at), game.switched) == ((1, 1), "")


def test_greedy_follows_the_evaluation_out():
    assert played("costume", bots="greedy", params={"level": "wardrobe", "max_moves": 200}).is_won()


def test_the_manuals_command_gives_the_learned_tree(write):
    manual = (ROOT / "docs" / "games/costume.md").read_text(encoding="utf-8")
    [line] = [line for line in manual.splitlines() if line.startswith("playbench train")]
    done = command(*shlex.split(line)[1:])
    assert done.returncode == 0, done.stderr
    shipped = Path(bots.__file__).with_name("learned.json")
    assert json.loads(Path("learned.json").read_bytes())["tree"] == json.loads(shipped.read_bytes())["tree"]
