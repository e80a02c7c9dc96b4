"""Making, filling and starting tables; guests and accounts."""

import re
from datetime import UTC, datetime

import pytest
from hosting import PASSWORD, Person, id_of, on_sqlite

from playbench.server.settings import DAY, HOUR


def set_karma(site, person, karma):
    site.service.accounts.update(site.service.accounts.find_by_token(person.token), karma=karma)


@pytest.mark.parametrize(
    ("plan", "complaint"),
    [
        ({"game": "pgi"}, "Did you mean 'pig'?"),
        ({"game": "games/faulty.py"}, "no game"),
        ({"seats": ["me"]}, "for 2 to 6 players, not 1"),
        ({"seats": ["me", "me"]}, "two seats"),
        ({"seats": ["me", "you"]}, "seats[1] must be"),
        ({"seats": ["me", "invite:Nobody"]}, "seats[1]: No account"),
        ({"seats": "me"}, "seats: "),
        ({"params": {"hold.at": 1}}, "params.hold.at: the game has no parameter 'hold.at'."),
        ({"params": {"gaol": 1}}, "params.gaol: the game has no parameter 'gaol'. Did you mean 'goal'?"),
        ({"params": {"goal": "many"}}, "must be a whole number"),
        ({"params": {"goal": ["../secrets"]}}, "cannot name a file"),
        ({"clock": {"start": 23 * HOUR, "end": HOUR}}, "clock: clocks must run for at least 3 hours"),
        ({"least_karma": 71}, "up to 70"),
        ({"elo_range": [0, 99]}, "at least 100 wide"),
        ({"elo_range": [1, 500]}, "hold your own 0"),
        ({"starts_at": "2001-01-01T00:00:00Z"}, "within the next 10 days"),
        ({"source": "print(1)"}, "source: Extra inputs"),
    ],
)
def test_a_bad_plan_is_explained(site, plan, complaint):
    assert complaint in site.guests(1)[0].post("/tables", 422, **{"game": "pig", "seats": ["me", "open"]} | plan)


def test_the_lobby_lists_only_listed_tables_and_a_host_has_ten(site):
    ann, bob = site.guests(2)
    site.clock.now += 1
    made = [id_of(ann.open("pig", "me", "open", listed=number > 0)) for number in range(10)]
    assert "10 tables" in ann.post("/tables", 429, game="pig", seats=["me", "open"])
    assert {table["id"] for table in bob.get("/tables")} & set(made) == set(made[1:])
    assert {table["id"] for table in ann.get("/tables", mine=True)} == set(made)
    ann.post(f"/tables/{made[0]}/leave")
    ann.get(f"/tables/{made[0]}", 404)
    ann.open("pig", "me", "open")


def test_an_invitation_keeps_a_seat_and_waives_limits(site):
    (ann, bob), cy = site.guests(2), site.account("Cy")
    set_karma(site, cy, 10), set_karma(site, bob, 69)
    table = ann.open("pig", "me", "open", "open", least_karma=70)
    assert "70 karma" in cy.post(f"{table}/join", 403)
    bob.post(f"{table}/invitations", 403, name=cy.name)
    ann.post(f"{table}/invitations", name=cy.name.upper())
    assert cy.get("/tables", mine=True)[0]["is_invited"]
    set_karma(site, bob, 70)
    assert bob.post(f"{table}/join")["seat"] == 2
    site.guests(1)[0].post(f"{table}/join", 409)
    bob.post(f"{table}/leave")
    assert bob.get("/tables", mine=True) == []
    assert cy.post(f"{table}/join")["seat"] == 1


def test_low_karma_allows_two_unfinished_tables(site):
    ann, bob = site.guests(2)
    set_karma(site, bob, 49)
    made = [ann.open("pig", "me", "open") for _ in range(3)]
    bob.post(f"{made[0]}/join"), bob.post(f"{made[1]}/join")
    assert "two unfinished" in bob.post(f"{made[2]}/join", 403)


