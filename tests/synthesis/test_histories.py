"""The Synthesizer on tables with several rows an entity."""

import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import synthwidget as sw
from synthwidget import demo
from synthwidget.errors import InputError
from synthwidget.synthesis.histories.lists import shared_lists
from synthwidget.tables import prepare

KEY = "patient_id"


def clinic() -> pd.DataFrame:
    """The demo's visits, with a name, a salary, a code of each patient's own, a running total and a cost."""
    table, random = demo.visits(200)[0].drop(columns=["pressure", "blood_group"]), np.random.default_rng(1)
    owner, doses = pd.factorize(table[KEY])[0], random.integers(0, 30, len(table))
    return table.assign(
        email=[f"person{each}@example.org" for each in owner],
        salary=random.lognormal(10.8, 0.5, 200).astype(int)[owner],
        doses=doses,
        total=pd.Series(doses).groupby(owner).cumsum(),
    )


@pytest.fixture(scope="module")
def real():
    return clinic()


@pytest.fixture(scope="module")
def model(real):
    # Neither the guess nor the model may need an entity's rows to be adjacent or in order.
    return sw.Synthesizer(progress=False).fit(real.sample(frac=1, random_state=0))


@pytest.fixture(scope="module")
def made(model):
    return model.sample(entities=400)


def firms(count: int = 12, years: int = 8) -> pd.DataFrame:
    """A balanced panel. Sizes span five powers of ten, and each firm grows by about 5% a year."""
    random = np.random.default_rng(2)
    growth = random.normal(0.05, 0.02, (count, years)).cumsum(axis=1)
    return pd.DataFrame(
        {
            "firm": np.repeat([f"F{each}" for each in range(count)], years),
            "year": np.tile(2000 + np.arange(years), count),
            "sales": np.exp(random.uniform(5, 17, (count, 1)) + growth).ravel().round(2),
        }
    )


def test_the_entity_and_its_order_are_guessed(model, real, made):
    assert (model.entity, model.order) == (KEY, "day")
    assert made.dtypes.equals(real.dtypes)
    assert made[KEY].nunique() == 400
    assert made.groupby(KEY).size().mean() == pytest.approx(real.groupby(KEY).size().mean(), rel=0.1)


def test_no_real_patient_comes_back(model, real, made):
    for column in (KEY, "email", "salary"):
        assert not made[column].isin(real[column]).any(), column
    assert made["email"].nunique() == 400
    assert not model.sample(entities=50)[KEY].isin(made[KEY]).any()
    assert model.disclosure.people == (134, 66)
    assert not model.disclosure.found


def test_static_columns_stay_and_rising_ones_rise(made):
    patients = made.groupby(KEY)
    assert patients[["sex", "age_at_entry", "salary", "email"]].nunique().max().max() == 1
    assert patients["day"].diff().min() > 0
    assert patients["total"].diff().min() >= 0
    assert (patients["total"].diff().fillna(made["total"]) == made["doses"]).mean() > 0.99


def test_histories_move_as_the_real_ones_do(real, made):
    def moves(table):
        patients, later = table.groupby(KEY), table[KEY].duplicated()
        steps, changed = patients[["weight", "day"]].diff(), patients["treatment"].shift() != table["treatment"]
        return [*steps.mean(), *steps.std(), changed[later].mean()]

    assert moves(made) == pytest.approx(moves(real), rel=0.2)


@pytest.mark.parametrize("rows", [0, 1, 37])
def test_a_number_of_rows_is_exact(model, real, rows):
    assert model.sample(rows).shape == (rows, real.shape[1])


@pytest.mark.parametrize("where", [{"sex": "Male"}, {"treatment": "Two drugs", "day": (200, 500)}])
def test_every_row_meets_the_conditions(model, real, where):
    def meeting(table):
        tests = [table[name].between(*each) if name == "day" else table[name] == each for name, each in where.items()]
        return table[np.all(tests, axis=0)]

    made = model.sample(entities=150, where=where)
    assert len(meeting(made)) == len(made)
    assert len(made) / 150 == pytest.approx(meeting(real).groupby(KEY).size().mean(), rel=0.25)


