"""The simulator's page in real Chromium, on one real `playbench serve`."""

import csv
import json
import re
import shutil
import subprocess
from contextlib import chdir
from functools import cache
from pathlib import Path
from urllib.parse import urlencode

import openpyxl
import psutil
import pytest
from browsing import check_layout, chromium, visiting
from hosting import Server, command
from playwright.sync_api import expect
from support import BRIEF, need, wait_until

from playbench.games.costume.level import bundled_levels
from playbench.loader.find_game import bundled_games

RACE = "/simulator?game=race&bot=default&bot=default"


@pytest.fixture(scope="module")
def server(shared_project):
    folder = shared_project.folder
    command("new", folder / "town")
    with chdir(folder), Server(folder / "log", "--game", shared_project.rules, "--game", "town.py") as server:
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
def visit(windows, project):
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
    quick = [("bot", "mcts:4:horizon=10")] * (game not in ("golf", "costume", "hidden-rules", "tic-tac-toe"))
    page = visit(f"/simulator?{urlencode([('game', game), *changes, *quick])}")
    at_move(page, 0)
    for move in (1, 2):
        page.keyboard.press(".")
        at_move(page, move)
    expect(page.locator("#centre > *").first).to_be_visible()
    expect(page.locator(".thought.is-latest :is(.why, .path)").first).not_to_be_empty()
    expect(page.locator("#failure")).to_be_hidden()
    check_layout(page, f"simulator-{game}")
    if game == "golf":  # here, as its process is slow to start
        check_golfs_explanation(page)
        page.locator("#bot-0").select_option("you")
        expect(page.locator("#status")).to_have_text("Your move.")
        box = page.locator("[data-aim] .ring").bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 40, y - 40, steps=3)
        page.mouse.up()
        expect(page.locator(".choice")).to_contain_text(re.compile(r"angle 4[3-6]"))


def check_golfs_explanation(page):
    expect(page.locator(".phase .picture")).to_contain_text("power")
    expect(page.locator(".phase figcaption")).to_contain_text(re.compile("played.*-1 a tile left to the cup"))
    page.get_by_label("Holes").fill("1,16")
    page.locator("#seed").fill("2")
    page.locator("#seed").blur()
    at_move(page, 0)
    page.keyboard.press(".")
    at_move(page, 1)
    expected, happened = page.locator(".expectation dd").all_inner_texts()
    assert expected == "The ball opens 1 chest and holes out."
    assert happened == f"{expected} Seat 0 takes 1 on hole 1 (The Threshold)."
    expect(page.locator("[data-recap] text").first).to_contain_text("Hole 1:")
    expect(page.locator("[data-recap] text").first).to_be_visible()

    page.keyboard.press(".")
    at_move(page, 2)
    expected, happened = page.locator(".expectation dd").all_inner_texts()
    assert ("rests" in expected, happened) == (True, "The ball falls into a pit, for a penalty shot.")
    assert int(page.locator(".sureness").inner_text().partition("%")[0]) <= 60  # the bridges are up 40% of the time
    check_layout(page, "simulator-golf-pit")


def console(page):
    """Return the move and the text of each line that is not for debugging."""
    lines = page.locator("#messages li:not([data-level=DEBUG])").all_inner_texts()
    return [(int(move), text) for move, _, _, text in (line.split(maxsplit=3) for line in lines)]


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
    three_moves = [(1, "Seat 0, step: walk"), (2, "Seat 1, step: walk"), (3, "Seat 0, step: walk")]
    assert console(page)[1:] == three_moves

    page.wait_for_url(re.compile("move=3"))
    page.reload()
    at_move(page, 3)
    expect(scores(page)).to_have_text(["2", "1"])
    assert console(page)[1:] == three_moves
    page.get_by_label("Step back").click()
    page.keyboard.press("Space")  # which plays, and does not step back again
    expect(page.locator("#status")).to_have_text("The game is over. Won by Seat 0.")
    page.get_by_label("Move", exact=True).fill("3")
    page.locator("#rate").fill("251")
    page.keyboard.press("Enter")
    expect(page.locator("#rate-warning")).to_be_visible()
    at_move(page, 3)


def test_the_console_filters_turns_clears_and_closes_on_a_phone(visit, server, project):
    project.edit("player.score += STRIDE", r"player.score += STRIDE; self.log('\x1b[31m[bold]<i>stride</i>')")
    page = visit(RACE, phone=True)
    at_move(page, 0)
    page.get_by_label("To the end").click()
    lines = page.locator("#messages li:visible")
    expect(lines.last).to_have_text(re.compile(r"^9 \d\d:\d\d:\d\d INFO rounds: 9"))
    assert "LOG     [race] \ufffd[31m[bold]<i>stride</i>" in server.log
    assert "DEBUG" not in server.log
    expect(lines.filter(has_text="<i>stride</i>")).to_have_count(9)
    check_layout(page, "simulator-phone", whole=True)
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
    page.get_by_role("button", name="Replay").click()
    expect(lines.filter(has_text="Seat 0, step: walk")).to_have_count(1)
    expect(lines.filter(has_text="rounds: 9")).to_have_count(0)

    page.get_by_label("Show", exact=True).select_option("trouble")
    page.goto("/account")
    page.go_back()
    expect(lines.first).to_contain_text("race, seed 1")
    expect(page.get_by_label("Show", exact=True)).to_have_value("all")


