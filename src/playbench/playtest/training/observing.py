"""Examples from watching a bot play, or a game that has been played."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from playbench.bots.trees import Vocabulary, action_behind, position_of
from playbench.checks.automatic import require_true_figures, search_fault
from playbench.core.chance import Chance, game_key
from playbench.core.decisions import Suggestion
from playbench.core.errors import InputError, RulesError
from playbench.core.factory import Rules
from playbench.core.game import Game
from playbench.core.internals import game_of, referee_of
from playbench.core.referee import Clerk, Listener, ListeningReferee, Question
from playbench.loader.failures import Failure, failure_details, failure_heading, failure_of
from playbench.loader.job import Job
from playbench.playtest.training.examples import ACTION, Example, Examples
from playbench.playtest.training.fitting import likeliest_actions
from playbench.workers.state import Stage
from playbench.workers.tasks import pack
from playbench.workers.worker import Worker, WorkerLostError

MOST_EXAMPLES = 1_000_000
_TRIES = 6  # how often in a row a goal that uses chance must give the move, to count as its cause


def watch_examples(jobs: Sequence[Job], games: int, timeout: float) -> Examples:
    """Every seat's decisions in the first `games` games of each job, but for those with one option."""
    groups: list[list[Example]] = []
    total, notices = 0, []
    with Worker(jobs[0], timeout) as worker:
        for examples in _each_game(worker, jobs, games):
            groups.append(examples)
            total += len(examples)
            if total >= MOST_EXAMPLES:
                notices = [f"Watching stopped after {len(groups):,} games, at the limit of {MOST_EXAMPLES:,} moves."]
                break
    if not total:
        raise InputError("There is nothing to learn: the bot never had a choice that an action can name.")
    return Examples(list(Vocabulary(jobs[0].source.game_class).questions), list(filter(None, groups)), "game", notices)


def _each_game(worker: Worker, jobs: Sequence[Job], games: int) -> Iterator[list[Example]]:
    for job in jobs:
        job.rules()  # so that a fault in prepare() is met here
        require_true_figures(job, worker)
        if job.looks_ahead and (fault := search_fault(job, worker)):
            raise RulesError(str(fault))
        worker.take_on(pack(job))
        for index in range(games):
            try:
                outcome = worker.call(_watch, index)
            except WorkerLostError as lost:
                outcome = lost.failure
            if isinstance(outcome, Failure):
                failure = replace(outcome, index=index, replay=job.replay_command(index))
                raise RulesError(f"{failure_heading(failure)}\n{failure_details(failure)}")
            yield outcome


def _watch(stage: Stage, index: int) -> list[Example] | Failure:
    game_class = stage.rules.game_class
    collector = Apprentice(Vocabulary(game_class))
    referee = ListeningReferee(game_class, [plan.make() for plan in stage.job.bots], collector)
    referee.pulse, stage.beacon[0] = stage.beacon[2:], index
    try:
        referee.play(stage.rules.new_game(Chance(game_key(stage.job.seed, index)), referee))
    except BaseException as error:
        return failure_of(error, index)
    return collector.examples


def recording_of(rules: Rules, seed: int, moves: list[tuple[int, Any]], seat: int) -> list[list[str]]:
    """The rows that `play --record` would have written for a seat, given the seat and the pick of each move made.

    A move is put down to a goal if one gives it, since "left" teaches a tree nothing that "towards the door" does.
    """
    replayer = _Replayer(rules, moves, seat)
    replayer.play(rules.new_game(Chance(game_key(seed, 0)), replayer))
    return replayer.collector.recording()


class Apprentice(Listener):
    """Notes each move beside the answers to the game's questions."""

    def __init__(self, words: Vocabulary) -> None:
        self.examples: list[Example] = []
        self._words = words
        self._scratch = Chance(0)  # trying a goal must not use up the bot's own luck

    def on_answers(self, game: Game[Any], questions: list[Question], picks: list[Any]) -> None:
        for question, pick in zip(questions, picks, strict=True):
            self.note(question, pick, question.explained(referee_of(game).bots[question.player.seat], pick))

    def recording(self) -> list[list[str]]:
        """The examples so far, as the rows of a file that `train` reads."""
        actions = likeliest_actions(self.examples)
        rows = [[*("true" if so else "false" for so in one.answers), actions[one]] for one in self.examples]
        return [[*self._words.questions, ACTION], *rows]

    def note(self, question: Question, pick: Any, suggestion: Suggestion) -> None:
        me = question.player
        if len(question.options) != 1 and (actions := self._actions(question, pick, suggestion)):
            self.examples.append(Example(self._words.answers(game_of(me), me), actions))

    def _actions(self, question: Question, pick: Any, suggestion: Suggestion) -> tuple[str, ...]:
        """A tree's own leaf; else the likeliest goals that give the move, and the option itself."""
        labels = [question.decision.labels[pick]] if question.options else []
        if leaf := action_behind(suggestion):
            if goal := self._words.goal_called(leaf):
                return (goal,)
            if position_of(leaf, labels) is not None:
                return tuple(labels)
        choice = question.options[pick] if question.options else pick
        fits = {goal: self._fit(goal, question, choice) for goal in self._words.goals}
        goals = [goal for goal, fit in fits.items() if fit > 0 and fit == max(fits.values())]
        return (*goals, *(text for text in labels if text.strip() and not self._words.goal_called(text)))

    def _fit(self, goal: str, question: Question, choice: object) -> float:
        """Return the goal's confidence if it gives this choice, and otherwise 0."""
        me, offer = question.player, question.options or question.decision.ranges
        for _ in range(_TRIES if self._words.takes_chance(goal) else 1):
            move = self._words.pursue(goal, game_of(me), me, offer, self._scratch)
            if move.choice != choice:
                return 0.0
        return move.confidence


class _Replayer(Clerk):
    """Gives recorded moves, and collects one seat's as examples."""

    def __init__(self, rules: Rules, moves: list[tuple[int, Any]], seat: int) -> None:
        super().__init__(rules.game_class, [])
        self.collector = Apprentice(Vocabulary(rules.game_class))
        self._picks = [deque(pick for mover, pick in moves if mover == at) for at in range(rules.players)]
        self._seat = seat

    def answer(self, questions: list[Question]) -> list[Any]:
        picks = [self._picks[question.player.seat].popleft() for question in questions]
        for question, pick in zip(questions, picks, strict=True):
            if question.player.seat == self._seat:
                self.collector.note(question, pick, Suggestion(None))
        return picks
