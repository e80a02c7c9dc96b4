"""What `playbench report golf` says of a course."""

from typing import Any, Final

from playbench import Section
from playbench.games.golf.ground import Ground
from playbench.games.golf.reading import is_random, load_course, pick_holes
from playbench.games.golf.rules import Golf
from playbench.games.golf.shots import Shot

_SKILLS: Final = ["easy", "medium", "hard"]
_ROUNDS: Final = 30
_LOWEST_PAR: Final = 2
"""A hole of this par is meant to tempt a hole-in-one."""


@Golf.report_section
def course(run: Any) -> Section:
    """How hard is each hole, what should its par be, and can any be holed in one that should not?"""
    first = run(1, bots="aim", players=1)
    name: str = first.params["course"]
    if is_random(name):
        name = f"random:{first.stats['course_seed'].mean:.0f}"
    loaded = load_course(name)
    results = {skill: run(_ROUNDS, bots=skill, players=1, params={"course": name}) for skill in _SKILLS}
    holes = pick_holes(loaded, first.params["holes"])
    means = {
        skill: {float(hole.number): float(result.stats[f"hole_{hole.number}"].mean) for hole in holes}
        for skill, result in results.items()
    }
    rows: list[dict[str, Any]] = []
    flukes: list[int] = []
    for hole in holes:
        suggested = max(_LOWEST_PAR, int(means["medium"][hole.number] + 0.5))
        share, ace = Ground(hole).aces()
        is_fluke = ace is not None and (hole.par or suggested) > _LOWEST_PAR
        flukes += [hole.number] * is_fluke
        rows.append(
            {"Hole": f"{hole.number} {hole.title}".strip(), "Par": hole.par, "Suggested par": suggested}
            | {skill.capitalize(): round(means[skill][hole.number], 1) for skill in _SKILLS}
            | {"Hole-in-one": "Unintended: " * is_fluke + _recipe(share, ace)}
        )
    totals = [f"{results[skill].stats['shots'].mean:.0f}" for skill in _SKILLS]
    hardest = max(holes, key=lambda hole: means["medium"][hole.number])
    verdict = (
        f"{loaded.title} takes an easy bot {totals[0]} shots, a medium one {totals[1]} and a hard one {totals[2]}, "
        f"over {_ROUNDS} rounds each. The suggested par is {sum([row['Suggested par'] for row in rows])}, and the "
        f"hardest is {hardest}. {_warning(flukes)}"
    )
    return Section(verdict, bool(flukes), rows, means, x_label="Hole", y_label="Mean shots")


def _recipe(share: float, ace: Shot | None) -> str:
    if ace is None:
        return "None found"
    timing = f", {ace.clock:g} s into the period" if ace.clock is not None else ""
    return f"1 shot in {1 / share:,.0f}, such as angle {ace.angle:g}, power {ace.power:g}{timing}"


def _warning(flukes: list[int]) -> str:
    if not flukes:
        return f"No hole-in-one was found where par is above {_LOWEST_PAR}."
    numbers = ", ".join([str(number) for number in flukes])
    return f"Hole{'s' * (len(flukes) > 1)} {numbers} can be holed in one, though par is above {_LOWEST_PAR}."
