"""Checks that no secret reaches a seat that should not know it, or escapes a redeal."""

import math
from collections import Counter
from typing import Any

from playbench.checks.common import current_place, play_sample, time_budget
from playbench.checks.determinism import difference
from playbench.checks.findings import SECRETS, Finding
from playbench.checks.twins import Twin, TwinState, some_twins
from playbench.core.decisions import Announcement, Decision, Event
from playbench.core.errors import CannotRedealError
from playbench.core.game import Game
from playbench.core.internals import game_of, holder_of, parts_of, seated, sees_into, unseen_cards
from playbench.core.player import Player
from playbench.core.referee import Listener, Question
from playbench.core.serialize import SPECTATOR, attributes, label
from playbench.loader.failures import failure_of
from playbench.parts.hand import Hand
from playbench.workers.batch import LoadedJob

_ANSWERS_TRIED = 2
"""How many to try from each end of the options, where "pass" is as a rule."""

_HAND_GAMES = 3

_ANSWER_GAMES = 10


def check_secrets(
    loaded: LoadedJob,
    effort: float = 1,
    seconds: float = math.inf,
    look_for_leaks: bool = True,
    blame_crashes: bool = True,
) -> list[Finding]:
    """Try twins until a fault shows, or enough have been tried. `effort` is the share of the usual sample.

    It always looks for secrets that escape a redeal. With `look_for_leaks`, it also looks at what a seat is shown. With
    `blame_crashes`, rules that fail after a redeal are at fault, which holds only if they never fail otherwise.
    """
    warnings: dict[str, Finding] = {}
    tried: Counter[object] = Counter()
    with time_budget(seconds):
        for twin in some_twins(loaded, effort, range(loaded.factory.players), shuffles=True):
            if finding := (look_for_leaks and _leak(twin)) or _escape(twin, tried, blame_crashes):
                if not finding.is_warning:
                    return [finding]
                warnings.setdefault(finding.problem, finding)
    return list(warnings.values())


def _leak(twin: Twin) -> Finding | None:
    """Look at the moment at which the seat could first tell the twins apart, and ask whether it was meant to."""
    pairs = twin.beside_original()
    if not pairs or pairs[-1][0].looks_like(pairs[-1][1]):
        return None
    ours, theirs = pairs[-1]
    if not twin.changed_answer and ours.truth == theirs.truth:
        return None  # luck that is in the open
    if ours.waits_for != theirs.waits_for:
        for is_changed, asking, other in (False, ours, theirs), (True, theirs, ours):
            if extra := _revealing_decision(twin, is_changed, asking, other):
                return _asked_finding(twin.seat, extra, asking.place)
    if twin.change and twin.change.is_shuffle:
        return None  # the seat may know, by reasoning, what this twin has mixed up
    if not (ours.asked and theirs.asked and ours.is_told_the_same(theirs)) or ours.shown == theirs.shown:
        return None
    return (
        _secret_answer_finding(twin, ours, theirs) if twin.changed_answer else _shown_finding(twin.seat, ours, theirs)
    )


def _revealing_decision(twin: Twin, is_changed: bool, asking: TwinState, other: TwinState) -> Decision | None:
    """Return another seat's decision that only one twin asks, if some answer leaves no other trace of it."""
    extra = [one for one in asking.asked if (one.seat, one.name) not in other.waits_for]
    if not extra or any(one.seat == twin.seat or one.ranges for one in extra):
        return None
    if len(extra) < len(asking.asked):  # a joint decision, for those who hold the card
        return extra[0] if asking.is_told_the_same(other) and asking.shown == other.shown else None
    picks = range(1 if extra[0]._is_series else len(extra[0].options))
    asks_another = [one.name for one in other.asked if one.seat != twin.seat] == [extra[0].name]
    for pick in dict.fromkeys([*picks[::-1][:_ANSWERS_TRIED], *picks[:_ANSWERS_TRIED]]):
        later = twin.again(is_changed).after_answer(asking.step, pick)
        if _look_alike_again(later, other) or (
            asks_another and _look_alike_again(later, twin.again(not is_changed).after_answer(other.step, pick))
        ):
            return extra[0]
    return None


