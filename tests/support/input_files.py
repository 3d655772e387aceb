import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file, and return its path as a source."""

    def write_file(content, name="view.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return write_file


@pytest.fixture
def frame():
    """Twelve samples with four features."""
    values = np.random.default_rng(0).normal(size=(12, 4))
    return pd.DataFrame(values, [f"s-{i}" for i in range(12)], ["TP53", "EGFR", "MYC", "KRAS"])
