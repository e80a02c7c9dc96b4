"""A plan played through by simulated participants, or by a researcher's own agent."""

import os
import re
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from sqlalchemy.exc import OperationalError

from playbench.core.chance import Chance, game_key
from playbench.core.errors import InputError
from playbench.hidden_rules.board import BUCKETS
from playbench.hidden_rules.episode import Code, Finish
from playbench.hidden_rules.pseudo_learner import ERROR_RATE, HALFTIME
from playbench.lab.admin.check import check_plan, find_plan
from playbench.lab.agents import Advice, Agent, Guess, ShownAttempt, ShownPiece, SurveyQuestion, View
from playbench.lab.callers import Caller
from playbench.lab.export.folder import export, require_no_real_data
from playbench.lab.materials import Materials
from playbench.lab.participants import participants as participants_in
from playbench.lab.plans.bots import SeriesBot, make_bot
from playbench.lab.plans.trial_list import BotSettings, PlanName
from playbench.lab.play.display import Reply
from playbench.lab.play.moves import MAX_ATTEMPTS, MoveRequest
from playbench.lab.play.run import Run
from playbench.lab.service import Lab
from playbench.lab.settings import LabSettings
from playbench.lab.store.runs import LabStore
from playbench.lab.surveys.fields import text_of
from playbench.lab.surveys.questions import SIMULATED, Field, Question, asked_at, fill_in, random_answer
from playbench.outputs import draft_of, require_file_name, require_writable
from playbench.server.database import Database

_BOT_MOVE_SECONDS: Final = 3.0
"""The seconds that pass while a bot partner moves."""
_NEVER: Final = 1e12

PLAYER_IDS: Final = rf"{SIMULATED}-\d+"
"""The pattern of simulated participants' ids."""

_THINKING_SECONDS: Final = 3.0

# Playing as a browser would


class _EndlessBoardError(InputError):
    """An agent has used up the attempts that a board takes."""


