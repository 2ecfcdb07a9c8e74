"""Outputs that are written whole or not at all, by one run at a time."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from marketloom.core.errors import OutputError

OWN_FILES = ("model.json", "market.toml", "weights.safetensors", "result.json", "report.html")


class Draft(NamedTuple):
    """`folder` becomes the output. `checkpoints` outlives an interruption, but not success."""

    folder: Path
    checkpoints: Path

    def inside(self, name: str) -> "Draft":
        """The draft of one of the output's folders."""
        for folder in self:
            (folder / name).mkdir(exist_ok=True)
        return Draft(self.folder / name, self.checkpoints / name)


@contextmanager
def whole_file(out: str | Path, *, overwrite: bool = False) -> Iterator[Path]:
    """A temporary file that becomes `out` when the block succeeds."""
    target = Path(out).resolve()
    with _only_writer(target):
        if target.exists() and not target.is_file():
            raise OutputError(f"{out} is not a plain file; give --out a file's name")
        if target.exists() and not overwrite:
            raise OutputError(f"{out} exists; choose another --out or pass --overwrite")
        draft = _beside(target, "draft")
        try:
            yield draft
            _flush(draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def whole_folder(
    out: str | Path, *, overwrite: bool = False, model: bool = True, own: Collection[str] = ()
) -> Iterator[Draft]:
    """A temporary folder that becomes `out` when the block succeeds.

    Enter it before long work, so that a refusal comes at once. Files that the user added to an
    earlier output are kept.

    Args:
        model: whether the output is a model. Nothing else may replace one.
        own: patterns for other files that an earlier output may hold, and that go with it.
    """
    target = Path(out).resolve()
    with _only_writer(target):
        recover(target)
        if not model and (target / "model.json").exists():
            raise OutputError(f"{out} holds a model, which would be lost; choose another --out")
        _check_replaceable(Path(out), overwrite)
        draft = Draft(_beside(target, "draft"), _beside(target, "checkpoints"))
        shutil.rmtree(draft.folder, ignore_errors=True)
        draft.folder.mkdir()
        draft.checkpoints.mkdir(exist_ok=True)
        try:
            yield draft
            _publish(draft.folder, target, (*OWN_FILES, *own))
            shutil.rmtree(draft.checkpoints)
        finally:
            shutil.rmtree(draft.folder, ignore_errors=True)
            with suppress(OSError):
                draft.checkpoints.rmdir()


def optional_folder(out: str | Path | None, **options: Any) -> AbstractContextManager[Draft | None]:
    """`whole_folder`, or no draft where no output is wanted."""
    return nullcontext() if out is None else whole_folder(out, **options)


def recover(folder: Path) -> None:
    """Put back the earlier output of a run that was killed between its last two renames."""
    earlier = _beside(folder.resolve(), "earlier")
    if earlier.is_dir() and not folder.exists():
        earlier.rename(folder)


def _check_replaceable(out: Path, overwrite: bool) -> None:
    if out.exists() and not out.is_dir():
        raise OutputError(f"{out} is a file; give --out a folder's name")
    names = {entry.name for entry in out.iterdir()} if out.exists() else set()
    if names and not names & {"model.json", "result.json"}:
        raise OutputError(f"{out} exists and holds other files; choose another --out")
    if names and not overwrite:
        raise OutputError(f"{out} exists; choose another --out or pass --overwrite")
    if Path.cwd().is_relative_to(out.resolve()):
        raise OutputError(f"{out} is the working folder; give --out a folder inside it")


def _publish(draft: Path, target: Path, own: Collection[str]) -> None:
    for file in draft.rglob("*"):
        if file.is_file():
            _flush(file)
    earlier = _beside(target, "earlier")
    shutil.rmtree(earlier, ignore_errors=True)
    if target.exists():
        _keep_users_files(target, draft, own)
        target.rename(earlier)
    draft.rename(target)
    shutil.rmtree(earlier, ignore_errors=True)


def _keep_users_files(target: Path, draft: Path, own: Collection[str]) -> None:
    def is_ours(path: Path) -> bool:
        if path.is_dir() and not path.is_symlink():
            return any(path.iterdir()) and all(map(is_ours, path.iterdir()))
        name = path.relative_to(target).as_posix()
        # A star would also match the user's own folders on the way.
        patterns = (pattern for pattern in own if pattern.count("/") == name.count("/"))
        return (draft / name).is_file() or any(fnmatchcase(name, pattern) for pattern in patterns)

    def ours(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if is_ours(Path(folder, name))]

    shutil.copytree(target, draft, symlinks=True, dirs_exist_ok=True, ignore=ours)


@contextmanager
def _only_writer(target: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    path = _beside(target, "lock")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path, timeout=0):
            try:
                yield
            finally:
                with suppress(OSError):
                    path.unlink()
    except Timeout:
        raise OutputError(f"another run is writing {target}") from None
    except OSError as error:
        raise OutputError(f"{target} was not written: {error}") from error


def _beside(target: Path, role: str) -> Path:
    return target.parent / f".{target.name}.{role}"


def _flush(file: Path) -> None:
    with file.open("r+b") as handle:
        os.fsync(handle.fileno())
