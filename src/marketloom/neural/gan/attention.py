"""Self-attention along time (MAS-GAN's appendix, after Zhang, Goodfellow, Metaxas and Odena, 2019).

With f, g and h pointwise maps of the features x,

    y_i = x_i + gamma * sum_j beta_ij h(x_j),      beta_ij = softmax over j of g(x_i) . f(x_j).

The appendix's listing reshapes f where it should transpose it, which mixes times with channels, and
normalises over i. Here the weights that each time gives to all the others sum to one.
"""

import torch
from torch import Tensor, nn

_KEY_SIZE = 8


class SelfAttention(nn.Module):
    """On (day, channel, time). `gamma` starts at zero, so local structure is learnt first."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.f, self.g, self.h = (nn.Linear(width, n) for n in (_KEY_SIZE, _KEY_SIZE, width))
        self.gamma = nn.Parameter(torch.zeros(()))

    def forward(self, features: Tensor) -> Tensor:
        x = features.mT.contiguous()
        weights = (self.g(x) @ self.f(x).mT).softmax(dim=2)
        return features + self.gamma * (self.h(x).mT @ weights.mT)
