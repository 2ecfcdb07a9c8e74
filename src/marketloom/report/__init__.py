"""Reports: saved results as one self-contained page, and as a few lines of text.

Each job has a `page` and a `summary`. They see only what `result.json` holds, and estimate nothing.
"""

from marketloom.report.calibration.parts import parts_page, parts_summary
from marketloom.report.calibration.whole import calibration_page, calibration_summary
from marketloom.report.layout.page import Page
from marketloom.report.realism.evaluation import evaluation_page, evaluation_summary
from marketloom.report.realism.fit import fit_page, fit_summary
from marketloom.report.result import Result
from marketloom.report.trading.backtest import backtest_page
from marketloom.report.trading.impact import impact_page, impact_summary
from marketloom.report.trading.words import backtest_summary

__all__ = [
    "Page",
    "Result",
    "backtest_page",
    "backtest_summary",
    "calibration_page",
    "calibration_summary",
    "evaluation_page",
    "evaluation_summary",
    "fit_page",
    "fit_summary",
    "impact_page",
    "impact_summary",
    "parts_page",
    "parts_summary",
]
