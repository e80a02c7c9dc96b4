"""All that a run's CSV files have no column for: seeds, rules, parameters, consent and the browser's timings."""

import json
from typing import Final

from playbench.lab.play.run import Run
from playbench.lab.play.series import Series
from playbench.server.formats import instant

FORMAT: Final = 1


def provenance(run: Run) -> str:
    described = {
        "format": FORMAT,
        "experimentPlan": run.list.plan.text,
        "trialListId": run.list.name,
        "seed": run.seed,
        "players": [{"playerId": player.id, "consentedAt": instant(player.consented)} for player in run.players],
        "series": [_series(series) for series in run.series],
    }
    return json.dumps(described, indent=1, ensure_ascii=False) + "\n"


def _series(series: Series) -> dict[str, object]:
    episodes = [
        {
            "episodeId": episode.deal.id,
            "seed": episode.deal.seed,
            "browserReactionTimes": [attempt.reaction for attempt in episode.attempts],
        }
        for episode in series.episodes
    ]
    return {"parameters": dict(series.terms.row.cells), "rule": series.terms.rule_text, "episodes": episodes}
