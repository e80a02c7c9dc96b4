"""A game's components: decks, hands, secrets and dice, which hide things, and tracks, boards and markets."""
