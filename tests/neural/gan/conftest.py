import pytest

import marketloom
from tests.neural.gan.samples import made_days


@pytest.fixture(scope="session")
def fitted(tmp_path_factory):
    return marketloom.fit(made_days(), tmp_path_factory.mktemp("gan") / "m", model="gan", steps=400)
