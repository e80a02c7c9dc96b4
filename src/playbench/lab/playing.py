"""What a participant does in the game: ask for an episode, move, guess, chat, give up."""

import logging
import re
from typing import Final

from playbench.core.errors import InputError
from playbench.hidden_rules.episode import Code
from playbench.lab.callers import Caller, Callers
from playbench.lab.plans.catalogue import Catalogue
from playbench.lab.play.display import Reply, current_advice, display, parameters, player_status, transitions
from playbench.lab.play.episode import Episode
from playbench.lab.play.moves import MoveRequest, chat_on_display, make_move
from playbench.lab.play.records import ChatLine, Guess, Outcome, Player
from playbench.lab.play.run import Run
from playbench.lab.registration import Allocation
from playbench.lab.scheduler import RunTasks
from playbench.lab.settings import LabSettings
from playbench.lab.store.runs import LabStore
from playbench.server.errors import ConflictError, TooOftenError
from playbench.server.text import clean_text

_MAX_GUESS_LENGTH: Final = 10_000
_MAX_GUESSES: Final = 100
"""Per episode."""

_MAX_LINE_LENGTH: Final = 2_000
_MAX_LINES: Final = 1_000
"""Per episode."""
_CONFIDENCE: Final = re.compile(r"([0-9]{1,9}):\s*(.*)", re.DOTALL)
_EARLY_END_MESSAGES: Final[dict[Outcome | None, str]] = {
    Outcome.PARTNER_LEFT: "The game ended early, because the other player left",
    Outcome.NO_PARTNER: "No second player came",
    Outcome.TIMED_OUT: "The game ended early, because this player was idle for too long",
}

_log = logging.getLogger("playbench.lab")


class Gameplay:
    """Handles a participant's requests during the game."""

    def __init__(
        self,
        callers: Callers,
        allocation: Allocation,
        store: LabStore,
        catalogue: Catalogue,
        tasks: RunTasks,
        settings: LabSettings,
    ) -> None:
        self._callers, self._allocation, self._store = callers, allocation, store
        self._catalogue, self._tasks, self._settings = catalogue, tasks, settings

    def new_episode(self, caller: Caller, *, is_ready: bool = True) -> Reply:
        """Return the running episode, or else the next. In a plan for two, pair the player first.

        A board of adversaries waits for a caller who is not ready, until they ask for its display.
        """
        found = self._callers.identify(caller)
        if found.player.run_id is None:
            self._allocation.pair(caller.id, found.player.plan)
            found = self._callers.identify(caller)
        if found.player.run_id is None:
            if found.player.completion_code:
                return _finished_reply(found.player)
            first = self._store.trial_list(found.player.list_id).series[0]
            para = parameters(first, 0, self._settings.is_debugging)
            return player_status(found.player) | {"mustWait": True, "para": para}
        return self._callers.in_run(found, lambda run, role: self._next_episode(run, role, is_ready))

    def display(self, caller: Caller, episode_id: str) -> Reply:
        def work(run: Run, episode: Episode, role: int) -> Reply:
            self._arrive(run, episode, role)
            return self._display(run, episode, role)

        return self._callers.in_episode(caller, episode_id, work)

    def move(self, caller: Caller, episode_id: str, move: MoveRequest) -> Reply:
        """Make a move or a pick, and reply once it is stored."""

        def work(run: Run, episode: Episode, role: int) -> Reply:
            self._arrive(run, episode, role)
            answer = make_move(run, episode, role, move, self._settings.now())
            return display(run, episode, role, self._settings.is_debugging) | answer | current_advice(episode, role)

        return self._callers.in_episode(caller, episode_id, work)

    def guess(self, caller: Caller, episode_id: str, text: str, confidence: int = -1) -> Reply:
        text = clean_text(text, "A guess", _MAX_GUESS_LENGTH, lines=True).strip()
        if not text:
            raise InputError("No guess text supplied")
        if confidence < 0 and (old_style := _CONFIDENCE.fullmatch(text)):
            confidence, text = int(old_style[1]), old_style[2]

        def work(run: Run, episode: Episode, role: int) -> Reply:
            if len(episode.guesses) >= _MAX_GUESSES:
                raise TooOftenError(f"An episode takes up to {_MAX_GUESSES} guesses")
            episode.guesses.append(
                Guess(episode_id, len(episode.guesses), role, self._settings.now(), text, confidence)
            )
            run.added.append(episode.guesses[-1])
            run.note_activity(role, self._settings.now())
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

    def presence(self, caller: Caller, is_active: bool = False) -> Reply:
        """Return whom the game waits for, and for how much longer. `is_active` puts off the caller's own time-out."""

        def work(run: Run, role: int) -> Reply:
            now = self._settings.now()
            if is_active:
                run.note_activity(role, now)
            if not (deadlines := self._tasks.deadlines(run)):
                return player_status(run.players[role])
            deadline = next((deadline for deadline in deadlines if deadline.role == role), deadlines[0])
            left = round(max(0, deadline.at - now), 1)
            return player_status(run.players[role]) | {"waitsForYou": deadline.role == role, "secondsLeft": left}

        found = self._callers.identify(caller)
        return self._callers.in_run(found, work) if found.player.run_id else player_status(found.player)

    def advice_shown(self, caller: Caller, episode_id: str, number: int, ago: float = 0.0) -> None:
        """Record that a suggestion came on the screen `ago` seconds ago. The first report is kept."""

        def work(run: Run, episode: Episode, role: int) -> None:
            if not 0 <= number < len(episode.suggestions[role]):
                raise InputError(f"There is no suggestion {number} in this episode")
            if (suggestion := episode.suggestions[role][number]).shown is None:
                suggestion.shown = max(suggestion.at, self._settings.now() - ago)
                run.updated.append(suggestion)

        self._callers.in_episode(caller, episode_id, work)

    def _arrive(self, run: Run, episode: Episode, role: int) -> None:
        if run.arrive(episode, role, self._settings.now()):
            run.notify(1 - role, "READY DIS")

    def _next_episode(self, run: Run, role: int, is_ready: bool) -> Reply:
        player, now = run.players[role], self._settings.now()
        try:
            episode = run.next_episode(now)
        except InputError as error:
            _log.warning("Player %s cannot be dealt a board. %s", player.id, error)
            raise InputError(self._catalogue.redact(error)) from error
        if episode is None:
            return _finished_reply(player)
        run.note_activity(role, now)
        if is_ready:
            run.arrive(episode, role, now)
        run.notify(1 - role, "READY EPI")
        return player_status(player) | {
            "mustWait": False,
            "episodeId": episode.deal.id,
            "para": parameters(episode.settings, role, self._settings.is_debugging),
            "display": self._display(run, episode, role),
        }

    def _display(self, run: Run, episode: Episode, role: int) -> Reply:
        shown = display(run, episode, role, self._settings.is_debugging) | {
            "code": int(Code.JUST_A_DISPLAY),
            "errmsg": "",
        }
        return shown | chat_on_display(run, episode, role, self._settings.now()) | current_advice(episode, role)


