"""The Dask worker's side. It never imports the rules: it runs lanes of its own, just as the designer's machine does."""

import shutil
import sys
import tempfile
import threading
from collections import Counter
from dataclasses import replace
from pathlib import Path

from distributed import get_worker

from playbench.core.errors import InputError, RulesError
from playbench.playtest.cluster.parcel import Parcel, edition
from playbench.playtest.compiling import Compiling
from playbench.playtest.lane import Lane
from playbench.playtest.stage import Batch, Wants
from playbench.playtest.worker_main import Packed, Site, mirrored

_DESERTED_SECONDS = 300

_outposts: dict[str, "_Outpost"] = {}
_lock = threading.Lock()


class _Outpost:
    """What one Dask worker keeps for one command."""

    def __init__(self, parcel: Parcel) -> None:
        self._parcel = parcel
        self._mirror = mirror = Path(tempfile.mkdtemp(prefix="playbench-", dir=get_worker().local_directory)).resolve()
        for name, content in parcel.files.items():
            mirrored(name, mirror).parent.mkdir(parents=True, exist_ok=True)
            mirrored(name, mirror).write_bytes(content)
        (folder := mirrored(parcel.folder, mirror)).mkdir(parents=True, exist_ok=True)
        path = [*(str(mirrored(entry, mirror)) for entry in parcel.path), *sys.path]
        self._site = Site(path, str(folder), str(mirror), parcel.notes_files)
        self._lanes: list[Lane] = []
        self._idle: list[Lane] = []
        self._desertion: threading.Timer | None = None

    def play(self, packed: Packed, games: range, wants: Wants, compiling: Compiling | None) -> Batch:
        with _lock:
            if not self._idle:
                self._lanes.append(Lane(packed, self._parcel.timeout, self._site))
                self._idle.append(self._lanes[-1])
            lane = self._idle.pop()
            self._await_desertion()
        try:
            batch = lane.play(packed, games, wants, compiling)
        except RulesError as error:
            raise RulesError(f"On the cluster: {self._at_home(str(error))}") from None
        finally:
            self._idle.append(lane)
        home = self._at_home
        batch.failures = [
            replace(one, message=home(one.message), file=home(one.file), traceback=home(one.traceback))
            for one in batch.failures
        ]
        batch.fallbacks = Counter({one._replace(file=home(one.file)): count for one, count in batch.fallbacks.items()})
        batch.files = {home(file): digest for file, digest in batch.files.items() if not Path(file).is_dir()}
        return batch

    def close(self) -> None:
        if self._desertion:
            self._desertion.cancel()
        for lane in self._lanes:
            lane.close()
        shutil.rmtree(self._mirror, ignore_errors=True)

    def _await_desertion(self) -> None:
        """A command that was killed cannot say that it is done."""
        if self._desertion:
            self._desertion.cancel()
        self._desertion = threading.Timer(_DESERTED_SECONDS, self._leave_if_idle)
        self._desertion.daemon = True
        self._desertion.start()

    def _leave_if_idle(self) -> None:
        with _lock:
            if len(self._idle) < len(self._lanes):
                self._await_desertion()
                return
            _outposts.pop(self._parcel.token, None)
        self.close()

    def _at_home(self, text: str) -> str:
        """Return a text with the paths in the mirror as they are on the designer's machine."""
        for name in sorted(self._parcel.files, key=len, reverse=True):
            text = text.replace(str(mirrored(name, self._mirror)), name)
        return text.replace(str(self._mirror), "")


def play(parcel: Parcel, packed: Packed, games: range, wants: Wants, compiling: Compiling | None) -> Batch:
    require_edition(parcel.edition, edition(), get_worker().address)
    with _lock:
        remote = _outposts.get(parcel.token) or _outposts.setdefault(parcel.token, _Outpost(parcel))
    return remote.play(packed, games, wants, compiling)


def leave(token: str) -> None:
    with _lock:
        remote = _outposts.pop(token, None)
    if remote:
        remote.close()


def require_edition(ours: str, theirs: str, worker: str) -> None:
    if theirs != ours:
        raise InputError(f"The cluster's worker {worker} has {theirs}, but this machine has {ours}. Install the same.")
