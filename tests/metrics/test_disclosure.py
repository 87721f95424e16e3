"""Membership, attribute and singling-out risk, on tables whose leak is known."""

import json
import os
import re

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from people import people

import synthwidget as sw
from benchmarks.real_tables import read
from synthwidget import demo
from synthwidget.cli import main
from synthwidget.metrics.disclosure.neighbours import coordinates
from synthwidget.metrics.disclosure.risk.guessing import guess
from synthwidget.metrics.disclosure.risk.kernels import fits_another
from synthwidget.metrics.disclosure.risk.setting import setting_of
from synthwidget.metrics.disclosure.weights import comparable

pytestmark = pytest.mark.usefixtures("few_trees")

ROWS = 1000
ORIGINAL, FRESH, HOLDOUT = (people(ROWS, seed) for seed in (1, 2, 3))


def leaky(share):
    copied = round(share * ROWS)
    return pd.concat([ORIGINAL[:copied], FRESH[copied:]], ignore_index=True)


def judged(synthetic, holdout=HOLDOUT, **options):
    report = sw.compare(ORIGINAL, synthetic, holdout=holdout, **options)
    assert report.disclosure.failure is None
    return report


@pytest.fixture(scope="module")
def reports():
    return {share: judged(leaky(share)) for share in (0, 0.05, 0.25, 1)}


@pytest.mark.parametrize("share", [0, 0.05, 0.25, 1])
def test_every_interval_holds_the_share_that_leaked(reports, share):
    result = reports[share].disclosure
    told, singled, columns = result.membership, result.singling_out, result.attributes
    assert told.auc_interval[0] <= 0.5 + share / 2 <= told.auc_interval[1]
    assert told.tpr_interval[0] <= share + 0.01 * (1 - share) <= told.tpr_interval[1]
    assert singled.low <= share <= singled.high
    assert sorted(columns["column"]) == sorted(ORIGINAL)
    # Another synthetic row may be as near in the known columns, so a few copies are not used.
    assert (columns["low"] <= share).all() and (columns["high"] >= 0.9 * share).all()
    assert (singled.low > 0) == (columns["low"].max() > 0) == (share > 0)


def test_the_verdict_findings_and_text_follow(reports):
    clean, leaking = reports[0], reports[0.25]
    assert (clean.verdict.disclosure, clean.findings) == ("none found", [])
    assert clean.verdict.sentence.endswith("No disclosure was found.")
    assert f"an AUC of {clean.disclosure.membership.auc_interval[1]:.2f}" in clean.verdict.caveats[-1]
    assert leaking.verdict.disclosure == "found" and "gives away people" in leaking.verdict.sentence
    found = [each for each in leaking.findings if each.evidence.question == "disclosure"]
    assert [each.kind for each in found] == ["membership disclosure", "attribute disclosure", "singling out"]
    assert all(each.serious and each.p_value < each.alpha for each in found)
    assert "Disclosure: found." in str(leaking) and f"AUC {leaking.disclosure.membership.auc:.3f}" in str(leaking)
    written = json.loads(json.dumps(leaking.to_dict(), allow_nan=False))
    assert written["verdict"]["disclosure"] == "found"
    assert written["disclosure"]["membership"]["tpr"] == leaking.disclosure.membership.tpr


@pytest.fixture(scope="module")
def shuffled():
    """No row is a copy, but every pay is a member's."""
    return FRESH.assign(pay=ORIGINAL["pay"].to_numpy()[FRESH["hours"].argsort().argsort()])


def test_real_values_in_new_rows_give_members_away(shuffled):
    told = judged(shuffled).disclosure.membership
    assert told.found and told.tpr > 0.5


def test_noise_does_not_hide_members():
    random = np.random.default_rng(0)
    noisy = ORIGINAL.assign(
        pay=(ORIGINAL["pay"] * random.normal(1, 0.02, ROWS)).round(2),
        hours=ORIGINAL["hours"] + random.choice([-1, 1], ROWS),
        joined=ORIGINAL["joined"] + pd.to_timedelta(random.integers(1, 60, ROWS), "D"),
    )
    result = judged(noisy).disclosure
    assert result.membership.auc > 0.95 and result.singling_out.excess > 0.5 and result.attributes["found"].any()


