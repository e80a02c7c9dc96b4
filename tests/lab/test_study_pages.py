"""The participant's page and the researcher's, in real Chromium. `SCREENSHOTS=FOLDER` keeps pictures of them."""

import csv
import io
import json
import re
import shutil
import time
import zipfile
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from browsing import check_layout, chromium, visiting
from hosting import PASSWORD, Person, serving
from participants import BUCKETS, Participant, finish, write_list
from playwright.sync_api import expect
from support import ROOT, wait_until

from playbench.lab.admin.privacy import forget
from playbench.lab.admin.study import Ending, endings_of, set_endings, study_of
from playbench.lab.callers import Caller
from playbench.lab.plans.catalogue import DEMO
from playbench.lab.play.records import Outcome
from playbench.lab.service import Lab
from playbench.lab.settings import LabSettings
from playbench.lab.store.schema import players
from playbench.lab.surveys.reader import read_survey
from playbench.server.settings import Settings
from playbench.tables.service import TableService

MARKUP = '=1+1 <img src=x onerror="alert(1)"> & <b>more</b>'
READY = '#game:not([hidden]) #board[aria-disabled="false"]'
SHORT = {"max_boards": 1, "stack_memory_depth": 4}
STREAKS = {"x2_after": 2, "x4_after": 5}
SURVEY = [
    {"type": "text", "inputType": "number", "name": "age", "title": "Your age", "isRequired": True},
    {"type": "checkbox", "name": "aids", "title": "What helped?", "choices": ["Paper", "Luck; fate"], "hasOther": True},
    {"type": "comment", "name": "paper", "title": "What did you write?", "visibleIf": "{aids} contains 'Paper'"},
    {"type": "dropdown", "name": "hand", "title": "Your hand", "choices": [{"value": "l", "text": "Left"}, "Right"]},
    {"type": "dropdown", "name": "eye", "title": "Your eyes", "choices": ["Brown"], "hasOther": True},
    {"type": "text", "name": "more", "title": "Anything else?", "visibleIf": "{age} = 30 or {hand} = l"},
    {"type": "rating", "name": "fun", "title": "Fun?", "minRateDescription": "None", "maxRateDescription": "Lots"},
    {"type": "comment", "name": "secret", "title": "What was your secret?", "goodnessGE": 0.9},
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    data = shutil.copytree(DEMO, tmp_path_factory.mktemp("lab") / "data")
    write_list(data, "solo/list", STREAKS | {"stack_memory_depth": 4, "bot_assist": "pseudo"}, SHORT)
    for kind in ("coop", "adve"):
        write_list(data, f"{kind}.short/list", SHORT | STREAKS | {"chat": kind == "coop"})
    bonus = {"activate_bonus_at": 1, "clear_how_many": 1, "bonus_extra_pts": 5, "clearing_threshold": 1.5}
    free = {"rule_id": "top-first", "feedback_switches": "free", "free_wrong_cost": 0.5}
    write_list(
        data,
        "varied/list",
        bonus | {"rule_id": "top-first", "bot_assist": "learner", "pregame": "own", "grid_memory_show_order": True},
        free | {"give_up_at": 0, "x2_likelihood": 9, "x4_likelihood": 99},
    )
    own = shutil.copytree(data / "pregame" / "default", data / "pregame" / "own")
    (own / "demographics.json").write_text(json.dumps({"pages": [{"elements": SURVEY}]}))
    (shutil.copytree(own.with_name("default"), own.with_name("bare")) / "demographics.json").unlink()
    asking = shutil.copytree(own.with_name("default"), own.with_name("asking"))
    shutil.copy(Path(__file__).with_name("survey.json"), asking / "demographics.json")
    write_list(data, "adve.bare/list", SHORT | {"pregame": "bare"})
    form = '<img src="a+b%20logo.png"><p style="color: navy">Our own <a href="sheet.pdf#page=2">form</a></p>'
    (own / "consent.html").write_text(f'{form}<script>document.write("ran")</script>')
    (own / "sheet.pdf").write_text("%PDF")
    shutil.copy(ROOT / "docs" / "images" / "table.png", own / "a+b logo.png")
    (own / "instructions").mkdir()
    shutil.copy(ROOT / "docs" / "images" / "table.png", own / "instructions" / "page1.png")
    write_list(data, "adve.chatty/list", {"chat": True, "max_boards": 3})
    skipped = []  # seconds by which a test has put the server's clock forward
    settings = LabSettings(str(data), bot_pause=0, seed=1, now=lambda: time.time() + sum(skipped))
    with (
        TableService(str(data.parent / "db"), Settings(url="http://localhost")) as service,
        Lab(service.database, settings) as lab,
        serving(service, lab) as url,
    ):
        service.accounts.update(service.accounts.register("Researcher", PASSWORD), is_admin=True)
        yield SimpleNamespace(service=service, lab=lab, url=url, skip=skipped.append)


@pytest.fixture(scope="module")
def browser():
    with chromium() as one:
        yield one


@pytest.fixture(scope="module")
def stranger(browser, site):
    with visiting(browser, site.url) as visit:
        yield visit


@pytest.fixture(scope="module")
def visit(stranger):
    """One laptop and one phone serve the tests that leave them as they were, since a new window is costly."""
    windows = {phone: stranger("/account", phone) for phone in (False, True)}

    def visit(path, phone=False):
        windows[phone].goto(path)
        return windows[phone]

    return visit


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def begin(page):
    page.get_by_label("I agree to take part").check()
    press(page, "Continue")
    press(page, "Start the game")
    return page


def move(page, by="keys", is_right=True, piece=None, bucket=None):
    """Make a move, by default by the colour that the page names."""
    page.wait_for_selector(READY)
    button = page.get_by_role("button", name=f"Piece {piece},") if piece else page.locator(".piece:not(.stuck)").first
    piece, color = re.match(r"Piece (\w+), (\w+)", button.get_attribute("aria-label")).groups()
    bucket = (BUCKETS[color.upper()] + (not is_right)) % 4 if bucket is None else bucket
    target = page.get_by_role("button", name=f"Bucket {bucket}")
    with page.expect_response(re.compile("/move$")):
        if by == "keys":
            page.keyboard.type(f"{piece.lower()}{bucket}")
        elif by == "drag":
            button.drag_to(target)
        elif by == "finger":
            swipe(page, button, target)
        else:
            getattr(button, by)()
            getattr(target, by)()
    expect(page.locator("#status")).to_contain_text(f"moved {piece} to bucket {bucket}")


def swipe(page, *ends):
    screen = page.context.new_cdp_session(page)
    boxes = [end.bounding_box() for end in ends]
    start, end = ([{"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}] for box in boxes)
    for kind, points in (("touchStart", start), ("touchMove", end), ("touchEnd", [])):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def advice(page):
    expect(page.locator("#advice")).to_contain_text("I suggest")
    piece, bucket = re.search(r"piece (\w+) to bucket (\d)", page.locator("#advice").inner_text()).groups()
    return {"piece": piece, "bucket": int(bucket)}


def run_of(site, name):
    return site.lab.store.run(site.lab.store.find(name).player.run_id)[0]


def code_at_end(page):
    press(page, "Send my answers")
    return page.locator("#code").inner_text()


def test_an_assisted_participant_goes_from_consent_to_the_platform(site, stranger):
    set_endings(site.service.database, "solo", {Outcome.FINISHED: Ending(address=f"{site.url}/account?code={{code}}")})
    page, name = stranger("/lab/play?exp=solo&PROLIFIC_PID=abc123&STUDY_ID=s1"), "prolific-s1-abc123"
    page.get_by_label("I agree to take part").check()
    check_layout(page, "consent")
    press(page, "Continue")
    expect(page.get_by_text("clockwise from the top left")).to_be_visible()
    expect(page.get_by_text("may suggest moves")).to_be_visible()
    check_layout(page, "instructions")
    press(page, "Start the game")
    expect(page.locator("#advice")).to_have_text("Please make your first move!")
    assert page.locator("#assistant :is(input, textarea)").count() == 0
    corners = [page.get_by_role("button", name=f"Bucket {number}").bounding_box() for number in range(4)]
    sides = [(box["x"] > corners[0]["x"], box["y"] > corners[0]["y"]) for box in corners]
    assert sides == [(False, False), (True, False), (True, True), (False, True)]

    move(page, "drag", is_right=False)
    suggested = advice(page)
    page.reload()
    assert advice(page) == suggested
    move(page, "click", **suggested)
    move(page, is_right=False)
    move(page)
    check_layout(page, "board")
    while page.locator(".piece").count():
        move(page)
    check_layout(page, "cleared")
    press(page, "Next board")
    move(page)
    while page.locator(READY).count():
        move(page)
    page.reload()
    page.get_by_label("What do you think the rule is?").fill(MARKUP)
    check_layout(page, "mastered")
    press(page, "Send and continue")
    press(page, "Start the new rule")
    for _ in range(4):
        move(page)
        expect(page.locator("#assistant")).to_be_hidden()
    page.get_by_label("What do you think the rule is?").fill("Colours")
    page.get_by_label("6", exact=True).check()
    press(page, "Send and continue")
    page.get_by_label("How did you go about").fill(MARKUP)
    page.clock.install()
    code = code_at_end(page)
    check_layout(page, "code")
    page.clock.run_for(30_000)
    page.wait_for_url(f"{site.url}/account?code={code}")

    run = run_of(site, name)
    [player], first = run.players, next(run.episodes())
    assert (player.completion_code, player.registered <= player.consented) == (code, True)
    assert list(csv.reader(io.StringIO(player.survey))) == [["key", "value"], ["strategy", MARKUP]]
    guesses = [(guess.text, guess.confidence) for episode in run.episodes() for guess in episode.guesses]
    assert guesses == [(f"How:\n\nIdea:\n{MARKUP}", -1), ("Colours", 6)]
    assert [attempt.followed for attempt in first.attempts[:2]] == [False, True]
    times = [first.deal.started, *(attempt.at for attempt in first.attempts)]
    assert all(0 < one.reaction < one.at - before for one, before in zip(first.attempts, times, strict=False))
    assert first.suggestions[0][0].at <= first.suggestions[0][0].shown < first.attempts[1].at


@pytest.mark.parametrize(
    ("modifier", "assisted"), [("pseudo-10", [True, False]), ("second", [False, True]), ("both", [True, True])]
)
def test_partners_each_see_their_own_assistant(site, visit, modifier, assisted):
    link = f"/lab/play?exp=P:coop.short:bot-assist/{modifier}&workerId={modifier}"
    early = begin(visit(f"{link}-1", phone=True))
    expect(early.get_by_text("Waiting for a second player")).to_be_visible()
    check_layout(early, "waiting")
    pages = [begin(visit(f"{link}-0")), early]
    for turn in range(4):
        page, role = pages[turn % 2], turn % 2
        page.wait_for_selector(READY)
        expect(pages[1 - role].locator("#status")).to_contain_text("Please wait")
        assert page.locator("#assistant").is_visible() == assisted[role]
        if turn > 1 and assisted[role]:
            advice(page)
            check_layout(page, f"pair-{role}", whole=True)
        if turn == 1:
            page.get_by_label("Your message").fill(MARKUP)
            press(page, "Send")
            expect(pages[0].get_by_role("log")).to_have_text(f"Partner: {MARKUP}")
        move(page, ["keys", "tap", "drag", "finger"][turn])
    for page in pages:
        press(page, "Continue")
    codes = {code_at_end(page) for page in pages}

    run = run_of(site, f"{modifier}-0")
    assert codes == {run.players[0].completion_code}
    assert [attempt.mover for attempt in run.latest.attempts] == [0, 1, 0, 1]
    assert [len(given) for given in run.latest.suggestions] == assisted


def test_someone_whose_partner_leaves_is_told_and_gets_a_code(site, visit):
    page = begin(visit("/lab/play?exp=coop.short&workerId=left"))
    expect(page.get_by_text("Waiting for a second player")).to_be_visible()
    Participant(site.lab, "leaver", "coop.short").next()
    expect(page.locator("#status")).to_contain_text("Please wait")
    forget(site.lab.store, "leaver", site.lab.runs)
    expect(page.get_by_text("The other player left")).to_be_visible()
    assert code_at_end(page).endswith("-ab")


def test_a_slow_guesser_keeps_their_words_and_is_warned_before_their_time_runs_out(site, visit):
    set_endings(
        site.service.database, "adve.chatty", {Outcome.TIMED_OUT: Ending(address=f"{site.url}/account?cc=LATE")}
    )
    page = begin(visit("/lab/play?exp=adve.chatty&workerId=slow&assignmentId=3AB0", phone=True))
    expect(page.get_by_text("Waiting for a second player")).to_be_visible()
    rival = Participant(site.lab, "rival", "adve.chatty")
    rival.next()
    expect(page.locator("#status")).to_contain_text("It is your opponent's turn")
    rival.look(), rival.clear(), rival.next()
    page.get_by_label("Your message").fill("Well played")
    press(page, "Send")
    expect(page.get_by_role("log")).to_have_text("You: Well played")
    page.get_by_label("Your message").fill("Half a li")
    page.get_by_label("What do you think the rule is?").fill("Half a gue")
    page.get_by_label("5", exact=True).check()
    link = page.url
    page.goto("/lab/")
    site.lab.chat.say(rival.caller, "Are you there?")
    site.skip(240)
    page.goto(link)
    expect(page.get_by_role("log").locator("p")).to_have_text(["You: Well played", "Partner: Are you there?"])
    expect(page.get_by_label("Your message")).to_have_value("Half a li")
    expect(page.get_by_label("What do you think the rule is?")).to_have_value("Half a gue")
    expect(page.get_by_label("5", exact=True)).to_be_checked()
    expect(page.locator("#clock")).to_contain_text(re.compile(r"opponent is waiting for you. The game ends in [01]:"))
    check_layout(page, "countdown")
    assert rival.move()["code"] == -9
    page.get_by_label("What do you think the rule is?").press_sequentially("ss")
    expect(page.locator("#clock")).to_be_hidden()
    assert site.lab.play.presence(rival.caller)["secondsLeft"] > 240
    press(page, "Send and continue")
    expect(page.locator("#status")).to_contain_text("It is your opponent's turn")
    rival.look(), rival.move(is_right=False)
    page.wait_for_selector(READY)
    site.skip(302)
    expect(page.get_by_role("heading", name="Your time ran out")).to_be_visible()
    expect(page.locator("#code")).to_have_text("LATE")
    check_layout(page, "timed-out")
    assert site.lab.store.find("slow").player.assignment == "3AB0"


def test_a_closed_tab_is_not_paired_and_a_deleted_person_is_told_so(site, visit):
    page = visit("/lab/play?exp=adve.chatty&assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE")
    expect(page.get_by_text("This is a preview")).to_be_visible()
    begin(visit("/lab/play?exp=adve.chatty&workerId=gone"))
    expect(page.get_by_text("Waiting for a second player")).to_be_visible()
    page.goto("/lab/")
    wait_until(lambda: site.lab.store.find("gone").player.last_seen is None)
    assert Participant(site.lab, "newcomer", "adve.chatty").next()["mustWait"]
    page.goto("/lab/play?exp=adve.chatty&workerId=gone")
    press(page, "Start the game")
    expect(page.locator("#status")).to_contain_text("has not come to this board yet")
    assert page.locator(".piece").count() == 0
    check_layout(page, "held")
    forget(site.lab.store, "gone", site.lab.runs)
    expect(page.get_by_text("Your data has been deleted")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Your data has been deleted")).to_be_visible()
    check_layout(page, "deleted")
    assert site.lab.store.find("gone") is None
    set_endings(site.service.database, "adve.chatty", {Outcome.DECLINED: Ending("NO", f"{site.url}/account")})
    press(page, "Take part again from the start")
    press(page, "I do not agree")
    expect(page.locator("#code")).to_have_text("NO")
    check_layout(page, "declined")


def test_someone_for_whom_nobody_comes_is_told_and_gets_a_code(site, visit):
    page = begin(visit("/lab/play?exp=adve.bare&workerId=lonely"))
    expect(page.get_by_text("Waiting for a second player")).to_be_visible()
    site.service.database.write(players.update().where(players.c.id == "lonely").values(waiting_since=1))
    page.reload()
    expect(page.get_by_text("clockwise from the top left")).to_be_visible()
    assert not re.search("assistant|false", page.locator("#sheet").inner_text())
    check_layout(page, "instructions-unassisted")
    press(page, "Start the game")
    expect(page.get_by_text("No second player came")).to_be_visible()
    check_layout(page, "nobody-came")
    assert page.locator("#code").inner_text().endswith("-ab")
    assert site.lab.store.find("lonely").player.survey == "key,value", "with no survey, none is awaited"
    page.goto("/lab/")
    expect(page.get_by_role("link", name="the desk")).to_be_visible()
    check_layout(page, "no-study")


def test_a_game_against_the_bot(site, visit):
    page = visit(f"/lab/play?study={study_of(site.service.database, 'P:adve.short:bot/pseudo-10').key}&workerId=duel")
    begin(page)
    registration = page.evaluate("import('/static/lab/server.js').then((server) => server.post('player'))")
    assert (registration["isAdveGame"], re.search("bot|pseudo", str(registration))) == (True, None)
    move(page)
    check_layout(page, "duel")
    while not page.locator("#after").is_visible():
        piece, color = page.locator(".piece").first.get_attribute("aria-label").replace(",", "").split()[1:3]
        with page.expect_response(re.compile("/move$")):
            page.keyboard.type(f"{piece}{(BUCKETS[color.upper()] + 1) % 4}")
        page.wait_for_selector(f"{READY}, #after:not([hidden])")
    assert page.locator(".taken img").count() == 1, "the opponent's drops are not shown"
    assert "bot" not in page.locator("body").inner_text().lower()
    press(page, "Continue")
    assert code_at_end(page) == (run := run_of(site, "duel")).players[0].completion_code
    assert [tally.removed for tally in run.latest.tallies] == [1, 3]


def test_a_bonus_a_lost_connection_giving_up_and_a_survey_on_a_phone(site, visit):
    page = visit("/lab/play?exp=varied&workerId=phone", phone=True)
    expect(page.locator(".authored")).to_have_text("Our own form")
    assert page.locator(".authored img").evaluate("logo => logo.decode().then(() => logo.naturalWidth)") > 0
    sheet = page.get_by_role("link", name="form").evaluate(
        "async link => [link.hash, await (await fetch(link)).text()]"
    )
    assert sheet == ["#page=2", "%PDF"]
    page.get_by_label("I agree to take part").check()
    check_layout(page, "phone-consent")
    press(page, "Continue")
    assert page.locator(".booklet").evaluate("picture => picture.decode().then(() => picture.naturalWidth)") > 0
    check_layout(page, "phone-booklet")
    press(page, "Next")
    check_layout(page, "phone-instructions")
    press(page, "Start the game")
    page.locator(".stuck").first.tap()
    expect(page.locator("#status")).to_contain_text("cannot move yet")
    advice(page)
    page.route("**/move", lambda route: (route.fetch(), route.abort()), times=1)  # the reply is lost
    move(page, "tap")
    check_layout(page, "phone-board", whole=True)
    press(page, "Go for the bonus")
    check_layout(page, "phone-bonus")
    press(page, "Start the bonus round")
    expect(page.locator("#score")).to_contain_text("4 moves left")
    for _ in range(3):
        move(page, "finger")
    expect(page.locator("#after")).to_contain_text("You have won the bonus")
    check_layout(page, "phone-cleared")
    press(page, "Continue")
    press(page, "Start the new rule")
    page.wait_for_selector(READY)
    engine = run_of(site, "phone").latest.engine
    movable, stuck, *_ = (
        piece.label for piece in sorted(engine.pieces, key=lambda piece: not engine.buckets()[piece.id])
    )
    move(page, "tap", piece=stuck)
    expect(page.locator("#status")).to_contain_text(f"wrong, as {stuck} cannot move yet")  # as a program is told
    assert page.locator(".stuck").count() == 0
    page.get_by_role("button", name=f"Piece {movable},").tap()
    check_layout(page, "phone-free", whole=True)
    page.get_by_role("button", name="Test whether").tap()
    expect(page.locator("#status")).to_contain_text("can move")
    press(page, "Give up this rule")
    press(page, "Give up")
    press(page, "Continue")
    page.get_by_label("Your age").fill("30")
    assert [page.get_by_label(title).is_visible() for title in ("did you write", "your secret")] == [False, False]
    page.get_by_label("Paper").check()
    page.get_by_label("Luck").check()
    page.get_by_label("What did you write?").fill("a, b")
    page.get_by_label("Your hand").select_option("Left")
    page.get_by_label("What helped?: other").fill("Tea")
    page.get_by_label("Your eyes: other").fill("Grey; green")
    page.reload()
    expect(page.get_by_label("Anything else?")).to_be_visible()
    check_layout(page, "phone-survey", whole=True)
    code_at_end(page)
    assert "Tea" not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")
    check_layout(page, "phone-code")

    run = run_of(site, "phone")
    assert [[attempt.code for attempt in episode.attempts] for episode in run.episodes()] == [[7, 0, 0, 0, 0], [7, 0]]
    assert (run.series[0].extra_points, run.latest.deal.finish) == (5, 3)
    assert run.players[0].survey.split("\r\n") == [
        *("key,value", "age,30", 'aids,"Paper;Luck, fate;other"', "aids-Comment,Tea", 'paper,"a, b"', "hand,l"),
        *("eye,other", "eye-Comment,Grey; green"),
    ]


def test_the_demo_needs_no_folder_and_keeps_nothing_of_whoever_declines(browser, site):
    with (
        Lab(site.service.database, LabSettings()) as lab,
        serving(site.service, lab) as url,
        visiting(browser, url) as visit,
    ):
        page = visit("/lab/")
        press(page, "I do not agree")
        expect(page.get_by_text("Nothing about you has been kept")).to_be_visible()
        assert lab.store.players("demo") == []
        page.reload()
        move(begin(page))
        advice(page)
        [player] = lab.store.players("demo")
        page.evaluate("localStorage.clear()")
        page.goto(f"/lab/play?workerId={player.id}")
        expect(page.get_by_text("began in another browser")).to_be_visible()
        check_layout(page, "refused")


def test_on_a_shared_computer_each_person_consents_and_has_their_own_id(site, stranger):
    def people():
        return [
            (player.consented is not None, player.survey is not None) for player in site.lab.store.players("shared")
        ]

    write_list(site.lab.catalogue.folder.root, "shared/list", SHORT | {"min_objects": 2, "max_objects": 2})
    page = begin(stranger(link := "/lab/play?exp=shared"))
    move(page)
    page.reload()
    expect(page.locator(".piece")).to_have_count(1)
    page.goto(link)
    expect(page.get_by_text("Someone began this study")).to_be_visible()
    check_layout(page, "shared-computer")
    press(page, "I am new to this study")
    move(begin(page))
    assert people() == [(True, False)] * 2
    page.close()
    (page := page.context.new_page()).goto(link)
    press(page, "That was me: go on where I stopped")
    move(page)
    page.get_by_label("What do you think the rule is?").fill("Colours")
    page.get_by_label("6", exact=True).check()
    press(page, "Send and continue")
    code = code_at_end(page)
    page.reload()
    expect(page.locator("#code")).to_have_text(code)
    page.goto(link)
    expect(page.get_by_label("I agree to take part")).to_be_visible()
    assert people() == [(True, False), (True, True), (False, False)]


def test_the_survey_page_follows_surveyjs_and_the_admin_page_shows_its_answers(site, visit):
    name = "prolific-" + "5f" * 12 + "-" + "a0" * 47
    write_list(site.lab.catalogue.folder.root, "asking/list", SHORT | {"pregame": "asking"})
    one = Participant(site.lab, name, "asking")
    finish(one)
    page = visit(f"/lab/play?exp=asking&workerId={name}", phone=True)

    def complaints():
        script = "all => Object.fromEntries(all.map(one => [one.name, one.validationMessage]))"
        return page.locator(".survey :is(input, select, textarea):invalid").evaluate_all(script)

    expect(page.get_by_role("heading", name="About you")).to_be_visible()
    assert set(complaints()) == {"native", "games", "load.mind", "load.time", "often.chess"}
    page.get_by_label("No", exact=True).check()
    page.get_by_label("Your language").fill("  ")
    assert complaints()["language"] == "Please answer this question."
    page.get_by_label("Your language").fill("Welsh")
    expect(page.get_by_label("How long have you spoken Welsh?")).to_be_visible()
    page.get_by_label("How long have").fill("200")
    page.get_by_label("Postcode").fill("12")
    for label in ("Chess", "Go", "Poker"):
        page.get_by_role("checkbox", name=label).check()
    assert {"years", "postcode", "games"} <= complaints().keys()
    page.get_by_label("None").check()
    assert page.locator("[name=games]:checked").count() == 1
    expect(page.get_by_label("Your best")).to_be_hidden()
    page.get_by_role("checkbox", name="Go").check()
    page.get_by_role("checkbox", name="Other").check()
    assert complaints()["games-Comment"] == "Please say which."
    page.get_by_label("Games: other").fill("Bridge")
    page.get_by_role("checkbox", name="Other").uncheck()
    assert page.get_by_label("Your best").locator("option:enabled").all_inner_texts() == ["Choose…", "Go"]
    page.get_by_label("Your best").select_option("Go")
    page.get_by_label("How long have").fill("2.5")
    page.get_by_label("Postcode").fill("ab1")
    for row in ("load.mind", "load.time", "often.poker"):
        page.locator(f'[name="{row}"]').first.check()
    page.get_by_label("Effort").fill("70")
    order = page.locator("[name=pet]").evaluate_all("all => all.map(one => one.value)")
    page.reload()
    expect(page.get_by_label("Postcode")).to_have_value("ab1")
    assert page.locator("[name=pet]").evaluate_all("all => all.map(one => one.value)") == order != sorted(order)
    check_layout(page, "survey-of-every-kind", whole=True)
    code_at_end(page)
    assert site.lab.store.find(name).player.survey.split("\r\n") == [
        *("key,value", "native,0", "language,Welsh", "years,2.5", "postcode,ab1", "games,g", "best,g"),
        *("load.mind,L", "load.time,L", "often.poker,1", "effort,70", "size.height,170"),
    ]

    recorded = json.loads(Path(__file__).with_name("surveyjs.json").read_text())
    asked = [{"type": "text", "name": text, "visibleIf": text} for text in recorded["conditions"]]
    trees = [
        question.visible_if
        for question in read_survey(json.dumps(asked + recorded["questions"])).questions[: len(asked)]
    ]
    script = """async ([trees, sets]) => {
        const { holds } = await import("/static/lab/conditions.js");
        return trees.map((tree) => sets.map((set) => Number(holds(tree, new Map(Object.entries(set))))).join(""));
    }"""
    assert page.evaluate(script, [trees, recorded["answers"]]) == list(recorded["conditions"].values())

    admin = site.service.accounts.log_in(site.service.accounts.find_by_name("Researcher"))
    page.set_extra_http_headers({"Authorization": f"Bearer {admin}"})
    page.goto("/lab/desk/study?plan=asking")
    check_layout(page, "desk-long-id", whole=True)
    page.set_viewport_size({"width": 1280, "height": 720})
    assert page.locator("#people .wide").evaluate("table => table.scrollWidth <= table.clientWidth")
    check_layout(page, "desk-long-id-1280", whole=True)
    page.set_viewport_size({"width": 390, "height": 800})
    page.get_by_role("link", name=name).click()
    expect(page.locator("#survey dt").first).to_have_text("Is English your first language? native")
    expect(page.locator("#survey dd").first).to_have_text("No 0")
    expect(page.locator("#survey")).to_contain_text(re.compile(r"How hard\? \(Thinking\) load.mind\s+Low L"))
    check_layout(page, "desk-survey", whole=True)
    page.set_extra_http_headers({})


def test_a_closed_plan_gets_no_all_clear_on_the_admin_page_and_its_link_names_no_plan(site, visit, monkeypatch):
    admin = {
        "Authorization": f"Bearer {site.service.accounts.log_in(site.service.accounts.find_by_name('Researcher'))}"
    }
    monkeypatch.setattr(site.lab.catalogue, "_open_plans", ["solo"])
    with httpx.Client(base_url=site.url, headers=admin, trust_env=False) as http:
        opened, closed = (http.get("/lab/desk/link", params={"plan": plan}).text for plan in ("solo", "demo"))
    notes = ("found nothing wrong", "Try it yourself", "Closed.", "--lab-plan demo", "An id has up to 128")
    assert [note in opened for note in notes] == [True, True, False, False, True]
    assert [note in closed for note in notes] == [False, False, True, True, True]
    link = f"/lab/play?study={study_of(site.service.database, 'demo').key}"
    expect((page := visit(link)).locator("#sheet .error")).to_have_text("This study is not open to new participants.")
    assert "demo" not in page.locator("body").inner_text()
    expect(visit(f"{link}&workerId=").locator("#sheet .error")).to_contain_text("no id is in it")


def test_a_researcher_makes_a_link_watches_downloads_and_deletes(site, visit):
    plan, page = "P:solo:bot-assist/pseudo-10", visit("/lab/desk")
    for number in range(4):
        one = Participant(site.lab, f"person-{number}", plan)
        while "display" in one.next():
            one.clear(errors=number)
            site.lab.play.guess(one.caller, one.episode, MARKUP)
        if number:
            site.lab.registration.save_survey(one.caller, "key,value")
    Participant(site.lab, "visitor", plan, token="t" * 16)

    def pictured(name):
        for width in (390, 1280):
            page.set_viewport_size({"width": width, "height": 720})
            check_layout(page, f"desk-{name}-{width}", whole=True)

    page.get_by_label("Name", exact=True).fill("Researcher")
    page.get_by_label("Password").fill(PASSWORD)
    pictured("sign-in")
    press(page, "Sign in")
    page.get_by_label("Plan").select_option("solo")
    page.get_by_label("Modifier").select_option("bot-assist/pseudo-10")
    pictured("studies")
    press(page, "Check it and make the link")
    link = f"http://localhost/lab/play?study={study_of(site.service.database, plan).key}"
    expect(page.get_by_text(link, exact=True)).to_be_visible()
    page.get_by_label("Return address").first.fill("javascript:alert(1)")
    press(page, "Save")
    expect(page.locator("main .error")).to_contain_text("whole web address")
    pictured("link")
    page.get_by_role("group", name="Declined").get_by_label("Code").fill("NO")
    page.get_by_label("Return address").first.fill("")
    press(page, "Save")
    expect(page.locator("#toast")).to_have_text("Saved.")
    assert endings_of(site.service.database, plan)[Outcome.DECLINED] == ("NO", "")
    page.get_by_role("link", name="study's page").click()
    expect(page.locator(".tiles li")).to_have_text(["4 came", "3 finished", "1 on the survey"])
    expect(page.get_by_text("1 more opened the link")).to_be_visible()
    expect(page.locator("#people tr").last).to_contain_text(re.compile(r"person-0\s*list\s*on the survey"))
    expect(page.locator("figure")).to_contain_text("With advice (8 series)")
    expect(page.locator("#advice")).to_contain_text(re.compile(r"\d+% \d+ of \d+"))
    pictured("study")
    with page.expect_download() as download:
        press(page, "Download the data")
    with zipfile.ZipFile(download.value.path()) as files:
        assert b"p-" in files.read("PlayerInfo.csv")
        assert not any(b"person-" in name.encode() + files.read(name) for name in files.namelist())
    page.get_by_label("For a code").fill("2.5")
    with page.expect_download() as download:
        press(page, "Download the payments")
    assert [row["total"] for row in csv.DictReader(io.StringIO(download.value.path().read_text()))] == ["2.50"] * 4
    page.get_by_role("link", name="person-2").click()
    expect(page.locator("td.typed").first).to_have_text(f"Guess {MARKUP}")
    pictured("participant")
    page.get_by_label("Type their id").fill("person-2")
    press(page, "Delete for good")
    expect(page.locator(".tiles")).to_contain_text("2 finished")
    assert site.lab.store.find("person-2") is None


def test_only_an_admin_reaches_the_admin_page_and_only_a_finisher_learns_the_return_address(site):
    Participant(site.lab, "bound", "solo", token="t" * 16)
    set_endings(site.service.database, "solo", {Outcome.FINISHED: Ending(address=f"{site.url}/account?cc=SECRET")})
    pages = ["", "/link", "/study", "/participant", "/export.zip", "/payments.csv"]
    changes = [("DELETE", "/participant"), ("POST", "/release"), ("PUT", "/endings")]
    fields = {"plan": "solo", "id": "bound", "again": "bound", "address": ""}
    with httpx.Client(base_url=f"{site.url}/lab", trust_env=False, params=fields) as http:
        for headers in ({}, {"Authorization": f"Bearer {Person(site.url, 'Player', PASSWORD).token}"}):
            for method, path in [*(("GET", path) for path in pages), *changes]:
                assert http.request(method, f"/desk{path}", json=fields, headers=headers).status_code == 403, path
        asked = http.get("/game-data/GameService2/returnAddress", params={"playerId": "bound", "token": "t" * 16})
        assert asked.json() == {"error": False, "errmsg": "", "value": ""}
        admin = {
            "Authorization": f"Bearer {site.service.accounts.log_in(site.service.accounts.find_by_name('Researcher'))}"
        }
        paid = Participant(site.lab, "prolific-s9-abc", "solo")
        while "display" in paid.next():
            paid.clear()
        asked = {"plan": "solo", "per_point": "0.1", "prolific": "s9"}
        assert http.get("/desk/payments.csv", params=asked, headers=admin).text == "abc,9.00\n"  # (10 + 10) x 4 + 10
        assert http.post("/desk/release", json=fields, headers=admin).status_code == 200
    assert "display" in site.lab.play.new_episode(Caller("bound"))
