"""The simulator's page in real Chromium, on one real `playbench serve`."""

import csv
import re
from functools import cache
from urllib.parse import urlencode

import psutil
import pytest
from browsing import chromium, look, visiting
from hosting import Server, command
from playwright.sync_api import expect
from support import BRIEF, wait_until

from playbench.playtest.sources import bundled_games

RACE = "/simulator?game=race&bot=default&bot=default"


@pytest.fixture(scope="module")
def server(shared_workshop):
    folder = shared_workshop.folder
    with Server(folder / "log", "--db", folder / "tables.db", "--game", shared_workshop.rules) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def windows(browser, server):
    with visiting(browser, server.url) as visit:
        yield cache(lambda phone: visit("data:,", phone))


@pytest.fixture
def visit(windows, workshop):
    """The tests share a window, as a new one costs more than most of them."""
    pages = []

    def visit(path, phone=False):
        pages.append(windows(phone))
        pages[-1].goto(path)
        return pages[-1]

    yield visit
    for page in pages:
        page.goto("data:,")


def at_move(page, move):
    expect(page.locator("#simulator:not(.is-stale) #counter")).to_contain_text(f"Move {move} of")


def scores(page):
    return page.locator(".seat .score")


@pytest.mark.parametrize("game", sorted(bundled_games()))
def test_every_bundled_game_can_be_watched(visit, game):
    changes = [("set", f"{name}={value}") for name, value in BRIEF.get(game, {}).items()]
    quick = [("bot", "mcts:10")] * (game in ("harbour", "floodwatch"))
    page = visit(f"/simulator?{urlencode([('game', game), *changes, *quick])}")
    at_move(page, 0)
    for move in (1, 2):
        page.keyboard.press(".")
        at_move(page, move)
    expect(page.locator("#centre > *").first).to_be_visible()
    expect(page.locator(".thought.is-latest").first).to_contain_text(re.compile(r"\d+% sure"))
    expect(page.locator("#failure")).to_be_hidden()
    look(page, f"simulator-{game}")
    if game == "golf":  # here, as its process is slow to start
        expect(page.locator(".phase svg")).to_contain_text("power")
        page.locator("#bot-0").select_option("you")
        expect(page.locator("#status")).to_have_text("Your move.")
        box = page.locator("[data-aim] .ring").bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 40, y - 40, steps=3)
        page.mouse.up()
        expect(page.locator(".choice")).to_contain_text(re.compile(r"angle 4[3-6]"))


def test_a_designer_is_led_to_their_game_and_plays_it_through(visit, server):
    assert f"{server.url}/simulator?game=race" in server.log
    page = visit("/")
    page.get_by_role("link", name="Watch bots play Race").click()
    expect(page.locator("#summary")).to_have_text("Walk to the end of the <b>road</b>.")
    expect(page.locator(".seating").last).to_contain_text("Never rest.")
    page.get_by_label("Step forward").click()
    search = page.locator(".thought .values")
    expect(search.locator("tbody th")).to_have_text(["Walk", "Rest"])
    expect(page.locator("#messages")).to_contain_text("Seat 0, step: walk")

    page.locator("#bot-0").select_option("default")
    at_move(page, 0)
    page.get_by_label("Playback speed").select_option("16")
    page.get_by_role("button", name="Start", exact=True).click()
    expect(page.locator("#status")).to_have_text("The game is over. Won by Seat 0.")
    expect(scores(page)).to_have_text(["5", "4"])
    page.get_by_label("Move", exact=True).fill("4")
    page.keyboard.press(",")
    expect(scores(page)).to_have_text(["2", "1"])

    page.wait_for_url(re.compile("move=3"))
    page.reload()
    at_move(page, 3)
    expect(scores(page)).to_have_text(["2", "1"])
    page.locator("#rate").fill("251")
    page.keyboard.press("Enter")
    expect(page.locator("#rate-warning")).to_be_visible()
    at_move(page, 3)


def test_the_console_filters_turns_clears_and_closes_on_a_phone(visit, server, workshop):
    workshop.edit("player.score += STRIDE", r"player.score += STRIDE; self.log('\x1b[31m[bold]<i>stride</i>')")
    page = visit(RACE, phone=True)
    at_move(page, 0)
    page.get_by_label("To the end").click()
    lines = page.locator("#messages li:visible")
    expect(lines.last).to_have_text(re.compile(r"^\d\d:\d\d:\d\d INFO rounds: 9"))
    assert "LOG     [race] \ufffd[31m[bold]<i>stride</i>" in server.log
    assert "DEBUG" not in server.log
    expect(lines.filter(has_text="<i>stride</i>")).to_have_count(9)
    look(page, "simulator-phone", whole=True)
    for wanted, levels in [("debug", {"DEBUG"}), ("trouble", set()), ("info", {"INFO", "LOG", "SUCCESS"})]:
        page.get_by_label("Show", exact=True).select_option(wanted)
        assert set(lines.locator("b").all_inner_texts()) == levels
    page.get_by_role("button", name="Now Mode").click()
    expect(lines.first).to_contain_text("rounds: 9")
    page.get_by_label("Close the console").click()
    expect(lines).to_have_count(0)
    page.get_by_role("button", name="Console", exact=True).click()
    expect(lines.last).to_contain_text("race, seed 1")
    page.get_by_role("button", name="Clear").click()
    expect(lines).to_have_count(0)


