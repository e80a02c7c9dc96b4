"""The compiled path: the core, the parts, the bots and a game's rules, built together by mypyc."""
