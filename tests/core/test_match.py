import copy
import itertools
import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import BRIEF, played

import playbench
from playbench import Game, IllegalChoiceError, Record, RulesError, Secret, param
from playbench.core.decisions import Move
from playbench.loader.find_game import bundled_games


class OneRound(Game):
    def is_over(self):
        return self.round == 1


@given(st.sampled_from(sorted(bundled_games())), st.integers(0, 10**6))
def test_answering_one_at_a_time_gives_the_game_that_direct_play_gave(name, index):
    direct = played(name, index, bots="random", params=BRIEF.get(name))
    match = playbench.start(name, index=index, params=BRIEF.get(name))
    moves = [event for event in direct._referee.history if isinstance(event, Move)]
    for move in moves[:60]:
        match.answer(move.decision.seat, move.choice)
    if len(moves) <= 60:
        assert match.is_over
        assert match.winners == sorted(player.seat for player in direct.winners())
        assert [player["score"] for player in match.view()["players"]] == [player.score for player in direct._seated]
    else:
        assert match.decisions[0] == moves[60].decision


@pytest.mark.parametrize("name", ["floodwatch", "golf", "harbour", "kuhn-poker"])
def test_a_match_goes_on_from_its_saved_answers_and_a_copy_goes_its_own_way(name):
    match = playbench.start(name, seed=5)
    seat = match.decisions[0].seat
    match.answer(seat, match.suggest(seat, "random").choice)
    before, copies = match.view(0), [copy.copy(match), copy.deepcopy(match)]
    for _ in range(12):
        for decision in match.decisions[:1]:
            match.answer(decision.seat, match.suggest(decision.seat, "random").choice)
    assert playbench.start(name, seed=5, answers=json.loads(json.dumps(match.answers))).view(0) == match.view(0)
    assert [(one.view(0), one.answers) for one in copies] == [(before, match.answers[:1])] * 2


def test_a_bot_does_not_repeat_itself_in_a_match_that_is_loaded_for_each_move():
    answers = []
    for _ in range(5):
        answers.append((0, playbench.start("golf", answers=answers).suggest(0, "random").choice))
    assert len({shot["angle"] for _, shot in answers}) == 5


def test_answers_that_do_not_fit_are_refused_and_so_is_pickling():
    with pytest.raises(playbench.InputError, match=r"answers\[1\] does not fit. 'a1' is not an option"):
        playbench.start("tic-tac-toe", answers=[(0, "a1"), (1, "a1")])
    with pytest.raises(playbench.InputError, match=r"answers\[0\] must be a seat and a choice"):
        playbench.start("tic-tac-toe", answers=["a1"])
    with pytest.raises(TypeError, match=r"Save match\.answers"):
        pickle.dumps(playbench.start("pig"))


def test_a_seat_sees_its_own_card_and_decision_and_no_other():
    match = playbench.start("kuhn-poker")
    first, second, spectator = match.view(0), match.view(1), match.view()
    assert [player["hand"]["cards"] for player in first["players"]] == [["king"], [None]]
    assert [player["hand"]["cards"] for player in second["players"]] == [[None], ["jack"]]
    assert (first["decision"]["options"], second["decision"]) == (["check", "bet"], None)
    assert not any(card in json.dumps(spectator) for card in ("jack", "queen", "king"))


def test_players_who_choose_together_answer_in_any_order_and_see_nothing_until_all_have():
    class Auction(OneRound):
        seats = 3

        def play_round(self):
            bids = self.choose_together("bid", lambda player: range(player.seat + 2))
            for player, bid in bids.items():
                player.score = bid

    match = playbench.start(Auction)
    assert [decision.options for decision in match.decisions] == [[0, 1], [0, 1, 2], [0, 1, 2, 3]]
    before = match.view(0)
    match.answer(2, 3)
    match.answer(1, 2)
    assert match.view(0) == before
    with pytest.raises(IllegalChoiceError, match="Seat 2 has nothing to decide"):
        match.answer(2, 0)
    match.answer(0, 1)
    assert [entry["choice"] for entry in match.view(0)["history"]] == [1, 2, 3]
    assert match.winners == [2]


