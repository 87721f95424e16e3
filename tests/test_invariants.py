"""Properties that hold for any table, checked on seeded frames of mixed types and on small ones from Hypothesis."""

import datetime
import json
import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from odd_tables import MAKERS, tables_of

import synthwidget as sw

pytestmark = pytest.mark.usefixtures("few_trees")

# Each seed takes the next four sorts of column, so these use them all.
COVERING_SEEDS = range(math.ceil(len(MAKERS) / 4))
RESULTS = {
    "accuracy": "median",
    "fidelity": "mean",
    "correlation": "difference",
    "clusters": "homogeneity",
    "utility": "table",
    "similarity": "s_max",
    "detection": "auc",
    "likelihood": "synthetic",
}


def check_whole_report(report, folder):
    """Each result is a value or a reason, no reason is a crash, and every output can be made."""
    for name, headline in RESULTS.items():
        result = getattr(report, name)
        value = getattr(result, headline)
        assert str(result)
        if result.reason is None:
            assert np.size(value) and not np.all(pd.isna(value)), name
        else:
            assert result.failure is None, f"{name}: {result.failure!r}"
    assert report.verdict.fidelity in ("indistinguishable", "close", "poor", "not assessed")
    assert report.verdict.copying in ("none found", "found", "not assessed")
    assert all(finding.message for finding in report.findings)
    assert str(report)
    assert json.loads(json.dumps(report.to_dict(), allow_nan=False))["format"] == 1
    if not report.withheld:
        report.to_html(folder / "report.html")
        assert (folder / "report.html").stat().st_size


def scores(report, names):
    return np.stack([each.matrix.loc[names, names].to_numpy() for each in (report.fidelity, report.accuracy)])


@pytest.mark.parametrize("seed", COVERING_SEEDS)
def test_any_table_gives_a_whole_report_and_is_left_unchanged(seed, tmp_path):
    tables = tables_of(seed)
    check_whole_report(sw.compare(*tables), tmp_path)
    for table, untouched in zip(tables, tables_of(seed), strict=True):
        pd.testing.assert_frame_equal(table, untouched)


CELLS = [
    st.integers(-5, 10**6),
    st.floats(-1e12, 1e12) | st.sampled_from([np.inf, np.nan]),
    st.none() | st.booleans(),
    st.none() | st.sampled_from(["a", "A ", "NA", "<b>", "(other)"]),
    st.none() | st.dates(datetime.date(1900, 1, 1), datetime.date(2100, 1, 1)),
]


@st.composite
def pairs(draw):
    """Two small tables with the same columns. The first holds labels, so there is always one to score."""
    rows = st.tuples(st.sampled_from("xyz"), *draw(st.lists(st.sampled_from(CELLS), min_size=1, max_size=3)))
    return [pd.DataFrame(draw(st.lists(rows, min_size=draw(st.sampled_from([1, 25])), max_size=30))) for _ in range(2)]


@settings(max_examples=12)
@given(pairs())
def test_any_tables_give_strict_json_and_are_left_unchanged(tables):
    copies = [table.copy() for table in tables]
    results = sw.compare(*tables).to_dict()
    assert json.loads(json.dumps(results, allow_nan=False)) == results
    for table, copy in zip(tables, copies, strict=True):
        pd.testing.assert_frame_equal(table, copy)


@settings(max_examples=30)
@given(pairs(), st.data())
def test_any_table_has_fidelity_one_with_itself_and_scores_ignore_row_order(tables, data):
    shuffled = [table.iloc[data.draw(st.permutations(range(len(table))))] for table in tables]
    assert sw.compare(tables[0], shuffled[0]).fidelity.mean == pytest.approx(1)
    report = sw.compare(*tables)
    names = list(report.fidelity.matrix)
    np.testing.assert_allclose(scores(sw.compare(*shuffled), names), scores(report, names), atol=1e-7)


