"""Whether the report finds planted faults, and raises no others: `python benchmarks/report_planted.py`.

Each case plants one fault in a full-size game that has no strategies. It is found if its question's answer is a
problem, or for pairs a combination, and names it first.

Each unchanged game gets a whole report, and then another with a second seed, and so by another bot. If the first
raised problems, the second runs for longer.

Each report learns afresh, unless `--after-change` has it train on from the unchanged game's, in a third of the time.
"""

import argparse
import json
import re
import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from timing import print_heading

RULES = Path(__file__).with_name("planted_faults.py")
GAMES = ["Circus", "Quay", "Draft", "Engine"]
FAULTS = ("too strong", "too weak", "never chosen")
STAPLES = {"Penny", "Shilling", "Guinea", "Booth", "Marquee", "Big Top", "Bad Review", "take"}


@dataclass(frozen=True)
class Case:
    game: str
    changes: str
    topic: str
    culprit: str
    """A pattern for what the question must name first."""


def cells(game: str, row: str, verdict: str, **values: int) -> Case:
    changes = ",".join(f"{row}.{column}={value}" for column, value in values.items())
    return Case(game, changes, "options", f"{row.partition('.')[2]}: {verdict}")


STRONG, WEAK = "too strong", "(too weak|never chosen)"
CASES = {
    "cheap-top-card": cells("Circus", "Cards.Big Top", STRONG, cost=5),
    "cheap-money": cells("Circus", "Cards.Guinea", STRONG, cost=3),
    "draw-7": cells("Circus", "Cards.Ringmaster", STRONG, cost=2, cards=7, actions=0),
    "cheap-engine": cells("Circus", "Cards.Safety Net", STRONG, cards=2, actions=1, coins=2),
    "free-gains": cells("Circus", "Cards.Talent Scout", STRONG, amount=8),
    "rich-points": cells("Circus", "Cards.Marquee", STRONG, points=15),
    "blank-action": cells("Circus", "Cards.Parade", WEAK, cards=0, buys=0),
    "action-pair": Case("Circus", "fault=pair", "pairs", r"Juggler \+ Sweeper"),
    "second-seat": Case("Circus", "fault=seat", "seats", "seat 1"),
    "rich-place": cells("Quay", "Places.Lighthouse", STRONG, points=38),
    "rich-goods": cells("Quay", "Places.Warehouse", STRONG, fish=6, timber=6, coins=6),
    "rich-ship": cells("Quay", "Ships.Barge", STRONG, points=40),
    "blank-place": cells("Quay", "Places.Smokehouse", WEAK, fish=0, points=0),
    "rich-guild": Case("Quay", "fault=faction", "factions", "Pilots"),
    "third-seat": Case("Quay", "fault=seat", "seats", "seat 2"),
    "harbour-leader": Case("Quay", "fault=leader", "leader", "leader"),
    "rich-bird": Case("Draft", "fault=wren", "options", f"Wren: {STRONG}"),
    "unprinted-points": Case("Draft", "fault=spyglass", "options", f"Spyglass: {STRONG}"),
    "blank-bird": Case("Draft", "fault=heron", "options", f"Heron: {WEAK}"),
    "draft-pair": Case("Draft", "fault=pair", "pairs", r"Fern of 1 \+ Wren"),
    "draft-leader": Case("Draft", "fault=leader", "leader", "leader"),
    "rich-vats": Case("Engine", "fault=vats", "options", rf"\w+ vat 1: {STRONG}"),
    "cheap-mills": Case("Engine", "fault=mills", "options", rf"\w+ mill 4: {STRONG}"),
}


def report(game: str, words: list[str], options: argparse.Namespace, name: str) -> tuple[dict, str]:
    """Return a report's findings by topic, and how long it took."""
    command = [sys.executable, "-m", "playbench", "report", f"{RULES}:{game}", "--json", *words]
    command += ["--workers", str(options.workers)]
    command += ["--out", str(options.pages / f"{name}.html")] if options.pages else []
    began, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if not done.stdout:
        sys.exit(done.stderr)
    if options.pages:
        (options.pages / f"{name}.json").write_text(done.stdout, encoding="utf-8")
    spent = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    findings = {finding["topic"]: finding for finding in json.loads(done.stdout)["findings"]}
    return findings, f"{time.perf_counter() - began:.0f} s, CPU {spent:.0f} s"


def problems(finding: dict) -> list[str]:
    """Return what a finding calls a problem or a combination, the first first."""
    details = finding["details"]
    if finding["status"] != "problem" and finding.get("topic") != "pairs":
        return []
    match finding["topic"]:
        case "options":
            return [f"{one['option']}: {one['verdict']}" for one in details["options"] if one["verdict"] in FAULTS]
        case "pairs":
            return [" + ".join(sorted(one["options"])) for one in details.get("pairs", ()) if one["is_stronger"]]
        case "factions":
            return [details["dominant"] or f"hopeless {details['hopeless']}"]
        case "seats":
            return re.findall(r"seat \d+", finding["verdict"])[:1]
    return [finding["topic"]]


def all_problems(findings: dict) -> list[str]:
    return [problem.replace("never chosen", "too weak") for one in findings.values() for problem in problems(one)]


def print_unchanged(games: list[str], options: argparse.Namespace) -> None:
    print_heading("Unchanged", "Problems", "Staples", "Took", "With seed 2", "Took")
    for game in games:
        findings, took = report(game, ["--fresh"], options, game)
        raised = all_problems(findings)
        staples = [problem for problem in raised if problem.partition(":")[0] in STAPLES]
        minutes = options.longer if raised else 1
        words = ["--fresh", "--seed", "2", "--minutes", f"{minutes:g}"]
        again, then = report(game, words, options, f"{game}-again") if options.longer else ({}, "not run")
        cells = ("; ".join(one) or "none" for one in (raised, staples, all_problems(again)))
        print("| {} | {} | {} | {took} | {} | {then} |".format(game, *cells, took=took, then=then), flush=True)


def print_planted(names: list[str], options: argparse.Namespace) -> None:
    print_heading("Case", "Question", "Status", "Problems, the first first", "Found", "Took")
    found = 0
    for name in names:
        case = CASES[name]
        words = [word for change in case.changes.split(",") for word in ("--set", change)]
        words += ["--only", case.topic, *["--fresh"] * (not options.after_change)]
        findings, took = report(case.game, words, options, name)
        finding = findings.get(case.topic, {"status": "not asked", "details": {}})
        raised = problems(finding)
        found += (is_found := bool(raised and re.fullmatch(case.culprit, raised[0])))
        row = name, case.topic, finding["status"], "; ".join(raised[:4]), "yes" if is_found else "no", took
        print(f"| {' | '.join(row)} |", flush=True)
    print(f"\nIt puts {found} of {len(names)} first.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"only these, of: {', '.join([*GAMES, *CASES])}")
    parser.add_argument("--after-change", action="store_true", help="train on from the unchanged game's bot")
    parser.add_argument("--longer", type=float, default=2, help="the minutes of a confirming run; 0 for none")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--pages", type=Path, help="a folder in which to keep the reports")
    options = parser.parse_args()
    names = options.names or [*GAMES, *CASES]
    if unknown := [name for name in names if name not in [*GAMES, *CASES]]:
        parser.error(f"there is no game or case {unknown[0]!r}")
    if games := [name for name in names if name in GAMES]:
        print_unchanged(games, options)
    if cases := [name for name in names if name in CASES]:
        print_planted(cases, options)
