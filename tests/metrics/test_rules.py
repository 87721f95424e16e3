"""Rules in a report: counts against pandas, findings, declared rules, and what is shared."""

import json

import cases
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from orders import RULES, orders
from patients import patients
from scipy import stats

import synthwidget as sw
from synthwidget.cli import main
from synthwidget.errors import RuleWarning

pytestmark = pytest.mark.usefixtures("few_trees")

REAL, FRESH = orders(1000, 1), orders(1000, 2)
TOTAL = "total == price * quantity"


def overcharged(rows):
    return FRESH.assign(total=(FRESH.total + 5 * (FRESH.index < rows)).round(2))


def declared(rule, synthetic=FRESH):
    return sw.compare(REAL, synthetic, rules=[rule]).rules


def test_an_honest_table_keeps_every_rule():
    report = sw.compare(REAL, FRESH)
    assert not report.findings and not report.rules.table["synthetic"].any()


@pytest.mark.parametrize("rule", RULES)
def test_three_rows_in_a_hundred_are_one_serious_finding(rule):
    name = RULES[rule]
    others = (
        FRESH[name] // 100 * 100 + 75 if name == "clock" else FRESH[name].sample(frac=1, replace=True, random_state=0)
    )
    others = others.set_axis(FRESH.index)
    rows = sw.compare(REAL, FRESH.assign(**{name: others})).rules.violations(rule).index[-30:]
    report = sw.compare(REAL, FRESH.assign(**{name: FRESH[name].mask(FRESH.index.isin(rows), others)}))
    (finding,) = report.findings
    assert finding.serious and name in finding.columns and rule in finding.message
    assert report.verdict.fidelity == "poor" and report.rules.table["rule"][0] == rule


def test_the_test_is_a_mid_p_binomial_and_one_percent_is_serious():
    (finding,) = sw.compare(REAL, overcharged(12)).rules.findings
    assert finding.p_value == pytest.approx(stats.binom.pmf(12, 12, 0.5) / 2) and finding.serious
    (finding,) = sw.compare(orders(4000, 1), pd.concat([overcharged(15), orders(3000, 3)])).rules.findings
    assert not finding.serious
    few = sw.compare(REAL, overcharged(3)).rules
    assert not few.findings and few.table.loc[0, ["rule", "synthetic", "broken"]].tolist() == [TOTAL, 3, False]


def test_slips_as_common_as_the_originals_are_expected():
    real = REAL.assign(total=REAL.total + 5 * (REAL.index < 6))
    line = sw.compare(real, pd.concat([overcharged(13), orders(1000, 3)])).rules.table.iloc[0]
    assert line[["original", "synthetic", "expected", "broken"]].tolist() == [6, 13, 12, False]


def test_a_wider_fault_is_not_told_again_as_a_rule():
    assert [each.kind for each in sw.compare(REAL, FRESH.assign(stars=np.nan)).findings] == ["missing rate"]
    assert not sw.compare(REAL, FRESH.assign(price=FRESH.price + 0.001)).rules.findings


def test_a_filter_counts_its_own_rows_against_the_whole_originals_rules():
    made = overcharged(200)
    rules = sw.compare(REAL, made).filter({"channel": "web"}).rules
    wanted = made.index[(made.index < 200) & (made.channel == "web")]
    assert set(rules.table["rule"]) == set(RULES) and rules.table["synthetic"][0] == len(wanted)
    assert rules.violations(TOTAL).index.tolist() == wanted.tolist()
    assert rules.violations(0)["order_id"].tolist() == made.order_id[wanted].tolist()
    with pytest.raises(sw.InputError, match="Did you mean"):
        rules.violations("total = price * quantity")


def test_one_entitys_rows_are_one_piece_of_evidence():
    real, made = (patients(200, seed).eval("charged = cost * 1.2").round({"charged": 2}) for seed in (1, 2))
    longest = made.patient_id == made.patient_id.mode()[0]
    line = sw.compare(real, made.assign(charged=made.charged + longest)).rules.table.iloc[0]
    assert line["synthetic"] == longest.sum() > 20 and not line["broken"]


def test_a_static_column_that_changes_is_told_once():
    made = patients(200, 2)
    report = sw.compare(patients(200, 1), made.assign(sex=np.random.default_rng(0).permutation(made.sex)))
    assert [each.kind for each in report.findings if "sex" in each.columns] == ["history static change"]
    assert report.rules.table.loc[0, ["kind", "broken"]].tolist() == ["static", True]


def test_dask_and_a_ranking_give_the_same_table():
    made, rules = overcharged(50), ["quantity < 39", lambda t: t.price > 3]
    table = sw.compare(REAL, made, rules=rules).rules.table
    lazy = sw.compare(*(dd.from_pandas(each, npartitions=3) for each in (REAL, made)), rules=rules).rules
    pd.testing.assert_frame_equal(lazy.table, table)
    assert len(lazy.violations(TOTAL)) == 50
    ranking = sw.rank(REAL, {"bad": made, "short": FRESH.drop(columns="price")}, rules=rules)
    pd.testing.assert_frame_equal(ranking["bad"].rules.table, table)
    assert "no column 'price'" in ranking["short"].rules.problems[0]
    assert ranking["bad"].rules.share == 0.05


