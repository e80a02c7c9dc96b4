"""Search cannot cheat: positions that look alike to a seat give it identical searches under one seed."""

from collections import defaultdict

import pytest
from support import ROOT, figures, need_c_compiler

import playbench
from playbench import Chance, Deck, Game, Hand, Player, Secret
from playbench.bots.search.lookahead import Lookahead
from playbench.core.chance import game_key
from playbench.core.referee import RecordingReferee
from playbench.core.serialize import ORACLE, to_plain
from playbench.core.view import view
from playbench.loader.job import make_job


class Bidder(Player):
    worth: Secret[int]


class SealedAuction(Game[Bidder]):
    """One seals a bid in an envelope first; then the other two bid at once."""

    seats = 3

    def setup(self):
        for player in self.players:
            player.worth = Secret(player, among=[2, 4])

    def play_round(self):
        early, *others = self.players
        self.envelope = Secret(early, early.choose("bid", range(4), secret=True), among=range(4))
        bids = self.choose_together("bid", range(4), players=others) | {early: self.envelope.reveal()}
        buyer = max(self.chance.shuffled(bids), key=bids.get)
        buyer.score += buyer.worth.reveal() - bids[buyer]

    def is_over(self):
        return self.round == 1


class Tricks(Game):
    """Each round shuffles and deals anew, and then plays all its tricks. Suit must be followed."""

    def play_round(self):
        self.deck = Deck(self, [(suit, rank) for suit in "ab" for rank in (1, 2, 3)])
        self.hands = {player: Hand(player) for player in self.players}
        for hand in self.hands.values():
            self.deck.deal(hand, 2)
        for _ in range(2):
            leader, follower = self.players
            self.led = self.hands[leader].play(leader.choose("lead", self.hands[leader]))
            legal = [card for card in self.hands[follower] if card[0] == self.led[0]] or self.hands[follower]
            reply = self.hands[follower].play(follower.choose("follow", legal))
            self.move_to_front(follower if reply[0] == self.led[0] and reply > self.led else leader)
            self.players[0].score += 1

    def is_over(self):
        return self.round == 2


class Pickpockets(Game):
    """Seat 1 takes a card openly, and gives one to seat 2, who plays one. Then seat 0 guesses a card of each."""

    seats = 3

    def setup(self):
        self.deck = Deck(self, "aabbcc")
        self.hands = [Hand(player) for player in self.players]
        for hand in self.hands[1:]:
            self.deck.deal(hand)

    def play_round(self):
        (guesser, giver, taker), (_, first, second) = self.players, self.hands
        first.add(self.deck.draw())
        second.peek(giver)
        first.give(giver.choose("give", first, secret=True), second)
        second.discard(taker.choose("play", second))
        for hand in first, second:
            guess = guesser.choose("guess", "abc")
            hand.reveal()
            guesser.score += guess in hand
        giver.score = 1.5

    def is_over(self):
        return self.round == 1


@Pickpockets.strategy(decision="guess", otherwise="random")
def counting(game, me, asking=0):
    hand = game.hands[1]
    cards = hand.known_to(asking) or hand.unseen_by(asking)
    return max(cards, key=cards.count)


class Swap(Game):
    """Both pass one or two cards at once. Then the first may block with a 1, and each lines up two cards to compare."""

    def play_round(self):
        deck, (first, second) = Deck(self, [1, 1, 2, 2, 3, 3, 3]), self.players
        for player in self.players:
            player.hand = Hand(player)
            deck.deal(player.hand, 3)
        passed = self.choose_several_together("pass", lambda one: one.hand, at_least=1, at_most=2, secret=True)
        Hand.pass_along([first.hand, second.hand], passed.values())
        if first.react("block", [card for card in first.hand if card == 1]):
            first.hand.reveal(1)
            second.score -= 1
        for player in second, first:
            player.score += sum(card * place for place, card in enumerate(player.choose_order("line", player.hand)))

    def is_over(self):
        return self.round == 1


class Stop(BaseException):
    pass


class Inspector(RecordingReferee):
    """Stops at a seat's n-th decision with a choice in it, and can have a bot think about that."""

    def __init__(self, job, seat, skipped, bot):
        super().__init__(job.source.game_class, [spec.make() for spec in job.bots])
        self.keeps_round_log, self.seat, self.skipped, self.bot = True, seat, skipped, bot and job.bot_spec(bot).make()
        self.seen = None

    def answer(self, questions):
        own = next((one for one in questions if one.player.seat == self.seat and len(one.options) > 1), None)
        self.skipped -= own is not None
        if self.skipped >= 0:
            return super().answer(questions)
        game = own.player._game
        self.seen = repr(view(game._factory, game, self.seat, self.history, [own.decision]))
        self.truth = repr(to_plain([game._parts, [u.cards for p in game._parts for u in p._unseen(self.seat)]], ORACLE))
        self.truth += repr([question.decision.picked for question in questions])
        if self.bot:
            self.bot.begin(7)
            self.search = own.advice_from(self.bot), to_plain(getattr(self.bot, "_findings", None), ORACLE)
        raise Stop


