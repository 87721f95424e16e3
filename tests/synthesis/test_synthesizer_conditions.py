"""Rows drawn under conditions, and imputed cells, against distributions that are known."""

import numpy as np
import pandas as pd
import pytest

import synthwidget as sw

NAMES = ["x", "y", "z"]
COVARIANCE = np.array([[1, 0.8, 0.5], [0.8, 1, 0.3], [0.5, 0.3, 1]])


def normal(rows, seed):
    return pd.DataFrame(np.random.default_rng(seed).multivariate_normal(np.zeros(3), COVARIANCE, rows), columns=NAMES)


def staff(rows, seed):
    random = np.random.default_rng(seed)
    grade = random.choice(["junior", "senior", "chief"], rows, p=[0.6, 0.395, 0.005])
    level = pd.Series(grade).map({"junior": 1, "senior": 2, "chief": 3})
    return pd.DataFrame(
        {
            "staff_id": np.arange(rows),
            "site": random.choice(["north", "south"], rows),
            "grade": grade,
            "level": level,
            "age": random.integers(20, 40, rows) + 10 * level,
            "pay": (level**2 * 100 + random.normal(0, 20, rows)).round(1),
            "bonus": pd.Series(random.integers(1, 500, rows)).where((level > 1) & (random.random(rows) < 0.1)),
            "hired": pd.Timestamp("2020") - pd.to_timedelta(level * 900 + random.integers(0, 1000, rows), "D"),
        }
    )


@pytest.fixture(scope="module")
def gaussian():
    return sw.Synthesizer().fit(normal(5000, 0))


@pytest.fixture(scope="module")
def company():
    return sw.Synthesizer().fit(staff(3000, 0))


@pytest.mark.parametrize("fixed", [{"x": 1.0}, {"y": -1.25}, {"z": 0.777}, {"x": 0.5, "z": -0.5}, {"y": 2.8}], ids=str)
def test_mean_and_spread_are_right_whichever_column_is_fixed(gaussian, fixed):
    given = [NAMES.index(name) for name in fixed]
    slopes = COVARIANCE[:, given] @ np.linalg.inv(COVARIANCE[np.ix_(given, given)])
    variances = np.diag(COVARIANCE - slopes @ COVARIANCE[given]).clip(min=0)
    rows = gaussian.sample(2000, where=fixed)
    assert (rows[list(fixed)] == list(fixed.values())).all(axis=None)
    np.testing.assert_allclose(rows.mean(), slopes @ list(fixed.values()), atol=0.12)
    np.testing.assert_allclose(rows.std(), np.sqrt(variances), rtol=0.15, atol=1e-6)


@pytest.mark.parametrize(
    "ranges",
    [
        {"x": (0, 4), "y": (-4, 0)},
        {"x": (0.5, 4), "z": (0.5, 4)},
        {"x": (-1, 1), "y": (0.8, 4), "z": (-4, 0.5)},
    ],
    ids=str,
)
def test_several_ranges_match_rows_picked_from_the_truth(gaussian, ranges):
    truth = normal(400_000, 1)
    truth = truth[np.all([truth[name].between(*ends) for name, ends in ranges.items()], axis=0)]
    rows = gaussian.sample(3000, where=ranges)
    assert all(rows[name].between(*ends).all() for name, ends in ranges.items())
    # Cutting x and then y, without weights, would put the mean of x at 0.8 in the first case, not 0.39.
    np.testing.assert_allclose(rows.mean(), truth.mean(), atol=0.08)
    np.testing.assert_allclose(rows.std(), truth.std(), rtol=0.12)
    assert rows["x"].nunique() > 2800


def test_fixing_an_effect_gives_both_of_its_causes():
    random = np.random.default_rng(2)
    cause = random.uniform(-2, 2, 3000)
    model = sw.Synthesizer().fit(pd.DataFrame({"cause": cause, "effect": cause**2 + random.normal(0, 0.1, 3000)}))
    causes = model.sample(1000, where={"effect": 2.25})["cause"]
    assert causes.abs().between(1.3, 1.7).mean() > 0.97
    assert (causes > 0).mean() == pytest.approx(0.5, abs=0.15)


def test_every_column_responds_to_a_rare_label(company):
    rows = company.sample(500, where={"grade": "chief"})
    assert (rows["level"] == 3).all()
    assert rows["pay"].mean() == pytest.approx(900, abs=30)
    assert rows["age"].mean() == pytest.approx(59.5, abs=4)