def _look_alike_again(one: TwinState | None, other: TwinState | None) -> bool:
    """Return whether twins that had diverged look alike again. At the end, the scores may count hidden cards."""
    if not (one and other and one.is_told_the_same(other) and one.waits_for == other.waits_for):
        return False
    return not one.asked or one.shown == other.shown


def _escape(twin: Twin, tried: Counter[object], blame_crashes: bool) -> Finding | None:
    """Redeal the twins where the seat decides and cannot tell them apart, and see whether they go on alike."""
    alike = [pair for pair in twin.beside_original() if pair[0].answer is not None and pair[0].looks_like(pair[1])]
    if not alike:
        return None
    cases = {(ours.place, _suspects(ours, theirs)): ours for ours, theirs in reversed(alike)}
    place, suspects = case = min(cases, key=lambda case: (tried[case] + 1) * (1 if case[1] else 4))
    tried[case] += 1
    step = cases[case].step
    (future, error), (rival, other_error) = (twin.again(changed).after_redeal(step) for changed in (False, True))
    if isinstance(error, CannotRedealError):
        return Finding(SECRETS, "Bots that search cannot play this game yet.", str(error), is_warning=True)
    if future == rival and not (error and blame_crashes):
        return None
    error = error or other_error
    crash = f" Once the hidden cards were dealt anew, the rules failed: {failure_of(error).message}" if error else ""
    return Finding(
        SECRETS,
        f"While seat {twin.seat} decides, {' or '.join(suspects[:3]) or 'a loop or a variable'} holds a secret: "
        f"something that the seat cannot see and that matters later. A bot that looks ahead would know it.{crash}",
        "If it is secret, keep it in a Hand or Secret, and read it from there after the decision. If it is open, "
        "put it in a plain attribute, or self.announce(...) it.",
        place,
    )


def _suspects(ours: TwinState, theirs: TwinState) -> tuple[str, ...]:
    return tuple(name for name, value in ours.unshown.items() if theirs.unshown.get(name) != value)


def _shown_finding(seat: int, ours: TwinState, theirs: TwinState) -> Finding:
    return Finding(
        SECRETS,
        f"Seat {seat} can see something that depends on a secret. In two games that differ only in what is "
        f"hidden from it, {difference(ours.shown, theirs.shown)}.",
        "Keep it in a Hand or Secret, or work it out when needed. If players are meant to learn it, reveal() the "
        "secret first, tell them with self.announce(...), or name the attribute in public_attributes.",
        ours.place,
    )


def _secret_answer_finding(twin: Twin, ours: TwinState, theirs: TwinState) -> Finding:
    decision, place = twin.changed_answer or ("", "")
    return Finding(
        SECRETS,
        f"Seat {twin.seat} can see something that depends on a secret answer to {decision!r}. In two games that "
        f"differ only in that answer, {difference(ours.shown, theirs.shown)}.",
        "If all are shown once all are in, as sealed bids are, use choose_together without secret=True. If players "
        "learn only the outcome, self.announce(...) it. If it stays hidden, keep it in a Secret.",
        place,
    )


def _asked_finding(seat: int, decision: Decision, place: str) -> Finding:
    return Finding(
        SECRETS,
        f"Whether seat {decision.seat} is asked {decision.name!r} depends on a secret, such as a card in its hand. "
        f"Seat {seat} sees who is asked, so it learns the secret even if the answer shows nothing.",
        f"Ask every time, whatever the player holds: player.react({decision.name!r}, options) takes an empty list too, "
        "and gives None for a pass. If everyone is meant to know, self.announce(...) it before asking.",
        place,
    )


# Hands


