"""Exporting experiments, as tidy tables and in the layouts of the Rule Game server."""
