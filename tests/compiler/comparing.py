"""Calling a module's `CALLS` both natively and in Python, in a child process so that a crash is only an outcome."""

import collections
import enum
import importlib
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from playbench.compiler.engine import NativeEngine
from playbench.compiler.fallbacks import Bailout
from playbench.compiler.toolchain import Build
from playbench.compiler.translate import emit, translate

LONGEST_SECONDS = 300


class Outcome(NamedTuple):
    call: str
    kind: str
    """`same`, `raised` (Python raises, and native code bails out), `bailed`, `different` or `crashed`."""
    detail: str = ""

    @property
    def is_divergence(self):
        return self.kind in ("different", "crashed")


def outcomes_of(path, flags="", hash_seed=0, **environment):
    """The outcome of each call. If the module cannot be built, there is only one, which says why."""
    environment = os.environ | {"PLAYBENCH_CFLAGS": flags, "PYTHONHASHSEED": str(hash_seed % 2**32)} | environment
    outcomes = []
    while True:
        command = [sys.executable, "-B", "-P", "-W", "ignore", __file__, str(path), str(len(outcomes))]
        try:
            child = subprocess.run(command, env=environment, capture_output=True, timeout=LONGEST_SECONDS, check=False)
            output, status, errors = child.stdout, child.returncode, child.stderr.decode(errors="replace")
        except subprocess.TimeoutExpired as expired:
            output, status, errors = expired.stdout or b"", "none", "it did not end"
        reports = [Outcome(*json.loads(line)) for line in output.splitlines()]
        outcomes += [report for report in reports if report.kind != "begun"]
        if status == 0:
            return outcomes
        detail = f"exit status {status}: {errors if len(errors) < 1600 else errors[:800] + ' ... ' + errors[-800:]}"
        if not reports or reports[-1].kind != "begun":
            return [*outcomes, Outcome("the build", "crashed", detail)]
        outcomes.append(Outcome(reports[-1].call, "crashed", detail))


def spelled(value, seen):
    """Yield words that tell a value from any other: its types, its order, and which of its parts are one object."""
    cls = type(value)
    has_parts = isinstance(value, list | tuple | set | frozenset | dict | collections.deque | BaseException)
    if isinstance(value, enum.Enum) or callable(value) or not (has_parts or hasattr(value, "__dict__")):
        yield f"{cls.__name__}:{value!a}"
    elif id(value) in seen:
        yield f"alias:{seen[id(value)][0]}"
    else:
        if not isinstance(value, tuple | frozenset):
            seen[id(value)] = len(seen), value
        parts = value.items() if isinstance(value, dict) else getattr(value, "args", value) if has_parts else ()
        yield f"{cls.__name__}("
        for part in [*parts, *sorted(getattr(value, "__dict__", {}).items())]:
            yield from spelled(part, seen)
        yield ")"


def _compare(engine, function, arguments):
    try:
        native = list(spelled(engine.call(function, *arguments), {}))
        if changed := engine.find_change():
            engine.unload()
            raise Bailout(f"shared state:{changed}")
    except Bailout as bailout:
        native = bailout.fallback
    try:
        expected = list(spelled(function(*arguments), {}))
    except Exception as error:
        expected = [f"raises {error!a}"]
        if not isinstance(native, list):
            return "raised", f"{native.reason} for {error!a}"
    if not isinstance(native, list):
        if engine.find_change():
            engine.unload()
        return "bailed", f"{native.reason} at line {native.line}"
    if native == expected:
        return "same", ""
    at = next(at for at, (one, other) in enumerate(zip([*native, 0], [*expected, 1], strict=False)) if one != other)
    ours, theirs = (" ".join(words[max(at - 6, 0) : at + 6])[:400] for words in (native, expected))
    return "different", f"natively {ours}, but in Python {theirs}"


def _main(path, first):
    sys.path.insert(0, str(path.parent))
    calls = importlib.import_module(path.stem).CALLS
    program = translate(list(dict.fromkeys(function for function, _ in calls)))
    engine = NativeEngine(program, Build(emit(program)).wait(), {})
    for function, arguments in calls[first:]:
        call = function.__name__ + (ascii(arguments) if arguments else "")
        print(json.dumps(Outcome(call, "begun")), flush=True)
        print(json.dumps(Outcome(call, *_compare(engine, function, arguments))), flush=True)


if __name__ == "__main__":
    _main(Path(sys.argv[1]), int(sys.argv[2]))
