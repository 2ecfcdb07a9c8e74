"""Whether stamps start or end their bars."""

import numpy as np

from marketloom.core.hours import DAY, Hours
from marketloom.data.clocks.zones import HOUR
from marketloom.data.series import SECOND, WHOLE_DAY, Edge

_QUARTER_HOUR = 900
_CLEAR_LEAD = 3


def bar_edge(hours: Hours, local: np.ndarray, activity: np.ndarray, step: float) -> Edge:
    """The edge that stamps in exchange time mark, for bars of `step` seconds.

    `activity` is each bar's volume or, without one, the size of its move.
    """
    clock = local % WHOLE_DAY

    def at(seconds: float) -> np.ndarray:
        return activity[clock == round(seconds % DAY * SECOND)]

    lead = _lead_of_round_times(local, activity, step)
    if hours.close - hours.open == DAY:
        votes = _votes_of_pauses(local - round(hours.open * SECOND), round(step * SECOND))
        # One vote may be chance where a day has few bars.
        if abs(votes) > 1 or (step < _QUARTER_HOUR and abs(lead) < _CLEAR_LEAD):
            return "end" if votes < 0 else "start"
        return "end" if lead < 0 else "start"
    opening, closing = at(hours.open), at(hours.close)
    if all(map(len, around := [at(hours.open - step), opening, at(hours.open + step)])):
        # With extended hours, the rush at the open shows which bar is the session's first.
        before, on, after = map(np.median, around)
        if on * on != before * after:
            return "start" if on * on > before * after else "end"
    elif not len(opening) / 2 <= len(closing) <= 2 * len(opening):
        return "start" if len(opening) > len(closing) else "end"
    # A row at both ends is usually bars' ends, after the opening auction's own.
    return "end" if lead < (_CLEAR_LEAD if len(opening) else -_CLEAR_LEAD) else "start"


def _lead_of_round_times(local: np.ndarray, activity: np.ndarray, step: float) -> float:
    """The t statistic of how far bars stamped on a quarter hour are busier than the next bar.

    Algorithms and news make the bar that starts on a round time the busier.
    """
    if step >= _QUARTER_HOUR:
        return 0.0
    on_time = local[:-1] % (_QUARTER_HOUR * SECOND) == 0
    rows = np.flatnonzero(on_time & (np.diff(local) == step * SECOND))
    signs = np.sign(activity[rows] - activity[rows + 1])
    return float(signs.sum() / np.sqrt(max(1, int(np.count_nonzero(signs)))))


def _votes_of_pauses(stamps: np.ndarray, step: int) -> int:
    """Votes for `start` less those for `end`: files are cut at midnight, weekends on the hour."""

    def votes(firsts: np.ndarray, lasts: np.ndarray, unit: int) -> int:
        starts, ends = np.append(firsts, lasts + step), np.append(firsts - step, lasts)
        return int(np.sum(starts % unit == 0) - np.sum(ends % unit == 0))

    weekends = np.flatnonzero(np.diff(stamps) > WHOLE_DAY)
    unit = HOUR if step < HOUR / 2 else WHOLE_DAY
    return votes(stamps[:1], stamps[-1:], WHOLE_DAY) + votes(
        stamps[weekends + 1], stamps[weekends], unit
    )
