"""The bot that plays a designer's strategy."""

from typing import Any, Final

from playbench.core.bot import Bot
from playbench.core.chance import Chance
from playbench.core.errors import IllegalChoiceError, RulesError, nearest
from playbench.core.legible import label
from playbench.core.player import Player
from playbench.core.ranges import checked_point
from playbench.core.strategy import EVERY_DECISION

SUPPLIED: Final = ("options", "decision", "about", "chance")
"""A strategy function that has a parameter by one of these names is given that thing."""


class Call:
    """A strategy function, with the arguments that follow `game` and `me`."""

    def __init__(self, function: Any, arguments: list[Any], supplied: list[tuple[int, int]]) -> None:
        """`supplied` pairs a position in `arguments` with the one in `SUPPLIED` that fills it at each call."""
        self.function = function
        self._arguments = arguments
        self._supplied = supplied

    def answer(self, me: Player, options: object, decision: str, about: object, chance: Chance) -> Any:
        arguments = self._arguments
        if not arguments:
            return self.function(me._game, me)
        if self._supplied:
            at_hand = [options, decision, about, chance]
            for position, wanted in self._supplied:
                arguments[position] = at_hand[wanted]
        if len(arguments) == 1:
            return self.function(me._game, me, arguments[0])
        return self.function(me._game, me, *arguments)


class ScriptedBot(Bot):
    """Consults the strategy's function for each decision that has more than one option."""

    def __init__(self, name: str, calls: dict[str, Call], otherwise: Bot | None) -> None:
        super().__init__()
        self._name = name
        self._named = {decision: call for decision, call in calls.items() if decision != EVERY_DECISION}
        self._general: Call | None = calls.get(EVERY_DECISION)
        self._otherwise = otherwise

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        if len(options) == 1:
            return 0
        call = self._named.get(name, self._general) if self._named else self._general
        if call is None:
            return self._stand_in(name).choose(me, name, options, about)
        # A strategy that asks for the options gets a copy, which it may sort or shorten.
        answer = call.answer(me, options.copy() if call._supplied else options, name, about, self.chance)
        for position in range(len(options)):
            if options[position] is answer:
                return position
        if answer in options:
            return options.index(answer)
        problem = f"{answer!r} is not an option of {name!r}. {nearest(label(answer), map(label, options))}"
        raise self._blame(call, problem)

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        call = self._named.get(name, self._general)
        if call is None:
            return self._stand_in(name).choose_within(me, name, ranges, about)
        answer = call.answer(me, ranges.copy(), name, about, self.chance)
        try:
            return checked_point(name, ranges, answer)
        except IllegalChoiceError as error:
            raise self._blame(call, str(error)) from None

    def _stand_in(self, decision: str) -> Bot:
        if self._otherwise is None:
            raise RulesError(
                f"The strategy {self._name!r} has no answer to the decision {decision!r}, only to "
                f"{label(list(self._named))}. Add one, or say who answers the rest: otherwise='random'."
            )
        self._otherwise.chance = self.chance
        return self._otherwise

    def _blame(self, call: Call, problem: str) -> Any:
        return IllegalChoiceError(f"The strategy {self._name!r} answered illegally. {problem}").blaming(call.function)