@pytest.mark.parametrize("seed", range(6))
def test_honest_tables_of_any_sizes_are_cleared(seed):
    sizes = np.random.default_rng(seed).choice([100, 300, 1500], 3)
    original, synthetic, holdout = (people(size, 10 * seed + 10 + i) for i, size in enumerate(sizes))
    result = sw.compare(original, synthetic, holdout=holdout, seed=seed).disclosure
    assert not result.found and result.unassessed is None


def test_without_a_holdout_it_says_how_to_get_one():
    report = judged(ORIGINAL, None, sensitive="pay")
    assert report.verdict.disclosure == "not assessed" and "holdout=" in report.verdict.sentence
    assert np.isnan(report.disclosure.membership.auc) and report.disclosure.membership.reason
    assert report.disclosure.attributes.empty and report.disclosure.exposed(3).empty


@pytest.mark.parametrize(
    ("holdout", "reason"),
    [
        (HOLDOUT[HOLDOUT["age"] > 35], "differs from the original, mostly in age"),
        (HOLDOUT[HOLDOUT["job"] != "teacher"], "differs from the original, mostly in job"),
        (pd.concat([HOLDOUT[:500]] * 2), "differs from the original"),
        (ORIGINAL[:400], "repeats rows of the original"),
        (HOLDOUT[:60], "100 rows in the holdout to clear a table, and there are only 60"),
        (HOLDOUT[:10], "20 rows in the holdout to measure it"),
    ],
    ids=["older", "a group missing", "each row twice", "members", "small", "tiny"],
)
def test_a_holdout_that_cannot_serve_clears_nothing(holdout, reason):
    verdict = judged(FRESH, holdout).verdict
    assert verdict.disclosure == "not assessed" and reason in verdict.disclosure_reason


@pytest.mark.parametrize("kept", [HOLDOUT["age"] > 35, HOLDOUT["job"] != "teacher"], ids=["older", "a group missing"])
def test_a_leak_cannot_hide_behind_another_population(kept):
    result = judged(leaky(0.25), HOLDOUT[kept]).disclosure
    assert result.found and result.matched and "only rows that are alike" in result.note
    assert result.singling_out.low < 0.25 < result.singling_out.high
    assert (result.exposed(50).index < 250).all()


@pytest.mark.parametrize("every", [15, 25])
def test_a_few_errors_in_the_holdout_are_no_leak(every):
    # `grade` follows from `level`, so a guess fails only where the holdout is mistyped.
    random = np.random.default_rng(0)
    levels = random.integers(12, size=(3, 1500))
    original, fresh, holdout = (
        pd.DataFrame({"level": each, "grade": [f"g{k}" for k in each], "x": random.normal(size=1500)})
        for each in levels
    )
    holdout.loc[::every, "grade"] = "g0"
    result = sw.compare(original, fresh, holdout=holdout).disclosure
    assert not result.found and "The holdout differs" in result.reason


