"""Fit a generator to data, and report how real its output is."""

from importlib import import_module
from pathlib import Path
from typing import Any

from marketloom.core.checks import check_seed
from marketloom.core.errors import SettingError
from marketloom.core.folder import write_model
from marketloom.core.output import optional_folder
from marketloom.data import Reading
from marketloom.jobs.fitting import Request
from marketloom.neural.device import gpu_memory, resolve
from marketloom.report import Result, fit_page, fit_summary

# For each --model, its title and the module of `jobs.fitting` that fits it.
MODELS = {
    "sde": ("Neural SDE", "scenarios"),
    "sde-truncated": ("Neural SDE on the truncated-signature loss", "scenarios"),
    "sde-gan": ("SDE-GAN", "scenarios"),
    "gan": ("MAS-GAN", "gan"),
    "spde": ("Neural SPDE", "fields"),
    "gbm": ("Geometric Brownian motion", "scenarios"),
    "rbergomi": ("Rough Bergomi", "scenarios"),
    "garch": ("GARCH(1,1)-t", "scenarios"),
    "bootstrap": ("Block bootstrap", "scenarios"),
}


def fit(
    data: Any,
    out: str | Path | None = None,
    *,
    model: str = "sde",
    device: str = "auto",
    seed: int = 0,
    reading: Reading | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Result:
    """Fit `model` to `data`. The result holds the report and, as `.model`, the generator.

    Args:
        data: files, folders, frames, arrays or `Paths`: price series, or ready-made paths.
        out: the model folder. An interrupted fit resumes when run again with the same one.
        device: `auto`, `cpu` or `cuda`, for a neural model. `auto` is the CPU.
        options: the model's settings. For the Neural SDE: `length`, `history`, `label`, `steps`,
            `solver`, `jumps`, `hidden`, `width`, `depth`, and `penalty`, a Torch function of the
            generated (path, point, channel) values that is added to the loss. For the Neural SPDE:
            `kernel`, `length`, `holdout`, `steps`, `hidden`, `width`, `seconds` and `levels`.
    """
    check_seed(seed)
    if model not in MODELS:
        raise SettingError(f"unknown model {model!r}; choose from {', '.join(MODELS)}")
    title, family = MODELS[model]
    device = resolve(device)
    given = {name: value for name, value in options.items() if value is not None}
    with optional_folder(out, overwrite=overwrite) as draft:
        checkpoints = draft.checkpoints if draft else None
        request = Request(data, model, given, seed, reading or Reading(), checkpoints, device)
        with gpu_memory():
            fitted, content = import_module(f"marketloom.jobs.fitting.{family}").fit(request)
        content = {"title": title, "model": model, "seed": seed} | content
        result = Result(content, page=fit_page, summary=fit_summary, folder=out, model=fitted)
        if draft:
            write_model(draft.folder, fitted.saved())
            result.write(draft.folder)
    return result
