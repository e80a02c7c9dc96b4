"""A coach's advice: the best few options, and a reason that is found by trying them in redealt copies of the game."""

import math
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, Final, NamedTuple

from playbench.bots.basic import UniformBot, WeightedBot
from playbench.bots.explain import delegates, explanation_of
from playbench.bots.search.greedy import GreedyBot
from playbench.bots.search.policy import Policy
from playbench.bots.search.rewards import format_score
from playbench.core.decisions import Decision, Suggestion
from playbench.core.match import MatchState
from playbench.core.player import Player
from playbench.core.referee import Bot
from playbench.core.serialize import label
from playbench.tables.engines.python_probe import Outcome, Pick, Position, Probe, look_ahead

_OPTIONS_SHOWN: Final = 3
_MIN_GAMES_SHOWN: Final = 5
_CLEAR_LEAD, _CLEAR_EFFECT = 2.0, 3.0
"""Standard errors."""
_CLOSE_CHANCE: Final = 0.1
_MIN_DEALS, _MAX_DEALS = 24, 400
_USUAL_SECONDS, _MAX_SECONDS = 0.06, 3.0
_MAX_REPLIES: Final = 12
_MAX_CLAUSES: Final = 2
_ON_AVERAGE: Final = " on average"
_WINS: Final = "It wins the game."
_NO_REASON: Final = "This is what the bot would play. Its effect does not show within a turn."
_UNTOLD: Final = frozenset({"seat", "name", "team", "part"})
_UNNAMED: Final = frozenset({"cards", "count", "size", "value", "values"})
"""Keys within a part that go by the part's name."""
_OWN, _RIVAL = "your ", "Seat "
"""How the names of a seat's own amounts begin, and those of its rivals'."""
_COUNT: Final = " count"
"""What follows a key of a dict of numbers. Such a dict may leave out what it has none of."""


def advice_for(match: MatchState, seat: int, bot: Bot, pick: Pick, said: Suggestion, policy: Policy) -> dict[str, Any]:
    """Return the fields of an `Advice`, for the answer that a bot has just given."""
    decision = match.decision_of(seat)
    advice = {
        "choice": said.choice,
        "label": decision.labels[pick] if isinstance(pick, int) else label(pick),
        "confidence": None if said.confidence is None else min(1.0, max(0.0, said.confidence)),
        "reason": str(said.reason),
    }
    *_, decider = delegates(bot)
    is_random = type(decider) in (UniformBot, WeightedBot)
    if len(decision.options) == 1 or is_random or (isinstance(decider, Suggestion) and decider.reason):
        return advice
    tried = searched_options(bot) if decision.options else []
    # A strategy has only its docstring to say, and `greedy` only a number that means nothing to a player.
    own_words = str(said.reason) if isinstance(decider, Bot) and not isinstance(decider, GreedyBot) else ""
    ranked = [one["pick"] for one in tried[1:]] or range(len(decision.options))
    rivals = [other for other in ranked if decision.options[other] != said.choice]
    found = ""
    with suppress(Exception):  # rules that fail in an imagined game must not cost the advice
        for rival in dict.fromkeys([rivals[0], rivals[-1]] if rivals else [None]):  # the runner-up may be much alike
            explain = partial(_reason, decision=decision, pick=pick, rival=rival, policy=policy)
            found = found or look_ahead(match, seat, explain)
    shown = [one for one in tried[:_OPTIONS_SHOWN] if one["visits"] >= _MIN_GAMES_SHOWN or one["proven"] is not None]
    shown = [one for one in shown if one["result"] is not None and shown[0] is tried[0]]
    if found == _WINS:
        sentences = [found]
    elif caveat := _why_not_the_highest(decision, shown):
        sentences = [caveat, found]
    elif found and tried and said.confidence is None:
        sentences = [found, "It is a close call." * any(map(_is_close, tried[1:_OPTIONS_SHOWN]))]
    else:
        sentences = [found, own_words]
    return advice | {
        "reason": " ".join(sentences).strip() or _NO_REASON,
        "options": [_option(decision, one) for one in shown],
    }


def searched_options(bot: Bot) -> list[dict[str, Any]]:
    """Return what a bot's last search found of each option that it tried, the best first; nothing if it made none."""
    explanation = explanation_of(bot)
    return explanation["options"] if explanation and explanation["kind"] == "search" else []


