"""The bundled games, a module each. They use only what `playbench` exports, as any game does."""

REVISIONS = {
    "connect_four": 1,
    "costume": 1,
    "deck_builder": 2,
    "floodwatch": 1,
    "golf": 1,
    "harbour": 1,
    "hearts": 2,
    "hidden_rules": 1,
    "kuhn_poker": 1,
    "no_thanks": 1,
    "pig": 1,
    "stowaway": 1,
    "tic_tac_toe": 1,
}
"""A game's revision rises when its rules or strategies play differently. A checkpoint resumes only the same one."""
