"""What passes between partners: their chat, and the news that a WebSocket brings of the other's play.

Both are read from the stored run, so they reach a player who was away, or who is connected to another process.
"""

from typing import Final

from playbench.lab.callers import Caller, Callers
from playbench.lab.enrolment import Enrolment
from playbench.lab.play.display import Reply
from playbench.lab.play.records import ChatLine
from playbench.lab.play.run import Run
from playbench.lab.settings import LabSettings
from playbench.server.errors import ConflictError, TooOftenError, cleaned

_LONGEST_LINE: Final = 2_000
_MOST_LINES: Final = 1_000
"""In one episode."""


class Chat:
    def __init__(self, callers: Callers, settings: LabSettings) -> None:
        self._callers, self._settings = callers, settings

    def say(self, caller: Caller, text: str, count: int = -1) -> None:
        """Store a line, and tell the partner. With the `count` of the caller's earlier lines, a repeat is ignored."""
        text = cleaned(text, "A line of chat", _LONGEST_LINE)

        def work(run: Run, role: int) -> None:
            if (episode := run.latest) is None or len(run.players) == 1:
                raise ConflictError("There is nobody to chat with")
            if count >= 0 and text in [line.text for line in _lines(run) if line.role == role][count:]:
                return
            if len(episode.chat) >= _MOST_LINES:
                raise TooOftenError(f"An episode takes up to {_MOST_LINES:,} lines of chat")
            now = self._settings.now()
            line = ChatLine(episode.deal.id, len(episode.chat), role, now, len(episode.attempts), text)
            episode.chat.append(line)
            run.added.append(line)
            run.note_activity(role, now)
            run.tell(1 - role, f"CHAT {text}")

        if text:
            self._callers.in_run(self._callers.identify(caller), work)

    def history(self, caller: Caller, start: int = 0) -> list[Reply]:
        """Return the lines of both players, on all their boards, from the one with the number `start`."""

        def work(run: Run, role: int) -> list[Reply]:
            return [{"mine": line.role == role, "text": line.text} for line in _lines(run)[start:]]

        found = self._callers.identify(caller)
        return self._callers.in_run(found, work) if found.player.run_id else []


class Feed:
    """The messages that one WebSocket has yet to be sent."""

    def __init__(self, callers: Callers, enrolment: Enrolment, caller: Caller) -> None:
        self.caller, self._callers, self._enrolment = caller, callers, enrolment
        self._lines_read = 0
        self._announced: object = None
        """The stage of the episode that it last told of."""

    def chat(self) -> list[str]:
        """Return the partner's lines that are new to this socket."""
        found = self._callers.identify(self.caller)
        return self._callers.in_run(found, self._new_lines) if found.player.run_id else []

    def poll(self) -> list[str]:
        """Return all that is due. To poll keeps a player who has no partner yet among those who can be paired."""
        found = self._callers.identify(self.caller)
        if found.player.run_id is None:
            self._enrolment.note_present(found.player)
            return []
        return self._callers.in_run(found, lambda run, role: self._new_lines(run, role) + self._reminders(run, role))

    def close(self) -> None:
        self._enrolment.note_gone(self._callers.identify(self.caller).player)

    def _new_lines(self, run: Run, role: int) -> list[str]:
        new = _lines(run)[self._lines_read :]
        self._lines_read += len(new)
        return [f"CHAT {line.text}" for line in new if line.role != role]

    def _reminders(self, run: Run, role: int) -> list[str]:
        """Tell of a change once, and again for as long as the player could act on it and has not fetched it."""
        if (episode := run.latest) is None or (seen := run.seen.get(role)) == episode.stage:
            return []
        is_news, self._announced = self._announced != episode.stage, episode.stage
        if seen is None:  # they have just been paired, or make their calls to another process
            may_not_know = role == 1 and run.running and not episode.tallies[role].attempts
            return ["READY EPI", "READY DIS"] if is_news else ["READY EPI"] if may_not_know else []
        return ["READY DIS"] if is_news or (run.running and not episode.must_wait(role)) else []


def _lines(run: Run) -> list[ChatLine]:
    return [line for episode in run.episodes() for line in episode.chat]
