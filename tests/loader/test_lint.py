"""A beginner's slips are named, rather than ignored or left to fail far away."""

import pytest
from commanding import command

import playbench
from playbench import PlaybenchError

GAME = """


class Seat(Player):
    {seat}

class Duel(Game[Seat]):
    def is_over(self):
        return self.round == 2

    def play_round(self):
        self.players[0].score += self.players[0].choose("card", [1, 2])
        {rules}

    {member}
{strategy}
"""


def game(write, seat="pass", rules="pass", member="pass", strategy=""):
    return write(GAME.format(seat=seat, rules=rules, member=member, strategy=strategy))


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ({"member": "def finnish(self): pass"}, "line 15: Nothing uses Duel.finnish. Did you mean `finish`?"),
        ({"member": "def set_up(self): pass"}, "Did you mean `setup`?"),
        ({"member": "def is_over(self): self.round == 3"}, "line 15: is_over() never returns its answer"),
        ({"member": "def stats(self): {'round': self.round}"}, "stats() never returns its answer"),
        ({"member": "lowest_win = True"}, "Did you mean `lowest_wins`?"),
        ({"member": "bookkeeping = ['turn']", "seat": "turns: int"}, "no attribute. Did you mean 'turns'?"),
        ({"member": "bookkeeping = 'turns'"}, 'as in ["turns"]'),
        ({"member": "bookkeeping = ['score']"}, "which every table shows"),
        ({"member": "players = 4"}, "write `seats = 4`"),
        ({"member": "def prepare(self): pass"}, "line 15: Write this method as prepare(self, book)."),
        ({"seat": "def __init__(self, name): pass"}, "line 5: Playbench makes each Seat itself"),
        ({"rules": "self.round += 1"}, "line 13: Do not set self.round"),
        ({"rules": "self.winners = []"}, "it would hide the method winners()"),
        ({"rules": "self.gold = tracked(3)"}, "belongs in a class body"),
        ({"rules": "self.players = [Seat(), Seat()]"}, "Playbench makes the players"),
        ({"strategy": "@Duel.strategy\ndef default(me, options): pass"}, "Write default(game, me, ...)"),
    ],
)
def test_a_slip_in_the_class_is_refused_before_any_game(write, slip, message):
    done = command("run", game(write, **slip))
    assert (done.returncode > 0, done.stdout, len(done.stderr.splitlines())) == (True, "", 1)
    assert message in done.stderr


def test_a_hook_may_be_left_empty_for_now(write):
    assert playbench.run(game(write, member="def picture(self, seat: int): pass"), 3).failed == 0


def test_a_helper_may_have_a_name_like_a_hooks(write):
    assert playbench.run(game(write, rules="self.winner()", member="def winner(self): pass"), 3).failed == 0


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ({"rules": "self.players[1].seat = 0"}, "seat never changes"),
        ({"rules": "Deck(self, [1]).deal(self.players[0])"}, "deck.deal(player.hand)"),
        ({"rules": "Hand(self, [1]).remove(1)"}, "hand.play(card)"),
        ({"rules": "self.resolve(Record(effect='heal'))"}, "has no `resolver`"),
        (
            {"rules": "card = Record('cards.csv', name='Imp', power=''); card.power > 1"},
            "Imp has a blank power in cards",
        ),
        (
            {"rules": "card = Record('cards2.csv', name='Imp 2', cost='$3'); card.cost > 1"},
            "the cost of Imp 2 in cards2.csv is '$3', which is text",
        ),
        (
            {
                "rules": "self.lot = Record(name='Vase', notes='', set='No. 2', points='4 pts')\n"
                "        self.lot.points > 1"
            },
            "the points of Vase is '4 pts'",
        ),
        (
            {"rules": "pile = [Record(name='Fig', cost=1), Record(name='Imp', cost='$3')]; max(c.cost for c in pile)"},
            "the cost of Imp is '$3'",
        ),
        ({"rules": "Hand(self, [1]).give(1, self.players[0])"}, "hand.give(card, other.hand)"),
        ({"rules": "Hand.pass_along(self.players)"}, "Name each hand once"),
        ({"rules": "self.players[0].choose('card', Deck(self).draw_many(2))"}, "a deck has run out"),
        ({"member": "def is_over(self): return self.play_round"}, "returned a method"),
    ],
)
def test_a_slip_in_play_is_explained(write, slip, message):
    assert message in playbench.run(game(write, **slip), 1).failures[0].message


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ({"member": "def is_over(self): return True"}, "over before its first round"),
        (
            {"strategy": "@Duel.strategy(decision='cards', otherwise='random')\ndef default(game, me): return 2"},
            "never asked to choose in a decision called 'cards'. Did you mean 'card'?",
        ),
    ],
)
def test_a_run_and_a_check_both_give_their_warnings(write, slip, message):
    assert message in playbench.run(game(write, **slip), 20).notices[0]
    assert message in repr(playbench.check("game.py", 20))


@pytest.mark.parametrize("heading", ["Cuont", "Quantity"])
def test_a_count_column_by_another_name_is_not_passed_over(write, heading):
    book = playbench.Workbook.open(write(f"Name,{heading}\nImp,3\n", "cards.csv"))
    with pytest.raises(PlaybenchError, match="number of copies"):
        book.records("Cards")
    assert (len(book.records("Cards", count=heading)), len(book.records("Cards", count=None))) == (3, 1)


def test_a_player_who_is_out_cannot_win_and_statistics_may_go_by_player(write):
    stats = "def stats(self): return {'score': 7, 'place': {player: 1 for player in self.players} | {0: 2}}"
    result = playbench.run(game(write, rules="self.round == 2 and self.players.pop(0)", member=stats), 10)
    assert [seat.win_share for seat in result.seats] == [0, 1]
    assert (result.stats["place"].by_seat, result.stats["score.own"].mean) == ([2, 1], 7)
