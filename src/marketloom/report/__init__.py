"""Reports: saved results rendered as one self-contained page. Nothing is computed here."""

from marketloom.realism.words import number
from marketloom.report.charts import ALERT, MUTED, OTHERS, REAL, SIMULATED, Chart, chart, log_scale
from marketloom.report.comparison import comparison_sections, comparison_summary, comparison_verdict
from marketloom.report.evaluate import evaluation_page, evaluation_summary
from marketloom.report.fit import fit_page, fit_summary
from marketloom.report.orders import orders_section, orders_sentence
from marketloom.report.page import Bullets, Marked, Page, Section, Table, Tile, Verdict
from marketloom.report.result import Result

__all__ = [
    "ALERT",
    "MUTED",
    "OTHERS",
    "REAL",
    "SIMULATED",
    "Bullets",
    "Chart",
    "Marked",
    "Page",
    "Result",
    "Section",
    "Table",
    "Tile",
    "Verdict",
    "chart",
    "comparison_sections",
    "comparison_summary",
    "comparison_verdict",
    "evaluation_page",
    "evaluation_summary",
    "fit_page",
    "fit_summary",
    "log_scale",
    "number",
    "orders_section",
    "orders_sentence",
]
