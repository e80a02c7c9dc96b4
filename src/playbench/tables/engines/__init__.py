"""What runs the rules of a table: one contract, met by Playbench games and by npm packages."""
