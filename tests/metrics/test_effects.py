"""Effects, automatic and from analysis=, against statsmodels' own fits."""

import json

import cases
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from patients import patients
from trials import trial

import synthwidget as sw
from synthwidget.cli import main

FORMULA = "score ~ treat + age + C(site)"
REAL, FRESH = trial(1500, 1), trial(1500, 2)


def cox(frame):
    return smf.phreg("days ~ treat + age", frame, status=frame["event"], ties="efron").fit()


def figures(fit):
    """A fit's estimates and intervals by term, without the intercept."""
    names = fit.model.exog_names
    found = pd.DataFrame(np.column_stack([fit.params, fit.conf_int()])[: len(names)], index=names)
    return found.drop(["Intercept", "const", "Group Var"], errors="ignore")


def assert_equal(effects, side, fit, names=None, tolerance=1e-6):
    table = effects.table.set_index("term").rename(index=names or {})
    wanted = figures(fit)
    assert set(table.index) == set(wanted.index)
    found = table.loc[wanted.index, [side, f"{side}_low", f"{side}_high"]]
    np.testing.assert_allclose(found, wanted, rtol=tolerance, atol=1e-9)


@pytest.mark.parametrize(
    ("analysis", "fit"),
    [
        (FORMULA, lambda frame: smf.ols(FORMULA, frame).fit()),
        ("event ~ treat * age", lambda frame: smf.logit("event ~ treat * age", frame).fit(disp=False)),
        ("Surv(days, event) ~ treat + age", cox),
        (cox, cox),
        (poisson := lambda frame: smf.glm("days ~ age + C(treat)", frame, family=sm.families.Poisson()).fit(), poisson),
        (arrays := lambda frame: sm.OLS(frame["score"].to_numpy(), sm.add_constant(frame[["age"]])).fit(), arrays),
    ],
    ids=["linear", "logistic", "survival", "cox", "poisson", "arrays"],
)
def test_estimates_and_intervals_are_statsmodels_own(analysis, fit):
    effects = sw.compare(REAL, FRESH, analysis=analysis).effects
    assert_equal(effects, "original", fit(REAL))
    assert_equal(effects, "synthetic", fit(FRESH))
    assert not effects.findings and effects.table["changed"].isna().all()


def test_a_target_is_regressed_on_the_others_with_robust_intervals():
    real, made = (each[["treat", "age", "site", "score"]] for each in (REAL, FRESH))
    report = sw.compare(real, made, target="score")
    table = report.effects.table
    assert list(dict.fromkeys(table["outcome"])) == report.utility.table["target"].tolist()
    own = type(report.effects)(table=table[table["outcome"] == "score"])
    names = {f"site: {each} vs north": f"C(site, Treatment('north'))[T.{each}]" for each in ("east", "south")}
    assert_equal(
        own, "synthetic", smf.ols("score ~ treat + age + C(site, Treatment('north'))", made).fit(cov_type="HC1"), names
    )


def test_overlap_and_standardised_difference():
    line = sw.compare(REAL, FRESH, analysis="score ~ age").effects.table.iloc[0]
    first, second = (smf.ols("score ~ age", each).fit() for each in (REAL, FRESH))
    (a, b), (c, d) = first.conf_int().loc["age"], second.conf_int().loc["age"]
    assert line["overlap"] == pytest.approx((min(b, d) - max(a, c)) * (1 / (b - a) + 1 / (d - c)) / 2)
    assert line["standardised_difference"] == pytest.approx((second.params - first.params).age / first.bse.age)


VISITS = patients(150, 1), patients(150, 2)


def clustered(formula):
    groups = pd.factorize(VISITS[0]["patient_id"])[0]
    return smf.ols(formula, VISITS[0]).fit(cov_type="cluster", cov_kwds={"groups": groups})