def test_rows_are_scored_and_filled_one_by_one(model, real):
    rows = real[:40]
    assert model.score_samples(rows).mean() > model.score_samples(rows.assign(weight=rows["weight"] + 60)).mean()
    filled = model.impute(rows.assign(sex=None))
    assert set(filled["sex"]) == {"Female", "Male"}
    assert filled.drop(columns="sex").equals(rows.drop(columns="sex"))


def test_a_saved_model_draws_the_same(model):
    assert pickle.loads(pickle.dumps(model)).sample(entities=3).equals(model.sample(entities=3))


def test_a_balanced_panel_stays_balanced_and_grows_in_proportion():
    model = sw.Synthesizer(entity="firm", progress=False)
    made = model.fit(firms().set_index(["firm", "year"])).sample(entities=30)
    growth = np.log(made["sales"]).groupby(made["firm"]).diff()
    assert made["year"].tolist() == list(range(2000, 2008)) * 30
    assert (growth.median(), growth.quantile(0.75) - growth.quantile(0.25)) == pytest.approx((0.05, 0.027), abs=0.015)


def test_no_entitys_own_set_of_common_values_comes_back():
    sets = pd.DataFrame([("a", "x")] * 6 + [("b", "y")] * 6 + [("a", "y")] * 3 + [("b", "x")], columns=["u", "v"])
    real = sets.loc[sets.index.repeat(3)].reset_index(names="key").assign(visit=[1, 2, 3] * 16)
    made = sw.Synthesizer(entity="key", progress=False).fit(dd.from_pandas(real, npartitions=3)).sample(entities=300)
    assert set(made["u"] + made["v"]) == {"ax", "by", "ay"}


# Each shop has two or three customers, whom it gives away.
@pytest.mark.filterwarnings("ignore:No fit was safe")
def test_many_labels_are_kept_from_row_to_row_and_keyless_rows_stay_so():
    random = np.random.default_rng(3)
    shops = np.where(
        random.random((900, 3)) < 0.9, random.integers(210, size=(900, 1)), random.integers(210, size=(900, 3))
    )
    keys = pd.Series(np.arange(900).repeat(3)).mask(lambda keys: keys < 180)
    real = pd.DataFrame({"customer": keys, "shop_id": [f"s{each}" for each in shops.ravel()]})
    made = sw.Synthesizer(entity="customer", kinds={"shop_id": "categorical"}, progress=False).fit(real).sample(2700)
    stays = [(each.groupby("customer")["shop_id"].nunique() == 1).mean() for each in (real, made)]
    assert stays[1] == pytest.approx(stays[0], abs=0.06)
    assert made["customer"].isna().mean() == pytest.approx(0.2, abs=0.05)


def test_only_a_key_that_entities_share_and_move_among_keeps_its_values():
    owner, random = np.arange(400).repeat(4), np.random.default_rng(4)
    shared = {name: random.integers(100, size=1600) for name in ("team_id", "customer_id")}
    real = pd.DataFrame({"player": owner, "club_id": owner // 5, "goals": owner % 3, **shared})
    assert shared_lists(prepare({"original": real}, entity="player").tables["original"]) == ["team_id"]


def test_mistakes_are_told(model):
    flat = sw.Synthesizer(entity=False, progress=False).fit(firms(4, 4))
    assert flat.entity is None
    for call, words in [
        (lambda: flat.sample(entities=3), "has no entity"),
        (lambda: model.sample(5, entities=3), "not both"),
        (lambda: model.sample(entities=-1), "number of entities"),
        (lambda: sw.Synthesizer(entity="frim").fit(firms()), "Did you mean 'firm'"),
    ]:
        with pytest.raises(InputError, match=words):
            call()
