"""A game's questions and goals, found by name however that is spelt."""

import inspect
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from playbench.core.decisions import Suggestion
from playbench.core.declarations import goals, questions
from playbench.core.serialize import label

NOT_ON_OFFER = object()

_BETWEEN_WORDS = re.compile(r"(?<=[^\W\d_])[\s_-]+(?=[^\W_])|\s*\?$")


@lru_cache(maxsize=4096)
def loose(name: str) -> str:
    """The same for `nearExit?`, `Near exit` and `NEAR_EXIT`, but not for `-1` and `1`."""
    return _BETWEEN_WORDS.sub("", name.strip()).casefold()


def position_of(name: str, labels: Sequence[str]) -> int | None:
    """Where `name` is among `labels`: as it is spelt, or else loosely."""
    if name in labels:
        return labels.index(name)
    return next((at for at, other in enumerate(labels) if loose(other) == loose(name)), None)


def wording(function: Callable[..., Any]) -> str:
    """The first line of a question's or a goal's docstring."""
    return (inspect.getdoc(function) or "").partition("\n")[0]


class Vocabulary:
    def __init__(self, game_class: type) -> None:
        self.questions: dict[str, Callable[..., Any]] = questions(game_class)
        self.goals: dict[str, Callable[..., Any]] = goals(game_class)
        self._questions = {loose(name): name for name in self.questions}
        self._goals = {loose(name): name for name in self.goals}
        self._wants = {name: list(inspect.signature(goal).parameters)[2:] for name, goal in self.goals.items()}

    def question_called(self, name: str) -> str | None:
        return name if name in self.questions else self._questions.get(loose(name))

    def goal_called(self, name: str) -> str | None:
        return name if name in self.goals else self._goals.get(loose(name))

    def answers(self, game: Any, me: Any) -> tuple[bool, ...]:
        return tuple(bool(question(game, me)) for question in self.questions.values())

    def takes_chance(self, goal: str) -> bool:
        return "chance" in self._wants[goal]

    def resolve(self, action: str, game: Any, me: Any, options: Any, chance: Any) -> Any:
        """The option that a goal works out, or that has this label, or `NOT_ON_OFFER`.

        In a continuous decision `options` is the ranges, and only a goal can give a point.
        """
        is_continuous = isinstance(options, dict)
        goal = self.goal_called(action)
        if goal is None:
            at = None if is_continuous else position_of(action, [label(option) for option in options])
            return NOT_ON_OFFER if at is None else options[at]
        choice = self.pursue(goal, game, me, options, chance).choice
        return choice if (choice is not None if is_continuous else choice in options) else NOT_ON_OFFER

    def pursue(self, goal: str, game: Any, me: Any, options: Any, chance: Any) -> Suggestion:
        """Return a goal's move. Its confidence is how likely a player who makes that move is to have this goal."""
        at_hand = {"options": options.copy(), "chance": chance}
        answer = self.goals[goal](game, me, **{name: at_hand[name] for name in self._wants[goal] if name in at_hand})
        return answer if isinstance(answer, Suggestion) else Suggestion(answer)
