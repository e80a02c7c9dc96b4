"""The course of an experiment: episodes, series, rewards, bots, and what a participant is shown."""
