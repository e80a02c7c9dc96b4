from typing import ClassVar

import pytest
from support import Empty, played, table

from playbench import Deck, Game, Player, Record, RulesError, param, tracked
from playbench.core.game import winners_of
from playbench.core.serialize import ORACLE, to_plain


def test_hooks_run_in_order_and_the_end_is_asked_before_the_first_round():
    class Recorded(Game):
        calls: ClassVar = []

        def prepare(self, book):
            self.calls.append("prepare")

        def setup(self):
            self.calls.append(f"setup {self.round}")

        def is_over(self):
            self.calls.append("over?")
            return self.round == 2

        def play_round(self):
            self.calls.append(f"round {self.round}")

        def finish(self):
            self.calls.append("finish")

    played(Recorded)
    assert Recorded.calls == ["prepare", "setup 0", "over?", "round 1", "over?", "round 2", "over?", "finish"]


def test_each_game_and_player_gets_its_own_copy_of_a_starting_value():
    class Seat(Player):
        bag = []

    class Sharing(Game[Seat]):
        grid: list[list[int]] = [[], []]

    one, other = table(game_class=Sharing), table(game_class=Sharing)
    one.grid[0].append(1)
    one.players[0].bag.append("gem")
    assert (other.grid, one.players[1].bag, Sharing.grid) == ([[], []], [], [[], []])


def test_a_subclass_can_fix_a_parameter():
    class Base(Empty):
        size = param(3)

    class Large(Base):
        size = 9

    assert (played(Base).size, played(Large).size) == (3, 9)


def test_parts_cannot_be_shared_between_games():
    class Eager(Empty):
        def prepare(self, book):
            self.deck = Deck(self, [1])

    with pytest.raises(RulesError, match="do the rest in setup"):
        played(Eager)


class Hero(Player):
    health: int = tracked(5, low=0, high=8)
    gold: float = tracked(0.0)


class Quest(Game[Hero]):
    doom: int = tracked(0, high=3)

    def setup(self):
        self.players[0].gold = 10

    def is_over(self):
        return True


def test_tracked_numbers_are_clamped_and_count_what_really_changed():
    hero = played(Quest).players[0]
    for change in [+2, +5, +1, -3, -9, 0]:
        hero.health += change
    tracker = hero.tracker("health")
    assert hero.health == 0
    assert (tracker.rises, tracker.rise_total, tracker.falls, tracker.fall_total, tracker.unchanged) == (2, 3, 2, -8, 2)
    assert (tracker.changes, tracker.net) == (6, -5)


def test_setup_does_not_count_as_a_change_and_untouched_numbers_read_as_zeros():
    hero = played(Quest).players[0]
    assert (hero.gold, hero.tracker("gold").changes, hero.tracker("gold").net) == (10, 0, 0)


def test_a_limit_can_be_moved_for_one_player_and_the_game_can_track_numbers_too():
    game = played(Quest)
    game.players[0].tracker("health").high = 20
    game.players[0].health = game.players[1].health = game.doom = 99
    assert (game.players[0].health, game.players[1].health, game.doom) == (20, 8, 3)
    with pytest.raises(RulesError, match="Did you mean 'health'"):
        game.players[0].tracker("helth")


def test_turn_order_changes_but_seats_do_not():
    game = table(players=4)
    game.rotate_players()
    game.move_to_front(game.find_player(3))
    assert [player.seat for player in game.players] == [3, 1, 2, 0]
    assert game.player_after(game.find_player("Seat 0")).seat == 3
    assert game.player_after(game.find_player(1)).seat == 2


def test_a_random_opponent_is_never_oneself_or_a_teammate():
    game = table(players=5)
    me, mate = game.players[:2]
    me.team = mate.team = "red"
    assert {game.random_opponent(me).seat for _ in range(60)} == {2, 3, 4}
    assert {game.random_opponent(me, lambda other: other.seat % 2 == 0).seat for _ in range(60)} == {2, 4}
    assert game.random_opponent(me, lambda other: False) is None


@pytest.mark.parametrize(
    ("scores", "teams", "lowest_wins", "expected"),
    [
        ([1, 3, 2], [None] * 3, False, (0b010, 1)),
        ([1, 3, 2], [None] * 3, True, (0b001, 1)),
        ([3, 3, 2], [None] * 3, False, (0b011, 2)),
        ([2, 3, 2], ["a", "b", "a"], False, (0b101, 1)),
        ([2, 4, 2], ["a", None, "a"], False, (0b111, 2)),
    ],
)
def test_the_best_side_wins_and_tied_sides_share(scores, teams, lowest_wins, expected):
    game = table()
    game.lowest_wins = lowest_wins
    for player, score, team in zip(game.players, scores, teams, strict=True):
        player.score, player.team = score, team
    assert winners_of(game) == expected


@pytest.mark.parametrize(("won", "expected"), [(True, (0b111, 1)), (False, (0, 0))])
def test_a_cooperative_table_wins_or_loses_as_one(won, expected):
    game = table()
    game.is_won = lambda: won
    assert winners_of(game) == expected


def test_a_named_winner_brings_their_team():
    game = table()
    game.players[0].team = game.players[2].team = "spies"
    game.winners = lambda: [game.players[2]]
    assert winners_of(game) == (0b101, 1)


def test_a_card_calls_its_resolver_with_any_arguments():
    class Spells(Empty):
        def resolve_heal_all(self, card, factor):
            return card.power * factor

    game = table(game_class=Spells)
    assert game.resolve(Record(resolver="Heal all", power=3), 2) == 6
    assert game.resolve(Record(resolver="")) is game.resolve(7) is None
    with pytest.raises(RulesError, match="Did you mean 'heal_all'"):
        game.resolve(Record(resolver="hael all"))


def test_cards_react_to_an_event_in_the_order_given():
    class Spells(Empty):
        def resolve_vanish(self, card, in_play):
            in_play.remove(card)
            return card.name

    game = table(game_class=Spells)
    in_play = [Record(name=name, on_end_of_turn="" if name == "Elf" else "Vanish") for name in ("Orc", "Imp", "Elf")]
    assert game.trigger("end of turn", in_play, in_play) == ["Orc", "Imp"]
    assert game.trigger("end of turn", in_play, in_play) == []
    with pytest.raises(RulesError, match="Elf has no `on_gain`"):
        game.trigger("gain", in_play)


def test_a_record_keeps_any_property_and_names_the_nearest_to_a_misspelt_one():
    card = Record("cards.csv", name="Imp", hit_points=2, count=4)
    assert (card.hit_points, card["Hit Points"], card.count, str(card)) == (2, 2, 4, "Imp")
    with pytest.raises(AttributeError, match=r"cards\.csv has no column 'hitpoints'\. Did you mean 'hit_points'"):
        _ = card.hitpoints
    with pytest.raises(RulesError, match="cannot be changed"):
        card.hit_points = 1


def test_even_an_oracle_is_shown_only_a_cards_own_values():
    assert to_plain(Record("cards.csv", name="Imp", cost=2), ORACLE) == {"name": "Imp", "cost": 2}
