"""Games, players, decisions, chance, snapshot and replay. Standard library only."""
