"""The child process that runs one edition of a Playbench game. `process/child.py` describes its messages."""

import contextlib
import gc
import hashlib
import math
import os
import sys
import time
import zlib
from collections import OrderedDict
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json

from playbench.cache import locked
from playbench.core.decisions import Announcement, Event, Move
from playbench.core.errors import IllegalChoiceError, InputError, PlaybenchError, ReplayError
from playbench.core.factory import GameFactory
from playbench.core.game import Game, score_lead
from playbench.core.internals import parts_of, seated, unseen_cards
from playbench.core.match import MatchState
from playbench.core.record import identifier
from playbench.core.replay import LinkedList
from playbench.core.serialize import SPECTATOR, label, to_plain
from playbench.core.view import draw_for_all, positions
from playbench.loader.card_art import card_faces
from playbench.loader.failures import failure_of
from playbench.loader.parameters import resolve_parameters
from playbench.process.child import Payload, json_codec, serve
from playbench.tables.engines.python_archive import load_book, load_game
from playbench.tables.engines.python_bots import BotMaker, WantedBot, learn_bot, read_learned_bot
from playbench.tables.engines.python_coach import advice_for
from playbench.tables.engines.python_probe import Pick, look_ahead, luck_of, tells_the_mover
from playbench.tables.engines.python_review import judge_move
from playbench.workers.loop import Outcomes
from playbench.workers.tally import tabulate

_MOVES_TO_WARM_UP = 3

Reply = dict[str, Any] | tuple[dict[str, Any], bytes]

_MAX_CACHED_TABLES = 4000
_MAX_CACHED_FACTORIES = 50
_MAX_BYTES = 4 << 30
_NICENESS, _LEARNERS_NICENESS = 10, 19


class _IllegalMoveError(PlaybenchError):
    """A person's choice is not on offer. The message speaks only of their own options."""


class LiveMatch(MatchState):
    """A match for a live table: each move gives a new one, which keeps no history of the rounds before."""

    def __init__(self, maker: BotMaker, seed: int) -> None:
        super().__init__(maker.factory, seed, 0, maker.make)
        self.maker = maker
        self.step = 0
        self.mark = "dealt"
        """A hash of the moves so far, which is the same in every process."""
        self.move: dict[str, Any] | None = None
        self.news: list[Event] = list(self.history)
        """What happened in this step."""

    def pick_of(self, seat: int, choice: object) -> Pick:
        try:
            return self.decision_of(seat)._pick(choice)
        except IllegalChoiceError as error:
            raise _IllegalMoveError(str(error)) from None

    def after(self, seat: int, pick: Pick) -> "LiveMatch":
        """Return the match after a move. This one stays as it is, since the move may never be stored."""
        decision = self.decision_of(seat)
        later = self.copy(self.advisers)
        later.feed(seat, pick)
        later.news = later.history.last(len(later.history) - len(self.history))
        later.round_start = replace(later.round_start, history=LinkedList(skipped=len(later.round_start.history)))
        choice, words = (
            (decision.options[pick], decision.labels[pick]) if isinstance(pick, int) else (pick, label(pick))
        )
        later.move = {"decision": decision.name, "pick": pick, "choice": choice, "label": words}
        later.move |= {"ranges": decision.ranges} if decision.ranges else {}
        later.step += 1
        later.mark = self.mark_after(seat, pick)
        return later

    def mark_after(self, seat: int, pick: Pick) -> str:
        return hashlib.blake2b(to_json([self.mark, seat, pick]), digest_size=8).hexdigest()

    def after_stored(self, seat: int, move: dict[str, Any]) -> "LiveMatch":
        later = self.after(seat, move["pick"])
        if from_json(to_json(later.move, inf_nan_mode="null")) != move:
            raise ReplayError(f"Step {later.step} was {move}, but replayed, it is {later.move}.")
        return later

    def warm_up(self) -> None:
        match = self
        for _ in range(_MOVES_TO_WARM_UP):
            for decision in match.open_decisions()[:1]:
                match = match.after(decision.seat, match.consult(decision.seat, WantedBot("random"))[0])


# Reporting a step