def test_saved_rules_are_played_to_the_same_place_and_faults_are_placed(visit, project):
    page = visit("/simulator?game=race&bot=you&bot=default")
    for move in (2, 4):
        page.get_by_role("button", name="Walk").click()
        at_move(page, move)
    expect(scores(page)).to_have_text(["2", "2"])

    line = project.edit("player.score += STRIDE", "player.score +=")
    expect(page.locator("#failure")).to_contain_text(re.compile(rf"race.py, line {line}.*SyntaxError"))
    project.edit("player.score += STRIDE", "player.score += 2 // (3 - self.round)")
    expect(page.locator("#failure")).to_contain_text(re.compile(rf"race.py, line {line}.*ZeroDivisionError"))
    check_layout(page, "simulator-crash")
    project.edit('["walk", "rest"]', '["walk", "rest"] if self.round != 3 else ["rest", "sleep"]')
    expect(page.locator("#toast")).to_contain_text("Your moves after move 2 come back if you undo the edit")
    project.edit("player.score += STRIDE", "player.score += 2 * STRIDE; self.log('has', player.score)")
    expect(scores(page)).to_have_text(["4", "4"])
    expect(page.locator("#failure")).to_be_hidden()
    told = [[(move, f"Seat {1 - move % 2}, step: walk"), (move, f"has {move + move % 2}")] for move in range(1, 5)]
    saved = (4, "Saved: race.py. This is the same game, played again.")
    assert console(page)[1:] == [*(line for lines in told for line in lines), saved]

    for _ in range(2):
        page.get_by_label("Step back").click()
    page.get_by_role("button", name="Rest").click()
    expect(page.locator("#own .score")).to_have_text("2")
    at_move(page, 4)


