"""MAS-GAN: a GAN with self-attention on a day's returns and volumes. `fitting` trains it."""

from marketloom.neural.gan.critic import Critic
from marketloom.neural.gan.form import Form
from marketloom.neural.gan.model import DayGAN, restore
from marketloom.neural.gan.networks import Architecture

__all__ = ["Architecture", "Critic", "DayGAN", "Form", "restore"]
