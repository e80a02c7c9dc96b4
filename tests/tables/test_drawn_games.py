"""Each bundled game, and the manual's, played by hand at a live table in real Chromium."""

import csv
import json
import re
from functools import cache
from pathlib import Path

import pytest
from browsing import LAPTOP, PHONE, check_accessibility, check_table, chromium, visiting
from hosting import GAMES, Person, Server, command
from playwright.sync_api import Locator, expect
from support import ROOT

from playbench.loader.find_game import bundled_games

FROM_PAGE = {"X-Playbench-Page": "1"}
READY, OVER = "#dock.yours #choices:not([aria-busy])", "#dock.over"
WATCH = """() => {
  window.played = [];
  const animate = Element.prototype.animate;
  Element.prototype.animate = function (...how) {
    const animation = animate.apply(this, how);
    const { name, from, to } = (this.dataset.name || !this.ownerSVGElement ? this : this.firstElementChild).dataset;
    const flight = from && [this.firstChild.ariaLabel, from, to];
    const entry = { name, flight, frames: how[0], logged: document.querySelectorAll("#log .avatar").length };
    played.push(entry);
    animation.finished.then(() => (entry.wasShownToItsEnd = this.isConnected));
    return animation;
  };
}"""
HOLD_FORCED_MOVES = """() => {
  const wait = setTimeout;
  window.setTimeout = (act, ...rest) => act.name === "move" || wait(act, ...rest);
}"""
"""So that a test which clicks every move does not race the page for those that are forced."""
SINGLE_CLICKS = """() => void Object.defineProperty(UIEvent.prototype, "detail", { get: () => 1 })"""
"""So that two quick taps on one spot are two moves. The page ignores the second half of a double click."""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    manual = (ROOT / "docs" / "design/physics.md").read_text(encoding="utf-8")
    (folder / "curling.py").write_text(re.search(r'title="curling.py"\n(.*?)```', manual, re.DOTALL)[1])
    own = folder / "curling.py", GAMES / "melds.py", GAMES / "fair.py", GAMES / "hoard.py"
    games = [word for game in own for word in ("--game", game)]
    with Server(folder / "log", "--db", folder / "db", "--bot-pause", 0, *games) as running:
        yield running
    assert "Traceback" not in running.log


@pytest.fixture(scope="module")
def browser():
    with chromium() as one:
        yield one


@pytest.fixture(scope="module")
def windows(browser, server):
    """The tests share a laptop's window and a phone's, as a new one costs more than most of them."""
    with visiting(browser, server.url) as visit:
        yield cache(lambda phone: visit("/static/icon.svg", phone))


@pytest.fixture
def sit(windows):
    """A function that seats someone new at a table with random bots, by default as few as the game allows."""
    pages = []

    def sit(game, phone=False, motion=False, players=None, **params):
        pages.append(page := windows(phone))
        page.context.clear_cookies()
        page.request.post("/api/guests", data={"name": "Ann"}, headers=FROM_PAGE)
        [count] = [min(one["seats"]) for one in page.request.get("/api/games").json() if one["game"] == game]
        plan = {"game": game, "seats": ["me", *["bot:random"] * ((players or count) - 1)], "params": params, "seed": 1}
        table = page.request.post("/api/tables", data=plan, headers=FROM_PAGE, timeout=0).json()["id"]
        page.emulate_media(reduced_motion="no-preference" if motion else "reduce")
        page.goto(f"/tables/{table}")
        page.locator(f"{READY}, {OVER}").wait_for(state="attached")
        page.evaluate(WATCH)
        return page

    yield sit
    for page in pages:
        page.goto("/static/icon.svg")


def sent(page, act):
    """Return the choice that the page sends when this is done to it, and the server takes."""
    with page.expect_response("**/moves") as reply:
        act()
    assert reply.value.ok, reply.value.text()
    return reply.value.request.post_data_json["choice"]


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def hold(page, start, *ends):
    page.mouse.move(*start)
    page.mouse.down()
    for end in ends:
        page.mouse.move(*end)


def on_ice(page, x, y):
    """Return where a point of the curling sheet is on the screen."""
    box = page.locator(".picture svg").bounding_box()
    return box["x"] + x * box["width"] / 500, box["y"] + y * box["height"] / 200