def test_two_cottages_are_still_built_after_libreoffice_has_saved_their_points(visit, project, tmp_path):
    need(soffice := shutil.which("soffice"), "LibreOffice")
    page = visit("/simulator?game=town&bot=you&bot=default&seed=1")
    expect(page.locator("#own .card", has_text="Cottage")).to_have_count(2)
    for move in (2, 4):
        page.locator("#own").get_by_role("button", name="Cottage").first.click()
        at_move(page, move)
    page.get_by_label("To the start").click()  # the moves that lie ahead are kept too

    book = openpyxl.load_workbook("town.xlsx")
    book["Cards"]["C2"] = 3
    book.save(tmp_path / "town.xlsx")
    aside = Path("town.xlsx").rename("town.bak")
    expect(page.locator("#failure")).to_contain_text("There is no file")
    aside.rename("town.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    save = [soffice, profile, "--headless", "--convert-to", "xlsx", "--outdir", project.folder, tmp_path / "town.xlsx"]
    subprocess.run(save, check=True, capture_output=True, timeout=120)
    expect(page.locator("#simulator:not(.is-stale) #own")).to_contain_text(re.compile(r"Cottage3\s*points"))
    expect(page.locator("#counter")).to_have_text("Move 0 of 3+")
    page.get_by_label("Move", exact=True).fill("3")
    expect(page.locator("#own .score")).to_have_text("6")


def test_a_persons_play_is_kept_and_a_tree_is_trained_on_it_and_watched(visit, project, tmp_path):
    (project.folder / "roads/mine.txt").write_text(bundled_levels()["entry"].read_text().replace("Entry", "My own"))
    page = visit("/simulator?game=costume&bot=learned&move=1", phone=True)
    expect(page.locator(".path .leaf")).to_contain_text("Move input closer")
    expect(page.locator("#messages")).to_contain_text("Seat 0 (learned) has done its training")
    page.locator("#setup-title").click()
    page.locator("#bot-0").select_option("you")
    page.locator("#setup-title").click()
    expect(page.locator("#status")).to_have_text("Your move.")
    activate = page.get_by_role("button", name="Activate").bounding_box()
    choices, transport = (page.locator(name).bounding_box() for name in ("#choices", "#transport"))
    assert activate["y"] + activate["height"] <= min(choices["y"] + choices["height"], transport["y"])
    goals = page.locator(".goals").bounding_box()
    for move, key in enumerate("wwwdddedw", 1):
        page.keyboard.press(key)
        at_move(page, move)
        if move == 1:
            assert page.locator(".goals").bounding_box() == goals
            check_layout(page, "simulator-you")
        if move == 4:
            page.reload()
            at_move(page, 4)

    page.locator("#setup-title").click()
    levels = page.locator("#param-level")
    assert [name for name in levels.locator("option").all_inner_texts() if "." in name] == ["roads/mine.txt"]
    levels.select_option("roads/mine.txt")
    expect(page.locator("#centre")).to_contain_text("My own")
    page.get_by_role("button", name="Move input closer").click()
    page.get_by_role("tab", name="Train").click()
    expect(page.locator("#recordings strong")).to_have_text(["1 move · level=roads/mine.txt", "9 moves · level=basic"])
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").last.click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    actions = [row["action"] for row in csv.DictReader(file.read_text("utf-8-sig").splitlines())]
    assert actions == ["move_input_closer"] * 6 + ["activate"] + ["move_exit_closer"] * 2
    assert "Learned from 9 moves" in command("train", "costume", file).stdout

    link = page.get_by_role("link", name="Download").first.get_attribute("href")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").first.click()
    expect(page.locator("#recordings strong")).to_have_text(["9 moves · level=basic"])
    assert "It may have been deleted.</p>" in page.request.get(link).text()
    page.get_by_role("button", name="Train a tree").click()
    expect(page.locator("#train-results")).to_contain_text("Learned from 9 moves in 1 game.")
    check_layout(page, "simulator-train", whole=True)
    page.get_by_role("button", name="Watch this tree play").click()
    expect(page.locator("#bot-0")).to_have_value("tree:trees/costume-1.json")
    expect(page.locator(".path .leaf")).to_contain_text("Learned from 6 moves")
    page.get_by_label("To the end").click()
    expect(page.locator("#status")).to_contain_text("escaped")  # from a level that it has never seen
    stored = [*project.folder.glob("recordings/costume/*"), *project.folder.glob("trees/*")]
    assert [json.loads(file.read_text())["format"] for file in stored] == [1, 1]


def test_selfplay_learns_the_game_and_shows_what_it_prefers(visit):
    page = visit("/simulator?game=race&bot=selfplay:games=20&bot=default&move=1")
    expect(page.locator(".thought .values")).to_contain_text("Preference", timeout=90_000)
    assert sorted(page.locator(".thought .values tbody th").all_inner_texts()) == ["Rest", "Walk"]


def test_a_seats_eyes_see_neither_a_rivals_card_nor_its_explanation(visit):
    page = visit("/simulator?game=kuhn-poker&move=1")
    expect(page.locator(".thought .values")).to_contain_text("Mean score")
    expect(page.locator(".seat .card.back")).to_have_count(0)
    page.get_by_label("Whose eyes").select_option("1")
    expect(page.locator(".seat .card.back")).to_have_count(1)
    expect(page.locator(".thought .values")).to_have_count(0)
    page.get_by_label("Whose eyes").select_option("spectator")
    expect(page.locator(".seat .card.back")).to_have_count(2)


def test_playtests_and_reports_outlast_a_cut_and_a_reload_and_can_be_cancelled(visit, server):
    page = visit(f"{RACE}&set=road=long")
    at_move(page, 0)
    page.get_by_role("tab", name="Playtest").click()
    page.get_by_label("Games", exact=True).fill("20")
    page.get_by_role("button", name="Run a playtest").click()
    expect(page.get_by_label("Progress")).to_be_visible()
    page.context.set_offline(True)
    expect(page.locator("#pane-playtest .cut-off")).to_be_visible()
    page.context.set_offline(False)
    results = page.locator("#playtest-results > .result")
    expect(results.locator("tbody tr").first).to_contain_text(re.compile(r"0default100.0%.*50.00"))
    check_layout(page, "simulator-playtest")

    page.get_by_label("Minutes").fill("0.01")
    page.get_by_role("button", name="Make a balance report").click()
    expect(results).to_have_count(2)
    page.reload()
    page.get_by_role("tab", name="Playtest").click()
    expect(page.locator(".finding").first).to_contain_text("problem")
    expect(results.first).to_contain_text(re.compile("Balance report of Race 2 players.*road=long"))
    check_layout(page, "simulator-report")
    with page.expect_popup() as popup:
        page.get_by_role("link", name="Open the report").click()
    expect(popup.value.locator("h1")).to_have_text("race")
    expect(popup.value.locator("body")).not_to_have_css("margin", "8px")  # its own styles are let in
    popup.value.close()
    assert "<h1>That link does not work</h1>" in page.request.get("/simulator/reports/expired").text()

    at_move(page, 0)
    before = set(psutil.Process(server.process.pid).children(recursive=True))
    page.get_by_label("Games", exact=True).fill("10000000")
    page.get_by_role("button", name="Run a playtest").click()
    wait_until(lambda: len(set(psutil.Process(server.process.pid).children(recursive=True)) - before) > 1)
    page.get_by_role("button", name="Cancel").click()
    expect(results.first).to_contain_text(re.compile("stopped early|cancelled"))
    wait_until(lambda: set(psutil.Process(server.process.pid).children(recursive=True)) <= before, 10)
    page.locator("#game").select_option("pig")
    expect(results).to_have_count(0)
