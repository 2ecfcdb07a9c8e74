"""Whether bars' opens are first trades, on the same scale as their closes.

The step from a close to the next open is then a bounce, whose sign says little of the next one's.
Against adjusted closes, or where the open is the whole day's, the steps keep their sign.
"""

import numpy as np

_MOST_COPIED = 0.95
# In a shorter day, every open may repeat a close by chance.
_FEWEST_TO_JUDGE = 100
_MOST_SIGN_MEMORY, _STANDARD_ERRORS = 0.3, 4


def fault_in_opens(opens: np.ndarray, closes: np.ndarray) -> str | None:
    """Why (day, bar) opens cannot show the spread. One faulty day would distort it."""
    opens, before = opens[:, 1:], closes[:, :-1]
    known = np.count_nonzero(~np.isnan(opens), axis=1)
    if not known.all():
        return "are missing on some days"
    for close in (before, closes[:, 1:]):
        copied = np.count_nonzero(opens == close, axis=1)
        whole_days = (copied == known) & (known >= _FEWEST_TO_JUDGE)
        if whole_days.any() or copied.sum() >= _MOST_COPIED * known.sum():
            return "repeat the closes"
    signs = (opens > before).astype(np.int8) - (opens < before)
    kept = (signs[:, 1:] * signs[:, :-1]).sum(axis=1)
    kept, known = (np.append(counts, counts.sum()) for counts in (kept, known))
    if (kept > _MOST_SIGN_MEMORY * known + _STANDARD_ERRORS * np.sqrt(known)).any():
        return "stay to one side of the closes"
    return None