def _is_close(tried: dict[str, Any]) -> bool:
    return bool(tried["errors_behind"] < _CLEAR_LEAD and ("score" in tried or tried["loss"] < _CLOSE_CHANCE))


def _why_not_the_highest(decision: Decision, shown: list[dict[str, Any]]) -> str:
    """Return why the first option is suggested although another shows a better figure, if one does."""
    if not (ahead := [one for one in shown[1:] if one["loss"] < 0]):
        return ""
    best = min(ahead, key=lambda one: one["loss"])
    pick, other = (_quoted(decision.labels[one["pick"]]) for one in (shown[0], best))
    if "score" in best or -best["loss"] < _CLOSE_CHANCE:
        return f"{pick} and {other} are too close to tell apart: the gap may be luck."
    return f"The figure for {other} is too rough to go by."


def _option(decision: Decision, tried: dict[str, Any]) -> dict[str, Any]:
    figure = {"score": tried["result"]} if "score" in tried else {"chance": min(1.0, max(0.0, tried["result"]))}
    return {"label": decision.labels[tried["pick"]]} | figure


def _reason(me: Player, decision: Decision, pick: Pick, rival: int | None, policy: Policy) -> str:
    """Return what sets a pick apart from a rival option: a win, a threat, or what becomes of the numbers in view."""
    probe, other = Probe(me, policy), "" if rival is None else _quoted(decision.labels[rival])
    first = probe.try_line([pick])
    if first.is_certain and (tactic := _tactic(probe, first, pick, rival, other)):
        return tactic
    ours, theirs, began = list[Outcome](), list[Outcome](), time.thread_time()
    for deal in range(_MAX_DEALS):
        ours.append(probe.try_line([pick], deal, plays_on=True))
        theirs += [] if rival is None else [probe.try_line([rival], deal, plays_on=True)]
        if time.thread_time() - began > (_USUAL_SECONDS if len(ours) >= _MIN_DEALS else _MAX_SECONDS):
            break
    if len(ours) < _MIN_DEALS:
        return ""
    sentences = _odds(ours, me.seat)
    spread = range(len(decision.options))[:: -math.ceil(len(decision.options) / _MAX_REPLIES) or 1]
    upkeep = _upkeep([ours[0], *theirs[:1], *(probe.try_line([option]) for option in spread)], me.seat)
    effects = _at_once(ours, theirs, me.seat, other, upkeep) or _by_next_decision(ours, theirs, me.seat, other)
    return " ".join([*effects[:1], *sentences, *effects[1:]])


def _quoted(option: str) -> str:
    """Return an option's label as a sentence has it.

    >>> _quoted("(buy, Gold)"), _quoted("(2, 3)")
    ('“Buy Gold”', '“(2, 3)”')
    """
    if option.startswith("(") and option[1:2].isalpha():
        option = option.replace("(", "").replace(")", "").replace(", ", " ", 1)
    return f"“{option[0].upper() + option[1:] if option[:2].isalpha() else option}”"


# Wins and threats, where nothing is hidden or random


def _tactic(probe: Probe, outcome: Outcome, pick: Pick, rival: int | None, other: str) -> str:
    if outcome.shares:
        return _WINS if outcome.shares[probe.seat] == 1 else ""
    if outcome.next_seat == probe.seat or _winning_moves(probe, [pick]):
        return ""
    if rival is not None and (after := probe.try_line([rival])).next_seat != probe.seat:
        for reply in _winning_moves(probe, [rival]):
            return f"It stops a win: after {other}, Seat {after.next_seat} would win with {_quoted(reply)}."
    replies = range(len(outcome.next_options) if len(outcome.next_options) <= _MAX_REPLIES else 0)
    wins = Counter(move for reply in replies for move in set(_winning_moves(probe, [pick, reply], probe.seat)))
    threats = [_quoted(move) for move, count in wins.items() if 2 * count > len(replies)]
    return f"It threatens to win with {' or '.join(threats[:2])}." if threats else ""