def test_the_host_may_choose_the_order_within_a_day(site):
    ann, bob = site.guests(2)
    table, forgotten = (ann.open("pig", "me", "open", order="host", joined_by=[bob]) for _ in range(2))
    bob.put(f"{table}/order", 403, order=[1, 0])
    ann.put(f"{table}/order", 422, order=[1, 1])
    view = ann.put(f"{table}/order", order=[1, 0])
    assert (view["status"], view["seat"]) == ("active", 1)
    site.wait(DAY, forgotten)
    assert ann.get(forgotten)["cancelled"]


def test_a_random_order_is_random(site):
    [ann] = site.guests(1)
    assert any(ann.get(ann.open("pig", "me", "bot:random", order="random"))["seat"] == 1 for _ in range(40))


def test_a_scheduled_table_starts_on_time_or_is_cancelled(site):
    ann, bob = site.guests(2)
    when = datetime.fromtimestamp(site.clock.now + 9 * DAY, UTC).isoformat()
    full, short = (ann.open("pig", "me", "open", starts_at=when, joined_by=others) for others in ([bob], []))
    assert site.wait(9 * DAY - 1, full) == 0
    site.wait(1, full), site.wait(0, short)
    assert ann.get(full)["status"] == "active"
    assert ann.get(short)["cancelled"]


@pytest.mark.parametrize(("per_game", "kept_for"), [(600, HOUR), (HOUR, 3 * HOUR), (HOUR + 1, 7 * DAY)])
def test_a_table_that_never_fills_is_deleted(site, per_game, kept_for):
    [ann] = site.guests(1)
    table = ann.open("pig", "me", "open", clock={"per_game": per_game})
    ann.post(f"{table}/chat", text="Anyone?")
    assert site.wait(kept_for - 1, table) == 0
    site.wait(1, table)
    ann.get(table, 404)


def test_a_chosen_seed_repeats_the_deal_and_is_not_rated(site):
    [ann] = site.guests(1)
    first, again, other = (site.stored(ann.open("pig", "me", "open", seed=seed)) for seed in (7, 7, 8))
    assert first.seed == again.seed not in (7, other.seed)
    assert not first.is_rated
    assert not ann.get(ann.open("spies", "me", "open", "open", params={"Password": "pass1x"}))["rated"]


@on_sqlite
def test_changed_rules_are_shown_before_joining_and_are_unrated(site):
    ann, bob = site.guests(2)
    site.clock.now += 1
    view = bob.get(ann.open("pig", "me", "open", params={"Head start": "99", "goal": 100}))
    assert (view["rated"], view["changes"]) == (False, [{"name": "head_start", "value": 99, "usual": 0}])
    assert "Changed rules: head start 99" in bob.http.get(site.url).text
    assert bob.get(ann.open("pig", "me", "open", params={"goal": 100}))["rated"]


@on_sqlite
@pytest.mark.parametrize(
    ("plan", "words"),
    [
        ({"least_karma": 71}, "Least karma may be up to 70"),
        ({"least_karma": -1, "elo_range": [-1, 5]}, "to 0. The range of Elo must be greater"),
        ({"params": {"head_start": -1}}, "Head start must be at least 0, not -1."),
        ({"starts_at": "2001-01-01T00:00:00Z"}, "The start must lie"),
        ({"seats": ["me", "invite:Nobody"]}, "Player 2: No account"),
        ({"seats": ["bot:random"] * 2}, "A table needs at least one person."),
        (None, "Give your name or sign in first."),
    ],
)
def test_a_page_is_refused_in_its_own_words(site, plan, words):
    person = site.guests(1)[0] if plan else site.anonymous()
    body = {"game": "pig", "seats": ["me", "open"]} | (plan or {})
    detail = person.http.post("/tables", json=body, headers={"X-Playbench-Page": "1"}).json()["detail"]
    assert words in detail
    assert not re.search(r"[_`\[]|params|/api|token", detail), detail


