"""The routes under /lab, on a real server: what they keep from a browser, and what they make of bad requests."""

import json
from contextlib import ExitStack, contextmanager

import httpx
import pytest
from hosting import serving
from participants import BUCKETS, Participant, finish, write_list
from websockets.sync.client import connect

from playbench.lab.admin.privacy import release
from playbench.lab.admin.study import study_of
from playbench.lab.service import Lab
from playbench.lab.settings import LabSettings
from playbench.server.settings import Settings
from playbench.tables.service import TableService
from playbench.web import sockets

GAME = "/game-data/GameService2"
TOKEN = "0123456789abcdef"
SECRETS = {"rule_id": "top-first", "bot_assist": "learner:error=0.3", "pseudo_halftime": 3, "note": "top-first"}


class Site:
    def __init__(self, folder, stack):
        data = folder / "data"
        write_list(data, "secret/telltale", SECRETS)
        write_list(data, "free/list", {"rule_id": "top-first", "feedback_switches": "Free", "pregame": "own"})
        write_list(data, "brief/list", {"max_boards": 1, "pregame": "brief"})
        write_list(data, "broken/telltale", {"max_boards": "three"})
        write_list(data, "coop.bot/list", {"bot": "pseudo"})
        write_list(data, "coop.two/list")
        files = {"shapes/moon.svg": "<svg/>", "shapes/properties.csv": "image\nmoon", "rules/plan.svg": "top-first"}
        files |= {f"pregame/own/instructions/{name}": name for name in ("p10.png", "p2.JPG", "cover.png", "p1.txt")}
        files |= {"pregame/own/consent.html": "Agree?", "colors/colors.csv": "#name,r,g,b\nred,220,20,0"}
        files |= {"pregame/own/art/logo.PNG": "logo", "pregame/own/é.pdf": "sheet", "pregame/other/logo.png": "theirs"}
        files |= {
            "pregame/brief/consent.html": '<img src="our%20logo.png">',
            "pregame/brief/debriefing.html": '<img src="rule.png">',
            "pregame/brief/demographics.json": "[]",
            **{f"pregame/brief/{name}": name for name in ("our logo.png", "rule.png", "debriefing.uid.html")},
        }
        for name, text in files.items():
            (data / name).parent.mkdir(parents=True, exist_ok=True)
            (data / name).write_text(text)
        (data / "pregame/own/link.svg").symlink_to(data / "rules/plan.svg")
        service = stack.enter_context(TableService(str(folder / "lab.db"), Settings()))
        self.lab = stack.enter_context(Lab(service.database, LabSettings(str(data), bot_pause=0)))
        self.url = stack.enter_context(serving(service, self.lab)) + "/lab"
        origin = {"origin": "https://client.example"}
        self.http = stack.enter_context(httpx.Client(base_url=self.url, headers=origin, trust_env=False, verify=False))

    def post(self, route, **fields):
        reply = self.http.post(route if route.startswith("/") else f"{GAME}/{route}", data=fields)
        assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (200, "*")
        assert "null" not in reply.text
        return reply.json()

    def get(self, path, **fields):
        return self.http.get(path, params=fields)

    def begin(self, name, plan, **more):
        """Return the fields that name the episode, and the reply that gave it."""
        assert not self.post("player", playerId=name, exp=plan, **more)["error"]
        reply = self.post("newEpisode", playerId=name, **more)
        return {"playerId": name, "episode": reply.get("episodeId"), **more}, reply

    @contextmanager
    def socket(self, introduction):
        with connect(f"ws{self.url[4:]}/websocket/watchPlayer", origin="https://client.example", proxy=None) as socket:
            socket.send(f"IAM {introduction}")
            socket.status = [socket.recv(30) for _ in range(2)][1]
            yield socket


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with ExitStack() as stack:
        yield Site(tmp_path_factory.mktemp("site"), stack)


def buckets(reply):
    return sorted(piece["buckets"] for piece in reply["display"]["board"]["value"])


def test_no_reply_names_the_rule_the_list_a_bots_numbers_or_a_path(site):
    mine, first = site.begin("curious", "secret")
    replies = [first, site.post("player", playerId="curious"), site.post("move", **mine, cnt=0, id=0, bid=0)]
    replies += [site.post("guess", **mine, data="?"), site.post("player", playerId="other", exp="missing")]
    text = json.dumps(replies)
    assert "I suggest" in text
    assert not [word for word in ("top-first", "telltale", "pseudo", "0.3", "RValue", "pos:", "/data") if word in text]
    assert buckets(first) == [[], [], [], [0, 1, 2, 3]]