CARD_GAMES = {"deck-builder": {"turn_limit": 2}, "hearts": {"first_pass": "left"}, "stowaway": {"tokens": 1}}
"""Those that are played to the end, with what cuts them short."""


@pytest.mark.parametrize("game", sorted(set(bundled_games()) - set(CARD_GAMES)))
def test_every_other_bundled_game_is_played_through_its_page(sit, game):
    page, moves = sit(game), 0
    while moves < 2 and not page.locator(OVER).count():
        if page.locator(".aiming").count():
            x, y = middle(page.locator(".ring"))
            hold(page, (x, y), (x + 40, y - 10))
            sent(page, page.mouse.up)
        else:
            if page.locator(".picking").count():
                page.locator(".pickable").first.click()
            shapes = page.locator(".picture .playable:visible")
            sent(page, (shapes if shapes.count() else page.locator(".option")).last.click)
        moves += 1
        page.locator(f"{READY}, {OVER}").wait_for(state="attached")
    expect(page.locator("#log li:has(.avatar.seat-0)").first).to_contain_text("You ")
    assert page.evaluate("played") == [], "motion was not wanted"
    check_table(page, f"table-{game}")
    page.set_viewport_size(PHONE["viewport"])
    try:
        check_table(page, f"table-{game}-phone")
    finally:
        page.set_viewport_size(LAPTOP["viewport"])


def take_a_turn(page, press):
    """Answer with the last cards on offer, or else with the first button. Return whether cards did it."""
    cards, done = page.locator(".card.playable"), page.locator(".confirm")
    if not cards.count():
        sent(page, lambda: press(page.locator(".option").first))
        return False
    with page.expect_response(lambda reply: reply.url.endswith("/moves") and reply.ok):
        press(cards.last)
        while done.count() and done.is_disabled():
            press(cards.last)
        for button in done.or_(page.locator("dialog[open] .option")).all():
            press(button)
    return True


@pytest.mark.parametrize("phone", [False, True], ids=["laptop", "phone"])
@pytest.mark.parametrize("game", CARD_GAMES)
def test_a_card_game_for_four_is_played_to_its_end_by_clicking_cards(sit, game, phone):
    page, by_cards = sit(game, phone, players=4, **CARD_GAMES[game]), []
    page.evaluate(SINGLE_CLICKS)
    page.evaluate(HOLD_FORCED_MOVES)
    while page.locator(f"{READY}, {OVER}").wait_for(state="attached") or not page.locator(OVER).count():
        if len(by_cards) in (0, 9):
            check_table(page, f"table-{game}-{phone}-{len(by_cards)}")
        if not by_cards and game == ("hearts" if phone else "deck-builder"):
            check_accessibility(page)
        by_cards.append(take_a_turn(page, Locator.tap if phone else Locator.click))
    assert sum(by_cards) >= {"deck-builder": 2, "hearts": 14, "stowaway": 1}[game]
    expect(page.locator(".standings li")).to_have_count(4)
    check_table(page, f"table-{game}-{phone}-over")
    if game == "deck-builder":
        expect(page.locator(".supply .pile")).to_have_count(17)
        expect(page.locator("figcaption", has_text="turns")).to_have_count(0)  # which is bookkeeping
        first = page.locator("#log li:has(.avatar.seat-0)").first
        expect(first).to_contain_text(re.compile(r"You played \d Penny and bought [\w ]+\.$"))
    if game == "stowaway" and phone:
        check_accessibility(page)


