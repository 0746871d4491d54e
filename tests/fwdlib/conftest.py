import warnings

import pytest


@pytest.fixture(autouse=True)
def numpy_never_warns():
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        yield
