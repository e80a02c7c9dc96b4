"""What a lab that studies rule learning runs. The names exported here put a program through a study."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from playbench.lab.agents import Agent, Guess, SurveyQuestion, View
    from playbench.lab.desk.dry_run import run_agent
else:

    def __getattr__(name: str) -> object:
        """Import a name when it is first used, as the captive server starts sooner without them."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{'desk.dry_run' if name == 'run_agent' else 'agents'}"), name)


__all__ = ["Agent", "Guess", "SurveyQuestion", "View", "run_agent"]
