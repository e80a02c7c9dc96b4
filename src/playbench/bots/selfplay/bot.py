"""The bot `selfplay`, which plays by a network that it has learned, and the bot that plays the games it learns from."""

from __future__ import annotations

import ctypes
from array import array
from typing import TYPE_CHECKING, Any, Final

from playbench.bots.basic import UniformBot
from playbench.bots.selfplay.facts import MAX_OPTIONS, ONE, OUTPUT_UNIT, VALUE
from playbench.bots.selfplay.reader import FactReader
from playbench.core.chance import Chance, Word, mix
from playbench.core.game import Game, shares_of, side_score
from playbench.core.internals import decisions_asked, game_of, seated
from playbench.core.player import Player
from playbench.core.serialize import label

if TYPE_CHECKING:  # these load numba
    from playbench.bots.selfplay.learned import LearnedBot, Survey
    from playbench.bots.selfplay.network import Workspace
    from playbench.bots.selfplay.recording import ExperienceRecorder

# A floor is the least that an option's probability must be, as a share of the best's, for it to be picked at all.
BEST_ONLY: Final = ONE
NEAR_TIES: Final = ONE // 2
GOOD_ONES: Final = ONE // 8
ANY_OPTION: Final = 0

_CFunction: Final = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_int64)


def call_with_numbers(address: int, numbers: list[int]) -> int:
    """Call the C function at `address` with a pointer to some whole numbers and their count, and empty the list."""
    packed = array("q", numbers)
    numbers.clear()
    result: int = _CFunction(address)(*packed.buffer_info())
    return result


class NetworkBot(UniformBot):
    """Reads the facts of each decision, and has the kernel choose. It answers a continuous decision at random."""

    def __init__(self, workspace: Workspace, survey: Survey) -> None:
        super().__init__()
        self.looks_at_game = True
        self.recalls_moves = survey.has_secrets
        self._workspace = workspace
        self._entry = workspace.entry
        self._workspace_address = workspace.address
        self._reader = FactReader(survey.grids, survey.has_secrets, survey.goal)
        self._long_game = survey.long_game
        self._network_address = 0
        self._floor = BEST_ONLY
        self._style = 0
        self._spread = 0
        """How far the `_style`, a random number, may shift each option's logit for a whole game."""
        self._episode = -1
        """The number under which steps are recorded, if they are."""
        self._weighed: list[Any] = []
        """The options among which the network made the last choice; none if that was made at random."""
        self._pick = 0

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        if len(options) == 1:
            return 0
        if decisions_asked(game_of(me)) > self._long_game and self.chance.happens(0.5):  # random moves end most games
            self._weighed = []
            return super().choose(me, name, options, about)
        if len(options) > MAX_OPTIONS:
            some = self.chance.shuffled(range(len(options)))[:MAX_OPTIONS]
            return some[self.choose(me, name, [options[at] for at in some], about)]
        reader, numbers, luck = self._reader, self._reader.facts.numbers, self.chance._below(1 << 32)
        numbers.clear()
        numbers += [self._workspace_address, self._network_address, luck]
        numbers += [self._floor, self._style, self._spread, self._episode]
        reader.read_position(me, name, about)
        for option in options:
            reader.read_option(name, option)
        self._weighed, self._pick = options, call_with_numbers(self._entry, numbers)
        return self._pick

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        self._weighed = []
        return super().choose_within(me, name, ranges, about)


