import pytest
from support import seen, table

from playbench import Game, Record, RulesError, Track

SPACES = [Record(name=name, resolver="drink" * (name == "Well"), depth=3) for name in ("Gate", "Well", "Keep")]


def test_a_pawn_appears_on_first_mention_at_the_start_which_is_the_first_space_unless_named():
    assert Track(SPACES).space("marker") is SPACES[0]
    track = Track(SPACES, start="Well")
    assert (track.position("marker"), track.space("marker").depth) == (1, 3)


@pytest.mark.parametrize(("loop", "visited"), [(False, "cddba"), (True, "cbcab")])
def test_a_pawn_goes_either_way_and_stops_at_the_ends_unless_they_loop(loop, visited):
    track = Track("abcd", loop=loop)
    assert "".join(track.move("pawn", steps) for steps in (2, 3, 9, -2, -7)) == visited


def test_looking_ahead_moves_nothing():
    track = Track(range(10, 20))
    assert (track.space("pawn", 4), track.space("pawn")) == (14, 10)


def test_pawns_are_players_or_markers_and_can_be_placed_or_sent_to_either_end():
    first, second = table(2).players
    track = Track(SPACES, start="Well", pawns={first: "Gate", second: "Keep", "doom": "Keep"})
    assert track.pawns_on("Keep") == [second, "doom"]
    assert (track.place("doom"), track.place(first, position=-1), track.place(second, "Gate")) == (
        SPACES[1],
        SPACES[2],
        SPACES[0],
    )
    assert [track.pawns_on(space) for space in track] == [[second], ["doom"], [first]]


def test_spaces_that_are_alike_go_by_position():
    track = Track(["grass", "pit", "grass"], pawns=["hare", "snail"])
    track.move("hare", 2)
    assert (track.pawns_on(position=2), track.pawns_on(position=0)) == (["hare"], ["snail"])
    with pytest.raises(RulesError, match=r"2 spaces 'grass'\. Say which: position=0"):
        track.pawns_on("grass")


def test_a_pawn_triggers_the_resolver_of_its_space():
    class Walk(Game):
        def resolve_drink(self, space, player):
            player.score += space.depth

    game, track = table(game_class=Walk), Track(SPACES)
    for _ in range(2):
        game.resolve(track.move(game.players[0], 1), game.players[0])
    assert game.players[0].score == 3


def test_a_seat_sees_the_spaces_and_pawns():
    game = table(2)
    track = Track(SPACES, pawns=game.players)
    track.move(game.players[1], 2)
    assert seen(track, 0) == {
        "part": "track",
        "spaces": ["Gate", "Well", "Keep"],
        "loop": False,
        "pawns": {"Seat 0": 0, "Seat 1": 2},
    }


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: Track([]), "at least one space"),
        (lambda: Track(SPACES, start="Wel"), "Did you mean 'Well'"),
        (lambda: Track(SPACES, pawns=["doom"]).move("dom", 1), "Did you mean 'doom'"),
        (lambda: Track(SPACES).place("doom", position=3), "from 0 to 2"),
    ],
)
def test_misuse_is_explained(misuse, message):
    with pytest.raises(RulesError, match=message):
        misuse()
