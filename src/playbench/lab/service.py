"""Experiments as a participant meets them, with no HTTP. Each route is one call here, and so can a script be."""

import logging
import re
from collections.abc import Callable
from typing import Final, Self, TypeVar

from playbench.core.errors import InputError
from playbench.hidden_rules.codes import Code
from playbench.lab.chores import Chores
from playbench.lab.enrolment import Caller, Enrolment
from playbench.lab.plans.catalogue import Catalogue
from playbench.lab.play.assist import chat_on_display
from playbench.lab.play.display import Reply, advice_in_force, display, parameters, transitions
from playbench.lab.play.episode import Episode
from playbench.lab.play.moves import Move, make_move
from playbench.lab.play.records import ChatLine, Guess, Player
from playbench.lab.play.run import Run
from playbench.lab.settings import LabSettings
from playbench.lab.store.archive import Archive, Found
from playbench.tables.errors import ConflictError, ForbiddenError, NotFoundError, TooOftenError
from playbench.tables.store.database import Database
from playbench.tables.text import cleaned

T = TypeVar("T")

_LONGEST_GUESS: Final = 10_000
_LONGEST_CHAT: Final = 2_000
_LONGEST_SURVEY: Final = 50_000
_MOST_GUESSES: Final = 100
_MOST_CHAT: Final = 1_000
"""Both are for one episode."""
_CONFIDENCE: Final = re.compile(r"([0-9]{1,9}):\s*(.*)", re.DOTALL)

_log = logging.getLogger("playbench.lab")


class NoEpisodeError(NotFoundError):
    """No player has an episode with that id."""