class _HandCheck(Listener):
    def __init__(self) -> None:
        self.swapped: dict[str, str] = {}
        """By attribute: where it was first found to be another player's hand."""
        self.is_open: dict[str, bool] = {}
        """By attribute: whether its first cards had all just been turned over, every time."""

    def on_start(self, game: Game[Any]) -> None:
        self._met: set[Hand[Any]] = set()
        self._turned_over: set[str] = set()

    def on_questions(self, game: Game[Any], questions: list[Question]) -> None:
        for player in seated(game):
            for name, hand in attributes(player).items():
                if isinstance(hand, Hand) and hand and name[0] != "_":
                    self._look_at(name, hand, player)
        self._turned_over.clear()

    def on_event(self, event: Event) -> None:
        if isinstance(event, Announcement) and event.text.startswith("Turned over"):
            self._turned_over.add(event.text.partition(": ")[2])

    def _look_at(self, name: str, hand: Hand[Any], player: Player) -> None:
        game, owner = game_of(player), holder_of(hand)
        if isinstance(owner, Player) and owner is not player and not sees_into(hand, player.seat):
            self.swapped.setdefault(name, current_place())
        is_private = not all(sees_into(hand, other.seat) for other in seated(game))
        if is_private and hand not in self._met:
            self._met.add(hand)
            is_open = not unseen_cards([hand], SPECTATOR) and self._turned_over.issuperset(map(label, hand))
            self.is_open[name] = is_open and self.is_open.get(name, True)


def check_hands(loaded: LoadedJob, seconds: float = math.inf) -> list[Finding]:
    """Check for a hand that hides less than it seems to, or hides it from the wrong player."""
    play_sample(loaded, _HAND_GAMES, hands := _HandCheck(), seconds)
    swapped = [_swapped_finding(name, place) for name, place in hands.swapped.items()]
    return swapped or [_face_up_finding(name) for name, is_open in hands.is_open.items() if is_open]


def _swapped_finding(name: str, place: str) -> Finding:
    return Finding(
        SECRETS,
        f"`player.{name}` is a Hand that was made for another player, who is still the one to see it.",
        f"Leave each hand where it is, and pass the cards: Hand.pass_along(player.{name} for player in self.players).",
        place,
    )


def _face_up_finding(name: str) -> Finding:
    return Finding(
        SECRETS,
        f"`player.{name}` begins with cards that were drawn face up, so every seat knows them.",
        "To deal face down, use deck.deal(hand). If it is meant to be open, make it with seen_by=self.players.",
        is_warning=True,
    )


# Answers that name a hidden card


class _AnswerCheck(Listener):
    def __init__(self) -> None:
        self.verdicts: dict[tuple[str, str], bool] = {}
        """By decision and place: whether the card that it named went on face down every time."""

    def on_start(self, game: Game[Any]) -> None:
        self._named: list[tuple[tuple[str, str], Any, list[int]]] = []

    def on_answers(self, game: Game[Any], questions: list[Question], picks: list[Any]) -> None:
        if not questions[0].decision.picked:  # otherwise a series goes on, and the rules have not run since
            for decision, card, before in self._named:
                after = _hiding_places(game, card)
                moved_unseen = len(after) == len(before) and after != before
                self.verdicts[decision] = moved_unseen and self.verdicts.get(decision, True)
            self._named = []
        self._named += [
            (
                (question.decision.name, current_place()),
                question.options[pick],
                _hiding_places(game, question.options[pick]),
            )
            for question, pick in zip(questions, picks, strict=True)
            if _names_a_hidden_card(game, question, pick)
        ]

    def on_event(self, event: Event) -> None:
        if isinstance(event, Announcement) and event.to is None:  # a card that is shown may go where it likes
            told = event.text.partition(": ")[2].split(", ")
            self._named = [named for named in self._named if label(named[1]) not in told]


def check_answers(loaded: LoadedJob, seconds: float = math.inf) -> list[Finding]:
    """Check for an answer that everyone hears, though it names a card that stays face down."""
    play_sample(loaded, _ANSWER_GAMES, listener := _AnswerCheck(), seconds)
    problem = "Everyone hears the answer to {!r}, but it names a card that then moves face down."
    return [
        Finding(SECRETS, problem.format(name), "Ask with secret=True.", place)
        for (name, place), tells in listener.verdicts.items()
        if tells
    ]


def _names_a_hidden_card(game: Game[Any], question: Question, pick: Any) -> bool:
    if question.decision.secret or not question.options:
        return False
    hands = (part for part in parts_of(game) if isinstance(part, Hand) and holder_of(part) is question.player)
    return question.options[pick] in unseen_cards(hands, SPECTATOR)


def _hiding_places(game: Game[Any], card: object) -> list[int]:
    """Return the number of the part that hides each copy of `card`."""
    hidden = (unseen_cards([part], SPECTATOR) for part in parts_of(game))
    return [number for number, cards in enumerate(hidden) for held in cards if held == card]
