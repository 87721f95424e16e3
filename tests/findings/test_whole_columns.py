"""Faults that the levels hide: rare labels, the parts of dates, and tails."""

import json

import numpy as np
import pandas as pd
import pytest
from people import people

import synthwidget as sw
from synthwidget.tables.facets import facets_of


def shops(rows, seed):
    """Sales in office hours, twice as large at weekends, in 150 towns that each lie in one region."""
    random = np.random.default_rng(seed)
    town = np.where(random.random(rows) < 0.6, random.integers(0, 20, rows), random.integers(20, 150, rows))
    day = pd.Timestamp("2021-01-04") + pd.to_timedelta(random.integers(0, 1092, rows), "D")
    return pd.DataFrame(
        {
            "town": [f"T{each}" for each in town],
            "region": [f"R{each % 6}" for each in town],
            "at": day + pd.to_timedelta(random.integers(9 * 3600, 17 * 3600, rows), "s"),
            "sales": (random.gamma(9, 5, rows) * np.where(day.day_of_week >= 5, 2, 1)).round(2),
        }
    )


@pytest.fixture(scope="module")
def original():
    return shops(2000, 0)


def only(original, synthetic, **options):
    (finding,) = sw.compare(original, synthetic, **options).differences
    return finding


def test_the_parts_of_dates_are_pandas_own():
    dates = pd.Series(pd.to_datetime(np.random.default_rng(0).integers(-3e9, 3e9, 500), unit="s")).mask(
        lambda s: s.index < 5
    )
    report = sw.compare(*[dates.to_frame("at")] * 2)
    rows = report.original.sample()
    expected = {"hour": dates.dt.hour, "weekday": dates.dt.day_of_week, "month": dates.dt.month - 1}
    found = {each.part: each.values(rows.values[0]).tolist() for each in facets_of(report.schema)}
    assert found == {part: each.fillna(-1)[rows.positions].tolist() for part, each in expected.items()}


def test_honest_tables_have_no_finding(original):
    assert sum(bool(sw.compare(original, shops(size, size)).differences) for size in range(300, 6000, 300)) <= 1


def test_rare_labels_in_the_wrong_rows(original):
    fresh = shops(2000, 1)
    rare = fresh["town"].str[1:].astype(int) >= 20
    fresh.loc[rare, "town"] = fresh["town"][rare].to_numpy()[::-1]
    report = sw.compare(original, fresh)
    assert (report.findings[0].columns[:2], report.findings[0].serious) in [
        (each, True) for each in (("town", "region"), ("region", "town"))
    ]
    assert "rarer labels of town" in report.differences[0].message


def test_rare_labels_in_the_wrong_shares(original):
    fresh = shops(2000, 1)
    number = fresh["town"].str[1:].astype(int)
    crowded = (number >= 20) & (np.arange(2000) % 5 > 0)
    fresh["town"] = fresh["town"].mask(crowded, "T" + (24 + number % 60).astype(str))
    assert "rarer labels of town come in the wrong shares" in str(sw.compare(original, fresh).differences)


def test_hours_spread_round_the_clock(original):
    fresh = shops(2000, 1)
    fresh["at"] = fresh["at"].dt.normalize() + pd.to_timedelta(np.arange(2000) * 43, "s")
    finding = only(original, fresh)
    assert finding.serious and "at is between 17:00 and 08:59 in 66% of synthetic rows and 0% of" in finding.message
    assert sw.compare(original, fresh).detection.auc > 0.8


def test_a_weekly_pattern_lost(original):
    fresh = shops(2000, 1)
    finding = only(original, fresh.assign(sales=fresh["sales"].to_numpy()[::-1]))
    assert (finding.kind, finding.columns, finding.serious) == ("relation lost", ("at", "sales"), True)
    assert "weekdays of at" in finding.message and (
        "Saturday or Sunday" in finding.message or "Monday to Friday" in finding.message
    )


def test_with_entities_a_static_label_is_no_alarm_and_a_weekly_pattern_is_still_seen():
    def chain(seed):
        rows = shops(6000, seed).assign(shop=[f"S{seed}-{each % 150}" for each in range(6000)])
        return rows.assign(**rows.groupby("shop")[["town", "region"]].transform("first"))

    assert not any(sw.compare(chain(0), chain(seed), entity="shop").differences for seed in (1, 2, 3))
    fresh = chain(1)
    assert (
        "weekdays of at" in only(chain(0), fresh.assign(sales=fresh["sales"].to_numpy()[::-1]), entity="shop").message
    )


