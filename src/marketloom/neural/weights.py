"""Named arrays as a Torch module, for the models whose one solver serves NumPy and Torch."""

from collections.abc import Mapping

import numpy as np
import torch


class Weights(torch.nn.Module):
    """Those whose names start with `fixed_` are not trained."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        super().__init__()
        for name, array in arrays.items():
            trained = not name.startswith("fixed_") and array.size > 0
            self.register_parameter(name, torch.nn.Parameter(torch.tensor(array), trained))

    def tensors(self) -> dict[str, torch.Tensor]:
        """The weights by name."""
        return dict(self.named_parameters())

    def arrays(self) -> dict[str, np.ndarray]:
        """A copy of the weights, for a model folder."""
        return {name: weight.numpy(force=True).copy() for name, weight in self.named_parameters()}
