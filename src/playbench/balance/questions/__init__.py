"""The questions of a report. Each module has `ask(baseline)`, which returns a finding, or None if none applies."""
