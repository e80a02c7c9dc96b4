"""Console messages, each with a time and a level. They are plain data, for a terminal or a page to show."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from rich.console import Console

from playbench.terminal import say


class Level(StrEnum):
    DEBUG = "DEBUG"
    INFO = "INFO"
    SUCCESS = "SUCCESS"
    WARN = "WARN"
    ERR = "ERR"
    LOG = "LOG"


Post = Callable[[Level, str], None]

_STYLES = {
    Level.DEBUG: "dim",
    Level.SUCCESS: "bold green",
    Level.WARN: "yellow",
    Level.ERR: "red",
    Level.LOG: "magenta",
}


@dataclass(frozen=True)
class Message:
    level: Level
    text: str
    time: datetime = field(default_factory=datetime.now)

    def __str__(self) -> str:
        return f"{self.time:%H:%M:%S} {self.level:7} {self.text}"


@dataclass(frozen=True)
class Messenger:
    """Stamps messages with the time, and hands on those that are wanted."""

    deliver: Callable[[Message], None]
    debug: bool = False

    def post(self, level: Level, text: str) -> None:
        if self.debug or level is not Level.DEBUG:
            self.deliver(Message(level, text))


def print_message(console: Console, message: Message) -> None:
    say(console, str(message), _STYLES.get(message.level, ""))
