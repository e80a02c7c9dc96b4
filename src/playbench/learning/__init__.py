"""Learning from play: decision trees, and views as numeric features."""
