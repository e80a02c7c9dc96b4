"""Who plays a study's games, unless the user says: the strongest of self-play and the game's own strategies."""

from dataclasses import dataclass, field, replace
from typing import Final

import numpy as np

from playbench.balance.evidence import Whisker, list_in_words, sentences
from playbench.balance.findings import Finding
from playbench.balance.measure import Measure, measure_for
from playbench.balance.stats import Estimate
from playbench.balance.study import BRIEF_ROWS, TRAINING_COST, TRIAL_GAMES, BalanceStudy, Sample
from playbench.bots.factory import BotSpec
from playbench.bots.selfplay import request as requests
from playbench.bots.selfplay.request import NAME, SelfPlaySettings
from playbench.core.errors import RulesError
from playbench.core.text import pluralize
from playbench.learning.selfplay.earlier import learn_for_study
from playbench.learning.selfplay.library import announcing_compilation
from playbench.loader.job import Job, usable_strategies
from playbench.terminal import TableCell, TextTable

QUESTION: Final = "Who played, and how well?"

_NATIVE_SPEEDUP: Final = 10.0
"""How many times as many games a budget buys once the rules and the network are known to run natively."""
_MIN_MINUTES_TO_COMPILE: Final = 0.05
_LEARNING_PART: Final = 0.8
"""What self-play's minute of learning takes, as a share of a study's minute. It comes on top of that."""
_SLOW_RULES: Final = 1.5
"""Rules that cost so much more than the network does would make its usual learning take far too long."""
_LEARNED_PER_MEASURED: Final = 5
"""Under `--games`, it learns from so many times as many."""
_MIN_LEARNED: Final = 20
_SHARE_FOR_ANOTHER: Final = 0.08
_SHARE_AFTER_A_CHANGE: Final = 0.35
"""The share of its budget that a study has if it trains on from an earlier one's bot."""
_PART, _ENOUGH_GAMES = 0.04, 4000


def is_random(bot: BotSpec) -> bool:
    return bot.label.partition(":")[0] in ("random", "random-weighted") and bot.built_in is not None


@dataclass(frozen=True)
class Learned:
    """The self-play bot of a study."""

    bot: BotSpec
    games: int
    changes: list[str] = field(default_factory=list)
    """If it was trained on from the bot of an earlier study, what has changed in the game since."""


def learn(study: BalanceStudy, *, may_train_on: bool = False) -> Learned | None:
    """Have self-play learn the study's game, for as long as its budget allows. Return None if it cannot."""
    with announcing_compilation(study.reporter):
        try:
            if (name := _name_for_budget(study)) is None:
                return None
            spec = study.job.bot_spec(f"{name}:seed={study.job.seed}")
            [request] = spec.requests
            bot, file, changes = learn_for_study(study.job, request.settings, study.runner, may_train_on)
        except RulesError as error:
            study.reporter.warn(f"The bot {NAME} could not learn the game. {error}")
            return None
    if changes:
        study.budget = replace(study.budget, share=_SHARE_AFTER_A_CHANGE)
    is_usual = not changes and request.settings == SelfPlaySettings(minutes=requests.DEFAULT_MINUTES)
    spec = replace(spec, label=NAME).with_requests(lambda request: request.fixed_to(bot, None if is_usual else file))
    return Learned(spec, bot.details.games, changes)


