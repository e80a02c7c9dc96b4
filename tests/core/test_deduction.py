"""Redeals agree with all that a seat has seen, in games that have no code for it."""

from collections import Counter, defaultdict
from itertools import product

import pytest
from redealing import (
    Dealer,
    StowawayJudge,
    distance,
    exact_odds_at_whist,
    hands_of,
    is_possible_at_hearts,
    moves_of,
    visit_positions,
)
from support import near
from telling import Codebreaker, Cups, Draft, Duel, Fireworks, GoFish, Manor, OldMaid, Whist, deal

import playbench
from playbench import Game, param
from playbench.core.decisions import Announcement
from playbench.core.deduction import sampler
from playbench.core.errors import StopRollout
from playbench.core.past import MAX_PICKS_RECALLED, joined
from playbench.core.redeal import Redealer
from playbench.core.serialize import ORACLE, to_plain


def in_round(game, number, look, index=0, **options):
    """Return what `look` makes of the first decision in a round of a random game."""
    found = []

    def visit(me, decision):
        if me._game.round == number:
            found.append(look(me))
        return found

    visit_positions(game, [index], visit, **options)
    return found[0]


def announcements(me):
    return [event.text for event in me._game._referee.history if isinstance(event, Announcement) and event.to is None]


def test_no_redeal_of_hearts_is_impossible():
    verdicts = []

    def visit(me, decision):
        if me.seat == 0 and len(me.hand) in (10, 7, 4):
            verdicts.extend(is_possible_at_hearts(me, game) for game in Dealer(me).deals(12))

    visit_positions("hearts", range(3), visit)
    assert verdicts == [True] * 108


@pytest.mark.parametrize("players", [2, 3])
def test_no_redeal_of_stowaway_is_impossible(players):
    judge, verdicts = StowawayJudge(0), []

    def visit(me, decision):
        if decision.name == "card":
            judge.follow(me)
            assert hands_of(me._game) in judge.worlds
            if me.seat == 0:
                verdicts.extend(hands_of(game) in judge.worlds for game in Dealer(me).deals(20))
        return len(verdicts) == 160

    visit_positions("stowaway", [0], visit, players=players, bots="default")
    assert verdicts == [True] * 160


def test_redeals_are_as_frequent_as_exact_enumeration_says_both_in_a_search_and_one_by_one():
    def look(me):
        odds = exact_odds_at_whist(me)
        if len(odds) == 4:
            firsts = [Dealer(me, key).play_rollout(0) for key in range(40)]
            found.extend([odds, Counter(map(hands_of, Dealer(me).deals(600))), Counter(map(hands_of, firsts))])

    found = []
    next(index for index in range(100) if in_round(Whist, 2, look, index, params={"ranks": 4}) or found)
    odds, in_a_search, one_by_one = found
    assert in_a_search.keys() == one_by_one.keys() == odds.keys()
    assert distance(in_a_search, odds) < 0.07


def test_hidden_dice_are_as_frequent_as_exact_enumeration_says():
    def look(me):
        questions = [
            (face, said == "True") for (_, face), said in zip(moves_of(me, "face"), announcements(me), strict=True)
        ]
        (first, _, second, _), odds = questions, Counter()
        for old, kept, new in product((1, 2, 3), repeat=3):
            odds[new, kept] += all((face in (old, kept)) == was_there for face, was_there in (first, second))
        found = Counter(tuple(game._seated[1].cup.values) for game in Dealer(me).deals(600))
        return found, {cup: count / odds.total() for cup, count in odds.items() if count}

    found, odds = in_round(Cups, 5, look, index=1)
    assert found.keys() == odds.keys()
    assert len(set(odds.values())) > 1 or len(odds) < 9
    assert distance(found, odds) < 0.1


def test_luck_that_is_mixed_with_a_secret_is_as_unknown_as_that():
    def look(me):
        hits = {card: (card + 1) / 4 for card in range(4) if card not in me.hand}
        odds = hits if announcements(me)[0] == "True" else {card: 1 - hit for card, hit in hits.items()}
        found = Counter(game._seated[1].hand[0] for game in Dealer(me).deals(800))
        return distance(found, {card: weight / sum(odds.values()) for card, weight in odds.items()})

    assert in_round(Duel, 3, look) < 0.07


def test_a_secret_agrees_with_a_plain_attribute_that_has_since_been_overwritten():
    def score(guess, code):
        return sum(one == other for one, other in zip(guess, code, strict=True))

    def look(me):
        guesses, true = [guess for _, guess in moves_of(me, "guess")], me._game.code.value
        possible = {code for code in Codebreaker.CODES if all(score(one, code) == score(one, true) for one in guesses)}
        return {game.code.value for game in Dealer(me).deals(300)}, possible

    found, possible = in_round(Codebreaker, 3, look)
    assert 1 < len(possible) < 32
    assert found == possible


