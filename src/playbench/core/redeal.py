"""Hiding from a bot what its seat cannot see, by redealing it or by leaving it out of a copy."""

from typing import Any, Final

from playbench.core.chance import Chance, Word, branch_key
from playbench.core.declarations import TRACKER_PREFIX
from playbench.core.deduction.sampler import Deal, DealSampler, rearrange
from playbench.core.deduction.trial import Likelihood
from playbench.core.deduction.witness import Witness
from playbench.core.errors import CannotRedealError
from playbench.core.game import Game
from playbench.core.inference import mixes_hidden_from, rearrange_unseen, shuffle_unseen
from playbench.core.part import Part, Spot
from playbench.core.past import MAX_PICKS_RECALLED, PARAMETERS, Stretch, joined
from playbench.core.player import Player
from playbench.core.referee import MOVES_RECALLED, OpenMove, Referee
from playbench.core.serialize import attributes
from playbench.core.tracer import Tracer

_MAX_DEALS: Final = 10_000
"""How many deals one `Redealer` samples. Later ones come round again, with other luck."""


class Redealer:
    """Redeals copies of one position in keeping with all that a seat has seen, answers and announcements too.

    Where that can tell nothing, or the referee keeps no `RoundLog`, it does as `redeal` does.
    """

    def __init__(self, me: Player, key: Word, likelihood: Likelihood | None) -> None:
        """`me` is being asked a decision. With a `likelihood`, deals are weighed by the latest open moves of others."""
        self._seat = me.seat
        self._chance = Chance(branch_key(key, 1))
        self._deals: list[Deal] = []
        self._present: dict[int, list[int]] | None = None
        """The kinds of the unseen cards in each copy, before it is redealt."""
        self.sampler: DealSampler | None = None
        if me._game._factory.may_infer:
            self.sampler = _sampler_for(me, self._chance, likelihood)

    def prepare(self, number: int) -> None:
        """Sample the deals up to this one, if that has not been done."""
        while self.sampler is not None and len(self._deals) <= min(number, _MAX_DEALS - 1):
            self._deals.append(self.sampler.next_deal())

    def redeal(self, game: Game[Any], number: int, chance: Chance) -> None:
        """Give a copy of the position a deal that was prepared, and reseed it from `chance`."""
        if self.sampler is not None and self._present is None:
            self._present = self.sampler.witness.kinds_in(game)
            if not self._deals[0].fits(self._present):  # an experiment has steered the true deal, but no replay
                self.sampler = None
        if self.sampler is not None and self._present is not None:
            self._lay_out(game, self._present, self._deals[number % _MAX_DEALS], chance)
        else:
            redeal(game, self._seat, chance)

    def _lay_out(self, game: Game[Any], present: dict[int, list[int]], deal: Deal, chance: Chance) -> None:
        seat = self._seat
        _redraw_values(game, seat, chance)
        mixes = mixes_hidden_from(game, seat)
        if deal.mixes is None:
            rearrange_unseen(game, seat, lambda: rearrange(game, seat, present, deal.kinds), self._chance)
            deal.mixes = [(mix.cards.copy(), mix.holds_for) for mix in mixes]
        else:
            rearrange(game, seat, present, deal.kinds)
            for at, mix in enumerate(mixes):
                mix.cards, mix.holds_for = deal.mixes[at][0].copy(), deal.mixes[at][1]
        _redraw_parameters(game, chance)
        if deal.faces:
            _set_values(game, seat, deal.faces)
        _finish(game, seat, chance)


