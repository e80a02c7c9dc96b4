"""Clocks, leavers, votes, the sweep, and what they do to ratings."""

import pytest
from hosting import id_of, on_sqlite
from hypothesis import given
from hypothesis import strategies as st
from participants import read_rows

from playbench.server.settings import DAY, HOUR
from playbench.tables.export import export_games
from playbench.tables.model import Clock, Seat, Table
from playbench.tables.ratings import Rating, new_ratings

hours = st.integers(0, 24 * 9)


@given(start=st.integers(0, 23), length=st.integers(3, 24), since=hours, span=hours)
def test_a_daily_window_agrees_with_counting_its_hours(start, length, since, span):
    clock = Clock(start=start * HOUR, end=(start + length) % 24 * HOUR)
    running = [hour for hour in range(since, since + span) if (hour - start) % 24 < length]
    assert clock.elapsed(since * HOUR, (since + span) * HOUR) == len(running) * HOUR
    if running:
        assert clock.deadline(since * HOUR, len(running) * HOUR) == (running[-1] + 1) * HOUR


def remaining(view):
    return [seat["remaining"] for seat in view["seats"]]


def test_each_turn_earns_one_increment_up_to_the_cap_and_lateness_is_a_debt(site):
    ann, bob, cy = site.guests(3)
    table = ann.open("no-thanks", "me", "open", "open", joined_by=[bob, cy], clock={"per_game": 100, "per_move": 10})
    for seconds, person, choice, expected in [
        (30, ann, "take", [80, 100, 100]),  # she stays on turn
        (5, ann, "refuse", [85, 100, 100]),
        (2, bob, "refuse", [85, 100, 100]),
        (150, cy, "refuse", [85, 100, -40]),
    ]:
        site.wait(seconds, table)
        assert remaining(person.move(table, choice)) == expected
    site.wait(25, table)
    assert remaining(bob.get(table)) == [60, 100, -40]
    assert bob.get(table)["seats"][0]["deadline"] == site.clock.now + 60


def test_a_seat_can_be_dropped_only_while_it_is_late(site):
    ann, bob, cy = site.guests(3)
    table = ann.open("pig", "me", "open", joined_by=[bob], clock={"per_game": 60, "per_move": 0})
    site.wait(59, table)
    assert "not run out of time" in bob.post(f"{table}/drop", 409, seat=0)
    site.wait(1, table)
    assert ann.get(table)["seats"][0]["left"] is None
    (
        cy.post(f"{table}/drop", 403, seat=0),
        ann.post(f"{table}/drop", 409, seat=0),
        bob.post(f"{table}/drop", 409, seat=-2),
    )
    ann.move(table, "hold")
    bob.post(f"{table}/drop", 409, seat=0)
    bob.move(table, "hold")
    assert bob.post(f"{table}/drop", seat=0)["seats"][0]["left"] == "dropped"
    bob.post(f"{table}/drop", 409, seat=0)
    assert ann.get("/me")["karma"] == 65


def standing(person):
    me = person.get("/me")
    return me["karma"], me["ratings"].get("faulty")


def test_a_finished_game_moves_elo_and_karma(site):
    ann, [bob] = site.account("Ann"), site.guests(1)
    final = site.play_out(bob.open("faulty", "me", "open", joined_by=[ann]), [bob, ann])
    assert [seat["elo_change"] for seat in final["seats"]] == [1, 30]
    assert (standing(bob), standing(ann)) == ((76, {"elo": 1, "games": 1}), (76, {"elo": 30, "games": 1}))
    names = [row["name"] for row in bob.get("/games/faulty/ratings")]
    assert ann.name in names
    assert "Bob" not in names


def test_a_bot_makes_a_game_unrated(site):
    ann, bob = site.guests(2)
    site.play_out(ann.open("faulty", "me", "open", "bot:default", joined_by=[bob]), [ann, bob])
    assert standing(ann) == (76, None)


def test_every_person_must_vote_and_bots_go_along(site):
    ann, bob = site.guests(2)
    table = ann.open("faulty", "me", "open", "bot:default", joined_by=[bob])
    assert [ann.post(f"{table}/cancel")["status"] for _ in range(2)] == ["active"] * 2
    assert bob.post(f"{table}/cancel")["cancelled"]
    assert standing(ann) == (75, None)


