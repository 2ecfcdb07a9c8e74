import numpy as np
import pytest
import torch

from marketloom.core.days import returns, volumes
from marketloom.neural.gan import Architecture, Form
from marketloom.neural.gan.attention import SelfAttention
from marketloom.neural.gan.networks import Networks
from tests.neural.gan.samples import made_days


def test_attention_equals_its_formula_in_plain_loops():
    torch.manual_seed(0)
    layer, x = SelfAttention(5).requires_grad_(False), torch.randn(2, 5, 7)
    layer.gamma.fill_(0.7)
    found = layer(x)
    for day, i in np.ndindex(2, 7):
        columns = x[day].T
        weights = [(layer.g(columns[i]) @ layer.f(other)).exp() for other in columns]
        mixed = sum(w * layer.h(other) for w, other in zip(weights, columns, strict=True))
        torch.testing.assert_close(found[day, :, i], columns[i] + 0.7 * mixed / sum(weights))


def test_decoding_gives_back_unchanged_prices_and_idle_bars():
    days, symbol = made_days().paths, np.tile([0, 1], 30)
    volumes(days)[:, ::5] = 0
    form = Form.of(days, symbol)
    encoded = form.encode(days, symbol, np.random.default_rng(0).uniform(0.1, 0.9, (60, 2, 48)))
    assert len(np.unique(encoded)) > 0.99 * encoded.size
    values = form.decode(encoded, symbol)
    unchanged = returns(days) == 0
    assert unchanged.mean() > 0.1
    assert np.array_equal(np.diff(values[:, :, 0]) == 0, unchanged)
    np.testing.assert_allclose(np.diff(values[:, :, 0]), np.diff(days.channel("close")), atol=0.011)
    np.testing.assert_allclose(values[:, 1:, 1], volumes(days), rtol=1e-5)


def test_symbols_of_any_scale_are_encoded_alike():
    days, symbol = made_days().paths, np.tile([0, 1], 30)
    encoded = Form.of(days, symbol).encode(days, symbol, np.full((2, 48), 0.5))
    np.testing.assert_allclose(encoded[::2].std((0, 2)), encoded[1::2].std((0, 2)), rtol=0.1)


def test_returns_have_no_drift_whatever_the_weights():
    torch.manual_seed(0)
    generator = Networks(Architecture(), 358).generator.eval().requires_grad_(False)
    generator.echo.normal_()
    latent, noise, flip = torch.randn(3, 200), torch.randn(3, 2, 365), torch.tensor([[-1], [1]])
    assert torch.equal(generator(latent, flip * noise), flip * generator(latent, noise))


@pytest.mark.parametrize("layers", ["attention", "convolution", "dense"])
@pytest.mark.parametrize("volume", [True, False])
@pytest.mark.parametrize("bar_noise", [True, False])
def test_every_weight_of_every_architecture_is_used(layers, volume, bar_noise):
    networks = Networks(Architecture(layers=layers, volume=volume, bar_noise=bar_noise), 35)
    days = networks.generate(4, np.random.default_rng(0))
    assert days.shape == (4, 1 + volume, 35)
    networks.discriminator.head(networks.discriminator.features(days)).sum().backward()
    assert all(weight.grad is not None for weight in networks.parameters())
    assert any(isinstance(m, SelfAttention) for m in networks.modules()) == (layers == "attention")
