"""The things on a hole, each drawn about the origin, to fit a tile that is `TILE` wide."""

from typing import Final

from playbench import Picture

TILE: Final = 24
NIGHT: Final = "#1b1a2b"
CREAM: Final = "#fbf5e4"
MIST: Final = "#aeb0c8"
GOLD: Final = "#f5bd3c"
BLOOD: Final = "#d8404c"
TIMBER: Final = "#b07a45"
DARK_TIMBER: Final = "#6b4423"
BALLS: Final = ["#ffffff", "#ffb02e", "#58c4ff", "#ff8ad1"]


def tee(picture: Picture) -> None:
    picture.rectangle(-9, -9, 18, 18, corner=4, fill="#5d9960", stroke=CREAM, stroke_width=1)
    picture.circle(0, 0, 1.6, fill=CREAM)


def cup(picture: Picture) -> None:
    picture.circle(0, 0, 8.4, fill=NIGHT, stroke=CREAM, stroke_width=1.6)
    picture.line(0, 0, 0, -25, stroke=DARK_TIMBER, stroke_width=2)
    picture.polygon([(1, -25), (15, -20), (1, -14.5)], fill=BLOOD, stroke=NIGHT, stroke_width=0.6)


def monster(picture: Picture) -> None:
    picture.path("M-8 -4L-9.5 -12L-3 -8ZM8 -4L9.5 -12L3 -8Z", fill=CREAM, stroke=NIGHT, stroke_width=0.8)
    picture.path("M-10 9V0A10 9.5 0 0 1 10 0V9L6.5 6.5L3.3 10L0 7L-3.3 10L-6.5 6.5Z", fill="#9139b5", stroke=NIGHT)
    picture.circle(0, -2.2, 4.2, fill=CREAM)
    picture.circle(0.6, -1.8, 2, fill=NIGHT)
    picture.path("M-5 3.2L-3.3 5.8L-1.7 3.4ZM5 3.2L3.3 5.8L1.7 3.4Z", fill=CREAM)


def chest(picture: Picture) -> None:
    picture.path("M-10 8V-3Q-10 -8 -5 -8H5Q10 -8 10 -3V8Z", fill="#9a5b28", stroke=NIGHT)
    picture.path("M-6 -7V7M6 -7V7M-9 -1H9", fill="none", stroke=GOLD, stroke_width=1.6)
    picture.rectangle(-2.2, -3, 4.4, 5.5, corner=1, fill=GOLD, stroke=NIGHT, stroke_width=0.7)


def bumper(picture: Picture) -> None:
    picture.circle(0, 0, 10.3, fill="#2f9fb3", stroke=NIGHT)
    picture.circle(0, 0, 6.3, fill="#8fe3ec")
    picture.circle(-2, -2, 2, fill=CREAM)


def slope(picture: Picture) -> None:
    """It falls to the right."""
    picture.path("M-3 -5L3 0L-3 5", fill="none", stroke="#e6f2cf", stroke_width=2.2)


def ramp(picture: Picture) -> None:
    """It rises to the right."""
    for step, shade in enumerate(["#b9854e", "#cb9a60", "#ddb074", "#eec88c"]):
        picture.rectangle(-12 + 6 * step, -12, 6, 24, fill=shade)
    picture.polygon([(-4, -5), (5, 0), (-4, 5)], fill=DARK_TIMBER)
    picture.rectangle(10.5, -12, 1.5, 24, fill=DARK_TIMBER)


def raised_bridge(picture: Picture) -> None:
    picture.rectangle(-10, -10, 20, 20, fill="none", stroke=TIMBER, stroke_width=1.2, dash=3)


def planks(picture: Picture) -> None:
    picture.rectangle(-12, -12, 24, 24, fill=TIMBER)
    picture.path("M-12 -11V11M-6 -11V11M0 -11V11M6 -11V11M12 -11V11", fill="none", stroke=DARK_TIMBER)


def moving_wall(picture: Picture, width: float, height: float) -> None:
    """The origin is its top left."""
    picture.rectangle(0, 0, width, height, corner=3, fill="#7d4b3a", stroke=NIGHT)
    picture.rectangle(4, 4, width - 8, height - 8, corner=2, fill="none", stroke=GOLD, stroke_width=1.2)


def burst(picture: Picture, colour: str) -> None:
    for angle in range(0, 360, 36):
        with picture.group(turn=angle):
            picture.line(11, 0, 19 if angle % 72 else 24, 0, stroke=colour, stroke_width=2.5)


def ball(picture: Picture, seat: int) -> None:
    picture.circle(1, 1.5, 4.6, fill=NIGHT, opacity=0.35)
    picture.circle(0, 0, 4.6, fill=BALLS[seat], stroke=NIGHT, stroke_width=1.1)


def compass(picture: Picture) -> None:
    """Round the ball in play, to read an angle from."""
    picture.circle(0, 0, 17, fill="none", stroke=NIGHT, stroke_width=0.8, opacity=0.55)
    for angle in range(0, 360, 30):
        with picture.group(turn=-angle):
            picture.line(17, 0, 20 if angle % 90 else 23, 0, stroke=NIGHT, opacity=0.7)
    picture.text(29, 0, 0, size=9, bold=True, fill=NIGHT)
    picture.text(0, -29, 90, size=9, bold=True, fill=NIGHT)
