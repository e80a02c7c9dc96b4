"""Custom bots that are named by their file: `my_bot.py`, `my_bot.py:careful` or `my_bot.py:careful:risk=2`."""

import re
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from types import FunctionType
from typing import Any

from playbench.bots.registry import plan_bot, plan_code
from playbench.bots.spec import BotPlan, is_custom_bot
from playbench.core.errors import InputError, nearest
from playbench.playtest.importing import import_file, module_name
from playbench.playtest.sources import Source

_FILE = re.compile(r"\s*((?:[A-Za-z]:)?[^:]+\.py)\s*(?::(.*))?")


def plan_any_bot(source: Source, wanted: str | Callable[..., Any]) -> BotPlan:
    named = _FILE.fullmatch(wanted) if isinstance(wanted, str) else None
    if named is None:
        return plan_bot(source.game_class, wanted)
    path, words = Path(named[1]), [word.strip() for word in named[2].split(":")] if named[2] else []
    if not path.is_file():
        raise InputError(f"There is no bot file {path}. {nearest(str(path), map(str, path.parent.glob('*.py')))}")
    file = path.resolve()
    module = next((one for one in list(sys.modules.values()) if getattr(one, "__file__", None) == str(file)), None)
    if module is None or module.__name__ == "__main__":
        module = import_file(file, module_name(file))
    defined = {
        name: code
        for name, code in vars(module).items()
        if isinstance(code, FunctionType | type) and code.__module__ == module.__name__ and name[0] != "_"
    }
    marked = {name: code for name, code in defined.items() if is_custom_bot(code)} or defined
    if words and words[0] in defined:
        name, code = f"{path}:{words[0]}", defined[words.pop(0)]
    elif len(marked) == 1 and not (words and words[0].isidentifier() and "Did you" in nearest(words[0], defined)):
        name, [code] = str(path), marked.values()
    else:
        raise InputError(f"Say which bot in {path} to use, as {path}:NAME. {nearest(''.join(words[:1]), marked)}")
    return replace(plan_code(source.game_class, name, code, words), file=(file, module.__name__))