def test_under_free_feedback_only_the_rule_game_client_is_told_what_can_move(site):
    assert buckets(site.begin("theirs", "free")[1]) == [[], [], [], [0, 1, 2, 3]]
    _, ours = site.begin("ours", "free", token=TOKEN)
    assert (buckets(ours), ours["para"]["feedback_switches"]) == ([[0, 1, 2, 3]] * 4, "free")


def test_letting_someone_use_any_browser_changes_nothing_that_they_are_sent(site):
    mine, _ = site.begin("moved", "free", token=TOKEN)
    before = [site.post(route, **mine) for route in ("player", "newEpisode")]
    release(site.lab.store, "moved")
    for browser in ({"token": TOKEN[::-1]}, {}):
        assert [site.post(route, playerId="moved", **browser) for route in ("player", "newEpisode")] == before


def test_a_player_who_registered_with_a_token_can_do_nothing_without_it(site):
    mine, _ = site.begin("bound", "free", token=TOKEN)
    for stranger in ({"playerId": "bound"}, {"playerId": "bound", "token": TOKEN[::-1]}, {}):
        fields = {"episode": mine["episode"], "cnt": 0, "id": 0, "bid": 0, "data": "x", "number": 0, **stranger}
        fields |= {"dir": "demographics", "file": "bound.csv"}
        routes = ["player", "newEpisode", "move", "pick", "guess", "giveUp", "activateBonus", "consent", "adviceShown"]
        for reply in (site.post(route, **fields) for route in [*routes, "/game-data/GameService/writeFile"]):
            assert reply["error"]
            assert "another browser" in reply["errmsg"] or not stranger
    with site.socket("bound") as refused, site.socket(f"bound {TOKEN}") as admitted:
        assert ("another browser" in refused.status, admitted.status) == (True, "STATUS You are bound")
    bearer = {"authorization": f"Bearer {TOKEN}"}
    assert site.http.options(f"{GAME}/display").headers["access-control-allow-headers"].startswith("authorization")
    assert (
        site.http.get(f"{GAME}/display", params={"episode": mine["episode"]}, headers=bearer).json()["transcript"] == []
    )
    assert not site.post("consent", **mine)["error"]
    assert site.post("player", **mine)["consented"]


def test_bad_requests_leave_the_episode_as_it_was(site):
    mine, first = site.begin("clumsy", "free")
    for junk in ("", "null", "-5", "1e3", "9" * 30, "\0", "１", "../x"):  # noqa: RUF001
        for field in ("episode", "playerId", "cnt", "id", "bid"):
            if (field, junk) not in (("playerId", ""), ("playerId", "null")):
                reply = site.http.post(f"{GAME}/move", data=mine | {"cnt": 0, "id": 0, "bid": 0, field: junk})
                assert reply.json()["code"] in (-2, -6, -7, -9)
    assert site.http.post(f"{GAME}/player", content=b"playerId=\xff%ff&exp=%00").json()["error"]
    assert site.post("player", playerId="clumsy", exp="secret")["error"]
    assert site.post("newEpisode", playerId="clumsy") == first
    piece = next(piece for piece in first["display"]["board"]["value"] if piece["buckets"])
    bx, by = [(0, 7), (7, 7), (7, 0), (0, 0)][BUCKETS[piece["color"]]]
    assert site.post("move", **mine, cnt=0, x=piece["x"], y=piece["y"], bx=bx, by=by, reaction="NaN")["code"] == 0


def test_pages_and_images_come_only_from_their_own_folders(site):
    site.begin("reader", "free")
    pages = "/game-data/PregameService/getPage"
    page = site.get(pages, playerId="reader", name="consent.html").json()
    assert (page["value"], page["bookletSize"]) == ("Agree?", 2)
    booklet = [site.get("/GetBookletPageServlet", playerId="reader", pageNo=number) for number in range(3)]
    assert [one.text if one.is_success else one.status_code for one in booklet] == ["p2.JPG", "p10.png", 404]
    assert (
        site.get("/admin/getSvg.jsp", shape="MOON").text == site.get("/GetImageServlet", image="MOON").text == "<svg/>"
    )
    for name in ("bucket", "happy", "unhappy", "STAR", "/composite/h3/rq/bs"):
        assert site.get("/GetImageServlet", image=name).headers["content-type"] == "image/svg+xml"
    assert site.get(f"{GAME}/colorMap").json()["RED"] == [220, 20, 0]
    rules = site.lab.catalogue.folder.root / "rules"
    for name in ("../../rules/top-first.txt", str(rules / "top-first.txt"), "\0", "x" * 5000, ""):
        assert site.get(pages, playerId="reader", name=name).json()["error"]
    for name in ("../rules/plan", "../rules/plan.svg", str(rules / "plan"), "properties.csv", "/composite/h3/*", "\0"):
        assert site.get("/GetImageServlet", image=name).status_code == 404
        assert site.get("/admin/getSvg.jsp", shape=name).status_code == 404