def test_a_designers_own_deck_builder_looks_like_one_and_its_lone_done_passes_by_itself(sit):
    page = sit("fair", motion=True)
    expect(page.locator("#prompt")).to_contain_text("Buy a card")
    expect(page.locator("#own .playable")).to_have_count(0)  # though a Copper is on offer, and in the hand
    supply = page.locator(".supply .card")
    assert [text.split() for text in supply.all_inner_texts()] == [  # with no resolver, and not the unusual Worth
        ["Copper", "1", "coin", "0", "money"],
        ["Gold", "3", "coins", "4", "money"],
        ["Smithy", "Draw", "three", "cards.", "9", "action"],
    ]
    expect(page.locator(".supply img")).to_have_js_property("naturalWidth", 40)  # Gold's is outside the folder
    supply.last.click()
    expect(page.get_by_role("dialog")).to_contain_text("Draw three cards.")
    assert page.locator("dialog .card").bounding_box()["width"] > 1.5 * supply.last.bounding_box()["width"]
    page.keyboard.press("Escape")

    colour = supply.nth(1).locator("strong").evaluate("name => getComputedStyle(name).backgroundColor")
    assert sent(page, supply.nth(1).click)["name"] == "Gold"
    expect(page.locator("#log li").last).to_have_text("AYou played Smithy and 4 Copper, and bought Gold.")
    expect(page.locator("#own .wordy strong").first).to_have_css("background-color", colour)
    flights = [
        (one["flight"][0].split(",")[0], *one["flight"][1:]) for one in page.evaluate("played") if one.get("flight")
    ]
    assert ("Gold", "table.supply.Gold", "seat 0.deck.draw_pile.discards") in flights

    hand = page.locator("#own .holding .card")
    expect(page.locator("#prompt")).to_contain_text("Pick the first.")
    for at in (0, 2, 0, 0, 1):  # the first is taken back, and comes second
        hand.nth(at).click()
    assert [card.get_attribute("data-order") for card in hand.all()] == ["2", "3", "1"]
    page.get_by_role("button", name="Done").click()
    expect(page.locator("#log")).to_contain_text("chose Smithy, Copper and Gold as order")


def test_a_forced_move_against_people_takes_a_persons_time_and_waits_for_one_who_is_away(browser, server):
    with visiting(browser, server.url) as visit:
        page = visit("/static/icon.svg")
        page.request.post("/api/guests", data={"name": "Ann"}, headers=FROM_PAGE)
        plan = {"game": "fair", "seats": ["me", "open"]}
        table = "/tables/" + page.request.post("/api/tables", data=plan, headers=FROM_PAGE).json()["id"]
        (bob := Person(server.url, "Bob")).post(f"{table}/join")
        page.clock.install(time=0), page.clock.pause_at(1000)
        page.goto(table)
        page.locator(READY).wait_for()
        page.clock.set_system_time(1060)
        page.clock.run_for(10_000)
        page.mouse.move(5, 5)
        page.clock.run_for(990)
        assert (page.locator(READY).count(), bob.get(table)["step"]) == (1, 0)
        assert sent(page, lambda: page.clock.run_for(3020)) == "done"


def move(seat, decision, choice, label=None):
    return {"seat": seat, "decision": decision, "choice": choice, "text": f"Seat {seat}, {decision}: {label or choice}"}


def test_the_log_tells_each_thing_once_however_the_rules_put_it(sit):
    wren = {"name": "Wren", "kind": "bird"}
    logs = [
        [
            move(0, "keep", wren, "name Wren, kind bird"),
            move(1, "keep", "Mule"),
            "Played (Seat 0): name Wren, kind bird",
        ],
        [move(0, "discard", ["iris", 2], "(iris, 2)"), "Discarded (Seat 0): (iris, 2)"],
        [move(0, "turn", ["take", ["red", "blue"]], "(take, (red, blue))"), move(0, "trumps", "spades")],
        [move(0, "trash", ["Rat", "Rat"], "Rat, Rat"), "Trashed (Seat 0): Rat", "Trashed (Seat 0): Rat"],
        [move(0, "risk", "roll"), "Seat 0 rolls 4", move(0, "risk", "roll"), "Rolled: 6", move(0, "risk", "hold")],
        ["Shown (Seat 0): Ace", move(0, "play", "Ace"), "Played (Seat 0): Ace"],
        [move(0, "block", None, "Pass"), "It rains", "It rains"],
    ]
    told = sit("melds").evaluate(
        """async (logs) => {
          const { Turns } = await import("/static/table/turns.js");
          return logs.map((log) => {
            const turns = new Turns();
            log.forEach((entry) => turns.add({ round: 1, step: 1, ...(entry.text ? entry : { text: entry }) }));
            return turns.all.map((turn) => turns.wordsOf(turn));
          });
        }""",
        logs,
    )
    assert told == [
        ["kept Wren.", "kept Mule."],
        ["discarded iris 2."],
        ["took red and blue, and chose spades as trumps."],
        ["trashed 2 Rat."],
        ["rolled 4 and 6, and held."],
        ["played Ace."],
        ["did not block.", "It rains (2 times)"],
    ]


