"""Harbour's table, as text and as a picture."""

from typing import Any, Final

from playbench import Picture, text_table
from playbench.games._drawing import pawn

_FAINT: Final = "#62657a"
_WIDTH: Final = 660
_ACROSS: Final = 4


def write_table(game: Any, seat: int) -> str:
    places = [[place, ", ".join(_gains(place))] for place in game.quay]
    ships = [[ship, ship.kind, _goods(ship), ship.points, game.shipyard.stock(ship)] for ship in game.shipyard]
    players = [
        [one, one.score, one.fish, one.timber, one.coins, game.guild.space(one), _fleet(one)] for one in game.players
    ]
    blocks = [
        f"Round {game.round} of {game.rounds}. {_goal(game, seat)}",
        text_table(places, headings=["Place", "Gives"]),
        text_table(ships, headings=["Ship", "Kind", "Price", "Points", "Left"]),
        "Guild: " + ", ".join([f"{rank.name} {rank.points}" for rank in game.guild]),
        text_table(players, headings=["Player", "Points", "Fish", "Timber", "Coins", "Rank", "Ships"]),
    ]
    return "\n\n".join(blocks)


def draw_table(game: Any, seat: int) -> Picture:
    ships_top = 62 + _height(game.laid_out) + 22
    guild_top = ships_top + _height(len(game.shipyard)) + 22
    players_top = guild_top + 84
    picture = Picture(_WIDTH, players_top + 26 * len(game.players), title="Harbour")
    picture.text(14, 20, f"Round {game.round} of {game.rounds}", align="left", bold=True)
    picture.text(_WIDTH - 14, 20, _goal(game, seat), size=13, align="right")
    for top, heading in [(62, "Quay"), (ships_top, "Shipyard"), (guild_top, "Guild")]:
        picture.text(14, top - 12, heading, size=13, align="left", bold=True, fill=_FAINT)
    for number, place in enumerate(game.quay):
        _draw_card(picture, 62, number, place, _gains(place), "#f3dfb4")
    for number, ship in enumerate(game.shipyard):
        left = game.shipyard.stock(ship)
        lines = [_goods(ship), f"{ship.points} points", f"{ship.kind}, {left} left"]
        _draw_card(picture, ships_top, number, ship, lines, "#cde4f0" if left else "#e6e3dc")
    _draw_guild(picture, game, guild_top)
    for number, player in enumerate(game.players):
        y = players_top + 26 * number
        pawn(picture, 22, y, player, "key")
        picture.text(38, y, f"{player.name}: {player.score} points", size=13, align="left", bold=player.seat == seat)
        picture.text(190, y, f"{player.fish} fish, {player.timber} timber, {player.coins} coins", size=13, align="left")
        picture.text(380, y, _fleet(player), size=13, align="left")
    return picture


def _height(cards: int) -> int:
    return 84 * -(-cards // _ACROSS)


def _draw_card(picture: Picture, top: int, number: int, card: Any, lines: list[str], colour: str) -> None:
    with picture.group(14 + 160 * (number % _ACROSS), top + 84 * (number // _ACROSS), option=card, title=card):
        picture.rectangle(0, 0, 152, 76, corner=7, fill=colour)
        picture.text(76, 14, card, size=13, bold=True)
        for row, line in enumerate(lines):
            picture.text(76, 33 + 15 * row, line, size=11)


def _draw_guild(picture: Picture, game: Any, top: int) -> None:
    width = (_WIDTH - 25) / len(game.guild)
    for position, rank in enumerate(game.guild):
        picture.rectangle(14 + width * position, top, width * 0.94, 62, corner=5, fill="#e4dcc8", title=rank)
        picture.text(14 + width * (position + 0.47), top + 11, rank.points, size=12, bold=True)
    for player in game.players:
        x = 14 + width * (game.guild.position(player) + 0.47)
        pawn(picture, x - 10 + 20 * (player.seat % 2), top + 31 + 19 * (player.seat // 2), player, "guild")


def _amounts(card: Any, columns: list[str]) -> str:
    amounts = [(getattr(card, column), column) for column in columns]
    return ", ".join([f"{count} {word.removesuffix('s') if count == 1 else word}" for count, word in amounts if count])


def _gains(place: Any) -> list[str]:
    special = {"dues": [f"and {place.rate} per ship of yours"], "fees": [f"and {place.rate} per step of yours"]}
    lines = [_goods(place), _amounts(place, ["steps", "points"]), *special.get(place.resolver, [])]
    return [line for line in lines if line]


def _goods(card: Any) -> str:
    return _amounts(card, ["fish", "timber", "coins"])


def _fleet(player: Any) -> str:
    return ", ".join([ship.name for ship in player.ships])


def _goal(game: Any, seat: int) -> str:
    goal = game.find_player(seat).goal[0]
    thing = {"steps": "step in the guild", "ships": "ship"}.get(goal.counts, f"{goal.counts} ship")
    outright = _amounts(goal, ["points"])
    return f"Your goal, {goal.name}: {outright}{' and ' * bool(outright)}{goal.each} per {thing}"
