"""What a participant does before and after playing: register, consent, and answer the survey."""

from typing import Final

from playbench.core.errors import InputError
from playbench.lab.callers import Caller, Callers
from playbench.lab.enrolment import Enrolment
from playbench.lab.plans.names import PlanName
from playbench.lab.play.display import Reply, standing
from playbench.lab.play.run import Run
from playbench.lab.settings import LabSettings
from playbench.lab.store.archive import Archive
from playbench.server.errors import ConflictError, cleaned

_LONGEST_SURVEY: Final = 50_000


class Reception:
    def __init__(self, callers: Callers, enrolment: Enrolment, archive: Archive, settings: LabSettings) -> None:
        self._callers, self._enrolment, self._archive, self._settings = callers, enrolment, archive, settings

    def player(self, caller: Caller, plan: str = "", *, is_local: bool = True) -> Reply:
        """Register a player, or find them again."""
        wanted = PlanName.parse(plan) if plan.strip() else None
        is_new = self._enrolment.register(caller, wanted, is_local)
        player = self._callers.identify(caller).player
        if wanted and wanted.text != player.plan:
            raise InputError(f"Player {caller.id} is already registered in another experiment plan")
        trial_list = self._archive.trial_list(player.list_id)
        reply = standing(player) | {
            "playerId": player.id,
            "experimentPlan": player.plan,
            "newlyRegistered": is_new,
            "isCoopGame": trial_list.kind == "coop",
            "isAdveGame": trial_list.kind == "adve",
            "isTwoPlayerGame": trial_list.kind != "solo",
            "needChat": trial_list.kind != "solo" and trial_list.series[0].row.flag("chat"),
            "consented": player.consented is not None,
            "surveySaved": player.survey is not None,
        }
        if player.token:  # our own page needs no plan's name, which may tell of a bot or a rule
            del reply["experimentPlan"]
            reply["unpaired"] = player.run_id is None
            people = 1 if trial_list.kind == "solo" or trial_list.partner else 2
            reply["assisted"] = any(any(terms.assistants[:people]) for terms in trial_list.series)
        if self._settings.is_debugging:
            reply |= {"trialListId": trial_list.name, "trialList": [terms.values for terms in trial_list.series]}
        return reply

    def consent(self, caller: Caller) -> None:
        """The first time is the one that is kept."""
        self._set_once(caller, "consented", self._settings.now())

    def save_survey(self, caller: Caller, answers: str) -> None:
        """`answers` is CSV. Those that were saved first stay."""
        answers = "\r\n".join(cleaned(part, "A survey", _LONGEST_SURVEY, lines=True) for part in answers.split("\r\n"))
        if not self._set_once(caller, "survey", answers):
            raise ConflictError("This player's answers have been saved already")

    def goodness(self, caller: Caller) -> float:
        found = self._callers.identify(caller)
        return self._callers.in_run(found, Run.goodness) if found.player.run_id else 0.0

    def _set_once(self, caller: Caller, column: str, value: object) -> bool:
        def work(run: Run, role: int) -> bool:
            if is_first := getattr(run.players[role], column) is None:
                setattr(run.players[role], column, value)
                run.altered.append(run.players[role])
            return is_first

        player = self._callers.identify(caller).player
        if getattr(player, column) is not None:
            return False
        if player.run_id is None and self._enrolment.amend_unpaired(player, **{column: value}):
            return True
        return self._callers.in_run(self._callers.identify(caller), work)
