"""Floodwatch's town, as text and as a picture."""

from typing import Any

from playbench import Picture, text_table
from playbench.games._drawing import pawn


def write_town(game: Any) -> str:
    rows = [
        [
            district + " (town hall)" * (district == game.town_hall),
            f"{game.water[district]} of {game.brim}",
            ", ".join([warden.name for warden in game.players if warden.at == district]),
            ", ".join(game.town.neighbours(district)),
        ]
        for district in game.town
    ]
    return f"{_status(game)}\n\n{text_table(rows, headings=['District', 'Water', 'Wardens', 'Leads to'])}"


def draw_town(game: Any, pump: str) -> Picture:
    picture = Picture(600, 420, title="Floodwatch")
    picture.text(300, 20, _status(game), size=13)
    spots = _spots(game.town)
    for district, (x, y) in spots.items():
        for neighbour in game.town.neighbours(district):
            picture.line(x, y, spots[neighbour][0], spots[neighbour][1], stroke="#c4b99f", stroke_width=5)
    for district, (x, y) in spots.items():
        with picture.group(x, y, option=district, title=f"{district}: {game.water[district]} water"):
            _draw_district(picture, game, district)
    for warden in game.players:  # last, so that none passes under a district as it moves
        here = [other.seat for other in game.players if other.at == warden.at]
        with picture.group(spots[warden.at][0], spots[warden.at][1], option=warden.at):
            pawn(picture, 20 * (here.index(warden.seat) - (len(here) - 1) / 2), 21, warden, "warden")
    with picture.group(300, 394, option=pump):
        picture.rectangle(-45, -16, 90, 32, corner=8, fill="#2470c2")
        picture.text(0, 0, "Pump", fill="white", bold=True)
    return picture


def _status(game: Any) -> str:
    return (
        f"Actions left: {game.actions_left}. Rain: {game.rain} a turn. Cards left: {len(game.deck)}. "
        f"Dykes burst: {game.bursts} of {game.bursts_to_lose}."
    )


def _spots(town: Any) -> dict[str, tuple[float, float]]:
    """The sheet's coordinates, stretched to fill the picture."""
    xs, ys = [town[district].x for district in town], [town[district].y for district in town]
    return {name: (70 + 460 * _share(town[name].x, xs), 85 + 240 * _share(town[name].y, ys)) for name in town}


def _share(value: float, values: list[float]) -> float:
    return (value - min(values)) / (max(values) - min(values)) if max(values) > min(values) else 0.5


def _draw_district(picture: Picture, game: Any, district: str) -> None:
    water = game.water[district]
    picture.rectangle(-46, -36, 92, 72, corner=10, fill="#f5c9b8" if water == game.brim else "#e9e0c8")
    picture.text(0, -21, district, size=14, bold=True)
    if district == game.town_hall:
        picture.polygon([(-30, -36), (0, -54), (30, -36)], fill="#8c5a3c", title="Town hall")
    for level in range(game.brim):
        x = min(16.0, 80 / game.brim) * (level - (game.brim - 1) / 2)
        picture.circle(x, -1, 6, fill="#2470c2" if level < water else "none", stroke="#2470c2")
