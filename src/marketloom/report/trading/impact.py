"""The page and summary of `impact`."""

from marketloom.core.words import number
from marketloom.report.layout.page import Page, Saved, Section, Table, Tile, Verdict
from marketloom.report.trading.charts import impact_chart, peaks_chart
from marketloom.report.trading.words import COMPLETE, estimate, setting

_HEADER = (
    "Of a day",
    "Shares",
    "Minutes",
    "Of volume",
    "Peak, bp",
    "Over the law",
    "Left later, %",
    "At the close, %",
    "Shortfall, bp",
)
_KEY = (
    "The law is daily volatility times the square root of the share of a day's volume. "
    "Later is as long after the end as the order lasted. Intervals are 95%."
)


def impact_summary(result: Saved) -> str:
    table = Table(_HEADER, _rows(result["sizes"] + result["participations"])).lines()
    table.insert(1 + len(result["sizes"]), "")
    return "\n".join([setting(result), _headline(result), "", *table, "", *_notes(result), _KEY])


def impact_page(result: Saved) -> Page:
    sizes, speeds = result["sizes"], result["participations"]
    middle = sizes[len(sizes) // 2]
    tiles = [
        Tile("Exponent of size", estimate(result["exponent"], "ratio")),
        Tile("Over the square-root law", estimate(middle["square_root_ratio"], "ratio")),
        Tile("Left at the close, %", estimate(middle["left_at_close"], "%")),
    ]
    lead = [f"The last two figures are for {_percent(middle['volume_share'])} of a day's volume."]
    paths = {f"{_percent(p['volume_share'])} of a day": p["impact_path_bp"] for p in sizes}
    against_size = peaks_chart(sizes, "volume_share", "size", "% of a day's volume")
    sections = [
        Section("Size", [against_size, Table(_HEADER, _rows(sizes), _KEY, 0)]),
        Section("Decay", [impact_chart(result, paths)]),
    ]
    if speeds:
        against_speed = peaks_chart(speeds, "participation", "participation", "% of volume")
        sections.append(Section("Speed", [against_speed, Table(_HEADER, _rows(speeds), "", 0)]))
    verdict = Verdict(_headline(result), tiles=tiles, lead=lead, points={"": _notes(result)})
    return Page("Price impact", setting(result), verdict, sections)


def _headline(result: Saved) -> str:
    if len(result["sizes"]) == 1:
        [point] = result["sizes"]
        cost, peak = (estimate(point[key], "bp") for key in ("shortfall_bp", "peak_impact_bp"))
        share = _percent(point["volume_share"])
        return f"Buying {share} of a day's volume costs {cost} bp, with a peak impact of {peak} bp."
    if result["exponent"]["mean"] is None:
        return "Too few sizes have an impact clear of zero to fit; use more days or larger sizes."
    exponent = estimate(result["exponent"], "ratio")
    return f"Peak impact grows as size to the power {exponent}. Measured markets show about 0.5."


def _notes(result: Saved) -> list[str]:
    notes = [
        f"A usual day trades {number(result['daily_volume'])} shares "
        f"with a volatility of {number(result['daily_volatility_bp'])} bp."
    ]
    if result["participation_exponent"]["mean"] is not None:
        power = estimate(result["participation_exponent"], "ratio")
        notes.append(f"At one size, peak impact grows as participation to the power {power}.")
    if unclear := len(result["sizes"]) - result["exponent"]["points"]:
        notes.append(f"Sizes left out of the fit, with an impact not clear of zero: {unclear}.")
    if any(point["fill_rate"]["mean"] < COMPLETE for point in result["sizes"]):
        notes.append("The book could not fill every order; shares of a day count what was filled.")
    return notes


def _percent(share: float) -> str:
    return f"{float(f'{100 * share:.2g}'):g}%"


def _rows(points: list[Saved]) -> list[list[str]]:
    return [
        [
            _percent(point["volume_share"]),
            number(point["quantity"]),
            f"{point['minutes']:.3g}" if point["minutes"] < 10 else f"{point['minutes']:.0f}",
            _percent(point["participation"]),
            estimate(point["peak_impact_bp"], "bp"),
            estimate(point["square_root_ratio"], "ratio"),
            estimate(point["left_later"], "%"),
            estimate(point["left_at_close"], "%"),
            estimate(point["shortfall_bp"], "bp"),
        ]
        for point in points
    ]