class _Client:
    """An agent's client, which turns the server's replies into views, and the agent's answers into requests."""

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
        self.lab.registration.player(self.caller, plan.text)
        self.lab.registration.consent(self.caller)

    def deal(self) -> Reply:
        """Ask for the next board."""
        dealt = self.lab.play.new_episode(self.caller)
        if dealt.get("episodeId", self.episode_id) != self.episode_id:
            is_same_rule = self.shown.get("displaySeriesNo") == dealt["display"]["displaySeriesNo"]
            self._earlier = self.view().attempts if is_same_rule else []
            self.episode_id, self.shown, self._parameters = dealt["episodeId"], dealt["display"], dealt["para"]
        return dealt

    def refresh(self) -> Reply:
        self.shown = self.lab.play.display(self.caller, self.episode_id)
        return self.shown

    def view(self) -> View:
        shown, is_free = self.shown, self._parameters["feedback_switches"] == "free"
        pieces = {piece["id"]: _piece(piece, is_free) for piece in shown["board"]["value"]}
        hides_partner = self._is_adversary and not self._parameters.get("show_partner_actions")
        attempts = list(self._earlier)
        for attempt in shown["transcript"]:
            is_mine = attempt["mover"] == shown["mover"]
            piece, bucket = (
                (pieces[attempt["pieceId"]], attempt.get("bucketNo")) if is_mine or not hides_partner else (None, None)
            )
            attempts.append(ShownAttempt(shown["displayEpisodeNo"], piece, bucket, Code(attempt["code"]), is_mine))
        advice = shown.get("advice")
        return View(
            rule_number=shown["displaySeriesNo"],
            board_number=shown["displayEpisodeNo"],
            pieces=[pieces[piece["id"]] for piece in shown["board"]["value"] if "dropped" not in piece],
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
            self.refresh()
            return
        began = time.perf_counter()
        piece, bucket = self._check_move(self.agent.move(view))
        move = MoveRequest(self.shown["numMovesMade"], piece, bucket, time_taken(time.perf_counter() - began))
        self.shown = play.move(self.caller, self.episode_id, move)

    def end_board(self) -> None:
        """Ask for a guess, as our page would, and offer the bonus."""
        shown = self.refresh()
        has_streaks = shown.get("incentive") in ("DOUBLING", "LIKELIHOOD")
        is_done = shown["finishCode"] in (Finish.CLEARED, Finish.STALEMATE) and not shown["bonus"]
        if shown["finishCode"] == Finish.EARLY_WIN if has_streaks else is_done:
            guess = Guess(given) if isinstance(given := self.agent.guess(self.view()), str) else given
            if not (isinstance(guess, Guess) and guess.text.strip() and guess.confidence in (None, *range(1, 8))):
                raise self._bad_answer("guess", given, "a text, or a Guess with a confidence from 1 to 7")
            text = f"How:\n{guess.how}\nIdea:\n{guess.text}" if has_streaks else guess.text
            confidence = -1 if has_streaks else int(guess.confidence or -1)
            self.lab.play.guess(self.caller, self.episode_id, text, confidence)
        if shown["canActivateBonus"] and shown["finishCode"] != Finish.GIVEN_UP and self.agent.takes_bonus(self.view()):
            self.lab.play.activate_bonus(self.caller)

    def answer_survey(self) -> None:
        bundle = self.lab.store.trial_list(self.lab.callers.identify(self.caller).player.list_id).bundle
        survey = Materials(self.lab.catalogue.folder).survey(bundle)
        questions = asked_at(self.lab.registration.goodness(self.caller), survey.questions)
        self.lab.registration.save_survey(self.caller, fill_in(questions, self.respond))

    def respond(self, question: Question, field: Field) -> list[str]:
        choices, takes_several = {choice.value: choice.text for choice in field.choices}, field.control == "checkbox"
        asked = SurveyQuestion(field.name, question.title_of(field), question.description, choices, takes_several)
        given = self.agent.answer(asked)
        listed = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
        values = [text for item in listed if (text := text_of(item))]
        if (choices and not choices.keys() >= set(values)) or (values[1:] and not takes_several):
            wanted = f"{'any' if takes_several else 'one'} of {', '.join(choices)}" if choices else "one text"
            raise self._bad_answer("answer", given, f"{wanted}, for the question {field.name!r}")
        return values

    def _check_move(self, move: object) -> tuple[int, int | None]:
        """Return the id of the piece and the bucket of what `Agent.move` returned."""
        ids = {piece["label"]: piece["id"] for piece in self.shown["board"]["value"] if "dropped" not in piece}
        match move:
            case (ShownPiece(label=label) | str(label), bucket) if label in ids and bucket in (None, *BUCKETS):
                return ids[label], next((number for number in BUCKETS if number == bucket), None)
        raise self._bad_answer("move", move, f"one of the pieces {', '.join(ids)} and a bucket from 0 to 3, or None")

    def _bad_answer(self, method: str, given: object, wanted: str) -> InputError:
        return InputError(f"{type(self.agent).__name__}.{method} returned {given!r}. It must return {wanted}.")


class _SimulatedLab:
    """A lab whose clock moves only as agents think, and in which nobody times out."""

    def __init__(self, database: Database, data: str | None, seed: int, thinking: float | None = None) -> None:
        """Each move takes `thinking` seconds, or without it, as long as the agent took."""
        self._now, self._thinking = time.time(), thinking
        settings = LabSettings(data, seed=seed, timeout=_NEVER, pair_timeout=_NEVER, now=lambda: self._now)
        self.lab = Lab(database, settings)

    def play(self, plan: PlanName, new_client: Callable[[], _Client]) -> int:
        """Take one participant or one pair through the plan, and return how many they were."""
        party = [new_client()]
        party[0].enter(plan)
        if party[0].deal()["mustWait"]:
            party.insert(0, new_client())
            party[0].enter(plan)
        while all("episodeId" in client.deal() for client in party):
            self._play_board(party)
            for client in party:
                client.end_board()
        for client in party:
            client.answer_survey()
        return len(party)

    def _play_board(self, party: list[_Client]) -> None:
        role = 0
        party[0].refresh()
        while not (client := party[role]).shown["finishCode"]:
            if client.shown["numMovesMade"] >= MAX_ATTEMPTS:
                raise _EndlessBoardError(f"{client.caller.id} did not clear a board in {MAX_ATTEMPTS:,} attempts.")
            if not client.shown["mustWait"]:
                client.take_turn(self._advance_clock)
                continue
            if len(party) == 1:
                self._now += _BOT_MOVE_SECONDS
                self.lab.scheduler.run_due()
            party[role := (role + 1) % len(party)].refresh()

    def _advance_clock(self, seconds: float) -> float:
        seconds = round(seconds, 3) if self._thinking is None else self._thinking
        self._now += seconds
        return seconds


def _piece(shown: Reply, is_free: bool) -> ShownPiece:
    shape, color, image = (shown.get(key) for key in ("shape", "color", "image"))
    can_move = None if is_free or "dropped" in shown else bool(shown["buckets"])
    return ShownPiece(shown["label"], shown["x"], shown["y"], shape, color, image, can_move)


# Dry runs


@dataclass(frozen=True)
class DryRunOptions:
    """The simulated participants of a dry run."""

    size: int = 10
    """In a plan for two people, it is rounded up to whole pairs."""
    bot: str = "learner"
    """The bot that chooses their moves."""
    trust: float = 0.5
    """The chance that they follow a suggestion, rather than make their own move."""
    seed: int = 1


@contextmanager
def dry_run(
    data: str | None, plan: str, options: DryRunOptions, keep: str | None = None, on_done: Callable[[int], object] = int
) -> Iterator[LabStore]:
    """Play a plan with simulated participants, and yield their data.

    The database is then thrown away, unless `keep` names a new file for it.
    """
    simulation = _Simulation(options)
    with _temporary_database(keep) as database:
        simulated = _SimulatedLab(database, data, options.seed, _THINKING_SECONDS)
        try:
            while simulation.entered < options.size:
                on_done(simulated.play(PlanName.parse(plan), lambda: simulation.new_client(simulated.lab)))
        except _EndlessBoardError as error:
            raise InputError(f"With the bot {options.bot}, {error} Try --bot pseudo.") from None
        yield simulated.lab.store


def run_agent(
    agent: Callable[[], Agent],
    plan: str,
    *,
    out: str | os.PathLike[str],
    lab_data: str | os.PathLike[str] | None = None,
    participants: int = 1,
    name: str | None = None,
    seed: int = 1,
    overwrite: bool = False,
) -> dict[str, int]:
    """Take agents through a plan, export their data to `out`, and return the points of each by its id.

    `agent` is a class or a function that makes an `Agent`, and is called once for each of the `participants`. So in a
    plan for two, two of them play each other, without chatting. `plan` is a plan's name in the data folder
    `lab_data`, which by default is the demo's.

    The ids are `agent-NAME-001` and so on, where NAME is `name`, or else the class's name. The same `seed` and name
    give the same boards. An agent's reaction time is the seconds that its `move` took, and it never times out.

    Agents never enter a server's database. `out` may replace only a dry run or an earlier export of the same name,
    unless `overwrite` is true. If an agent raises an error after others have finished, what has been played is
    exported first.
    """
    if isinstance(agent, Agent) or not callable(agent):
        raise InputError("Give the agent's class, or a function that makes an agent, so that each participant is new.")
    name = name or re.sub(r"\W", "", getattr(agent, "__name__", ""), flags=re.ASCII) or "own"
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,100}", name):
        raise InputError(f"An agent's name has up to 100 letters, digits, _ and -, unlike {name!r}.")
    if participants < 1:
        raise InputError(f"participants must be 1 or more, not {participants}.")
    catalogue, plan = find_plan(plan, None if lab_data is None else os.fspath(lab_data))
    require_no_real_data(out, rf"{PLAYER_IDS}|agent-{name}-\d+", overwrite)
    if errors := check_plan(catalogue, plan).errors:
        raise InputError("\n".join([f"The plan {plan} cannot be played.", *errors]))
    with _temporary_database() as database:
        simulated, numbers, finished = _SimulatedLab(database, str(catalogue.folder.root), seed), count(1), 0

        def new_client() -> _Client:
            return _Client(simulated.lab, Caller(f"agent-{name}-{next(numbers):03}"), agent())

        try:
            while finished < participants:
                finished += simulated.play(PlanName.parse(plan), new_client)
        finally:
            if finished:
                export(simulated.lab.store.parties(), out, overwrite=overwrite)
        return dict(
            sorted((person.player.id, person.points) for person in participants_in(simulated.lab.store.parties()))
        )


