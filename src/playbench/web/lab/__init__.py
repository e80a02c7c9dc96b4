"""The routes of Hidden Rules experiments, under `/lab`."""