def test_a_continuous_decision_takes_any_point_within_its_ranges():
    class Shot(OneRound):
        seats = 1

        def play_round(self):
            self.shot = self.players[0].choose_within("shot", {"angle": (0, 360), "power": (0, 1)})

    match = playbench.start(Shot)
    for illegal in [{"angle": 361, "power": 0}, {"angle": float("nan"), "power": 0}, {"angle": 1}, "hard", [1, "x"]]:
        with pytest.raises(IllegalChoiceError):
            match.answer(0, illegal)
    match.answer(0, (90, 0.5))
    assert match.view()["table"]["shot"] == {"angle": 90.0, "power": 0.5}


def test_secret_answers_parameters_and_announcements_reach_only_their_seat():
    class Whispers(OneRound):
        code = param("plugh", secret=True)
        _scratch = "grue"

        def play_round(self):
            first, second = self.players
            self.word = Secret(first, first.choose("word", ["xyzzy", "frotz"], secret=True))
            self.announce("psst", to=first)
            self.log("for the designer")
            second.choose("wait", ["ok"])

    match = playbench.start(Whispers)
    match.answer(0, "xyzzy")
    words = ["xyzzy", "psst", "plugh", "grue", "designer"]
    assert [word for word in words if word in json.dumps(match.view(0))] == ["xyzzy", "psst"]
    assert [word for word in words if word in json.dumps([match.view(1), match.view()])] == []


def test_options_are_plain_data_and_may_be_given_by_value_or_label():
    class Mixed(OneRound):
        def play_round(self):
            options = [(1, 2), Record(name="Imp", cost=1), self.players[1], None]
            self.picks = [options.index(self.players[0].choose("any", options)) for _ in range(4)]

    match = playbench.start(Mixed)
    assert match.decisions[0].options == [[1, 2], {"name": "Imp", "cost": 1}, "Seat 1", None]
    for choice in [None, "Seat 1", "Imp", (1, 2)]:
        match.answer(0, choice)
    assert match.view()["table"]["picks"] == [3, 2, 1, 0]


def test_a_move_that_crashes_the_rules_leaves_the_match_as_it_was():
    class Fragile(OneRound):
        def play_round(self):
            self.players[0].score += 1
            self.share = 6 // self.players[0].choose("divide by", [0, 2])

    match = playbench.start(Fragile)
    before = match.view(0)
    with pytest.raises(ZeroDivisionError):
        match.answer(0, 0)
    assert match.view(0) == before
    match.answer(0, 2)
    assert (match.view()["table"]["share"], match.view()["players"][0]["score"]) == (3, 1)


def test_decisions_in_setup_are_replayed_too():
    class Draft(OneRound):
        def setup(self):
            self.picks = [player.choose("faction", ["elves", "orcs"]) for player in self.players]

        def play_round(self):
            pass

    match = playbench.start(Draft)
    match.answer(0, "orcs")
    match.answer(1, "elves")
    assert (match.is_over, match.view()["table"]["picks"]) == (True, ["orcs", "elves"])


def test_rules_that_swallow_the_pause_are_caught():
    class Greedy(OneRound):
        def play_round(self):
            try:  # noqa: SIM105
                self.players[0].choose("go", ["a", "b"])
            except BaseException:
                pass

    with pytest.raises(RulesError, match="caught the pause"):
        playbench.start(Greedy)


def test_rules_that_offer_other_options_when_replayed_are_caught():
    counter = itertools.count()

    class Drifting(OneRound):
        def play_round(self):
            self.players[0].choose("go", ["a", next(counter)])

    with pytest.raises(RulesError, match="but replayed"):
        playbench.start(Drifting).answer(0, "a")


def test_a_view_of_a_densely_linked_map_is_finite():
    class Room:
        def __init__(self, name):
            self.name, self.doors = name, []

    class Maze(OneRound):
        def setup(self):
            self.rooms = [Room(number) for number in range(30)]
            for room in self.rooms:
                room.doors = self.rooms[1:]

        def play_round(self):
            pass

    assert playbench.start(Maze).view()["table"]["rooms"][0]["doors"][0] == {"name": 1}
