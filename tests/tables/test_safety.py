"""Secrets stay secret, other sites stay out, and bad requests are refused in words."""

import json
import re
import sys
from contextlib import ExitStack

import httpx
import pytest
from hosting import GAMES, PASSWORD, Person, id_of, on_sqlite, serving
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import playbench
from playbench.core.serialize import ORACLE, to_plain
from playbench.server.errors import TooOftenError
from playbench.tables.service import TableService
from playbench.web import sockets as live
from playbench.web.security import Limit, RateLimiter

PAGE = {"X-Playbench-Page": "1"}


@pytest.fixture(autouse=True)
def _hasty_reviews(monkeypatch):
    monkeypatch.setattr("playbench.tables.engines.python._JUDGE", "mcts:12")


def socket_to(url, table, person=None, query="", **options):
    headers = {"Authorization": f"Bearer {person.token}"} if person and person.name else None
    return connect(
        f"{url.replace('http', 'ws')}/api{table}/live{query}",
        additional_headers=headers,
        proxy=None,
        open_timeout=60,
        **options,
    )


def news_until(socket, is_done):
    received = [json.loads(socket.recv(60))]
    while not is_done(received[-1]):
        received.append(json.loads(socket.recv(60)))
    return received


def all_that_reaches(site, table, person, socket):
    """Return as one text the replies of every route about a table, its pages, and what the socket has sent.

    The person keeps earlier replies, so each step is fetched when it is new, and again at the end.
    """
    view = person.get(table)
    person.get(f"{table}/log"), person.get(f"{table}/chat")
    listings = person.http.get("/tables", params={"status": view["status"]}).json()
    person.received += [json.dumps(listing) for listing in listings if listing["id"] == view["id"]]
    for step in range(0 if view["status"] == "ended" else view["step"], view["step"] + 1):
        person.get(f"{table}/steps/{step}")
    pages = [person.http.get(site.url + page).text for page in (table, "/", f"/games/{view['game']}")]
    if view["status"] == "ended":
        pages.append(person.http.get(f"{site.url}/history").text)
        while view["seat"] is not None and (review := person.post(f"{table}/review"))["done"] < review["total"]:
            pass
        person.post(f"{table}/review", 401 if view["seat"] is None else 200)
    frames = news_until(socket, lambda news: news["view"]["version"] == view["version"])
    return "\n".join([*person.received, *pages, json.dumps(frames)])


def scanned_game(site, game, secret_word, may_know):
    """Play a whole game. After each move, compare all that each has received with what they may know."""
    people = site.guests(len(playbench.start(game).view()["players"]))
    name = re.sub(r".*/|\.py", "", str(game))
    table = people[0].open(name, "me", *["open"] * len(people[1:]), joined_by=people[1:])
    seed = site.stored(table).seed
    match, shown, scans = playbench.start(game, seed=seed), set(), 0
    forbidden = [str(seed), f"{seed:x}", *(person.token for person in people)]
    dealt = to_plain([vars(player) for player in match._state.game._seated], ORACLE)
    watchers = [*people, site.anonymous()]
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket_to(site.url, table, person)) for person in watchers]
        while True:
            for seat, (person, socket) in enumerate(zip(watchers, sockets, strict=True)):
                text = all_that_reaches(site, table, person, socket)
                own = set(re.findall(secret_word, json.dumps(dealt[seat]))) if person.name else set()
                assert set(re.findall(secret_word, text)) == may_know(seat, own, shown, match)
                assert not [word for word in forbidden if word in text]
                scans += 1
            if match.is_over:
                return scans
            decision = match.decisions[0]
            people[decision.seat].move(table, "nonsense", 422)
            match.answer(decision.seat, decision.options[0])
            people[decision.seat].move(table, decision.options[0])
            shown |= {move["choice"] for move in match.view()["history"] if move.get("decision") == "show"}


@on_sqlite
def test_nobody_receives_another_seats_secret(site):

    def may_know(seat, own, shown, match):
        """Work out what is known from the rules as a person would, and not from the views that are under test."""
        step, asked = match._state.game.round, [decision.seat for decision in match.decisions]
        buried = 3 if step > 1 or len(asked) != 1 or match.decisions[0].name == "show" else asked[0]
        told = {f"about{seat}x"} if seat <= min(buried, 2) else set()
        told |= {f"whisper{seat}x"} if seat < buried else set()
        return own - {f"whim{seat}x"} | shown | told

    secret_word = r"(?:card|role|face|whim|about|whisper|pass)\d\w?x"
    assert scanned_game(site, GAMES / "spies.py", secret_word, may_know) == 4 * 13


