"""Redeals as search gets them, and judges of those that are written by hand and share no code with inference."""

from collections import Counter
from itertools import permutations

from playbench.bots.search.lookahead import Lookahead
from playbench.core.chance import Chance, game_key
from playbench.core.decisions import Move
from playbench.core.errors import StopRollout
from playbench.core.referee import RecordingReferee
from playbench.loader.job import make_job


class Dealer(Lookahead):
    """Stops each rollout once it is redealt. `likelihood` may be a function of the same arguments."""

    def __init__(self, me, key=1, likelihood=None):
        super().__init__(me, key)
        if likelihood:
            self.weighs_moves, self.likelihood = True, likelihood

    def begin_rollout(self, game):
        super().begin_rollout(game)
        raise StopRollout

    def deals(self, count):
        return (self.play_rollout(deal) for deal in range(count))


class Visitor(RecordingReferee):
    """Calls `visit(player, decision)` before each decision, and ends the game once that returns True."""

    def __init__(self, job, visit):
        super().__init__(job.source.game_class, [spec.make() for spec in job.bots])
        self.keeps_round_log, self.visit = True, visit

    def answer(self, questions):
        if any(self.visit(question.player, question.decision) for question in questions):
            raise StopRollout
        return super().answer(questions)


def visit_positions(game, indexes, visit, **options):
    """Play games, by default at random, and call `visit` at each decision."""
    job = make_job(game, **{"bots": "random"} | options)
    factory = job.factory()
    for index in indexes:
        referee = Visitor(job, visit)
        try:
            referee.play(factory.new_game(Chance(game_key(1, index)), referee))
        except StopRollout:
            continue


def moves_of(me, name):
    """Return the seat and the choice, as plain data, of each answer so far to a decision."""
    moves = [event for event in me._game._referee.history if isinstance(event, Move)]
    return [(move.decision.seat, move.choice) for move in moves if move.decision.name == name]


def hands_of(game):
    return tuple(tuple(sorted(player.hand)) for player in game._seated)


def distance(found, odds):
    """Return the total variation distance between some counts and the true probabilities."""
    return sum(abs(found[key] / found.total() - odds.get(key, 0)) for key in {*found, *odds}) / 2


# Hearts, of one deal.


def is_possible_at_hearts(me, dealt):
    """Return whether each card so far was legal, if the players held the hands of `dealt` and what they played."""
    true, plays = me._game, [(seat, (card["suit"], card["rank"])) for seat, card in moves_of(me, "play")]
    hands = [{card[:2] for card in player.hand} for player in dealt.players]
    if [len(hand) for hand in hands] != [len(one.hand) for one in true.players] or list(me.hand) != list(
        dealt.players[me.seat].hand
    ):
        return False
    for seat, card in plays:
        hands[seat].add(card)
    passed = {(card["suit"], card["rank"]) for seat, cards in moves_of(me, "pass") if seat == me.seat for card in cards}
    receiver = (me.seat + {"left": 1, "across": 2, "right": 3, "none": 0}[true.direction]) % 4
    if len(set().union(*hands)) != 52 or not passed <= hands[receiver]:
        return False
    scoring = {("spades", 12), *[("hearts", rank) for rank in range(2, 15)]}
    for number, (seat, card) in enumerate(plays):
        led, suits = plays[number - number % 4][1][0], {suit for suit, _ in hands[seat]}
        is_broken = any(earlier in scoring for _, earlier in plays[:number])
        fails_to_follow = card[0] != led and led in suits
        scores_too_soon = number < 4 and card in scoring and not hands[seat] <= scoring
        leads_a_heart_too_soon = number % 4 == 0 and led == "hearts" and not is_broken and suits != {"hearts"}
        if fails_to_follow or scores_too_soon or leads_a_heart_too_soon:
            return False
        hands[seat].remove(card)
    return True


# Stowaway.