@contextmanager
def _temporary_database(keep: str | None = None) -> Iterator[Database]:
    if keep and ("://" in keep or os.path.lexists(keep)):
        raise InputError(f"Simulated participants are never put among real ones. Name a new file, not {keep}.")
    if keep:
        require_writable(require_file_name(keep, "--keep-db"))
    with TemporaryDirectory() as folder:
        file = Path(folder, "dry-run.db")
        try:
            with closing(Database(str(file))) as database:
                yield database
        except OperationalError as error:
            raise InputError(f"The dry run's database, {file}, cannot be written: {error.orig}.") from None
        if keep:
            _copy_database(file, keep)


def _copy_database(file: Path, copy: str) -> None:
    with draft_of(copy) as draft, closing(sqlite3.connect(file)) as database:
        draft.touch(mode=0o600)  # as a server's is
        try:
            database.execute("VACUUM INTO ?", [str(draft.absolute())])
        except sqlite3.OperationalError as error:
            raise InputError(f"{copy} cannot be written: {error}.") from None


class _Simulation:
    """The bot and the random generators that the simulated participants share."""

    def __init__(self, options: DryRunOptions) -> None:
        self.options, self.bot = options, BotSettings("--bot", options.bot, HALFTIME, ERROR_RATE, False)
        make_bot(self.bot)
        self.chance, self.move_numbers = Chance(game_key(options.seed, 0)), count(1)
        self.survey_chance = Chance(game_key(options.seed, 0) ^ 1)
        """A separate generator, so that a change to the survey changes no move."""
        self.entered = 0

    def new_client(self, lab: Lab) -> _Client:
        self.entered += 1
        caller = Caller(f"{SIMULATED}-{self.entered:03}")
        return _SimulatedClient(lab, caller, _SimulatedAgent(self, lab, caller), self.survey_chance)


