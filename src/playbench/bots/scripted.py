"""The bot that plays a designer's own code: a game's strategy, or a custom bot's function or class."""

from typing import Any, Final

from playbench.core.chance import Word
from playbench.core.decisions import Suggestion, validate_point
from playbench.core.declarations import EVERY_DECISION, summary_of
from playbench.core.errors import IllegalChoiceError, RulesError, nearest
from playbench.core.internals import game_of, series_of
from playbench.core.player import Player
from playbench.core.redeal import masked_copy
from playbench.core.referee import Bot
from playbench.core.serialize import label
from playbench.core.series import PickSeries

SUPPLIED: Final = ("options", "decision", "about", "chance", "memory", "picked_so_far")
"""A strategy function that has a parameter by one of these names is given that thing."""


class StrategyCall:
    """A strategy function, with the arguments that follow `game` and `me`."""

    def __init__(self, function: Any, arguments: list[Any], supplied: list[tuple[int, int]]) -> None:
        """`supplied` pairs a position in `arguments` with the one in `SUPPLIED` that fills it at each call."""
        self.function = function
        self._arguments = arguments
        self._supplied = supplied
        self.was_used = False

    def answer(self, me: Player, options: Any, decision: str, about: object, bot: "ScriptedBot") -> Any:
        self.was_used = True
        game = game_of(me)
        if game.hides_from_bots and not bot.is_oracle:
            me = masked_copy(me)
            game = game_of(me)
        arguments = self._arguments
        if not arguments:
            return self.function(game, me)
        for position, wanted in self._supplied:
            arguments[position] = _supply(wanted, options, decision, about, bot)
        if len(arguments) == 1:
            return self.function(game, me, arguments[0])
        if len(arguments) == 2:
            return self.function(game, me, arguments[0], arguments[1])
        return self.function(game, me, *arguments)


def _supply(wanted: int, options: Any, decision: str, about: object, bot: "ScriptedBot") -> object:
    """Return one of the things that are `SUPPLIED`. A strategy may sort or shorten its options, so it gets a copy."""
    if wanted == 0:
        return options.copy() if isinstance(options, list) else dict(options)
    if wanted == 5:
        return bot.picked_so_far.copy()
    return decision if wanted == 1 else about if wanted == 2 else bot.chance if wanted == 3 else bot.memory


