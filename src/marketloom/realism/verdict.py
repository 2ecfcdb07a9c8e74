"""An assessment in plain words."""

from collections.abc import Mapping, Sequence
from typing import Any

from marketloom.core.words import count_of, in_unit, number
from marketloom.realism.statistics.dependence import BLOCKS_FOR_SPELLS

_TOO_FEW = 4
_GROSS_SHIFT = 1.2
_SMALL_SHIFT, _SMALL_AUC = 0.75, 0.8


def verdict(
    assessment: Mapping[str, Any], noun: str, faults: Sequence[str] = (), notes: Sequence[str] = ()
) -> dict[str, Any]:
    """`grade` is pass, close, fail or unknown. `faults` are grave ones found by other checks."""
    facts, classifier = assessment["facts"], assessment["classifier"] or {}
    off = [fact for fact in facts if fact["status"] == "wrong"]
    off.sort(key=lambda fact: (fact["aspect"] != "level", -abs(fact["shift"])))
    moved = [fact["name"] for fact in facts if fact["status"] == "moved"]
    wrong = [*faults, *(_sentence(fact, noun) for fact in off)]
    auc = classifier.get("auc", 0.5)
    floor = classifier.get("yardstick") if "training" in assessment["counts"] else None
    caught = classifier.get("caught", False) and not (floor and auc < floor + 0.05)
    if caught and not wrong:
        wrong = [f"No one fact stands out, but together they give the simulated {noun}s away."]
    scarce = min(("real", "simulated"), key=assessment["independent"].get)
    fewest = assessment["independent"][scarce]
    few = count_of(assessment["counts"][scarce], f"{scarce} {noun}")
    if fewest < assessment["counts"][scarce]:
        few += f", worth {fewest:,} independent,"

    coarse = bool(assessment["detectable_shift"] > _GROSS_SHIFT)
    tally = f"{len(off)} of {len(facts)} facts {'is' if len(off) == 1 else 'are'} off"
    if wrong:
        shift = max((abs(fact["shift"]) for fact in off), default=0)
        grade = "fail" if faults or shift > _SMALL_SHIFT or auc > _SMALL_AUC else "close"
        headline = {
            "fail": f"The simulated {noun}s do not pass for real ones",
            "close": f"The simulated {noun}s are close to real ones, but not the same",
        }[grade] + (f": {tally}." if off else ".")
    elif fewest < _TOO_FEW:
        grade, headline = "unknown", f"No verdict: {few} cannot show whether the model is right."
    elif moved or classifier.get("caught"):
        grade = "close"
        headline = f"The simulated {noun}s match the training data, but the market then changed."
    elif coarse:
        grade, headline = "pass", f"No fault was found, but {few} can show only gross ones."
    else:
        grade = "pass"
        headline = f"The simulated {noun}s pass for real ones on all {len(facts)} facts."

    limits = list(notes)
    if grade == "unknown" and (outside := [fact["name"] for fact in facts if fact["outside"]]):
        limits.append(
            f"Still, on {len(outside)} of {len(facts)} facts the real values lie beyond those of "
            f"every simulated {noun}: {'; '.join(outside)}."
        )
    if moved:
        limits.append(
            "The real data itself changed between the training and the held-out dates, so these "
            f"are not counted against the model: {'; '.join(moved)}."
        )
    if fewest >= _TOO_FEW:
        limits.append(
            f"With {few} a fact that is off by less than about "
            f"{number(assessment['detectable_shift'], 2)} standard deviations between {noun}s "
            "will usually go unseen."
        )
    if assessment["independent"]["real"] < BLOCKS_FOR_SPELLS:
        limits.append(
            f"So few real {noun}s cannot show rare events or how the market changes from one "
            "period to the next, and an unusual spell can make a right model look wrong."
        )
    return {
        "grade": grade,
        "headline": headline,
        "coarse": coarse,
        "wrong": wrong,
        "limits": limits,
    }


def _sentence(fact: Mapping[str, Any], noun: str) -> str:
    side = fact["against"]
    if fact["aspect"] == "spread":
        return f"{fact['finding']} from {noun} to {noun}."
    simulated, real = (in_unit(fact[key], fact["unit"]) for key in ("simulated", side))
    return (
        f"{fact['finding']}. {fact['name']} ({fact['unit']}): {simulated} simulated, "
        f"{real} {'real' if side == 'real' else 'in the training data'}."
    )
