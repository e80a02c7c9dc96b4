"""The search for games without luck, and for any decision that no policy knows: Monte Carlo tree search.

It searches information sets (ISMCTS). Each simulation is a redealt game. A decision's node is found by a hash of all
that its seat has seen in that game: open answers, luck, announcements, its own secrets. So every simulated player acts
on what it knows and no more, also when several choose at once. Certain outcomes are proven, as in MCTS-Solver.

Rewards are shares of the win. In a game that is played for its score they are scores, and what is added to them for
exploration or taken off for caution grows with their `span`.
"""

import math
from typing import Any, Final

from playbench.bots.search.findings import Budget, Estimate, Findings
from playbench.bots.search.nodes import Edge, Node
from playbench.bots.search.observations import HashingChance, hash_observation
from playbench.bots.search.policy import Policy
from playbench.bots.search.rewards import Rewards, ScoreRewards
from playbench.bots.search.rollout import Outlook, Rollout
from playbench.core.chance import Chance, Word, extend_hash
from playbench.core.game import Game
from playbench.core.internals import factory_of, game_of, parts_of, seated, secrets_known_to, series_of
from playbench.core.player import Player

_MAX_NODES: Final = 500_000
_RIVAL_EPSILON: Final = 0.1
"""How often a simulated rival picks at random where things are hidden, so that bluffs which cost nothing are tried."""
_EVEN_PRIOR: Final = 0.5, 0.1
"""The share of a node's priors that is spread evenly: beside a strategy's choice, and beside a network's."""
_FORECAST_WEIGHT: Final = 0.5
_POINT_MARGIN: Final = 1.5
"""The standard errors by which another point must beat the strategy's."""


