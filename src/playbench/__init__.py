"""Write a game's rules once, and bots play it."""