def test_saved_rules_are_played_to_the_same_place_and_faults_are_placed(visit, workshop):
    page = visit("/simulator?game=race&bot=you&bot=default")
    for move in (2, 4):
        page.get_by_role("button", name="Walk").click()
        at_move(page, move)
    expect(scores(page)).to_have_text(["2", "2"])

    line = workshop.edit("player.score += STRIDE", "player.score +=")
    expect(page.locator("#failure")).to_contain_text(re.compile(rf"race.py, line {line}.*SyntaxError"))
    workshop.edit("player.score += STRIDE", "player.score += 2 // (3 - self.round)")
    expect(page.locator("#failure")).to_contain_text(re.compile(rf"race.py, line {line}.*ZeroDivisionError"))
    look(page, "simulator-crash")
    workshop.edit("player.score += STRIDE", "player.score += 2 * STRIDE")
    expect(scores(page)).to_have_text(["4", "4"])
    expect(page.locator("#failure")).to_be_hidden()

    for _ in range(2):
        page.get_by_label("Step back").click()
    page.get_by_role("button", name="Rest").click()
    expect(page.locator("#own .score")).to_have_text("2")
    at_move(page, 4)


def test_a_trees_path_is_shown_and_a_persons_play_can_be_trained_on(visit, tmp_path):
    page = visit("/simulator?game=costume&bot=learned&move=1")
    expect(page.locator(".path .leaf")).to_contain_text("Move input closer")
    expect(page.locator("#messages")).to_contain_text("Seat 0 (learned) has done its training")
    page.locator("#bot-0").select_option("you")
    page.get_by_label("Level").select_option("entry")
    expect(page.locator("#centre")).to_contain_text("Entry")
    expect(page.locator("#status")).to_have_text("Your move.")
    page.locator("#centre").click(position={"x": 1, "y": 1})
    page.keyboard.press("ArrowLeft")
    at_move(page, 1)
    page.get_by_role("button", name="Move input closer").click()
    at_move(page, 2)
    look(page, "simulator-you")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the recording").click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    rows = list(csv.DictReader(file.read_text("utf-8-sig").splitlines()))
    assert [(row["can_escape"], row["action"]) for row in rows] == [
        ("false", "move_left"),
        ("false", "move_input_closer"),
    ]
    assert "Learned from 2 moves" in command("train", "costume", file, "--out", tmp_path / "tree.json").stdout


def test_a_seats_eyes_see_neither_a_rivals_card_nor_its_mind(visit):
    page = visit("/simulator?game=kuhn-poker&move=1")
    expect(page.locator(".thought .values")).to_be_visible()
    expect(page.locator(".seat .card.back")).to_have_count(0)
    page.get_by_label("Whose eyes").select_option("1")
    expect(page.locator(".seat .card.back")).to_have_count(1)
    expect(page.locator(".thought .values")).to_have_count(0)
    page.get_by_label("Whose eyes").select_option("spectator")
    expect(page.locator(".seat .card.back")).to_have_count(2)


def test_a_playtest_and_a_report_are_run_and_cancelled(visit, server):
    page = visit(f"{RACE}&set=road=long")
    at_move(page, 0)
    page.get_by_role("tab", name="Playtest").click()
    page.get_by_label("Games").fill("20")
    page.get_by_role("button", name="Run a playtest").click()
    expect(page.locator("#result tbody tr").first).to_contain_text(re.compile(r"0default100.0%.*50.00"))
    look(page, "simulator-playtest")

    page.get_by_label("Minutes").fill("0.01")
    page.get_by_role("button", name="Make a balance report").click()
    expect(page.locator(".finding").first).to_contain_text("problem")
    look(page, "simulator-report")
    with page.expect_popup() as popup:
        page.get_by_role("link", name="Open the report").click()
    expect(popup.value.locator("h1")).to_have_text("race")
    expect(popup.value.locator("body")).not_to_have_css("margin", "8px")  # its own styles are let in

    before = set(psutil.Process(server.process.pid).children(recursive=True))
    page.get_by_label("Games").fill("10000000")
    page.get_by_role("button", name="Run a playtest").click()
    wait_until(lambda: len(set(psutil.Process(server.process.pid).children(recursive=True)) - before) > 1)
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#result")).to_contain_text(re.compile("stopped early|cancelled"))
    wait_until(lambda: set(psutil.Process(server.process.pid).children(recursive=True)) <= before, 10)