def test_a_quitter_counts_as_a_vote_and_as_the_loser_even_if_the_game_is_cancelled(site):
    ann, bob = site.guests(2)
    table = ann.open("faulty", "me", "open", joined_by=[bob])
    bob.post(f"{table}/quit")
    view = ann.post(f"{table}/quit")
    assert view["cancelled"]
    assert [seat["elo_reason"] for seat in view["seats"]] == [
        "This counts only as a win over Bob, who left, even though the game was cancelled.",
        "Leaving counts as a loss to everyone who stayed, even though the game was cancelled. "
        "A rating of up to 100 never falls, and a first game earns at least 1.",
    ]
    assert (standing(ann), standing(bob)) == ((75, {"elo": 30, "games": 1}), (65, {"elo": 1, "games": 1}))


@on_sqlite
def test_a_quitter_comes_last_and_is_exported_so_although_their_stand_in_won(site, tmp_path):
    ann, bob, cy = site.guests(3)
    table = ann.open("faulty", "me", "open", "open", joined_by=[bob, cy], params={"moves": 1})
    cy.post(f"{table}/quit")
    seats = site.play_out(table, [ann, bob])["seats"]
    assert [(one["score"], one["rank"], one["has_won"]) for one in seats] == [
        (1, 2, False),
        (2, 1, True),
        (3, 3, False),
    ]
    assert "You left" in cy.http.get(site.url).text
    files = export_games(site.service, "faulty", tmp_path / "out.csv")
    [file] = [file for file in files if id_of(table) in file.read_text()]
    assert [(row["left"], row["rank"]) for row in read_rows(file)] == [("", "2"), ("", "1"), ("quit", "3")]
    [game] = read_rows(file.with_name(file.name.replace("-seats", "")))
    assert [game[f"seat {seat} win"] for seat in range(3)] == ["0", "1", "0"]


@pytest.mark.parametrize(
    ("ranks", "winners", "leavers", "places"),
    [
        ([1, 1, 3], [0, 1], [0], [(3, False), (1, True), (2, False)]),
        ([1, 3, 1, 3], [0, 2], [0, 2], [(3, False), (1, True), (3, False), (1, True)]),
        ([1, 1], [], [1], [(1, False), (2, False)]),  # a cooperative game that was lost stays lost
    ],
)
def test_places_allow_for_leavers(ranks, winners, leavers, places):
    seats = [
        Seat(rank=rank, has_won=at in winners, left="quit" if at in leavers else None) for at, rank in enumerate(ranks)
    ]
    assert Table.model_construct(seats=seats).places() == places


def test_the_sweep_warns_once_and_cancels_after_ten_days(site):
    ann, bob = site.guests(2)
    table = ann.open("faulty", "me", "open", joined_by=[bob], clock={"per_game": HOUR})
    assert [site.wait(seconds, table) for seconds in (HOUR + DAY - 1, 1, DAY)] == [0, 1, 0]
    ann.move(table, "fine")
    assert [site.wait(seconds, table) for seconds in (HOUR + DAY, 9 * DAY - 1, 1)] == [1, 0, 1]
    assert [line.split()[0] for line in ann.chat(table)] == ["Ann", "Bob", "Nobody"]
    view = ann.get(table)
    assert view["cancelled"]
    assert not any(seat["left"] for seat in view["seats"])
    assert standing(bob) == (75, None)


@pytest.mark.parametrize(
    ("seats", "old", "new"),
    [
        # 20 * (1 - 1 / (1 + 10 ** (200 / 400))) = 15.2, and twice that at K = 40
        ([Seat(rank=1), Seat(rank=2)], [(300, 20), (500, 10)], [315, 470]),
        ([Seat(rank=1), Seat(rank=1)], [(300, 0), (300, 0)], [300, 300]),
        # 60 * 3 / 5 * (1.5, 0.5, -0.5, -1.5), with the floors
        ([Seat(rank=rank) for rank in (1, 2, 3, 4)], [(110, 0)] * 4, [164, 128, 100, 100]),
        ([Seat(rank=1), Seat(rank=2)], [(50, 0), (50, 0)], [80, 50]),
        # 60 * 3 / 4 * (-1, 0.5, 0.5): the leaver's first place does not count, nor does the others' order
        ([Seat(rank=1, left="quit"), Seat(rank=2), Seat(rank=3)], [(300, 0)] * 3, [255, 323, 323]),
        ([Seat(rank=1, was_coached=True), Seat(rank=2)], [(300, 0)] * 2, [300, 300]),
        ([Seat(rank=2, was_coached=True), Seat(rank=1)], [(300, 0)] * 2, [270, 330]),
    ],
)
def test_elo_by_hand(seats, old, new):
    assert [rating.elo for rating in new_ratings(seats, [Rating(*one) for one in old])] == new
