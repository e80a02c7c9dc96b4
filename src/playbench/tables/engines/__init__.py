"""The engines that run a table's rules: one interface, for Playbench games and for npm packages."""
