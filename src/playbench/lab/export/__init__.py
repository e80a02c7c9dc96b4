"""Experiments as files, in the layouts that the labs' analysis scripts read."""