def test_only_pictures_and_pdfs_beside_a_players_own_pages_are_served(site):
    def get(name, player="looker"):
        return site.get("/game-data/PregameService/getFile", playerId=player, name=name)

    finish(Participant(site.lab, "looker", "free"))
    logo, sheet = get("art/logo.PNG"), get("é.pdf")
    assert [(one.text, one.headers["content-type"]) for one in (logo, sheet)] == [
        ("logo", "image/png"),
        ("sheet", "application/pdf"),
    ]
    assert ["sandbox" in one.headers["content-security-policy"] for one in (logo, sheet)] == [True, False]
    outside = ["../other/logo.png", "../../rules/plan.svg", str(site.lab.catalogue.folder.root / "rules/plan.svg")]
    for name in (*outside, "link.svg", "consent.html", "instructions/p1.txt", "absent.png", "\0.png", ""):
        assert get(name).status_code == 404, name
    assert get("art/logo.PNG", "nobody").status_code == 404


def test_only_the_consent_form_and_its_files_are_served_before_the_end(site):
    def ask(route, name):
        return site.get(f"/game-data/PregameService/{route}", playerId="nosy", name=name)

    def served():
        pages = ["consent.html", "debriefing.html", "./debriefing.html", "debriefing.uid.html", "demographics.json"]
        found = [name for name in pages if "value" in ask("getPage", name).json()]
        found += ["survey"] * ("questions" in ask("getSurvey", "").json())
        return found + [name for name in ("our logo.png", "rule.png") if ask("getFile", name).is_success]

    one = Participant(site.lab, "nosy", "brief")
    assert served() == ["consent.html", "our logo.png"]
    one.next()
    one.move()
    assert served() == ["consent.html", "our logo.png"]
    assert ask("getPage", "instructions/../debriefing.html").json()["errmsg"].startswith("Until the game is over")
    finish(one)
    assert len(served()) == 8


def test_the_rule_game_client_gets_a_page_of_instructions_where_a_study_has_none(site):
    site.begin("pictureless", "brief")
    sizes = [
        site.get("/game-data/PregameService/getBookletSize", playerId="pictureless", **more).json()["bookletSize"]
        for more in ({}, {"mayBeEmpty": "true"})
    ]
    first, second = (site.get("/GetBookletPageServlet", playerId="pictureless", pageNo=number) for number in (0, 1))
    assert (sizes, first.headers["content-type"], second.status_code) == ([1, 0], "image/svg+xml", 404)
    assert "How to play" in first.text


def test_a_link_that_is_closed_or_faulty_names_no_plan(site, monkeypatch):
    def refusal(plan):
        return site.post("player", playerId="linked", study=study_of(site.lab.store.database, plan).key)["errmsg"]

    assert refusal("broken") == "This study has a fault, which its page on the researchers' desk shows"
    monkeypatch.setattr(site.lab.catalogue, "_open_plans", ["free"])
    assert refusal("secret") == "This study is not open to new participants"


def test_only_a_known_players_survey_can_be_written_and_only_once(site):
    site.begin("writer", "free")
    places = [("rules", "writer.csv"), ("demographics", "../writer.csv"), ("demographics", "nobody.csv")]
    replies = [
        site.post("/game-data/GameService/writeFile", dir=folder, file=file, data=f"try,{number}")
        for number, (folder, file) in enumerate([*places, *[("demographics", "writer.csv")] * 2])
    ]
    assert [reply["error"] for reply in replies] == [True, True, True, False, True]
    assert site.lab.store.find("writer").player.survey == "try,3"


def test_sockets_tell_of_a_partner_and_carry_chat(site):
    site.begin("early", "coop.two")
    with site.socket("early") as early:
        site.begin("late", "coop.two")
        assert early.recv(30).startswith("READY EPI ")
        site.post("mostRecentEpisode", playerId="early")
        with site.socket("late") as late:
            early.send("CHAT " + "x" * 2001)
            early.send("CHAT " + "é" * 2000)
            assert late.recv(30) == "CHAT " + "é" * 2000


def test_a_quick_bots_move_is_announced_until_it_is_fetched(site, monkeypatch):
    monkeypatch.setattr(sockets, "_REMIND_AFTER", 0.05)
    mine, _ = site.begin("slow", "coop.bot")
    with site.socket("slow") as socket:
        site.post("pick", **mine, cnt=0, id=0)
        assert [socket.recv(30)[:9] for _ in range(3)] == ["READY DIS"] * 3
    assert site.get(f"{GAME}/display", **mine).json()["numMovesMade"] == 2


def test_other_sites_are_still_refused_elsewhere(site):
    assert site.http.post(f"{site.url[:-4]}/api/guests", json={"name": "Ann"}).status_code == 403
