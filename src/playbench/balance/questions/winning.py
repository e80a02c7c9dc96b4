"""How is the game won? What the strongest bot does, whether there are other ways, and how the strategies fare."""

from collections import Counter
from dataclasses import asdict, dataclass, replace

from playbench.balance.baseline import Baseline
from playbench.balance.cards.trials import OptionTrials
from playbench.balance.catalogue import Option, is_declining
from playbench.balance.evidence import Evidence, list_in_words, quote, sentences
from playbench.balance.findings import Finding
from playbench.balance.stats import Estimate
from playbench.balance.study import BRIEF_ROWS, TRAINING_COST, Sample
from playbench.core.errors import RulesError
from playbench.learning.explaining.explanation import DecisionExplanation, Explanation, OptionUse, explain, tables_of
from playbench.loader.job import Job
from playbench.terminal import TableCell, TextTable
from playbench.workers.observers import OptionCounts

QUESTION = "How is the game won?"

_TRAINING_PART, _ENOUGH_TRAINING = 0.05, 6000
_MATCH_PART, _ENOUGH_GAMES = 0.015, 4000
_WATCHING_PART, _ENOUGH_WATCHED = 0.01, 300
_GAMES_FOR_FULL_EFFORT = 2000
_MAX_DECISIONS, _MAX_NAMED, _MAX_ROWS = 3, 3, 8
_OPENING = 2
_USUAL = 0.15
"""An opening is named if so many of the players make it."""
_NOTABLE_PICKS = 0.3
"""A difference in how often something is taken, in a game."""
_NOTABLE_SHIFT = 0.15
_OFTEN = 0.2
_CLOSE = 5
"""Another way to win is one that is within so many tolerances."""


@dataclass(frozen=True)
class Contrast:
    """How one bot did at a table of another, and what each took."""

    result: Estimate
    edge: Estimate
    """The result less the average seat's. Without rivals, less that of the other bot on the same deals."""
    picks: dict[str, tuple[float, float]]
    """The times a game that the one and the other took each option, the most different first."""

    def habits(self, leave_out: str = "") -> str:
        """Say how the one plays differently."""
        differing = [(name, own - other) for name, (own, other) in self.picks.items() if name != leave_out]
        more = [quote(name) for name, gap in differing if gap > _NOTABLE_PICKS][:_MAX_NAMED]
        less = [quote(name) for name, gap in differing if gap < -_NOTABLE_PICKS][:_MAX_NAMED]
        parts = [f"{word} {list_in_words(names)}" for word, names in (("more", more), ("less", less)) if names]
        return f"It takes {', and '.join(parts)}." if parts else ""

    def text_table(self, title: str, one: str, other: str) -> list[Evidence]:
        rows: list[list[TableCell]] = [[name, f"{x:.1f}", f"{y:.1f}"] for name, (x, y) in self.picks.items()]
        return [TextTable(["Taken in a game", one, other], rows[:_MAX_ROWS], title=title)] * bool(rows)

    def to_json(self) -> dict[str, object]:
        picks = [{"option": name, "per_game": x, "others_per_game": y} for name, (x, y) in self.picks.items()]
        return {"result": self.result, "edge": self.edge, "picks": picks}


def ask(baseline: Baseline) -> Finding | None:
    if not baseline.decisions_each or baseline.doubt:
        return None
    study, before = baseline.study, baseline.study.games
    explanation = _explain(baseline)
    decisions = _main_decisions(baseline, explanation)
    opening, share = _opening(baseline, decisions[0].decision) if decisions else ([], 0.0)
    favourite = _favourite(baseline)
    other_way = favourite and _other_way(baseline, favourite)
    strategy, duel = _against_strategy(baseline)
    paragraphs = [
        sentences(
            share >= _USUAL
            and f"In the decision {quote(decisions[0].decision)}, {baseline.bot.label} most often opens with "
            f"{list_in_words(map(quote, dict.fromkeys(opening)))}{' twice' * (len(set(opening)) < len(opening))} "
            f"({share:.0%} of games).",
            decisions and _habits(baseline, decisions[0], is_named=share >= _USUAL),
        ),
        _other_way_in_words(baseline, favourite, other_way) if favourite and other_way else "",
        _duel_in_words(baseline, strategy, duel) if duel else "",
    ]
    evidence: list[Evidence] = [
        replace(table, title=f"{'Short rules' if table.words == 2 else 'What it takes'} in {quote(one.decision)}")
        for one in decisions
        for table in tables_of(one)
    ]
    evidence += other_way.text_table(f"Without {favourite}", "Without it", "With it") if other_way else []
    evidence += duel.text_table(f"Self-play against {strategy}", "selfplay", strategy) if duel else []
    return Finding(
        "winning",
        QUESTION,
        "note",
        "\n".join(filter(None, paragraphs)) or "No habit of the bot's is plain enough to be put into words.",
        bots=list(dict.fromkeys([baseline.bot.label, *([strategy] if duel else [])])),
        games=study.games - before + (explanation.games if explanation else 0),
        method=sentences(
            "The bot is watched as it plays every seat. Early and late are the first and the last third of a game. Its "
            "short rules are fitted to what it did, and checked on other games: they describe it, and need not be its "
            "reasons.",
            other_way
            and "To look for another way to win, it trains on with the card that it would miss most banned, and then "
            "plays its former self. A way that takes longer to learn may still exist.",
        ),
        details={
            "measure": baseline.measure.name,
            "opening": {"options": opening, "share": share},
            "explanation": explanation and asdict(explanation),
            "without_favourite": favourite and other_way and {"option": favourite.name, **other_way.to_json()},
            "against_strategy": duel and {"strategy": strategy, **duel.to_json()},
        },
        _evidence=evidence,
    )


