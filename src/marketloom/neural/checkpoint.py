"""The state of a training run, as one safetensors file that is replaced whole."""

import hashlib
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from marketloom.core.progress import log

Arrays = dict[str, torch.Tensor]


@dataclass(frozen=True)
class Checkpoint:
    """A file for the run with this `fingerprint`. Another run's file is ignored."""

    file: Path
    fingerprint: str

    @classmethod
    def of(cls, folder: Path, *run: Any) -> Self:
        """The checkpoint of the run that these arrays and settings define."""
        digest = hashlib.sha256()
        for item in run:
            is_array = isinstance(item, np.ndarray)
            digest.update(item.tobytes() if is_array else repr(item).encode())
        return cls(folder / "training.safetensors", digest.hexdigest())

    def write(self, record: Mapping[str, Any], arrays: Arrays) -> None:
        from safetensors.torch import save

        draft = self.file.with_suffix(".draft")
        draft.write_bytes(save(arrays, {"run": self.fingerprint, "record": json.dumps(record)}))
        draft.replace(self.file)

    def read(self, names: Collection[str]) -> tuple[dict[str, Any], Arrays] | None:
        """The record and the arrays with these `names`, if this run left any."""
        from safetensors import SafetensorError, safe_open

        if not self.file.exists():
            return None
        try:
            with safe_open(self.file, "pt") as file:
                notes = file.metadata()
                if notes["run"] == self.fingerprint and set(file.keys()) == set(names):
                    arrays = {name: file.get_tensor(name).clone() for name in names}
                    return json.loads(notes["record"]), arrays
            log.info("Starting afresh: the interrupted run had other data or settings.")
        except SafetensorError:
            log.warning("Starting afresh: the interrupted run's checkpoint is damaged.")
        return None
