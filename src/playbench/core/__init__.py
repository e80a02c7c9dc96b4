"""Games, players, decisions, chance, snapshot and replay. It needs only the standard library and greenlet."""