# What the bot does


def _explain(baseline: Baseline) -> Explanation | None:
    budget = baseline.study.budget
    effort = min(1.0, budget.seconds / 100, (budget.games or _GAMES_FOR_FULL_EFFORT) / _GAMES_FOR_FULL_EFFORT)
    try:
        return explain(baseline.base_job, baseline.bot, baseline.study.runner, effort)
    except RulesError:  # the failures have a question of their own
        return None


def _main_decisions(baseline: Baseline, explanation: Explanation | None) -> list[DecisionExplanation]:
    """Return the decisions that matter most: those in which cards are got, and then the most frequent."""
    getting = {option.decision for option in baseline.catalogue.options if option.is_card}
    decisions = sorted(explanation.decisions if explanation else (), key=lambda one: one.decision not in getting)
    return [one for at, one in enumerate(decisions[:_MAX_DECISIONS]) if one.per_game >= 1 or not at]


def _opening(baseline: Baseline, decision: str) -> tuple[list[str], float]:
    """Return the commonest first picks in a decision, in any order, and the share of the players who make them."""
    openings = Counter(
        tuple(sorted(picks[:_OPENING]))
        for counts in baseline.option_counts.values()
        for _, name, picks in counts.openings
        if name == decision and picks
    )
    best = min(openings, key=lambda picks: (-openings[picks], picks), default=())
    return list(best), openings[best] / max(openings.total(), 1)


def _habits(baseline: Baseline, decision: DecisionExplanation, is_named: bool) -> str:
    notable = [use for use in decision.options if use.per_game >= _NOTABLE_PICKS]
    taken = [use for use in notable if not is_declining(use.option)]
    shifts = {use.option: use.late - use.early for use in taken if use.early is not None and use.late is not None}
    early = [quote(name) for name, shift in shifts.items() if shift < -_NOTABLE_SHIFT][:_MAX_NAMED]
    late = [quote(name) for name, shift in shifts.items() if shift > _NOTABLE_SHIFT][:_MAX_NAMED]
    most = [f"{quote(use.option)} ({use.per_game:.1f} a game)" for use in taken[:_MAX_NAMED]]
    who = "It" if is_named else f"In the decision {quote(decision.decision)}, {baseline.bot.label}"
    stages = [f"{list_in_words(names)} {when}" for names, when in ((early, "early"), (late, "late")) if names]
    return sentences(
        most and f"{who} mostly takes {list_in_words(most)}.",
        stages and f"It favours {', and '.join(stages)}.",
        *(_declining(use) for use in notable if use not in taken and use.share >= _OFTEN),
    )


def _declining(use: OptionUse) -> str:
    stages = "" if use.early is None or use.late is None else f" ({use.early:.0%} early, {use.late:.0%} late)"
    return f"It answers {quote(use.option)} {use.share:.0%} of the time{stages}."


# Other ways to win


def _favourite(baseline: Baseline) -> Option | None:
    """Return the card that the bot would miss most, among those that a player could do without."""
    if not baseline.can_adapt or not baseline.catalogue.options:
        return None
    standings = OptionTrials.of(baseline).screened.values()
    chosen = [one.own for one in standings if one.can_be_strong and not one.own.option.is_dealt]
    missed = [own for own in chosen if not own.is_shunned and own.ban.high < 0]
    return min(missed, key=lambda own: own.ban.value).option if missed else None


