"""A game as frames for the page, and the moves of the person who plays there."""

import base64
import json
from collections.abc import Callable
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from playbench.bots.explain import explanation_of
from playbench.bots.trees import NOT_ON_OFFER, Vocabulary, first_doc_line
from playbench.core.chance import Chance
from playbench.core.decisions import Announcement, Decision, Event, Suggestion, validate_point
from playbench.core.errors import IllegalChoiceError, InputError
from playbench.core.factory import GameFactory
from playbench.core.game import Game, winners_of
from playbench.core.internals import game_of
from playbench.core.referee import Question
from playbench.core.serialize import ORACLE, SPECTATOR, label, to_plain
from playbench.core.text import describe_outcome
from playbench.core.view import draw_for_all, positions
from playbench.learning.examples import Example
from playbench.learning.trees import ExampleCollector
from playbench.loader.card_art import card_faces, effect_texts, picture_files
from playbench.loader.job import Job
from playbench.parts.board import Board
from playbench.playtest.spectator import Level, Spectator
from playbench.server.text import media_type_of
from playbench.simulator.requests import MAX_MOVES, YOU, Play
from playbench.simulator.worker.mailbox import Mailbox, RequestConfig

_MAX_BYTES = 200_000_000
_MAX_FRAME_BYTES = 10_000_000
_MAX_PICTURE_BYTES = 5_000_000
_MAX_ANNOUNCED = 4


class PageSpectator(Spectator):
    """Turns a game into frames. Frame n has the position after n moves, and the reasons for the last of them."""

    def __init__(self, mailbox: Mailbox, job: Job, rate: int, people: set[int], config: RequestConfig) -> None:
        super().__init__(self._post_with_frame, job, rate)
        self._mailbox, self._people, self._limit = mailbox, people, config.limit
        self._who = [YOU if seat in people else who for seat, who in enumerate(self._who)]
        self._person = _HumanPlayer(job)
        self._thoughts: list[dict[str, Any]] = []
        self._announced: list[str] = []
        self._ready: list[bytes] = []
        self._made = self._shown = self._bytes = self._mover = 0
        self._has_moved: set[int] = set()
        self._is_over = False

    def portray(self, game: Game[Any], questions: list[Question]) -> Callable[[], None]:
        self._mailbox.set_activity("The position is being drawn", self._limit)
        self._mover, self._is_over = questions[0].player.seat if questions else self._mover, not questions
        frame = {
            "views": _views_of(self._factory, game, self._mover),
            "thoughts": self._thoughts,
            "waiting": [question.player.seat for question in questions],
            "decisions": [self._person.describe(question) for question in self._for_people(questions)],
            "announced": self._announced,
        }
        if not self._made:
            prepared = self._factory.prepared.items()
            frame["boards"] = {
                name: to_plain(value) for name, value in prepared if isinstance(value, Board) and name[0] != "_"
            }
            frame["art"] = _art_of(self._job) | {"faces": card_faces(self._factory, game)}
        if self._is_over:
            winners, _ = winners_of(game)
            frame["ending"] = {
                "words": describe_outcome(game),
                "winners": [s for s in range(len(self.bots)) if winners >> s & 1],
            }
        written = self._check_size(as_json(frame))
        self._thoughts, self._announced, self._made = [], [], self._made + 1
        self._mailbox.frame = self._made

        def show() -> None:
            self._ready.append(written)
            self._shown += 1

        return show

    def record(self, event: Event) -> None:
        super().record(event)
        if isinstance(event, Announcement) and event.to is None and len(self._announced) < _MAX_ANNOUNCED:
            self._announced.append(event.text)

    def _is_batch_complete(self, questions: list[Question]) -> bool:
        return bool(self._for_people(questions)) or super()._is_batch_complete(questions)

    def _show_batch(self) -> None:
        super()._show_batch()
        is_up_to_date = self._is_over or not self._mailbox.plays
        self._mailbox.publish(self._ready, **(self._person.news() if is_up_to_date else {}))
        self._ready = []

    def _decide(self, questions: list[Question]) -> list[Any]:
        mailbox = self._mailbox
        picks = self._ask(self._for_people(questions))
        if not picks and self._shown == self._made > mailbox.wanted and not (self._people and mailbox.plays):
            mailbox.wait_until(lambda: mailbox.wanted >= self._made)
        for question in questions:
            if question.player.seat not in picks:
                picks[question.player.seat] = self._consult(question)[0]
        mailbox.set_activity("The rules are running", self._limit)
        return [picks[question.player.seat] for question in questions]

    def _consult(self, question: Question) -> tuple[Any, Suggestion]:
        seat = question.player.seat
        activity = "thinking" if seat in self._has_moved else "training, warming up or planning for its first move"
        self._mailbox.set_activity(f"{question.player.name} ({self._who[seat]}) is {activity}", self._limit)
        self._has_moved.add(seat)
        pick, advice = super()._consult(question)
        explanation = None if len(question.options) == 1 else explanation_of(self.bots[seat])
        self._add_move(question, pick, confidence=advice.confidence, reason=str(advice.reason), explanation=explanation)
        return pick, advice

    def _ask(self, questions: list[Question]) -> dict[int, Any]:
        """Wait for the person's moves. They answer for all their seats at once, so a refusal leaves them all open."""
        mailbox = self._mailbox
        while questions:
            mailbox.wait_until(lambda: len(mailbox.plays) >= len(questions))
            mailbox.set_activity("Your move is being made", self._limit)
            plays = [mailbox.plays.popleft() for _ in questions]
            try:
                picks = [self._person.pick(question, play) for question, play in zip(questions, plays, strict=True)]
            except IllegalChoiceError as error:
                mailbox.plays.clear()
                mailbox.post(Level.WARN, f"Your move cannot be made. {error}", self._made - 1)
                mailbox.publish(refusal=str(error), **self._person.news())
                continue
            for question, play, pick in zip(questions, plays, picks, strict=True):
                self._person.record(question, play, pick)
                self._add_move(question, pick, play=self._person.to_replay(question, play, pick))
            return {question.player.seat: pick for question, pick in zip(questions, picks, strict=True)}
        return {}

    def _add_move(self, question: Question, pick: Any, **thought: Any) -> None:
        decision = question.decision
        choice = decision.labels[pick] if isinstance(pick, int) else pick
        move = {"seat": decision.seat, "decision": decision.name, "choice": choice, "secret": decision.secret}
        self._thoughts.append(move | {"label": label(choice), "about": decision.about} | thought)

    def _for_people(self, questions: list[Question]) -> list[Question]:
        return [
            question
            for question in questions
            if question.player.seat in self._people and not question.decision._is_automatic
        ]

    def _post_with_frame(self, level: Level, text: str) -> None:
        """Post a message with the frame on show. What is said after the last position belongs to that position."""
        self._mailbox.post(level, text, min(self._shown, self._made - 1) if self._is_over else self._shown)

    def _check_size(self, frame: bytes) -> bytes:
        self._bytes += len(frame)
        if len(frame) > _MAX_FRAME_BYTES:
            raise InputError(f"The simulator shows positions of up to {_MAX_FRAME_BYTES // 10**6} MB.")
        if self._made > MAX_MOVES or self._bytes > _MAX_BYTES:
            raise InputError(
                f"The simulator keeps up to {MAX_MOVES:,} moves and {_MAX_BYTES // 10**6} MB of one game. "
                "`playbench watch` has no such limit."
            )
        return frame


