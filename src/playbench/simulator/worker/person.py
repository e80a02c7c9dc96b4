"""The person at the page: their moves, and a recording of them for `train`."""

from pathlib import Path
from typing import Any

from playbench.bots.trees.vocabulary import NOT_ON_OFFER, Vocabulary, wording
from playbench.core.chance import Chance
from playbench.core.clerk import Question
from playbench.core.errors import IllegalChoiceError
from playbench.core.events import Suggestion
from playbench.core.ranges import checked_point
from playbench.playtest.job import Job
from playbench.playtest.training.examples import Example
from playbench.playtest.training.observing import Apprentice
from playbench.sheets.writing import write_csv
from playbench.simulator.orders import Play


class Person:
    def __init__(self, job: Job, file: Path) -> None:
        self._words, self._file = Vocabulary(job.source.game_class), file
        self._chance = Chance(job.seed)
        self._apprentice = Apprentice(job.source.game_class, [], self._words)
        self._saved = 0
        file.unlink(missing_ok=True)

    @property
    def recorded(self) -> int:
        return len(self._apprentice.examples)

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
        return self._by_goal(question, play.goal) if play.goal else question.decision._pick(play.choice)

    def record(self, question: Question, play: Play, pick: Any) -> None:
        """As at a table, a plain move is put down to a goal that gives it, since "left" teaches a tree nothing."""
        if not self._words.questions:
            return
        if play.goal and len(question.options) != 1:
            self._apprentice.examples.append(Example(self._answers(question), (play.goal,)))
        else:
            self._apprentice.note(question, pick, Suggestion(None))

    def save(self) -> None:
        if self._saved < self.recorded:
            write_csv(self._file, self._apprentice.recording())
            self._saved = self.recorded

    def _answers(self, question: Question) -> tuple[bool, ...]:
        return self._words.answers(question.player._game, question.player)

    def _by_goal(self, question: Question, goal: str) -> Any:
        me, decision = question.player, question.decision
        choice = NOT_ON_OFFER
        if goal in self._words.goals:
            choice = self._words.resolve(goal, me._game, me, question.options or decision.ranges, self._chance)
        if choice is NOT_ON_OFFER:
            raise IllegalChoiceError(f"The goal {goal} gives none of the options just now.")
        return (
            checked_point(decision.name, decision.ranges, choice) if decision.ranges else question.options.index(choice)
        )
