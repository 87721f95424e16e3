import datetime
import hashlib
import json
import struct
from itertools import pairwise

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import synthwidget as sw
from synthwidget.tables import digest


def table(rows):
    random = np.random.default_rng(0)
    columns = {
        "n": random.integers(0, 99, rows),
        "x": random.normal(size=rows),
        "é": random.choice(["a", "", "ünï", "bc"], rows),
        "when": pd.to_datetime(random.integers(-(10**18), 10**18, rows)),
        "long": pd.to_timedelta(random.integers(0, 10**6, rows), "ms"),
    }
    return pd.DataFrame(columns).mask(random.random((rows, 5)) < 0.1)


def by_the_recipe(frame):
    def cell(value):
        if pd.isna(value):
            return 0, 0, b""
        if isinstance(value, str):
            return 2, len(value.encode()), value.encode()
        if isinstance(value, pd.Timestamp | pd.Timedelta):
            return 3 if isinstance(value, pd.Timestamp) else 4, value.value // 10**9, b"%09d" % (value.value % 10**9)
        return 1, value, b""

    whole = hashlib.sha256(json.dumps(list(frame)).encode())
    for start in range(0, len(frame), 4096):
        block = hashlib.sha256()
        for name in frame:
            kinds, numbers, texts = zip(*map(cell, frame[name].iloc[start : start + 4096]), strict=True)
            block.update(bytes(kinds) + struct.pack(f"<{len(numbers)}d", *numbers) + b"".join(texts))
        whole.update(block.digest())
    return whole.hexdigest()


@pytest.mark.parametrize("rows", [0, 1, 4096, 9000])
def test_the_documented_recipe(rows, monkeypatch):
    monkeypatch.setattr(digest, "_PART_ROWS", 5000)
    assert sw.content_hash(table(rows)) == by_the_recipe(table(rows))


@pytest.mark.parametrize("seed", range(4))
def test_partitions_make_no_difference(seed):
    frame = table(13_000)
    cuts = sorted([0, 0, 4096 * seed, *np.random.default_rng(seed).integers(0, len(frame), 3 * seed), len(frame)])
    lazy = dd.from_delayed([dask.delayed(frame[a:b]) for a, b in pairwise(cuts)], meta=frame[:0])
    assert sw.content_hash(lazy) == sw.content_hash(frame)


FORMS = {
    "objects": lambda frame: frame.astype(object),
    "categories": lambda frame: frame.astype("category"),
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow dtypes": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "arrow": pa.Table.from_pandas,
    "another zone": lambda frame: frame.assign(when=frame.when.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
    "another index": lambda frame: frame.set_axis(frame.index[::-1]),
    "a key in the index": lambda frame: frame.set_index("n"),
}


@pytest.mark.parametrize("form", FORMS)
def test_storage_makes_no_difference(form):
    assert sw.content_hash(FORMS[form](table(50))) == sw.content_hash(table(50))


def test_any_change_shows():
    moment, long = pd.Timestamp("2020-01-01"), np.arange(2000)
    cells = [
        None,
        "",
        " ",
        "1",
        1,
        True,
        0,
        0.1,
        np.nextafter(0.1, 1),
        np.inf,
        -np.inf,
        2**60,
        2**60 + 1,
        "é",
        "e\u0301",
    ]
    cells += [moment, moment + pd.Timedelta(1), datetime.timedelta(0), long, long + (long == 999), {"a": [1]}]
    frames = [pd.DataFrame({"a": [cell, cell]}) for cell in cells]
    frames += [pd.DataFrame({name: texts}) for name in "ab" for texts in (["x", "yz"], ["xy", "z"], ["z", "xy"])]
    assert len(set(map(sw.content_hash, frames))) == len(frames)


@pytest.mark.parametrize("name", [None, "n"])
def test_an_index_that_is_more_than_row_numbers_counts(name):
    frame = table(2)
    ann, bob = (frame.set_axis(pd.Index([first, "Eve Cole"], name=name)) for first in ("Ann Lee", "Bob Ray"))
    assert len({sw.content_hash(each) for each in (frame, ann, bob)}) == 3
    assert sw.content_hash(dd.from_pandas(ann, npartitions=2, sort=False)) == sw.content_hash(ann)
