"""`start`: a game whose decisions the caller answers."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from playbench.core.arranging import Arrange, ChosenDeal
from playbench.core.errors import IllegalChoiceError, InputError, nearest
from playbench.core.game import Game
from playbench.core.internals import chosen_deal_of, holder_of, parts_of, seated, unseen_cards
from playbench.core.match import Match, MatchState
from playbench.core.referee import Bot
from playbench.core.serialize import SPECTATOR, label
from playbench.loader.find_game import GameArgument
from playbench.loader.job import Data, make_job, require_whole
from playbench.parts.deck import Deck

_TABLE = "table"


def start(
    game: GameArgument,
    *,
    players: int | None = None,
    seed: int = 1,
    index: int = 0,
    params: Mapping[str, Any] | None = None,
    data: Data = None,
    deal: Mapping[Any, Sequence[Any]] | None = None,
    arrange: Arrange | None = None,
    answers: Iterable[Sequence[Any]] = (),
) -> Match:
    """Begin a game whose decisions you answer yourself, and return its `Match`.

    It has the luck of game `index` of a run with this `seed`, so pass a new seed for a new deal. `players`, `params`
    and `data` are as for `run`.

    `deal` names the first cards that each seat gets from a `Deck`, in order, as in `{0: ["king"], "table": ["jack"]}`.
    A card is given as itself or by its name. Those under "table" are the first that the game's decks turn over, or deal
    to the game's own hands. The rest is left to luck. Each seat sees only what it would have seen had the cards come by
    luck, and bots do not know what is still to come. A card that the rules put in a fixed place, as in an unshuffled
    deck, stays there. A card that no deck has by the first decision is an `InputError`.

    `arrange(game)` is called after `setup` and before the first round. It may change scores, pieces, `game.round` or
    the turn order, but cannot ask decisions. A card that it adds to a hand is seen by all. To set an attribute that the
    game does not have is an `InputError`.

    With the `answers` of an earlier match, the game goes on from there. Give all the other arguments as they were. Its
    bots start afresh, so they may play on differently.
    """
    require_whole("index", index)
    job = make_job(game, players=players, bots="random", seed=seed, params=params, data=data)
    if arrange is not None and not callable(arrange):
        raise InputError(f"arrange must be a function that is given the game and changes it, not {arrange!r}.")
    chosen_deal = None if deal is None else _read_deal(deal, job.players)
    factory = job.factory()

    def make_adviser(bot: Any) -> Bot:
        from playbench.checks.automatic import require_fair_advice

        spec = job.bot_spec(bot)
        require_fair_advice(job, factory, [spec])
        return spec.make()

    state = MatchState(factory, seed, index, make_adviser, chosen_deal, arrange)
    is_deal_checked = _check_deal(state.game)
    for number, answer in enumerate(answers):
        if not isinstance(answer, list | tuple) or len(answer) != 2:
            raise InputError(f"answers[{number}] must be a seat and a choice, as in match.answers, not {answer!r}.")
        try:
            state.answer(*answer)
        except IllegalChoiceError as error:
            raise InputError(
                f"answers[{number}] does not fit. {error} Are the rules, seed, players, params and deal as they were?"
            ) from None
        is_deal_checked = is_deal_checked or _check_deal(state.game)
    if not is_deal_checked:
        raise InputError(
            "deal needs a Deck, and the game has made none. If it makes one later, give answers up to there."
        )
    return Match(state)


def _read_deal(deal: object, players: int) -> ChosenDeal:
    if not isinstance(deal, Mapping):
        raise InputError(f'deal must list cards by seat, as in {{0: ["king"], 1: ["jack"]}}, not {deal!r}.')
    takers = {str(seat): seat for seat in range(players)} | {_TABLE: None}  # JSON has made its keys into text
    owed: list[tuple[int | None, str]] = []
    for taker, cards in deal.items():
        if str(taker) not in takers:
            raise InputError(f"deal has cards for {taker!r}, but takes the seats 0 to {players - 1}, and {_TABLE!r}.")
        if not isinstance(cards, list | tuple | range):
            raise InputError(f"deal[{taker!r}] must be a list of cards, such as [{cards!r}].")
        owed += [(takers[str(taker)], label(card)) for card in cards]
    return ChosenDeal(owed)


def _check_deal(game: Game[Any]) -> bool:
    """Refuse a deal whose remaining cards are not in the decks. Return False if there is no deck yet to look in."""
    chosen_deal = chosen_deal_of(game)
    if chosen_deal is None or not chosen_deal.owed:
        return True
    decks = [part for part in parts_of(game) if isinstance(part, Deck)]
    taken: Counter[tuple[int, str]] = Counter()
    for seat, wanted in chosen_deal.owed if decks else ():
        holders = [game, *(seated(game) if seat is None else [seated(game)[seat]])]
        for number, deck in enumerate(decks):
            copies = deck.count(lambda card, wanted=wanted: label(card) == wanted)
            if holder_of(deck) in holders and copies > taken[number, wanted]:
                taken[number, wanted] += 1
                break
        else:
            raise InputError(_missing_card(game, seat, wanted))
    return bool(decks)


def _missing_card(game: Game[Any], seat: int | None, wanted: str) -> str:
    known = sorted({label(card) for card in unseen_cards(parts_of(game), SPECTATOR)})
    advice = "Is it named too often, or dealt already?" if wanted in known else nearest(wanted, known)
    taker = "the table" if seat is None else f"seat {seat}"
    return f"deal gives {wanted!r} to {taker}, but no deck has one left. {advice}"
