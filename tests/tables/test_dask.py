"""Dask frames give what pandas gives."""

import os
from itertools import pairwise
from pathlib import Path

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from people import people

import synthwidget as sw
from synthwidget.tables import profile

pytestmark = pytest.mark.usefixtures("few_trees")


@pytest.fixture(scope="module")
def tables():
    original, synthetic = people(900, 1), people(1100, 2)
    synthetic.loc[synthetic["job"] == "nurse", "hours"] += 15
    return original, pd.concat([synthetic, original[:60]], ignore_index=True)


@pytest.fixture(scope="module")
def in_memory(tables):
    return sw.compare(*tables)


def ragged(table):
    """Uneven partitions, two of them empty, each with only the categories that it holds."""
    cuts = [0, 0, 3, 400, 400, len(table)]
    parts = [table[start:stop].astype({"job": "category"}) for start, stop in pairwise(cuts)]
    meta = dd.from_pandas(parts[2], npartitions=1).categorize(["job"]).clear_divisions()._meta
    return dd.from_delayed([dask.delayed(part) for part in parts], meta=meta, verify_meta=False)


def assert_same(first, second):
    if isinstance(first, dict):
        assert first.keys() == second.keys()
        first, second = list(first.values()), [second[key] for key in first]
    if isinstance(first, list):
        for mine, theirs in zip(first, second, strict=True):
            assert_same(mine, theirs)
    else:
        assert first == (pytest.approx(second, abs=1e-9) if isinstance(second, float) else second)


def test_ragged_partitions_give_the_same_report(tables, in_memory):
    report = sw.compare(*map(ragged, tables))
    assert report.lazy
    assert (report.verdict.fidelity, report.verdict.copying) == ("poor", "found")
    assert_same(report.to_dict(), in_memory.to_dict())


@pytest.mark.parametrize("where", [{"sex": "F", "age": (30, None)}, lambda table: table["hours"] > 40, {"job": "none"}])
def test_filters_agree(tables, in_memory, where):
    lazy, plain = sw.compare(ragged(tables[0]), tables[1]).filter(where), in_memory.filter(where)
    assert lazy.rows == plain.rows
    assert lazy.bivariate("job", "age").original.equals(plain.bivariate("job", "age").original)
    assert lazy.similarity.s_max == pytest.approx(plain.similarity.s_max, nan_ok=True)
    assert lazy.verdict.sentence == plain.verdict.sentence


def test_more_values_than_a_profile_keeps(monkeypatch):
    monkeypatch.setattr(profile, "_KEPT", 200)
    random = np.random.default_rng(0)
    original, synthetic = (
        pd.DataFrame(
            {"x": random.normal(size=6000) * (random.random(6000) < 0.7), "town": random.zipf(1.3, 6000)}
        ).assign(town=lambda table: "t" + table["town"].astype(str))
        for _ in range(2)
    )
    with dask.config.set(scheduler="synchronous"):
        lazy = sw.compare(*(dd.from_pandas(table, npartitions=5) for table in (original, synthetic)))
        plain = sw.compare(original, synthetic)
        assert lazy.univariate("x").loc["0", "original"] == (original["x"] == 0).sum()
        assert lazy.univariate("town").equals(plain.univariate("town"))
        assert lazy.similarity.exact_copies == plain.similarity.exact_copies
        assert lazy.similarity.s_max == pytest.approx(plain.similarity.s_max)
        assert lazy.findings == []


def test_an_empty_dask_frame_is_refused(tables):
    with pytest.raises(sw.InputError, match="no rows"):
        sw.compare(dd.from_pandas(tables[0][:0], npartitions=1), tables[1])


def test_a_worker_lost_mid_run_changes_nothing(tables, in_memory, tmp_path):
    fuse = str(tmp_path / "fuse")

    def die_once(partition):
        try:
            Path(fuse).unlink()
        except FileNotFoundError:
            return partition
        os._exit(1)

    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "dashboard_address": "127.0.0.1:0",
        "silence_logs": 50,
    }
    with LocalCluster(host="127.0.0.1", **settings) as cluster, Client(cluster):
        frames = [dd.from_pandas(table, npartitions=4) for table in tables]
        report = sw.compare(*(frame.map_partitions(die_once, meta=frame._meta) for frame in frames))
        assert report.fidelity.mean == pytest.approx(in_memory.fidelity.mean)
        Path(fuse).touch()
        assert report.similarity.exact_copies == in_memory.similarity.exact_copies == 60
        assert not Path(fuse).exists()
        assert [finding.message for finding in report.findings] == [finding.message for finding in in_memory.findings]
