"""Model folders as released versions saved them, from made-up data. Never regenerate these."""

import json
from pathlib import Path

import numpy as np
import pytest

from marketloom import load

HERE = Path(__file__).parent
FOLDERS = sorted(HERE.glob("format-*/*/"))


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: str(folder.relative_to(HERE)))
def test_a_released_folder_opens_and_gives_the_paths_that_it_gave(folder):
    expected = json.loads((folder.parent / "spreads.json").read_text())[folder.name]
    paths = load(folder).sample(400, seed=0)
    assert list(paths.channels) == list(expected)
    spreads = np.abs(np.diff(paths.values, axis=1)).mean(axis=(0, 1))
    assert spreads == pytest.approx(list(expected.values()), rel=0.15)
