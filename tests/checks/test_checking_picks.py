"""The checks, on choices of several, orders and reactions."""

import pytest
from smugglers import Smugglers

from playbench import Deck, Game, Hand
from playbench.checks.determinism import check_replay, check_reruns, transcribe_some
from playbench.checks.hooks import check_copies
from playbench.checks.peeking import check_peeking
from playbench.checks.secrets import check_answers, check_secrets
from playbench.loader.job import make_job
from playbench.workers.batch import LoadedJob


def loaded(game, bots="random"):
    return LoadedJob(make_job(game, bots=bots))


@pytest.mark.parametrize("bots", ["random", "default"])
def test_a_sound_game_passes(bots):
    job = loaded(Smugglers, bots)
    assert check_secrets(job, effort=0.1) + check_answers(job) == []
    assert check_replay(job, transcribe_some(job, 3, 100), blame_strategy=False) == []
    assert check_reruns(job, seconds=0.2)[0] + check_peeking(job, {0, 1}, effort=0.1) == []


class Dealt(Game):
    def setup(self):
        self.deck = Deck(self, range(8))
        for player in self.players:
            player.hand = Hand(player)
            self.deck.deal(player.hand, 3)

    def play_round(self):
        self.body(*self.players)
        self.players[0].choose("go on", [0, 1])

    def is_over(self):
        return self.round == 1


class Reorders(Dealt):
    def body(self, first, second):
        second.hand.reveal(max(second.hand))
        self.deck.reorder(first, first.choose_order("stack", self.deck.peek(first, 2), secret=True))
        second.choose("wait", [0, 1])
        second.hand.play(self.chance.pick(second.hand))
        self.deck.put_top(*self.deck.draw_many(2))


class PutsBackWhatNeverLeft(Dealt):
    def body(self, first, second):
        self.deck.put_top(*first.choose_order("stack", self.deck.peek(first, 2), secret=True))


def test_peeked_cards_may_be_reordered_but_not_put_on_top_again():
    assert check_copies(loaded(Reorders), 1) + check_secrets(loaded(Reorders), effort=0.3) == []
    [finding] = check_copies(loaded(PutsBackWhatNeverLeft), 1)
    assert (finding.is_warning, "reorder" in finding.repair, "test_checking_picks" in finding.place) == (True,) * 3


class AskedOnlyIfHeld(Dealt):
    def body(self, first, second):
        if 5 in second.hand and second.choose_several("show", [5]):
            second.hand.reveal(5)


class ReactsOnlyIfHeld(Dealt):
    def body(self, first, second):
        if 5 in second.hand and second.react("show", [5]):
            second.hand.reveal(5)


class KeptInAList(Dealt):
    def body(self, first, second):
        kept = second.choose_several("keep", second.hand, 2, secret=True)
        first.choose("guess", [0, 1])
        second.hand.reveal()
        first.score += kept[0]


class ToldInThePrompt(Dealt):
    def body(self, first, second):
        first.choose("guess", [0, 1], prompt=f"Can you beat {max(second.hand)}?")


class PassedOpenly(Dealt):
    def body(self, first, second):
        for card in first.choose_several("pass", list(first.hand), 2):
            first.hand.give(card, second.hand)


@pytest.mark.parametrize(
    ("game", "words"),
    [
        (AskedOnlyIfHeld, "player.react('show', options)"),
        (ReactsOnlyIfHeld, "Ask every time"),
        (KeptInAList, "the variable `kept`"),
        (ToldInThePrompt, "the offer in 'guess'"),
        (PassedOpenly, "Ask with secret=True"),
    ],
)
def test_a_leak_is_found(game, words):
    [finding] = check_answers(loaded(game)) or check_secrets(loaded(game))
    assert words in finding.problem + finding.repair


def test_a_strategy_that_peeks_to_make_its_list_is_found():
    class Peeking(Dealt):
        def body(self, first, second):
            first.choose_order("line", "abc")

    @Peeking.strategy(decision="line", otherwise="random")
    def default(game, me):
        return ["a", "b", "c"] if 5 in game.players[1].hand else ["a", "c", "b"]

    [finding] = check_peeking(loaded(Peeking, "default"), {0})
    assert "answers 'line' differently" in finding.problem
