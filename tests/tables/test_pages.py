"""Whole games in real Chromium, against `playbench serve`. `SCREENSHOTS=FOLDER` keeps pictures of them."""

import re
import time
from contextlib import suppress

import pytest
from browsing import LAPTOP, PHONE, check_accessibility, check_layout, chromium, visiting
from hosting import GAMES, PASSWORD, Server, npm_edition
from playwright.sync_api import TimeoutError as Overdue
from playwright.sync_api import expect
from support import wait_until

from playbench.server.settings import Settings
from playbench.tables.service import TableService

OPTION, OVER = "#choices:not([aria-busy]) .option", "#dock.over"
SHORT_TIMEOUT_MS = 8000


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    games = [
        word for game in ("no-thanks", "harbour", GAMES / "voyage.py", GAMES / "ambush.py") for word in ("--game", game)
    ]
    with Server(folder / "log", "--db", folder / "db", "--bot-pause", 0, "--no-bundled", *games) as running:
        running.database = str(folder / "db")
        yield running
    assert "Traceback" not in running.log


@pytest.fixture(scope="module")
def browser():
    with chromium() as one:
        yield one


@pytest.fixture
def visit(browser, server):
    with visiting(browser, server.url) as visit:
        yield visit


def give_name(page, name):
    page.get_by_label("Your name").fill(name)
    page.keyboard.press("Enter")


def start_table(page, *others, coach=None, **params):
    page.get_by_label("Players").select_option(str(1 + len(others)))
    for number, other in enumerate(others, 2):
        page.get_by_label(f"Player {number}", exact=True).select_option(other)
    if coach:
        page.get_by_label("Coach").select_option(coach)
    if params:
        page.get_by_text("Change the rules").click()
    for name, value in params.items():
        page.get_by_label(name.replace("_", " ")).fill(str(value))
    page.get_by_role("button", name="Start the table").click()
    give_name(page, "Ann")
    page.wait_for_url("**/tables/*")


def moving(page, timeout=None):
    return page.expect_response(lambda reply: reply.url.endswith("/moves") and reply.ok, timeout=timeout)


def test_two_people_and_a_bot_finish_no_thanks(visit):
    ann = visit("/")
    ann.get_by_role("link", name=re.compile("^No Thanks")).click()
    start_table(ann, "open", "bot:default", highest_card=14)
    bob = visit(ann.get_by_label("The table's link").input_value(), phone=True)
    expect(bob.locator(".notice .banner li")).to_have_text("highest card is 14, not 35")
    check_layout(ann, "waiting")
    bob.get_by_role("button", name="Take a seat").tap()
    give_name(bob, "<i>Bob</i>")
    spectator = visit(ann.url)
    expect(spectator.locator("#prompt")).to_have_text("You are watching. Waiting for Ann…")

    ann.clock.set_fixed_time(time.time())  # so that the two clicks are close together, however busy the machine
    ann.get_by_role("button", name="Take").dblclick(delay=60)
    expect(spectator.locator("#log li:has(.avatar)")).to_have_count(1)
    bob.get_by_role("tab", name="Chat").tap()
    bob.get_by_label("Say something").fill("<img src=x onerror=alert(1)>")
    bob.keyboard.press("Enter")
    expect(ann.locator("#chat")).to_have_text("<i>Bob</i> <img src=x onerror=alert(1)>")
    expect(spectator.locator("#round")).to_have_text("Round 2")
    spectator.close()

    turns = 0
    while not ann.locator(OVER).count():
        if ann.locator(OPTION).count():  # by keyboard
            with moving(ann):
                ann.keyboard.press(str(ann.locator(OPTION).count()))
        elif bob.locator(OPTION).count():
            if (turns := turns + 1) == 2:
                check_layout(ann, "no-thanks"), check_layout(bob, "no-thanks-phone")
            with moving(bob):
                bob.locator(OPTION).nth(0 if turns % 2 else -1).tap()
        ann.wait_for_timeout(30)
    expect(bob.locator(".standings li")).to_have_count(3)
    assert ann.locator(".standings").inner_text() == bob.locator(".standings").inner_text()
    assert ann.locator(".seat .card").count() == 14 - 2 - 9
    expect(bob.locator(".elo")).to_have_text("This game was not rated, as its rules are changed.")
    bob.get_by_role("tab", name="Rules").tap()
    expect(bob.locator("#pane-rules .banner")).to_be_visible()
    check_layout(ann, "over"), check_layout(bob, "over-phone")

    ann.get_by_role("slider", name="Replay").press("Home")
    expect(ann.locator("#round")).to_have_text("Round 1")
    expect(ann.locator(".seat .card")).to_have_count(0)


