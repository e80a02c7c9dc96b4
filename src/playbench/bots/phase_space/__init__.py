"""The bot `phase-space`, which searches a continuous decision by simulation."""