class Lab:
    """Replies are the JSON of the routes. A refusal is a `PlaybenchError` that a participant may be shown.

    Any thread may call it. In a `with` block, bots move and time runs out by themselves; otherwise, by `chores.do()`.
    """

    def __init__(self, database: Database, settings: LabSettings) -> None:
        self.settings = settings
        self.catalogue = Catalogue(settings.data, settings.open_plans)
        self.archive = Archive(database, self.catalogue.folder)
        self.enrolment = Enrolment(self.archive, self.catalogue, settings)
        self.chores = Chores(self.archive, settings)
        self.runs = self.chores.runs

    def __enter__(self) -> Self:
        self.chores.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.chores.stop()

    def player(self, caller: Caller, plan: str = "") -> Reply:
        """Register a player, or find them again."""
        is_new = self.enrolment.register(caller, plan)
        player = self.enrolment.identify(caller).player
        trial_list = self.archive.trial_list(player.list_id)
        reply = _standing(player) | {
            "playerId": player.id,
            "experimentPlan": player.plan,
            "newlyRegistered": is_new,
            "isCoopGame": trial_list.kind == "coop",
            "isAdveGame": trial_list.kind == "adve",
            "isTwoPlayerGame": trial_list.kind != "solo",
            "needChat": trial_list.kind != "solo" and trial_list.series[0].row.flag("chat"),
            "consented": player.consented is not None,
            "surveySaved": player.survey is not None,
        }
        if player.token:  # our own page needs no plan's name, which may tell of a bot or a rule
            del reply["experimentPlan"]
        if self.settings.is_debugging:
            reply |= {"trialListId": trial_list.name, "trialList": [terms.values for terms in trial_list.series]}
        return reply

    def new_episode(self, caller: Caller) -> Reply:
        """The running episode, or else the next. In a plan for two, it is here that players are paired."""
        found = self.enrolment.identify(caller)
        if found.player.run_id is None:
            self.enrolment.pair(caller.id, found.player.plan)
            found = self.enrolment.identify(caller)
        if found.player.run_id is None:
            first = self.archive.trial_list(found.player.list_id).series[0]
            para = parameters(first, 0, self.settings.is_debugging)
            return _standing(found.player) | {"mustWait": True, "para": para}
        return self._in_run(found, self._next_episode)

    def display(self, caller: Caller, episode_id: str) -> Reply:
        return self._in_episode(caller, episode_id, self._display)

    def move(self, caller: Caller, episode_id: str, move: Move) -> Reply:
        """Or pick. It is answered once it is stored."""

        def work(run: Run, episode: Episode, role: int) -> Reply:
            answer = make_move(run, episode, role, move, self.settings.now())
            return display(run, episode, role, self.settings.is_debugging) | answer | advice_in_force(episode, role)

        return self._in_episode(caller, episode_id, work)

    def guess(self, caller: Caller, episode_id: str, text: str, confidence: int = -1) -> Reply:
        text = cleaned(text, "A guess", _LONGEST_GUESS, lines=True).strip()
        if not text:
            raise InputError("No guess text supplied")
        if confidence < 0 and (old_style := _CONFIDENCE.fullmatch(text)):
            confidence, text = int(old_style[1]), old_style[2]

        def work(run: Run, episode: Episode, role: int) -> Reply:
            if len(episode.guesses) >= _MOST_GUESSES:
                raise TooOftenError(f"An episode takes up to {_MOST_GUESSES} guesses")
            episode.guesses.append(Guess(episode_id, len(episode.guesses), role, self.settings.now(), text, confidence))
            run.added.append(episode.guesses[-1])
            return {"error": False, "errmsg": "", "byteCnt": len(text.encode()), "transitionMap": transitions(run)}

        return self._in_episode(caller, episode_id, work)

    def give_up(self, caller: Caller) -> Reply:
        now, is_debugging = self.settings.now(), self.settings.is_debugging
        number = self._in_run(self.enrolment.identify(caller), lambda run, role: run.give_up(role, now, is_debugging))
        return {"error": False, "errmsg": f"Gave up series {number}"}

    def activate_bonus(self, caller: Caller) -> Reply:
        self._in_run(self.enrolment.identify(caller), lambda run, role: run.activate_bonus())
        return {"error": False, "errmsg": "Bonus activated successfully"}

    def chat(self, caller: Caller, text: str) -> None:
        """Store a line, and pass it on to the partner."""
        text = cleaned(text, "A line of chat", _LONGEST_CHAT)

        def work(run: Run, role: int) -> None:
            if (episode := run.latest) is None or len(run.players) == 1:
                raise ConflictError("There is nobody to chat with")
            if len(episode.chat) >= _MOST_CHAT:
                raise TooOftenError(f"An episode takes up to {_MOST_CHAT:,} lines of chat")
            line = ChatLine(episode.deal.id, len(episode.chat), role, self.settings.now(), len(episode.attempts), text)
            episode.chat.append(line)
            run.added.append(line)
            run.tell(1 - role, f"CHAT {text}")

        if text:
            self._in_run(self.enrolment.identify(caller), work)

    def reminder(self, caller: Caller) -> str | None:
        """The message to send again to a player who is waited for, but has not fetched what has happened."""

        def work(run: Run, role: int) -> str | None:
            if role not in run.seen:
                return "READY EPI" if run.running and role == 1 else None
            episode, *seen = run.seen[role]
            is_behind = seen != [len(episode.attempts), episode.deal.finish]
            return "READY DIS" if is_behind and not episode.must_wait(role) else None

        found = self.enrolment.identify(caller)
        return self._in_run(found, work) if found.player.run_id else None

    def consent(self, caller: Caller) -> None:
        """The first time is the one that is kept."""
        self._set_once(caller, "consented", self.settings.now())

    def save_survey(self, caller: Caller, answers: str) -> None:
        """`answers` is CSV. Those that were saved first stay."""
        answers = "\r\n".join(cleaned(part, "A survey", _LONGEST_SURVEY, lines=True) for part in answers.split("\r\n"))
        if not self._set_once(caller, "survey", answers):
            raise ConflictError("This player's answers have been saved already")

    def advice_shown(self, caller: Caller, episode_id: str, number: int, ago: float = 0.0) -> None:
        """The suggestion with that `number` came on the screen so many seconds `ago`. The first time is kept."""

        def work(run: Run, episode: Episode, role: int) -> None:
            if not 0 <= number < len(episode.suggestions[role]):
                raise InputError(f"There is no suggestion {number} in this episode")
            if (suggestion := episode.suggestions[role][number]).shown is None:
                suggestion.shown = max(suggestion.at, self.settings.now() - ago)
                run.altered.append(suggestion)

        self._in_episode(caller, episode_id, work)

    def goodness(self, caller: Caller) -> float:
        found = self.enrolment.identify(caller)
        return self._in_run(found, Run.goodness) if found.player.run_id else 0.0

    def _next_episode(self, run: Run, role: int) -> Reply:
        player, now = run.players[role], self.settings.now()
        try:
            episode = run.next_episode(now)
        except InputError as error:
            _log.warning("Player %s cannot be dealt a board. %s", player.id, error)
            raise InputError(self.catalogue.discreetly(error)) from error
        if episode is None:
            finished = "This player has completed all his parameter sets already"
            return _standing(player) | {"error": True, "errmsg": finished, "mustWait": False}
        player.active = now
        run.altered.append(player)
        run.tell(1 - role, "READY EPI")
        return _standing(player) | {
            "mustWait": False,
            "episodeId": episode.deal.id,
            "para": parameters(episode.terms, role, self.settings.is_debugging),
            "display": self._display(run, episode, role),
        }

    def _display(self, run: Run, episode: Episode, role: int) -> Reply:
        shown = display(run, episode, role, self.settings.is_debugging) | {
            "code": int(Code.JUST_A_DISPLAY),
            "errmsg": "",
        }
        return shown | chat_on_display(run, episode, role, self.settings.now()) | advice_in_force(episode, role)

    def _set_once(self, caller: Caller, column: str, value: object) -> bool:
        def work(run: Run, role: int) -> bool:
            if is_first := getattr(run.players[role], column) is None:
                setattr(run.players[role], column, value)
                run.altered.append(run.players[role])
            return is_first

        player = self.enrolment.identify(caller).player
        if getattr(player, column) is not None:
            return False
        if player.run_id is None and self.enrolment.amend_unpaired(player, **{column: value}):
            return True
        return self._in_run(self.enrolment.identify(caller), work)

    def _in_run(self, found: Found, work: Callable[[Run, int], T]) -> T:
        player, version = found
        if player.run_id is None or version is None:
            raise ConflictError(f"Player {player.id} has no partner yet")
        return self.runs.amend(player.run_id, version, lambda run: work(run, player.role))

    def _in_episode(self, caller: Caller, episode_id: str, work: Callable[[Run, Episode, int], T]) -> T:
        """Someone who plays alone need give no id."""

        def in_run(run: Run, role: int) -> tuple[T] | None:
            return (work(run, episode, role),) if (episode := run.find(episode_id)) else None

        if not caller.id and len(parties := self.archive.parties_to(episode_id)) == 1:
            caller = caller._replace(id=parties[0])
        try:
            found = self.enrolment.identify(caller)
        except NotFoundError:
            found = None
        if found and found.player.run_id and (done := self._in_run(found, in_run)):
            return done[0]
        if not self.archive.parties_to(episode_id):
            raise NoEpisodeError(f"No such episode: {episode_id[:50]}")
        raise ForbiddenError("That player is not a party to this episode")


def _standing(player: Player) -> Reply:
    is_finished = bool(player.completion_code or player.completion_mode)
    reply = {"error": False, "errmsg": "", "alreadyFinished": is_finished, "completionMode": player.completion_mode}
    return reply | {"completionCode": player.completion_code} if player.completion_code else reply
