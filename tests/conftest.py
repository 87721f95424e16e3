import gc
import os
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

# The workers already use every core, so idle threads of theirs would only spin. Workers and kernels inherit this.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# The same examples in every run, few enough to be quick, and no timing.
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


def pytest_configure():
    # The collector would otherwise go through every imported library again and again.
    gc.set_threshold(50_000, 20, 20)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="module")
def few_trees():
    """For modules that make many whole reports and judge no utility score. Its trees take a third of a small report."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("_TREES", "_TRIAL_TREES"):
            patch.setattr(f"synthwidget.metrics.utility.study.{name}", 2)
        yield


@pytest.fixture(scope="session")
def data_folder():
    """The folder of real tables that SYNTHWIDGET_DATA names. Tests that need it skip without it."""
    folder = os.environ.get("SYNTHWIDGET_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set SYNTHWIDGET_DATA to the folder of real tables")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def real(data_folder):
    """Read one real table, as in real("adult/original")."""
    return lambda name: pd.read_csv(data_folder / f"{name}.csv.gz")
