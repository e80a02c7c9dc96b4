"""Choosing several, putting in order, declining and reacting."""

import copy
import json
import math
from collections import Counter
from dataclasses import dataclass

import pytest
from smugglers import Smugglers
from support import played, seen, table

import playbench
from playbench import Chance, Deck, Game, Hand, IllegalChoiceError, RulesError
from playbench.bots.steering import Steer, SteeredBot
from playbench.core.internals import picked_so_far
from playbench.core.referee import Bot
from playbench.loader.job import make_job
from playbench.workers.observers import OptionObserver


def asking(ask, seats=2):
    """A game of one round, which keeps what `ask(game, first_player)` returns."""

    class Asking(Game):
        def play_round(self):
            self.result = ask(self, self.players[0])

        def is_over(self):
            return self.round == 1

    Asking.seats = seats
    return Asking


def result_of(match):
    assert match.is_over
    return match.view()["table"]["result"]


def every_result(match):
    if match.is_over:
        return [tuple(result_of(match))]
    found = []
    for option in match.decisions[0].options:
        (branch := copy.copy(match)).answer(0, option)
        found += every_result(branch)
    return found


@pytest.mark.parametrize(
    ("ask", "results"),
    [
        (lambda me: me.choose_several("x", "abc", 2), "ab ac ba bc ca cb"),
        (lambda me: me.choose_several("x", "aab", 2), "aa ab ba"),
        (lambda me: me.choose_several("x", "aab", at_most=2), " a aa ab b ba"),
        (lambda me: me.choose_several("x", "ab", at_least=1), "a ab b ba"),
        (lambda me: me.choose_several("x", "", at_most=2), ""),
        (lambda me: me.choose_order("x", "aab"), "aab aba baa"),
    ],
)
def test_each_legal_result_is_reached_in_exactly_one_way(ask, results):
    found = every_result(playbench.start(asking(lambda game, me: ask(me))))
    assert sorted(map("".join, found)) == results.split(" ")


@pytest.mark.parametrize(
    ("ask", "result"),
    [
        (lambda me: me.choose_several("x", "ab", 2), ["a", "b"]),
        (lambda me: me.choose_several("x", "ab", 5), ["a", "b"]),
        (lambda me: me.choose_several("x", "", 1), []),
        (lambda me: me.choose_several("x", "ab", 0), []),
        (lambda me: me.choose_several("x", "ab", -1), []),
        (lambda me: me.choose_order("x", "a"), ["a"]),
        (lambda me: me.choose_order("x", ""), []),
    ],
)
def test_nobody_is_asked_to_take_all_or_none(ask, result):
    assert result_of(playbench.start(asking(lambda game, me: ask(me)))) == result


def test_six_of_twelve_and_nine_in_order_stay_small():
    def ask(game, me):
        return me.choose_several("discard", range(12), 6) + me.choose_order("stack", range(9))

    match, sizes = playbench.start(asking(ask)), []
    while not match.is_over:
        sizes.append(len(match.decisions[0].options))
        assert len(json.dumps(match.view(0))) < 1000
        match.answer(0, match.decisions[0].options[-1])
    assert sizes == [12, 11, 10, 9, 8, 7, 9, 8, 7, 6, 5, 4, 3, 2]
    assert result_of(match) == [11, 10, 9, 8, 7, 6, 8, 7, 6, 5, 4, 3, 2, 1, 0]


def test_a_decision_tells_the_picks_so_far_and_the_bounds():
    match = playbench.start(asking(lambda game, me: me.choose_several("x", [7, 8, 7], at_least=1, prompt="Take some")))
    match.answer(0, 7)
    [decision] = match.decisions
    assert (decision.kind, decision.prompt, decision.at_least, decision.at_most) == ("several", "Take some", 1, 3)
    assert (decision.picked, decision.picked_labels) == ([7], ["7"])
    assert (decision.options, decision.labels) == ([7, 8, None], ["7", "8", "Done"])
    assert match.view(1)["history"] == []
    match.answer(0, 8)
    match.answer(0, "Done")
    assert match.view(1)["history"] == [
        {"round": 1, "seat": 0, "decision": "x", "choice": [7, 8], "text": "Seat 0, x: 7, 8"}
    ]


@dataclass
class Token:
    colour: str


@pytest.mark.parametrize("copies", [2, 40])
def test_equal_things_that_cannot_be_hashed_are_merged_and_each_is_returned_once(copies):
    tokens = [Token("red") for _ in range(copies)] + [Token("blue")]
    game = table()
    chosen = game.players[0].choose_order("x", tokens)
    assert sorted(map(id, chosen)) == sorted(map(id, tokens))
    assert game.players[0].choose("y", tokens, optional=True) in [*tokens, None]
    assert game._referee.history[-1].decision.labels == ["colour red", "colour blue", "Pass"]


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda me: me.choose_several("x", "abc", 2, at_most=3), "either a count, or at_least and at_most"),
        (lambda me: me.choose_several("x", "abc", at_least=3, at_most=2), "at least 3 and at most 2"),
        (lambda me: me.choose_several("x", "abc", 1.5), "a whole number for how many to choose, not 1.5"),
        (lambda me: me.choose_order("x", ["a", None]), "None cannot be an option of 'x'"),
        (lambda me: me.choose("x", "ab", prompt=3), "The prompt of 'x' is the question in words"),
    ],
)
def test_a_decision_that_makes_no_sense_is_refused(ask, words):
    with pytest.raises(RulesError, match=words):
        ask(table().players[0])