class _HumanPlayer:
    """The moves of the person at the page, and a recording of them for `train`."""

    def __init__(self, job: Job) -> None:
        self._vocabulary = Vocabulary(job.source.game_class)
        self._chance = Chance(job.seed)
        self._collector = ExampleCollector(self._vocabulary)
        self._choices: list[str] = []
        self._reported = 0

    def describe(self, question: Question) -> dict[str, Any]:
        """Describe a decision, with a tree's questions and goals there."""
        decision, vocabulary = question.decision, self._vocabulary
        unused = ("options", "labels") if decision.ranges else ("ranges",)
        answers = zip(vocabulary.questions.items(), self._answers(question), strict=True)
        return {name: value for name, value in vars(decision).items() if name not in unused} | {
            "questions": [
                {"name": name, "words": first_doc_line(code), "answer": answer} for (name, code), answer in answers
            ],
            "goals": [{"name": name, "words": first_doc_line(code)} for name, code in vocabulary.goals.items()],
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
        """Record a move.

        As at a table, a plain move is put down to a goal that gives it, since "left" teaches nothing.
        """
        if not self._vocabulary.questions:
            return
        if play.goal and len(question.options) != 1:
            self._collector.examples.append(Example(self._answers(question), (play.goal,)))
        else:
            self._collector.note(question, pick, Suggestion(None))
        if len(self._choices) < len(self._collector.examples):
            self._choices.append(question.decision.labels[pick] if question.options else label(pick))

    def news(self) -> dict[str, Any]:
        """Return the whole recording, if it has grown since the last call."""
        if self._reported == len(self._choices):
            return {}
        self._reported = len(self._choices)
        return {"recording": {"rows": self._collector.recording(), "choices": self._choices.copy()}}

    def _answers(self, question: Question) -> tuple[bool, ...]:
        return self._vocabulary.answers(game_of(question.player), question.player)

    def _by_goal(self, question: Question, goal: str) -> Any:
        me, decision = question.player, question.decision
        choice = NOT_ON_OFFER
        if goal in self._vocabulary.goals:
            choice = self._vocabulary.resolve(goal, game_of(me), me, question.options or decision.ranges, self._chance)
        if choice is NOT_ON_OFFER:
            raise IllegalChoiceError(f"The goal {goal} gives none of the options just now.")
        return (
            validate_point(decision.name, decision.ranges, choice)
            if decision.ranges
            else question.options.index(choice)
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


def _art_of(job: Job) -> dict[str, Any]:
    """Return the words of the cards' effects, and as many of their pictures as a frame has room for."""
    pictures, room = {}, _MAX_PICTURE_BYTES
    for name, file in picture_files(job).items():
        if (size := file.stat().st_size) <= room:
            pictures[name] = f"data:{media_type_of(file)};base64,{base64.b64encode(file.read_bytes()).decode()}"
            room -= size
    return {"effects": effect_texts(job.source.game_class), "pictures": pictures}


def _views_of(factory: GameFactory, game: Game[Any], mover: int) -> dict[str, Any]:
    """Return the view of `all`, and how that of a `spectator` and of each of the `seats` differs from it.

    The rules draw only for seats, so `all` has the mover's drawing.
    """
    whole, public, *seats = positions(factory, game, [ORACLE, SPECTATOR, *range(factory.players)])
    public = draw_for_all(game, public, seats)
    whole |= {name: seats[mover][name] for name in ("picture", "text")}
    spectator, *others = (
        {name: value for name, value in view.items() if value != whole[name]} for view in [public, *seats]
    )
    return {"all": whole, "spectator": spectator, "seats": others}


def as_json(data: Any) -> bytes:
    """Return JSON for whatever a game has put in `data`."""
    try:
        return to_json(data, inf_nan_mode="null", serialize_unknown=True)
    except PydanticSerializationError:  # half a surrogate pair
        return as_json(json.loads(json.dumps(data, ensure_ascii=False, default=str).encode(errors="replace")))