def _winning_moves(probe: Probe, line: list[Pick], seat: int | None = None) -> list[str]:
    """Return the options with which whoever decides after a line wins at once: `seat`, or by default a rival."""
    here = probe.try_line(line)
    mover = here.next_seat
    if not here.is_certain or mover is None or seat not in (None, mover) or len(here.next_options) > _MAX_REPLIES:
        return []
    endings = [probe.try_line([*line, move]) for move in range(len(here.next_options))]
    return [
        move
        for move, ending in zip(here.next_options, endings, strict=True)
        if ending.is_certain
        and ending.shares
        and ending.shares[mover] == 1
        and (mover == seat or not ending.shares[probe.seat])
    ]


def _odds(outcomes: list[Outcome], seat: int) -> list[str]:
    """Return what is left to luck: whether the move wins at once, and whether it keeps the turn."""
    wins = statistics.fmean(bool(one.shares) and one.shares[seat] == 1 for one in outcomes)
    passes = statistics.fmean(one.next_seat not in (seat, None) for one in outcomes)
    sentences = [f"It won the game at once in {wins:.0%} of {len(outcomes)} tries."] * (wins > 0)
    if 0.05 < passes < 0.95 and any(one.next_seat == seat for one in outcomes):
        sentences.append(f"About {5 * round(20 * passes)}% of the time, your turn then ends.")
    return sentences


# The numbers in view


class _Amount(NamedTuple):
    """A number that a seat sees, or a list by its length and its items."""

    number: float
    items: Counter[str] | None = None


def _amounts(position: Position, seat: int) -> dict[str, _Amount]:
    """Return what a seat sees that can rise or fall, by what a sentence calls it. What matters most comes first."""
    untold, players = _UNTOLD | set(position.get("bookkeeping", ())), position["players"]
    own = {"score": players[seat]["score"]} | players[seat]
    found = {_OWN + name: amount for name, amount in _amounts_in(own, untold)}
    rivals = {f"{_RIVAL}{at}'s ": one for at, one in enumerate(players) if at != seat}
    found |= {f"{whose}score": _Amount(one["score"]) for whose, one in rivals.items()}
    table = {name: value for name, value in position["table"].items() if type(value) in (int, float)}
    found |= {f"“{name}”": amount for name, amount in _amounts_in(table, untold)}
    return found | {whose + name: amount for whose, one in rivals.items() for name, amount in _amounts_in(one, untold)}


def _amounts_in(values: dict[str, Any], untold: frozenset[str], within: str = "") -> Iterator[tuple[str, _Amount]]:
    for key, value in values.items():
        name = within if within and key in _UNNAMED else key.replace("_", " ")
        if key in untold or (key == "backs" and "part" in values):
            continue
        if type(value) in (int, float):
            yield name + _COUNT * (within not in ("", name) and "part" not in values), _Amount(value)
        elif isinstance(value, list):
            known = [item.get("name") if isinstance(item, dict) else item for item in value]
            yield (
                name if name.endswith(("s", "hand")) else f"“{name}”",
                _Amount(len(value), Counter(label(item) for item in known if isinstance(item, str | int))),
            )
        elif isinstance(value, dict) and "name" not in value:
            yield from _amounts_in(value, untold, name)


def _columns(seat: int, *groups: list[Position]) -> list[dict[str, list[_Amount]]]:
    """Return for each group of positions the amounts that all the positions have."""
    tables = [[_amounts(position, seat) for position in group] for group in groups]
    rows = [row for table in tables for row in table]
    names = dict.fromkeys(name for row in rows for name in row)
    common = [name for name in names if name.endswith(_COUNT) or all(name in row for row in rows)]
    return [{name: [row.get(name, _Amount(0)) for row in table] for name in common if table} for table in tables]


def _differ(ours: list[_Amount], theirs: list[_Amount]) -> bool:
    """Return whether two options, tried on the same deals, lead to amounts that differ by more than luck."""
    gaps = [one.number - other.number for one, other in zip(ours, theirs, strict=True)]
    return abs(statistics.fmean(gaps)) > _CLEAR_EFFECT * statistics.pstdev(gaps) / math.sqrt(len(gaps))


def _ends_turn(outcome: Outcome, seat: int) -> bool:
    return outcome.next_seat not in (seat, None) or outcome.after["round"] != outcome.before["round"]