@pytest.mark.parametrize(
    "analysis", ["weight ~ height + sex", lambda rows: smf.ols("weight ~ height + sex", rows).fit()]
)
def test_intervals_are_clustered_by_entity(analysis):
    assert_equal(sw.compare(*VISITS, analysis=analysis).effects, "original", clustered("weight ~ height + sex"))


def test_a_targets_intervals_are_clustered_too():
    columns = ["patient_id", "weight", "height"]
    table = sw.compare(*(each[columns] for each in VISITS), target="weight").effects.table
    found = table.loc[table["outcome"] == "weight", ["original", "original_low", "original_high"]]
    np.testing.assert_allclose(found, figures(clustered("weight ~ height")))


def test_a_function_that_reorders_its_rows_is_jackknifed_and_one_with_groups_is_left_alone():
    def reordered(rows):
        return smf.ols("weight ~ height", rows.sort_values("cost", ignore_index=True)).fit()

    def grouped(rows):
        return smf.gee("weight ~ height", "patient_id", rows).fit()

    line = sw.compare(*VISITS, analysis=reordered).effects.table.iloc[0]
    _, low, high = figures(clustered("weight ~ height")).iloc[0]
    assert 0.7 < (line["original_high"] - line["original_low"]) / (high - low) < 1.6
    assert_equal(sw.compare(*VISITS, analysis=grouped).effects, "original", grouped(VISITS[0]))


def test_a_lifelines_model():
    lifelines = pytest.importorskip("lifelines")

    def fit(frame):
        return lifelines.CoxPHFitter().fit(frame, "days", "event", formula="treat + age")

    effects, wanted = sw.compare(REAL, FRESH, analysis=fit).effects, fit(REAL)
    found = effects.table[["original", "original_low", "original_high"]]
    np.testing.assert_allclose(found, np.column_stack([wanted.params_, wanted.confidence_intervals_]))
    assert effects.models[["outcome", "ratio"]].to_numpy().tolist() == [["days", "hazard ratio"]]


@pytest.mark.parametrize(("before", "after", "word"), [(0.5, 0, "lost"), (0.4, -0.4, "reversed"), (0, 0.5, "invented")])
def test_a_changed_conclusion_is_serious_and_told_once(before, after, word):
    report = sw.compare(trial(3000, 1, before), trial(3000, 2, after), analysis=FORMULA)
    assert report.effects.table.set_index("term")["changed"].dropna().to_dict() == {"treat": word}
    assert [(each.kind, each.columns) for each in report.findings] == [(f"effect {word}", ("treat", "score"))]
    assert report.verdict.fidelity == "poor" and f"treat in {FORMULA} ({word})" in " ".join(str(report).split())


def test_an_adjusted_effect_is_lost_though_every_pair_is_kept():
    def table(seed, direct):
        random = np.random.default_rng(seed)
        covariance = np.array([[1, 0.9, 0.45 + 0.19 * direct], [0.9, 1, 0.5], [0.45 + 0.19 * direct, 0.5, 1]])
        return pd.DataFrame(random.multivariate_normal(np.zeros(3), covariance, 3000), columns=["x", "z", "y"])

    report = sw.compare(table(1, 0.3), table(2, 0), target="y")
    assert [(each.kind, each.columns[:2]) for each in report.findings] == [("effect lost", ("x", "y"))]


def test_retained_shows_shrinkage_that_no_one_effect_does():
    effects = sw.compare(trial(1200, 1), trial(10_000, 2, size=2 / 3), target="score").effects
    assert effects.retained == pytest.approx(2 / 3, abs=0.1) and effects.retained < effects.expected - 3 * effects.error
    assert effects.table["changed"].isna().all() and [each.kind for each in effects.findings] == ["effects shrunk"]


def test_one_wild_row_changes_no_conclusion():
    made = trial(1500, 2, 0.5).astype({"age": float})
    made.loc[0, "age"] = 4000.0
    effects = sw.compare(trial(1500, 1, 0.5), made, target="score", analysis=FORMULA).effects
    assert effects.table["changed"].isna().all()


