"""Finding what a rule does not do, though it loads: the silent traps of the language, and stalemates."""
