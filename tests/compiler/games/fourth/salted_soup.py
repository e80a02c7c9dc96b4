"""Salted Soup, a game of hidden roles.

Two of the cooks secretly work for the restaurant across the street, and know each other. The head cook proposes a
crew for each course and everyone votes. Each member of an approved crew secretly seasons the pot, and only the
rivals may oversalt it. Three good courses win for the house, unless the rivals then name the taster, who knows one
of them. Three spoiled courses, or four refused crews in a row, win for the rivals.
"""

import itertools
from enum import StrEnum
from typing import NamedTuple

from playbench import Deck, Game, Hand, Player


class Role(StrEnum):
    COOK = "cook"
    TASTER = "taster"
    RIVAL = "rival"


class Course(NamedTuple):
    crew: tuple[int, ...]
    salt: int


class Cook(Player):
    badge: Hand[Role]

    @property
    def side(self) -> str:
        return "rivals" if self.badge[0] == Role.RIVAL else "house"


class SaltedSoup(Game[Cook]):
    seats = range(5, 7)
    CREW_SIZES = (2, 3, 2, 3, 3)

    courses: list[Course] = []
    refusals: int = 0
    taster_named: bool = False

    def setup(self) -> None:
        roles = [Role.RIVAL, Role.RIVAL, Role.TASTER]
        self.badges = Deck(self, roles + [Role.COOK] * (len(self.players) - len(roles)))
        for cook in self.players:
            cook.badge = Hand(cook)
            self.badges.deal(cook.badge)
        for one, other in itertools.permutations(self.holding(Role.RIVAL)):
            one.badge.peek(other)
        (taster,) = self.holding(Role.TASTER)
        self.holding(Role.RIVAL)[0].badge.peek(taster)

    def holding(self, role: Role) -> list[Cook]:
        return [cook for cook in self.players if role in cook.badge]

    @property
    def spoiled(self) -> int:
        return sum(course.salt > 0 for course in self.courses)

    @property
    def served(self) -> int:
        return len(self.courses) - self.spoiled

    def play_round(self) -> None:
        head = self.players[(self.round - 1) % len(self.players)]
        size = self.CREW_SIZES[len(self.courses)]
        crew = head.choose("crew", list(itertools.combinations(range(len(self.players)), size)))
        votes = self.choose_together("vote", [True, False], about=crew)
        if sum(votes.values()) * 2 <= len(votes):
            self.refusals += 1
            return
        self.refusals = 0
        members = [self.find_player(seat) for seat in crew]
        pinches = self.choose_together("season", ["pinch", "fistful"], players=members, secret=True)
        salt = sum(1 for cook, pinch in pinches.items() if pinch == "fistful" and cook.side == "rivals")
        self.announce("The pot has", salt, "fistfuls of salt")
        self.courses.append(Course(crew, salt))

    def is_over(self) -> bool:
        return 3 in (self.served, self.spoiled) or self.refusals == 4

    def finish(self) -> None:
        if self.served == 3:
            for rival in self.holding(Role.RIVAL):
                rival.badge.reveal()
            accuser, *_ = self.holding(Role.RIVAL)
            named = accuser.choose("name", [cook for cook in self.players if cook.side == "house"])
            self.taster_named = named.badge[0] is Role.TASTER
        winning = "house" if self.served == 3 and not self.taster_named else "rivals"
        for cook in self.players:
            cook.badge.reveal()
            cook.team = cook.side
            cook.score = int(cook.side == winning)

    def ending(self) -> str:
        if self.taster_named:
            return "taster named"
        return "dinner served" if self.served == 3 else "dinner ruined" if self.spoiled == 3 else "kitchen strike"


def possible_pairs(game: SaltedSoup, me: Cook) -> list[set[int]]:
    """The pairs of other cooks who could have put in all the salt so far."""
    others = [cook.seat for cook in game.players if cook is not me]
    pairs = map(set, itertools.combinations(others, 2))
    return [pair for pair in pairs if all(len(pair & set(crew)) >= salt for crew, salt in game.courses)]


@SaltedSoup.strategy
def sleuth(game, me, decision, options, about, chance):
    if decision == "season":
        return "fistful" if me.side == "rivals" and chance.happens(0.8) else "pinch"
    if decision == "name":
        return chance.pick(options)
    if me.side == "rivals":
        if decision == "vote":
            return me.seat in about or chance.happens(0.3)
        return chance.pick([crew for crew in options if me.seat in crew])

    pairs = possible_pairs(game, me)

    def safety(crew):
        return sum(pair.isdisjoint(crew) for pair in pairs) / len(pairs)

    if decision == "crew":
        return max(chance.shuffled(options), key=safety)
    return game.refusals >= 2 or safety(about) >= 0.3