def test_a_secret_parameter_agrees_with_what_was_announced():
    class Higher(Game):
        seats = 1
        answer = param(7, secret=True, among=range(10))

        def play_round(self):
            self.announce(self.answer > self.players[0].choose("guess", [4]))

        def is_over(self):
            return self.round == 2

    assert in_round(Higher, 2, lambda me: {game.answer for game in Dealer(me).deals(60)}) == {5, 6, 7, 8, 9}


def test_a_player_holds_one_of_the_cards_that_they_refuted_and_none_of_those_that_they_did_not():
    def look(me):
        named, heard = [card for _, card in moves_of(me, "name")], me._game._referee.history
        for game in Dealer(me).deals(10):
            for event in heard:
                three = set(named[3 * event.round - 3 : 3 * event.round])
                if isinstance(event, Announcement) and event.text.endswith("has none"):
                    assert not three & set(game.find_player(event.text[:6]).hand)
                elif not isinstance(event, Announcement) and event.decision.name == "show":
                    assert three & set(game._seated[event.decision.seat].hand)
            yield hands_of(game)

    assert len(in_round(Manor, 13, lambda me: set(look(me)))) > 2


def test_at_go_fish_a_player_holds_the_rank_that_they_asked_for_and_the_one_asked_has_none():
    def look(me):
        (asker, whom), (_, rank) = moves_of(me, "whom")[-1], moves_of(me, "rank")[-1]
        for game in Dealer(me).deals(8):
            ranks = [[card.rank for card in player.hand] for player in game._seated]
            assert rank in ranks[asker]
            assert rank not in ranks[game.find_player(whom).seat]
            yield hands_of(game)

    for number in 6, 12:
        assert len(in_round(GoFish, number, lambda me: set(look(me)))) > 2


def test_a_player_who_cannot_see_their_own_hand_knows_where_they_were_told_that_a_colour_lies():
    def visit(me, decision):
        moves = moves_of(me, "move")
        if len(moves) > 4 and isinstance(colour := moves[-1][1], str):
            for game in Dealer(me).deals(10):
                hand = game._seated[me.seat].hand
                told.append(str([at for at, card in enumerate(hand) if card[0] == colour]) == announcements(me)[-1])
        return len(told) == 30

    told = []
    visit_positions(Fireworks, [0], visit)
    assert told == [True] * 30


@pytest.mark.parametrize(
    ("game", "number", "params"),
    [
        (Whist, 2, {"ranks": 2}),
        (Cups, 2, {}),
        (Duel, 2, {}),
        (OldMaid, 3, {"cards": 2}),
        (GoFish, 2, {"ranks": 4, "suits": 2}),
    ],
)
def test_positions_that_look_alike_get_identical_deals(game, number, params):
    def visit(me, decision):
        game, history = me._game, me._game._referee.history
        seen[me.seat].append(getattr(game, "steps", 0))
        for seat, player in enumerate(game._seated):
            seen[seat].append(to_plain(vars(player), seat))
        if game.round < number:
            return False
        look = repr([seen[me.seat], [event.seen_from(me.seat) for event in history if event.seen_from(me.seat)]])
        truths = alike[look]
        truths.setdefault(repr(to_plain(game._parts, ORACLE)), index)
        if is_dealing:
            deals.add(repr([to_plain(one._parts, ORACLE) for one in Dealer(me, 1, by_first_option).deals(3)]))
        return True

    def by_first_option(player, name, options, about, pick):
        return 0.9 if pick == 0 else 0.3

    alike, is_dealing = defaultdict(dict), False
    for index in range(150):
        seen = defaultdict(list)
        visit_positions(game, [index], visit, params=params)
    groups, is_dealing = [list(truths.values())[:3] for truths in alike.values() if len(truths) > 1][:3], True
    assert len(groups) == 3
    for group in groups:
        deals = set()
        for index in group:
            seen = defaultdict(list)
            visit_positions(game, [index], visit, params=params)
        assert len(deals) == 1


def test_deals_follow_bayes_rule_at_kuhn_poker():
    bets = {"jack": 0.2, "queen": 0.05, "king": 0.6}

    def likelihood(player, name, options, about, pick):
        return bets[player.hand[0]] if options[pick] == "bet" else 1 - bets[player.hand[0]]

    def visit(me, decision):
        if me.seat == 1 and decision.name not in found:
            odds = {card: bet if decision.name == "answer" else 1 - bet for card, bet in bets.items()}
            del odds[me.hand[0]]
            held = Counter(game.players[0].hand[0] for game in Dealer(me, 1, likelihood).deals(600))
            found[decision.name] = held
            assert {card: held[card] / 600 for card in odds} == {
                card: near(weight / sum(odds.values()), 600) for card, weight in odds.items()
            }

    found = {}
    visit_positions("kuhn-poker", range(8), visit)
    assert found.keys() == {"open", "answer"}


