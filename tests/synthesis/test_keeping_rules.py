"""The rules, calendars and clocks that the Synthesizer's rows keep, with and without conditions."""

import numpy as np
import pandas as pd
import pytest

import synthwidget as sw
from synthwidget.errors import RuleWarning

ZONE = "America/New_York"


def bookings(rows=900):
    random = np.random.default_rng(0)
    day = pd.Series(random.choice(pd.date_range("2022-01-01", "2023-12-31"), rows))
    at = (day + pd.to_timedelta(random.integers(9 * 3600, 17 * 3600, rows), "s")).dt.tz_localize(ZONE)
    origin, step = random.integers(0, 4, rows), random.integers(1, 4, rows)
    fare, seats = random.choice(random.uniform(20, 90, 25).round(2), rows), random.integers(1, 7, rows)
    table = pd.DataFrame({"at": at, "year": at.dt.year, "fare": fare, "seats": seats, "total": (fare * seats).round(2)})
    return table.assign(
        origin=[f"O{each}" for each in origin],
        destination=[f"D{each}" for each in origin + step],
        miles=100 * step + 7 * origin**2,
        leaves=random.integers(5, 23, rows) * 100 + random.integers(0, 60, rows),
        tip=(random.gamma(9, 1, rows) * np.where(at.dt.day_of_week >= 5, 3, 1)).round(1),
    ).join(pd.get_dummies(random.choice(8, rows, p=np.arange(1, 9) / 36), prefix="coach", dtype=int))


@pytest.fixture(scope="module")
def original():
    return bookings()


@pytest.fixture(scope="module")
def model(original):
    return sw.Synthesizer(rules=["tip <= total / 2", lambda t: t.leaves != 1313]).fit(original)


@pytest.mark.parametrize(
    "where", [None, {"total": (100, 200), "coach_2": 1}, {"year": 2023, "miles": 207}], ids=["all", "total", "lookups"]
)
def test_every_row_keeps_every_rule_and_condition(original, model, where):
    rows, route = model.sample(600, where=where), ["origin", "destination", "miles"]
    assert np.allclose(rows["total"], rows["fare"] * rows["seats"])
    assert (rows["year"] == rows["at"].dt.year).all() and rows["at"].dt.hour.between(9, 16).all()
    assert len(rows.merge(original[route].drop_duplicates())) == 600
    assert (rows.filter(like="coach").sum(axis=1) == 1).all() and (rows["leaves"] % 100 < 60).all()
    assert (rows["tip"] <= rows["total"] / 2).all() and (rows["leaves"] != 1313).all()
    for name, entry in (where or {}).items():
        assert rows[name].between(*(entry if isinstance(entry, tuple) else (entry, entry))).all()


def test_the_weekly_pattern_and_the_flags_shares_are_kept(original, model):
    rows = model.sample(3000)
    weekend = rows["at"].dt.day_of_week >= 5
    assert rows["tip"][weekend].mean() > 2.3 * rows["tip"][~weekend].mean()
    np.testing.assert_allclose(rows.filter(like="coach").mean(), original.filter(like="coach").mean(), atol=0.03)


def test_imputed_cells_keep_the_rules(original, model):
    filled = model.impute(original[:50].assign(total=None, miles=None))
    pd.testing.assert_frame_equal(filled[["total", "miles"]], original[["total", "miles"]][:50], check_dtype=False)


def test_what_cannot_be_kept_is_told(original, model):
    with pytest.raises(sw.InputError, match="No row can meet the condition"):
        model.sample(10, where={"fare": original["fare"][0], "seats": 1, "total": (300, 400)})
    with pytest.raises(sw.InputError, match="cannot be kept: there is no column 'sets'"):
        sw.Synthesizer(rules="sets > 0").fit(original)
    with pytest.raises(sw.InputError, match='keep the rule "seats > 9"'):
        sw.Synthesizer(rules="seats > 9").fit(original[["seats", "tip"]]).sample(5)


def test_a_key_of_two_columns_is_unique_while_it_has_room():
    grid = pd.MultiIndex.from_product([range(12), range(15)], names=["x", "y"]).to_frame(index=False)
    model = sw.Synthesizer().fit(grid.assign(height=np.random.default_rng(0).normal(size=180)))
    assert not model.sample(150).duplicated(["x", "y"]).any()
    with pytest.warns(RuleWarning, match="x and y are unique together"):
        assert len(model.sample(400)) == 400


def test_two_formulas_with_one_target_are_solved_for_different_columns():
    random = np.random.default_rng(0)
    goods, postage, paid = random.integers(10, 900, (3, 400))
    table = pd.DataFrame({"goods": goods, "postage": postage, "paid": paid, "owed": goods + postage - paid})
    table = table.assign(total=pd.Series(goods + postage).mask(random.random(400) < 0.05))
    rows = sw.Synthesizer().fit(table).sample(1000)
    assert rows["total"].isna().mean() == pytest.approx(0.05, abs=0.03)
    rows = rows.dropna()
    assert (rows["total"] == rows["goods"] + rows["postage"]).all()
    assert (rows["total"] == rows["paid"] + rows["owed"]).all()
