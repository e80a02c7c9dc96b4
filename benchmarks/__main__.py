"""Every figure in the manual: `python benchmarks`, or for some, `python benchmarks playouts search`.

`docs/figures.md` is the list. Each script that it names is run, and prints tables that can be pasted into that page.
Those that learn or search many games run only when they are named, or with `--all`.
"""

import argparse
import re
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SLOW = ["strength", "selfplay_strength", "selfplay_planted", "selfplay_coverage", "report_planted"]


def listed() -> list[str]:
    """Return the benchmarks that the page of figures names, in its order."""
    page = (ROOT / "docs" / "figures.md").read_text(encoding="utf-8")
    return list(dict.fromkeys(re.findall(r"python\s+benchmarks/(\w+)\.py", page)))


def main() -> str | None:
    known = listed()
    parser = argparse.ArgumentParser("python benchmarks", description="Print the figures that the manual quotes.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"only these, of: {', '.join(known)}")
    parser.add_argument("--all", action="store_true", help=f"also the slow ones: {', '.join(SLOW)}")
    options = parser.parse_args()
    names = options.names or [name for name in known if options.all or name not in SLOW]
    if unknown := [name for name in names if name not in known]:
        parser.error(f"there is no benchmark {unknown[0]!r}. There are: {', '.join(known)}")
    failed = []
    for name in names:
        print(f"\n## {name}", flush=True)
        began = time.monotonic()
        if subprocess.run([sys.executable, f"benchmarks/{name}.py"], cwd=ROOT, check=False).returncode:
            failed.append(name)
        print(f"\nThat took {time.monotonic() - began:.0f} s.", flush=True)
    if not (options.names or options.all):
        print(f"\nLeft out, as they take over an hour together: {', '.join(SLOW)}. Name them, or add --all.")
    return f"These failed: {', '.join(failed)}." if failed else None


sys.exit(main())