def test_a_long_hand_has_the_whole_width_the_piles_match_and_a_card_says_each_thing_once(sit, server):
    page = sit("hoard")
    check_table(page, "table-hoard")
    hand, seat = (page.locator(part).bounding_box() for part in ("#own .holding .cards", "#own .seat"))
    assert hand["width"] > 0.65 * seat["width"]
    expect(page.locator(".rival .facts .thing")).to_have_css("font-size", "19px")
    back, discard = (card.bounding_box() for card in page.locator("#centre .pile .card").all())
    assert (back["width"], back["height"]) == pytest.approx((discard["width"], discard["height"]), abs=1)
    expect(page.locator("#centre .captions > *")).to_have_text(["deck", "discards"])
    expect(page.locator("#centre .details > *")).to_have_text(["2 damage"])  # which is not the 12 of its text
    assert "hoard (2 players): the levels have no learned bot" in server.log


def test_a_meld_is_chosen_by_its_cards_in_a_sorted_hand(sit):
    page = sit("melds", phone=True)
    hand = page.locator("#own .card")

    def ranks(kind):
        return [int(text.split()[0]) for text in page.locator(f"#own .card{kind}").all_inner_texts()]

    expect(page.locator("#prompt")).to_contain_text("Lay down a meld? (clubs)")
    assert page.locator(".supply .card").inner_text().split() == ["Dog", "2"]
    assert (ranks(""), ranks(".playable")) == ([2, 3, 4, 5, 9], [2, 3, 4, 5])
    for at in (3, 3, 0, 1, 2):  # the five is taken back
        hand.nth(at).click()
    assert (ranks(".picked"), ranks(".playable"), page.locator(".option:enabled").count()) == ([2, 3, 4], [5], 3)
    check_table(page, "table-melds")
    assert [card["rank"] for card in sent(page, hand.nth(3).click)] == [2, 3, 4, 5]
    expect(page.locator("#own .picked")).to_have_count(0)


def test_a_drag_aims_and_the_sliders_keep_in_step(sit):
    page = sit("curling")
    angle, power = (page.get_by_label(f"{name}, as a number") for name in ("angle", "power"))
    expect(page.locator(".how")).to_have_text("Drag from the ring, and let go.")
    page.locator(".picture").evaluate("picture => picture.classList.add('moving')")
    assert (page.locator(".ring").is_visible(), page.locator(".how").is_visible()) == (False, False)
    page.locator(".picture").evaluate("picture => picture.classList.remove('moving')")
    hold(page, on_ice(page, 40, 100), on_ice(page, 300, 20))
    assert (angle.input_value(), power.input_value()) == ("15", "1")
    page.keyboard.press("Escape")
    page.mouse.up()
    hold(page, on_ice(page, 40, 100), on_ice(page, 100, 100), on_ice(page, 41, 100))
    page.mouse.up()

    angle.fill("0"), power.fill("0.5")
    assert page.locator(".arrow").evaluate("arrow => arrow.getBBox().x + arrow.getBBox().width") == pytest.approx(75)
    assert page.request.get(page.url.replace("/tables/", "/api/tables/")).json()["step"] == 0

    hold(page, on_ice(page, 40, 100), on_ice(page, 40 + 120, 100 + 22))  # 122 away, and atan(22 / 120) is 10.4 degrees
    assert sent(page, page.mouse.up) == {
        "angle": pytest.approx(-10.4, abs=0.3),
        "power": pytest.approx(122 / 150, 0.01),
    }


def test_a_finger_aims_too(sit):
    page = sit("curling", phone=True)
    screen = page.context.new_cdp_session(page)

    def touch(kind, *points):
        fingers = [dict(zip("xy", on_ice(page, *point), strict=True)) for point in points]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    touch("touchStart", (300, 150)), touch("touchMove", (300, 50)), touch("touchEnd")  # as if to scroll
    touch("touchStart", (40, 100)), touch("touchMove", (80, 60)), touch("touchMove", (115, 100))
    assert sent(page, lambda: touch("touchEnd")) == {
        "angle": pytest.approx(0, abs=1),
        "power": pytest.approx(0.5, 0.03),
    }


