"""What a participant does in the game: ask for an episode, move, guess, give up and chat."""

import logging
import re
from typing import Final

from playbench.core.errors import InputError
from playbench.hidden_rules.codes import Code
from playbench.lab.callers import Caller, Callers
from playbench.lab.enrolment import Enrolment
from playbench.lab.plans.catalogue import Catalogue
from playbench.lab.play.assist import chat_on_display
from playbench.lab.play.display import Reply, advice_in_force, display, parameters, standing, transitions
from playbench.lab.play.episode import Episode
from playbench.lab.play.moves import Move, make_move
from playbench.lab.play.records import ChatLine, Guess, Player
from playbench.lab.play.run import Run
from playbench.lab.settings import LabSettings
from playbench.lab.store.archive import Archive
from playbench.tables.errors import ConflictError, TooOftenError
from playbench.tables.text import cleaned

_LONGEST_GUESS: Final = 10_000
_LONGEST_CHAT: Final = 2_000
_MOST_GUESSES: Final = 100
_MOST_CHAT: Final = 1_000
"""Both are for one episode."""
_CONFIDENCE: Final = re.compile(r"([0-9]{1,9}):\s*(.*)", re.DOTALL)

_log = logging.getLogger("playbench.lab")


class Playing:
    def __init__(
        self, callers: Callers, enrolment: Enrolment, archive: Archive, catalogue: Catalogue, settings: LabSettings
    ) -> None:
        self._callers, self._enrolment, self._archive = callers, enrolment, archive
        self._catalogue, self._settings = catalogue, settings

    def new_episode(self, caller: Caller) -> Reply:
        """The running episode, or else the next. In a plan for two, it is here that players are paired."""
        found = self._callers.identify(caller)
        if found.player.run_id is None:
            self._enrolment.pair(caller.id, found.player.plan)
            found = self._callers.identify(caller)
        if found.player.run_id is None:
            if found.player.completion_code:
                return _finished(found.player)
            first = self._archive.trial_list(found.player.list_id).series[0]
            para = parameters(first, 0, self._settings.is_debugging)
            return standing(found.player) | {"mustWait": True, "para": para}
        return self._callers.in_run(found, self._next_episode)

    def display(self, caller: Caller, episode_id: str) -> Reply:
        return self._callers.in_episode(caller, episode_id, self._display)

    def move(self, caller: Caller, episode_id: str, move: Move) -> Reply:
        """Or pick. It is answered once it is stored."""

        def work(run: Run, episode: Episode, role: int) -> Reply:
            answer = make_move(run, episode, role, move, self._settings.now())
            return display(run, episode, role, self._settings.is_debugging) | answer | advice_in_force(episode, role)

        return self._callers.in_episode(caller, episode_id, work)

    def guess(self, caller: Caller, episode_id: str, text: str, confidence: int = -1) -> Reply:
        text = cleaned(text, "A guess", _LONGEST_GUESS, lines=True).strip()
        if not text:
            raise InputError("No guess text supplied")
        if confidence < 0 and (old_style := _CONFIDENCE.fullmatch(text)):
            confidence, text = int(old_style[1]), old_style[2]

        def work(run: Run, episode: Episode, role: int) -> Reply:
            if len(episode.guesses) >= _MOST_GUESSES:
                raise TooOftenError(f"An episode takes up to {_MOST_GUESSES} guesses")
            episode.guesses.append(
                Guess(episode_id, len(episode.guesses), role, self._settings.now(), text, confidence)
            )
            run.added.append(episode.guesses[-1])
            return {"error": False, "errmsg": "", "byteCnt": len(text.encode()), "transitionMap": transitions(run)}

        return self._callers.in_episode(caller, episode_id, work)

    def give_up(self, caller: Caller) -> Reply:
        now, is_debugging = self._settings.now(), self._settings.is_debugging
        number = self._callers.in_run(
            self._callers.identify(caller), lambda run, role: run.give_up(role, now, is_debugging)
        )
        return {"error": False, "errmsg": f"Gave up series {number}"}

    def activate_bonus(self, caller: Caller) -> Reply:
        self._callers.in_run(self._callers.identify(caller), lambda run, role: run.activate_bonus())
        return {"error": False, "errmsg": "Bonus activated successfully"}

    def chat(self, caller: Caller, text: str) -> None:
        """Store a line, and pass it on to the partner."""
        text = cleaned(text, "A line of chat", _LONGEST_CHAT)

        def work(run: Run, role: int) -> None:
            if (episode := run.latest) is None or len(run.players) == 1:
                raise ConflictError("There is nobody to chat with")
            if len(episode.chat) >= _MOST_CHAT:
                raise TooOftenError(f"An episode takes up to {_MOST_CHAT:,} lines of chat")
            line = ChatLine(episode.deal.id, len(episode.chat), role, self._settings.now(), len(episode.attempts), text)
            episode.chat.append(line)
            run.added.append(line)
            run.tell(1 - role, f"CHAT {text}")

        if text:
            self._callers.in_run(self._callers.identify(caller), work)

    def reminder(self, caller: Caller) -> str | None:
        """The message to send again to a player who is waited for, but has not fetched what has happened."""

        def work(run: Run, role: int) -> str | None:
            if role not in run.seen:
                return "READY EPI" if run.running and role == 1 else None
            episode, *seen = run.seen[role]
            is_behind = seen != [len(episode.attempts), episode.deal.finish]
            return "READY DIS" if is_behind and not episode.must_wait(role) else None

        found = self._callers.identify(caller)
        return self._callers.in_run(found, work) if found.player.run_id else None

    def advice_shown(self, caller: Caller, episode_id: str, number: int, ago: float = 0.0) -> None:
        """The suggestion with that `number` came on the screen so many seconds `ago`. The first time is kept."""

        def work(run: Run, episode: Episode, role: int) -> None:
            if not 0 <= number < len(episode.suggestions[role]):
                raise InputError(f"There is no suggestion {number} in this episode")
            if (suggestion := episode.suggestions[role][number]).shown is None:
                suggestion.shown = max(suggestion.at, self._settings.now() - ago)
                run.altered.append(suggestion)

        self._callers.in_episode(caller, episode_id, work)

    def _next_episode(self, run: Run, role: int) -> Reply:
        player, now = run.players[role], self._settings.now()
        try:
            episode = run.next_episode(now)
        except InputError as error:
            _log.warning("Player %s cannot be dealt a board. %s", player.id, error)
            raise InputError(self._catalogue.discreetly(error)) from error
        if episode is None:
            return _finished(player)
        player.active = now
        run.altered.append(player)
        run.tell(1 - role, "READY EPI")
        return standing(player) | {
            "mustWait": False,
            "episodeId": episode.deal.id,
            "para": parameters(episode.terms, role, self._settings.is_debugging),
            "display": self._display(run, episode, role),
        }

    def _display(self, run: Run, episode: Episode, role: int) -> Reply:
        shown = display(run, episode, role, self._settings.is_debugging) | {
            "code": int(Code.JUST_A_DISPLAY),
            "errmsg": "",
        }
        return shown | chat_on_display(run, episode, role, self._settings.now()) | advice_in_force(episode, role)


def _finished(player: Player) -> Reply:
    message = "This player has completed all his parameter sets already"
    return standing(player) | {"error": True, "errmsg": message, "mustWait": False}
