"""Supervised child processes, and watching files."""