def test_each_throw_is_shown_once_and_to_its_end_however_quick_the_bot(sit):
    page = sit("curling", motion=True)
    for throws in (2, 4):
        sent(page, page.get_by_role("button", name="Go", exact=True).click)
        page.get_by_role("tab", name="Chat").click()
        page.get_by_label("Say something").fill("This redraws the page.")
        page.keyboard.press("Enter")
        expect(page.locator("#log .avatar")).to_have_count(throws)
    page.locator(OVER).wait_for()
    played = page.evaluate("played")
    assert [(one["name"], one["logged"], one["wasShownToItsEnd"]) for one in played] == [
        (str(number), number, True) for number in range(4)
    ]
    first, *_, last = [frame["transform"] for frame in played[0]["frames"]]
    assert (first.split(" scale")[0], last.split(" scale")[0]) == ("translate(40px, 100px)", "translate(260px, 100px)")


def test_a_piece_goes_to_a_bucket_by_clicks_or_a_drag_and_the_rule_stays_secret(sit):
    page = sit("hidden-rules", motion=True, rule="shapes-in-order", feedback="free", pieces=4)
    piece = page.locator("[data-name='[1, \"A\"]']")
    expect(page.locator(".playable:visible")).to_have_count(0)
    piece.click()
    assert page.locator(".option:enabled").all_inner_texts() == ["A0", "A1", "A2", "A3"]
    assert sent(page, page.locator(".playable:visible").nth(2).click) == "A2"
    for label in "BCD":
        expect(page.locator("#log .avatar")).to_have_count("ABCD".index(label))
        page.locator(READY).wait_for()
        hold(page, middle(page.locator(f"[data-name='[1, \"{label}\"]']")))
        page.mouse.move(*middle(page.locator(".revealed").nth(1)))
        assert sent(page, page.mouse.up) == f"{label}1"
        expect(page.locator("#log .avatar")).to_have_count("ABCD".index(label) + 1)
        told = page.locator("#log .told").last.inner_text()
        expect(page.locator(".picture")).to_contain_text(told.replace("takes", "took").replace("refuses", "refused"))
    assert "shapes-in-order" not in page.content() + page.request.get(page.url.replace("/tab", "/api/tab")).text()


def test_the_puzzle_is_solved_by_keys_and_a_tree_learns_from_the_recording(sit, server, write):
    page = sit("costume", motion=True, level="basic")
    expect(page.get_by_role("button", name="Activate").locator("kbd")).to_have_text("E")
    recording = page.url.replace("/tables/", "/api/tables/") + "/recording"
    assert page.request.get(recording).status == 409
    page.get_by_role("tab", name="Rules").click()  # neither a tab nor a menu keeps the game's keys
    assert sent(page, lambda: page.keyboard.press("ArrowUp")) == "move_up"
    page.wait_for_function("() => played.some((one) => one.name.includes('walker'))")
    [glide] = [one["frames"]["transform"] for one in page.evaluate("played") if "walker" in one["name"]]
    assert json.loads(f"[{glide[0][7:-1]}]") == pytest.approx([1, 0, 0, 1, 0, 40], abs=0.01)  # from one square down

    page.get_by_label("Coach", exact=True).focus()
    page.keyboard.type("wwdDdedw")  # faster than the server answers
    expect(page.locator("#prompt")).to_contain_text("You won!")
    expect(page.locator("#coach")).to_have_value("")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download my moves").click()
    download.value.save_as("moves.csv")
    with Path("moves.csv").open(encoding="utf-8-sig") as file:
        actions = [row["action"] for row in csv.DictReader(file)]
    assert actions == ["move_input_closer"] * 6 + ["activate"] + ["move_exit_closer"] * 2
    assert "Learned from 9 moves" in command("train", "costume", "moves.csv", "--out", "mine.json").output
    Person(server.url, "Bob").get(recording.partition("/api")[2], 403)
