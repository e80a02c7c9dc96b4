"""The researcher's side of an experiment: checking and rehearsing a plan, watching it run, privacy and payment."""
