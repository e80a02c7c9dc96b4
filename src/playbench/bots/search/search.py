"""One search: Monte Carlo tree search over information sets.

Each simulation is a redealt game. A decision's node is found by a hash of all that its seat has seen in that game:
open answers, luck, announcements, its own secrets. So every imagined player acts on what it knows and no more,
also when several choose at once; and with nothing hidden, this is ordinary UCT.
"""

from typing import Any, Final

from playbench.bots.scripted import ScriptedBot
from playbench.bots.search.habits import Habits
from playbench.bots.search.lookahead import Lookahead
from playbench.bots.search.nodes import Edge, Node
from playbench.bots.search.rewards import Rewards, is_contest, shares_of
from playbench.bots.search.tokens import WitnessedChance, noted
from playbench.core.chance import Word, fold, game_key
from playbench.core.decisions import checked_point
from playbench.core.errors import StopImagining
from playbench.core.game import Game
from playbench.core.internals import factory_of, game_of, parts_of, seated, secrets_known_to
from playbench.core.player import Player

_MOST_NODES: Final = 500_000
_SLIPS: Final = 0.1
"""How often an imagined rival picks at random where things are hidden, so that bluffs which cost nothing are tried."""
_VISITS_BY_STRATEGY: Final = 30
"""How often the game's own strategy decides at a node, before the search begins to second-guess it."""