def report(match: LiveMatch) -> tuple[dict[str, Any], bytes]:
    """Return the fields of a `StepResult`, and the state.

    The state is compressed lines of JSON: a spectator's view, and then for each seat how its own differs.
    """
    factory, game = match.factory, match.game
    ending = _ending(match) if match.is_over else {"move": match.move}
    frames = _frames(factory, game)
    decisions = {decision.seat: decision for decision in match.open_decisions()}
    for seat, decision in decisions.items():
        unused = ("seat", "options", "labels") if decision.ranges else ("seat", "ranges")
        frames[1 + seat]["decision"] = {name: value for name, value in vars(decision).items() if name not in unused}
    if match.step == 0:
        frames[0]["boards"] = factory.boards()  # they never change, so they are kept once
        frames[0] |= {"faces": faces} if (faces := card_faces(factory, game)) else {}
    lines = [to_json(frame, inf_nan_mode="null") for frame in frames]
    fingerprint = zlib.crc32(b"".join([to_json([frames[0] | {"round": 0}, match.move]), *lines[1:]]))
    return {
        "mark": match.mark,
        "waiting": list(decisions),
        "reacting": [seat for seat, decision in decisions.items() if decision.kind == "reaction"],
        "automatic": [seat for seat, decision in decisions.items() if decision._is_automatic],
        "in_series": [seat for seat, decision in decisions.items() if decision.picked],
        "is_over": match.is_over,
        "round": game.round,
        "scores": [float(player.score) for player in seated(game)],
        "log": [_entry(event) for event in match.news],
        "position": f"{fingerprint:x}",
    } | ending, zlib.compress(b"\n".join(lines), 1)


def _frames(factory: GameFactory, game: Game[Any]) -> list[dict[str, Any]]:
    public, *seen = positions(factory, game, [SPECTATOR, *range(factory.players)])
    public = draw_for_all(game, public, seen)
    return [public, *({name: value for name, value in own.items() if value != public[name]} for own in seen)]


def _entry(event: Event) -> dict[str, Any]:
    to = event.to if isinstance(event, Announcement) else event.decision.seat if event.is_private else None
    return {"publicly": event.seen_from(SPECTATOR)} | (
        {} if to is None else {"to": to, "privately": event.seen_from(to)}
    )


def _hidden_state(game: Game[Any], seat: int) -> list[int]:
    """Return numbers that change when anything random happens, or when a card is shown to a seat or to all."""
    return luck_of(game) + [len(unseen_cards(parts_of(game), viewer)) for viewer in (seat, SPECTATOR)]


def _ending(match: LiveMatch) -> dict[str, Any]:
    """Return the fields of a finished game. The last move carries a playtest's figures of it, for exports."""
    game, outcomes = match.game, Outcomes()
    outcomes.add(0, game)
    rows, winners = tabulate(outcomes, match.factory), match.winners
    figures = {
        "winners": rows.winners[0],
        "sides": rows.sides[0],
        "stats": [[name, seat, column[0]] for (name, seat), column in rows.columns.items()],
    }
    return {
        "move": (match.move or {}) | {"figures": figures},
        "winners": winners,
        "ranks": _ranks(game, winners),
        "ending": outcomes.endings[0],
    }


def _ranks(game: Game[Any], winners: list[int]) -> list[int]:
    """Rank the seats. The winners share first place, and the rest follow by score, unless all have lost together."""
    players, is_joint = seated(game), game.is_won() is not None
    merits = [
        math.inf if seat in winners else 0 if is_joint else score_lead(players, seat, game.lowest_wins)
        for seat in range(len(players))
    ]
    return [1 + sum(other > own for other in merits) for own in merits]


# Requests


class _UnknownStateError(Exception):
    def __init__(self, knows_step: int) -> None:
        self.knows_step = knows_step


