"""Run by its path, in a source tree: `build_script.py OUTPUT_FOLDER OPTIMISATION FILE...`."""

import gc
import os
import re
import shutil
import sys
from collections import Counter, defaultdict
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

_MYPY_FLAGS = [
    "--config-file=",
    "--follow-imports=skip",
    "--ignore-missing-imports",
    "--no-site-packages",
    "--disable-error-code=var-annotated",
    "--no-color-output",
    "--no-pretty",
]

# Chance counts on machine words that wrap round; and fused arithmetic would round unlike Python's.
_C_FLAGS = ["-fwrapv", "-ffp-contract=off", "-fno-plt", "-Wno-error", "-w", "-pipe"]

_LAST_INCLUDE = re.compile(r'^#include "__native_internal\w*\.h"\n', re.MULTILINE)
_RUN_ONCE = re.compile(r"^(?=\w[\w *]*(?:__top_level__|CPyExec_|CPyInit|\bexec_)\w*\([^;\n]*$)", re.MULTILINE)
_MARKS = """
#if defined(__GNUC__) && !defined(__clang__)
#define RUN_ONCE __attribute__((optimize("O0")))
#define ENTRANCE __attribute__((externally_visible))
#else
#define RUN_ONCE
#define ENTRANCE
#endif
"""


def build(output: str, optimisation: str, files: list[str]) -> None:
    import setuptools
    from mypyc.build import mypycify

    library, *shims = mypycify(
        [*_MYPY_FLAGS, *files], opt_level=optimisation, debug_level="0", group_name="playbench_bundle"
    )
    _tune(Path(library.sources[0]))
    groups = _grouped(shims)
    merged = [_merged(group) for group in groups]
    if os.name == "posix":
        is_whole = sys.platform == "linux" and len(library.sources) == 1  # so the unused runtime can be dropped
        library.extra_compile_args = [*library.extra_compile_args, *_C_FLAGS, *["-fwhole-program"] * is_whole]
        for shim in merged:
            shim.extra_compile_args = ["-O0", "-g0"]
    jobs = str(os.cpu_count() or 1)
    arguments = ["--quiet", "build_ext", "--build-lib", output, "--parallel", jobs]
    setuptools.setup(name="bundle", packages=[], ext_modules=[library, *merged], script_args=arguments)
    for first, *others in groups:
        for other in others:
            _built(output, other).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(_built(output, first), _built(output, other))


def _tune(source: Path) -> None:
    """Give the generated C our shortcuts, and spare the optimiser what runs only on import."""
    shortcuts = Path(__file__).with_name("shortcuts.h").read_text(encoding="utf-8")
    text = _RUN_ONCE.sub("RUN_ONCE ", source.read_text(encoding="utf-8"))
    text = _LAST_INCLUDE.sub(lambda include: include[0] + shortcuts, text, count=1)
    source.write_text(_MARKS + text.replace("\nPyMODINIT_FUNC", "\nENTRANCE PyMODINIT_FUNC"), encoding="utf-8")


def _grouped(shims: list[Any]) -> list[list[Any]]:
    """Each module has a shim that leads into the one library. Those whose last names differ can be built as one."""
    met: Counter[str] = Counter()
    groups = defaultdict(list)
    for shim in shims:
        last_name = shim.name.rpartition(".")[2]
        met[last_name] += 1
        groups[met[last_name]].append(shim)
    return list(groups.values())


def _merged(shims: list[Any]) -> Any:
    """The first of the shims, made to serve for all."""
    texts = [Path(shim.sources[0]).read_text(encoding="utf-8") for shim in shims]
    texts = [text.replace("PyInit___init__", f"unused_{number}") for number, text in enumerate(texts)]
    Path(shims[0].sources[0]).write_text("\n".join(texts), encoding="utf-8")
    return shims[0]


def _built(output: str, shim: Any) -> Path:
    return Path(output, shim.name.replace(".", "/") + EXTENSION_SUFFIXES[0])


if __name__ == "__main__":
    gc.disable()  # the process is short-lived, and mypy frees next to nothing
    build(sys.argv[1], sys.argv[2], sys.argv[3:])
