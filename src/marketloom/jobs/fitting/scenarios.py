"""Fit a Neural SDE or a baseline, and judge it on the validation data."""

from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from marketloom.baselines import BASELINES
from marketloom.core.checks import check_whole
from marketloom.core.errors import ModelError, SettingError
from marketloom.core.hours import DAY
from marketloom.core.paths import Paths
from marketloom.core.timeline import Timeline
from marketloom.data import align, kind_of, read_paths
from marketloom.jobs.fitting import Request
from marketloom.neural.sde import Architecture, NeuralSDE
from marketloom.realism import compare_forecasts, compare_paths, continuations, pooled_draws
from marketloom.scenarios import ECB_CREDIT, MAX_POINTS, Examples, ScenarioModel, ecb_rates, split
lazy from marketloom.neural.sde.fitting import fit_sde

LOSSES = {"sde": "kernel", "sde-truncated": "truncated", "sde-gan": "gan"}
_YARDSTICKS = {"garch": "GARCH", "bootstrap": "block bootstrap"}
_WINDOW = ("length", "history", "label")
_ARCHITECTURE = tuple(field.name for field in fields(Architecture))
_TRAINING = ("steps", "penalty")
_LENGTH = 64
_FEWEST_PATHS, _MOST_PATHS, _MOST_VALUES = 256, 8192, 2_000_000
_CASES, _DRAWS, _GARCH_MEMORY = 256, 128, 300


def fit(request: Request) -> tuple[ScenarioModel, dict[str, Any]]:
    neural = request.model in LOSSES
    request.allow((*_WINDOW, *_TRAINING, *_ARCHITECTURE) if neural else _WINDOW[:2])
    if request.device != "cpu" and not neural:
        raise SettingError(f"--model {request.model} runs on the CPU only; leave out --device")
    architecture = Architecture(**request.pick(_ARCHITECTURE))
    training, validation, notes = _read(request)
    model: ScenarioModel
    if neural:
        model, content = _train(request, training, validation, architecture)
    else:
        model = BASELINES[request.model].fit(training, validation)
        content = {"parameters": model.parameters()}
    rivals: dict[str, ScenarioModel] = {}
    for name, title in _YARDSTICKS.items():
        if name != request.model:
            try:
                rivals[title] = BASELINES[name].fit(training, validation)
            except ModelError:
                notes.append(f"{title} could not be fitted, so it is not shown")
    content |= _judge(model, rivals, training, validation, request.seed)
    frame = training.frame
    settings = {"model": request.model, "length": frame.length, "history": frame.history}
    content["settings"] = settings | {"seed": request.seed} | content.get("settings", {})
    return model, content | {"notes": notes + _choices(model, training, validation)}


def _read(request: Request) -> tuple[Examples, Examples, list[str]]:
    reading, options = request.reading, request.options
    if "label" in options:
        reading = replace(reading, column={**reading.column, "label": options["label"]})
    history = check_whole("history", options.get("history", 0), 0, MAX_POINTS)
    ready = kind_of(request.data, reading) == "paths"
    data = read_paths(request.data, reading) if ready else align(request.data, reading)
    whole = data.values.shape[1] - max(history - 1, 0) if len(data) > 1 else _LENGTH
    labels = _labels(data) if "label" in reading.column else None
    parts = split(data, options.get("length", max(whole, 2)), history, labels)
    example = isinstance(request.data, Path) and request.data == ecb_rates()
    return *parts, [*getattr(data, "notes", ()), *[ECB_CREDIT] * example]


def _labels(data: Paths) -> np.ndarray:
    """The label of each ready-made path, or of each point of a series."""
    if data.labels is not None:
        return data.labels[:, None]
    if not isinstance(data, Timeline) or data.point_labels is None:
        raise SettingError("the data has no labels; leave out --label")
    return data.point_labels


def _train(
    request: Request, training: Examples, validation: Examples, architecture: Architecture
) -> tuple[ScenarioModel, dict[str, Any]]:
    model, record = fit_sde(
        training,
        validation,
        architecture,
        loss=LOSSES[request.model],
        seed=request.seed,
        checkpoints=request.checkpoints,
        device=request.device,
        **request.pick(_TRAINING),
    )
    return model, record.report() | {"settings": asdict(architecture) | {"steps": record.step}}


def _judge(
    model: ScenarioModel,
    rivals: dict[str, ScenarioModel],
    training: Examples,
    validation: Examples,
    seed: int,
) -> dict[str, Any]:
    frame = training.frame
    size = frame.length * len(frame.channels)
    count = int(np.clip(_MOST_VALUES // size, _FEWEST_PATHS, _MOST_PATHS))
    after = slice(frame.past - 1, None)
    real, seen = (e.windows(e.spread(count)).points(after) for e in (validation, training))
    models, content = {"": model} | rivals, {}
    if frame.history:
        rows = validation.spread(min(_CASES, count // 8))
        pasts = _long_pasts(training, validation, rows)
        draws = {name: continuations(each, pasts, _DRAWS, seed) for name, each in models.items()}
        samples = {name: pooled_draws(each, count, frame.channels) for name, each in draws.items()}
        content["forecasts"] = compare_forecasts(
            validation.windows(rows).points(after),
            draws.pop(""),
            baselines=draws,
            history=pasts.points(slice(-frame.past, None)),
        )
    else:
        samples = {name: each.sample(count, seed=seed) for name, each in models.items()}
    generated = samples.pop("")
    comparison = compare_paths(real, generated, training=seen, baselines=samples, seed=seed)
    return content | {"comparison": comparison, "subtitle": comparison["description"]}


def _long_pasts(training: Examples, validation: Examples, rows: np.ndarray) -> Paths:
    """What came before these windows: of a series, more than the history, for GARCH to use."""
    frame, early, late = training.frame, training.data, validation.data
    if len(early) > 1:
        return validation.windows(rows).points(slice(frame.past))
    cut = early.values.shape[1]
    extra = min(cut, _GARCH_MEMORY)
    values, times = np.hstack([early.values, late.values]), np.hstack([early.times, late.times])
    whole = Examples(
        replace(early, values=values, times=times),
        np.hstack([training.codes, validation.codes]),
        replace(frame, history=frame.past + extra, length=1),
    )
    return whole.windows(rows + cut - extra)


def _choices(model: ScenarioModel, training: Examples, validation: Examples) -> list[str]:
    frame = training.frame
    notes = [
        f"trained on {len(training):,} windows ({training.independent:,} without overlap) and "
        f"judged on the {len(validation):,} that come after them, which also decide when to stop"
    ]
    for name, logged in zip(frame.channels, frame.logged, strict=True):
        if not logged:
            notes.append(f"{name} is not always positive, so its changes are not percentages")
    if frame.irregular:
        notes.append(f"times are irregular; one step is their mean gap, {frame.calendar.step:,.4g}")
    if frame.dated and frame.calendar.closed and frame.calendar.step < DAY:
        notes.append("moves over nights, weekends and breaks are left out, and are not generated")
    if isinstance(model, NeuralSDE) and (frame.seasonal or model.cycle):
        notes.append("the model also follows the time of day")
    return notes
