"""An assessment in plain words: what differs, by how much, and what the data cannot show."""

from collections.abc import Mapping, Sequence
from typing import Any

from marketloom.core.words import count_of, in_unit, number
from marketloom.realism.statistics.dependence import BLOCKS_FOR_SPELLS

Assessment = Mapping[str, Any]

_FEWEST_INDEPENDENT = 4
_GROSS_SHIFT = 1.2
_LARGE_AUC, _AUC_SLACK = 0.8, 0.05


def verdict(
    assessment: Assessment, noun: str, faults: Sequence[str] = (), notes: Sequence[str] = ()
) -> dict[str, Any]:
    """`grade` is pass, close, fail or unknown. The first `large` of `wrong` make it a fail.

    `faults` are large ones that other checks found.
    """
    facts = assessment["facts"]
    large, small = _differences(assessment, noun, faults)
    coarse = bool(assessment["detectable_shift"] > _GROSS_SHIFT)
    independent, few = _scarcer_side(assessment, noun)
    moved = [fact["name"] for fact in facts if fact["status"] == "moved"]
    subject = f"The simulated {noun}s"
    if large:
        grade = "fail"
        tally = count_of(len(large), "large difference") + f" and {len(small)} small" * bool(small)
        headline = f"{subject} do not pass for real ones: {tally}."
    elif small:
        grade, tally = "close", count_of(len(small), "small difference")
        headline = f"{subject} are close to real ones: {tally} in {len(facts)} facts."
    elif independent < _FEWEST_INDEPENDENT:
        grade, headline = "unknown", f"No verdict: {few} cannot show whether the model is right."
    elif moved or (assessment["classifier"] or {}).get("caught"):
        grade, headline = (
            "close",
            f"{subject} match the training data, but the market then changed.",
        )
    elif coarse:
        grade, headline = "pass", f"No fault was found, but {few} can show only gross ones."
    else:
        grade, headline = "pass", f"{subject} pass for real ones on all {len(facts)} facts."
    return {
        "grade": grade,
        "headline": headline,
        "coarse": coarse,
        "wrong": large + small,
        "large": len(large),
        "moved": moved,
        "limits": [*notes, *_limits(assessment, noun, grade)],
    }


def side_by_side(
    values: Mapping[str, float], unit: str, remarks: Mapping[str, str] | None = None
) -> str:
    """The simulated, the real and any training value, each with its side's name and remark."""
    names = {"simulated": "simulated", "real": "real"}
    if "training" in values:
        names |= {"real": "held out", "training": "in training"}
    return ", ".join(
        f"{in_unit(values[side], unit)} {name}{(remarks or {}).get(side, '')}"
        for side, name in names.items()
    )


def _differences(
    assessment: Assessment, noun: str, faults: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The large and the small ones, worst first."""
    off = [fact for fact in assessment["facts"] if fact["status"] == "wrong"]
    off.sort(key=lambda fact: (fact["aspect"] != "level", -abs(fact["shift"])))
    large = [*faults, *(_sentence(fact, noun) for fact in off if fact["large"])]
    small = [_sentence(fact, noun) for fact in off if not fact["large"]]
    if not large and (auc := _telling_auc(assessment)):
        sentence = (
            f"No one fact is far off, but together they give the simulated {noun}s away to a "
            f"classifier (AUC {assessment['classifier']['auc']:.2f})."
        )
        if auc > _LARGE_AUC:
            large.append(sentence)
        elif not small:
            small.append(sentence)
    return large, small


def _telling_auc(assessment: Assessment) -> float | None:
    """The AUC that counts against the model: none that luck or the market's own move explains."""
    classifier = assessment["classifier"]
    if not classifier or not classifier["caught"]:
        return None
    auc = classifier["auc"]
    if classifier["training_auc"] is None:
        return auc
    explained = auc < classifier["yardstick"] + _AUC_SLACK and not classifier["training_caught"]
    return None if explained else min(auc, classifier["training_auc"])


def _sentence(fact: Mapping[str, Any], noun: str) -> str:
    against, size = fact["against"], abs(fact["size"])
    if fact["aspect"] == "spread":
        times = f"{size:.2f}" if size < 100 else "over 100"
        return f"{fact['finding']} from {noun} to {noun}: {times} times the {against} data's."
    values = side_by_side(fact, fact["unit"], {against: f" ({size:,.1f} s.d. apart)"})
    return f"{fact['finding']}. {fact['name']} ({fact['unit']}): {values}."


def _scarcer_side(assessment: Assessment, noun: str) -> tuple[int, str]:
    """Its number of independent paths, and that in words."""
    side = min(("real", "simulated"), key=assessment["independent"].get)
    independent, count = assessment["independent"][side], assessment["counts"][side]
    worth = f", worth {independent:,} independent," if independent < count else ""
    return independent, count_of(count, f"{side} {noun}") + worth


def _limits(assessment: Assessment, noun: str, grade: str) -> list[str]:
    facts, limits = assessment["facts"], []
    independent, few = _scarcer_side(assessment, noun)
    if grade == "unknown" and (outside := [fact["name"] for fact in facts if fact["outside"]]):
        limits.append(
            f"Still, on {len(outside)} of {len(facts)} facts the real values lie beyond those of "
            f"every simulated {noun}: {'; '.join(outside)}."
        )
    if independent >= _FEWEST_INDEPENDENT:
        limits.append(
            f"With {few} a fact that is off by less than about "
            f"{number(assessment['detectable_shift'], 2)} standard deviations (s.d.) between "
            f"{noun}s will usually go unseen."
        )
    if assessment["independent"]["real"] < BLOCKS_FOR_SPELLS:
        limits.append(
            f"So few real {noun}s cannot show rare events or how the market changes from one "
            "period to the next, and an unusual spell can make a right model look wrong."
        )
    return limits