def _sampler_for(me: Player, chance: Chance, likelihood: Likelihood | None) -> DealSampler | None:
    """Return a sampler that has found its first past, or None if there is nothing to infer.

    Where no past is found for the whole record, the older half of the rounds is forgotten, and so on.
    """
    game, log = me._game, me._game._referee.round_log
    stretches = [] if log is None else log.past.telling_stretches(log, game, me.seat, likelihood is not None)
    sampler = None
    while stretches and (sampler is None or not sampler.is_consistent):
        stretch = joined(stretches)
        witness = Witness(stretch, me.seat)
        if witness.watch():
            shorter = DealSampler(
                stretch, witness, chance, likelihood, _moves_before(stretch, game._referee.open_moves)
            )
            if shorter.begin():
                sampler = shorter
        stretches = stretches[(len(stretches) + 1) // 2 :]
    return sampler


def _moves_before(stretch: Stretch, moves: list[OpenMove] | None) -> list[OpenMove] | None:
    if moves is None:
        return None
    last_round = -1 if stretch.is_new else stretch.snapshot.round
    return [move for move in moves[-2 * MAX_PICKS_RECALLED :] if move[0] <= last_round][-MOVES_RECALLED:]


def redeal_for_bot(me: Player, key: Word) -> None:
    """Redeal the game of `me`, for its bot to be asked in, in keeping with all that its seat has seen.

    Most bots never look at what is hidden. So inference waits until one does, if it can be told when that is.
    """
    game = me._game
    if game._factory.secret_parameters or type(game).redeal is not Game.redeal:
        _redeal_once(me, key)
    else:
        redeal(game, me.seat, Chance(key))
        game._referee.tracer = _PeekWatcher(type(game), me.seat, key)


def _redeal_once(me: Player, key: Word) -> None:
    redealer = Redealer(me, key, None)
    redealer.prepare(0)
    redealer.redeal(me._game, 0, Chance(key))


class _PeekWatcher(Tracer):
    """Redeals a game with inference just before a bot first reads, or draws, something that its seat has not seen."""

    def __init__(self, game_class: type[Game[Any]], seat: int, key: Word) -> None:
        super().__init__(game_class, [])
        self._seat = seat
        self._key = key

    def read(self, part: Part) -> None:
        if part._hides_from(self._seat):
            part._game._referee.tracer = None
            _redeal_once(part._game._seated[self._seat], self._key)

    def draw(
        self, cards: list[Any], position: int, source: Spot, target: Spot | None, seen: int, seen_after: int
    ) -> int:
        self.read(source[0])
        return position


def redeal(game: Game[Any], seat: int, chance: Chance) -> None:
    """Change `game` into any game whose parts look the same from `seat`, and reseed it. This is determinization.

    Cards are sorted before they are dealt. So under one `chance`, games that look the same *become* the
    same, which is how to test that nothing a seat cannot see is left to cheat with. Only the cards that the seat knows
    stay where they lie in a hand, which a view may not show.
    """
    if game._parts:
        _redraw_values(game, seat, chance)
        shuffle_unseen(game, seat, chance)
    _redraw_parameters(game, chance)
    _finish(game, seat, chance)


def _redraw_values(game: Game[Any], seat: int, chance: Chance) -> None:
    for part in game._parts:
        part._resample(seat, chance)
        part._chance._restart(chance._word())


def _set_values(game: Game[Any], seat: int, faces: dict[tuple[int, int], int]) -> None:
    """Give the hidden dice, the secrets and the secret parameters the values of a deal."""
    for part in game._parts:
        for position, among in part._unseen_values(seat):
            if (part._number, position) in faces:
                part._set_value(position, among[faces[part._number, position]])
    for position, (name, among) in enumerate(game._factory.secret_parameters.items()):
        setattr(game, name, among[faces[PARAMETERS, position]])


def _redraw_parameters(game: Game[Any], chance: Chance) -> None:
    for name, among in game._factory.secret_parameters.items():
        if among is not None:
            setattr(game, name, chance.pick(among))
        elif game.hides_from_bots and type(game).redeal is not Game.redeal:
            _clear_parameter(game, name)  # the game's own hook guesses at what it stood for
        else:
            raise CannotRedealError(f"The secret parameter {name!r} cannot be guessed at. Give it among=[...].")


def _finish(game: Game[Any], seat: int, chance: Chance) -> None:
    if game._chosen_deal is not None:
        game._chosen_deal = None
    game.chance._restart(chance._word())
    game.redeal(seat)


def masked_copy(me: Player) -> Player:
    """Return `me` in a shallow copy of the game that has only the public attributes, for `hides_from_bots`."""
    game = me._game
    duplicate = _public_part(game)
    for name in game._factory.secret_parameters:
        _clear_parameter(duplicate, name)
    duplicate._seated = [_public_part(player) for player in game._seated]
    duplicate.players = [duplicate._seated[player.seat] for player in game.players]
    duplicate.chance, duplicate._referee = Chance(0), Referee(type(game), [])
    for player in duplicate._seated:
        player._game = duplicate
    masked_me: Player = duplicate._seated[me.seat]
    return masked_me


def _clear_parameter(game: Any, parameter: str) -> None:
    """Replace a secret parameter with an empty value of the same type."""
    setattr(game, parameter, type(getattr(game, parameter))())


def _public_part(holder: object) -> Any:
    duplicate = type(holder)()
    for name, value in attributes(holder).items():
        if name.removeprefix(TRACKER_PREFIX)[0] != "_":
            setattr(duplicate, name, value)
    return duplicate