@pytest.mark.parametrize(
    ("analysis", "message"),
    [
        ("score ~ (age", "cannot be parsed"),
        ("score", "needs one outcome"),
        ("score ~ 1", "no term but the intercept"),
        ("score ~ tret", "no column 'tret'. Did you mean 'treat'?"),
        ("score ~ np.log(`the age`)", "no column 'the age'"),
        ("site ~ age", "outcome must be one number"),
        ("age ~ C(score)", "the most is 300"),
        ("event ~ I(2 * event)", "did not converge"),
        (lambda frame: smf.ols(FORMULA, frame), "Call .fit() on it"),
        (lambda frame: frame["SECRET"], "failed with KeyError"),
    ],
)
def test_a_bad_analysis_gets_a_message_and_costs_nothing_else(analysis, message):
    report = sw.compare(REAL[:400], FRESH[:400], analysis=[analysis, "score ~ age"])
    (problem,) = report.effects.problems
    assert message in problem and "SECRET" not in problem
    assert report.effects.table["term"].tolist() == ["age"]
    assert report.verdict.fidelity == "indistinguishable" and problem in report.verdict.caveats


def test_an_option_that_is_no_analysis_is_refused():
    with pytest.raises(sw.InputError, match="analysis takes a formula"):
        sw.compare(REAL, FRESH, analysis=cox(REAL))


def test_a_term_that_one_table_cannot_estimate_is_nan():
    made = FRESH.assign(site=FRESH["site"].replace("east", "south"))
    table = sw.compare(REAL, made, analysis=FORMULA).effects.table.set_index("term")
    # East is the reference, so the other sites have nothing to be measured against.
    assert table["synthetic"].isna().tolist() == [False, False, True, True] and table["original"].notna().all()


def test_dates_are_days_and_odd_names_stay_names():
    def odd(frame):
        when = pd.Timestamp("2020-01-01") + pd.to_timedelta(frame["age"], "D")
        return pd.DataFrame({"the score": frame["score"], "when": when, "__import__('os').abort()": frame["treat"]})

    table = sw.compare(odd(REAL), odd(FRESH), analysis="`the score` ~ .").effects.table
    assert table["original"].tolist() == pytest.approx(smf.ols("score ~ age + treat", REAL).fit().params[1:].tolist())


def test_no_rare_or_personal_value_is_shared_through_a_term(tmp_path):
    def marked(frame):
        doctors = np.resize(["ann.archer@clinic.test", "bo.baker@clinic.test", "cy.cooper@clinic.test"], len(frame))
        frame = frame.assign(doctor=doctors, dose=np.resize([10, 20, 30], len(frame)))
        frame.loc[:1, ["site", "dose"]] = ["Xanadu Vale", 7319]
        return frame

    def one_hot(frame):
        terms = pd.get_dummies(frame[["site", "doctor"]], prefix=["s", "d"], dtype=float).drop(columns="s_east")
        return sm.OLS(frame["score"], terms).fit()

    analyses = ["score ~ C(site, Treatment('east')) + doctor + treat", "score ~ C(dose) + age", one_hot]
    analyses += ["score ~ age + I(site == 'Xanadu Vale')"]
    report = sw.compare(marked(REAL[:500]), marked(FRESH[:500]), analysis=analyses, target="score", entity=False)
    assert not report.effects.problems and report.effects.table["term"].str.contains("Xanadu").sum() == 3
    page = report.to_html(tmp_path / "report.html").read_text("utf-8")
    shared = cases.content_text(page) + page[page.index("<footer>") :][:3000]
    shared += json.dumps(report.to_dict()) + str(report) + repr(report.effects)
    assert "[T.south]" in shared and "s_north" in shared and "C(dose)[T.20]" in shared
    assert not [each for each in ("Xanadu", "T.7319", "clinic.test") if each in shared]


