"""Made-up identifiers and rare labels, and calls that run side by side."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from faker import Faker

import synthwidget as sw

ROWS = 400
SHAPES = {
    "phone": r"\(\d{3}\) \d{3}-\d{4}",
    "email": r"[a-z]+\.[a-z]+\d*@example\.com",
    "name": r"[A-Z][a-z]+ [A-Z][a-z]+",
    "address": r"\d+ [A-Z][a-z]+ Street",
    "invoice_no": r"INV-\d{6}",
    "iban": r"DE\d{20}",
    "ip": r"(([1-9]\d?|1\d\d|2[0-4]\d)(\.|$)){4}",
    "uuid": r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}",
}


@pytest.fixture(scope="module")
def original():
    random, fake = np.random.default_rng(0), Faker()
    fake.seed_instance(0)
    names = [(fake.first_name().title(), fake.last_name().title()) for _ in range(ROWS)]
    job = np.where(
        np.arange(ROWS) < 60, [f"trade {each}" for each in range(ROWS)], random.choice(["clerk", "vet"], ROWS)
    )
    return pd.DataFrame(
        {
            "phone": [fake.numerify("(%##) ###-####") for _ in names],
            "email": [f"{first}.{last}@mail.test".lower() for first, last in names],
            "name": [f"{first} {last}" for first, last in names],
            "address": [f"{random.integers(1, 999)} {fake.last_name().title()} Street" for _ in names],
            "invoice_no": [f"INV-{each:06}" for each in range(ROWS)],
            "iban": [fake.numerify("DE%" + "#" * 19) for _ in names],
            "ip": [fake.ipv4() for _ in names],
            "uuid": [fake.uuid4() for _ in names],
            "customer_id": np.arange(ROWS) + 10**18,
            "job": pd.Categorical(job),
            "pay": random.normal(50, 5, ROWS).round(2) + 30 * (np.arange(ROWS) < 60),
        }
    )


@pytest.fixture(scope="module")
def model(original):
    return sw.Synthesizer(kinds={"job": "categorical"}).fit(original)


def test_identifiers_have_the_real_shape_and_no_real_value(original, model):
    rows = model.sample(ROWS)
    for name, shape in SHAPES.items():
        assert rows[name].str.fullmatch(shape).all() and not rows[name].isin(original[name]).any()
    assert rows["customer_id"].dtype == np.int64 and (rows["customer_id"] >= 10**18).all()
    verdict = sw.compare(original, rows).verdict
    assert verdict.copying == "none found" and verdict.fidelity != "poor"


def test_rare_labels_are_made_up_and_keep_their_share_and_relations(original, model):
    rows = model.sample(2000)
    made_up = ~rows["job"].isin(original["job"])
    assert made_up.mean() == pytest.approx(0.15, abs=0.02) and rows["job"][made_up].is_unique
    assert rows["pay"][made_up].mean() == pytest.approx(80, abs=3)
    assert set(rows["job"].cat.categories) & set(original["job"]) == {"clerk", "vet"}


def test_a_rare_label_comes_back_only_by_name_and_in_its_share(model):
    assert set(model.sample(20, where={"job": "trade 7"})["job"]) == {"trade 7"}
    jobs = model.sample(2000, where={"job": ["vet", "trade 7"]})["job"]
    assert set(jobs) == {"vet", "trade 7"} and (jobs == "trade 7").mean() < 0.02


def test_the_probabilities_of_all_labels_sum_to_one(original):
    labels = original[["job"]].drop_duplicates()
    model = sw.Synthesizer(kinds={"job": "categorical"}).fit(original[["job"]])
    assert np.exp(model.score_samples(labels)).sum() == pytest.approx(1, abs=0.01)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_and_workers_repeat_no_row_and_no_key():
    table = pd.DataFrame({"order_id": np.arange(100), "weight": np.random.default_rng(0).normal(size=100)})
    model = sw.Synthesizer().fit(table)
    with ThreadPoolExecutor(4) as threads:
        parts = list(threads.map(model.sample, [200] * 8))
    with multiprocessing.get_context("fork").Pool(2) as pool:
        parts += pool.map(model.sample, [200] * 4, chunksize=1)
    rows = pd.concat(parts)
    assert rows["order_id"].is_unique and rows["weight"].is_unique


def test_personal_labels_among_ordinary_ones_are_made_up():
    mails = ["ann.lee@mail.test"] * 3 + ["bo.kim@mail.test"] * 9
    table = pd.DataFrame({"source": ["web", "advert", "shop"] * 90 + mails, "spend": np.arange(282) % 17})
    sources = sw.Synthesizer().fit(table).sample(600)["source"]
    assert not sources.isin(mails).any() and sources.str.endswith("@example.com").sum() > 10


@pytest.mark.parametrize("dropped", [[], ["doctor_name"]], ids=["named", "no name"])
def test_people_who_are_not_the_entity_do_not_come_back(original, dropped):
    random = np.random.default_rng(0)
    born = pd.Timestamp("1950") + pd.to_timedelta(random.integers(0, 15_000, 12), "D")
    doctors = pd.DataFrame({"doctor_name": original["name"][:12], "dob": born, "bonus": random.integers(1, 90_000, 12)})
    doctors["postcode"] = [f"AB{each} 4CD" for each in range(12)]
    table = doctors.iloc[random.integers(0, 12, 300)].assign(wait=random.gamma(2, 9, 300)).drop(columns=dropped)
    model = sw.Synthesizer(entity=False).fit(table.reset_index(drop=True))
    rows = model.sample(500)
    assert not len(rows.merge(doctors[["dob", "bonus"]])) and not rows["postcode"].isin(doctors["postcode"]).any()
    assert "belong to people who have several rows" in " ".join(model.notes)
    assert dropped or rows["doctor_name"].nunique() == 12


def test_a_remark_that_mentions_someone_is_made_up():
    remarks = ["SSN 123-45-6789 verified", "call Tom Baker about it"] * 2
    table = pd.DataFrame({"note": ["ok", "call back"] * 100 + remarks, "spend": np.arange(204) % 17})
    assert not sw.Synthesizer().fit(table).sample(1000)["note"].isin(remarks).any()


def test_a_wage_that_strangers_share_is_not_blurred():
    wage = np.random.default_rng(0).integers(10, 90, 400) * 500
    model = sw.Synthesizer().fit(pd.DataFrame({"wage": wage, "log_wage": np.log(wage)}))
    assert not model.notes and model.sample(200)["wage"].isin(wage).all()
