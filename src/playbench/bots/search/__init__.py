"""Bots that look ahead, by replaying the round in a copy of the game and playing on from there."""