def test_labels_respond_to_numbers_and_dates(company):
    assert (company.sample(200, where={"pay": 400.5})["grade"] == "senior").all()
    rows = company.sample(200, where={"hired": ("2016-01-01", "2016-01-31")})
    assert rows["hired"].between("2016-01-01", "2016-01-31").all()
    assert (rows["grade"] == "junior").all()


def test_a_list_keeps_the_odds_between_its_entries(company):
    rows = company.sample(2000, where={"grade": ["junior", "senior"], "age": [30, (58, 59)]})
    assert set(rows["age"]) == {30, 58, 59}
    assert (rows["age"] == 30).mean() == pytest.approx(0.6 / (0.6 + 2 * 0.395), abs=0.07)
    assert ((rows["age"] == 30) == (rows["grade"] == "junior")).mean() > 0.98


def test_a_list_of_unrounded_values_is_weighted_by_density(gaussian):
    drawn = gaussian.sample(2000, where={"x": [0.0, 1.5]})["x"]
    assert set(drawn) == {0.0, 1.5}
    assert (drawn == 1.5).mean() == pytest.approx(1 / (1 + np.exp(1.125)), abs=0.07)


@pytest.mark.parametrize("entry", [None, (100, None), 250, [None, (None, 50)]], ids=str)
def test_conditions_on_a_mostly_missing_column(company, entry):
    rows = company.sample(77, where={"bonus": entry})
    pd.testing.assert_index_equal(rows.index, pd.RangeIndex(77))
    assert sw.compare(staff(3000, 0), rows).filter({"bonus": entry}).rows[1] == 77
    assert (rows["grade"][rows["bonus"].notna()] != "junior").all()


def test_a_value_finer_than_the_rounding_is_given_as_asked(company):
    assert (company.sample(5, where={"pay": 100.25})["pay"] == 100.25).all()


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"grade": "senoir"}, "Did you mean 'senior'"),
        ({"age": (200, None)}, "No row can meet the condition on 'age'"),
        ({"age": 30.5}, "No row can meet"),
        ({"age": None}, "No row can meet"),
        ({"site": []}, "No row can meet"),
        ({"grade": "junior", "level": 2}, "together with"),
        ({"grade": "junior", "pay": (380, 420)}, "together with"),
        ({"agee": 30}, "Did you mean 'age'"),
        ({"staff_id": 7}, "not scored"),
        ("age > 30", "must be a dict"),
    ],
    ids=str,
)
def test_conditions_that_no_row_can_meet_are_refused(company, where, message):
    with pytest.raises(sw.InputError, match=message):
        company.sample(10, where=where)


def test_a_likely_combination_that_no_real_row_has_is_drawn(company):
    where = {"pay": 101.7, "age": 33, "hired": "2016-03-04", "site": "north"}
    assert (company.sample(20, where=where)["grade"] == "junior").all()


@pytest.mark.parametrize("name", NAMES)
def test_imputed_cells_follow_the_rest_of_their_row(gaussian, name):
    whole = normal(2000, 3)
    filled = gaussian.impute(whole.assign(**{name: np.nan}))
    j, precision = NAMES.index(name), np.linalg.inv(COVARIANCE)
    surprise = filled[NAMES] @ precision[j] / np.sqrt(precision[j, j])
    assert surprise.mean() == pytest.approx(0, abs=0.08)
    assert surprise.std() == pytest.approx(1, abs=0.1)


def test_scattered_gaps_are_filled_without_weakening_relations(gaussian):
    holed = normal(3000, 4).mask(np.random.default_rng(5).random((3000, 3)) < 0.4)
    np.testing.assert_allclose(gaussian.impute(holed).cov(), COVARIANCE, atol=0.09)


def test_imputing_keeps_everything_else(company):
    whole = staff(300, 6).set_axis([7] * 300).assign(extra="kept").iloc[:, ::-1]
    holed = whole.mask(np.random.default_rng(7).random(whole.shape) < 0.25)
    before = holed.copy()
    filled = company.impute(holed)
    pd.testing.assert_frame_equal(holed, before)
    pd.testing.assert_frame_equal(filled.mask(holed.isna().to_numpy()), holed)
    assert filled.drop(columns=["staff_id", "extra"]).notna().all(axis=None)
    assert (filled["grade"].map({"junior": 1, "senior": 2, "chief": 3}) == filled["level"]).all()
    assert (filled["grade"].to_numpy() == whole["grade"].to_numpy()).mean() > 0.97
