"""What the Synthesizer's rows keep of the original, and what they must not give away."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import load_iris

import synthwidget as sw


def orders(rows, seed=0):
    random = np.random.default_rng(seed)
    product, town = random.zipf(1.3, rows) % 40, random.integers(0, 150, rows)
    placed = pd.Timestamp("2021-01-01") + pd.to_timedelta(random.integers(0, 700, rows), "D")
    shipped = random.random(rows) < 0.7
    table = pd.DataFrame(
        {
            "order_id": np.arange(rows) + 5000,
            "product": [f"product {each}" for each in product],
            "price": np.round(np.sin(product) * 20 + 25, 2),
            "count": random.integers(1, 30, rows),
            "postage": np.round(random.gamma(3, 2, rows), 2),
            "discount": random.integers(100, 90_000, rows) * (random.random(rows) < 0.15),
            "town": [f"town {each}" for each in town],
            "county": [f"county {each % 30}" for each in town],
            "shipped": shipped,
            "placed": placed,
            "arrived": (placed + pd.to_timedelta(random.integers(1, 9, rows), "D")).where(shipped),
            "complaint": pd.Series([f"parcel {each} never came" for each in range(rows)]).mask(shipped),
        }
    )
    table["goods"] = (table["price"] * table["count"]).round(2)
    return table.assign(total=(table["goods"] + table["postage"]).round(2))


@pytest.fixture(scope="module")
def original():
    return orders(2000)


@pytest.fixture(scope="module")
def model(original):
    return sw.Synthesizer().fit(original)


@pytest.fixture(scope="module")
def rows(model):
    return model.sample(4000)


def test_columns_dtypes_and_rounding_are_the_originals(original, rows):
    pd.testing.assert_series_equal(rows.dtypes, original.dtypes)
    pd.testing.assert_index_equal(rows.index, pd.RangeIndex(4000))
    assert (rows["postage"] == rows["postage"].round(2)).all()
    assert (rows["placed"] == rows["placed"].dt.normalize()).all()


def test_each_column_keeps_its_distribution_range_and_spike(original, rows):
    for name in ("price", "count", "postage", "discount", "total"):
        assert stats.ks_2samp(original[name], rows[name]).statistic < 0.03
        assert rows[name].between(original[name].min(), original[name].max()).all()
    assert (rows["discount"] == 0).mean() == pytest.approx((original["discount"] == 0).mean(), abs=0.02)


def test_a_column_that_another_determines_stays_in_step(original, rows):
    for pair in (["town", "county"], ["product", "price"]):
        assert len(rows[pair].merge(original[pair].drop_duplicates())) == len(rows)


def test_a_formula_holds_for_new_values_although_real_ones_repeat():
    random = np.random.default_rng(0)
    placed = pd.Timestamp("2015-01-01") + pd.to_timedelta(random.integers(0, 3000, 600), "D")
    monthly, celsius = random.integers(3000, 9000, 600), random.normal(20, 5, 600).round(2)
    table = pd.DataFrame({"placed": placed, "due": placed + pd.Timedelta(days=30), "monthly": monthly})
    table = table.assign(yearly=12 * monthly, celsius=celsius, fahrenheit=(1.8 * celsius + 32).round(2))
    rows = sw.Synthesizer().fit(table).sample(1000)
    assert ((rows["due"] - rows["placed"]).dt.days == 30).mean() > 0.99
    assert (rows["yearly"] == 12 * rows["monthly"]).mean() > 0.99
    assert np.isclose(rows["fahrenheit"], 1.8 * rows["celsius"] + 32, atol=0.025).mean() > 0.99
    assert rows["monthly"].isin(monthly).mean() < 0.5


def test_each_of_many_rare_products_keeps_its_price():
    random = np.random.default_rng(0)
    product, count = random.zipf(1.4, 1500) % 500, random.integers(1, 6, 1500)
    table = pd.DataFrame({"product": [f"p{each}" for each in product], "count": count})
    table["price"] = random.uniform(1, 99, 500).round(2)[product]
    table["total"] = (table["price"] * count).round(2)
    rows = sw.Synthesizer().fit(table).sample(1000)
    known = rows[rows["product"].isin(table["product"])]
    assert len(known.merge(table[["product", "price"]].drop_duplicates())) == len(known) > 850


def test_sums_products_and_the_order_of_dates_hold(rows):
    assert np.isclose(rows["goods"], rows["price"] * rows["count"]).mean() > 0.99
    assert np.isclose(rows["total"], rows["goods"] + rows["postage"]).mean() > 0.99
    assert (rows["arrived"] - rows["placed"]).dropna().dt.days.between(1, 8).mean() > 0.99


def test_missing_values_keep_their_pattern(rows):
    assert (rows["arrived"].notna() == rows["shipped"]).all()
    assert (rows["complaint"].isna() == rows["shipped"]).all()


def test_identifiers_and_free_text_are_fresh_in_every_call(original, model, rows):
    both = pd.concat([original, rows, model.sample(100)])
    assert both["order_id"].is_unique
    assert both["complaint"].dropna().is_unique
    assert any("'order_id' gets made-up values" in note for note in model.notes)


def test_made_up_values_avoid_those_of_an_earlier_model(rows):
    again = sw.Synthesizer().fit(rows[["order_id", "complaint", "count"]][:300]).sample(300)
    for name in ("order_id", "complaint"):
        assert not again[name].dropna().isin(rows[name][:300]).any()


def test_what_singles_out_a_row_is_not_replayed():
    random = np.random.default_rng(1)
    table = pd.DataFrame(
        {
            "job": pd.Categorical(["astronaut", *random.choice(["clerk", "nurse"], 399)]),
            "salary": [7_654_321, *random.integers(20_000, 90_000, 399)],
            "seen": pd.to_datetime(random.integers(1.6e9, 1.7e9, 400), unit="s"),
            "weight": random.normal(size=400),
        }
    )
    rows = sw.Synthesizer().fit(table).sample(5000)
    assert list(rows["job"].cat.categories) == ["clerk", "nurse"]
    for name in ("salary", "seen", "weight"):
        assert not rows[name].isin(table[name].drop_duplicates(keep=False)).any()
    assert rows["salary"].max() < 200_000


def test_labels_that_are_all_unique_are_made_up():
    table = pd.DataFrame({"name": ["Ada", "Bo", "Cy", "Di"], "age": [31, 45, 27, 52]})
    assert not sw.Synthesizer().fit(table).sample(20)["name"].isin(table["name"]).any()


def test_a_number_that_often_equals_another_still_does():
    random = np.random.default_rng(2)
    bill = random.lognormal(8, 1, 2000).round()
    table = pd.DataFrame(
        {
            "bill": bill,
            "paid": np.where(random.random(2000) < 0.3, bill, (bill * random.random(2000)).round()),
        }
    )
    rows = sw.Synthesizer().fit(table).sample(2000)
    assert (rows["bill"] == rows["paid"]).mean() == pytest.approx(0.3, abs=0.04)


def test_an_order_between_two_numbers_is_never_broken():
    low, high = np.sort(np.random.default_rng(5).lognormal(3, 1, (2, 800)).round(1), axis=0)
    model = sw.Synthesizer().fit(pd.DataFrame({"low": low, "high": high}))
    for rows in (model.sample(3000), model.sample(500, where={"low": (20, 60), "high": (10, 40)})):
        assert (rows["low"] <= rows["high"]).all()


def test_a_share_of_round_numbers_is_kept():
    random = np.random.default_rng(3)
    amounts = random.integers(1000, 900_000, 600)
    table = pd.DataFrame({"amount": np.where(random.random(600) < 0.5, amounts.round(-3), amounts)})
    assert (sw.Synthesizer().fit(table).sample(2000)["amount"] % 1000 == 0).mean() == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize(
    ("dates", "kept"),
    [
        (pd.date_range("2001", periods=200, freq="ME"), lambda days: days.is_month_end),
        (pd.date_range("2020", periods=200, freq="B"), lambda days: days.day_of_week < 5),
        (pd.date_range("2020", periods=200, freq="W-WED"), lambda days: days.day_of_week == 2),
        (pd.date_range("2020", periods=200, freq="2D", tz="Europe/Paris"), lambda days: days.hour == 0),
    ],
    ids=["month ends", "weekdays", "Wednesdays", "local midnights"],
)
def test_dates_keep_to_their_calendar(dates, kept):
    rows = sw.Synthesizer().fit(pd.DataFrame({"day": dates})).sample(300)
    assert kept(rows["day"].dt).all()
    assert rows["day"].nunique() > 100


def test_iris_is_matched_gap_and_all_and_not_copied():
    iris = load_iris(as_frame=True)
    table = iris.data.assign(species=iris.target_names[iris.target])
    rows = sw.Synthesizer().fit(table).sample(2000)
    assert ((rows["species"] == "setosa") == (rows["petal length (cm)"] < 2.5)).all()
    for seed in range(3):
        report = sw.compare(table, sw.Synthesizer(seed=seed).fit(table).sample(150))
        assert report.verdict.fidelity in ("indistinguishable", "close")
        assert report.verdict.copying == "none found"
        assert not report.similarity.too_close


def test_a_few_unrounded_columns_are_not_memorised():
    random = np.random.default_rng(4)
    table = pd.DataFrame(random.normal(size=(2000, 3)) + random.normal(size=(2000, 1)))
    found = sw.compare(table, sw.Synthesizer().fit(table).sample(2000)).similarity
    assert not found.rows_copied
    assert not found.too_close


def test_adult_is_hard_to_detect_and_not_copied(real):
    original, holdout = real("adult/original"), real("adult/holdout")
    rows = sw.Synthesizer().fit(original).sample(len(original))
    # The best other generator that copies nothing scores 0.555.
    assert sw.compare(holdout, rows).detection.auc < 0.545
    assert not sw.compare(original, rows, holdout=holdout).similarity.rows_copied
    assert rows.groupby("education")["education-num"].nunique().max() == 1


def test_each_call_gives_other_rows_and_the_seed_fixes_them_all():
    table = orders(200)
    first, second, other = (sw.Synthesizer(seed=seed).fit(table) for seed in (5, 5, 6))
    rows = first.sample(50)
    pd.testing.assert_frame_equal(rows, pickle.loads(pickle.dumps(second)).sample(50))
    assert not rows["total"].equals(first.sample(50)["total"])
    assert not rows["total"].equals(other.sample(50)["total"])


def test_another_process_gives_the_same_rows(original, tmp_path, measured):
    original.iloc[:600, :6].drop(columns=["product", "price"]).to_parquet(tmp_path / "orders.parquet")
    script = "import sys, synthwidget as sw; print(sw.Synthesizer().fit(sys.argv[1]).sample(30).to_csv(), end='')"
    done = subprocess.run([sys.executable, "-c", script, tmp_path / "orders.parquet"], capture_output=True, text=True)
    assert done.stdout == sw.Synthesizer().fit(tmp_path / "orders.parquet").sample(30).to_csv(lineterminator="\n")


def test_misuse_is_refused_in_words(model):
    with pytest.raises(sw.InputError, match="not fitted"):
        sw.Synthesizer().sample(5)
    for n in (-1, 2.5, "10", True):
        with pytest.raises(sw.InputError, match="number of rows"):
            model.sample(n)
    with pytest.raises(sw.InputError, match="seed="):
        sw.Synthesizer(seed=-1).fit(orders(30))


def test_no_rows_is_an_empty_table(original, model):
    pd.testing.assert_series_equal(model.sample(0).dtypes, original.dtypes)
    assert model.sample(0, where={"shipped": True}).shape == (0, original.shape[1])
