"""Whether redeals are possible and rightly frequent, and what they cost: `python benchmarks/redeals.py`.

The judges are those of the tests, which know the rules and nothing of how redeals are made. "From the parts alone" is a
redeal that follows only how the cards have moved. The times are CPU time in plain Python.
"""

import sys
import time
from collections import Counter
from pathlib import Path

from timing import percent, print_heading, print_row, rounded

from playbench.core.chance import Chance
from playbench.core.redeal import redeal
from playbench.core.referee import Referee

sys.path.append(str(Path(__file__).parent.parent / "tests"))

import redealing
from telling import Whist

REDEALS, DEALS_A_POSITION = 10_000, 25


class Count:
    """The redeals of one game so far."""

    def __init__(self) -> None:
        self.positions = self.impossible = self.impossible_from_parts = 0
        self.first_seconds = self.later_seconds = 0.0

    @property
    def is_done(self) -> bool:
        return self.positions * DEALS_A_POSITION >= REDEALS

    def add(self, me, is_possible) -> None:
        self.positions += 1
        began = time.process_time()
        dealer = redealing.Dealer(me, self.positions)
        games = [dealer.play_rollout(0)]
        first = time.process_time()
        games += [dealer.play_rollout(deal) for deal in range(1, DEALS_A_POSITION)]
        self.first_seconds += first - began
        self.later_seconds += (time.process_time() - first) / (DEALS_A_POSITION - 1)
        self.impossible += sum(not is_possible(game) for game in games)
        copy = me._game._factory.snapshots.copy(me._game, Referee(type(me._game), []))
        for deal in range(DEALS_A_POSITION):
            redeal(copy, me.seat, Chance(self.positions * DEALS_A_POSITION + deal))
            self.impossible_from_parts += not is_possible(copy)

    def print(self, name: str) -> None:
        count = self.positions * DEALS_A_POSITION
        first, later = (1000 * seconds / self.positions for seconds in (self.first_seconds, self.later_seconds))
        from_parts = percent(self.impossible_from_parts / count)
        print_row(name, count, self.impossible, from_parts, f"{rounded(first)} ms", f"{rounded(later)} ms")


def hearts() -> Count:
    count = Count()

    def visit(me, decision) -> bool:
        if decision.name == "play" and me.seat == 0 and len(me.hand) > 1 and not count.is_done:
            count.add(me, lambda game: redealing.is_possible_at_hearts(me, game))
        return count.is_done

    redealing.visit_positions("hearts", range(40), visit, bots="default")
    return count


def stowaway() -> Count:
    count = Count()
    for index in range(100):
        judge = redealing.StowawayJudge(0)

        def visit(me, decision, judge=judge) -> bool:
            if decision.name == "card" and not count.is_done:
                judge.follow(me)
                if me.seat == 0:
                    count.add(me, lambda game: redealing.hands_of(game) in judge.worlds)
            return count.is_done

        redealing.visit_positions("stowaway", [index], visit, players=2 + index % 2, bots="default")
    return count


def whist() -> None:
    """Print the first three positions in which a void has been shown, and which leave many deals."""
    printed = []

    def visit(me, decision) -> bool:
        if me._game.round != 2 or me is not me._game.players[0] or len(printed) == 3:
            return me._game.round > 2
        odds = redealing.exact_odds_at_whist(me)
        if 4 <= len(odds) < 20:
            found = Counter(map(redealing.hands_of, redealing.Dealer(me).deals(REDEALS)))
            chance = Chance(len(printed))
            exact = Counter(chance.pick(odds) for _ in range(REDEALS))
            ours, by_chance = (redealing.distance(counts, odds) for counts in (found, exact))
            print_row(len(odds), len(found.keys() - odds.keys()), rounded(ours), rounded(by_chance))
            printed.append(odds)
        return True

    redealing.visit_positions(Whist, range(100), visit, params={"ranks": 4})


def main() -> None:
    print_heading("Game", "Redeals", "Impossible", "From the parts alone", "The first of a search", "Each further one")
    hearts().print("Hearts")
    stowaway().print("Stowaway, 2 and 3 players")
    print_heading("Possible deals", "Others dealt", "Distance from their odds", "That of an exact sample")
    whist()


if __name__ == "__main__":
    main()
