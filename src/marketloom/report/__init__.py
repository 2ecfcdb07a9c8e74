"""Reports: saved results rendered as one self-contained page. Nothing is computed here."""

from marketloom.report.charts import ALERT, MUTED, OTHERS, REAL, SIMULATED, Chart, chart, log_scale
from marketloom.report.page import Bullets, Marked, Page, Section, Table, Tile, Verdict, number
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
    "log_scale",
    "number",
]
