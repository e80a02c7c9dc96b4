"""Taking agents through a plan, from consent to survey. They call as a browser would, on a clock of their own."""

import time
from collections.abc import Callable, Sequence
from typing import Final

from playbench.core.errors import InputError
from playbench.hidden_rules.board import BUCKETS
from playbench.hidden_rules.episode import Code, Finish
from playbench.lab.agents import Advice, Agent, Guess, ShownAttempt, ShownPiece, SurveyQuestion, View
from playbench.lab.callers import Caller
from playbench.lab.materials import Materials
from playbench.lab.plans.names import PlanName
from playbench.lab.play.display import Reply
from playbench.lab.play.moves import MOST_ATTEMPTS, Move
from playbench.lab.service import Lab
from playbench.lab.settings import LabSettings
from playbench.lab.surveys.answers import fill_in
from playbench.lab.surveys.files import text_of
from playbench.lab.surveys.questions import Field, Question, asked_at
from playbench.server.database import Database

_WAITING: Final = 3.0
"""The seconds that pass while a bot partner moves."""
_NEVER: Final = 1e12


class EndlessBoardError(InputError):
    """An agent has used up the attempts that a board takes."""


class Seat:
    """An agent in a plan. It turns the server's replies into views, and the agent's answers into requests."""

    def __init__(self, lab: Lab, caller: Caller, agent: Agent) -> None:
        self.lab, self.caller, self.agent = lab, caller, agent
        self.episode_id = ""
        self.shown: Reply = {}
        self._parameters: Reply = {}
        self._is_adversary = False
        self._earlier: list[ShownAttempt] = []
        """The attempts on this rule's earlier boards."""

    def enter(self, plan: PlanName) -> None:
        self._is_adversary = plan.kind == "adve"
        self.lab.reception.player(self.caller, plan.text)
        self.lab.reception.consent(self.caller)

    def deal(self) -> Reply:
        """Ask for the next board."""
        dealt = self.lab.play.new_episode(self.caller)
        if dealt.get("episodeId", self.episode_id) != self.episode_id:
            is_same_rule = self.shown.get("displaySeriesNo") == dealt["display"]["displaySeriesNo"]
            self._earlier = self.view().attempts if is_same_rule else []
            self.episode_id, self.shown, self._parameters = dealt["episodeId"], dealt["display"], dealt["para"]
        return dealt

    def look(self) -> Reply:
        self.shown = self.lab.play.display(self.caller, self.episode_id)
        return self.shown

    def view(self) -> View:
        shown, is_free = self.shown, self._parameters["feedback_switches"] == "free"
        pieces = {one["id"]: _piece(one, is_free) for one in shown["board"]["value"]}
        hides_partner = self._is_adversary and not self._parameters.get("show_partner_actions")
        attempts = list(self._earlier)
        for one in shown["transcript"]:
            is_mine = one["mover"] == shown["mover"]
            piece, bucket = (
                (pieces[one["pieceId"]], one.get("bucketNo")) if is_mine or not hides_partner else (None, None)
            )
            attempts.append(ShownAttempt(shown["displayEpisodeNo"], piece, bucket, Code(one["code"]), is_mine))
        advice = shown.get("advice")
        return View(
            rule_number=shown["displaySeriesNo"],
            board_number=shown["displayEpisodeNo"],
            pieces=[pieces[one["id"]] for one in shown["board"]["value"] if "dropped" not in one],
            attempts=attempts,
            advice=Advice(pieces[advice["pieceId"]], advice["bucketNo"], advice["text"]) if advice else None,
            points=sum(reward * factor for reward, factor in shown["rewardsAndFactorsPerSeries"]),
        )

    def take_turn(self, time_taken: Callable[[float], float]) -> None:
        """Make the agent's move. `time_taken` is told how long it thought, and returns its reaction time."""
        play, view = self.lab.play, self.view()
        if advice := self.shown.get("advice"):
            play.advice_shown(self.caller, self.episode_id, advice["number"])
        if self.shown["episodeNo"] >= self._parameters.get("give_up_at", _NEVER) and self.agent.gives_up(view):
            play.give_up(self.caller)
            self.look()
            return
        began = time.perf_counter()
        piece, bucket = self._checked(self.agent.move(view))
        move = Move(self.shown["numMovesMade"], piece, bucket, time_taken(time.perf_counter() - began))
        self.shown = play.move(self.caller, self.episode_id, move)

    def end_board(self) -> None:
        """Ask for a guess, as our page would, and offer the bonus."""
        shown = self.look()
        has_streaks = shown.get("incentive") in ("DOUBLING", "LIKELIHOOD")
        is_done = shown["finishCode"] in (Finish.CLEARED, Finish.STALEMATE) and not shown["bonus"]
        if shown["finishCode"] == Finish.EARLY_WIN if has_streaks else is_done:
            guess = Guess(given) if isinstance(given := self.agent.guess(self.view()), str) else given
            if not (isinstance(guess, Guess) and guess.text.strip() and guess.confidence in (None, *range(1, 8))):
                raise self._refusal("guess", given, "a text, or a Guess with a confidence from 1 to 7")
            text = f"How:\n{guess.how}\nIdea:\n{guess.text}" if has_streaks else guess.text
            confidence = -1 if has_streaks else int(guess.confidence or -1)
            self.lab.play.guess(self.caller, self.episode_id, text, confidence)
        if shown["canActivateBonus"] and shown["finishCode"] != Finish.GIVEN_UP and self.agent.takes_bonus(self.view()):
            self.lab.play.activate_bonus(self.caller)

    def answer_survey(self) -> None:
        bundle = self.lab.archive.trial_list(self.lab.callers.identify(self.caller).player.list_id).bundle
        survey = Materials(self.lab.catalogue.folder).survey(bundle)
        questions = asked_at(self.lab.reception.goodness(self.caller), survey.questions)
        self.lab.reception.save_survey(self.caller, fill_in(questions, self.respond))

    def respond(self, question: Question, field: Field) -> list[str]:
        choices, takes_several = {one.value: one.text for one in field.choices}, field.control == "checkbox"
        asked = SurveyQuestion(field.name, question.title_of(field), question.description, choices, takes_several)
        given = self.agent.answer(asked)
        listed = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
        values = [text for one in listed if (text := text_of(one))]
        if (choices and not choices.keys() >= set(values)) or (values[1:] and not takes_several):
            wanted = f"{'any' if takes_several else 'one'} of {', '.join(choices)}" if choices else "one text"
            raise self._refusal("answer", given, f"{wanted}, for the question {field.name!r}")
        return values

    def _checked(self, move: object) -> tuple[int, int | None]:
        """Return the id of the piece and the bucket of what `Agent.move` returned."""
        ids = {one["label"]: one["id"] for one in self.shown["board"]["value"] if "dropped" not in one}
        match move:
            case (ShownPiece(label=label) | str(label), bucket) if label in ids and bucket in (None, *BUCKETS):
                return ids[label], next((one for one in BUCKETS if one == bucket), None)
        raise self._refusal("move", move, f"one of the pieces {', '.join(ids)} and a bucket from 0 to 3, or None")

    def _refusal(self, method: str, given: object, wanted: str) -> InputError:
        return InputError(f"{type(self.agent).__name__}.{method} returned {given!r}. It must return {wanted}.")