def _upkeep(outcomes: list[Outcome], seat: int) -> set[str]:
    """Return the rivals' amounts that change alike however the turn ends, such as by their own draw or income."""
    endings = [one.after for one in outcomes if _ends_turn(one, seat)]
    before, after = _columns(seat, [outcomes[0].before], endings)
    alike = (name for name, amounts in after.items() if len({one.number for one in amounts}) == 1)
    changed = (name for name in alike if after[name][0].number != before[name][0].number)
    return {name for name in changed if name.startswith(_RIVAL) and not name.endswith("'s score")}


def _at_once(ours: list[Outcome], theirs: list[Outcome], seat: int, other: str, upkeep: set[str]) -> list[str]:
    """Return what each of two options does that the other does not, and then what it costs."""
    before, own, rivals = _columns(seat, [ours[0].before], [one.after for one in ours], [one.after for one in theirs])
    apart = [name for name in own if not theirs or _differ(own[name], rivals[name])]

    def clauses(tries: list[Outcome], after: dict[str, list[_Amount]], ending: str, names: list[str]) -> str:
        is_new_round = all(one.after["round"] != one.before["round"] for one in tries)
        # What a new round happens to put on the table is no effect of the move.
        dealt = [
            name for name in after if is_new_round and name[0] == "“" and _figure(after[name]).endswith(_ON_AVERAGE)
        ]
        untold = {*dealt, *(upkeep if any(_ends_turn(one, seat) for one in tries) else ())}
        told = [name for name in names if name in after and name not in untold]
        told.sort(key=lambda name: (_is_paid(name, before[name][0], after[name]), name not in apart, _rank(name)))
        changes = (_change(name, before[name][0], after[name]) for name in told)
        return " and ".join([f"{verb}{ending} {rest}" for verb, rest in filter(None, changes)][:_MAX_CLAUSES])

    does, would = clauses(ours, own, "s", apart), clauses(theirs, rivals, "", apart)
    if does or would:  # what it surely does to a rival says more than its cost, even if the other option does so too
        sure = [name for name in own if name.startswith(_RIVAL) and not _figure(own[name]).endswith(_ON_AVERAGE)]
        does = clauses(ours, own, "s", list(dict.fromkeys(apart + sure)))
    return [f"It {does}."] * bool(does) + [f"{other} would {would}."] * bool(would)


def _is_paid(name: str, before: _Amount, after: list[_Amount]) -> bool:
    """Return whether an amount is one of the seat's own that falls, other than its score."""
    is_own = name.startswith(_OWN) and name != f"{_OWN}score"
    return is_own and statistics.fmean(one.number for one in after) < before.number


def _rank(name: str) -> int:
    """Return an effect's place in a sentence: the seat's score, then what rivals have, then the rest."""
    return 0 if name == f"{_OWN}score" else 1 if name.startswith(_RIVAL) else 2


def _change(name: str, before: _Amount, after: list[_Amount]) -> tuple[str, str] | None:
    """Return the verb and the rest of a clause that says how an amount changes, if it does."""
    if not _differ(after, [before] * len(after)):
        return None
    if before.items is not None:
        added, *others = [(one.items or Counter()) - before.items for one in after]
        if added.total() == 1 == after[0].number - before.number and all(other == added for other in others):
            return "add", f"{next(iter(added))} to {name}"
        name = f"the size of {name}"
    verb = "raise" if statistics.fmean(one.number for one in after) > before.number else "lower"
    return verb, f"{name} from {format_score(before.number)} to {_figure(after)}"


def _by_next_decision(ours: list[Outcome], theirs: list[Outcome], seat: int, other: str) -> list[str]:
    if not theirs or not all(one.later for one in [*ours, *theirs]):
        return []
    own, rivals = _columns(seat, [one.later for one in ours], [one.later for one in theirs])
    for name, amounts in own.items():
        if _differ(amounts, rivals[name]) and _figure(amounts) != _figure(rivals[name]):
            what = name if amounts[0].items is None else f"the size of {name}"
            figures = f"{_figure(amounts)}, against {_figure(rivals[name])} after {other}"
            return [f"By your next decision, expect {what} to be {figures}."]
    return []


def _figure(amounts: list[_Amount]) -> str:
    numbers = [one.number for one in amounts]
    mean = statistics.fmean(numbers)
    return format_score(mean) if len(set(numbers)) == 1 else format_score(round(mean, 1)) + _ON_AVERAGE
