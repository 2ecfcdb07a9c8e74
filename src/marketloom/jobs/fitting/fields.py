"""Fit a Neural SPDE to order books or another field, and judge it on the last part of the data."""

from dataclasses import asdict, fields
from typing import Any

import numpy as np

from marketloom.core.checks import check_whole
from marketloom.core.errors import DataError, SettingError
from marketloom.core.grid import Grid
from marketloom.core.paths import Paths
from marketloom.data import read_field
from marketloom.jobs.evaluating.fields import judge_model
from marketloom.jobs.fitting import Request
from marketloom.neural.spde import NeuralSPDE, Windows
from marketloom.neural.spde.fitting import Plan, fit_spde

_PLAN = tuple(field.name for field in fields(Plan))
_BOOKS = ("seconds", "levels")
_LENGTH, _MOST_LENGTH, _MOST_POSITIONS = 32, 256, 128
_HOLDOUT = 0.3


def fit(request: Request) -> tuple[NeuralSPDE, dict[str, Any]]:
    request.allow(("length", "holdout", *_BOOKS, *_PLAN))
    plan, holdout = Plan(**request.pick(_PLAN)), request.options.get("holdout", _HOLDOUT)
    if not isinstance(holdout, float) or not 0.01 <= holdout <= 0.9:
        raise SettingError(f"holdout must be a share from 0.01 to 0.9, not {holdout!r}")
    field = read_field(request.data, request.reading, **request.pick(_BOOKS))
    _check(field, request)
    usual = min(field.values.shape[1], _LENGTH)
    length = check_whole("--length", request.options.get("length", usual), 2, _MOST_LENGTH)
    training, judged = Windows.of(field, length).split(1 - holdout)
    model, record = fit_spde(
        field, training, plan, request.seed, request.checkpoints, request.device
    )
    settings = {"model": "spde", "length": length, "holdout": holdout, "seed": request.seed}
    note = (
        f"trained on the {len(training):,} windows in the first {1 - holdout:.0%} of the data; "
        f"the {len(judged):,} after them were used only for this report (--set holdout=)"
    )
    return model, {
        **judge_model(model, judged, request.seed, training=training),
        **record.report(),
        "settings": settings | asdict(plan) | {"steps": record.step},
        "notes": [*getattr(field, "notes", ()), note],
    }


def _check(field: Paths, request: Request) -> None:
    book = Grid.of(field.channels).book
    if not book and request.pick(_BOOKS):
        raise SettingError("seconds and levels are settings for order books; leave them out")
    if not 2 <= len(field.channels) <= _MOST_POSITIONS:
        raise DataError(
            f"a field has 2 to {_MOST_POSITIONS} positions, and this has {len(field.channels):,}; "
            + ("keep fewer" if field.channels[1:] else "use --model sde")
        )
    if not np.isfinite(field.values).all() or (book and field.values.min() < 0):
        raise DataError("the field has a missing value or a negative size; correct it")