class StowawayJudge:
    """Follows a voyage for one seat, and keeps every way that the hands may be when a card is to be played."""

    def __init__(self, seat):
        self.seat, self.round = seat, 0

    def follow(self, player):
        """Catch up with the true game, in which `player` has just drawn."""
        game = player._game
        if game.round != self.round:
            self.round = game.round
            worlds = {tuple((card,) for card in cards) for cards in permutations(game.crew, len(game.players))}
        else:
            worlds = self.after_turn(game)
        self.mover, self.true_hands = player.seat, hands_of(game)
        self.played = [len(one.played) for one in game.players]
        self.answered = len(game._referee.history)
        left = Counter(game.crew) - Counter(card for one in game.players for card in one.played)
        drawn = {replaced(world, player.seat, *world[player.seat], card) for world in worlds for card in left}
        self.worlds = {
            world
            for world in drawn
            if world[self.seat] == self.true_hands[self.seat] and Counter(sum(world, ())) <= left
        }

    def after_turn(self, game):
        moves = [event for event in game._referee.history[self.answered :] if isinstance(event, Move)]
        answers = {move.decision.name: move.choice for move in moves}
        card = game.players[self.mover].played[self.played[self.mover]]
        target = answers.get("target") and game.find_player(answers["target"]).seat
        laid = [one.played[count:] for one, count in zip(game.players, self.played, strict=True)]
        seen = self.outcomes(self.true_hands, card, target, answers.get("guess"), game.crew)[0][2]
        return {
            after
            for world in self.worlds
            if card in world[self.mover]
            for after, its_laid, its_seen in self.outcomes(world, card, target, answers.get("guess"), game.crew)
            if (its_laid, its_seen) == (laid, seen)
        }

    def outcomes(self, world, card, target, guess, crew):
        """Return each way that a turn can go: the hands, the cards that each lays down, and what the seat is shown."""
        mover, hands, laid = self.mover, [list(hand) for hand in world], [[] for _ in world]
        hands[mover].remove(card)
        laid[mover].append(card)
        effect, loser, seen = card.resolver if target is not None or card.resolver == "betray" else "", None, None
        if effect in ("look", "compare") and self.seat == mover:
            seen = hands[target][0]
        if effect == "compare" and self.seat == target:
            seen = hands[mover][0]
        if effect == "compare" and hands[mover][0].rank != hands[target][0].rank:
            loser = min(mover, target, key=lambda seat: hands[seat][0].rank)
        if effect == "replace" or (effect == "guess" and hands[target][0].name == guess):
            loser = target
        if effect == "betray":
            loser = mover
        if effect == "swap":
            hands[mover], hands[target] = hands[target], hands[mover]
            seen = hands[self.seat][:]
        if loser is not None:
            laid[loser].append(hands[loser].pop())
        after = tuple(map(tuple, hands))
        if effect == "replace" and laid[target][-1].resolver != "betray":
            return [(replaced(after, target, new), laid, seen) for new in set(crew)]
        return [(after, laid, seen)]


def replaced(hands, seat, *cards):
    return (*hands[:seat], tuple(sorted(cards)), *hands[seat + 1 :])


# Whist, of few cards.


def exact_odds_at_whist(me):
    """Return the probability of each way that the hands may be, from all the deals in which suit was followed."""
    plays = [(seat, tuple(card)) for seat, card in moves_of(me, "play")]
    pack = {(suit, rank) for suit in "abc" for rank in range(me._game.ranks)}
    unseen = sorted(pack - set(me.hand) - {card for _, card in plays})
    first, second = [player for player in me._game._seated if player is not me]
    possible = set()
    for order in permutations(unseen):
        now = {me.seat: tuple(me.hand), first.seat: order[: len(first.hand)], second.seat: order[len(first.hand) :]}
        if all(
            card[0] == (led := plays[at - at % 3][1][0])
            or led not in [suit for suit, _ in [*now[seat], *[later for who, later in plays[at:] if who == seat]]]
            for at, (seat, card) in enumerate(plays)
        ):
            possible.add(tuple(tuple(sorted(now[seat])) for seat in range(3)))
    return dict.fromkeys(possible, 1 / len(possible))
