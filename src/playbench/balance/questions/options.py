"""Which cards or options are too strong, too weak or never chosen?"""

from playbench.balance.baseline import Baseline
from playbench.balance.cards.advice import Remedy, try_cells
from playbench.balance.cards.peers import (
    FAULTS,
    FINE,
    LOOKS_STRONG,
    NEEDED,
    OUTSHONE,
    PASSED_OVER,
    STRONG,
    UNCHOSEN,
    UNSURE,
    WEAK,
    Standing,
)
from playbench.balance.cards.restricted import COPIES, FREE, Worth
from playbench.balance.cards.trials import OptionTrials
from playbench.balance.catalogue import Option
from playbench.balance.evidence import (
    Evidence,
    Scatter,
    ScatterPoint,
    Whisker,
    figure,
    list_in_words,
    quote,
    sentences,
    share_of,
)
from playbench.balance.findings import Finding, Status
from playbench.balance.measure import Measure
from playbench.bots.steering import DEAL_DECISION
from playbench.terminal import TableCell, TextTable

QUESTION = "Is a card or option too strong, too weak or never chosen?"

_ADVICE_PARTS = (0.16, 0.08)
"""The shares of the budget in which other values are tried for the worst faults."""
_MAX_PEERS_NAMED = 3
_COPIES_IN_WORDS = {1: "one", 2: "two", 3: "three"}


def ask(baseline: Baseline) -> Finding | None:
    if not baseline.catalogue.options:
        return None
    study, trials = baseline.study, OptionTrials.of(baseline)
    verdicts = trials.verdicts
    faulty = _with(verdicts, *FAULTS)
    tried = [try_cells(trials, option, part) for option, part in zip(faulty, _ADVICE_PARTS, strict=False)]
    remedies = [remedy for each in tried for remedy in each]
    status, verdict = _judge(trials)
    decisions = dict.fromkeys(option.decision for option in verdicts)
    return Finding(
        "options",
        QUESTION,
        status,
        verdict,
        bots=[baseline.bot.label],
        games=trials.games + sum(standing.own.worth.games for one in remedies for standing in one.tried.values()),
        advice="\n".join(_advice(trials, *pair) for pair in zip(faulty, tried, strict=False))
        or study.budget.advice * (status == "inconclusive"),
        command=_command(baseline, tried),
        method=_method(trials),
        details={
            "measure": baseline.measure.name,
            "limit": trials.limit,
            "options": [_as_json(trials.standings[option], verdict) for option, verdict in verdicts.items()],
            "never_chosen": [
                {"decision": option.decision, "option": option.name}
                for option in verdicts
                if not option.is_dealt and not trials.standings[option].own.uptake
            ],
            "changes": [_remedy_as_json(remedy) for remedy in remedies],
        },
        _evidence=[
            *(piece for decision in decisions for piece in _evidence(trials, decision)),
            *(_remedy_table(baseline.measure, one, verdicts[one.option] == STRONG) for one in remedies),
        ],
    )


def _with(verdicts: dict[Option, str], *wanted: str) -> list[Option]:
    return [option for option, verdict in verdicts.items() if verdict in wanted]


def _judge(trials: OptionTrials) -> tuple[Status, str]:
    verdicts, measure = trials.verdicts, trials.baseline.measure
    faulty, needed, unsure, look_strong = (_with(verdicts, *x) for x in (FAULTS, [NEEDED], [UNSURE], [LOOKS_STRONG]))
    shunned = [one for one in _with(verdicts, PASSED_OVER, OUTSHONE) if trials.standings[one].can_be_weak]
    poor = [one for one in unsure if trials.standings[one].severity < -1]
    close = [one for one in unsure if one not in poor]
    slip = max((standing.own for standing in trials.standings.values()), key=lambda own: own.overlooked.low)
    has_slipped = slip.overlooked.among(len(verdicts)).low > trials.limit / 2
    remarks = sentences(
        needed and f"Players need {list_in_words(needed)}, which is no fault.",
        shunned
        and f"The bot hardly ever takes {list_in_words(shunned, 'or')}, but that may be its own habit or the fault of "
        "a stronger rival.",
        look_strong
        and f"{look_strong[0]} only looks strong: those who take it win "
        f"{share_of(trials.standings[look_strong[0]].own.takers)}, but not because of it.",
        poor and f"{list_in_words(poor)} may be too weak.",
        close and f"It is too close to call for {list_in_words(close)}.",
    )
    if faulty:
        first, *rest = faulty
        faults = sentences(_fault(measure, trials.standings[first], verdicts[first]), *_lesser_faults(rest, verdicts))
        return "problem", f"{faults}\n{remarks}".strip()
    if has_slipped:
        gain = f"A simple rule about {slip.option.in_full} gains {measure.size_of(slip.overlooked)} on its own play."
        return "inconclusive", sentences(f"None surely is, but the bot is too weak to tell. {gain}", remarks)
    if unsure:
        return "inconclusive", sentences("None surely is.", remarks)
    if shunned:
        return "note", sentences("None is too strong or too weak.", remarks)
    return "fine", sentences(f"No. Of the {len(verdicts)} tested, none is out of line with its peers.", remarks)