# Whole answers


def test_a_match_takes_the_rest_as_a_list_and_keeps_single_picks():
    game = asking(lambda game, me: me.choose_order("x", "abcd") + me.choose_several("y", [(1, 2), (3, 4), (5, 6)]))
    match = playbench.start(game)
    match.answer(0, "c")
    match.answer(0, ["a", "d", "b"])
    match.answer(0, [3, 4])
    match.answer(0, [(1, 2)])
    assert result_of(match) == ["c", "a", "d", "b", [3, 4], [1, 2]]
    assert [choice for _, choice in match.answers] == ["c", "a", "d", [3, 4], [1, 2], None]
    assert result_of(playbench.start(game, answers=match.answers)) == result_of(match)


@pytest.mark.parametrize(
    ("answer", "words"),
    [(["a"], "takes 2, not the 1"), (["a", "z"], "'z' is not an option"), (["b", "b"], "b more often than")],
)
def test_a_bad_list_leaves_the_match_as_it_was(answer, words):
    match = playbench.start(asking(lambda game, me: me.choose_several("x", "aabc", 2)))
    with pytest.raises(IllegalChoiceError, match=words):
        match.answer(0, answer)
    assert (match.answers, match.decisions[0].picked) == ([], [])


def test_rules_that_fail_after_a_list_leave_the_match_as_it_was():
    match = playbench.start(asking(lambda game, me: 1 / min(me.choose_several("x", range(4), 2))))
    with pytest.raises(ZeroDivisionError):
        match.answer(0, [1, 0])
    match.answer(0, [2, 3])
    assert result_of(match) == 0.5


def discarding(strategy, **bounds):
    game = asking(lambda game, me: me.choose_several("x", [5, 1, 1, 4, 2, 3], **bounds), seats=1)
    game.strategy(name="default")(strategy)
    return game


def test_a_strategy_that_gives_a_list_is_asked_once_and_sees_repeats():
    asked = []

    def lowest(game, me, options):
        asked.append(options.copy())
        return sorted(option for option in options if option)[:3]

    assert played(discarding(lowest, at_most=5)).result == [1, 1, 2]
    assert asked == [[5, 1, 1, 4, 2, 3, None]]


def test_a_strategy_may_go_pick_by_pick():
    def up_to_nine(game, me, options, picked_so_far):
        return max((option for option in options if option and sum(picked_so_far) + option <= 10), default=None)

    assert played(discarding(up_to_nine)).result == [5, 4, 1]


@pytest.mark.parametrize("is_restarted", [False, True])
def test_a_list_holds_where_a_strategy_is_consulted_pick_by_pick(is_restarted):
    match = playbench.start(discarding(lambda game, me, options: sorted(filter(None, options))[:3]))
    while not match.is_over:
        match = copy.copy(match) if is_restarted else match
        match.answer(0, match.suggest(0, "default").choice)
    assert result_of(match) == [1, 1, 2]


def test_after_a_slip_a_strategy_goes_on_with_its_list():
    game = discarding(lambda game, me: [3, 2, 1], count=3)
    results = Counter(tuple(played(game, index, bots="default:error=0.2").result) for index in range(150))
    assert results[3, 2, 1] == pytest.approx(150 * 0.8**3, abs=4 * math.sqrt(150 / 4))
    after_a_slip = {result[1:]: times for result, times in results.items() if result[0] in (4, 5)}
    assert max(after_a_slip, key=after_a_slip.get) == (3, 2)


def test_a_strategys_bad_list_is_blamed_on_it():
    with pytest.raises(IllegalChoiceError, match=r"'x' takes up to 2, not the 3 of \[1, 2, 3\]") as caught:
        played(discarding(wrong := lambda game, me: [1, 2, 3], at_most=2))
    assert caught.value._culprit is wrong


def test_a_bot_knows_its_picks_so_far_and_only_in_a_series():
    class Noting(Bot):
        def choose(self, me, name, options, about):
            notes.append([picked_so_far(player).copy() for player in game.players])
            return 0

    game, notes = table(players=2), []
    game._referee.bots = [Noting(), Noting()]
    game.choose_several_together("x", "abc", 2)
    game.players[0].choose("y", "ab")
    assert notes == [[[], []], [[], []], [["a"], []], [[], ["a"]], [[], []]]


# Together


def test_nobody_waits_for_the_others_between_picks_and_none_sees_them():
    def ask(game, me):
        return list(game.choose_several_together("x", "abcd", lambda player: player.seat + 1).values())

    match = playbench.start(asking(ask, seats=3))
    before = match.view(0)
    for choice in "dcb":
        match.answer(2, choice)
        assert match.view(0) == before
    match.answer(1, "a")
    match.answer(0, "b")
    assert [(decision.seat, decision.picked) for decision in match.decisions] == [(1, ["a"])]
    match.answer(1, "c")
    assert result_of(match) == [["b"], ["a", "c"], ["d", "c", "b"]]


