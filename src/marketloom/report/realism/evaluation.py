"""The page and summary of `evaluate`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from marketloom.report.layout.page import Bullets, Page, Section
from marketloom.report.realism.comparison import (
    comparison_sections,
    comparison_summary,
    comparison_verdict,
)
from marketloom.report.realism.fields import field_sections, field_summary, field_verdict
from marketloom.report.realism.forecasts import forecast_section
from marketloom.report.realism.orders import orders_section, orders_sentence


def evaluation_page(result: Mapping[str, Any]) -> Page:
    """Of a `title`, a `subtitle`, and a `field` or a `comparison` with `forecasts` or `orders`."""
    notes = [Section("The data", [Bullets(result["notes"])])] if result.get("notes") else []
    if field := result.get("field"):
        parts = [*field_sections(field), *notes]
        return Page(result["title"], result["subtitle"], field_verdict(field), parts)
    verdict = comparison_verdict(result["comparison"])
    verdict = replace(verdict, lead=[*verdict.lead, *_other_findings(result)])
    sections = [forecast_section(result["forecasts"])] if result.get("forecasts") else []
    if result.get("orders"):
        sections.append(orders_section(result["orders"]))
    sections += [*comparison_sections(result["comparison"]), *notes]
    return Page(result["title"], result["subtitle"], verdict, sections)


def evaluation_summary(result: Mapping[str, Any]) -> str:
    if result.get("field"):
        return field_summary(result["field"])
    return "\n".join([comparison_summary(result["comparison"]), *_other_findings(result)])


def _other_findings(result: Mapping[str, Any]) -> list[str]:
    forecasts = result["forecasts"]["verdict"]["points"] if result.get("forecasts") else []
    return [*forecasts, *([orders_sentence(result["orders"])] if result.get("orders") else [])]
