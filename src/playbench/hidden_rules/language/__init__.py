"""The rule language: from a file's text to rows of atoms that can judge a move."""
