"""What a bot loses at Kuhn poker to a rival that knows its probabilities, and answers them perfectly."""

from collections import defaultdict
from collections.abc import Callable
from types import SimpleNamespace

from learned_bots import play_here
from scipy.stats import binomtest

from playbench.bots.basic import UniformBot
from playbench.bots.selfplay.facts import ONE
from playbench.core.referee import Bot
from playbench.games.kuhn_poker import RANKS, Gambler, nash
from playbench.loader.job import Job, make_job

HANDS = 3000

Policy = dict[tuple[int, str, int], float]
"""The probability of a bet or a call, by seat, decision and rank. Those three are all that a player knows."""
OddsReader = Callable[[Bot, Gambler, str], float]
"""Returns the probability of a bet or a call in the decision that the bot has just made."""


def network_odds(bot: Bot, me: Gambler, decision: str) -> float:
    """Return the probability with which a learned bot really plays: options below its floor are never picked."""
    odds = bot.probabilities(2)
    passive, active = (share if share >= bot._floor / ONE * max(odds) else 0.0 for share in odds)
    return active / (passive + active)


def nash_odds(bot: Bot, me: Gambler, decision: str) -> float:
    asked = []
    nash(None, me, decision, SimpleNamespace(happens=asked.append))
    return asked[0]


class Interviewer(UniformBot):
    """Puts each decision to a bot and notes its answer, but plays at random so that every position comes up."""

    def __init__(self, bot: Bot, read_odds: OddsReader, answers: dict) -> None:
        super().__init__()
        self.looks_ahead, self.recalls_moves = bot.looks_ahead, bot.recalls_moves
        self.bot, self.read_odds, self.answers = bot, read_odds, answers

    def begin(self, key) -> None:
        super().begin(key)
        self.bot.begin(self.chance._word())

    def choose(self, me, name, options, about) -> int:
        pick = self.bot.choose(me, name, options, about)
        self.answers[me.seat, name, RANKS.index(me.hand[0])].append((self.read_odds(self.bot, me, name), pick))
        return super().choose(me, name, options, about)


def policy_of(job: Job, read_odds: OddsReader) -> Policy:
    """Return the probabilities of the job's bot in real games, having checked them against the picks that it made."""
    answers, policy = defaultdict(list), {}
    for _ in play_here(job, [Interviewer(bot, read_odds, answers) for bot in job.lineup(0)], HANDS):
        pass
    for position, given in answers.items():
        odds, picks = zip(*given, strict=True)
        assert len(set(odds)) == 1, f"Its probabilities at {position} depend on more than the seat knows."
        assert binomtest(sum(picks), len(picks), odds[0]).pvalue > 1e-6, f"It does not play {position} as was read."
        policy[position] = odds[0]
    return policy


def loss_to_best_response(policy: Policy) -> float:
    """Return the chips that a policy loses in a hand, on average over both seats."""
    total = 0.0
    for mine in range(3):
        showdowns = {theirs: 1 if mine > theirs else -1 for theirs in range(3) if theirs != mine}
        for seat in (0, 1):  # the policy's
            check = bet = fold = call = 0.0
            for theirs, won in showdowns.items():
                bets, calls = policy[seat, "open", theirs], policy[seat, "answer", theirs]
                check += (1 - bets) * won
                bet += (1 - bets if seat == 0 else 1) * (calls * 2 * won + 1 - calls)
                fold -= bets
                call += bets * 2 * won
            total += max(check, bet) + max(fold, call) if seat == 0 else max(check + max(fold, call), bet)
    return total / 12


def check_known_losses() -> None:
    """Check the best response: the equilibrium loses nothing, and random play 11/24 of a chip."""
    for bot, read_odds, known in ("nash", nash_odds, 0), ("random", lambda *_: 0.5, 11 / 24):
        loss = loss_to_best_response(policy_of(make_job("kuhn-poker", bots=bot), read_odds))
        assert abs(loss - known) < 1e-9, f"{bot} loses {loss}, not {known}."
