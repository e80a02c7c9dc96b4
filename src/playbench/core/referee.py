"""Direct play: each decision goes straight to the seat's bot, and nothing is written down."""

from typing import Any

from playbench.core.bot import Bot
from playbench.core.chance import listed
from playbench.core.errors import EndlessGameError, RulesError
from playbench.core.game import Game
from playbench.core.past import Past
from playbench.core.player import Player
from playbench.core.ranges import checked_point, checked_ranges
from playbench.core.splitmix import branch_key


def options_for(player: Player, offer: Any) -> list[Any]:
    """One player's options in a joint decision. They are listed only now, so that they follow a redeal."""
    return offer if isinstance(offer, list) else listed(offer(player))


class Referee:
    """Runs a game's hooks in order, and stands between its rules and its bots."""

    def __init__(self, game_class: type[Game[Any]], bots: list[Bot]) -> None:
        self.bots = bots
        self.listening = False
        """Whether announcements and notes are worth putting into words."""
        self.keeps_past = False
        self.past: Past | None = None
        self.dealer: Any = None
        """In an experiment, a function that sees each card dealt to a player and may pick another."""
        self.pulse: Any = [0]
        """Counts the futures that bots have imagined, so that a watcher can tell long thinking from a hang."""
        self.max_rounds = game_class.max_rounds
        self.max_decisions = game_class.max_decisions

    def play(self, game: Game[Any]) -> None:
        """Play a new game to its end."""
        self.set_up(game)
        while self.play_round(game):
            pass

    def set_up(self, game: Game[Any]) -> None:
        for seat in range(len(self.bots)):
            bot = self.bots[seat]
            bot.begin(branch_key(game.chance._key, -1 - seat))
            self.keeps_past = self.keeps_past or bot.looks_ahead
        if self.keeps_past:
            self.past = Past(game, is_new=True)
        game.setup()
        for tracker in game._trackers:
            tracker._forget()

    def play_round(self, game: Game[Any]) -> bool:
        """Play the next round. False if the game is over instead."""
        if self.keeps_past:
            self.past = Past(game, is_new=False)
        over = game.is_over()
        if over is not False and over:
            if over is not True and callable(over):
                raise RulesError("is_over() returned a method. Call it, with ().")._blaming(type(game).is_over)
            game.finish()
            return False
        if game.round >= self.max_rounds:
            raise EndlessGameError(
                f"The game was not over after {self.max_rounds:,} rounds. Look at is_over(), or raise "
                "max_rounds in the game's class."
            )._blaming(type(game).is_over)
        game.round += 1
        self.begin_round(game)
        game.play_round()
        return True

    def choose(self, player: Player, name: str, options: list[Any], about: object, secret: bool) -> int:
        """The position of the option that `player` takes."""
        game = player._game
        game._decisions += 1
        if game._decisions > self.max_decisions or not options:
            self._refuse(game, name)
        pick = self.bots[player.seat].choose(player, name, options, about)
        if self.past is not None:
            self.past.picks.append(pick)
        return pick

    def choose_within(self, player: Player, name: str, ranges: Any, about: object, secret: bool) -> dict[str, float]:
        self.admit(player._game, name, True)
        checked = checked_ranges(name, ranges)
        point: dict[str, float] = checked_point(
            name, checked, self.bots[player.seat].choose_within(player, name, checked, about)
        )
        self.remember([point.copy()])
        return point

    def choose_together(self, players: list[Player], name: str, offer: Any, about: object, secret: bool) -> list[Any]:
        """The option that each takes. The rules do not run between the answers, so no bot can see another's."""
        picks: list[int] = []
        chosen: list[Any] = []
        for player in players:
            options = options_for(player, offer)
            self.admit(player._game, name, len(options) > 0)
            picks.append(self.bots[player.seat].choose(player, name, options, about))
            chosen.append(options[picks[-1]])
        self.remember(picks)
        return chosen

    def remember(self, picks: list[Any]) -> None:
        if self.past is not None:
            self.past.picks += picks

    def begin_round(self, game: Game[Any]) -> None:
        pass

    def announce(self, game: Game[Any], words: tuple[object, ...], to: Player | None) -> None:
        pass

    def log(self, game: Game[Any], words: tuple[object, ...], category: str) -> None:
        pass

    def admit(self, game: Game[Any], name: str, has_options: bool) -> None:
        """Count a decision, or refuse it. `choose` spells this out, to save a call on the busiest path."""
        game._decisions += 1
        if game._decisions > self.max_decisions or not has_options:
            self._refuse(game, name)

    def _refuse(self, game: Game[Any], name: str) -> None:
        if game._decisions > self.max_decisions:
            raise EndlessGameError(
                f"The game was not over after {self.max_decisions:,} decisions, the last called {name!r}. "
                "Look at the loop around it, or raise max_decisions in the game's class."
            )
        raise RulesError(f"The decision {name!r} has no options. Offer one such as 'pass', or skip the decision.")
