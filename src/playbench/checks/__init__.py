"""`playbench check`, and the checks that other commands run by themselves."""
