"""The person at the page: their moves, and a recording of them for `train`."""

from typing import Any

from playbench.bots.trees import NOT_ON_OFFER, Vocabulary, wording
from playbench.core.chance import Chance
from playbench.core.decisions import Decision, Suggestion, checked_point
from playbench.core.errors import IllegalChoiceError
from playbench.core.internals import game_of
from playbench.core.referee import Question
from playbench.core.serialize import label
from playbench.learning.examples import Example
from playbench.learning.trees import Apprentice
from playbench.loader.job import Job
from playbench.simulator.orders import Play


class Person:
    def __init__(self, job: Job) -> None:
        self._words = Vocabulary(job.source.game_class)
        self._chance = Chance(job.seed)
        self._apprentice = Apprentice(self._words)
        self._choices: list[str] = []
        self._told = 0

    def asked(self, question: Question) -> dict[str, Any]:
        """The decision, with what a tree would know of it and could do about it."""
        decision, words = question.decision, self._words
        unused = ("options", "labels") if decision.ranges else ("ranges",)
        answers = zip(words.questions.items(), self._answers(question), strict=True)
        return {name: value for name, value in vars(decision).items() if name not in unused} | {
            "questions": [{"name": name, "words": wording(code), "answer": so} for (name, code), so in answers],
            "goals": [{"name": name, "words": wording(code)} for name, code in words.goals.items()],
        }

    def pick(self, question: Question, play: Play) -> Any:
        return self._by_goal(question, play.goal) if play.goal else find_pick(question.decision, play)

    def to_replay(self, question: Question, play: Play, pick: Any) -> dict[str, Any]:
        """Return the fields of the `Play` that will make this move again, also under edited rules."""
        decision = question.decision
        if play.goal:
            return {"goal": play.goal}
        if decision.ranges:
            return {"choice": pick}
        choice, words = decision.options[pick], decision.labels[pick]
        nth = decision.labels[:pick].count(words)
        is_plain = not isinstance(choice, dict | list) and not nth
        return {"choice": choice} if is_plain else {"choice": choice, "label": words, "nth": nth}

    def record(self, question: Question, play: Play, pick: Any) -> None:
        """As at a table, a plain move is put down to a goal that gives it, since "left" teaches a tree nothing."""
        if not self._words.questions:
            return
        if play.goal and len(question.options) != 1:
            self._apprentice.examples.append(Example(self._answers(question), (play.goal,)))
        else:
            self._apprentice.note(question, pick, Suggestion(None))
        if len(self._choices) < len(self._apprentice.examples):
            self._choices.append(question.decision.labels[pick] if question.options else label(pick))

    def news(self) -> dict[str, Any]:
        """Return the whole recording, if it has grown since the last call."""
        if self._told == len(self._choices):
            return {}
        self._told = len(self._choices)
        return {"recording": {"rows": self._apprentice.recording(), "choices": self._choices.copy()}}

    def _answers(self, question: Question) -> tuple[bool, ...]:
        return self._words.answers(game_of(question.player), question.player)

    def _by_goal(self, question: Question, goal: str) -> Any:
        me, decision = question.player, question.decision
        choice = NOT_ON_OFFER
        if goal in self._words.goals:
            choice = self._words.resolve(goal, game_of(me), me, question.options or decision.ranges, self._chance)
        if choice is NOT_ON_OFFER:
            raise IllegalChoiceError(f"The goal {goal} gives none of the options just now.")
        return (
            checked_point(decision.name, decision.ranges, choice) if decision.ranges else question.options.index(choice)
        )


def find_pick(decision: Decision, play: Play) -> Any:
    """Return the option that a play means. If a card has been edited since, that is the nearest of the same name."""
    if not play.label or decision.ranges:
        return decision._pick(play.choice)
    options, labels, name = decision.options, decision.labels, _fields(play.choice).get("name")
    namesakes = [at for at, words in enumerate(labels) if words == play.label]
    if not namesakes and name is not None:  # its label may quote its numbers
        namesakes = [at for at, option in enumerate(options) if _fields(option).get("name") == name]
    if not namesakes:
        return decision._pick(play.choice if play.choice in options else play.label)

    def likeness(nth: int) -> tuple[bool, int, bool]:
        option = options[namesakes[nth]]
        shared = sum(pair in _fields(option).items() for pair in _fields(play.choice).items())
        return option == play.choice, shared, nth == play.nth

    return namesakes[max(range(len(namesakes)), key=likeness)]


def _fields(option: Any) -> dict[str, Any]:
    return option if isinstance(option, dict) else {}
