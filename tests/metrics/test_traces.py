"""Real identifiers in other formats and places, single real people, and what no test can read."""

import json

import numpy as np
import pandas as pd
import pytest
from faker import Faker
from people import people

import synthwidget as sw
from synthwidget.metrics.disclosure.traces import tokens

pytestmark = pytest.mark.usefixtures("few_trees")

PERSONAL = ["name", "ssn", "email", "notes"]


def clients(seed, rows=400):
    fake = Faker()
    fake.seed_instance(seed)
    makers = (lambda: f"{fake.first_name()} {fake.last_name()}", fake.ssn, fake.email, lambda: fake.sentence(12))
    cells = [[make() for make in makers] for _ in range(rows)]
    return people(rows, seed).join(pd.DataFrame(cells, columns=PERSONAL))


@pytest.fixture(scope="module")
def tables():
    return clients(0), clients(1)


def reused(original, synthetic):
    return {each.column: each.held_in for each in sw.compare(original, synthetic).similarity.reuse if each.found}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("805-50-6859", "805506859"),
        ("+1 (415) 555-0199", "4155550199"),
        ("Ann Lee", "LEE, Ann"),
        ("ann.lee@example.org", "annlee@example.com"),
    ],
)
def test_a_values_tokens_survive_its_format(first, second):
    assert tokens(first) == tokens(second) != set()


def test_honest_identifiers_leave_no_trace(tables):
    assert not any(reused(tables[0], clients(seed)) for seed in range(1, 7))


@pytest.mark.parametrize(
    ("column", "change"),
    [
        ("ssn", lambda cells: cells.str.replace("-", "")),
        ("name", lambda cells: cells.str.split().str[::-1].str.join(", ")),
        ("email", lambda cells: cells.str.replace("@example", "@other")),
        ("notes", lambda cells: cells.str[:30]),
    ],
)
def test_reformatted_identifiers_are_copying(tables, column, change):
    original, fresh = tables
    assert reused(original, fresh.assign(**{column: change(original[column])})) == {column: None}


def test_identifiers_inside_other_text_are_copying(tables):
    original, fresh = tables
    assert reused(original, fresh.assign(notes=fresh["notes"] + " " + original["email"])) == {"email": "notes"}


def test_one_real_person_is_copying(tables):
    original, fresh = tables
    assert "ssn" in reused(original, pd.concat([fresh[1:], fresh[:1].assign(**original[:1][PERSONAL])]))


def test_running_keys_in_another_format_are_no_copy(tables):
    original, fresh = (each.drop(columns=PERSONAL) for each in tables)
    numbers = pd.Series(range(100_000, 104_000, 10)).astype(str)
    assert not reused(original.assign(id="C-" + numbers), fresh.assign(id="S" + numbers))


def test_what_no_test_reads_is_never_cleared(tables):
    original, fresh = tables
    for synthetic in (fresh.assign(was=original["pay"]), fresh.set_index(original["email"].rename("source"))):
        verdict = sw.compare(original, synthetic).verdict
        assert verdict.copying == "not assessed" and "no test reads" in verdict.reason
    assert sw.compare(original, fresh.assign(batch="a", row=range(400))).verdict.copying == "none found"


def test_a_rounded_original_as_the_holdout_hides_no_copies():
    original, fresh = (pd.DataFrame(np.random.default_rng(seed).normal(size=(500, 6))) for seed in (0, 1))
    report = sw.compare(original, pd.concat([fresh[100:], original[:100] + 0.01]), holdout=original.round(2))
    assert (report.verdict.copying, report.verdict.disclosure) == ("found", "not assessed")


def test_a_holdout_that_the_generator_saw_clears_nothing():
    holdout = people(600, 3)
    verdict = sw.compare(people(600, 1), pd.concat([people(400, 2), holdout[:200]]), holdout=holdout).verdict
    assert verdict.disclosure == "not assessed" and "has seen it" in verdict.disclosure_reason


@pytest.mark.parametrize("label", ["Kaposi_sarcoma", "had kaposi  sarcoma.", "ssn 805-50-6859"])
def test_an_invented_label_that_holds_a_rare_or_personal_one_is_masked(label):
    original, fresh = people(400, 1), people(400, 2)
    original.loc[:1, "job"], fresh.loc[:40, "job"] = "Kaposi sarcoma", label
    report = sw.compare(original, fresh)
    assert label not in json.dumps(report.to_dict()) + str(report)
