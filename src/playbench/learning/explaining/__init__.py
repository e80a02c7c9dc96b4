"""Explaining any bot in the words of its game: what it picks how often, and short rules that imitate it."""
