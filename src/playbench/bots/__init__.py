"""Bots. They know no particular game."""
