"""Each bundled game, and the manual's, played by hand at a live table in real Chromium."""

import csv
import json
import re
from pathlib import Path

import pytest
from browsing import check_layout, chromium, visiting
from hosting import Person, Server, command
from playwright.sync_api import expect
from support import ROOT

from playbench.loader.find_game import bundled_games

FROM_PAGE = {"X-Playbench-Page": "1"}
READY, OVER = "#dock.yours #choices:not([aria-busy])", "#dock.over"
WATCH = """() => {
  window.played = [];
  const animate = Element.prototype.animate;
  Element.prototype.animate = function (...how) {
    const animation = animate.apply(this, how);
    const { name } = (this.dataset.name ? this : this.firstElementChild).dataset;
    const entry = { name, frames: how[0], logged: document.querySelectorAll("#log .avatar").length };
    played.push(entry);
    animation.finished.then(() => (entry.wasShownToItsEnd = this.isConnected));
    return animation;
  };
}"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    manual = (ROOT / "docs" / "physics.md").read_text(encoding="utf-8")
    (folder / "curling.py").write_text(re.search(r'title="curling.py"\n(.*?)```', manual, re.DOTALL)[1])
    games = ["--game", folder / "curling.py", "--game", Path(__file__).with_name("games") / "melds.py"]
    with Server(folder / "log", "--db", folder / "db", "--bot-pause", 0, *games) as running:
        yield running
    assert "Traceback" not in running.log


@pytest.fixture(scope="module")
def browser():
    with chromium() as one:
        yield one


@pytest.fixture
def sit(browser, server):
    """A function that seats someone new at a table, with as few random bots as the game allows."""
    with visiting(browser, server.url) as visit:

        def sit(game, phone=False, motion=False, **params):
            page = visit("/static/icon.svg", phone)
            page.request.post("/api/guests", data={"name": "Ann"}, headers=FROM_PAGE)
            [count] = [min(one["seats"]) for one in page.request.get("/api/games").json() if one["game"] == game]
            plan = {"game": game, "seats": ["me", *["bot:random"] * (count - 1)], "params": params, "seed": 1}
            table = page.request.post("/api/tables", data=plan, headers=FROM_PAGE, timeout=0).json()["id"]
            page.emulate_media(reduced_motion="no-preference" if motion else "reduce")
            page.goto(f"/tables/{table}")
            page.locator(READY).wait_for()
            page.evaluate(WATCH)
            return page

        yield sit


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


@pytest.mark.parametrize("game", sorted(bundled_games()))
def test_every_bundled_game_is_played_through_its_page(sit, game):
    page, moves = sit(game), 0
    lines, picks = page.locator("#log li:has(.avatar.seat-0)"), page.locator(".pick")
    while moves < 3 and not page.locator(OVER).count():
        sign_of_the_move = lines.nth(lines.count()).or_(picks.nth(picks.count())).first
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
        expect(sign_of_the_move).to_be_attached()
        page.locator(f"{READY}, {OVER}").wait_for()
    assert page.evaluate("played") == [], "motion was not wanted"
    assert moves == 3 or game == "kuhn-poker"
    check_layout(page, f"table-{game}")


def test_a_supply_and_personal_decks_are_drawn_and_bookkeeping_is_not(sit):
    page = sit("deck-builder")
    expect(page.locator(".supply .pile")).to_have_count(17)
    expect(page.locator("#rivals [data-kind=hand] .card.back")).to_have_count(5)
    expect(page.locator("figcaption", has_text="turns")).to_have_count(0)
    if not page.locator(".supply .playable").count():
        sent(page, page.locator(".option").last.click)
    assert sent(page, page.locator(".supply .playable", has_text="Bad Review").click)["name"] == "Bad Review"
    expect(page.locator("#own .tally")).to_contain_text("Owns 7 Penny, 3 Booth, 1 Bad Review")


def test_a_meld_is_chosen_by_its_cards_in_a_sorted_hand(sit):
    page = sit("melds", phone=True)
    hand = page.locator("#own .card")

    def ranks(kind):
        return [int(text.split()[0]) for text in page.locator(f"#own .card{kind}").all_inner_texts()]

    expect(page.locator("#prompt")).to_contain_text("Lay down a meld? (clubs)")
    assert page.locator(".supply .card").inner_text().split() == ["Dog", "2", "cost"]
    for name in page.locator("[data-place='table.cargo_cards'] .card strong").all():
        assert name.evaluate("name => name.offsetWidth < 0.85 * name.parentNode.offsetWidth")
    assert (ranks(""), ranks(".playable")) == ([2, 3, 4, 5, 9], [2, 3, 4, 5])
    for at in (3, 3, 0, 1, 2):  # the five is taken back
        hand.nth(at).click()
    assert (ranks(".picked"), ranks(".playable"), page.locator(".option:enabled").count()) == ([2, 3, 4], [5], 3)
    check_layout(page, "table-melds")
    assert [card["rank"] for card in sent(page, hand.nth(3).click)] == [2, 3, 4, 5]
    expect(page.locator("#own .picked")).to_have_count(0)


def test_a_drag_aims_and_the_sliders_keep_in_step(sit):
    page = sit("curling")
    angle, power = (page.get_by_label(f"{name}, as a number") for name in ("angle", "power"))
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
    assert sent(page, lambda: page.keyboard.press("ArrowUp")) == "move_up"
    page.wait_for_function("() => played.some((one) => one.name.includes('walker'))")
    [glide] = [one["frames"]["transform"] for one in page.evaluate("played") if "walker" in one["name"]]
    assert json.loads(f"[{glide[0][7:-1]}]") == pytest.approx([1, 0, 0, 1, 0, 40], abs=0.01)  # from one square down

    page.keyboard.type("wwdDdedw")  # faster than the server answers
    expect(page.locator("#prompt")).to_contain_text("You won!")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download my moves").click()
    download.value.save_as("moves.csv")
    with Path("moves.csv").open(encoding="utf-8-sig") as file:
        actions = [row["action"] for row in csv.DictReader(file)]
    assert actions == ["move_input_closer"] * 6 + ["activate"] + ["move_exit_closer"] * 2
    assert "Learned from 9 moves" in command("train", "costume", "moves.csv", "--out", "mine.json").output
    Person(server.url, "Bob").get(recording.partition("/api")[2], 403)