@pytest.mark.parametrize("rows", [(1, 1), (1, 50), (2, 2), (50, 1), (2, 1), (50, 2)])
def test_one_or_two_rows_give_values_or_reasons(rows, tmp_path):
    random = np.random.default_rng(sum(rows))
    tables = [pd.DataFrame({name: make(random, n) for name, make in MAKERS.items()}) for n in rows]
    check_whole_report(sw.compare(*tables), tmp_path)


@pytest.mark.parametrize("rows", [(0, 0), (0, 25), (25, 0), (1, 1), (25, 1), (2, 2), (1, 25)])
def test_a_filter_that_keeps_almost_nothing_gives_values_or_reasons(rows, tmp_path):
    tables = [
        pd.concat([table] * 4, ignore_index=True).assign(kept=lambda table, n=n: table.index < n)
        for table, n in zip(tables_of(sum(rows)), rows, strict=True)
    ]
    report = sw.compare(*tables).filter({"kept": True})
    assert report.rows == rows
    check_whole_report(report, tmp_path)


@pytest.mark.parametrize("seed", COVERING_SEEDS)
def test_a_copy_has_fidelity_one(seed):
    original, _ = tables_of(seed)
    report = sw.compare(original, original.sample(frac=1, random_state=seed))
    assert report.fidelity.mean == pytest.approx(1)
    assert report.similarity.exact_copies == len(original)


@pytest.mark.parametrize("seed", range(5))
def test_labels_that_all_differ_have_fidelity_zero(seed):
    random = np.random.default_rng(seed)
    tables = [pd.DataFrame(random.choice(list(labels), (60, seed + 1))) for labels in ("abcd", "wxyz")]
    assert sw.compare(*tables).fidelity.mean == pytest.approx(0, abs=1e-7)


CHANGES = {
    "index": lambda table: table.set_axis(["same"] * len(table)),
    "row order": lambda table: table.sample(frac=1, random_state=0),
    "column order": lambda table: table.iloc[:, ::-1],
    "nullable": lambda table: table.convert_dtypes(),
    "arrow": lambda table: table.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda table: table.astype(object),
    "polars": pl.from_pandas,
}


@pytest.mark.parametrize("seed", COVERING_SEEDS)
def test_scores_ignore_order_names_and_backend(seed):
    tables = tables_of(seed)
    report = sw.compare(*tables)
    names = list(report.fidelity.matrix)
    expected = scores(report, names)
    for what, change in CHANGES.items():
        for changed in ((change(tables[0]), tables[1]), (tables[0], change(tables[1]))):
            np.testing.assert_allclose(scores(sw.compare(*changed), names), expected, atol=1e-7, err_msg=what)
    numbers = {name: -n for n, name in enumerate(tables[0])}
    renamed = sw.compare(*(table.rename(columns=numbers) for table in tables))
    np.testing.assert_allclose(scores(renamed, [numbers[name] for name in names]), expected, atol=1e-7)


@pytest.mark.parametrize("seed", COVERING_SEEDS)
def test_level_counts_add_up_under_any_filter(seed):
    random = np.random.default_rng(seed)
    whole = report = sw.compare(*tables_of(seed))
    columns = whole.schema.columns
    for column in random.choice(columns, 2):
        before, place = report.univariate(column.name), random.integers(len(column.levels))
        report = report.filter({column.name: column.levels[place].where})
        assert report.rows == tuple(before.iloc[place])
        for each in columns:
            assert tuple(report.univariate(each.name).sum()) == report.rows
            assert report.univariate(each.name).index.equals(whole.univariate(each.name).index)
        grids = report.bivariate(columns[0].name, columns[-1].name)
        assert (grids.original.to_numpy().sum(), grids.synthetic.to_numpy().sum()) == report.rows


@pytest.mark.parametrize("seed", range(3))
def test_changing_the_tables_afterwards_does_not_change_the_report(seed):
    tables = tables_of(seed)
    report = sw.compare(*tables)
    for table in tables:
        for place in range(table.shape[1]):
            table.iloc[1:, place] = table.iloc[0, place]
    assert report.to_dict() == sw.compare(*tables_of(seed)).to_dict()
