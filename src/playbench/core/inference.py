"""Where the cards that a seat has not seen may be: listing them, and dealing them anew.

The cards of a `CardPool` are equally likely to be in any of its places. A `Mix` takes cards from some pools, and cards
that the seat knew, and makes a new pool of them. So the pools form a directed acyclic graph, along whose edges cards
have passed unseen. To deal, each card that has since been shown is traced back through the graph, and the others are
passed forward at random.

Cards are known here by their sort keys. All that is read is sorted, so that nothing depends on where they really are.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from playbench.core.chance import Chance
from playbench.core.game import Game
from playbench.core.part import NOBODY, CardPool, Mix, Part, UnseenCard, has_seen

_MAX_PROPOSALS: Final = 24
_MIN_PROPOSALS: Final = 2
_MAX_FAILURES: Final = 24
_STEPS_A_DEAL: Final = 300
"""Proposals are made until about so many nodes have been visited."""


def shuffle_unseen(game: Game[Any], seat: int, chance: Chance) -> None:
    """Deal the cards that `seat` has not seen among their places, in keeping with all that it has seen."""
    for root, places in _unseen_by_root(game._parts, seat).items():
        mixes = [] if root.mixes is None else root.mixes
        skipped = _first_usable(mixes, seat)
        is_dealt = False
        if mixes and not _is_one_pool(places):
            while skipped < len(mixes) and not is_dealt:
                is_dealt = _PoolGraph(game, seat, places, mixes, skipped).deal(chance)
                if not is_dealt:  # a dead end every time, so forget the older half
                    skipped = (skipped + len(mixes) + 1) // 2
        if not is_dealt:
            _shuffle(game, places, chance)
        _keep_mixes_for(seat, mixes, skipped)


def infer(game: Game[Any], seat: int, pile: list[Any], parts: list[Part]) -> tuple[list[Any], list[Any]]:
    """Return the cards that must be, and the others that may be, among those of `pile` that `seat` has not seen.

    `parts` must have all those in which such cards may be.
    """
    certain: list[Any] = []
    possible: list[Any] = []
    for root, places in _unseen_by_root(parts, seat).items():
        room = sum(place.cards is pile for place in places)
        if room == 0:
            continue
        if root.mixes:
            must, may = _graph_of(game, seat, places, root.mixes).infer(pile)
        else:
            must, may = _infer_unmixed(game, places, len(places) - room)
        certain += must
        possible += may if len(must) < room else []
    return certain, possible


def _infer_unmixed(game: Game[Any], places: list[UnseenCard], elsewhere: int) -> tuple[list[Any], list[Any]]:
    """Do as `_PoolGraph.infer` does, for a pool that has never mixed and has so many places `elsewhere`."""
    by_key: dict[str, list[Any]] = {}
    for place in places:
        card = place.cards[place.position]
        by_key.setdefault(game._factory.snapshots.sort_key(card), []).append(card)
    certain: list[Any] = []
    possible: list[Any] = []
    for key in sorted(by_key):
        for count, card in enumerate(by_key[key]):
            (certain if count < len(by_key[key]) - elsewhere else possible).append(card)
    return certain, possible


def _graph_of(game: Game[Any], seat: int, places: list[UnseenCard], mixes: list[Mix]) -> _PoolGraph:
    """Return the graph of the mixes that hold for `seat`, or one without any if those do not add up."""
    graph = _PoolGraph(game, seat, places, mixes, _first_usable(mixes, seat))
    return graph if graph.is_consistent else _PoolGraph(game, seat, places, mixes, len(mixes))


def pools_known_to(game: Game[Any], seat: int) -> list[tuple[PoolNode, dict[str, Any]]]:
    """Return the pools as `seat` knows them, each after those that feed it, and with a card for each of its keys."""
    pools: list[tuple[PoolNode, dict[str, Any]]] = []
    for root, places in _unseen_by_root(game._parts, seat).items():
        mixes = [] if root.mixes is None else root.mixes
        if _is_one_pool(places):
            graph = _PoolGraph(game, seat, places, mixes, len(mixes))
        else:
            graph = _graph_of(game, seat, places, mixes)
        pools += [(node, graph.any_card) for node in graph.nodes]
    return pools


def mixes_hidden_from(game: Game[Any], seat: int) -> list[Mix]:
    """Return the mixes that the cards which `seat` has not seen have been through."""
    return [mix for root in _unseen_by_root(game._parts, seat) for mix in root.mixes or []]


def forget_mixes(game: Game[Any], seat: int) -> None:
    """Make everyone forget the mixes that would tell where the cards which `seat` has not seen really are."""
    for mix in mixes_hidden_from(game, seat):
        mix.holds_for = NOBODY


def rearrange_unseen(game: Game[Any], seat: int, rearrange: Callable[[], None], chance: Chance) -> None:
    """Call a function that moves the cards that `seat` has not seen, and rewrite the mixes so that they lead there."""
    graphs: list[tuple[list[Mix], _PoolGraph]] = []
    for root, places in _unseen_by_root(game._parts, seat).items():
        mixes = [] if root.mixes is None else root.mixes
        skipped = _first_usable(mixes, seat)
        if skipped < len(mixes) and not _is_one_pool(places):
            graphs.append((mixes, _PoolGraph(game, seat, places, mixes, skipped)))
        _keep_mixes_for(seat, mixes, skipped)
    rearrange()
    for mixes, graph in graphs:
        if not graph.explain_places(chance):
            _keep_mixes_for(seat, mixes, len(mixes))


def _keep_mixes_for(seat: int, mixes: list[Mix], skipped: int) -> None:
    for number in range(len(mixes)):
        mixes[number].holds_for &= NOBODY if number < skipped else 1 << seat


def _is_one_pool(places: list[UnseenCard]) -> bool:
    return all(place.pool is places[0].pool for place in places)


def _unseen_by_root(parts: list[Part], seat: int) -> dict[CardPool, list[UnseenCard]]:
    """Return the places that `seat` has not seen, in groups between which no card has passed."""
    groups: dict[CardPool, list[UnseenCard]] = {}
    for part in parts:
        for place in part._unseen(seat):
            groups.setdefault(place.pool.root(), []).append(place)
    return groups


def _first_usable(mixes: list[Mix], seat: int) -> int:
    first = len(mixes)
    while first > 0 and has_seen(seat, mixes[first - 1].holds_for):
        first -= 1
    return first


def _shuffle(game: Game[Any], places: list[UnseenCard], chance: Chance) -> None:
    cards = [place.cards[place.position] for place in places]
    if all(type(card) is int for card in cards) or all(type(card) is str for card in cards):
        cards.sort()
    else:
        cards.sort(key=game._factory.snapshots.sort_key)
    chance.shuffle(cards)
    for number in range(len(places)):
        places[number].cards[places[number].position] = cards[number]


class PoolNode:
    """A pool as one seat knows it."""

    def __init__(self, is_source: bool) -> None:
        self.is_source = is_source
        """Whether no card came to it from another pool. What was shown of it is then simply left out."""
        self.known: list[str] = []
        """The cards that the seat knows to have gone in."""
        self.edges: list[_Edge] = []
        self.shown: list[str] = []
        """The cards that the seat has seen come out."""
        self.places: list[UnseenCard] = []
        self.left: list[str] = []
        """Those of the `known` cards that have not been traced."""
        self.odds = 0.0
        """The probability that a card from here is the one that is being traced."""


class _Edge:
    """The cards that came unseen from an earlier node."""

    def __init__(self, source: PoolNode) -> None:
        self.source = source
        self.places: list[UnseenCard] = []
        """Where they are in the record of the mix."""
        self.cards: list[str] = []
        """Those that have been traced."""

    def weight(self) -> float:
        return (len(self.places) - len(self.cards)) * self.source.odds


class _PoolGraph:
    """The pools of some `places` as `seat` knows them. Those of the first `skipped` mixes count as one."""

    def __init__(self, game: Game[Any], seat: int, places: list[UnseenCard], mixes: list[Mix], skipped: int) -> None:
        self.is_consistent = True
        """False if a card came out of a mix that never went in, as when the rules have changed a card."""
        self._snapshots = game._factory.snapshots
        self._places = places
        self.nodes = [PoolNode(True)]
        """Each after those that feed it. The first stands for all the pools whose mixes are forgotten."""
        self._node_of: dict[CardPool, PoolNode] = {}
        self.any_card: dict[str, Any] = {}
        self._hidden: dict[str, list[Any]] = {}
        """The cards that are in the places."""
        self._has_choice = False
        for mix in mixes[:skipped]:
            for pool in [mix.result, *mix.pools]:
                self._node_of[pool] = self.nodes[0]
        for mix in mixes[skipped:]:
            self._add_mix(mix, seat)
        for place in places:
            node = self._node(place.pool)
            node.places.append(place)
            self._hidden.setdefault(self._take(node, place), []).append(place.cards[place.position])
        for node in self.nodes:
            node.known.sort()
            node.shown.sort()
        self._shown = [(number, key) for number, node in enumerate(self.nodes) for key in node.shown]
        self._sort_shown()

    def deal(self, chance: Chance) -> bool:
        """Deal the cards anew, in the places and in the records of the mixes. Return False if no way was found."""
        if not self.is_consistent or not self._trace_all(chance):
            return False
        for node in self.nodes:
            for edge in node.edges:
                while len(edge.cards) < len(edge.places):
                    edge.cards.append(edge.source.left.pop())
                    node.left.append(edge.cards[-1])
                for at, place in enumerate(edge.places):
                    place.cards[place.position] = self.any_card[edge.cards[at]]
            chance.shuffle(node.left)
        for node in self.nodes:
            for at, place in enumerate(node.places):
                place.cards[place.position] = self._hidden[node.left[at]].pop()
        return True

    def explain_places(self, chance: Chance) -> bool:
        """Rewrite the records of the mixes so that they lead to the cards that are now in the places, if they can."""
        for number, node in enumerate(self.nodes):
            self._shown += [(number, self._key_of(place.cards[place.position])) for place in node.places]
        self._sort_shown()
        if not self.is_consistent or not any(self._propose(chance) > 0.0 for _ in range(_MAX_FAILURES)):
            return False
        for node in self.nodes:
            for edge in node.edges:
                for at, place in enumerate(edge.places):
                    place.cards[place.position] = self.any_card[edge.cards[at]]
        return True

    def infer(self, pile: list[Any]) -> tuple[list[Any], list[Any]]:
        """Return the cards that must be in the places of `pile`, and the others that may be."""
        self._clear_traces()
        for number, key in self._shown:
            self._trace(number, key, None)
        inside = [sum(place.cards is pile for place in node.places) for node in self.nodes]
        feeding = {node for at, node in enumerate(self.nodes) if inside[at]}
        for node in self.nodes[::-1]:
            if node in feeding:
                feeding.update([edge.source for edge in node.edges if len(edge.cards) < len(edge.places)])
        certain: list[Any] = []
        possible: list[Any] = []
        for key in sorted(self._hidden):
            self._find_odds(len(self.nodes) - 1, key)
            elsewhere = sum(len(node.places) - inside[at] for at, node in enumerate(self.nodes) if node.odds > 0)
            cards = self._hidden[key]
            at_least = max(0, len(cards) - elsewhere)
            certain += cards[:at_least]
            possible += cards[at_least : sum(node.left.count(key) for node in self.nodes if node in feeding)]
        return certain, possible

    # Building the graph.

    def _add_mix(self, mix: Mix, seat: int) -> None:
        node = PoolNode(False)
        known: list[Any] = []
        edges: dict[PoolNode, _Edge] = {}
        for at in range(len(mix.cards)):
            if not has_seen(seat, mix.seen[at]):
                source = self._node(mix.pools[at])
                if source not in edges:
                    edges[source] = _Edge(source)
                edges[source].places.append(UnseenCard(mix.pools[at], mix.cards, at, None))
            elif not has_seen(seat, mix.witnesses):
                known.append(mix.cards[at])
        if not known and len(edges) == 1:  # to this seat, those cards were all alike already
            self._node_of[mix.result] = next(iter(edges))
            return
        node.known = [self._key_of(card) for card in known]
        node.edges = list(edges.values())
        node.shown = node.known + [self._take(edge.source, place) for edge in node.edges for place in edge.places]
        self._node_of[mix.result] = node
        self.nodes.append(node)

    def _node(self, pool: CardPool) -> PoolNode:
        if pool.is_forgotten:
            return self.nodes[0]
        if pool not in self._node_of:
            self._node_of[pool] = PoolNode(True)
            self.nodes.append(self._node_of[pool])
        return self._node_of[pool]

    def _take(self, node: PoolNode, place: UnseenCard) -> str:
        """Note that the card at `place` came out of `node` unseen, and return its key."""
        key = self._key_of(place.cards[place.position])
        if node.is_source:
            node.known.append(key)
        elif key in node.shown:
            node.shown.remove(key)
        else:
            self.is_consistent = False
            node.known.append(key)
        return key

    def _key_of(self, card: Any) -> str:
        key: str = self._snapshots.sort_key(card)
        self.any_card[key] = card
        return key

    # Tracing the cards that were shown.

    def _sort_shown(self) -> None:
        """Put first the cards that went in late. They have few ways to come out, which others must not use up."""
        if self._shown:
            entered = {key: number for number, node in enumerate(self.nodes) for key in node.known}
            self._shown.sort(key=lambda shown: -entered.get(shown[1], 0))

    def _trace_all(self, chance: Chance) -> bool:
        """Trace all the cards that were shown. Return False if every try came to a dead end.

        Tracing card by card favours some routes, which an independence Metropolis sampler corrects. A proposal is
        kept as the key of its random numbers.
        """
        wanted = max(_MIN_PROPOSALS, min(_MAX_PROPOSALS, _STEPS_A_DEAL // (1 + len(self._shown) * len(self.nodes))))
        accepted, accepted_weight, failures = 0, 0.0, 0
        while wanted > 0 and failures < _MAX_FAILURES:
            key = chance._word()
            weight = self._propose(Chance(key))
            if weight == 0.0:
                failures += 1
            elif not self._has_choice:
                return True
            else:
                wanted -= 1
                if chance.random() * accepted_weight < weight:
                    accepted, accepted_weight = key, weight
        return accepted_weight > 0.0 and self._propose(Chance(accepted)) > 0.0

    def _propose(self, chance: Chance) -> float:
        """Trace each card that was shown, and return the importance weight of the routes: 0 at a dead end."""
        self._clear_traces()
        weight = 1.0
        for number, key in self._shown:
            weight *= self._trace(number, key, chance)
            if weight == 0.0:
                break
        return weight

    def _clear_traces(self) -> None:
        for node in self.nodes:
            node.left = node.known.copy()
            for edge in node.edges:
                edge.cards = []

    def _trace(self, number: int, key: str, chance: Chance | None) -> float:
        """Follow a card back from a node to where it went in, and return how likely it was to come out there.

        Without `chance`, it is followed only as far as there is one way.
        """
        self._find_odds(number, key)
        node = self.nodes[number]
        odds = node.odds
        while odds > 0.0:
            weights = [edge.weight() for edge in node.edges]
            weights.append(float(node.left.count(key)))
            way = weights.index(max(weights))
            if weights.count(0.0) < len(weights) - 1:
                if chance is None:
                    break
                self._has_choice = True
                way = chance._pick_weighted(weights, len(weights))
            if way == len(node.edges):
                node.left.remove(key)
                break
            node.edges[way].cards.append(key)
            node = node.edges[way].source
        return odds

    def _find_odds(self, last: int, key: str) -> None:
        """Work out the `odds` of a card at each node, up to the one numbered `last`."""
        for number in range(last + 1):
            node = self.nodes[number]
            expected, size = float(node.left.count(key)), len(node.left)
            for edge in node.edges:
                expected += edge.weight()
                size += len(edge.places) - len(edge.cards)
            node.odds = expected / size if size > 0 else 0.0