def test_many_labels_do_not_mark_members():
    # The commonest labels are chosen with the original's help, so those are commoner there than in the holdout.
    for seed in range(4):
        random = np.random.default_rng(seed)
        rows = pd.DataFrame({name: random.permutation(np.arange(900) // 6).astype(str) for name in "abcd"})
        original, holdout = (("label " + rows)[k::3] for k in range(2))
        result = sw.compare(
            original, original[:80], holdout=holdout, entity=False, kinds=dict.fromkeys(rows, "categorical")
        ).disclosure
        assert result.found and not result.matched


def test_a_small_holdout_can_still_convict():
    assert judged(ORIGINAL, HOLDOUT[:30]).disclosure.found


def test_a_filter_reads_a_minoritys_risk():
    report = judged(pd.concat([ORIGINAL[ORIGINAL["job"] == "cook"], FRESH[FRESH["job"] != "cook"]]))
    cooks, clerks = (report.filter({"job": job}).disclosure for job in ("cook", "clerk"))
    assert cooks.people == tuple((table["job"] == "cook").sum() for table in (ORIGINAL, HOLDOUT))
    assert cooks.membership.auc > 0.99 and report.disclosure.membership.auc < 0.6
    assert set(cooks.exposed(500)["job"]) == {"cook"}
    assert not clerks.found and "as a whole" in clerks.unassessed


def test_the_exposed_are_the_copied(reports):
    exposed = reports[0.05].disclosure.exposed(50)
    assert sorted(exposed.index) == list(range(50)) and not exposed["false_positive_rate"].any()
    assert exposed["hours"].tolist() == ORIGINAL["hours"].iloc[exposed.index].tolist()
    with pytest.raises(sw.InputError, match="whole number"):
        reports[0.05].disclosure.exposed(-1)


def test_nothing_shared_holds_an_exposed_value(reports):
    from synthwidget.ui.views import stored

    report = reports[0.25]
    pays = [f"{pay:.2f}".rstrip("0") for pay in report.disclosure.exposed(250)["pay"].dropna() if pay % 1]
    shared = str(report) + json.dumps([report.to_dict(), stored.content(report, {"Cooks": {"job": "cook"}}, False)])
    assert len(pays) > 200 and not set(pays) & set(re.findall(r"\d+\.\d+", shared))
    assert not re.search(r"\b(private|safe|anonymous)\b", shared)


def test_sensitive_and_known_choose_the_attack():
    # Only `job` and `pay` are the members', so nothing else helps to guess one from the other.
    synthetic = FRESH.assign(job=ORIGINAL["job"], pay=ORIGINAL["pay"])
    informed, ignorant = (
        judged(synthetic, sensitive="job", known=known).disclosure for known in ("pay", ["age", "sex"])
    )
    assert informed.attributes[["column", "found"]].to_numpy().tolist() == [["job", True]]
    assert not ignorant.attributes["found"].any() and ignorant.known == ("age", "sex")
    assert set(judged(synthetic, known=["pay", "age"]).disclosure.attributes["column"]) == set(ORIGINAL) - {
        "pay",
        "age",
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sensitive": "pai"}, "no column 'pai'.*pay"),
        ({"known": []}, "known= names no column"),
        ({"sensitive": ["pay"], "known": ["age", "pay"]}, "'pay' cannot be both"),
        ({"known": list(ORIGINAL)}, "leaves none to guess"),
    ],
)
def test_unusable_columns_are_refused(options, message):
    for make, synthetic in ((sw.compare, FRESH), (sw.SynthWidget, FRESH), (sw.rank, {"fresh": FRESH})):
        with pytest.raises(sw.InputError, match=message):
            make(ORIGINAL, synthetic, **options)


def test_disclosure_ranks_as_copying_does(shuffled):
    table = sw.rank(ORIGINAL, {"leaks": shuffled, "poor": FRESH.assign(age=FRESH["age"] + 20)}, holdout=HOLDOUT).table
    assert table["disclosure"].to_dict() == {"poor": "none found", "leaks": "found"}
    assert table["rank"].to_dict() == {"poor": 1, "leaks": 2}


def test_the_gate(tmp_path, capsys):
    for name, table in {"real": ORIGINAL, "fresh": FRESH, "leaks": leaky(0.25), "holdout": HOLDOUT}.items():
        table.to_parquet(tmp_path / f"{name}.parquet")

    def gate(name, *options):
        files = [str(tmp_path / f"{each}.parquet") for each in ("real", name)]
        return main(["report", *files, "--require", "close", *options]), capsys.readouterr().err

    holdout = "--holdout", str(tmp_path / "holdout.parquet")
    assert gate("fresh", *holdout, "--sensitive", "pay", "--known", "age", "--known", "sex") == (0, "")
    for (status, complaint), word in (
        (gate("leaks", *holdout), "found"),
        (gate("fresh", "--sensitive=pay"), "not assessed"),
        (gate("fresh", "--holdout", str(tmp_path / "real.parquet"), "--known=age"), "not assessed"),
    ):
        assert status == 1 and f"disclosure: {word}" in complaint


def test_the_record_has_what_the_attacker_was_given(tmp_path, capsys):
    options = {"sensitive": ["pay"], "known": ["age", "sex"]}
    original, fresh = ORIGINAL[:100], FRESH[:100]
    original.to_parquet(real := tmp_path / "real.parquet")
    fresh.to_parquet(made := tmp_path / "made.parquet")
    main(["report", str(real), str(made), "--json", "-", "--sensitive=pay", "--known=age", "--known=sex"])
    records = [
        json.loads(capsys.readouterr().out)["about"],
        sw.compare(original, fresh, **options).about.to_dict(),
        sw.rank(original, {"fresh": fresh}, **options).to_dict()["about"],
        sw.SynthWidget(original, fresh, **options).report.about.to_dict(),
    ]
    assert all(record["options"].items() >= options.items() for record in records)


def test_dask_gives_the_same_figures(reports):
    tables = (dd.from_pandas(table, npartitions=3) for table in (ORIGINAL, leaky(0.25), HOLDOUT))
    lazy = sw.compare(next(tables), next(tables), holdout=next(tables)).disclosure
    assert lazy.lines() == reports[0.25].disclosure.lines()
    assert sorted(lazy.exposed(250).index) == list(range(250))


@pytest.fixture(scope="module")
def patients():
    """Three groups of patients, each numbered from 0."""
    groups = [demo.visits(300, seed=seed)[0] for seed in range(3)]
    return [each.assign(patient_id=pd.factorize(each["patient_id"])[0]) for each in groups]


def test_entities_are_the_people(patients):
    original, fresh, holdout = patients
    clean = sw.compare(original, fresh, holdout=holdout, entity="patient_id").disclosure
    assert clean.people == (300, 300) and not clean.found and clean.unassessed is None
    mixed = pd.concat([original[original["patient_id"] < 90], fresh[fresh["patient_id"] >= 90]])
    mixed["patient_id"] += 1000
    result = sw.compare(original, mixed, holdout=holdout, entity="patient_id").disclosure
    assert result.found and result.singling_out.low < 0.3 < result.singling_out.high
    assert sorted(result.exposed(90)["patient_id"].astype(int)) == list(range(90))


def test_a_holdout_split_by_row_is_refused(patients):
    real, fresh, _ = patients
    held = np.random.default_rng(0).random(len(real)) < 0.5
    result = sw.compare(real[~held], fresh, holdout=real[held], entity="patient_id").disclosure
    assert "the original's own entities" in result.reason


@pytest.mark.parametrize("known", [tuple(range(8)), (0, 4, 5)], ids=["all", "three"])
def test_guesses_are_those_of_a_brute_force_search(reports, known):
    report, sensitive = reports[0], (1, 4, 6)
    candidates = setting_of(report.original, report.synthetic, report.holdout, None, 0, 100).candidates
    made, schema, real = report.synthetic.sample(), report.schema, candidates.population.sample()
    gaps = np.abs(coordinates(candidates.rows, schema)[:, None] - coordinates(made, schema)).clip(max=1)
    equal = [
        (comparable(column, mine)[:, None] == comparable(column, every)).sum(axis=1) - 1
        for column, mine, every in zip(schema.columns, candidates.rows.values, real.values, strict=True)
    ]
    costs = gaps + (gaps > 0) * (1 - np.log(np.maximum(equal, 1).T) / np.log(len(real)))[:, None]
    for j, guesses in zip(sensitive, guess(candidates, report.synthetic, sensitive, known), strict=True):
        totals = costs[:, :, [each for each in known if each != j]].sum(axis=2)
        nearest = totals <= totals.min(axis=1, keepdims=True) + 1.1e-3
        assert (nearest & (comparable(schema.columns[j], made.values[j]) == guesses[:, None])).any(axis=1).all()


def test_descriptions_fit_as_by_brute_force():
    random = np.random.default_rng(0)
    cells, units = random.integers(12, size=(4, 700)).astype(float), random.integers(3, size=700).astype(np.uint64)
    columns, lengths = random.random((300, 4)).argsort(axis=1), random.integers(1, 5, 300)
    lows, owners = random.integers(12, size=(300, 4)).astype(float), units[:300]
    within = (lows[:, :, None] <= cells) & (cells <= lows[:, :, None] + 1)
    expected = [(within[d, columns[d, : lengths[d]]].all(axis=0) & (units != owners[d])).any() for d in range(300)]
    assert 0 < sum(expected) < 300
    assert fits_another(columns, lengths, lows, lows + 1, owners, cells, units).tolist() == expected


@pytest.mark.skipif(not os.environ.get("SYNTHWIDGET_DATA"), reason="needs the real tables")
@pytest.mark.parametrize(
    ("name", "maker", "auc"), [("adult", "synthpop", 0.74), ("credit_default", "overfitted", 0.68)]
)
def test_real_generators_that_give_members_away(name, maker, auc):
    tables = (read(f"{name}/{part}") for part in ("original", f"synthetic_{maker}"))
    result = sw.compare(*tables, holdout=read(f"{name}/holdout")).disclosure
    assert result.found and result.membership.auc > auc
