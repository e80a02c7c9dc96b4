"""Telling a misspelt action from an option. A game does not list its options, so random play looks for them."""

import inspect
import io
from collections.abc import Iterable
from contextlib import redirect_stdout, suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from playbench.bots.trees.vocabulary import Vocabulary, loose
from playbench.bots.uniform import UniformBot
from playbench.core.chance import Chance, game_key
from playbench.core.declarations import Parameter, declared
from playbench.core.errors import InputError, nearest
from playbench.core.factory import Rules
from playbench.core.game import Game
from playbench.core.internals import decisions_asked
from playbench.core.referee import Listener, ListeningReferee, Question
from playbench.sheets.workbook import Workbook

_GAMES = 40
_DECISIONS_A_GAME = 200


def check_actions(actions: Iterable[str], game_class: type, words: Vocabulary, source: str) -> None:
    sought = [action for action in actions if not words.goal_called(action)]
    if sought and (rules := _usual_rules(game_class)):
        for problem in unknown_actions(sought, rules, words).values():
            raise InputError(
                f"""{source}: {problem} If it is a rare option, list it in the file: """
                """{"format": 1, "options": [NAME], "tree": ...}."""
            )


def unknown_actions(actions: Iterable[str], rules: Rules, words: Vocabulary) -> dict[str, str]:
    """What to say of each action that is no goal and was never on offer.

    If the later games still met new options, there are too many to tell, and only a misspelt goal is reported.
    """
    sought = {loose(action): action for action in actions if not words.goal_called(action)}
    scout = _OptionCollector()
    referee = ListeningReferee(rules.game_class, [UniformBot() for _ in range(rules.players)], scout)
    known = 0
    for index in range(_GAMES):
        if sought.keys() <= scout.met.keys():
            return {}
        if index == _GAMES // 2:
            known = len(scout.met)
        with suppress(Exception, _Enough), redirect_stdout(io.StringIO()):  # a failure is for a real game to report
            referee.play(rules.new_game(Chance(game_key(0, index)), referee))
    if not scout.met or len(scout.met) > known:
        sought = {key: action for key, action in sought.items() if _is_like_a_goal(key, words)}
    return {
        action: f"{action!r} is neither a goal nor an option met in {_GAMES} random games. "
        + nearest(action, [*words.goals, *scout.met.values()])
        for key, action in sought.items()
        if key not in scout.met
    }


def _is_like_a_goal(key: str, words: Vocabulary) -> bool:
    return bool(get_close_matches(key, list(map(loose, words.goals)), cutoff=0.85))


class _Enough(BaseException):
    pass


class _OptionCollector(Listener):
    def __init__(self) -> None:
        self.met: dict[str, str] = {}

    def on_questions(self, game: Game[Any], questions: list[Question]) -> None:
        self.met |= {loose(text): text for question in questions for text in question.decision.labels}
        if decisions_asked(game) > _DECISIONS_A_GAME:
            raise _Enough


def _usual_rules(game_class: Any) -> Rules | None:
    """The game with its default parameters and its own workbook; None if it cannot be played so."""
    parameters = {name: parameter.default for name, parameter in declared(game_class, Parameter).items()}
    if any(value is ... for value in parameters.values()):
        return None
    with suppress(Exception), redirect_stdout(io.StringIO()):
        book = Workbook()
        if game_class.workbook:
            book = Workbook.open(Path(inspect.getfile(game_class)).parent / game_class.workbook)
        seats = game_class.seats
        return Rules(game_class, seats if isinstance(seats, int) else max(seats), parameters, book)
    return None
