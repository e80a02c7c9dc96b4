"""Write a game's rules once, and bots play it.

The names exported here are the whole public interface. Each is imported when first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from playbench.balance.compare import compare as compare
    from playbench.balance.findings import Report as Report
    from playbench.balance.report import report as report
    from playbench.balance.report import tournament as tournament
    from playbench.balance.tuning.search import tune as tune
    from playbench.bots.factory import bot as bot
    from playbench.bots.phase_space.bot import PhaseSpace as PhaseSpace
    from playbench.bots.trees import Tree as Tree
    from playbench.checks.suite import check as check
    from playbench.core.chance import Chance as Chance
    from playbench.core.decisions import Decision as Decision
    from playbench.core.decisions import Suggestion as Suggestion
    from playbench.core.declarations import Section as Section
    from playbench.core.declarations import param as param
    from playbench.core.declarations import tracked as tracked
    from playbench.core.errors import EndlessGameError as EndlessGameError
    from playbench.core.errors import IllegalChoiceError as IllegalChoiceError
    from playbench.core.errors import InputError as InputError
    from playbench.core.errors import PlaybenchError as PlaybenchError
    from playbench.core.errors import RulesError as RulesError
    from playbench.core.errors import nearest as nearest
    from playbench.core.game import Game as Game
    from playbench.core.match import Match as Match
    from playbench.core.picture import Picture as Picture
    from playbench.core.player import Player as Player
    from playbench.core.record import Record as Record
    from playbench.jit import cached_jit as cached_jit
    from playbench.learning.selfplay.learn import learn as learn
    from playbench.parts.board import Board as Board
    from playbench.parts.deck import Deck as Deck
    from playbench.parts.dice import Dice as Dice
    from playbench.parts.hand import Hand as Hand
    from playbench.parts.market import Market as Market
    from playbench.parts.personal_deck import PersonalDeck as PersonalDeck
    from playbench.parts.playing_cards import PlayingCard as PlayingCard
    from playbench.parts.playing_cards import standard_deck as standard_deck
    from playbench.parts.rows import text_table as text_table
    from playbench.parts.secret import Secret as Secret
    from playbench.parts.supply import Supply as Supply
    from playbench.parts.track import Track as Track
    from playbench.playtest.result import Result as Result
    from playbench.playtest.run import run as run
    from playbench.playtest.start import start as start
    from playbench.sheets.csv_reader import split_csv as split_csv
    from playbench.sheets.decoding import read_text as read_text
    from playbench.sheets.workbook import Workbook as Workbook
else:  # hidden from type checkers, so that they still report a misspelt name
    _MODULES = {
        "Board": "parts.board",
        "Chance": "core.chance",
        "Decision": "core.decisions",
        "Deck": "parts.deck",
        "Dice": "parts.dice",
        "EndlessGameError": "core.errors",
        "Game": "core.game",
        "Hand": "parts.hand",
        "IllegalChoiceError": "core.errors",
        "InputError": "core.errors",
        "Market": "parts.market",
        "Match": "core.match",
        "PersonalDeck": "parts.personal_deck",
        "PhaseSpace": "bots.phase_space.bot",
        "Picture": "core.picture",
        "PlaybenchError": "core.errors",
        "Player": "core.player",
        "PlayingCard": "parts.playing_cards",
        "Record": "core.record",
        "Report": "balance.findings",
        "Result": "playtest.result",
        "RulesError": "core.errors",
        "Secret": "parts.secret",
        "Section": "core.declarations",
        "Suggestion": "core.decisions",
        "Supply": "parts.supply",
        "Track": "parts.track",
        "Tree": "bots.trees",
        "Workbook": "sheets.workbook",
        "bot": "bots.factory",
        "cached_jit": "jit",
        "check": "checks.suite",
        "compare": "balance.compare",
        "learn": "learning.selfplay.learn",
        "nearest": "core.errors",
        "param": "core.declarations",
        "read_text": "sheets.decoding",
        "report": "balance.report",
        "run": "playtest.run",
        "split_csv": "sheets.csv_reader",
        "standard_deck": "parts.playing_cards",
        "start": "playtest.start",
        "text_table": "parts.rows",
        "tournament": "balance.report",
        "tracked": "core.declarations",
        "tune": "balance.tuning.search",
    }
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'playbench' has no attribute {name!r}")
        return getattr(import_module(f"playbench.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