class Search(Lookahead):
    def __init__(self, me: Player, key: Word, policy: ScriptedBot | None, learns: bool, horizon: int) -> None:
        super().__init__(me)
        players = len(seated(game_of(me)))
        self.simulations = 0
        self.is_contest = False
        self._key = key
        self._policy = policy
        self._habits: Habits | None = Habits(players) if learns else None
        self._horizon = horizon
        self._rewards = Rewards(players)
        self._nodes: dict[int, Node] = {}
        self._luck = WitnessedChance()
        self._last_name = ""
        self._name_noted: Word = noted(0, "")
        # The rest is about the simulation under way.
        self._root = Node(me.seat, 0)
        self._root_pick = -1
        self._path: list[Node] = []
        self._picks: list[int] = []
        self._edges: list[Edge] = []
        self._depth = 0
        """How much of those lists is this simulation's path. They are reused, as clearing them costs time."""
        self._steps = 0
        self._in_tree = 0
        """The seats, as bits, that have not yet come to a decision that is new to the search."""
        self._public: Word = 0
        self._private: list[int] = [0] * players
        self._is_open = True
        """Whether everything is known to everyone, without which nothing can be proven."""
        self._certain_from = 0
        """From this place in the path on, no luck and no other decision has come between the nodes."""
        self._luck_then: Word = 0

    def simulate(self, root: Node, pick: int) -> None:
        """Imagine one game that begins with option `pick` of the present decision."""
        # Each option's n-th game gets the same luck, so luck cancels out when they are compared.
        self.chance._restart(game_key(self._key, root.edge(pick).visits))
        if self._policy is not None:
            self._policy.begin(self.chance._word())
        self._root, self._root_pick = root, pick
        self._depth = 0
        self.listening = False
        game = self.imagine()
        self.simulations += 1
        shares = shares_of(game) if self.is_finished and is_contest(game) else None
        rewards = self._rewards.of(game, shares)
        for place in range(self._depth):
            node = self._path[place]
            node.visits += 1
            self._edges[place].add(rewards[node.seat])
        if self._habits is not None:
            self._habits.learn(rewards)
        if shares is not None:
            self.is_contest = True
            root.edge(pick).wins += shares[self.seat]
            self._prove(game, shares)
        factory_of(game).discard(game)

    def go_live(self, game: Game[Any]) -> None:
        super().go_live(game)
        luck = self._luck
        luck._restart(game.chance._key)
        luck.trail, luck.is_whole = 0, True
        game.chance = luck
        self._luck_then = luck._state
        self._in_tree = (1 << len(self._private)) - 1
        self._steps = self._certain_from = 0
        self._public = 0
        for seat in range(len(self._private)):
            self._private[seat] = 0
        self._is_open = not factory_of(game).secret_parameters
        self.listening = True

    def decide(self, player: Player, name: str, options: list[Any], about: object) -> int:
        if len(options) == 1:
            return 0
        self._count_step()
        if self._root_pick >= 0 and player.seat == self.seat:
            return self._leave_root()
        if self._in_tree == 0 or not self._in_tree >> player.seat & 1:
            self._certain_from = self._depth
            return self._play_out(player, name, options, about)
        node = self._node_for(player, name, options, about)
        is_young = node.visits < (_VISITS_BY_STRATEGY if self._has_strategy_for(name) else 1) and node.proven < 0
        pick = self._play_out(player, name, options, about) if is_young else node.select(self.chance)
        if not is_young and player.seat != self.seat and not self._is_all_open(player) and self.chance.happens(_SLIPS):
            pick = self.chance._below(len(options))
        self._enter(node, pick)
        return pick

    def decide_within(
        self, player: Player, name: str, ranges: dict[str, tuple[float, float]], about: object
    ) -> dict[str, float]:
        self._count_step()
        node: Node | None = None
        if self._root_pick >= 0 and player.seat == self.seat:
            node, pick = self._root, self._leave_root()
        elif self._policy is not None and self._policy.has_answer_to(name):
            point: dict[str, float] = checked_point(
                name, ranges, self._policy.choose_within(player, name, ranges, about)
            )
        elif self._in_tree >> player.seat & 1:
            node = self._node_for(player, name, [], list(ranges.items()))
            pick = node.select_point(ranges, self.chance)
            self._enter(node, pick)
        else:
            point = {axis: self.chance.uniform(low, high) for axis, (low, high) in ranges.items()}
        self._certain_from = self._depth
        return point if node is None or node.points is None else node.points[pick]

    def observe(self, player: Player, choice: object, secret: bool, is_joint: bool) -> None:
        if is_joint:
            self._certain_from = self._depth
        if secret:
            self._is_open = False
        if self._in_tree:
            self._witness(choice, player if secret else None)

    def announce(self, game: Game[Any], words: tuple[object, ...], to: Player | None) -> None:
        self._is_open = self._is_open and to is None
        for word in words:
            self._witness(word, to)

    def _witness(self, sight: object, by: Player | None) -> None:
        if by is None:
            self._public = noted(self._public, sight)
        else:
            self._private[by.seat] = noted(self._private[by.seat], sight) & 0xFFFFFFFFFFFFFF

    def _node_for(self, player: Player, name: str, options: list[Any], about: object) -> Node:
        seat = player.seat
        trail = fold(fold(fold(self._public, self._luck.trail), self._private[seat]), seat)
        if name is not self._last_name:
            self._last_name, self._name_noted = name, noted(0, name)
        trail = fold(trail, self._name_noted)
        if about is not None:
            trail = noted(trail, about)
        if not self._is_all_open(player):  # otherwise they follow from the history
            for option in options:
                trail = noted(trail, option)
        for part in parts_of(game_of(player)):
            for sight in secrets_known_to(part, seat):
                trail = noted(trail, sight)
        key: int = trail & 0xFFFFFFFFFFFFFFF
        last = self._edges[self._depth - 1] if self._depth > 0 else None
        node = None if last is None else last.leads_to
        if node is None or node.key != key:
            node = self._nodes.get(key)
        if node is None or (node.points is None and len(node.edges) != len(options)):
            node = Node(seat, len(options), key)
            if len(self._nodes) < _MOST_NODES:
                self._nodes[key] = node
            # With nothing hidden, what is new to one seat is new to all.
            self._in_tree = 0 if self._is_all_open(player) else self._in_tree & ~(1 << seat)
            self.listening = self._in_tree != 0
        if last is not None:
            last.leads_to = node
        return node

    def _is_all_open(self, player: Player) -> bool:
        return self._is_open and self._luck.is_whole and len(parts_of(game_of(player))) == 0

    def _leave_root(self) -> int:
        pick, self._root_pick = self._root_pick, -1
        self._enter(self._root, pick)
        return pick

    def _enter(self, node: Node, pick: int) -> None:
        self._note_luck()
        depth, edge = self._depth, node.edge(pick)
        if depth == len(self._path):
            self._path.append(node)
            self._picks.append(pick)
            self._edges.append(edge)
        else:
            self._path[depth] = node
            self._picks[depth] = pick
            self._edges[depth] = edge
        self._depth = depth + 1

    def _note_luck(self) -> None:
        if self._luck._state != self._luck_then:
            self._luck_then = self._luck._state
            self._certain_from = self._depth

    def _count_step(self) -> None:
        self._steps += 1
        if self._steps > self._horizon and self._root_pick < 0:
            raise StopImagining

    def _has_strategy_for(self, name: str) -> bool:
        return self._policy is not None and self._policy.has_answer_to(name)

    def _play_out(self, player: Player, name: str, options: list[Any], about: object) -> int:
        if self._policy is not None and self._policy.has_answer_to(name):
            return self._policy.choose(player, name, options, about)
        if self._habits is not None:
            return self._habits.pick(player.seat, name, options, self.chance)
        return self.chance._below(len(options))

    def _prove(self, game: Game[Any], shares: list[float]) -> None:
        """Carry a certain ending back up the path, as far as it settles each decision."""
        self._note_luck()
        if not self._is_all_open(seated(game)[0]):
            return
        proof: list[float] | None = shares
        place = self._depth - 1
        while proof is not None and place >= self._certain_from:
            proof = self._path[place].prove(self._picks[place], proof)
            place -= 1
