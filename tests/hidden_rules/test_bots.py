"""The pseudo-learning bots against their formulas, and the learner against rules of each kind."""

import math
import statistics

import pytest
from support import near

from playbench import Chance
from playbench.hidden_rules import Code, Episode, load_boards, load_rules, parse_rules
from playbench.hidden_rules.episode import PlayerView
from playbench.hidden_rules.java_random import JavaRandom
from playbench.hidden_rules.learning.learner import Learner
from playbench.hidden_rules.pseudo_learner import ClassicPseudoLearner, Proposal, PseudoLearner

BOARD = load_boards().deal(JavaRandom(1))
TRIALS = 2000


def proposals(bot, rule, experience, is_free=False):
    """The share that would be refused, and the confidences."""
    episode, chance = Episode(parse_rules(rule), BOARD, is_free), Chance(experience)
    made, buckets = [bot.propose(episode, experience, chance) for _ in range(TRIALS)], episode.buckets()
    return sum(one.bucket not in buckets[one.piece.id] for one in made) / TRIALS, {one.confidence for one in made}


@pytest.mark.parametrize(
    ("bot", "experience", "rate"),
    [
        (PseudoLearner(), 0, 0.75),
        (PseudoLearner(), 8, 0.375),
        (PseudoLearner(10, 0.9), 25, 0.9 / 2**2.5),
        (PseudoLearner(0), 0, 0),
        (PseudoLearner(8, 3), 8, 1),
        (PseudoLearner(math.inf, 0.4), 1000, 0.4),
    ],
)
def test_pseudo_errs_at_the_rate_of_its_formula(bot, experience, rate):
    measured, [confidence] = proposals(bot, "(bucket:Nearby)", experience)
    assert (measured, confidence) == (near(rate, TRIALS), pytest.approx(1 - rate))


def test_pseudo_tries_an_immovable_piece_only_under_free_feedback():
    assert proposals(PseudoLearner(), "(pos:L1)", 0) == (0, {0.25})
    assert proposals(PseudoLearner(), "(pos:L1)", 0, is_free=True)[0] == near(0.75, TRIALS)


@pytest.mark.parametrize(("experience", "is_free", "rate"), [(0, False, 1 / 2), (8, False, 1 / 4), (8, True, 17 / 36)])
def test_the_classic_pseudo_errs_as_a_random_player_would_less_its_decay(experience, is_free, rate):
    measured, [confidence] = proposals(ClassicPseudoLearner(), "(pos:L1, bucket:[0, 1])", experience, is_free)
    assert (measured, confidence) == (near(rate, TRIALS), pytest.approx(1 - rate))


def test_only_the_classic_pseudo_counts_an_accepted_pick():
    episode = Episode(parse_rules("(pos:L1, bucket:0)"), BOARD)
    [first] = [piece for piece, buckets in episode.buckets().items() if buckets]
    assert [episode.attempt(*move) for move in [(first,), (0,), (first, 1), (first, 0)]] == [0, 7, 4, 0]
    assert (PseudoLearner().experience([episode] * 2), ClassicPseudoLearner().experience([episode] * 2)) == (6, 8)
    assert PseudoLearner().propose(Episode(parse_rules("()"), ()), 0, Chance(1)) is None


def test_advice_is_worded_as_the_rule_game_server_words_it():
    proposal = Proposal(BOARD[2], 2, 0.629)
    assert proposal.advice() == "I suggest moving piece C to bucket 2. I am 62% confident in this move"
    assert proposal.advice(tells_confidence=False) == "I suggest moving piece C to bucket 2"
    assert proposal._replace(confidence=None).advice() == "I suggest moving piece C to bucket 2"


def series(rule, seed, is_free):
    """For each of five episodes, the learner's proposals and whether each was taken."""
    rules, luck, chance = parse_rules(rule) if "(" in rule else load_rules(rule), JavaRandom(seed), Chance(seed)
    learner, sight, episodes = Learner(), None, []
    for _ in range(5):
        episode = Episode(rules, load_boards().deal(luck), is_free)
        sight, moves = PlayerView(episode, sight), []
        while not episode.finish:
            proposal = learner.propose(sight, chance)
            moves.append((proposal, episode.attempt(proposal.piece.id, proposal.bucket) == Code.ACCEPT))
            sight = PlayerView(episode, sight)
        episodes.append(moves)
    return episodes


def errors_in(episodes):
    return [sum(not was_taken for _, was_taken in moves) for moves in episodes]


@pytest.mark.parametrize(
    ("rule", "is_free", "reason"),
    [
        ("color-buckets", False, "goes by color."),
        ("shape-buckets", False, "goes by shape."),
        ("far-corner", False, "goes by which is nearest."),
        ("stripes", False, "odd or even column"),
        ("(pos:L1)", True, "in reading order"),
        ("clockwise", False, "a fixed step from the last"),
        ("zigzag", False, "The bucket"),
        ("color-parade", True, "one of each color in turn (red, yellow, blue, black)"),
        ("shapes-in-order", True, "all of one shape first (star, circle, triangle, square), from the top"),
    ],
)
def test_the_learners_errors_fall_and_it_names_the_rule(rule, is_free, reason):
    played = [series(rule, seed, is_free) for seed in range(6)]
    first, second, *_, last = map(statistics.mean, zip(*map(errors_in, played), strict=True))
    assert first > 1
    assert second < first / 2
    assert last < 0.2
    assert sum(reason in episodes[-1][-1][0].reason for episodes in played) >= 5


def test_the_learner_clears_boards_under_a_rule_that_it_has_no_idea_of_and_knows_that_it_is_guessing():
    rule = "Order Odd=[8, 31, 2, 17, 25, 12, 36, 4]\n(pos:Odd, bucket:this.pos * this.pos / 7 + last.pos / 5) (code:!p)"
    played = [series(rule, seed, True) for seed in range(3)]
    moves = [move for episodes in played for moves in episodes[1:] for move in moves]
    assert all(sum(was_taken for _, was_taken in moves) == 9 for episodes in played for moves in episodes)
    expected, taken = (statistics.mean(values) for values in zip(*((p.confidence, t) for p, t in moves), strict=True))
    assert taken < 0.5
    assert expected == pytest.approx(taken, abs=0.15)
