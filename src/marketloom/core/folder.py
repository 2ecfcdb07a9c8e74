"""The model folder: JSON, TOML and safetensors under a format version. Opening runs no code."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from marketloom.core.errors import ModelError
from marketloom.core.output import recover

FORMAT_VERSION = 1


class Saved(NamedTuple):
    """A model as stored: which `kind` it is, its JSON `settings` and its `arrays`."""

    kind: str
    settings: dict[str, Any]
    arrays: dict[str, np.ndarray]


def write_model(folder: Path, model: Saved) -> None:
    """Write a model's files into an existing folder, normally a `whole_folder` draft."""
    from safetensors.numpy import save

    manifest = {"format": FORMAT_VERSION, "kind": model.kind, "settings": model.settings}
    if model.arrays:
        weights = save({name: np.asarray(a, order="C") for name, a in model.arrays.items()})
        (folder / "weights.safetensors").write_bytes(weights)
        manifest["weights_sha256"] = hashlib.sha256(weights).hexdigest()
    _write_json(folder / "model.json", manifest, indent=2)


def read_model(folder: Path) -> Saved:
    """Read what `write_model` wrote."""
    from safetensors.numpy import load

    recover(folder)
    if not (folder / "model.json").is_file():
        inside = min(folder.glob("[!.]*/model.json"), default=None)
        hint = f"; give one of the models inside it, such as {inside.parent}" if inside else ""
        raise ModelError(f"{folder} is not a model folder: it has no model.json{hint}")
    try:
        manifest = json.loads((folder / "model.json").read_bytes())
        if manifest["format"] > FORMAT_VERSION:
            raise ModelError(
                f"{folder} has format {manifest['format']}, from a later marketloom; "
                f"this one reads up to format {FORMAT_VERSION}, so upgrade it"
            )
        arrays = {}
        if "weights_sha256" in manifest:
            weights = (folder / "weights.safetensors").read_bytes()
            if hashlib.sha256(weights).hexdigest() != manifest["weights_sha256"]:
                raise ValueError("weights.safetensors is not the file that was saved")
            arrays = load(weights)
        return Saved(str(manifest["kind"]), dict(manifest["settings"]), arrays)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(folder, error) from None


def damaged(folder: Path, cause: Exception) -> ModelError:
    """The error for a folder whose files do not make a model."""
    reason = f"{cause} is missing" if isinstance(cause, KeyError) else cause
    return ModelError(f"the model folder {folder} is damaged: {reason}")


def write_result(folder: Path, result: Mapping[str, Any]) -> None:
    """Write `result.json`."""
    _write_json(folder / "result.json", result, indent=None)


def plain(value: Any) -> Any:
    """`value` in the types of strict JSON: arrays become lists, NaN and infinity null."""
    if isinstance(value, np.ndarray | np.generic):
        return plain((value.astype(str) if value.dtype.kind == "M" else value).tolist())
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not np.isfinite(value) else value


def _write_json(file: Path, content: Mapping[str, Any], indent: int | None) -> None:
    file.write_text(json.dumps(plain(content), indent=indent) + "\n", encoding="utf-8")