class TreeSearch(Rollout):
    """One search, from the decision that `me` faces now."""

    def __init__(self, me: Player, key: Word, policy: Policy, horizon: int, outlook: Outlook) -> None:
        super().__init__(me, key, policy, horizon)
        players = len(seated(game_of(me)))
        self._outlook_at_root = outlook
        self._follows_policy = outlook.has_luck
        """Whether the policy makes the later decisions that it knows. Luck would drown what a tree could add."""
        self._rewards = Rewards(players)
        self._scores = ScoreRewards(players)
        self._spans = self._scores.spans
        """They stay 1 in a game that is played for the win."""
        self._has_results = False
        self._nodes: dict[int, Node] = {}
        self._game_chance = HashingChance()
        self._last_name = ""
        self._name_hash: Word = hash_observation(0, "")
        self._root = Node(me.seat, 0, False)
        # The rest is about the simulation under way.
        self._root_pick = -1
        self._path: list[Node] = []
        self._picks: list[int] = []
        self._edges: list[Edge] = []
        self._depth = 0
        """How much of those lists is this simulation's path. They are reused, as clearing them costs time."""
        self._in_tree = 0
        """The seats, as bits, that have not yet come to a decision that is new to the search."""
        self._public: Word = 0
        self._private: list[int] = [0] * players
        self._is_open = True
        """Whether everything is known to everyone, without which nothing can be proven."""
        self._certain_from = 0
        """The place in the path from which no luck and no other decision has come between the nodes."""
        self._last_chance_state: Word = 0
        self._forecast: list[float] | None = None
        """What the network expected for each seat at the new decision, if the game stopped there."""

    def choose_option(self, options: int, budget: Budget, chance: Chance) -> Findings:
        root = self._root = Node(self.seat, options, self.is_for_score)
        if self._outlook_at_root.pick >= 0:
            root.priors = self._blend(self._outlook_at_root.priors)
        while root.proven < 0:
            is_thorough = 2 * options <= budget.games and (self.is_for_score or root.priors is not None)
            pick = root.neglected() if is_thorough and self.played > 0 else -1
            self._simulate(pick if pick >= 0 else root.select(chance, self._spans[self.seat]))
            if budget.spent(self.played, self.options_weighed) >= 1.0:
                break
        return self._findings()

    def choose_point(
        self, ranges: dict[str, tuple[float, float]], points: list[Any], budget: Budget, chance: Chance
    ) -> Findings:
        """Add the points that it tries to `points`."""
        root = self._root = Node(self.seat, 0, self.is_for_score)
        root.points = points
        usual = self._outlook_at_root.point
        if usual is not None:
            root.add_point(usual)
        while True:
            self._simulate(root.select_point(ranges, chance, self._spans[self.seat]))
            if root.proven >= 0 or budget.spent(self.played, self.options_weighed) >= 1.0:
                break
        findings = self._findings()
        if usual is not None and root.proven < 0:
            findings.policy_pick, options = 0, findings.options
            for place, own in enumerate(options):
                if own.pick == 0 and options[0].worth - own.worth <= _POINT_MARGIN * own.error:
                    options.insert(0, options.pop(place))
        return findings

    def _findings(self) -> Findings:
        root, span = self._root, self._spans[self.seat]
        ranking = [pick for pick in root.ranking(span) if pick != root.proven and root.edges[pick] is not None]
        picks = [root.proven, *ranking] if root.proven >= 0 else ranking
        estimates: list[Estimate] = []
        for pick in picks:
            edge = root.edge(pick)
            error = math.sqrt(_variance(edge, span) + _variance(root.edge(picks[0]), span))
            if edge.proof is None:
                estimates.append(Estimate(pick, edge.visits, edge.mean, edge.results / edge.visits, error))
            else:
                estimates.append(Estimate(pick, edge.visits, edge.proof[self.seat], edge.proof[self.seat], error))
                estimates[-1].is_proven = True
        findings = Findings(estimates, self.played, span, self._has_results)
        findings.is_proven = root.proven >= 0
        findings.policy_pick = self._outlook_at_root.pick
        return findings

    # One simulation.

    def _simulate(self, pick: int) -> None:
        """Simulate one game that begins with option `pick` of the present decision."""
        edge = self._root.edge(pick)
        self._root_pick, self._depth, self._forecast = pick, 0, None
        self.listening = False
        game = self.play_deal(edge.visits)  # luck cancels out when the options are compared
        ending = self.results_of(game)
        results = self._with_forecast(ending)
        if results is not None and self.is_for_score:
            rewards = self._scores.note(results)
        else:
            rewards = self._rewards.of(game, results)
        if results is not None:
            self._has_results = True
            edge.results += results[self.seat]
        edge.squares += rewards[self.seat] * rewards[self.seat]
        for place in range(self._depth):
            node = self._path[place]
            node.visits += 1
            node.total += rewards[node.seat]
            self._edges[place].add(rewards[node.seat])
        if self.policy.mast is not None:
            self.policy.mast.learn(self._scores.like_shares(rewards) if self.is_for_score else rewards)
        if ending is not None and self.is_finished:
            self._prove(game, ending)
        factory_of(game).discard(game)

    def _with_forecast(self, ending: list[float] | None) -> list[float] | None:
        """Return a game's results, mixed with what the network foresaw if it was asked."""
        forecast = self._forecast
        if forecast is None or ending is None:
            return ending or forecast
        return [ending[seat] + _FORECAST_WEIGHT * (forecast[seat] - ending[seat]) for seat in range(len(ending))]

    def begin_rollout(self, game: Game[Any]) -> None:
        super().begin_rollout(game)
        chance = self._game_chance
        chance._restart(game.chance._key)
        chance.digest, chance.is_whole = 0, True
        game.chance = chance
        self._last_chance_state = chance._state
        self._in_tree = (1 << len(self._private)) - 1
        self._certain_from = 0
        self._public = 0
        for seat in range(len(self._private)):
            self._private[seat] = 0
        self._is_open = not factory_of(game).secret_parameters
        self.listening = True

    def pick_option(self, player: Player, name: str, options: list[Any], about: object) -> int:
        if self.is_at_root and player.seat == self.seat:
            return self._leave_root()
        if self._in_tree == 0 or not self._in_tree >> player.seat & 1:
            self._certain_from = self._depth
            if self._forecast is not None:
                return self.policy.quick_pick(player, name, options)
            return self.policy.pick(player, name, options, about)
        is_known = self.policy.is_given and self.policy.knows(name)
        if is_known and self._follows_policy:
            self._certain_from = self._depth
            return self.policy.pick(player, name, options, about)
        node = self._node_for(player, name, options, about)
        if node.visits == 0 and node.proven < 0:
            pick = self._expand(node, player, name, options, about, is_known)
        else:
            pick = node.select(self.chance, self._spans[player.seat])
            if player.seat != self.seat and not self._is_all_open(player) and self.chance.happens(_RIVAL_EPSILON):
                pick = self.chance._below(len(options))
        self._enter(node, pick)
        return pick

    def pick_point(
        self, player: Player, name: str, ranges: dict[str, tuple[float, float]], about: object
    ) -> dict[str, float]:
        if self.is_at_root and player.seat == self.seat:
            node, pick = self._root, self._leave_root()
        elif self._in_tree >> player.seat & 1 and not self.policy.knows_point(name):
            node = self._node_for(player, name, [], list(ranges.items()))
            pick = node.select_point(ranges, self.chance, self._spans[player.seat])
            self._enter(node, pick)
        else:
            self._certain_from = self._depth
            return super().pick_point(player, name, ranges, about)
        self._certain_from = self._depth
        assert node.points is not None
        return node.points[pick]

    def _expand(self, node: Node, player: Player, name: str, options: list[Any], about: object, is_known: bool) -> int:
        """Return the policy's pick in a decision that is new to the search, or stop at the network's forecast."""
        network = self.policy.network
        pick = self.policy.pick(player, name, options, about)
        if network is not None:
            node.priors = self._blend(network.probabilities(len(options)))
            if network.has_forecast:
                self._forecast = self._for_each_seat(player, self.forecast())
        elif is_known:
            node.priors = self._blend([float(option == pick) for option in range(len(options))])
        return pick

    def _blend(self, priors: list[float]) -> list[float]:
        even = _EVEN_PRIOR[self.policy.network is not None]
        return [(1.0 - even) * prior + even / len(priors) for prior in priors]

    def _for_each_seat(self, player: Player, own: float) -> list[float]:
        """Return `player`'s `own` forecast for the seats on its side, and for other sides even parts of the rest."""
        players: list[Player] = seated(game_of(player))
        is_shared = self.policy.network is not None and not self.policy.network.has_rivals
        ours = [is_shared or one is player or (one.team is not None and one.team == player.team) for one in players]
        rest = (-own if self.is_for_score else 1.0 - own) * sum(ours) / max(1, len(ours) - sum(ours))
        return [own if is_ours else rest for is_ours in ours]

    def _leave_root(self) -> int:
        self.is_at_root = False
        self._enter(self._root, self._root_pick)
        return self._root_pick

    def _enter(self, node: Node, pick: int) -> None:
        self._note_chance()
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

    def _note_chance(self) -> None:
        if self._game_chance._state != self._last_chance_state:
            self._last_chance_state = self._game_chance._state
            self._certain_from = self._depth

    def _prove(self, game: Game[Any], outcome: list[float]) -> None:
        """Carry a certain ending back up the path, as far as it settles each decision."""
        self._note_chance()
        if not self._is_all_open(seated(game)[0]):
            return
        length = 1
        for place in range(self._depth - 1, self._certain_from - 1, -1):
            best = self._path[place].prove(self._picks[place], outcome, length)
            if best is None or best.proof is None:
                return
            outcome, length = best.proof, best.length + 1

    # Finding a decision's node.

    def observe(self, player: Player, choice: object, secret: bool, is_joint: bool) -> None:
        if is_joint:
            self._certain_from = self._depth
        if secret:
            self._is_open = False
        if self._in_tree:
            self._record_observation(choice, player if secret else None)

    def announce(self, game: Game[Any], words: tuple[object, ...], to: Player | None) -> None:
        self._is_open = self._is_open and to is None
        for word in words:
            self._record_observation(word, to)

    def _record_observation(self, observation: object, by: Player | None) -> None:
        if by is None:
            self._public = hash_observation(self._public, observation)
        else:
            self._private[by.seat] = hash_observation(self._private[by.seat], observation) & 0xFFFFFFFFFFFFFF

    def _node_for(self, player: Player, name: str, options: list[Any], about: object) -> Node:
        seat = player.seat
        digest = extend_hash(self._public, self._game_chance.digest)
        digest = extend_hash(extend_hash(digest, self._private[seat]), seat)
        if name is not self._last_name:
            self._last_name, self._name_hash = name, hash_observation(0, name)
        digest = extend_hash(digest, self._name_hash)
        if about is not None:
            digest = hash_observation(digest, about)
        series = series_of(player)
        if series is not None:
            digest = extend_hash(extend_hash(digest, series.at_least), series.at_most)
            for item in series.picked:
                digest = hash_observation(digest, item)
        if not self._is_all_open(player):  # otherwise they follow from the history
            for option in options:
                digest = hash_observation(digest, option)
        for part in parts_of(game_of(player)):
            for observation in secrets_known_to(part, seat):
                digest = hash_observation(digest, observation)
        key: int = digest & 0xFFFFFFFFFFFFFFF
        last = self._edges[self._depth - 1] if self._depth > 0 else None
        node = None if last is None else last.leads_to
        if node is None or node.key != key:
            node = self._nodes.get(key)
        if node is None or (node.points is None and len(node.edges) != len(options)):
            node = Node(seat, len(options), self.is_for_score, key)
            node.seeks_quickest = self._depth == 1
            if len(self._nodes) < _MAX_NODES:
                self._nodes[key] = node
            # With nothing hidden, what is new to one seat is new to all.
            self._in_tree = 0 if self._is_all_open(player) else self._in_tree & ~(1 << seat)
            self.listening = self._in_tree != 0
        if last is not None:
            last.leads_to = node
        return node

    def _is_all_open(self, player: Player) -> bool:
        return self._is_open and self._game_chance.is_whole and len(parts_of(game_of(player))) == 0


def _variance(edge: Edge, span: float) -> float:
    """Return the variance of an option's mean reward, as if one more game had varied as much as any can."""
    if edge.proof is not None:
        return 0.0
    return (abs(edge.squares - edge.total * edge.mean) + span * span / 4) / float(edge.visits * edge.visits)
