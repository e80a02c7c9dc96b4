"""The engine of the Game of Hidden Rules."""
