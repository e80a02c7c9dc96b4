"""Swap Meet, a trading game for crofters.

Each crofter makes plenty of one good and needs the others. On your turn you gather, then may offer one or two of a
good for one of another. The others say whether they accept, and you pick a partner among those who do. If nobody
does, the pedlar swaps three for one. Then you may build one project, which is worth less each time it is built.
The game ends after the round in which someone has twenty points, or after fifteen rounds.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import cycle, permutations, product
from typing import Final, Literal

from playbench import Dice, Game, Player, param

Good = Literal["wool", "peat", "fish", "oats"]
GOODS: Final[tuple[Good, ...]] = ("wool", "peat", "fish", "oats")
PROJECTS: Final = {
    "loom": Counter(wool=2, peat=1, oats=1),
    "smokehouse": Counter(fish=2, peat=2),
    "boat": Counter(wool=1, fish=1, oats=2),
    "feast": Counter(GOODS),
}


@dataclass(frozen=True, order=True, slots=True)
class Offer:
    give: Good
    amount: int
    want: Good

    def __post_init__(self) -> None:
        if self.give == self.want:
            raise ValueError("An offer needs two different goods.")

    def __str__(self) -> str:
        return f"{self.amount} {self.give} for 1 {self.want}"

    def sides(self) -> tuple[Counter[str], Counter[str]]:
        return Counter({self.give: self.amount}), Counter([self.want])


OFFERS: Final = [Offer(a, n, b) for (a, b), n in product(permutations(GOODS, 2), (1, 2))]


class Crofter(Player):
    craft: str = ""
    store: Counter[str]
    built: list[str] = []

    def exchange(self, *, pay: Counter[str], get: Counter[str] | None = None) -> None:
        assert pay <= self.store, f"{self.name} cannot pay"
        self.store -= pay
        self.store.update(get or {})


class SwapMeet(Game[Crofter]):
    seats = range(3, 5)
    target: int = param(20)

    def setup(self) -> None:
        self.weather = Dice(self, 1, sides=[*GOODS, "rain", "rain"])
        self.worth = {name: 6 for name in PROJECTS}
        self.deals: Counter[str] = Counter()
        for crofter, good in zip(self.players, cycle(GOODS)):
            crofter.craft = good
            crofter.store = Counter({good: 1})

    def play_round(self) -> None:
        for crofter in self.players:
            self.gather(crofter)
            self.haggle(crofter)
            self.build(crofter)

    def gather(self, crofter: Crofter) -> None:
        self.weather.roll()
        [face] = self.weather.values
        crofter.store[crofter.craft] += 2
        if face != "rain":
            crofter.store[face] += 1
        elif crofter.store.total() > 8:
            good, count = crofter.store.most_common(1)[0]
            crofter.store[good] -= count // 2

    def haggle(self, crofter: Crofter) -> None:
        offer = crofter.choose("offer", [None] + [o for o in OFFERS if crofter.store[o.give] >= o.amount])
        if offer is None:
            return
        given, wanted = offer.sides()
        willing = [
            other
            for other in self.opponents(crofter)
            if wanted <= other.store and other.choose("accept", [False, True], about=offer)
        ]
        if willing:
            partner = crofter.choose("partner", willing)
            crofter.exchange(pay=given, get=wanted)
            partner.exchange(pay=wanted, get=given)
            self.deals["neighbour"] += 1
        elif crofter.store[offer.give] >= 3 and crofter.choose("pedlar", [False, True], about=offer):
            crofter.exchange(pay=Counter({offer.give: 3}), get=wanted)
            self.deals["pedlar"] += 1

    def build(self, crofter: Crofter) -> None:
        possible = [name for name, cost in PROJECTS.items() if not cost - crofter.store]
        if possible and (name := crofter.choose("build", possible + ["save"])) != "save":
            crofter.exchange(pay=PROJECTS[name])
            crofter.score += self.worth[name] + (name not in crofter.built)
            crofter.built.append(name)
            self.worth[name] = max(2, self.worth[name] - 1)

    def is_over(self) -> bool:
        return self.round == 15 or any(crofter.score >= self.target for crofter in self.players)

    def stats(self) -> dict[str, object]:
        return {f"{kind} deals": self.deals[kind] for kind in ("neighbour", "pedlar")} | {
            "variety": [len(set(crofter.built)) for crofter in self.players]
        }


def shortfall(store: Counter[str]) -> int:
    return min((cost - store).total() for cost in PROJECTS.values())


@SwapMeet.strategy
def practical(game: SwapMeet, me: Crofter, decision: str, options, about):
    match decision, about:
        case "offer", _:
            plan = min(PROJECTS.values(), key=lambda cost: (cost - me.store).total())
            spare, missing = me.store - plan, plan - me.store
            useful = [o for o in options if o and o.want in missing and spare[o.give] >= o.amount]
            return max(useful, key=lambda o: o.amount, default=None)
        case "accept", Offer(amount=amount) as offer:
            given, wanted = offer.sides()
            return shortfall(me.store + given - wanted) < shortfall(me.store) + amount - 1
        case "partner", _:
            return min(options, key=lambda other: other.score)
        case "build", _:
            return max(options, key=lambda name: game.worth.get(name, 0))
    return True
