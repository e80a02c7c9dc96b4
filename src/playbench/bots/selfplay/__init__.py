"""The bot that has learned a game by self-play: what it reads of a position, its network, and its file."""