def test_no_rare_label_is_named(original):
    fresh = shops(2000, 1)
    shared = json.dumps(sw.compare(original, fresh.assign(town=fresh["town"].to_numpy()[::-1])).to_dict()["findings"])
    counts = original["town"].value_counts()
    assert not any(f"{label} " in shared or f"{label}," in shared for label in counts.index[counts < 5])


@pytest.mark.parametrize("sign", [1, -1])
def test_a_cut_tail_gives_both_means(sign):
    def revenue(seed):
        random = np.random.default_rng(seed)
        return (sign * random.lognormal(0, 2, 4000)).round(2)

    real, cut = revenue(0), revenue(1).clip(-40, 40)
    finding = only(pd.DataFrame({"revenue": real}), pd.DataFrame({"revenue": cut}))
    assert (finding.kind, finding.serious, finding.evidence.upper) == ("tail", True, sign > 0)
    assert (finding.evidence.original, finding.evidence.synthetic) == pytest.approx((real.mean(), cut.mean()))


def test_a_short_tail_that_holds_little_is_small():
    real, made = (pd.DataFrame({"x": np.random.default_rng(seed).normal(size=20_000).round(2)}) for seed in (0, 1))
    finding = only(real, made.assign(x=made["x"].clip(upper=2.4)))
    assert (finding.kind, finding.serious) == ("tail", False)


def test_under_a_filter_a_label_that_the_original_has_elsewhere_is_not_invented():
    original, fresh = people(2000, 1), people(2000, 2)
    original = original[(original["region"] != "east") | (original["job"] != "driver")]
    findings = sw.compare(original, fresh).filter({"region": "east"}).differences
    assert [each.kind for each in findings] == ["distribution"] and "job is driver" in findings[0].message


@pytest.mark.parametrize("noisy", [8.6000003, 8.600000381469727, 8.60000038146973])
def test_float_noise_is_not_printed(noisy):
    table = pd.DataFrame({"price": [noisy, 9.5] * 50})
    assert sw.compare(table, table).schema["price"].levels[0].label == "8.6"


def test_names_that_repeat_must_go_with_the_same_values():
    def applications(seed):
        random = np.random.default_rng(seed)
        names = np.array(["Anne", "Emily", "Laurie", "Sarah", "Jill", "Brad", "Greg", "Todd", "Neil", "Brett"])
        chosen = random.integers(0, 10, 400)
        return pd.DataFrame({"first_name": names[chosen], "male": chosen >= 5, "score": random.normal(size=400)})

    real, fresh = applications(0), applications(1)
    assert sw.compare(real, fresh, entity=False).verdict.fidelity == "indistinguishable"
    report = sw.compare(real, fresh.assign(first_name=fresh.first_name[::-1].to_numpy()), entity=False)
    assert report.kinds["first_name"] == "identifier" and report.verdict.fidelity == "poor"
    assert report.findings[0].columns == ("first_name", "male") and "Anne" not in str(report)


def stays(seed, nights=lambda lead, random: lead // 30 + random.integers(1, 4, len(lead))):
    random = np.random.default_rng(seed)
    lead, start = (
        random.integers(0, 200, 1000),
        pd.Timestamp("2016") + pd.to_timedelta(random.integers(0, 900, 1000), "D"),
    )
    code = np.random.default_rng(0).choice(5000, 60, replace=False)[random.integers(0, 60, 1000)]
    return pd.DataFrame(
        {"in": start, "out": start + pd.to_timedelta(nights(lead, random), "D"), "lead": lead, "rate": code}
    )


@pytest.mark.parametrize(
    ("fault", "kind", "words"),
    [
        (lambda t: t.assign(out=t["out"] + (t["out"] - t["in"])), "gap", "The gap from in to out is at least"),
        (lambda t: t.assign(lead=t["lead"][::-1].to_numpy()), "relation lost", "the gap from in to out and lead"),
        (
            lambda t: t.assign(rate=t["rate"] + (t.index % 3 == 0)),
            "invented",
            "rate has values that the original never",
        ),
        (lambda t: t.assign(lead=t["lead"].mask(t.index < 30, -9)), "out of range", "negative in 3.0%"),
    ],
    ids=["longer stays", "unrelated stays", "unknown codes", "negative"],
)
def test_gaps_codes_and_signs_are_judged(fault, kind, words):
    first = sw.compare(stays(1), fault(stays(2))).findings[0]
    assert first.serious and first.kind == kind and words in first.message


def test_honest_gaps_and_codes_are_no_finding():
    assert not sw.compare(stays(1), stays(2)).findings
