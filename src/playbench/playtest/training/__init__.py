"""Learning a decision tree from a person's recorded moves, or from watching a bot."""
