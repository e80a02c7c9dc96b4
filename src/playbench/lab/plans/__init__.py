"""Experiment plans: their names, their trial lists, and the settings of each series."""
