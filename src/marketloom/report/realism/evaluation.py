"""The page and summary of `evaluate`."""

from dataclasses import replace

from marketloom.report.layout.page import Bullets, Page, Saved, Section, Verdict
from marketloom.report.realism.comparison import (
    comparison_sections,
    comparison_verdict,
)
from marketloom.report.realism.fields import field_sections, field_verdict
from marketloom.report.realism.forecasts import forecast_section
from marketloom.report.realism.orders import orders_section, orders_sentence


def evaluation_page(result: Saved) -> Page:
    """Of a `title`, a `subtitle`, and a `field` or a `comparison` with `forecasts` or `orders`."""
    sections = []
    if result.get("forecasts"):
        sections.append(forecast_section(result["forecasts"]))
    if result.get("orders"):
        sections.append(orders_section(result["orders"]))
    field = result.get("field")
    sections += field_sections(field) if field else comparison_sections(result["comparison"])
    if result.get("notes"):
        sections.append(Section("The data", [Bullets(result["notes"])]))
    return Page(result["title"], result["subtitle"], _verdict(result), sections)


def evaluation_summary(result: Saved) -> str:
    return _verdict(result).text()


def _verdict(result: Saved) -> Verdict:
    if result.get("field"):
        return field_verdict(result["field"])
    verdict = comparison_verdict(result["comparison"])
    lead = list(verdict.lead)
    if result.get("forecasts"):
        lead += result["forecasts"]["verdict"]["points"]
    if result.get("orders"):
        lead.append(orders_sentence(result["orders"]))
    return replace(verdict, lead=lead)
