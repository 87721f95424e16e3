"""A folder gives the same table as one file, in memory and on Dask."""

import decimal

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import synthwidget as sw
from synthwidget.io import parquet
from synthwidget.io.files import read_file, read_folder

LONG = 2**60 + 1


def written(folder, files):
    for name, table in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(table), folder / name)
    return folder


def cells(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


def in_pieces(folder):
    return pd.concat([part.compute().astype(object) for part in read_folder(folder).to_delayed()])


FOLDERS = {
    "long ids with gaps": ({"0": {"a": [LONG, None]}, "1": {"a": [LONG + 2]}}, {"a": [LONG, None, LONG + 2]}),
    "decimals": ({"0": {"a": [decimal.Decimal("1.5")]}}, {"a": [decimal.Decimal("1.5")]}),
    "null first": ({"0": {"a": [None]}, "1": {"a": ["x"]}}, {"a": [None, "x"]}),
    "blank floats first": ({"0": pd.DataFrame({"a": [np.nan]}), "1": {"a": [LONG]}}, {"a": [None, LONG]}),
    "narrow first": ({"0": pd.DataFrame({"a": [1]}, dtype="Int8"), "1": {"a": [999.5]}}, {"a": [1, 999.5]}),
    "categories first": ({"0": pd.DataFrame({"a": ["x"]}, dtype="category"), "1": {"a": ["y"]}}, {"a": ["x", "y"]}),
    "a later column": ({"0": {"a": [1]}, "1": {"b": ["x"], "a": [2]}}, {"a": [1, 2], "b": [None, "x"]}),
    "numbered files": ({"part.10": {"a": [10]}, "part.9": {"a": [9]}, "_SUCCESS": {"b": [0]}}, {"a": [9, 10]}),
    "keys": (
        {"n=1/zip=01234/0": {"a": [1]}, "n=__HIVE_DEFAULT_PARTITION__/zip=a%2Fb/0": {"a": [2]}},
        {"a": [1, 2], "n": [1, None], "zip": ["01234", "a/b"]},
    ),
}


@pytest.mark.parametrize("read", [read_file, in_pieces])
@pytest.mark.parametrize("case", FOLDERS)
def test_a_folder_gives_its_cells_exactly(tmp_path, case, read):
    files, expected = FOLDERS[case]
    assert cells(read(written(tmp_path / "epsilon=1" / "run=2", files))) == expected


@pytest.mark.parametrize("read", [read_file, in_pieces])
@pytest.mark.parametrize("other", ["x", 0.5])
def test_files_that_no_one_type_holds_are_named(tmp_path, read, other):
    with pytest.raises(sw.InputError, match=r"column 'a' is int64 in first\.parquet"):
        read(written(tmp_path, {"first.parquet": {"a": [LONG]}, "second.parquet": {"a": [other]}}))


def test_copied_ids_are_found_in_a_folder(tmp_path):
    random = np.random.default_rng(0)
    ids = random.integers(10**18, 9 * 10**18, 100).tolist()
    original = pa.table({"account": ids, "x": random.normal(size=100)})
    synthetic = pa.table({"account": [None, *ids[1:60], None, *ids[61:]], "x": random.normal(size=100)})
    folder = read_folder(written(tmp_path, {"0": synthetic[:50], "1": synthetic[50:]}))
    assert sw.compare(original, folder).verdict.copying == "found"
    assert sw.content_hash(folder) == sw.content_hash(synthetic)


def test_types_and_the_index_are_kept_and_a_large_file_is_split(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_PIECE_BYTES", 1)
    frame = pd.DataFrame({"n": [1, 2], "when": pd.to_datetime(["2020-01-01", None], utc=True)}).set_index("n")
    frame.to_parquet(tmp_path / "a.parquet", row_group_size=1)
    assert read_folder(tmp_path).npartitions == 2
    for found in (read_file(tmp_path / "a.parquet"), read_folder(tmp_path).compute()):
        pd.testing.assert_frame_equal(found, frame)


def test_the_row_numbers_that_dask_saves_are_no_column(tmp_path):
    frame = pd.DataFrame({"a": [1, 2, 3]})
    dd.from_pandas(frame, npartitions=2).to_parquet(tmp_path)
    assert sw.content_hash(tmp_path) == sw.content_hash(read_folder(tmp_path)) == sw.content_hash(frame)


def test_a_wide_file_is_refused(tmp_path):
    with pytest.raises(sw.InputError, match="1,001 columns"):
        read_file(written(tmp_path, {"t": {str(n): [n] for n in range(1001)}}))


def test_enums_with_unsigned_codes():
    table = pa.table({"a": pa.DictionaryArray.from_arrays(pa.array([0, 1, None], pa.uint8()), ["x", "y"])})
    plain = pd.DataFrame({"a": ["x", "y", None]})
    for given in (table, table.to_pandas(types_mapper=pd.ArrowDtype)):
        assert sw.content_hash(given) == sw.content_hash(plain)
        assert sw.compare(plain, given).kinds == {"a": "categorical"}
