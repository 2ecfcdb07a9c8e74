"""From what the user passed to a flat list of files and in-memory tables."""

import bz2
import lzma
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Number
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any, NamedTuple

import numpy as np

from marketloom.core.errors import DataError
from marketloom.data.tables.names import plain

# The endings of each format. A file with any other ending is tried as text.
_FORMATS = {
    "text": "csv|tsv|tab|txt|dat",
    "parquet": "parquet|parq|pq",
    "json": "json|jsonl|ndjson",
    "workbook": "xlsx|xlsm",
    "frame": "feather|arrow|npy",
}
_UNREAD = "xls|xlsb|ods|pkl|pickle|h5|hdf5|npz|mat|dta|rds|dbn|7z|rar|tar|tgz"
_PACKED = r"\.(?:gz|gzip|zst|bz2|xz|zip)"
_ENDING = re.compile(rf"(?:\.({'|'.join(_FORMATS.values())}))?(?:{_PACKED})?$", re.I)
_NOT_DATA = re.compile(r"(^|/)([_~]|\.(?!/))|readme|licen[cs]e", re.I)
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, UnicodeError)


class Source(NamedTuple):
    """One table, not yet opened.

    Attributes:
        label: its name in messages.
        content: a file's path, or a table in memory.
        partner: the other file, where a layout takes two.
        among: how many tables are read together.
    """

    label: str
    content: Any
    partner: Source | None = None
    among: int = 1

    @property
    def stem(self) -> str:
        return stem_of(self.label)

    @property
    def format(self) -> str:
        """A key of `_FORMATS`."""
        if not isinstance(self.content, Path):
            return "frame"
        name = self.content.name
        if unread := re.search(rf"(\.(?:{_UNREAD}))(?:{_PACKED})?$", name, re.I):
            raise DataError(
                f"{self.label}: {unread[1]} files are not read; save it as CSV or Parquet"
            )
        ending = _ENDING.findall(name)[0].lower()
        return next((kind for kind, own in _FORMATS.items() if ending in own.split("|")), "text")


def stem_of(path: str) -> str:
    """A file's name without its endings."""
    return _ENDING.sub("", Path(path).name)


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
    elif isinstance(data, dict) and not _is_table(data):
        yield from (Source(str(name), table) for name, table in data.items())
    elif not isinstance(data, list | tuple):
        yield Source("data", data)
    elif data and isinstance(data[0], dict) and _is_table(data[0]):
        yield Source("data", list(data))
    elif data and isinstance(data[0], Number):
        yield Source("data", np.asarray(data))
    else:
        for item in data:
            yield from _expand(item, scratch)


def _is_table(items: dict[Any, Any]) -> bool:
    """Whether a dict's keys name columns, rather than symbols."""
    return any(plain(str(key)) in ("date", "time", "datetime", "timestamp") for key in items)


def _files(path: Path, scratch: Path) -> Iterator[Source]:
    if path.is_dir():
        inside = (file.relative_to(path) for file in sorted(path.rglob("*")) if file.is_file())
        for name in _data_among([file.as_posix() for file in inside], path):
            yield from _files(path / name, scratch)
    elif not path.exists():
        raise DataError(f"{path} does not exist")
    elif not path.is_file():
        raise DataError(f"{path} is not a plain file; save the data to a file first")
    elif unpack := _UNPACKERS.get(path.suffix.lower()):
        try:
            yield from unpack(path, Path(mkdtemp(dir=scratch)))
        except (*_DAMAGE, OSError) as error:
            if isinstance(error, OSError) and error.errno:
                raise
            raise DataError(f"{path} is damaged or cut short ({error}); fetch it again") from None
    else:
        yield Source(str(path), path)


def _unzipped(path: Path, folder: Path) -> Iterator[Source]:
    with zipfile.ZipFile(path) as archive:
        members = [archive.getinfo(name) for name in _data_among(archive.namelist(), path)]
        if (size := sum(m.file_size for m in members)) > shutil.disk_usage(folder).free:
            raise DataError(f"{path} unpacks to {size / 1e9:.1f} GB, more than {folder} holds")
        for member in members:
            yield Source(f"{path}/{member.filename}", Path(archive.extract(member, folder)))


def _decompressed(path: Path, folder: Path) -> Iterator[Source]:
    """DuckDB itself reads only gzip and zstd."""
    module, file = bz2 if path.suffix.lower() == ".bz2" else lzma, folder / path.stem
    with module.open(path) as packed, file.open("wb") as unpacked:
        shutil.copyfileobj(packed, unpacked)
    yield Source(str(path), file)


_UNPACKERS = {".zip": _unzipped, ".bz2": _decompressed, ".xz": _decompressed}


def _data_among(names: list[str], holder: Path) -> list[str]:
    """The data files among those of a folder or an archive."""
    names = [name for name in names if _ENDING.sub("", name) != name and not _NOT_DATA.search(name)]
    # Beside other data, JSON is usually a manifest or a job's result.
    names = [name for name in names if not name.lower().endswith(".json")] or names
    if not names:
        raise DataError(f"{holder} holds no CSV, Parquet, JSON, xlsx or zip files")
    return names