def test_a_deal_is_sampled_once_and_comes_again_with_the_same_luck_and_no_hook_hears_of_a_trial():
    class Counting(Dealer):
        def begin_round(self, game):
            rounds.append(game.round)

    def look(me):
        dealer = Counting(me)
        first = [(hands_of(game), game.chance.roll(1000)) for game in dealer.deals(6)]
        trials = dealer._redealer.sampler.trials
        assert [(hands_of(game), game.chance.roll(1000)) for game in dealer.deals(6)] == first
        assert (dealer._redealer.sampler.trials, len(set(first))) == (trials, 6)

    rounds = []
    in_round(Draft, 3, look)
    assert rounds == [3] * 12


def test_rollouts_and_trials_keep_the_open_moves():
    class Recalling(Dealer):
        def begin_rollout(self, game):
            super(Dealer, self).begin_rollout(game)

        def decide(self, player, name, options, about):
            in_rollout.append(self.open_moves.copy())
            if len(in_rollout) == 2:
                raise StopRollout
            return 0

    def likelihood(player, name, options, about, pick):
        in_trials.append(player._game._referee.open_moves.copy())
        return 0.5

    def visit(me, decision):
        referee = me._game._referee
        referee.open_moves = referee.open_moves or []
        if me._game.round == 3:
            true.extend(referee.open_moves)
            Recalling(me, 1, likelihood).play_rollout(0)
        return true

    true, in_rollout, in_trials = [], [], []
    visit_positions(Whist, [0], visit, params={"ranks": 4})
    assert in_rollout[0] == in_rollout[1][:-1] == true
    assert any(in_trials)
    assert all(moves == true[: len(moves)] for moves in in_trials)


def test_a_strategy_that_peeks_in_a_match_is_shown_only_possible_hands():
    class Watched(Whist):
        pass

    @Watched.strategy
    def spy(game, me, options):
        shown.add(hands_of(game))
        return options[0]

    shown, is_possible = set(), []
    for index in range(12):
        match = playbench.start(Watched, seed=1, index=index, params={"ranks": 4})
        odds, answers = in_round(
            Watched, 3, lambda me: (exact_odds_at_whist(me), moves_of(me, "play")), index, params={"ranks": 4}
        )
        for seat, card in answers:
            match.answer(seat, card)
        shown.clear()
        for _ in range(3):
            match.suggest(match.decisions[0].seat, "spy")
        is_possible.append(shown <= odds.keys())
    assert is_possible == [True] * 12


@pytest.mark.parametrize("game", ["no-thanks", "harbour", "deck-builder", "pig"])
def test_where_play_tells_nothing_no_past_is_replayed(game):
    assert in_round(game, 4, lambda me: Redealer(me, 1, None).sampler, bots="default") is None


def test_a_long_game_keeps_only_its_latest_rounds():
    class Long(Cups):
        def is_over(self):
            return self.round == 2 * MAX_PICKS_RECALLED

    stretches = in_round(Long, 500, lambda me: me._game._referee.round_log.past._stretches)
    assert MAX_PICKS_RECALLED / 2 < len(joined(stretches).picks) <= MAX_PICKS_RECALLED
    assert len(stretches) < 20


class Telltale(Game):
    """The score gives away the last of three hidden cards, or fails if that is a 2. Of more cards, it is a hash."""

    cards: int = param(3)

    def setup(self):
        deal(self, range(self.cards), 0)
        self.deck.deal(self.players[1].hand, self.cards)

    def play_round(self):
        self.players[0].choose("wait", [0, 1])
        hand = list(self.players[1].hand)
        self.players[0].score = 1 / (hash(tuple(hand)) % 99991 + 1 if self.cards > 3 else hand[0] + hand[1] - 1)

    def is_over(self):
        return self.round == 2


def test_rules_that_fail_on_a_past_rule_it_out():
    def look(me):
        return {game._seated[1].hand[2] for game in Dealer(me).deals(30)}, {me._game._seated[1].hand[2]}

    index = next(
        index for index in range(9) if in_round(Telltale, 1, lambda me: me._game.players[1].hand[2] != 2, index)
    )
    found, true = in_round(Telltale, 2, look, index)
    assert found == true


def test_where_no_past_is_found_in_time_the_older_rounds_are_forgotten(monkeypatch):
    def look(me):
        dealer = Dealer(me)
        hands = {tuple(game._seated[1].hand) for game in dealer.deals(5)}
        return dealer._redealer.sampler, hands

    monkeypatch.setattr(sampler, "_MAX_REPAIR_STEPS", 100)
    found, hands = in_round(Telltale, 2, look, params={"cards": 9})
    assert (found.trials < 100, len(hands) > 1) == (True, True)
    assert {tuple(sorted(hand)) for hand in hands} == {tuple(range(9))}
