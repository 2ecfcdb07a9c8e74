"""Cutting the pairs of a problem into tiles: the unit of work for a thread, and of memory.

Tiles depend on shapes alone, so results do not depend on the number of threads.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

# Every pair; or, for one set of paths, each pair once, with or without a path against itself.
Part = Literal["all", "upper", "distinct"]

_CELLS = 2**22  # a few milliseconds
_MANY_TILES = 32
_MOST_PAIRS = 2**14
RUN = 32  # columns that are listed together: the most lanes that the CPU gives a block


class Tile(NamedTuple):
    """Pairs within x[groups, rows] and y[groups, columns].

    `x_picks` and `y_picks` index those with their first two axes merged, and `places` is the
    (group, row, column) of each pair within the tile.
    """

    groups: slice
    rows: slice
    columns: slice
    x_picks: np.ndarray
    y_picks: np.ndarray
    places: tuple[np.ndarray, ...]

    @property
    def spans(self) -> tuple[slice, slice, slice]:
        return self[:3]

    def places_in_whole(self) -> list[np.ndarray]:
        return [place + span.start for place, span in zip(self.places, self.spans, strict=True)]


def tiles(groups: int, rows: int, columns: int, part: Part, cells: int) -> Iterator[Tile]:
    """The tiles for `groups` matrices of (rows, columns) pairs, each pair costing `cells`."""
    pairs = min(max(_CELLS // cells, 1), _MOST_PAIRS)
    if groups * rows * columns >= _MANY_TILES * pairs:
        pairs = min(2 * pairs, _MOST_PAIRS)  # threads take turns at the Python between tiles
    width = min(2 ** (pairs.bit_length() // 2), columns)
    height = min(max(pairs // width, 1), rows) if part == "all" else width
    if height == rows:
        width = min(max(pairs // height, width), columns)
    depth = max(pairs // (width * height), 1)
    for spans in product(_spans(groups, depth), _spans(rows, height), _spans(columns, width)):
        if part == "all" or spans[2].start >= spans[1].start:
            shape = [span.stop - span.start for span in spans]
            picks = _picks(*shape, part if spans[1] == spans[2] else "all")
            if len(picks[0]):
                yield Tile(*spans, *picks)


@lru_cache(maxsize=64)
def _spans(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


@lru_cache(maxsize=64)
def _picks(
    groups: int, rows: int, columns: int, part: Part
) -> tuple[np.ndarray, np.ndarray, tuple[np.ndarray, ...]]:
    group, row, column = np.indices((groups, rows, columns)).reshape(3, -1)
    run = column // RUN
    # A run of columns stays in the lanes while rows pass by. Broken runs would upset that: last.
    broken = (run == columns // RUN) | ((part != "all") & (row >= run * RUN))
    order = np.lexsort((column, row, run, group, broken))
    if part != "all":
        order = order[(column - row)[order] >= (part == "distinct")]
    group, row, column = group[order], row[order], column[order]
    return group * rows + row, group * columns + column, (group, row, column)
