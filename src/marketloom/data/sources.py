"""From what the user passed to a flat list of files and in-memory tables."""

from __future__ import annotations

import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any, NamedTuple

import numpy as np

from marketloom.core.errors import DataError

_ENDING = re.compile(
    r"(\.(csv|tsv|tab|txt|dat)(\.(gz|zst))?|\.(parquet|pq|feather|arrow|xlsx|xlsm|npy|zip|gz))$",
    re.I,
)
_NOT_DATA = re.compile(r"^[._~]|readme|licen[cs]e", re.I)


class Source(NamedTuple):
    """`content` is a file's path or a table in memory; `label` names it in messages."""

    label: str
    content: Any

    @property
    def stem(self) -> str:
        """The file's name without its endings."""
        return re.sub(r"\.(json|jsonl|ndjson)$", "", _ENDING.sub("", Path(self.label).name))


@contextmanager
def sources_of(data: Any) -> Iterator[list[Source]]:
    """Every table in `data`. Archives are unpacked for as long as the block lasts."""
    with TemporaryDirectory(prefix="marketloom-") as scratch:
        try:
            sources = list(_expand(data, Path(scratch)))
        except OSError as error:
            raise DataError(f"cannot read {error.filename}: {error.strerror}") from None
        if not sources:
            raise DataError("no data was given; pass files, folders, data frames or arrays")
        yield sources


def _expand(data: Any, scratch: Path) -> Iterator[Source]:
    if isinstance(data, str | os.PathLike):
        yield from _files(Path(data).expanduser(), scratch)
    elif isinstance(data, dict):
        yield from (Source(str(name), table) for name, table in data.items())
    elif not isinstance(data, list | tuple):
        yield Source("data", data)
    elif data and isinstance(data[0], int | float | np.number):
        yield Source("data", np.asarray(data))
    else:
        for item in data:
            yield from _expand(item, scratch)


def _files(path: Path, scratch: Path) -> Iterator[Source]:
    if path.is_dir():
        inside = (file.relative_to(path) for file in sorted(path.rglob("*")) if file.is_file())
        files = [path / file for file in inside if _is_data(file.parts)]
        if not files:
            raise DataError(f"{path} holds no CSV, Parquet, xlsx or zip files")
        for file in files:
            yield from _files(file, scratch)
    elif not path.exists():
        raise DataError(f"{path} does not exist")
    elif not path.is_file():
        raise DataError(f"{path} is not a plain file; save the data to a file first")
    elif path.suffix.lower() == ".zip":
        yield from _members(path, Path(mkdtemp(dir=scratch)))
    else:
        yield Source(str(path), path)


def _members(path: Path, folder: Path) -> Iterator[Source]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [m for m in archive.infolist() if _is_data(PurePosixPath(m.filename).parts)]
            if not members:
                raise DataError(f"{path} holds no CSV, Parquet or xlsx files")
            if (size := sum(m.file_size for m in members)) > shutil.disk_usage(folder).free:
                raise DataError(f"{path} unpacks to {size / 1e9:.1f} GB, more than {folder} holds")
            for member in members:
                file = Path(archive.extract(member, folder))
                yield Source(f"{path}/{member.filename}", file)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError) as error:
        raise DataError(f"{path} is damaged or cut short ({error}); fetch it again") from None


def _is_data(parts: tuple[str, ...]) -> bool:
    return bool(parts and _ENDING.search(parts[-1])) and not any(map(_NOT_DATA.search, parts))
