"""Runs: loading a game, workers, compiling, statistics and checks."""
