"""Join the files of one symbol, and tell apart those that only share a name."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import replace
from pathlib import Path

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.words import listed
from marketloom.data.cleaning.order import in_time_order
from marketloom.data.series import Series, concatenate
from marketloom.data.tables.sources import stem_of

_COMPARED_ROWS = 5000


def joined(parts: list[Series], *, strictly: bool) -> list[Series]:
    """The parts of each name as one series. If they differ, they stay apart or are refused."""
    groups = _grouped(parts, lambda part: part.name)
    return [series for group in groups for series in _of_one_name(group, strictly)]


def with_unique_names(found: list[Series]) -> list[Series]:
    """Series that share a symbol are named after as much of their paths as tells them apart."""
    names = [series.name for series in found]
    for name in [name for name, count in Counter(names).items() if count > 1]:
        rows = [row for row, other in enumerate(names) if other == name]
        paths = [Path(found[row].sources[0]) for row in rows]
        stems = [stem_of(path.name) for path in paths]
        numbered = [f"{name} {number + 1}" for number in range(len(rows))]
        for labels in (stems, [f"{path.parent.name}/{name}" for path in paths], numbered):
            if len(set(labels)) == len(rows) and not set(labels) & set(names) - {name}:
                break
        for row, label in zip(rows, labels, strict=True):
            found[row] = replace(found[row], name=label)
    return found


def _grouped(parts: list[Series], key: Callable[[Series], Hashable]) -> list[list[Series]]:
    groups: dict[Hashable, list[Series]] = {}
    for part in parts:
        groups.setdefault(key(part), []).append(part)
    return list(groups.values())


def _of_one_name(parts: list[Series], strictly: bool) -> list[Series]:
    if len(parts) == 1:
        return parts
    ordered = sorted(parts, key=lambda part: part.stamps[0])
    intervals = {part.interval for part in parts if len(part) > 20}
    if len({(part.kind, part.clock) for part in parts}) > 1 or len(intervals) > 1:
        problem = "differ in kind, bar length or time zone (--stamp-zone)"
    elif any(map(_disagree, ordered, ordered[1:], strict=False)):
        problem = "have different prices at the same times"
    else:
        return [_whole(ordered).noted(f"joined {len(parts)} files")]
    if strictly:
        raise DataError(f"cannot join {listed([p.sources[0] for p in parts])}: they {problem}")
    # Each symbol may have a folder, whose files are named like the others'.
    folders = _grouped(parts, lambda part: Path(part.sources[0]).parent)
    if 1 < len(folders) < len(parts):
        by_folder = [series for folder in folders for series in _of_one_name(folder, False)]
        parts = by_folder if len(by_folder) < len(parts) else parts
    return [p.noted(f"not joined to the other files of {p.name}: they {problem}") for p in parts]


def _whole(ordered: list[Series]) -> Series:
    if ordered[0].kind != "bars":
        ends = np.maximum.accumulate([part.stamps[-1] for part in ordered])
        ordered[1:] = [
            part.without(_repeats(part, before, end), "also in another file")
            for part, before, end in zip(ordered[1:], ordered, ends, strict=False)
        ]
    whole = concatenate(ordered)
    if (whole.stamps[1:] < whole.stamps[:-1]).any():
        whole = whole.take(np.argsort(whole.stamps, kind="stable"))
    return in_time_order(whole)


def _repeats(part: Series, before: Series, end: int) -> np.ndarray:
    overlap = part.stamps <= end
    overlap[overlap] = np.isin(part.stamps[overlap], before.stamps)
    # Events on one stamp may be cut across two files.
    return overlap & (part.stamps[0] < end)


def _disagree(earlier: Series, later: Series) -> bool:
    rows = np.flatnonzero(later.stamps[:_COMPARED_ROWS] <= earlier.stamps[-1])
    rows = rows[np.append(np.diff(later.stamps[rows]) > 0, True)[: len(rows)]]
    others = np.searchsorted(earlier.stamps, later.stamps[rows], side="right") - 1
    same_time = earlier.stamps[others] == later.stamps[rows]
    same = np.isclose(earlier.prices[others], later.prices[rows], rtol=1e-5, atol=0)[same_time]
    return len(same) > 2 and same.mean() < 0.7
