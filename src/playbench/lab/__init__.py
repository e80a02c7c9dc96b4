"""Rule-learning experiments. The names exported here put a program through a study."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from playbench.lab.admin.dry_run import run_agent
    from playbench.lab.agents import Agent, Guess, SurveyQuestion, View
else:

    def __getattr__(name: str) -> object:
        """Import a name when it is first used, so that the captive server starts sooner."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{'admin.dry_run' if name == 'run_agent' else 'agents'}"), name)


__all__ = ["Agent", "Guess", "SurveyQuestion", "View", "run_agent"]