class SelfPlayBot(NetworkBot):
    """Has learned the game from its rules alone, by playing against itself."""

    def __init__(self, *, learned: LearnedBot) -> None:
        super().__init__(learned.new_workspace(), learned.details.survey)
        self._network = learned.memory
        self._network_address = self._network.address
        details = learned.details
        self._floor = GOOD_ONES if details.mixes else NEAR_TIES if details.survey.has_secrets else BEST_ONLY
        self.mixes = details.mixes
        self.has_rivals = details.survey.is_contest
        self.has_forecast = details.forecast[1] > 0
        self._intercept, self._slope = details.forecast
        self._report = self._workspace.report

    def probabilities(self, options: int) -> list[float]:
        """Return how strongly it preferred each of the `options` of its last choice. They sum to 1."""
        if len(self._weighed) != options:
            return [1.0 / options] * options
        return [self._output(position) for position in range(options)]

    def forecast(self) -> float:
        """Return the share of the win that it expected at its last choice, or the score where that counts.

        A share is rough, and may lie a little beyond 0 or 1.
        """
        return self._intercept + self._slope * self._output(VALUE)

    def _output(self, which: int) -> float:
        return call_with_numbers(self._report, [self._workspace_address, which]) / OUTPUT_UNIT

    def explain(self) -> tuple[float | None, str]:
        if not self._weighed:
            return super().explain()
        (_, share), *others = self._preferences()
        if not others:
            return 1.0, "The options are alike."
        rival, its_share = others[0]
        habit = "It mixes its good options. " if self.mixes else ""
        return None, f"{habit}It gives this {_percent(share)}, and {rival} {_percent(its_share)}."

    def _explanation(self) -> dict[str, Any] | None:
        if not self._weighed:
            return None
        return {"kind": "policy", "options": [{"label": name, "share": share} for name, share in self._preferences()]}

    def _preferences(self) -> list[tuple[str, float]]:
        """Return each label with the probability of its options: the one that was chosen, then the likeliest first."""
        labels = ["declining" if option is None else label(option) for option in self._weighed]
        shares = dict.fromkeys(labels, 0.0)
        for name, share in zip(labels, self.probabilities(len(labels)), strict=True):
            shares[name] = min(1.0, shares[name] + share)
        return sorted(shares.items(), key=lambda item: (item[0] != labels[self._pick], -item[1]))


def _percent(share: float) -> str:
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"


class TrainingBot(NetworkBot):
    """Plays a seat in the games of a `Lesson`: as the learner, or as one of its earlier selves."""

    def __init__(self, *, recorder: ExperienceRecorder) -> None:
        super().__init__(recorder.workspace, recorder.survey)
        self._take_role = recorder.take_role
        self._end_episode = recorder.end_episode
        self._has_role = False
        self._number = -1

    def begin(self, key: Word) -> None:
        super().begin(key)
        self._has_role, self._number = False, -1

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        if not self._has_role:
            self._find_role(me)
        return super().choose(me, name, options, about)

    def _find_role(self, me: Player) -> None:
        """Draw the game's learner and its rivals' style, alike at every seat, and ask what that makes of this one."""
        players = seated(game_of(me))
        chance = Chance(mix(game_of(me).chance._key))
        learner: Player = chance.pick(players)
        is_with_learner = me is learner or (me.team is not None and me.team == learner.team)
        self._style = chance._below(1 << 32)
        role = self._take_role(is_with_learner, chance.random(), chance.random())
        self._network_address, self._floor, self._spread, self._episode, self._number = role
        self._has_role = True

    def end(self, game: Game[Any], seat: int) -> None:
        if self._number >= 0:
            standing = float(game.evaluate(seat)), _margin(game, seat), side_score(game, seat)
            outcome = shares_of(game)[seat], *standing, decisions_asked(game)
            self._end_episode(self._number, game.chance._key >> 2, seat, outcome)


def _margin(game: Game[Any], seat: int) -> float:
    """Return how far the scores of a seat's side are ahead of the others' on average, or with no others their mean."""
    me: Player = seated(game)[seat]
    ours = [one.score for one in seated(game) if one is me or (me.team is not None and one.team == me.team)]
    others = len(seated(game)) - len(ours)
    rest = sum([one.score for one in seated(game)]) - sum(ours)
    margin = sum(ours) / len(ours) - (rest / others if others else 0)
    return float(-margin if game.lowest_wins else margin)
