"""The defaults that the commands and their Python functions share."""

GAMES = 10_000
MOST_GAMES_FOR_PRECISION = 100_000_000
GAMES_CHECKED = 200
PERCENTILES = (0, 0.05, 0.15, 0.5, 0.85, 0.95, 1)
TIMEOUT = 10.0
MINUTES = 1.0
TOLERANCE = 0.02
FACTIONS = "faction"
