"""Decks, hands, secrets and dice: the components that hold a game's luck and hidden information."""
