"""What `playbench report golf` says of a course."""

from typing import Any, Final

from playbench import Section
from playbench.games.golf.ground import Ground
from playbench.games.golf.reading import RANDOM, is_random, load_course, pick_holes
from playbench.games.golf.rules import Golf
from playbench.games.golf.shots import Shot

_SKILLS: Final = ["easy", "medium", "hard"]
_ROUNDS: Final = 30
_LOWEST_PAR: Final = 2
"""A hole of this par is meant to tempt a hole-in-one."""


@Golf.report_section
def course(run: Any) -> Section:
    """How hard is each hole, what should its par be, and is there an unintended hole-in-one?"""
    first = run(1, bots="aim", players=1)
    name: str = first.params["course"]
    if is_random(name):
        name = f"{RANDOM}:{first.stats['course_seed'].mean:.0f}"
    loaded = load_course(name)
    holes = pick_holes(loaded, first.params["holes"])
    results = {skill: run(_ROUNDS, bots=skill, players=1, params={"course": name}) for skill in _SKILLS}
    means: dict[str, Any] = {
        skill: {hole.number: result.stats[f"hole_{hole.number}"].mean for hole in holes}
        for skill, result in results.items()
    }
    rows: list[dict[str, Any]] = []
    problems: list[str] = []
    for hole in holes:
        suggested = max(_LOWEST_PAR, int(means["medium"][hole.number] + 0.5))
        share, ace = Ground(hole).aces()
        if ace is not None and (par := hole.par or suggested) > _LOWEST_PAR:
            problems.append(f"On {hole}, of par {par}, there is a hole-in-one: {_recipe(ace)}.")
        if means["hard"][hole.number] == first.params["stroke_cap"]:
            problems.append(f"Not even the hard bot finishes {hole} under the cap.")
        rows.append(
            {"Hole": f"{hole.number} {hole.title}".strip(), "Par": hole.par, "Suggested": suggested}
            | {skill.capitalize(): means[skill][hole.number] for skill in _SKILLS}
            | {"Tee shots that hole": f"1 in {1 / share:,.0f}" if share else "none"}
        )
    easy, medium, hard = [results[skill].stats["shots"].mean for skill in _SKILLS]
    hardest = max(holes, key=lambda hole: means["medium"][hole.number])
    verdict = (
        f"{loaded.title} takes the easy bot {easy:.0f} shots, the medium one {medium:.0f} and the hard one {hard:.0f}. "
        f"The suggested par is {sum([row['Suggested'] for row in rows])}, and the hardest is {hardest}. "
    )
    verdict += " ".join(problems) or f"No hole-in-one was found where par is above {_LOWEST_PAR}."
    return Section(verdict, bool(problems), rows, means, x_label="Hole", y_label="Mean shots")


def _recipe(ace: Shot) -> str:
    timing = "" if ace.clock is None else f", struck {ace.clock:g} s into the obstacles' period"
    return f"angle {ace.angle:g}, power {ace.power:g}{timing}"
