"""Experiment plans: their names, their trial lists, and the terms of each series."""
