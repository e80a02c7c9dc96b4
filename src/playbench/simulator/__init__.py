"""The simulator, with no HTTP: games that are watched move by move, and playtests that are begun from a page."""
