"""The questions of a report. Each module has `ask(ground)`: a finding, or None if it does not apply."""
