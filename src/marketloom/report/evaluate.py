"""The page and summary of `evaluate`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from marketloom.report.comparison import comparison_sections, comparison_summary, comparison_verdict
from marketloom.report.forecasts import forecast_section
from marketloom.report.orders import orders_section, orders_sentence
from marketloom.report.page import Bullets, Page, Section


def evaluation_page(result: Mapping[str, Any]) -> Page:
    """Of a result with a `title`, `subtitle`, `comparison` and maybe `forecasts` and `orders`."""
    verdict = comparison_verdict(result["comparison"])
    verdict = replace(verdict, lead=[*verdict.lead, *_other_findings(result)])
    sections = [forecast_section(result["forecasts"])] if result.get("forecasts") else []
    if result.get("orders"):
        sections.append(orders_section(result["orders"]))
    sections += comparison_sections(result["comparison"])
    if result.get("notes"):
        sections.append(Section("The data", [Bullets(result["notes"])]))
    return Page(result["title"], result["subtitle"], verdict, sections)


def evaluation_summary(result: Mapping[str, Any]) -> str:
    return "\n".join([comparison_summary(result["comparison"]), *_other_findings(result)])


def _other_findings(result: Mapping[str, Any]) -> list[str]:
    forecasts = result["forecasts"]["verdict"]["points"] if result.get("forecasts") else []
    return [*forecasts, *([orders_sentence(result["orders"])] if result.get("orders") else [])]