def learn_another(study: BalanceStudy, first: Learned) -> BotSpec | None:
    """Return a second self-play bot, which shares no habits with the first, as it learns briefly from nothing."""
    [request] = first.bot.requests
    games = max(_MIN_LEARNED, _rounded(_SHARE_FOR_ANOTHER * study.budget.share * first.games))
    settings = SelfPlaySettings(games=games, seed=request.settings.seed // 2 + 2**62)
    study.reporter.info("A second bot learns briefly from nothing, to see whether it finds the same.")
    try:
        bot, file, _ = learn_for_study(study.job, settings, study.runner, may_train_on=False)
    except RulesError:
        return None
    return replace(first.bot, label=f"{NAME}:games={games}").with_requests(lambda old: old.fixed_to(bot, file))


def _name_for_budget(study: BalanceStudy) -> str | None:
    """Return the self-play bot that the study can afford, or None if the game has nothing for it to learn."""
    from playbench.learning.selfplay.adapting import untrained_bot

    job, budget = study.job, study.budget
    if (blank := untrained_bot(job, study.runner)) is None:
        return None
    trial = study.self_play_job(job.bot_spec(NAME).with_requests(lambda request: request.fixed_to(blank, None)))
    plain = study.plain_cost(trial)
    capped = _LEARNED_PER_MEASURED * budget.games if budget.games else np.inf
    if capped * TRAINING_COST * plain > _LEARNING_PART * budget.seconds:
        note_speed(study, trial)
    affordable = budget.affords(_LEARNING_PART, TRAINING_COST * study.cost(trial))
    rules = study.plain_cost(study.self_play_job(job.bot_spec("random")))
    if study.speedup > 1 and capped >= affordable and rules < _SLOW_RULES * (plain - rules):
        return f"{NAME}:minutes={budget.minutes * requests.DEFAULT_MINUTES}"
    games = max(int(min(capped, affordable * requests.DEFAULT_MINUTES)), min(_MIN_LEARNED, capped))
    return f"{NAME}:games={_rounded(games)}"


def _rounded(games: float) -> int:
    return int(float(f"{games:.2g}"))


def note_speed(study: BalanceStudy, job: Job) -> None:
    """Let the study's budget buy more games, unless it is tiny, or the rules do not run natively with a job's bots.

    `--compile never` makes no difference to that, so that it makes none to the figures.
    """
    runner = study.runner
    if study.budget.minutes < _MIN_MINUTES_TO_COMPILE:
        return
    is_native = not runner.uses_library and job.source.file is not None
    if is_native and runner.may_compile:
        runner.consider_compiling(np.inf)
        before = runner.native_games
        study.play([job], range(TRIAL_GAMES), BRIEF_ROWS, is_trial=True)
        is_native = runner.native_games - before > TRIAL_GAMES / 2
    if not is_native:
        study.reporter.warn("The rules run in plain Python, so the bot learns and plays far fewer games than it could.")
        return
    study.speedup = _NATIVE_SPEEDUP
    if not runner.may_compile:
        study.reporter.info("With --compile never, this takes 10 to 20 times as long as its minutes.")


def fix_bots(study: BalanceStudy) -> None:
    """Have any `selfplay` that the user named stay as it is, until the study has it adapt."""
    bots = [
        bot.with_requests(lambda one: one.fixed_to(one.learned(), None)) if _learns(bot) else bot
        for bot in study.job.bots
    ]
    study.job = study.job.with_bots(bots)
    games = study.budget.games
    if any(map(_learns, bots)) and (not games or games * study.plain_cost(study.job) > study.budget.seconds / 20):
        note_speed(study, study.job)


def _learns(bot: BotSpec) -> bool:
    return any(not request.settings.only_if_ready for request in bot.requests)


@dataclass(frozen=True)
class Match:
    """How a bot did alone at a table of another. Without rivals, each fills a table, on the same deals."""

    bot: BotSpec
    others: BotSpec
    result: Estimate
    edge: Estimate
    """The result less the average seat's, or without rivals less the other bot's."""


@dataclass(frozen=True)
class BotChoice:
    """The bot that plays wherever a question is not about bots, and why."""

    bot: BotSpec
    learned: Learned | None
    strategy: BotSpec | None
    """The best of the game's own."""
    matches: list[Match]
    measure: Measure
    is_contest: bool

    @property
    def learner(self) -> BotSpec | None:
        return self.learned.bot if self.learned else None

    @property
    def gain_on_random(self) -> Estimate:
        edges = (one.edge for one in self.matches if one.bot is self.bot and is_random(one.others))
        return next(edges, Estimate.gap([]))

    @property
    def beats_random(self) -> bool:
        return self.gain_on_random.low > 0

    def finding(self, games: int) -> Finding:
        learned, measure = self.learned, self.measure
        own = [one for one in self.matches if one.bot is self.bot or one.bot is self.learner]
        rows: list[list[TableCell]] = [
            [
                one.bot.label,
                one.others.label,
                measure.level(one.result.value),
                Whisker(one.edge),
                measure.signed(one.edge.value),
                measure.signed_span(one.edge),
            ]
            for one in self.matches
        ]
        other = "At a table of" if self.is_contest else "Compared with"
        return Finding(
            "bots",
            QUESTION,
            "note" if self.beats_random else "inconclusive",
            sentences(
                f"{self.bot.label} played, as the strongest bot."
                if self.strategy and learned
                else f"{self.bot.label} played.",
                learned and f"Self-play learned the game from {pluralize(learned.games, 'game')} with itself.",
                learned
                and learned.changes
                and f"It trained on from an earlier report's bot, after a change to {list_in_words(learned.changes)}.",
                *(
                    self._in_words(bot, [one for one in own if one.bot is bot])
                    for bot in {id(x.bot): x.bot for x in own}.values()
                ),
                not self.beats_random and "That is not surely better than random play, so no verdict rests on it.",
            ),
            bots=list(dict.fromkeys(bot.label for one in self.matches for bot in (one.bot, one.others))),
            games=games,
            advice=sentences(
                not self.beats_random and "Give it more --minutes, or write a strategy. Or the choices may not matter.",
                learned
                and learned.changes
                and "This is a quicker, rougher report. For one that owes nothing to the last, add --fresh.",
            ),
            method=(
                "Each of the game's strategies challenges the best so far, and then self-play does. Self-play is "
                "preferred unless it is surely weaker, since it can adapt to a restriction or to a changed card."
            ),
            details={
                "bot": self.bot.label,
                "measure": measure.name,
                "learned_games": learned.games if learned else 0,
                "trained_on_after": learned.changes if learned else [],
                "matches": [
                    {"bot": x.bot.label, "against": x.others.label, "result": x.result, "edge": x.edge}
                    for x in self.matches
                ],
            },
            _evidence=[
                TextTable(["Bot", other, measure.heading, "", "Edge", "Interval"], rows, words=2, title="Matches")
            ],
        )

    def _in_words(self, bot: BotSpec, matches: list[Match]) -> str:
        measure, first = self.measure, matches[0]
        if not self.is_contest:
            others = list_in_words(f"{x.others.label} {measure.level(x.result.value - x.edge.value)}" for x in matches)
            return f"{bot.label} {measure.verb} {measure.level_of(first.result)}, and {others}."
        results = list_in_words(f"{measure.level_of(one.result)} against {one.others.label}" for one in matches)
        even = measure.level(first.result.value - first.edge.value)
        return f"{bot.label} {measure.verb} {results}, where {measure.even_words} is {even}."


def choose_bot(
    study: BalanceStudy, learned: Learned | None, pilot: Sample, is_contest: bool, par: float | None
) -> BotChoice:
    """Find the strongest bot. The `pilot` has some games of the study's first."""
    first, random = study.job.bots[0], study.job.bot_spec("random")
    named = (study.job.bot_spec(spec.label) for spec in usable_strategies(study.job.source.game_class))
    rivals = [
        bot for bot in named if not bot.is_oracle and not bot.requests and replace(bot, label=first.label) != first
    ]
    written = [first] * (not is_random(first)) + rivals
    measure, matches = measure_for(pilot, study.tolerance, is_contest), []

    def meet(bot: BotSpec, others: BotSpec) -> Match:
        table = study.self_play_job(others)
        jobs = [table.with_bots([bot, *table.bots[1:]])] if is_contest else [study.self_play_job(bot), table]
        games = study.budget.size(_PART / (len(written) + 1), sum(map(study.cost, jobs)), _ENOUGH_GAMES)
        played = study.play([replace(job, rotate=True) for job in jobs], range(games), BRIEF_ROWS, is_trial=True)
        own, *other = (Sample(results, par) for results in played)
        usual = measure.own(other[0]) if other else measure.of(own).mean(axis=1)
        matches.append(Match(bot, others, measure.mean(measure.own(own)), measure.gap(measure.own(own) - usual)))
        return matches[-1]

    strategy = next(iter(written), None)
    for challenger in written[1:]:
        if strategy and (edge := meet(challenger, strategy).edge).low > 0:
            # At a larger table, each may do well alone among the other.
            strategy = (
                challenger if pilot.job.players < 3 or edge.value > meet(strategy, challenger).edge.value else strategy
            )
    best = strategy or first
    if learned:
        lead = meet(learned.bot, strategy).edge if strategy else None
        is_as_good = lead is None or lead.value > 0 or (lead.high > 0 and lead.value > -measure.tolerance)
        best = learned.bot if is_as_good else best
    if not is_random(best):
        meet(best, random)
    return BotChoice(best, learned, strategy, matches, measure, is_contest)