def _other_way(baseline: Baseline, favourite: Option) -> Contrast:
    study, measure = baseline.study, baseline.measure
    job = OptionTrials.of(baseline).ban_of(favourite)
    games = study.budget.size(_TRAINING_PART, TRAINING_COST * study.cost(job), _ENOUGH_TRAINING)
    jobs = _jobs_to_contrast(baseline, study.adapted(study.with_fresh_seed(job, 2), games), baseline.base_job)
    games = study.budget.size(_MATCH_PART, sum(map(study.cost, jobs)), _ENOUGH_GAMES)
    samples = baseline.play_steered(jobs, games, is_trial=True)
    own = measure.own(samples[0])
    rest = measure.of(samples[0]).mean(axis=1) if baseline.is_contest else measure.own(samples[1])
    return Contrast(measure.mean(own), measure.gap(own - rest), _picks(baseline, jobs))


def _other_way_in_words(baseline: Baseline, favourite: Option, other: Contrast) -> str:
    measure, close = baseline.measure, -_CLOSE * baseline.measure.tolerance
    result = f"{measure.verb} {measure.level_of(other.result)}"
    even = f"where {measure.even_words if baseline.is_contest else 'its former self'}"
    even += f" {'is' if baseline.is_contest else measure.verb} {measure.level(other.result.value - other.edge.value)}"
    lead = (
        "There is another way to win" if other.edge.value > close else "No other way to win was found that is as good"
    )
    lead += ", though a weaker one" * (close < other.edge.value and other.edge.high < -measure.tolerance)
    against = " against its former self" * baseline.is_contest
    return sentences(
        f"{lead}: having learned again without {favourite}, the card that it would miss most, "
        f"it {result}{against}, {even}.",
        other.habits(leave_out=favourite.name).replace("It takes", "It then takes"),
    )


# The designer's own strategy


def _against_strategy(baseline: Baseline) -> tuple[str, Contrast | None]:
    choice = baseline.choice
    if choice is None or choice.learner is None or choice.strategy is None:
        return "", None
    written = baseline.study.self_play_job(choice.strategy)
    seats = 1 if baseline.is_contest else written.players
    job = replace(written, bots=[choice.learner] * seats + written.bots[seats:], rotate=True)
    [match] = [one for one in choice.matches if one.bot is choice.learner and one.others is choice.strategy]
    picks = _picks(baseline, _jobs_to_contrast(baseline, job, written))
    return choice.strategy.label, Contrast(match.result, match.edge, picks)


def _duel_in_words(baseline: Baseline, strategy: str, duel: Contrast) -> str:
    measure = baseline.measure
    outcome = "beats" if duel.edge.low > 0 else "loses to" if duel.edge.high < 0 else "is level with"
    even = measure.level(duel.result.value - duel.edge.value)
    result = f"it {measure.verb} {measure.level_of(duel.result)}, against {even}"
    usual = "for the average seat" if baseline.is_contest else f"for {strategy}"
    return sentences(f"Self-play {outcome} your best strategy, {strategy}: {result} {usual}.", duel.habits())


# What two bots take


def _jobs_to_contrast(baseline: Baseline, job: Job, usual: Job) -> list[Job]:
    """Set a job's first bot against its others; or without rivals, against the first of the `usual` job."""
    jobs = [job] if baseline.is_contest else [job, replace(usual, rotate=True)]
    return [baseline.study.with_fresh_seed(one, 3) for one in jobs]


def _picks(baseline: Baseline, jobs: list[Job]) -> dict[str, tuple[float, float]]:
    study = baseline.study
    games = study.budget.size(_WATCHING_PART, sum(map(study.plain_cost, jobs)), _ENOUGH_WATCHED)
    watched = study.play(jobs, range(games), replace(BRIEF_ROWS, notes="options"), is_trial=True)
    mine = _picks_a_game(baseline, Sample(watched[0]), 0)
    theirs = _picks_a_game(baseline, Sample(watched[-1]), 1 if baseline.is_contest else 0)
    names = sorted(mine.keys() | theirs.keys(), key=lambda name: (-abs(mine.get(name, 0) - theirs.get(name, 0)), name))
    return {name: (mine.get(name, 0.0), theirs.get(name, 0.0)) for name in names}


def _picks_a_game(baseline: Baseline, sample: Sample, entrant: int) -> dict[str, float]:
    """Return how often an entrant took each option that the report judges."""
    judged = {(option.decision, option.name) for option in baseline.catalogue.options if not option.is_dealt}
    seats, picks = sample.seats_of(entrant)[1], Counter[str]()
    for game, note in sample.notes.items():
        for seat, decision, name, _, taken in OptionCounts(*note).options:
            if seat == seats[game] and (decision, name) in judged:
                picks[name] += taken
    return {name: times / sample.finished for name, times in picks.items() if times}
