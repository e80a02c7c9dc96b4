"""Engines from npm, written for Boardgamers, which run under Node."""