def test_a_secret_series_leaves_one_entry_whatever_its_length():
    game = asking(lambda game, me: bool(me.choose_several("x", "abc", secret=True)) and None)
    histories = []
    for whole in ([], ["a"], ["c", "b", "a"]):
        (match := playbench.start(game)).answer(0, whole)
        histories.append(match.view(1)["history"])
    assert histories == [[{"round": 1, "seat": 0, "decision": "x", "text": "Seat 0, x: (secret)"}]] * 3


def test_all_may_decline_at_once():
    match = playbench.start(asking(lambda game, me: list(game.choose_together("x", "aab", optional=True).values())))
    assert [decision.labels for decision in match.decisions] == [["a", "b", "Pass"]] * 2
    match.answer(1, "b")
    match.answer(0, None)
    assert result_of(match) == [None, "b"]


# Reacting


def reacting(card):
    def ask(game, me):
        me.hand = Hand(me)
        Deck(game, [card]).deal(me.hand)
        reaction = me.react("block", [held for held in me.hand if held == "shield"], source=me.hand)
        game.players[1].choose("next", "ab")
        return reaction

    return playbench.start(asking(ask))


def test_a_rival_cannot_tell_could_not_from_would_not():
    could, could_not = reacting("shield"), reacting("sword")
    assert [match.decisions[0].labels for match in (could, could_not)] == [["shield", "Pass"], ["Pass"]]
    for seat, choice in (0, None), (1, "a"):
        assert could.view(1) == could_not.view(1)
        for match in could, could_not:
            assert [decision.seat for decision in match.decisions] == [seat]
            match.answer(seat, choice)
    assert [entry["text"] for entry in could.view(1)["history"]] == ["Seat 1, next: a"]
    assert could.view(0)["history"][0]["text"] == "Seat 0, block: Pass"


def test_a_reaction_is_seen_by_all():
    (match := reacting("shield")).answer(0, "shield")
    assert match.view(1)["history"][0]["text"] == "Seat 0, block: shield"
    assert match.view(1)["players"][0]["hand"]["cards"] == ["shield"]


# Sources


def test_a_decision_says_where_its_options_lie():
    game = table()
    me, rival, _ = game.players
    me.hand, rival.hand, game.deck = Hand(me, "ab"), Hand(rival, "ab"), Deck(game, "abab", display=2)
    game.piles, game._hidden = {me: ["a"]}, ["a"]
    me.choose("x", me.hand)
    for source in rival.hand, game.deck.display, game.piles[me], game._hidden, None:
        me.choose("x", ["a"], source=source)
    game.choose_several_together("x", "ab", 1, players=[rival], source=lambda player: player.hand)
    assert [move.decision.source for move in game._referee.history if hasattr(move, "decision")] == [
        {"seat": 0, "path": ["hand"]},
        {"seat": 1, "path": ["hand"]},
        {"seat": None, "path": ["deck", "display"]},
        {"seat": None, "path": ["piles", "Seat 0"]},
        None,
        None,
        {"seat": 1, "path": ["hand"]},
    ]


@pytest.mark.parametrize(("secret", "known"), [(False, [None, "a", "a"]), (True, [None] * 3)])
def test_cards_chosen_openly_from_a_hand_are_known_to_all(secret, known):
    game = table()
    me, rival, _ = game.players
    me.hand = Hand(me)
    Deck(game, "aaa").deal(me.hand, 3)
    assert me.choose_several("x", me.hand, 2, secret=secret) == ["a", "a"]
    assert seen(me.hand, rival)["cards"] == known


def test_declining_is_not_counted_among_the_options_that_a_report_judges():
    job = make_job(Smugglers)
    observer = OptionObserver(factory := job.factory())
    observer.bots = [spec.make() for spec in job.bots]
    for index in range(10):
        observer.play(factory.new_game(Chance(index), observer))
    offers, takes = Counter(), Counter()
    for _, decision, option, offered, taken in (row for note in observer.notes for row in note.options):
        offers[decision, option] += offered
        takes[decision, option] += taken
    assert {option for _, option in offers} == {"rum", "silk", "gold", "bribe"}
    assert {decision for decision, _ in offers} == {"deck.deal", "stow", "buy", "bribe"}
    assert takes["stow", "gold"] == offers["stow", "gold"] > 0
    assert takes["bribe", "bribe"] == offers["bribe", "bribe"] > takes["buy", "rum"] == 0


def test_a_strategy_that_is_barred_from_a_pick_goes_on_with_its_list():
    game = table(players=1, game_class=(rules := discarding(lambda game, me: [5, 4, 3], at_most=3)))
    game._referee.bots = [SteeredBot(make_job(rules).bots[0].make(), [Steer(0, "x", "4", False)])]
    game._referee.play(game)
    assert game.result == [5, 3]