def inspect_decision(job, factory, index, seat, skipped, bot=None):
    inspector = Inspector(job, seat, skipped, bot)
    with pytest.raises(Stop):
        inspector.play(factory.new_game(Chance(game_key(1, index)), inspector))
    return inspector


def searches_by_view(game, seat, skipped, bot):
    """Return, for some views, the searches of a bot in different true positions behind that view."""
    job = make_job(game, bots="random")
    factory, alike = job.factory(), defaultdict(dict)
    for index in range(300):
        found = inspect_decision(job, factory, index, seat, skipped)
        alike[found.seen][found.truth] = index
    groups = [list(truths.values())[:3] for truths in alike.values() if len(truths) > 1][:4]
    assert len(groups) >= 2
    return [[inspect_decision(job, factory, index, seat, skipped, bot).search for index in group] for group in groups]


HOARDERS = str(ROOT / "tests/bots/games/hoarders.py")
POSITIONS = [
    ("kuhn-poker", 0, 0),
    ("kuhn-poker", 1, 0),
    ("no-thanks", 1, 0),
    (SealedAuction, 2, 0),
    (Tricks, 0, 0),
    (Pickpockets, 0, 0),
    pytest.param(HOARDERS, 0, 0, id="hoarders"),
    (Swap, 1, 1),
]


@pytest.mark.parametrize("bot", ["mcts:60", "greedy"])
@pytest.mark.parametrize(("game", "seat", "skipped"), POSITIONS)
def test_positions_that_look_alike_give_identical_searches(game, seat, skipped, bot):
    groups = searches_by_view(game, seat, skipped, bot)
    assert all(search == group[0] for group in groups for search in group)
    assert bot == "greedy" or len({repr(group[0]) for group in groups}) > 1


@pytest.mark.parametrize("bot", ["mcts:30", "greedy"])
def test_a_search_learns_neither_a_rivals_picks_so_far_nor_their_number(bot):
    job, searches = make_job(Swap), set()
    for picks in [], [0], [1], [0, 0], [1, -1]:
        match = job.match(job.factory(), 1, 0)
        match.feed(1, 0)
        for pick in picks:
            match.answer(0, match.decision_of(0).options[pick])
        searches.add(
            repr([match.consult(1, bot), to_plain(getattr(match.advisers[1, bot], "_findings", None), ORACLE)])
        )
    assert len(searches) == 1


def test_a_search_cannot_tell_a_rival_who_could_not_react_from_one_who_would_not():
    job, searches, could = make_job(Swap), defaultdict(set), defaultdict(set)
    factory = job.factory()
    for index in range(120):
        match = job.match(factory, 1, index)
        for seat in 0, 1:
            match.answer(seat, match.decision_of(seat).options[:1])
        options = match.decision_of(0).options
        match.answer(0, None)
        if len(match.decision_of(1).options) > 1:
            bot = match.advisers[1, "mcts"] = job.bot_spec("mcts:8").make()
            seen = repr(match.view(1, picture=False))
            could[seen].add(len(options) > 1)
            searches[seen].add(repr([match.consult(1, "mcts"), to_plain(bot._findings, ORACLE)]))
    assert sum(cases == {True, False} for cases in could.values()) >= 5
    assert {len(found) for found in searches.values()} == {1}


def test_look_alike_positions_give_identical_searches_in_the_middle_of_a_trick():
    class FollowOrNot(Tricks):
        def setup(self):
            self.warm_up = self.players[0].choose("ready", ["yes"])

        def is_over(self):
            return self.round == 1

    job = make_job(FollowOrNot, bots="random")
    factory, alike = job.factory(), defaultdict(set)
    for index in range(900):
        inspector = Inspector(job, 1, 0, "mcts:10")
        try:
            inspector.play(factory.new_game(Chance(game_key(1, index)), inspector))
        except Stop:
            alike[inspector.seen].add((inspector.truth, repr(inspector.search)))
    shared = [found for found in alike.values() if len(found) > 1]
    assert len(shared) > 20
    assert all(len({search for _, search in found}) == 1 for found in shared)


@pytest.mark.parametrize(("game", "seat", "skipped"), [POSITIONS[0], *POSITIONS[2:]])
def test_a_search_that_did_peek_would_be_found_out(monkeypatch, game, seat, skipped):
    monkeypatch.setattr(Lookahead, "begin_rollout", lambda self, game: None)
    groups = searches_by_view(game, seat, skipped, "mcts:60")
    assert any(search != group[0] for group in groups for search in group)


def test_a_strategy_may_ask_what_its_own_seat_knows_but_not_what_another_does():
    assert playbench.check(Pickpockets, 10, bots="counting").findings == []
    [finding] = playbench.check(Pickpockets, 10, bots="counting:asking=1").findings
    assert "peeking" in finding.problem


def test_the_parts_for_cards_and_their_redeals_play_natively_as_they_do_in_python():
    need_c_compiler()
    native, plain = (
        playbench.run(HOARDERS, 40, bots="likeliest,greedy:samples=3", rotate=True, compile=how, workers=1, quiet=True)
        for how in ("always", "never")
    )
    assert (native.compiled, native.failed, native.notices) == (True, 0, [])
    assert figures(native) == figures(plain)
