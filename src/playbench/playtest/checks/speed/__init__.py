"""`check --speed`: which lines keep a game slow, why, and what to write instead."""
