"""Importing a designer's files afresh."""

import importlib
import importlib.util
import re
import sys
from pathlib import Path
from types import ModuleType

from playbench.core.time_limit import time_limit

_LIBRARY_FOLDERS = ("site-packages", "dist-packages")
_LOAD_TIMEOUT = 60
_TOO_SLOW = f"The file was still loading after {_LOAD_TIMEOUT} s. Do slow work in prepare(), not at the top."

_imported: set[str] = set()
_searched: list[str] = []


def import_file(file: Path, name: str) -> ModuleType:
    """Run `file` as the module `name`."""
    _add_to_path(str(file.parent))
    before = set(sys.modules)
    # Cached bytecode goes by size and whole seconds, so it would hide a quick edit of one digit.
    wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        spec = importlib.util.spec_from_file_location(name, file)
        assert spec is not None
        assert spec.loader is not None
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        with time_limit(_LOAD_TIMEOUT, _TOO_SLOW):
            spec.loader.exec_module(module)
        return module
    finally:
        sys.dont_write_bytecode = wrote_bytecode
        _imported.add(name)
        _imported.update(other for other in set(sys.modules) - before if lies_beside(sys.modules[other], file))


def forget_files() -> None:
    """Forget what `import_file` has imported, so that edits take effect and names are free again."""
    while _imported:
        sys.modules.pop(_imported.pop(), None)
    while _searched:
        if (folder := _searched.pop()) in sys.path:
            sys.path.remove(folder)


def module_name(file: Path) -> str:
    """Return the name to import `file` under: its own, unless that is no identifier or belongs to another module."""
    if file.stem.isidentifier() and file.stem.isascii() and file.stem != "__main__":
        rival = importlib.util.find_spec(file.stem)
        if rival is None or (rival.origin is not None and Path(rival.origin).resolve() == file):
            return file.stem
    return "rules_" + re.sub(r"\W", "_", file.stem, flags=re.ASCII)


def is_library(file: str | Path) -> bool:
    return any(part in _LIBRARY_FOLDERS for part in Path(file).parts)


def is_importable(module: str) -> bool:
    """Return whether another process could import a module by name. One that pytest has loaded may fail this."""
    top = module.partition(".")[0]
    return module != "__main__" and any(finder.find_spec(top, None) for finder in sys.meta_path)


def lies_beside(module: ModuleType, file: Path) -> bool:
    """Return whether `module` is one of the designer's own, found in the folder of `file`."""
    home = file.parent / module.__name__.partition(".")[0]
    places = [getattr(module, "__file__", None), *getattr(module, "__path__", ())]
    paths = [Path(place).resolve() for place in places if isinstance(place, str)]
    is_ours = module.__name__.partition(".")[0] == "playbench"
    return not is_ours and any(path == home.with_suffix(".py") or path.is_relative_to(home) for path in paths)


def _add_to_path(folder: str) -> None:
    """Look in `folder` before installed packages but after the standard library, which `token.py` must not hide."""
    if folder not in sys.path:
        first_library = next((at for at, entry in enumerate(sys.path) if is_library(entry)), len(sys.path))
        sys.path.insert(first_library, folder)
        _searched.append(folder)
    importlib.invalidate_caches()