@on_sqlite
def test_a_poker_hand_is_seen_by_its_holder_until_the_showdown(site):
    def may_know(seat, own, shown, match):
        return {player.hand[0] for player in match._state.game._seated} if match.is_over else own

    assert scanned_game(site, "kuhn-poker", r'(?<=[" ])(?:jack|queen|king)(?=\\?")', may_know) == 3 * 3


@on_sqlite
def test_a_coach_that_peeks_sees_only_a_redeal(site):
    people = site.guests(3)
    table = people[0].open("spies", "me", "open", "open", joined_by=people[1:], coach="peeker")
    site.wait(0, table)
    claimed = people[0].get(table)["advice"]["reason"].split()
    assert len(claimed) == 6
    assert set(claimed) != set(people[1].get(table)["position"]["players"][1]["hand"]["cards"])


def test_a_socket_tells_of_another_servers_moves_and_resumes_after_a_break(site):
    ann, bob = site.guests(2)
    table = ann.open("faulty", "me", "open", joined_by=[bob])
    with TableService(site.address, site.service.settings) as other, serving(other) as url:
        with socket_to(url, table, bob) as socket:
            assert news_until(socket, lambda news: news["present"] == [1])
            with socket_to(site.url, table, ann) as hers:
                for one in (socket, hers):
                    assert news_until(one, lambda news: news["present"] == [0, 1])
            assert news_until(socket, lambda news: news["present"] == [1])
            ann.move(table, "fine")
            ann.post(f"{table}/chat", text="Yours")
            received = news_until(socket, lambda news: news["chat"])
            assert [entry["step"] for news in received for entry in news["log"]] == [1]
            assert received[-1]["view"]["decision"]["name"] == "fate"
        bob.move(table, "fine")
        with socket_to(url, table, bob, "?step=1&said=1") as socket:
            news = json.loads(socket.recv(60))
            assert ([entry["step"] for entry in news["log"]], news["chat"]) == ([2], [])
            bob.call("DELETE", "/logins")
            ann.move(table, "fine")
            with pytest.raises(ConnectionClosed, match="4401"):
                news_until(socket, lambda news: False)


@on_sqlite
def test_no_route_or_socket_gives_a_spectator_the_players_chat(site):
    ann, bob, cy = site.guests(3)
    table = ann.open("pig", "me", "open", joined_by=[bob])
    ann.post(f"{table}/chat", text="xyzzy")
    with socket_to(site.url, table, cy) as socket:
        bob.post(f"{table}/chat", text="xyzzy")
        ann.post(f"{table}/cancel"), bob.post(f"{table}/cancel")
        heard = news_until(socket, lambda news: news["view"]["cancelled"])
    assert "Ann votes to cancel the game." in [line["text"] for news in heard for line in news["chat"]]
    routes = cy.http.get(f"{site.url}/openapi.json").json()["paths"]
    paths = [path.format(id=id_of(table), step=0, game="pig") for path in routes if "get" in routes[path]]
    replies = [one.http.get(site.url + path).text for path in [*paths, table, "/"] for one in (cy, site.anonymous())]
    assert f"/api{table}/chat" in paths
    assert "xyzzy" not in json.dumps([heard, replies])
    assert bob.chat(table)[:2] == ["xyzzy", "xyzzy"]


def test_a_page_gets_a_cookie_and_never_a_token(site):
    with httpx.Client(base_url=site.url, trust_env=False, verify=False) as browser:
        reply = browser.post("/api/guests", json={"name": "Ann"}, headers=PAGE)
        assert reply.json() == {"name": "Ann"}
        assert all(flag in reply.headers["set-cookie"] for flag in ("HttpOnly", "SameSite=lax"))
        plan = {"game": "pig", "seats": ["me", "open"]}
        assert browser.post("/api/tables", json=plan).status_code == 403
        assert (
            browser.post("/api/tables", json=plan, headers=PAGE | {"Origin": "https://example.org"}).status_code == 403
        )
        assert browser.post("/api/tables", json=plan, headers=PAGE | {"Origin": "null"}).status_code == 403
        assert browser.post("/api/tables", json=plan, headers=PAGE | {"Origin": site.url}).status_code == 200
        assert "access-control-allow-origin" not in browser.options("/api/tables").headers
        assert browser.get("/", headers={"Host": "example.org"}).status_code == 421
        assert "default-src 'self'" in browser.get("/").headers["content-security-policy"]


