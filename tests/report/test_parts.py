from marketloom.jobs.calibrating.parts import differing
from marketloom.report import parts_summary


def test_parts_differ_where_their_intervals_share_no_value():
    findings = {"fits": True, "not_pinned_down": [], "at_edge": {}}
    parts = {
        name: {"intervals": ends, "parameters": dict.fromkeys(ends, 2.0)}
        | {"findings": findings, "days": {"fitted": 9}}
        for name, ends in {"A": {"x": [1, 3], "y": [1, 3]}, "B": {"x": [2, 5], "y": [4, 5]}}.items()
    }
    summary = parts_summary({"by": "symbol", "parts": parts, "differing": differing(parts)})
    assert summary.startswith("These differ by more than their intervals: y.")
