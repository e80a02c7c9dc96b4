"""Experiments in the database that they share with the live tables."""
