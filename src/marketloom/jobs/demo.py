"""The main job with no data: calibrate to days that were simulated from hidden parameters."""

from pathlib import Path

import numpy as np

from marketloom.calibration import Parameter, Space
from marketloom.core.checks import check_seed
from marketloom.core.days import TradingDays
from marketloom.core.hours import parse_clock
from marketloom.core.output import optional_folder
from marketloom.core.progress import log
from marketloom.jobs.calibrate import calibrate, save
from marketloom.jobs.fit import fit
from marketloom.market import Market
from marketloom.report import Result, calibration_page, calibration_summary
from marketloom.scenarios import ECB_CREDIT, ecb_rates

RANGES = {
    "noise.count": (200, 5000),
    "value.count": (20, 500),
    "orders.size": (20.0, 500.0),
    "fundamental.volatility_bp": (30.0, 300.0),
}
DAYS = 64


def demo(out: str | Path | None = None, *, seed: int = 0, overwrite: bool = False) -> Result:
    """A calibration of the `paper` market whose result also holds the `truth`.

    The seed picks the hidden parameters. The calibration sees only prices and volumes. With `out`,
    a Neural SDE is also fitted briefly to the ECB's exchange rates, in its folder `ecb`.
    """
    truth = hidden_parameters(check_seed(seed))
    with optional_folder(out, overwrite=overwrite) as draft:
        log.info("Simulating %d days from hidden parameters.", DAYS)
        found = calibrate(simulated_days(truth, DAYS, seed), market="paper", vary=RANGES, seed=seed)
        content = found.content | {"title": "Demo: recovering a simulated market", "truth": truth}
        result = Result(
            content,
            page=calibration_page,
            summary=calibration_summary,
            folder=out,
            model=found.model,
        )
        if draft:
            save(result, draft.folder)
            fit_example(draft.folder / "ecb", Path(str(out), "ecb"), seed)
    return result


def fit_example(folder: Path, shown: Path, seed: int) -> None:
    """Fit scenarios to the one real data set that ships, in a tenth of the usual steps."""
    log.info("Fitting a Neural SDE to daily USD and JPY rates. %s.", ECB_CREDIT)
    fit(ecb_rates(), folder, length=32, steps=100, seed=seed)
    log.info("Its report: %s", shown / "report.html")


def hidden_parameters(seed: int) -> dict[str, float]:
    """Values drawn evenly, by ratio, from the middle 60% of each range."""
    space = Space([Parameter.of(name, span) for name, span in RANGES.items()])
    return space.values(np.random.default_rng(seed).uniform(0.2, 0.8, len(space)))


def simulated_days(truth: dict[str, float], count: int, seed: int) -> TradingDays:
    """Closing prices and volumes of the `paper` market, as if read from a vendor's minute bars."""
    market = Market("paper").changed(truth)
    exchange = market.settings.exchange
    return TradingDays(
        session=market.sample(count, seed=seed).select(["close", "volume"]),
        window=(parse_clock("10:00"), parse_clock("15:58")),
        symbol=exchange.symbol,
        tick=exchange.tick,
        hours=exchange.hours,
        bar_seconds=exchange.bar_seconds,
    )