class Stage:
    """A lab in which time passes only as agents think, and never runs out."""

    def __init__(self, database: Database, data: str | None, seed: int, thinking: float | None = None) -> None:
        """Each move takes `thinking` seconds, or without it, as long as the agent took."""
        self._now, self._thinking = time.time(), thinking
        settings = LabSettings(data, seed=seed, timeout=_NEVER, pair_timeout=_NEVER, now=lambda: self._now)
        self.lab = Lab(database, settings)

    def play(self, plan: PlanName, newcomer: Callable[[], Seat]) -> int:
        """Take one participant or one pair through the plan, and return how many they were."""
        party = [newcomer()]
        party[0].enter(plan)
        if party[0].deal()["mustWait"]:
            party.insert(0, newcomer())
            party[0].enter(plan)
        while all("episodeId" in seat.deal() for seat in party):
            self._play_board(party)
            for seat in party:
                seat.end_board()
        for seat in party:
            seat.answer_survey()
        return len(party)

    def _play_board(self, party: list[Seat]) -> None:
        role = 0
        party[0].look()
        while not (seat := party[role]).shown["finishCode"]:
            if seat.shown["numMovesMade"] >= MOST_ATTEMPTS:
                raise EndlessBoardError(f"{seat.caller.id} did not clear a board in {MOST_ATTEMPTS:,} attempts.")
            if not seat.shown["mustWait"]:
                seat.take_turn(self._pass)
                continue
            if len(party) == 1:
                self._now += _WAITING
                self.lab.scheduler.run_due()
            party[role := (role + 1) % len(party)].look()

    def _pass(self, seconds: float) -> float:
        seconds = round(seconds, 3) if self._thinking is None else self._thinking
        self._now += seconds
        return seconds


def _piece(shown: Reply, is_free: bool) -> ShownPiece:
    shape, color, image = (shown.get(key) for key in ("shape", "color", "image"))
    can_move = None if is_free or "dropped" in shown else bool(shown["buckets"])
    return ShownPiece(shown["label"], shown["x"], shown["y"], shape, color, image, can_move)