class _EditionHandler:
    """Answers the server. Each public method handles the requests of that name."""

    def __init__(self) -> None:
        self._makers: OrderedDict[bytes, BotMaker] = OrderedDict()
        self._tables: OrderedDict[str, tuple[LiveMatch, LiveMatch | None]] = OrderedDict()
        """For each table, a match that is known to be stored, and the one after it that was last proposed."""

    def installed(self) -> Reply:
        from playbench.loader.find_game import installed_games

        return {"games": sorted(installed_games())}

    def pack(self, game: str) -> Reply:
        from playbench.tables.engines.python_archive import pack_game

        edition, archive = pack_game(game)
        return edition.model_dump(), archive

    def load(self, game: str, entry: dict[str, Any], is_low_priority: bool = False) -> Reply:
        """Load the edition. A process with low priority gives way to those that players are waiting for."""
        folder = Path.cwd()
        self._game_class, self._book = load_game(folder, entry)
        if "numba" in sys.modules:  # its kernels compile at their first call, which must not count as a slow move
            with contextlib.suppress(Exception), locked(f"edition-{folder.name}"):  # one process compiles for all
                self._new_match(entry["usual_seats"], {}, 0).warm_up()
        if sys.platform != "win32":
            import resource

            with contextlib.suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_DATA, (_MAX_BYTES, _MAX_BYTES))
            os.nice(_NICENESS * is_low_priority)
        gc.freeze()
        return {}

    def rehearse(self, seats: int) -> Reply:
        """Have a level make a move, so that numba compiles what that needs."""
        match = self._new_match(seats, {}, 0)
        for decision in match.open_decisions()[:1]:
            match.consult(decision.seat, WantedBot("easy"))
        return {}

    def compile_kernel(self, file: str) -> Reply:
        return {"address": read_learned_bot(file).memory.address}

    def learn(self, entry: dict[str, Any], players: int, minutes: float) -> Reply:
        if sys.platform != "win32":
            os.nice(_LEARNERS_NICENESS)
        bot, was_cached = learn_bot(Path.cwd(), entry, load_book(Path.cwd()), players, minutes)
        return {"was_cached": was_cached}, bot

    def validate(self, seats: int, params: dict[str, Any], bots: list[str], files: list[str]) -> Reply:
        maker = self._maker_for(seats, params)
        factory = maker.factory
        secret = set(map(identifier, factory.secret_parameters))
        return {
            "bots": [maker.describe(WantedBot(bot, tuple(files))) for bot in bots],
            "has_secret_params": any(identifier(name) in secret for name in params),
            "params": {
                name: to_plain(value) for name, value in factory.parameters.items() if identifier(name) not in secret
            },
        }

    def begin(self, table: str, seats: int, params: dict[str, Any], seed: int) -> Reply:
        match = self._new_match(seats, params, seed)
        reply = report(match)
        self._keep(table, match, None)
        return reply

    def replay(self, table: str, seats: int, params: dict[str, Any], seed: int, after: int, moves: list[Any]) -> Reply:
        match, proposed = self._tables[table] if after else (self._new_match(seats, params, seed), None)
        for seat, move in moves:
            if proposed and proposed.mark == match.mark_after(seat, move["pick"]):
                match = proposed  # to make its move again would replay the round
            else:
                match = match.after_stored(seat, move)
        self._keep(table, match, None)
        return {}

    def move(
        self, table: str, step: int, mark: str, seat: int, choice: Any = None, pick: Any = None, is_shared: bool = False
    ) -> Reply:
        """Make a person's `choice` or a bot's `pick`. At a table that people share, say if it revealed anything."""
        match = self._match(table, step, mark)
        decision, hidden = match.decision_of(seat), is_shared and _hidden_state(match.game, seat)
        proposed = match.after(seat, match.pick_of(seat, choice) if pick is None else pick)
        reply = report(proposed)
        reply[0]["was_a_choice"] = bool(decision.ranges) or any(one != decision.options[0] for one in decision.options)
        if is_shared and decision.kind != "reaction" and not reply[0]["reacting"]:
            is_joint = any(isinstance(event, Move) and event.decision.seat != seat for event in proposed.news)
            reply[0]["has_revealed"] = is_joint or hidden != _hidden_state(proposed.game, seat)
        self._keep(table, match, proposed)
        if proposed.is_over:
            del self._tables[table]
        return reply

    def resume(self, table: str, step: int, mark: None) -> Reply:
        return report(self._match(table, step, mark))

    def tells(self, table: str, step: int, mark: None, seat: int, pick: Pick) -> Reply:
        """Say whether a move told its mover anything. One that only waits for others' choices has not."""
        match = self._match(table, step, mark)
        has_run_rules = len(match.open_decisions()) == 1
        return {"tells": has_run_rules and look_ahead(match, seat, partial(tells_the_mover, pick=pick))}

    def consult(self, table: str, step: int, mark: str, seat: int, bot: str, files: list[str]) -> Reply:
        match, began = self._match(table, step, mark), time.process_time()
        pick, _ = match.consult(seat, WantedBot(bot, tuple(files)), salt=step)
        return {"pick": pick, "seconds": time.process_time() - began}

    def advise(self, table: str, step: int, mark: str, seat: int, bot: str, files: list[str]) -> Reply:
        match, wanted = self._match(table, step, mark), WantedBot(bot, tuple(files))
        pick, said = match.consult(seat, wanted, salt=step)
        return advice_for(match, seat, match.advisers[seat, wanted], pick, said, match.maker.policy(files))

    def judge(self, table: str, step: int, mark: None, seat: int, pick: int, bot: str, files: list[str]) -> Reply:
        match = self._match(table, step, mark)
        return {"judgement": judge_move(match, seat, pick, WantedBot(bot, tuple(files)), match.maker.policy(files))}

    def recording(
        self, table: str, seats: int, params: dict[str, Any], seed: int, moves: list[Any], seat: int
    ) -> Reply:
        from playbench.learning.trees import recording_of

        return {"rows": recording_of(self._maker_for(seats, params).factory, seed, moves, seat)}

    def _match(self, table: str, step: int, mark: str | None) -> LiveMatch:
        """Return a table's match after so many moves. Without a mark, only one line of play may go by that name."""
        stored, proposed = self._tables.get(table, (None, None))
        if proposed is not None and proposed.mark == mark:
            self._keep(table, proposed, None)
            return proposed
        if stored is None or (stored.step != step if mark is None else stored.mark != mark):
            raise _UnknownStateError(stored.step if stored and stored.step < step else 0)
        return stored

    def _keep(self, table: str, stored: LiveMatch, proposed: LiveMatch | None) -> None:
        self._tables[table] = stored, proposed
        self._tables.move_to_end(table)
        if len(self._tables) > _MAX_CACHED_TABLES:
            self._tables.popitem(last=False)

    def _new_match(self, seats: int, params: dict[str, Any], seed: int) -> LiveMatch:
        return LiveMatch(self._maker_for(seats, params), seed)

    def _maker_for(self, seats: int, params: dict[str, Any]) -> BotMaker:
        if (key := to_json([seats, params])) not in self._makers:
            try:
                parameters = resolve_parameters(self._game_class, self._book, params)
            except InputError as error:
                raise InputError(str(error).replace("--set ", "params.")) from None
            self._makers[key] = BotMaker(GameFactory(self._game_class, seats, parameters, self._book))
            if len(self._makers) > _MAX_CACHED_FACTORIES:
                self._makers.popitem(last=False)
        return self._makers[key]


