"""Writing users' files safely.

Before its work, a command calls `require_replaceable`, which refuses any file but its own earlier output. Afterwards it
writes through `Drafts`, so that a failure leaves what was there.
"""

import os
import re
import secrets
import shutil
import stat
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from playbench.core.errors import InputError

PathLike = str | os.PathLike[str]

_MAX_CHARACTERS_READ = 200_000


def start_of_text(file: Path) -> str:
    """Return the start of a UTF-8 file, with any line ending as a newline."""
    with file.open(encoding="utf-8-sig", errors="replace") as opened:
        return opened.read(_MAX_CHARACTERS_READ)


@dataclass(frozen=True)
class OutputKind:
    """A kind of output, known by how its files begin. The pattern must also fit those that earlier releases wrote."""

    name: str
    """The words that follow "is not" in a refusal."""
    pattern: str
    read: Callable[[Path], str] = start_of_text

    def recognises(self, file: Path) -> bool:
        return file.is_file() and re.match(self.pattern, self.read(file)) is not None


def require_file_name(path: PathLike, option: str, *suffixes: str) -> Path:
    """Return `path`, if it has one of the endings and its folder exists."""
    file = Path(path)
    if suffixes and file.suffix.casefold() not in suffixes:
        raise InputError(f"{option} takes a file that ends in {' or '.join(suffixes)}, not {os.fspath(path)!r}.")
    with explain_failure(file):
        if not file.parent.is_dir():
            raise InputError(f"{option} cannot write {file}: there is no folder {file.parent}.")
    return file


def require_replaceable(path: PathLike, kind: OutputKind, overwrite: bool) -> None:
    """Refuse a file that cannot be written, or that holds anything but an earlier output of this kind."""
    require_writable(path)
    with explain_failure(path):
        if not overwrite and has_content(path) and not kind.recognises(Path(path)):
            raise InputError(
                f"{path} exists, and is not {kind.name}. "
                "Choose another name, or replace it with --overwrite (in Python, overwrite=True)."
            )


def require_writable(path: PathLike) -> None:
    """Refuse a file that cannot be written. Its folders need not exist yet."""
    with explain_failure(path):
        if is_stream(path):
            return
        target = _follow_link(path)
        if target.exists():
            if not target.is_file():
                raise InputError(f"{path} cannot be written: it is not a file. Choose another name.")
            target.open("r+b").close()  # fails if it is read-only, or on Windows if Excel has it open
    require_folder(target.parent, path)


def require_folder(folder: Path, output: PathLike | None = None) -> None:
    """Refuse a folder in which no file can be made. It need not exist yet."""
    with explain_failure(output or folder):
        nearest = next((one for one in (folder, *folder.parents) if os.path.lexists(one)), folder)
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise InputError(f"{output or folder} cannot be written: {nearest} is write-protected, or not a folder.")


def has_content(path: PathLike) -> bool:
    """Return whether replacing `path` would lose anything."""
    return Path(path).is_file() and not is_stream(path) and Path(path).stat().st_size > 0


def is_stream(path: PathLike) -> bool:
    """Return whether `path` is a pipe, a device or our own standard output. Those are never read or replaced."""
    with suppress(OSError):
        status = Path(path).stat()
        if stat.S_ISFIFO(status.st_mode) or stat.S_ISCHR(status.st_mode):
            return True
        return bool(status.st_ino) and any(os.path.samestat(status, os.fstat(output)) for output in (1, 2))
    return False


def name_for_partial(path: Path) -> Path:
    """Return where an interrupted command saves what it has: beside an earlier output, never in its place."""
    return path.with_stem(f"{path.stem}-partial") if has_content(path) else path


@contextmanager
def explain_failure(path: PathLike) -> Iterator[None]:
    """Turn an error of the file system into a sentence about `path`."""
    try:
        yield
    except OSError as error:
        advice = " If it is open in another program, close it." if isinstance(error, PermissionError) else ""
        raise InputError(f"{path} cannot be written: {error.strerror or error}.{advice}") from None


class _Change(NamedTuple):
    path: PathLike
    """The path as the user gave it."""
    target: Path
    draft: Path | None
    """None to remove the target."""
    backup: Path


