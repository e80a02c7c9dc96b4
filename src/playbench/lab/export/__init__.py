"""Experiments as files, as tidy tables and in the layouts that the labs' analysis scripts read."""
