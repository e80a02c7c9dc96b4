"""A designer's questions about a game, answered by experiment: `report`, `tournament`, `compare` and `tune`."""