def test_harbour_is_finished_by_clicking_what_the_coach_marks(visit):
    ann = visit("/games/harbour")
    start_table(ann, "bot:random", coach="default")
    marked, clicks = ann.locator("#dock:has(#choices:not([aria-busy]) .advised)"), 0
    while marked.or_(ann.locator(OVER)).wait_for() or not ann.locator(OVER).count():
        expect(ann.locator("#advice .reason")).to_contain_text(re.compile(r"\d|only option|would play"))
        assert ann.locator("#advice :is(input, button, textarea)").count() == 0
        if clicks == 3:
            check_layout(ann, "harbour")
        with moving(ann):
            ann.locator(".picture .advised").first.click()
        clicks += 1
    assert clicks >= 8
    log = ann.request.get(ann.url.replace("/tables/", "/api/tables/") + "/log").json()
    assert sum(entry.get("seat") == 0 for entry in log) >= clicks


def test_a_coached_game_is_undone_reviewed_and_played_again(visit):
    ann = visit("/games/no-thanks")
    expect(ann.get_by_label("Player 2", exact=True).locator("> option")).to_have_text(
        ["Me", "A friend, by link", "Easy bot", "Medium bot", "Hard bot", "More…"]
    )
    ann.get_by_label("Player 2", exact=True).select_option(label="More…")
    expect(ann.locator("#seat-1 optgroup")).not_to_have_attribute("hidden", "")
    expect(ann.locator("#seat-1")).to_have_value("bot:medium")
    ann.keyboard.press("Escape")
    expect(ann.locator("#learned")).to_contain_text("use a bot that has learned this game")
    check_layout(ann, "new-table")
    start_table(ann, "bot:default", "bot:default", coach="hard", highest_card=15)
    expect(ann.locator("#advice .weighed")).to_have_text([re.compile(r"^(Take|Refuse) \d+%$")] * 2)
    check_layout(ann, "coach")
    ann.set_viewport_size(PHONE["viewport"])
    check_layout(ann, "coach-phone")
    ann.get_by_label("Coach", exact=True).select_option("")
    with moving(ann):
        ann.get_by_role("button", name="Take").click()
    ann.get_by_role("button", name="Undo").click()
    expect(ann.locator("#log")).to_contain_text("back a move")
    expect(ann.locator("#own .card")).to_have_count(0)
    while ann.locator(OPTION).or_(ann.locator(OVER)).first.wait_for() or not ann.locator(OVER).count():
        with moving(ann):
            ann.locator(OPTION).first.click()

    check_layout(ann, "result-phone")
    ann.get_by_role("button", name="Review").click()
    expect(ann.locator(".review polyline")).to_have_count(3)
    expect(ann.locator(".review [role=status]")).to_have_count(0)
    check_layout(ann, "review-phone"), check_accessibility(ann)
    ann.set_viewport_size(LAPTOP["viewport"])
    check_layout(ann, "review")
    ann.get_by_role("button", name="Close").click()
    with ann.expect_navigation():
        ann.get_by_role("button", name="Rematch").click()
    expect(ann.locator("#round")).to_have_text("Round 1")
    ann.goto("/history")
    expect(ann.locator(".listings time")).to_have_count(1)
    expect(ann.locator(".listings")).to_contain_text("Changed rules: highest card 15")
    ann.set_viewport_size(PHONE["viewport"])
    check_layout(ann, "history")
    facts = ann.locator(".listings small:not(.names)")
    assert facts.evaluate_all("(lines) => lines.map((line) => line.scrollWidth > line.clientWidth)") == [False, False]


def test_a_game_that_the_server_has_never_seen_is_played_by_its_pieces_and_outlives_a_restart(visit, server):
    ann = visit("/games/voyage")
    start_table(ann, "bot:random")
    for number in (1, 2):
        expect(ann.locator("#round")).to_have_text(f"Round {number}")
        expect(ann.locator("#rivals .card:not(.back)")).to_have_count(0)
        expect(ann.locator("#rivals").get_by_label("a hidden card: deck")).to_have_count(4 - number)
        check_layout(ann, "voyage")
        for decision, piece in [("hire", "#own .card"), ("sail", ".space"), ("buy", "[data-kind=market] .card")]:
            ann.locator(f"#dock:has-text('{decision}') #choices:not([aria-busy])").wait_for(state="attached")
            expect(ann.locator("[data-kind=many] .card.playable")).to_have_count(0)  # the roster's are only alike
            with moving(ann):
                ann.locator(f"{piece}.playable").last.click()
        expect(ann.get_by_label("angle, as a number")).to_have_value("45" if number == 1 else "72.5")
        ann.get_by_label("angle, as a number").fill("72.5")
        if number == 1:
            server.kill()
            expect(ann.locator("#banner")).to_contain_text("connection is lost")
            server.start()
            expect(ann.locator("#banner")).to_be_hidden()
        ann.keyboard.press("Enter")
    ann.locator(OVER).wait_for()
    expect(ann.locator("#log li", has_text="aimed angle 72.5")).to_have_count(2)
    expect(ann.locator("#log li:has(.seat-0)", has_text="bought <b>Rum</b>")).to_have_count(2)
    assert [ann.locator(piece).count() for piece in (".die", ".track li", ".space", ".pawn")] == [2, 8, 9, 2]