def _lesser_faults(options: list[Option], verdicts: dict[Option, str]) -> list[str]:
    """Return a sentence for each kind of fault in each decision."""
    groups: dict[str, list[Option]] = {}
    for option in options:
        groups.setdefault(f"{STRONG if verdicts[option] == STRONG else WEAK} {option.where}", []).append(option)
    return [f"Also {fault}: {list_in_words(group)}." for fault, group in groups.items()]


def _fault(measure: Measure, standing: Standing, verdict: str) -> str:
    own, option = standing.own, standing.own.option
    adapted = "even after training for it" * own.is_adapted
    if verdict != STRONG:
        habit = f"the bot {'never' if verdict == UNCHOSEN else 'seldom'} takes it, and " * own.is_shunned
        having = "being dealt it" if option.is_dealt else "taking the first one on offer"
        loss = ", ".join(filter(None, [f"{having} costs a player {measure.size_of(own.first_copy)}", adapted]))
        usual = f"A poor one among its peers costs {measure.size(standing.low_level)}."
        return f"{option.in_full} is too weak: {habit}{loss}. {usual}"
    if own.best == FREE:
        reason = ", ".join(
            filter(None, [f"a player who must do without it loses {measure.size_of(own.worth)}", adapted])
        )
    else:
        having = "is dealt it" if option.is_dealt else f"takes the first {_COPIES_IN_WORDS[own.best]} on offer"
        reason = f"a player who {having} gains {measure.size_of(own.worth)} on one who goes without"
    count, names = len(standing.peers), list_in_words(one.option for one in standing.peers)
    few = f"Its peer, {names}, is" if count == 1 else f"Its peers ({names}) are typically"
    those = few if count <= _MAX_PEERS_NAMED else f"Its {count} peers are typically"
    return sentences(
        f"{option.in_full} is too strong: {reason}. {those} worth {measure.size(standing.level)}.",
        own.is_shunned and "The bot has overlooked it.",
    )


def _mending(remedies: list[Remedy]) -> list[Remedy]:
    return [one for one in remedies if one.value is not None]


def _advice(trials: OptionTrials, option: Option, remedies: list[Remedy]) -> str:
    row = trials.baseline.base_job.row_of(option.name)
    mending = _mending(remedies)
    return sentences(
        f"{'Weaken' if trials.verdicts[option] == STRONG else 'Strengthen'} {option}.",
        *(remedy.in_words() for remedy in mending[:1] or remedies),
        *(f"There is another way. {remedy.in_words()}" for remedy in mending[1:]),
        not remedies and row and f"Its numbers are in the sheet {row.sheet}.",
        not row and option.is_card and "If its numbers were in a workbook, the report would try other values.",
        option.is_dealt and not mending and "If dealt cards are meant to differ, this is the luck of the deal.",
    )


def _command(baseline: Baseline, tried: list[list[Remedy]]) -> str:
    """Return the command that reports on the game as it would be mended, by each card's first remedy."""
    changes = {one.where.cell.key: one.value for each in tried for one in _mending(each)[:1]}
    words = [word for key, value in changes.items() for word in ("--set", f"{key}={value}")]
    return baseline.study.command("report", *words, leave_out=changes) if changes else ""


def _method(trials: OptionTrials) -> str:
    baseline, size = trials.baseline, trials.baseline.measure.size
    held = [quote(decision) for decision in baseline.catalogue.from_hand]
    dealt = [option.is_dealt for option in trials.verdicts]
    return sentences(
        "Winners may hold a card without winning because of it, so each one is put to the test.",
        not all(dealt) and _method_for_choices(trials),
        any(dealt)
        and "For a card that is dealt, the deal is rigged: its worth is what a player who is dealt one gains on a "
        "player who gets other cards instead. It is too weak if it does worse than a poor card of about its cost, by "
        f"over {size(trials.limit / 2)}.",
        f"A card is too strong if it is surely worth more than its peers, by over {size(trials.limit)}. Peers are "
        "those of the same decision and kind that cost at least as much. The suspects are tested again by themselves, "
        "on fresh deals.",
        held and f"The cards of {list_in_words(held)} are already held, so they are judged where they were got.",
        baseline.par_remark,
    )


