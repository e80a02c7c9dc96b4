"""The captive protocol, by which a learning program plays the Game of Hidden Rules in lines of text."""