@pytest.mark.parametrize(
    ("rule", "breaks"),
    [
        (TOTAL, FRESH.index < 0),
        ("5 <= `quantity` < 30", (FRESH.quantity < 5) | (FRESH.quantity >= 30)),
        ("stars > 1", FRESH.stars == 1),
        ("stars.notna() | channel == 'web'", FRESH.stars.isna() & (FRESH.channel != "web")),
        ("not (cookies and stars > 3)", FRESH.cookies & (FRESH.stars > 3)),
        ("channel not in ['web', 'a & b']", FRESH.channel == "web"),
        ("stars.between(2, 4)", FRESH.stars.isin([1, 5])),
        ("shipped - placed <= 7", (FRESH.shipped - FRESH.placed).dt.days > 7),
        ("placed < '2024-06-01'", FRESH.placed >= "2024-06-01"),
        ("placed.dt.month != 2", FRESH.placed.dt.month == 2),
        ("order_id.str.startswith('O1')", ~FRESH.order_id.str.startswith("O1")),
        ("max(card, cookies) == 1", (FRESH.card == 0) & ~FRESH.cookies),
        (lambda t: t.total < 900, FRESH.total >= 900),
    ],
)
def test_a_declared_rule_is_broken_by_the_rows_that_pandas_finds(rule, breaks):
    assert declared(rule).violations(rule).index.tolist() == np.flatnonzero(breaks).tolist()


def test_one_row_breaks_a_declared_rule():
    (finding,) = sw.compare(REAL, overcharged(1), rules=TOTAL).findings
    assert finding.kind == "declared rule broken" and finding.serious and "1 synthetic row" in finding.message


def test_a_declared_rule_that_the_original_breaks_too_says_so():
    def small(table):
        return table["quantity"] < 30

    (finding,) = declared(small).findings
    assert '"small()". The original breaks it too' in finding.message
    assert finding.columns == ("quantity",) and not finding.serious


@pytest.mark.filterwarnings("ignore::synthwidget.errors.RuleWarning")
@pytest.mark.parametrize(
    ("rule", "why"),
    [
        ("totl > 0", "no column 'totl' in both tables. Did you mean 'total'?"),
        ("total = price", "Write =="),
        ("unit price > 0", "backticks"),
        ("", "names no column"),
        ("total.to_csv('written.csv')", "something other than"),
        ("price * 2", "true or false"),
        ("channel == 3", "numbers with text"),
        ("placed > 3", "kinds"),
        (lambda t: t.nothing, "AttributeError"),
        (lambda t: True, "for each row"),
    ],
)
def test_a_bad_rule_costs_nothing_else(rule, why):
    rules = sw.compare(REAL, FRESH, rules=[rule, "price > 0"]).rules
    (problem,) = rules.problems
    assert why in problem and set(rules.table["rule"]) == {*RULES, "price > 0"}


def test_a_bad_rule_is_told_at_once_and_beside_the_verdict():
    with pytest.warns(RuleWarning, match="totl"):
        report = sw.compare(REAL, FRESH, rules=["totl > 0"])
    assert "1 of your rules could not be checked." in report.verdict.caveats and "totl" in str(report)
    with pytest.raises(sw.InputError, match="rules= takes a list"):
        sw.compare(REAL, FRESH, rules={"total": 3})


@pytest.mark.filterwarnings("ignore::synthwidget.errors.RuleWarning")
def test_no_rules_text_shares_a_rare_or_personal_value(tmp_path):
    (label, key, number), (real, made) = cases.MARKERS[:3], cases.marked()
    rules = [f"region != '{label}'", f"customer_id != '{key}'", f"income < {number}", f"regoin != '{label}'"]
    rules += [f"region != `{label}`", f"income = {number}", "region != 'North' or age >= 18"]
    report = sw.compare(real, made, rules=rules)
    html = report.to_html(tmp_path / "report.html").read_text(encoding="utf-8")
    shared = " ".join([html, cases.content_text(html), str(report), repr(report.rules), json.dumps(report.to_dict())])
    assert not [marker for marker in cases.MARKERS if marker in shared]
    recorded = report.to_dict()["about"]["options"]["rules"]
    assert (recorded[0], recorded[-1]) == ("region != (hidden)", rules[-1])


def test_a_scaled_column_does_not_give_away_its_extremes():
    pay = np.random.default_rng(0).integers(1234, 98765, 400)
    table = pd.DataFrame({"pay": pay, "above": pay - pay.min()})
    (rule,) = sw.compare(table, table).rules.table["rule"]
    assert "==" in rule and str(pay.min()) not in rule


def test_the_command_line_gates_on_rules(tmp_path, capsys):
    paths = [str(tmp_path / name) for name in ("real.csv", "made.csv")]
    REAL.to_csv(paths[0], index=False)
    overcharged(1).to_csv(paths[1], index=False)
    command = ["report", *paths, "--require", "close", "--rule"]
    assert main([*command, "placed <= shipped"]) == 0
    assert main([*command, TOTAL]) == 1 and "your rule" in capsys.readouterr().out
    assert main([*command, "totl > 0"]) == 1 and "Did you mean 'total'?" in capsys.readouterr().err