class ScriptedBot(Bot):
    """Consults the strategy's function for each decision that has more than one option."""

    def __init__(
        self, calls: dict[str, StrategyCall], otherwise: Bot | None, make_instance: Any, is_oracle: bool = False
    ) -> None:
        """`make_instance`, if given, makes an object for each game, whose method `choose` is the function."""
        super().__init__()
        self.is_oracle = is_oracle
        self.looks_at_game = not is_oracle
        self.memory: dict[Any, Any] = {}
        self.picked_so_far: list[Any] = []
        """What the function that is being consulted is told of a series."""
        self._series: PickSeries | None = None
        """The last series whose start the strategy was asked about, or a copy of it."""
        self._series_place: tuple[str, int, int] = ("", 0, 0)
        """That series' name, seat and round."""
        self._whole: list[int] | None = None
        """If the strategy answered that series all at once, the positions of the items that it named."""
        self._named = {decision: call for decision, call in calls.items() if decision != EVERY_DECISION}
        self._general: StrategyCall | None = calls.get(EVERY_DECISION)
        self._otherwise = otherwise
        self._make_instance = make_instance
        self._passed_on: set[str] = set()
        self._last_decision: str = EVERY_DECISION
        self._last_call = self._general
        self._last_answer: object = None
        if otherwise is not None:
            self.looks_ahead = otherwise.looks_ahead
            self.recalls_moves = otherwise.recalls_moves

    def begin(self, key: Word) -> None:
        super().begin(key)
        if self.memory:
            self.memory = {}
        self._series = None
        if self._otherwise is not None:
            self._otherwise.begin(self.chance._word())
        if self._make_instance is not None and self._general is not None:
            self._general.function = self._make_instance().choose

    def has_answer_to(self, decision: str) -> bool:
        """Return whether one of the bot's own functions answers the decision."""
        return self._general is not None or decision in self._named

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        if len(options) == 1:
            return 0
        call = self._last_call if name is self._last_decision else self._call_for(name)
        if call is None:
            return self._fallback(name).choose(me, name, options, about)
        series = series_of(me)
        if series is not None:
            return self._pick_in_series(me, name, series, options, about, call)
        answer = self._last_answer = call.answer(me, options, name, about, self)
        is_word = type(answer) is str  # of equal words, the first is meant
        for position, option in enumerate(options):
            if option is answer or (is_word and option == answer):
                return position
        return self._position_of(_choice_in(answer), options, name, call)

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        call = self._call_for(name)
        if call is None:
            return self._fallback(name).choose_within(me, name, ranges, about)
        answer = self._last_answer = call.answer(me, ranges, name, about, self)
        try:
            return validate_point(name, ranges, _choice_in(answer))
        except IllegalChoiceError as error:
            raise self._illegal_choice(call, str(error)) from None

    def explain(self) -> tuple[float | None, str]:
        answer: Any = self._last_answer
        if self._last_call is None:
            return self._fallback("").explain()
        default_reason = summary_of(self._last_call.function) or f"The bot {self.label} says so."
        if not isinstance(answer, Suggestion):
            return None, default_reason
        return None if answer.confidence is None else float(answer.confidence), answer.reason or default_reason

    def unused_answers(self) -> dict[str, list[str]]:
        return {name: sorted(self._passed_on - {""}) for name, call in self._named.items() if not call.was_used}

    def _call_for(self, decision: str) -> StrategyCall | None:
        self._last_decision = decision
        self._last_call = self._named.get(decision, self._general)
        return self._last_call

    def _pick_in_series(
        self, me: Player, name: str, series: PickSeries, options: list[Any], about: object, call: StrategyCall
    ) -> int:
        """Return the next pick of a strategy that answers either pick by pick, or all at once with a list.

        A list is asked for once, at the start. A bot that joins in later, as at a table whose server has restarted, is
        asked about the start first. After a slip or another's pick, it goes on with what is left of its list.
        """
        place, known = (name, me.seat, game_of(me).round), self._series
        if not (series.picked and known is not None and place == self._series_place and series.is_like(known)):
            start = series.restarted() if series.picked else series
            choice = self._ask_in_series(me, name, start, start.options if series.picked else options, about, call)
            self._series, self._series_place, self._whole = series, place, None
            if isinstance(choice, list) and choice not in series.items:
                try:
                    self._whole = series.positions_of(name, choice)
                except IllegalChoiceError as error:
                    raise self._illegal_choice(call, str(error)) from None
            elif not series.picked:
                return self._position_of(choice, options, name, call)
        if self._whole is None:
            return self._position_of(self._ask_in_series(me, name, series, options, about, call), options, name, call)
        for item in series.still_wanted(self._whole):
            if item in options:
                return options.index(item)
        return self._position_of(None, options, name, call)

    def _ask_in_series(
        self, me: Player, name: str, series: PickSeries, options: list[Any], about: object, call: StrategyCall
    ) -> Any:
        """Return the function's choice. Its options have each item as often as it is left, as a list needs."""
        offered = [item for item in series.left() if options is series.options or item in options]
        if options[-1] is None:
            offered.append(None)
        self.picked_so_far = series.picked
        self._last_answer = call.answer(me, offered, name, about, self)
        self.picked_so_far = []
        return _choice_in(self._last_answer)

    def _position_of(self, answer: Any, options: list[Any], decision: str, call: StrategyCall) -> int:
        if answer in options:
            return options.index(answer)
        problem = f"{answer!r} is not an option of {decision!r}. {nearest(label(answer), map(label, options))}"
        raise self._illegal_choice(call, problem)

    def _fallback(self, decision: str) -> Bot:
        self._passed_on.add(decision)
        if self._otherwise is None:
            raise RulesError(
                f"The strategy {self.label!r} has no answer to the decision {decision!r}, only to "
                f"{label(list(self._named))}. Add one, or say who answers the rest: otherwise='random'."
            )
        return self._otherwise

    def _illegal_choice(self, call: StrategyCall, problem: str) -> Any:
        return IllegalChoiceError(problem)._blame_on(call.function)


def _choice_in(answer: Any) -> Any:
    return answer.choice if isinstance(answer, Suggestion) else answer
