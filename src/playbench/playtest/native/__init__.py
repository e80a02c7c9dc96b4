"""Playing on the native engine: the program for a game, batches of games, and bots at live tables."""