def _method_for_choices(trials: OptionTrials) -> str:
    baseline = trials.baseline
    return sentences(
        "In each game, every player draws a few restrictions by lot: to do without an option, or to take it at the "
        "first one, two or three chances. Its worth is what the best way of having it gains on doing without, among "
        "those who were offered it.",
        "The bot trains on under a suspect's restriction, and the intervals allow for its luck in training."
        if baseline.can_adapt
        else f"The bot {baseline.bot.label} cannot adapt to a restriction, as people would.",
        "An option is needed if nothing else does its job, or if it is just a larger or smaller size of a peer, as "
        "money and victory cards are. It is too weak if the bot shuns it, and taking one costs over "
        f"{baseline.measure.size(trials.limit / 2)} more than taking a peer.",
    )


# Evidence


def _evidence(trials: OptionTrials, decision: str) -> list[Evidence]:
    measure, verdicts = trials.baseline.measure, trials.verdicts
    worths = [trials.standings[option].own for option in verdicts if option.decision == decision]
    worths.sort(
        key=lambda own: (verdicts[own.option] not in FAULTS, (verdicts[own.option] not in FAULTS) * -own.worth.value)
    )
    is_dealt, is_priced = decision == DEAL_DECISION, len({own.option.cost for own in worths} - {None}) > 1
    headings = ["Option", "Worth", "", "Interval", *["Cost"] * is_priced]
    headings += [] if is_dealt else ["1 copy", "2", "3", "Per game", "Chosen"]
    rows = [_row(measure, own, verdicts[own.option], is_priced) for own in worths]
    remark = (
        f"Worth is in {measure.unit}, against doing without. The columns of copies are the same for a player who takes "
        "so many at the first chances, before any training for that. Chosen is the share of offers taken."
    )
    title = "Cards that are dealt" if is_dealt else f"Options of the decision {quote(decision)}"
    points = [
        ScatterPoint(own.option.name, own.option.kind, own.option.cost, own.worth, verdicts[own.option] in FAULTS)
        for own in worths
        if own.option.cost is not None and own.worth.games > 1
    ]
    chart = Scatter(
        f"Worth against cost: {title[0].lower()}{title[1:]}",
        "Cost",
        f"Worth, in {measure.unit}",
        points,
        measure.name == "win",
    )
    return [*[chart] * is_priced, TextTable(headings, rows, remark="" if is_dealt else remark, title=title)]


def _row(measure: Measure, own: Worth, verdict: str, is_priced: bool) -> list[TableCell]:
    option, is_known = own.option, own.worth.games > 1
    row: list[TableCell] = [
        option.name + ("" if verdict == FINE else f"\n{verdict}"),
        measure.signed(own.worth.value) * is_known,
        Whisker(own.worth, is_alarming=verdict in FAULTS),
        measure.signed_span(own.worth) if is_known else "",
        *["" if option.cost is None else figure(option.cost)] * is_priced,
    ]
    if not option.is_dealt:
        row += [measure.signed(own.copies[count].value) * (own.copies[count].games > 1) for count in COPIES]
        row += [f"{own.per_game:.1f}", f"{own.uptake:.0%}"]
    return row


def _remedy_table(measure: Measure, remedy: Remedy, is_strong: bool) -> TextTable:
    is_chosen = not remedy.option.is_dealt
    rows: list[list[TableCell]] = [
        [
            figure(value) + "\nin line" * (value == remedy.value),
            measure.signed(standing.own.worth.value),
            Whisker(standing.own.worth, is_alarming=abs(standing.severity) > 1),
            measure.signed_span(standing.own.worth),
            measure.signed(standing.level if is_strong else standing.low_level),
            *[f"{standing.own.uptake:.0%}"] * is_chosen,
        ]
        for value, standing in sorted(remedy.tried.items())
    ]
    column = remedy.where.column.replace("_", " ")
    return TextTable(
        [column.capitalize(), "Worth", "", "Interval", "Peers" if is_strong else "Poor peer", *["Chosen"] * is_chosen],
        rows,
        remark="These trials are brief, and take the other cards' worth to stay. A new report checks the change.",
        title=f"Tried for {remedy.option}, instead of {column} {figure(remedy.where.cell.value)}",
    )


def _as_json(standing: Standing, verdict: str) -> dict[str, object]:
    own = standing.own
    return {
        "decision": own.option.decision,
        "option": own.option.name,
        "verdict": verdict,
        "worth": own.worth,
        "never": own.ban,
        "chosen_share": own.uptake,
        "takers_win_share": own.takers,
        "copies": [own.copies[count] for count in sorted(own.copies)],
        "per_game": own.per_game,
        "kind": own.option.kind,
        "cost": own.option.cost,
        "peers": [one.option.name for one in standing.peers],
        "peers_worth": standing.level,
        "is_adapted": own.is_adapted,
    }


def _remedy_as_json(remedy: Remedy) -> dict[str, object]:
    cell = remedy.where.cell
    return {
        "option": remedy.option.name,
        "key": cell.key,
        "cell": cell.address,
        "old": cell.value,
        "new": remedy.value,
        "tried": [{"value": value, "worth": standing.own.worth} for value, standing in sorted(remedy.tried.items())],
    }