class _SimulatedAgent(Agent):
    """An agent whose moves a bot chooses. The bot is given the run's own episodes, since an oracle needs the rule."""

    def __init__(self, simulation: _Simulation, lab: Lab, caller: Caller) -> None:
        self._simulation, self._lab, self._caller = simulation, lab, caller
        self._bots: dict[int, SeriesBot] = {}

    def move(self, view: View) -> tuple[ShownPiece | str, int | None]:
        if view.advice and self._simulation.chance.happens(self._simulation.options.trust):
            return view.advice.piece, view.advice.bucket
        return self._lab.callers.in_run(self._lab.callers.identify(self._caller), self._think)

    def guess(self, view: View) -> Guess:
        return Guess(SIMULATED, 4, SIMULATED)

    def takes_bonus(self, view: View) -> bool:
        return self._simulation.chance.happens(0.5)

    def _think(self, run: Run, role: int) -> tuple[str, int]:
        if run.series_number not in self._bots:
            self._bots[run.series_number] = make_bot(self._simulation.bot)
        key = game_key(self._simulation.options.seed, next(self._simulation.move_numbers))
        proposal = self._bots[run.series_number].propose([episode.engine for episode in run.current.episodes], key)
        return proposal.piece.label, proposal.bucket


class _SimulatedClient(_Client):
    """A client that answers the survey at random, within each field's limits."""

    def __init__(self, lab: Lab, caller: Caller, agent: Agent, survey_chance: Chance) -> None:
        super().__init__(lab, caller, agent)
        self._chance = survey_chance

    def respond(self, question: Question, field: Field) -> list[str]:
        return random_answer(field, self._chance)