class Drafts:
    """Files that are written aside, and put in place together when the block ends. If it fails, nothing changes."""

    def __init__(self, *, make_folders: bool = False) -> None:
        self._make_folders = make_folders
        self._changes: list[_Change] = []
        self._streams: list[tuple[PathLike, Path]] = []
        self._scratch: dict[Path, Path] = {}
        self._cleanup = ExitStack()
        self._first: PathLike | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        with self._cleanup:
            if error is None:
                self._commit()
            elif isinstance(error, KeyboardInterrupt) and self._first:
                error.add_note(f"Stopped before {self._first} was written. Nothing there has changed.")

    @contextmanager
    def file(self, path: PathLike) -> Iterator[Path]:
        """Yield the file to write in place of `path`. If that is a link, its target is replaced."""
        self._first = self._first or path
        require_writable(path)
        with explain_failure(path):
            if is_stream(path):
                draft = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="playbench-")), "new")
                yield draft
                self._streams.append((path, draft))
                return
            target = _follow_link(path)
            if not (self._make_folders or target.parent.is_dir()):
                raise InputError(f"{path} cannot be written: there is no folder {target.parent}.")
            draft = self._scratch_name(target, "new")
            yield draft
            self._changes.append(_Change(path, target, draft, self._scratch_name(target, "old")))

    def write(self, path: PathLike, content: str | bytes) -> None:
        """Write bytes, or text as UTF-8."""
        with self.file(path) as draft:
            draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)

    def remove(self, path: Path) -> None:
        """Remove a file, if it is there. If it is a link, its target stays."""
        with explain_failure(path):
            if path.is_file():
                self._changes.append(_Change(path, path, None, self._scratch_name(path, "old")))

    def _scratch_name(self, target: Path, role: str) -> Path:
        """Return a free name in a hidden folder next to `target`, and so on its file system."""
        folder = target.parent
        if folder not in self._scratch:
            for missing in reversed([one for one in (folder, *folder.parents) if not one.exists()]):
                missing.mkdir(exist_ok=True)
                self._cleanup.callback(_remove_if_empty, missing)
            scratch = self._scratch[folder] = folder / f".playbench-{secrets.token_hex(4)}"
            self._cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
            # On Windows, a file that is made in a private folder stays private when it is moved out.
            scratch.mkdir(0o777 if sys.platform == "win32" else 0o700)
        return self._scratch[folder] / f"{role}-{len(self._changes)}"

    def _commit(self) -> None:
        written = [(change, change.draft) for change in self._changes if change.draft]
        for change, draft in written:
            with explain_failure(change.path):
                _flush(draft, empty_drive_cache=change is written[-1][0])
                _copy_permissions(change.target, draft)
        for path, draft in self._streams:
            with explain_failure(path), draft.open("rb") as source, Path(path).open("ab") as stream:
                shutil.copyfileobj(source, stream)
        if len(self._changes) == len(written) == 1:
            [(change, draft)] = written
            with explain_failure(change.path):
                draft.replace(change.target)
        else:
            self._swap_all()

    def _swap_all(self) -> None:
        """Put every draft in place, or else every old file back."""
        begun = []
        try:
            # Removals go first, as Ann.csv and ann.csv may be one file.
            for change in sorted(self._changes, key=lambda change: change.draft is not None):
                begun.append(change)
                with explain_failure(change.path):
                    with suppress(FileNotFoundError):
                        change.target.replace(change.backup)
                    if change.draft:
                        change.draft.replace(change.target)
        except BaseException:
            cleanup = self._cleanup.pop_all()  # the old files must outlast a failure to put them back
            for path, target, draft, backup in reversed(begun):
                with explain_failure(f"{path}, whose earlier content is in {backup},"):
                    if os.path.lexists(backup):
                        backup.replace(target)
                    elif draft and not draft.exists():
                        target.unlink(missing_ok=True)
            cleanup.close()
            raise


@contextmanager
def draft_of(path: PathLike, drafts: Drafts | None = None) -> Iterator[Path]:
    """Yield a file that takes the place of `path`: when this block ends, or else together with the other `drafts`."""
    with nullcontext(drafts) if drafts else Drafts() as together, together.file(path) as draft:
        yield draft


def write_file(path: PathLike, content: str | bytes, *, make_folders: bool = False) -> None:
    """Write one file, whole or not at all."""
    with Drafts(make_folders=make_folders) as drafts:
        drafts.write(path, content)


class FileSeries:
    """Numbered files of one kind, in a folder that may hold others."""

    def __init__(self, folder: Path, names: str, kind: OutputKind, overwrite: bool) -> None:
        """Check that the files can be saved. `names` is a regular expression."""
        self._folder, self._names, self._kind, self._overwrite = folder, names, kind, overwrite
        require_folder(folder)
        self._earlier_files()

    def save(self, texts: Mapping[str, str]) -> None:
        """Write these files by name, and remove the rest of an earlier series."""
        with Drafts(make_folders=True) as drafts:
            for file in self._earlier_files():
                if file.name not in texts:
                    drafts.remove(file)
            for name, text in texts.items():
                drafts.write(self._folder / name, text)

    def _earlier_files(self) -> list[Path]:
        files = sorted(file for file in self._folder.glob("*") if re.fullmatch(self._names, file.name, re.IGNORECASE))
        for file in files:
            require_replaceable(file, self._kind, self._overwrite)
        return [file for file in files if self._kind.recognises(file)]


def _follow_link(path: PathLike) -> Path:
    return Path(os.path.realpath(path)) if Path(path).is_symlink() else Path(path)


def _flush(file: Path, empty_drive_cache: bool) -> None:
    """Wait until `file` is on the disk. On macOS, `fsync` only hands it to the drive, whose cache is emptied apart."""
    with file.open("r+b") as opened:
        os.fsync(opened)
        if sys.platform == "darwin" and empty_drive_cache:
            import fcntl

            with suppress(OSError):  # a network drive may not know the request
                fcntl.fcntl(opened, fcntl.F_FULLFSYNC)


def _copy_permissions(old: Path, new: Path) -> None:
    """Give `new` the group, owner and mode of `old`, as far as we may and the file system has them."""
    with suppress(OSError):
        status = old.stat()
        if sys.platform != "win32":
            with suppress(OSError):
                os.chown(new, -1, status.st_gid)
                os.chown(new, status.st_uid, -1)
        new.chmod(stat.S_IMODE(status.st_mode))


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