def test_effects_follow_filters_rankings_and_dask_and_go_on_record():
    dd = pytest.importorskip("dask.dataframe")
    tables = {"fresh": dd.from_pandas(FRESH, npartitions=3), "flat": trial(1500, 2, size=0.3)}
    ranking = sw.rank(REAL, tables, analysis=[FORMULA, cox])
    assert ranking["fresh"].effects.retained > 0.8 > ranking["flat"].effects.retained
    assert ranking["fresh"].about.to_dict()["options"]["analysis"] == [FORMULA, "cox()"]
    older = ranking.filter({"age": (50, None)})["fresh"].effects.table
    wanted = smf.ols(FORMULA, FRESH[FRESH["age"] >= 50]).fit().params["treat"]
    assert older.loc[older["term"] == "treat", "synthetic"].iloc[0] == pytest.approx(wanted)


@pytest.mark.usefixtures("few_trees")
def test_the_command_line(tmp_path, capsys):
    paths = [str(tmp_path / name) for name in ("real.csv", "made.csv")]
    for table, path in zip((REAL[:400], FRESH[:400]), paths, strict=True):
        table.to_csv(path, index=False)
    assert main(["report", *paths, "--analysis", FORMULA, "--json", "-", "--require", "close"]) == 0
    written = json.loads(capsys.readouterr().out)
    assert len(written["effects"]["table"]) == 4 and written["about"]["options"]["analysis"] == [FORMULA]
    assert main(["report", *paths, "--analysis", "score ~ tret"]) == 0
    assert main(["report", *paths, "--analysis", "score ~ tret", "--require", "close"]) == 1
    assert "no column 'tret'" in capsys.readouterr().err


def test_utility_has_a_chance_range_and_says_who_saw_its_test_rows():
    results = [sw.compare(trial(400, seed, size=3), trial(400, 50 + seed, size=3)).utility for seed in range(16)]
    z = np.array([(each.retained - each.expected) / each.error for each in results])
    assert 0.5 < z.std() < 1.5 and abs(z.mean()) < 0.7 and min(each.expected for each in results) < 0.99
    assert "The generator saw those" in results[0].note
    assert "never saw" in sw.compare(REAL[:300], FRESH[:300], holdout=trial(100, 3)).utility.note


def test_events_may_be_coded_as_in_r_or_by_a_test():
    real, fresh = (
        each.assign(r=each["event"] + 1, cause=each["event"] * 2 + each["treat"] * (1 - each["event"]))
        for each in (REAL, FRESH)
    )
    formulas = [f"Surv(days, {event}) ~ treat + age" for event in ("r", "cause == 2", "cause")]
    effects = sw.compare(real, fresh, analysis=formulas).effects
    np.testing.assert_allclose(effects.table["original"], np.tile(cox(REAL).params, 2), rtol=1e-6)
    assert "Say which" in effects.problems[0]


def test_a_rare_first_label_a_spline_and_bands_neither_blind_nor_leak():
    real = REAL.assign(site=REAL["site"].mask(REAL.index == 0, "0 declined"), wage=REAL["score"].abs() * 1234.5)
    fresh = FRESH.assign(age=FRESH["age"].mask(FRESH.index == 0, 120), wage=FRESH["score"].abs() * 1234.5)

    def bands(frame):
        return smf.ols("age ~ band", frame.assign(band=pd.qcut(frame["wage"], 3))).fit()

    report = sw.compare(real, fresh, analysis=["score ~ site + bs(age, df=4)", bands])
    shared = report.effects.shared_table
    assert not report.effects.problems and shared["term"].str.startswith("site").sum() == REAL["site"].nunique() - 1
    assert f"{real['wage'].max():.3f}"[:-1] not in json.dumps(report.to_dict())


def test_a_lost_effect_is_told_beside_a_shift_in_its_outcome():
    made = FRESH.assign(treat=FRESH["treat"][::-1].to_numpy(), score=FRESH["score"] + FRESH["score"].std())
    assert {"distribution", "effect lost"} <= {each.kind for each in sw.compare(REAL, made, analysis=FORMULA).findings}