def _finished_reply(player: Player) -> Reply:
    message = _EARLY_END_MESSAGES.get(player.outcome, "This player has completed all his parameter sets already")
    return player_status(player) | {"error": True, "errmsg": message, "mustWait": False}


class Chat:
    """The chat between partners."""

    def __init__(self, callers: Callers, settings: LabSettings) -> None:
        self._callers, self._settings = callers, settings

    def say(self, caller: Caller, text: str, count: int = -1) -> None:
        """Store a line, and tell the partner. With the `count` of the caller's earlier lines, a repeat is ignored."""
        text = clean_text(text, "A line of chat", _MAX_LINE_LENGTH)

        def work(run: Run, role: int) -> None:
            if (episode := run.latest) is None or len(run.players) == 1:
                raise ConflictError("There is nobody to chat with")
            if count >= 0 and text in [line.text for line in _lines(run) if line.role == role][count:]:
                return
            if len(episode.chat) >= _MAX_LINES:
                raise TooOftenError(f"An episode takes up to {_MAX_LINES:,} lines of chat")
            now = self._settings.now()
            line = ChatLine(episode.deal.id, len(episode.chat), role, now, len(episode.attempts), text)
            episode.chat.append(line)
            run.added.append(line)
            run.note_activity(role, now)
            run.notify(1 - role, f"CHAT {text}")

        if text:
            self._callers.in_run(self._callers.identify(caller), work)

    def history(self, caller: Caller, start: int = 0) -> list[Reply]:
        """Return the lines of both players, on all their boards, from the one with the number `start`."""

        def work(run: Run, role: int) -> list[Reply]:
            return [{"mine": line.role == role, "text": line.text} for line in _lines(run)[start:]]

        found = self._callers.identify(caller)
        return self._callers.in_run(found, work) if found.player.run_id else []


class Feed:
    """The messages that one WebSocket has yet to be sent.

    They are read from the stored run, so they reach a player who was away, or who is connected to another process.
    """

    def __init__(self, callers: Callers, allocation: Allocation, caller: Caller) -> None:
        self.caller, self._callers, self._allocation = caller, callers, allocation
        self._lines_read = 0
        self._announced: object = None
        """The last `Episode.revision` that was announced."""

    def chat(self) -> list[str]:
        """Return the partner's lines that are new to this socket."""
        found = self._callers.identify(self.caller)
        return self._callers.in_run(found, self._new_lines) if found.player.run_id else []

    def poll(self) -> list[str]:
        """Return all messages that are due. Polling also keeps an unpaired player available for pairing."""
        found = self._callers.identify(self.caller)
        if found.player.run_id is None:
            self._allocation.note_present(found.player)
            return []
        return self._callers.in_run(found, lambda run, role: self._new_lines(run, role) + self._reminders(run, role))

    def close(self) -> None:
        self._allocation.note_gone(self._callers.identify(self.caller).player)

    def _new_lines(self, run: Run, role: int) -> list[str]:
        new = _lines(run)[self._lines_read :]
        self._lines_read += len(new)
        return [f"CHAT {line.text}" for line in new if line.role != role]

    def _reminders(self, run: Run, role: int) -> list[str]:
        """Announce a change, and repeat it for as long as the player could act on it and has not fetched it."""
        if (episode := run.latest) is None or (seen := run.seen.get(role)) == episode.revision:
            return []
        is_news, self._announced = self._announced != episode.revision, episode.revision
        if seen is None:  # they have just been paired, or make their calls to another process
            may_not_know = role == 1 and run.running and not episode.tallies[role].attempts
            return ["READY EPI", "READY DIS"] if is_news else ["READY EPI"] if may_not_know else []
        return ["READY DIS"] if is_news or (run.running and not episode.must_wait(role)) else []


def _lines(run: Run) -> list[ChatLine]:
    return [line for episode in run.episodes() for line in episode.chat]
