"""The Synthesizer takes tables as users have them, and gives them back in the same form."""

import datetime
import decimal

import dask.dataframe
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from file_forms import FORMS, save, staff
from odd_tables import tables_of

import synthwidget as sw

ROWS = 120
RANDOM = np.random.default_rng(0)
WHOLE = RANDOM.integers(0, 60, ROWS)
DAYS = pd.Timestamp("2021-01-01") + pd.to_timedelta(WHOLE * 5 + RANDOM.integers(0, 5, ROWS), "D")
GAPS = RANDOM.random(ROWS) < 0.2
LABELS = np.array(["low", "mid", "high"])[WHOLE // 20]
COLUMNS = {
    "uint8": pd.Series(WHOLE, dtype="uint8"),
    "float32": pd.Series(WHOLE / 10, dtype="float32"),
    "unrounded float32": pd.Series(RANDOM.normal(size=ROWS), dtype="float32"),
    "nullable": pd.Series(WHOLE, dtype="Int64").mask(GAPS),
    "sparse": pd.Series(WHOLE * GAPS, dtype=pd.SparseDtype("int64", 0)),
    "arrow number": pd.Series(WHOLE, dtype="int32[pyarrow]").mask(GAPS),
    "arrow date": pd.Series(DAYS).astype("date32[pyarrow]").mask(GAPS),
    "arrow instant": pd.Series(DAYS).dt.tz_localize("Asia/Tokyo").astype("timestamp[us, tz=Asia/Tokyo][pyarrow]"),
    "arrow decimal": pd.Series(
        [decimal.Decimal(int(each)) / 4 for each in WHOLE], dtype=pd.ArrowDtype(pa.decimal128(6, 2))
    ),
    "arrow label": pd.Series(LABELS, dtype=pd.ArrowDtype(pa.string())).mask(GAPS),
    "boolean": pd.Series(WHOLE > 30, dtype="boolean").mask(GAPS),
    "truth as text": pd.Series(np.where(WHOLE > 30, "TRUE", "FALSE")),
    "ordered labels": pd.Series(pd.Categorical(LABELS, ["low", "mid", "high", "unused"], ordered=True)),
    "numbers as labels": pd.Series(WHOLE // 10, dtype="category"),
    "mixed labels": pd.Series([1, "one", 2.5] * 40, dtype=object),
    "postcodes": pd.Series(["01234", "00501", "90210"] * 40),
    "NA as a label": pd.Series(["NA", "None", "EU"] * 40),
    "zoned": pd.Series(DAYS + pd.to_timedelta(WHOLE, "h")).dt.tz_localize("Asia/Kolkata").mask(GAPS),
    "nanoseconds": pd.Series(DAYS).astype("datetime64[ns]"),
    "date objects": pd.Series(DAYS.date).mask(GAPS),
    "periods": pd.Series(DAYS.to_period("M")),
    "dates as text": pd.Series(DAYS.strftime("%d/%m/%Y")).mask(GAPS),
    "durations": pd.Series(pd.to_timedelta(WHOLE * 7, "min")).mask(GAPS),
    "decimals": pd.Series([decimal.Decimal(int(each)) / 4 for each in WHOLE]),
    "numbers as objects": pd.Series(WHOLE.tolist(), dtype=object),
    "times of day": pd.Series([datetime.time(each // 10) for each in WHOLE]),
    "huge": pd.Series(RANDOM.normal(size=ROWS) * 1e150),
    "minute": pd.Series(RANDOM.normal(size=ROWS) * 1e-40),
    "constant": pd.Series(np.full(ROWS, 2.5)),
}


def drawn(table, rows=300, **options):
    return sw.Synthesizer(**options).fit(table).sample(rows)


@pytest.mark.parametrize("name", COLUMNS)
def test_any_dtype_comes_back_and_can_be_scored_and_imputed(name):
    table = pd.DataFrame({"other": WHOLE % 2, name: COLUMNS[name]})
    model = sw.Synthesizer().fit(table)
    rows = model.sample(ROWS)
    assert rows[name].dtype == table[name].dtype
    assert set(map(type, rows[name].dropna())) == set(map(type, table[name].dropna()))
    assert sw.compare(table, rows).fidelity.matrix.loc[name, name] > 0.75
    assert np.isfinite(model.score_samples(table)).all()
    holed = table.assign(**{name: table[name].mask(np.arange(ROWS) < 10)})
    filled = model.impute(holed)[name]
    assert filled.notna().all()
    assert filled.dtype == holed[name].dtype


@pytest.mark.parametrize("seed", range(12))
def test_any_table_can_be_drawn_scored_imputed_and_conditioned(seed):
    table, other = tables_of(seed)
    model = sw.Synthesizer(seed=seed).fit(table)
    rows = model.sample(60)
    pd.testing.assert_series_equal(rows.dtypes, table.dtypes)
    assert np.isfinite(model.score_samples(other)).all()
    scored = [name for name, kind in model.kinds.items() if kind != "identifier"]
    assert model.impute(other)[scored].notna().all(axis=None)
    values = rows[scored[0]]
    if "as text" not in scored[0]:
        assert (
            values[:1].repeat(9).reset_index(drop=True).equals(model.sample(9, where={scored[0]: values[0]})[scored[0]])
        )
    for given, untouched in zip((table, other), tables_of(seed), strict=True):
        pd.testing.assert_frame_equal(given, untouched)


@pytest.mark.parametrize("rows", [1, 2, 3, 19])
def test_a_few_rows_are_enough(rows):
    table = staff(0)[:rows].drop(columns="id")
    model = sw.Synthesizer().fit(table)
    assert model.sample(10).shape == (10, table.shape[1])
    assert np.isfinite(model.score_samples(table)).all()


def test_changing_the_table_afterwards_changes_nothing():
    table = staff(0)
    model = sw.Synthesizer().fit(table)
    table.loc[:, "city"], table.loc[:, "grade"] = "elsewhere", 0
    pd.testing.assert_frame_equal(model.sample(50), drawn(staff(0), 50))


def test_index_names_and_backend_do_not_change_the_rows():
    table = staff(0).drop(columns="id")
    expected = drawn(table).astype(str).to_numpy()
    hostile = [0, "index", "<img src=x onerror=alert(1)>", "a b [kg]", "$$x$$"]
    renamed = drawn(table.set_axis(hostile, axis=1).set_axis(["same"] * len(table)))
    assert list(renamed) == hostile
    for rows in (renamed, drawn(pl.from_pandas(table)), drawn(pa.table(table))):
        assert pd.DataFrame(rows.astype(str).to_numpy()).equals(pd.DataFrame(expected))


def test_a_dask_frame_is_taken():
    table = staff(0)
    lazy = dask.dataframe.from_pandas(table, npartitions=3)
    model = sw.Synthesizer().fit(lazy)
    assert set(model.sample(50)["city"]) == set(table["city"])
    np.testing.assert_allclose(model.score_samples(lazy), model.score_samples(table))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_file_is_learned_alike(form, tmp_path):
    path = save(staff(0), form, tmp_path, "original")
    report = sw.compare(path, drawn(path, ROWS))
    assert list(report.kinds.values()) == list(sw.compare(staff(0), staff(1)).kinds.values())
    assert report.verdict.fidelity == "indistinguishable"


def test_empty_and_nested_columns_come_back_empty_with_a_note():
    table = pd.DataFrame({"a": WHOLE, "empty": np.nan, "nested": [[each] for each in WHOLE]})
    model = sw.Synthesizer().fit(table)
    assert model.sample(20).isna().mean().to_dict() == {"a": 0, "empty": 1, "nested": 1}
    assert [note.split()[0] for note in model.notes] == ["'empty'", "'nested'"]


def test_marks_and_infinities_among_numbers_count_as_missing():
    table = pd.DataFrame(
        {
            "text": np.where(np.arange(ROWS) < 6, "?", WHOLE.astype(str)),
            "ratio": np.where(GAPS, np.inf, WHOLE),
        }
    )
    model = sw.Synthesizer().fit(table)
    rows = model.sample(600)
    assert rows["text"].dropna().astype(int).between(0, 59).all()
    assert rows.isna().mean().tolist() == pytest.approx([0.05, GAPS.mean()], abs=0.02)
    assert len(model.notes) == 2


def test_one_stray_number_does_not_stretch_the_rest():
    assert drawn(pd.DataFrame({"share": [1e15, *RANDOM.random(ROWS)]}), 2000)["share"].between(0, 2).all()


def test_every_row_may_have_a_gap():
    table = pd.DataFrame({"a": np.where(GAPS, WHOLE, np.nan), "b": np.where(GAPS, np.nan, WHOLE)})
    assert (drawn(table).isna().sum(axis=1) == 1).all()


def test_mixed_offsets_are_instants():
    texts = [f"2021-03-01T{12 + hours}:{each:02}:00+0{hours}:00" for each, hours in zip(WHOLE, WHOLE % 3, strict=True)]
    assert (pd.to_datetime(drawn(pd.DataFrame({"at": texts}))["at"], utc=True).dt.hour == 12).all()


def test_kinds_are_judged_as_in_a_report_and_can_be_corrected():
    codes = [f"{each}{'A' * (each % 9 == 0)}" for each in range(7000, 7000 + ROWS)]
    table = pd.DataFrame(
        {
            "invoice": codes,
            "serial": np.arange(ROWS, dtype="int8"),
            "size": RANDOM.random(ROWS),
            "zone": WHOLE,
        }
    )
    model = sw.Synthesizer(kinds={"zone": "categorical"}).fit(table)
    assert list(model.kinds.values()) == ["identifier", "identifier", "numeric", "categorical"]
    rows = model.sample(500)
    assert pd.concat([table, rows])[["invoice", "serial"]].nunique().tolist() == [ROWS + 500] * 2
    assert rows["zone"].isin(WHOLE).mean() == pytest.approx(pd.Series(WHOLE).duplicated(keep=False).mean(), abs=0.05)


def test_thousands_of_labels_keep_their_dependency_with_another_column():
    city = np.random.default_rng(1).integers(0, 5000, 12_000)
    table = pd.DataFrame({"city": [f"city {each}" for each in city], "state": [f"state {each % 50}" for each in city]})
    rows = drawn(table, 3000)
    assert len(rows.merge(table[table.duplicated()].drop_duplicates())) == rows["city"].isin(table["city"]).sum() > 2600
    assert rows["city"].nunique() > 1800


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "duplicate"),
        (pd.DataFrame({"a": []}), "empty"),
        (pd.DataFrame({"a": [None, None]}), "No column"),
        ([1, 2], "of type list"),
    ],
)
def test_unusable_tables_are_refused(table, message):
    with pytest.raises(sw.InputError, match=message):
        sw.Synthesizer().fit(table)
