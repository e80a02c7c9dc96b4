"""No Thanks! as a hand-written numba loop: a baseline for `playouts.py`.

It plays the bundled game's rules with its `default` strategy in every seat. Hands are bit sets, nothing is allocated
in a game, and only totals are kept.
"""

from typing import NamedTuple

import numba
import numpy as np

PLAYERS, CHIPS = 4, 11
LOWEST_CARD, HIGHEST_CARD, SET_ASIDE = 3, 35, 9


class Means(NamedTuple):
    win_shares: np.ndarray
    scores: np.ndarray
    decisions: float


def play(games: int, seed: int = 1) -> Means:
    return Means(*_play(games, np.uint64(seed), PLAYERS))


@numba.njit
def _below(state, count):
    """The next state of splitmix64, and one of 0 .. count - 1."""
    word = state = state + np.uint64(0x9E3779B97F4A7C15)
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state, np.int64((word ^ (word >> np.uint64(31))) >> np.uint64(32)) * count >> 32


@numba.njit
def _play(games, state, players):
    deck = np.arange(LOWEST_CARD, HIGHEST_CARD + 1)
    hands, chips, scores = np.empty(players, np.int64), np.empty(players, np.int64), np.empty(players, np.int64)
    wins, totals, decisions = np.zeros(players), np.zeros(players), 0
    for _ in range(games):
        hands[:], chips[:], seat = 0, CHIPS, 0
        for left in range(len(deck), SET_ASIDE, -1):
            state, drawn = _below(state, left)
            card = deck[drawn]
            deck[drawn], deck[left - 1] = deck[left - 1], card
            on_card = 0
            while chips[seat] > 0 and not hands[seat] >> (card - 1) & 0b101 and 3 * on_card < card:
                chips[seat] -= 1
                on_card += 1
                seat = seat + 1 if seat + 1 < players else 0
            decisions += on_card + 1
            hands[seat] |= 1 << card
            chips[seat] += on_card
        best, tied = 1 << 30, 0
        for seat in range(players):
            counted, score = hands[seat] & ~(hands[seat] << 1), -chips[seat]
            for card in range(LOWEST_CARD, HIGHEST_CARD + 1):
                score += card * (counted >> card & 1)
            scores[seat] = score
            if score < best:
                best, tied = score, 0
            tied += score == best
        for seat in range(players):
            totals[seat] += scores[seat]
            if scores[seat] == best:
                wins[seat] += 1 / tied
    return wins / games, totals / games, decisions / games
