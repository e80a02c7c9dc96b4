"""The questions of a report. Each module has `ask(study)`, which gives a finding, or None if it does not apply."""
