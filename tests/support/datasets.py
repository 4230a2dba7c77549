"""Data that is not ours to ship. `LINESTAMP_TEST_DATA` names a folder with `captures/` and `loghub/`."""

import os
from pathlib import Path

import pytest


def dataset(name):
    folder = os.environ.get("LINESTAMP_TEST_DATA")
    if not folder or not (Path(folder) / name).is_dir():
        pytest.skip(f"no {name} folder under LINESTAMP_TEST_DATA")
    return Path(folder) / name


@pytest.fixture(scope="session")
def captures():
    return dataset("captures")


@pytest.fixture(scope="session")
def loghub():
    return dataset("loghub")