def test_a_socket_from_another_site_is_refused(site):
    table = site.guests(1)[0].open("pig", "me", "open")
    with pytest.raises(InvalidStatus, match="403"):
        socket_to(site.url, table, origin="https://example.org")
    with socket_to(site.url, table, origin=site.url) as socket:
        assert json.loads(socket.recv(60))["view"]["status"] == "open"


FAR_TOO_DEEP = (400, "parsing the body") if sys.version_info < (3, 14) else (422, "nested more than 32")
"""Later Pythons can parse it."""


@pytest.mark.parametrize(
    ("body", "status", "complaint"),
    [
        (b"", 422, "must be a JSON object"),
        (b"{version", 422, "must be a JSON object"),
        (b"[]", 422, "must be a JSON object"),
        (b"\xff\xfe\xfd", 400, "parsing the body"),
        (b'{"choice": "roll"}', 422, "version: Field required"),
        (b'{"version": true, "choice": "roll"}', 422, "version: "),
        (b'{"version": 0, "choice": NaN}', 422, "choice: a number must be finite"),
        (b'{"version": 0, "choice": "\\ud800"}', 422, "half of a Unicode character"),
        (b'{"version": 0, "choice": 1%b}' % (b"0" * 400), 422, "not an option"),
        (b'{"version": 0, "choice": %b}' % (b"[" * 40 + b"]" * 40), 422, "nested more than 32"),
        (b'{"version": 0, "choice": %b}' % (b"[" * 30_000 + b"]" * 30_000), *FAR_TOO_DEEP),
        (b" " * 65_537, 413, "up to 65,536 bytes"),
    ],
    ids=range(12),
)
@on_sqlite
def test_a_bad_body_is_explained(site, body, status, complaint):
    [ann] = site.guests(1)
    reply = ann.http.post(
        f"{ann.open('pig', 'me', 'bot:random')}/moves", content=body, headers={"Content-Type": "application/json"}
    )
    assert (reply.status_code, complaint in reply.json()["detail"]) == (status, True), reply.text


@pytest.mark.parametrize("name", ["", " \t", "\u200b", "x" * 31, 7, None])
def test_a_name_must_be_one(site, name):
    assert "name" in site.anonymous().post("/guests", 422, name=name)


def test_names_stay_text_in_pages(site):
    ann = Person(site.url, "<script>alert(1)</script>")
    ann.open("pig", "me", "open")
    for page in ("/", "/account", "/games/pig"):
        text = ann.http.get(site.url + page).text
        assert "&lt;script&gt;alert" in text
        assert "<script>alert" not in text


@on_sqlite
def test_rates_are_limited(site):
    [ann], far = site.guests(1), site.anonymous()
    chat = f"{ann.open('pig', 'me', 'open')}/chat"
    assert statuses(lambda: ann.http.post(chat, json={"text": "Hi"})).index(429) >= 30
    far.http.headers["X-Forwarded-For"] = "192.0.2.1"  # as a proxy on this machine would say
    assert statuses(lambda: far.http.post("/guests", json={"name": "Far"})).index(429) >= 30
    name = site.account("Bob").name
    assert statuses(lambda: ann.http.post("/logins", json={"name": name, "password": "guess"})).index(429) >= 10
    ann.post("/logins", 429, name=name.upper(), password=PASSWORD)


def test_servers_share_their_rate_limits(site):
    limit, servers = Limit("tries", 4), [RateLimiter(), RateLimiter()]
    for server in servers * 2:
        server.check_rate(limit, "Ann")
    for server in servers * 2:
        server.share(site.service.database)
    for server in servers:
        server.check_rate(limit, "Bob")
        with pytest.raises(TooOftenError):
            server.check_rate(limit, "Ann")


@on_sqlite
def test_an_address_has_only_so_many_sockets_at_once(site, monkeypatch):
    def far_socket():
        address, headers = f"ws{url[4:]}/api{table}/live", {"X-Forwarded-For": "192.0.2.2"}
        return connect(address, additional_headers=headers, proxy=None, open_timeout=60)

    table = site.guests(1)[0].open("pig", "me", "open")
    monkeypatch.setattr(live.TableConnection, "max_per_address", 2)
    with serving(site.service) as url, far_socket(), far_socket(), pytest.raises(InvalidStatus, match="403"):
        far_socket()


def statuses(request):
    found = [request().status_code]
    while found[-1] != 429 and len(found) < 100:
        found.append(request().status_code)
    return found


@on_sqlite
def test_openapi_describes_the_routes(site):
    described = site.anonymous().http.get(f"{site.url}/openapi.json").json()
    moving = described["paths"]["/api/tables/{id}/moves"]["post"]
    assert moving["responses"]["200"]["content"]["application/json"]["schema"]["$ref"].endswith("/View")
