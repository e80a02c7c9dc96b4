"""A move late in a long round takes the same work as an early one. Work is counted in calls, not in seconds."""

import copy
import gc
import json
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hosting import GAMES, id_of, on_sqlite

import playbench
from playbench.core.match import MatchState
from playbench.envs import gymnasium_env, pettingzoo_env
from playbench.loader.job import make_job
from playbench.tables.engines.python_worker import _EditionHandler

MARATHON = str(GAMES / "marathon.py")
LONG = 40


def calls(action):
    """Count the functions, Python's and C's, that four runs of `action` call."""
    count = 0

    def note(frame, event, argument):
        nonlocal count
        count += event in ("call", "c_call")

    gc.collect()
    sys.setprofile(note)
    try:
        for _ in range(4):
            action()
    finally:
        sys.setprofile(None)
    return count


def assert_flat(action, moves, hurry=None):
    for _ in range(LONG):
        action()
    early = calls(action)
    for _ in range(moves - 1):
        (hurry or action)()
    action()
    assert calls(action) == pytest.approx(early, rel=0.1)


def walk(match, moves=1):
    for _ in range(moves):
        match.answer(match._state.open_decisions()[0].seat, "walk")
    return match


def work_of(match):
    return match._state.factory.game_class.play_round.__globals__["WORK"]


def test_a_match_is_flat_to_10_000_moves_with_its_bots_views_and_copies():
    def turn():
        [decision] = match.decisions
        kept.append(copy.copy(match))
        with pytest.raises(playbench.IllegalChoiceError):
            match.answer(decision.seat, "fly")
        match.answer(decision.seat, match.suggest(decision.seat, "default").choice)
        assert match.view(0, history=1)["history"][0]["choice"] == {"name": "run", "metres": 2}

    match, kept = playbench.start(MARATHON), []
    assert_flat(turn, 10_000 - LONG - 8, lambda: walk(match))
    assert match.is_over
    assert len(match.view()["history"]) == len(match.answers) == 10_000


def test_environments_are_flat_and_still_give_the_whole_history():
    def step():
        infos.append(copy.deepcopy(seat.step(0)[-1]))  # as Stable-Baselines does
        assert infos[-1]["view"]["round"] == 1
        table.last()
        table.step(0)

    options = {"probe": 50, "params": {"can_trip": False}}
    seat, table, infos = gymnasium_env(MARATHON, **options), pettingzoo_env(MARATHON, **options), []
    seat.reset(seed=1), table.reset(seed=1)
    assert_flat(step, 200)
    assert len(infos[9]["view"]["history"]) == len(json.loads(json.dumps(infos[9]["view"].data))["history"]) == 20
    assert len(pickle.loads(pickle.dumps(infos[19]))["view"]["history"]) == 40


def test_two_processes_that_take_turns_at_a_table_stay_flat():
    def move():
        desk, known = desks[len(moves) % 2], max(0, len(moves) - 2)
        desk.replay(**setup, after=known, moves=moves[known:])
        here = {"table": "t", "step": len(moves), "mark": marks[-1], "seat": len(moves) % 2}
        outcome, state = desk.move(**here, pick=desk.consult(**here, bot="default", files=[])["pick"])
        assert (len(outcome["log"]), len(state) < 400) == (1, True)
        moves.append((here["seat"], outcome["move"]))
        marks.append(outcome["mark"])

    job, desks, moves, marks = make_job(MARATHON), [_EditionHandler(), _EditionHandler()], [], ["dealt"]
    setup = {"table": "t", "seats": 2, "params": {}, "seed": 1}
    for desk in desks:
        desk._game_class, desk._book = job.source.game_class, job.book
    assert_flat(move, 200)


def test_a_waiting_round_gives_what_replaying_it_gives(monkeypatch):
    def story():
        match, told = playbench.start("hearts", seed=3), []
        for _ in range(45):
            seat = match.decisions[-1].seat
            told += [match.suggest(seat, "default"), match.view(seat, picture=False, history=3)]
            match.answer(seat, told[-2].choice)
        return told, match.suggest(match.decisions[0].seat, "mcts:5"), match.view(1)

    monkeypatch.setattr(MatchState, "short_round", 1)
    waiting = story()
    monkeypatch.setattr(MatchState, "short_round", 1000)
    assert waiting == story()


def test_copies_crashes_and_other_threads_leave_a_long_round_as_it_was():
    match = walk(playbench.start(MARATHON), LONG)
    before, earlier = match.view(0), copy.copy(match)
    with pytest.raises(ZeroDivisionError):
        match.answer(0, "trip")
    assert match.view(0) == before
    match.answer(0, "run")
    assert earlier.view(0) == before
    with ThreadPoolExecutor(1) as other:
        other.submit(walk, match, 2).result()
    walk(match), walk(earlier, 4)
    for one in (match, earlier):
        assert one.view(0) == playbench.start(MARATHON, answers=one.answers).view(0)
    assert match.view(0)["players"] != earlier.view(0)["players"]


def test_a_strategy_in_a_long_round_neither_sees_nor_changes_the_real_game():
    match = walk(playbench.start(MARATHON), LONG + 1)
    before = match.view(0)
    assert len({match.suggest(1, "meddler").reason for _ in range(5)}) > 1
    assert match.view(0) == before


def test_a_dropped_match_leaves_no_round_waiting():
    match = playbench.start(MARATHON)
    gc.collect()
    work = work_of(match)
    others = work["running"]
    assert work_of(walk(match, LONG))["running"] == others + 1
    del match
    assert work["running"] == others


@on_sqlite
def test_a_long_round_at_a_table_outlasts_a_crash_and_the_loss_of_its_process(site):
    site.service.library.offer([MARATHON])
    ann, bob = people = site.guests(2)
    table = ann.open("marathon", "me", "open", joined_by=[bob], params={"length": 22})
    walking = {"name": "walk", "metres": 1}
    for step in range(20):
        people[step % 2].move(table, walking)
    assert "ZeroDivisionError" in ann.move(table, "trip", 422)
    ann.move(table, walking)
    stored = site.stored(table)
    site.service.library.engine(stored.edition)._move_pool.processes[0]._child.kill()
    view = bob.move(table, walking)
    direct = walk(playbench.start(MARATHON, seed=stored.seed, params={"length": 22}), 22).view()
    assert [seat["score"] for seat in view["seats"]] == [player["score"] for player in direct["players"]]
    assert [entry["step"] for entry in ann.get(f"/tables/{id_of(table)}/log")] == list(range(1, 23))