def test_several_are_picked_from_their_source_and_a_reaction_names_nobody(visit):
    start_table(ann := visit("/games/ambush"), "open")
    bob = visit(ann.get_by_label("The table's link").input_value(), phone=True)
    bob.get_by_role("button", name="Take a seat").tap()
    give_name(bob, "Bob")
    expect(ann.locator("#prompt")).to_have_text("Your turn · Pack your bagPick 1 to 3.")
    expect(ann.locator(".playable")).to_have_text(["a", "b", "a", "c"])
    ann.locator(".playable").first.click()
    expect(ann.locator(".picks")).to_have_text("So far: a Pick up to 2 more.")
    expect(ann.locator("[data-place='table.gear'] .picked")).to_have_text(["a"])
    expect(ann.locator(".playable")).to_have_text(["b", "a", "c"])
    check_layout(ann, "several")
    ann.get_by_role("button", name="Done").click()
    for name in "c", "Done":
        with moving(bob):
            bob.locator(OPTION, has_text=name).first.click()
    expect(ann.locator("#prompt")).to_have_text("Waiting for reactions…")
    expect(bob.locator(".card.playable")).to_have_text("Shield")
    bob.get_by_role("button", name="Pass").tap()
    expect(bob.locator(OPTION)).to_have_text([re.compile("Left"), re.compile("Right")])


def test_notes_outlast_a_reload_the_form_outlasts_back_and_a_closed_table_says_so(visit):
    ann = visit("/games/no-thanks")
    start_table(ann, "open", "open", "open", "open")
    table = ann.url
    ann.go_back()
    expect(ann.get_by_label("Players")).to_have_value("5")
    expect(ann.locator("#seat-choices > *")).to_have_count(5)

    ann.goto(table)
    ann.get_by_role("tab", name="Notes").click()
    ann.get_by_label("Your notes").fill("Bob never takes.")
    ann.reload()
    wait_until(lambda: ann.request.get(table.replace("/tables/", "/api/tables/") + "/notes").json()["text"])
    ann.get_by_role("tab", name="Notes").click()
    expect(ann.get_by_label("Your notes")).to_have_value("Bob never takes.")

    ann.set_viewport_size(PHONE["viewport"])
    expect(ann.get_by_role("link", name="Playbench")).to_be_visible()
    ann.request.post(table.replace("/tables/", "/api/tables/") + "/leave", headers={"X-Playbench-Page": "1"})
    expect(ann.locator("#prompt")).to_have_text("This table has been closed.")
    expect(ann.locator(".seat, #choices *")).to_have_count(0)


def drag(page, card, place):
    """Hovering waits until the viewer's animation has brought each to rest."""
    place.wait_for(timeout=SHORT_TIMEOUT_MS)
    card.hover(timeout=SHORT_TIMEOUT_MS)
    box = place.bounding_box(timeout=SHORT_TIMEOUT_MS)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=4)
    page.mouse.up()


def test_take6_is_played_to_its_end_in_its_own_viewer(visit, server):
    with TableService(server.database, Settings()) as service:
        service.library.add(*npm_edition("take6"))
    ann = visit("/games/take6")
    start_table(ann, "bot:engine", "bot:engine", points=1, handSize=3)
    ann.locator(".viewer:not(.loading)").wait_for()
    frame = ann.frame_locator(".viewer")
    assert frame.locator("body").evaluate("window.origin") == "null"
    api, moves, tries = ann.url.replace("/tables/", "/api/tables/"), 0, 0
    while (view := ann.request.get(api).json())["status"] == "active":
        if view["decision"]:
            me = view["position"]["state"]["players"][0]
            number = (me.get("faceDownCard") or me["hand"][-1])["number"]
            card = frame.locator(".card").filter(has_text=re.compile(rf"^\s*{number}\s*$"))
            assert (tries := tries + 1) < 40
            with suppress(Overdue):  # the viewer ignores a drag that begins between two of its animations
                with moving(ann, SHORT_TIMEOUT_MS):
                    drag(ann, card, frame.locator(".placeholder.enabled").first)
                if (moves := moves + 1) == 2:
                    check_layout(ann, "take6")
        ann.wait_for_timeout(50)
    expect(ann.locator(".standings li")).to_have_count(3)
    assert moves >= 2


def test_an_account_is_made_and_signed_in_to(visit):
    first = visit("/account")
    form = first.locator("form", has_text="Make an account")
    form.get_by_label("Name").fill("Dee")
    form.get_by_label("Password").fill(PASSWORD)
    form.get_by_role("button").click()
    expect(first.locator("#who")).to_have_text("Dee")
    assert first.evaluate("document.cookie") == ""

    second = visit("/account", phone=True)
    form = second.locator("form", has_text="Sign in")
    form.get_by_label("Name").fill("dee")
    for password, shown, words in [("not the one", ".error:visible", "is wrong"), (PASSWORD, "#who", "Dee")]:
        form.get_by_label("Password").fill(password)
        form.get_by_role("button").click()
        expect(second.locator(shown)).to_contain_text(words)
    check_layout(second, "lobby-phone")