def main() -> None:
    codec = json_codec(partial(to_json, inf_nan_mode="null"))
    serve(codec, partial(_answer, _EditionHandler()), _describe_error)


def _answer(handler: _EditionHandler, request: dict[str, Any]) -> Payload:
    arguments = {name: value for name, value in request.items() if name != "do"}
    try:
        reply = getattr(handler, request["do"])(**arguments)
    except _UnknownStateError as unknown:
        reply = {"knows_step": unknown.knows_step}
    return reply if isinstance(reply, tuple) else (reply, b"")


def _describe_error(request: dict[str, Any], error: BaseException) -> dict[str, str]:
    """Describe an error. Players learn only its kind and place, since its words may give away a card."""
    task, failure = request["do"], failure_of(error)
    message = failure.message.encode(errors="replace").decode()
    details = f"{failure.place}: {message}" if failure.place else message
    if isinstance(error, _IllegalMoveError) or (isinstance(error, InputError) and task in ("validate", "pack")):
        return {"refused": details if task == "pack" else message}
    place = f" in {Path(failure.file).name}, line {failure.line}" if failure.file else ""
    traceback = "" if isinstance(error, PlaybenchError) or not failure.traceback else f"\n{failure.traceback}"
    return {"failed": f"The game's code failed ({type(error).__name__}{place}).", "details": details + traceback}