def test_a_guest_who_signs_in_keeps_their_seats_and_namesakes_are_told_apart(site):
    [ann], namesake, account = site.guests(1), Person(site.url, "ANN"), site.account("Annie")
    table = ann.open("pig", "me", "open", joined_by=[namesake])
    shared = ann.open("pig", "me", "open", joined_by=[account])
    namesake.post(f"{table}/chat", text="Hi"), ann.post(f"{table}/chat", text="Hello")
    ann.put(f"{table}/notes", text="Hold at 20")
    ann.post("/logins", name=account.name, password=PASSWORD)
    view = account.move(table, "hold")
    assert [seat["name"] for seat in view["seats"]] == [account.name, "ANN (2)"]
    assert [line["name"] for line in account.get(f"{table}/chat")] == ["ANN (2)", account.name]
    assert (view["is_host"], account.get(f"{table}/notes")["text"]) == (True, "Hold at 20")
    assert [person.get(shared)["seat"] for person in (ann, account)] == [0, 1]


def test_all_finished_games_can_be_found_with_their_dates(site, monkeypatch):
    monkeypatch.setattr("playbench.tables.service.PAGE_SIZE", 2)
    monkeypatch.setattr("playbench.web.pages.PAGE_SIZE", 2)
    [ann] = site.guests(1)
    made = [ann.open("pig", "me", "bot:random") for _ in range(3)]
    for table in made[::-1]:
        site.clock.now += 1
        ann.post(f"{table}/cancel")
    pages = [ann.http.get(f"{site.url}/history?offset={offset}").text for offset in (0, 2)]
    assert [re.findall(r'href="(/tables/\w+)', page) for page in pages] == [made[:2], made[2:]]
    assert ["Older" in page for page in pages] == [True, False]
    assert f'datetime="{datetime.fromtimestamp(site.clock.now, UTC):%Y-%m-%dT%H:%M:%S}' in pages[0]
    [oldest] = ann.get("/tables", status="ended", mine=True, offset=2)
    assert oldest["ended_at"] == site.clock.now - 2


def test_a_guest_becomes_an_account_and_keeps_their_tables(site):
    [ann], stranger = site.guests(1), site.anonymous()
    table = ann.open("pig", "me", "open")
    assert "8 to 200" in ann.post("/accounts", 422, name="Annika", password="short")
    ann.post("/accounts", name="Annika", password=PASSWORD)
    stranger.post("/accounts", 409, name=" ann\u200bIKA ", password=PASSWORD)
    stranger.post("/guests", 409, name="annika")
    assert stranger.post("/logins", 401, name="Annika", password="wrong") == stranger.post(
        "/logins", 401, name="Anika", password="wrong"
    )
    stranger.http.headers["Authorization"] = (
        f"Bearer {stranger.post('/logins', name='annika', password=PASSWORD)['token']}"
    )
    view = stranger.get(table)
    assert (view["seat"], view["host"], view["seats"][0]["name"]) == (0, "Annika", "Annika")

    stranger.put("/me/password", 401, old="wrong", new="battery staple")
    ann.get("/me")
    stranger.http.headers["Authorization"] = (
        f"Bearer {stranger.put('/me/password', old=PASSWORD, new='battery staple')['token']}"
    )
    ann.get("/me", 401)
    stranger.call("DELETE", "/logins")
    stranger.get("/me", 401)


def test_chat_is_for_the_players_and_notes_are_private(site):
    ann, bob, cy = site.guests(3)
    table = ann.open("pig", "me", "open", joined_by=[bob])
    ann.post(f"{table}/chat", text="  <b>Good</b>\x00 luck'); --\u202e ")
    bob.post(f"{table}/chat", text="🎲")
    cy.post(f"{table}/chat", 403, text="Hold!")
    assert "500 characters" in bob.post(f"{table}/chat", 422, text="x" * 501)
    assert cy.chat(table) == site.anonymous().chat(table) == []
    assert bob.chat(table) == ["<b>Good</b> luck'); --", "🎲"]
    assert [(line["name"], line["seat"]) for line in ann.get(f"{table}/chat", after=1)] == [("Bob", 1)]
    ann.put(f"{table}/notes", text="Bob\nbluffs")
    assert [person.get(f"{table}/notes")["text"] for person in (ann, bob)] == ["Bob\nbluffs", ""]
    cy.get(f"{table}/notes", 403)
