"""Playbench games as an engine."""
