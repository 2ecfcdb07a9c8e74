"""The state of a training run, as one safetensors file that is replaced whole."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from marketloom.core.progress import log

Part = torch.nn.Module | torch.optim.Optimizer
Arrays = dict[str, torch.Tensor]


def gather(parts: Mapping[str, Part]) -> Arrays:
    """A copy of every tensor in the modules and optimisers, on the CPU."""
    arrays: Arrays = {}
    for name, part in parts.items():
        state = part.state_dict()
        if isinstance(part, torch.optim.Optimizer):
            slots = state["state"].items()
            state = {
                f"{index}/{key}": value for index, slot in slots for key, value in slot.items()
            }
        arrays |= {
            f"{name}/{key}": value.cpu().contiguous().clone() for key, value in state.items()
        }
    return arrays


def scatter(parts: Mapping[str, Part], arrays: Arrays) -> None:
    """The inverse of `gather`."""
    for name, part in parts.items():
        prefix = f"{name}/"
        own = {key[len(prefix) :]: a.clone() for key, a in arrays.items() if key.startswith(prefix)}
        if isinstance(part, torch.nn.Module):
            part.load_state_dict(own)
            continue
        slots: dict[int, Arrays] = {}
        for key, array in own.items():
            index, slot = key.split("/")
            slots.setdefault(int(index), {})[slot] = array
        # Loading replaces the groups, which the training loop holds on to.
        groups = part.param_groups
        part.load_state_dict(part.state_dict() | {"state": slots})
        part.param_groups = groups


@dataclass(frozen=True)
class Checkpoint:
    """A file for the run with this `fingerprint`. Another run's file is ignored."""

    file: Path
    fingerprint: str

    @classmethod
    def of(cls, folder: Path, *run: Any) -> "Checkpoint":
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

    def read(self) -> tuple[dict[str, Any], Arrays] | None:
        from safetensors import SafetensorError, safe_open

        if not self.file.exists():
            return None
        try:
            with safe_open(self.file, "pt") as file:
                notes, names = file.metadata(), file.keys()
                if notes["run"] == self.fingerprint:
                    arrays = {name: file.get_tensor(name).clone() for name in names}
                    return json.loads(notes["record"]), arrays
            log.info("Starting afresh: the interrupted run had other data or settings.")
        except SafetensorError:
            log.warning("Starting afresh: the interrupted run's checkpoint is damaged.")
        return None
