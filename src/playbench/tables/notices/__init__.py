"""Telling people, by e-mail or webhook, what has happened while they were away."""
