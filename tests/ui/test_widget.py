import json
import re
import threading

import numpy as np
import pandas as pd
import pytest

import synthwidget as sw
from synthwidget import demo
from synthwidget.ui.jobs import Jobs
from synthwidget.ui.views import axes, conditions, distributions, heatmap, outline


@pytest.fixture(scope="module")
def report():
    return sw.compare(*demo.tables())


def test_demo_has_its_four_faults_and_no_others(report):
    assert [finding.kind for finding in report.findings if not finding.columns] == ["copied rows"]
    named = {(frozenset(finding.columns), tuple(finding.where.items())) for finding in report.differences}
    assert named == {
        (frozenset({"support_calls", "satisfaction", "left"}), ()),
        (frozenset({"payment"}), ()),
        (frozenset({"left"}), (("job", "Student"),)),
    }


@pytest.mark.parametrize(
    ("trait", "value", "message"),
    [
        ("tab", "cluster", "Did you mean 'clusters'"),
        ("pair", "age", "two column names"),
        ("pair", ("age", "incme"), "Did you mean 'income'"),
        ("where", {"age": "old"}, "needs a number"),
        ("where", lambda table: table.age > 30, "report.filter"),
        ("generator", "ctgan", "Ranking"),
        ("targets", ["incme"], "Did you mean 'income'"),
        ("measure", "acuracy", "Did you mean 'accuracy'"),
        ("cluster", 0, "from 1 up"),
    ],
)
def test_traits_refuse_bad_values(report, trait, value, message):
    widget = sw.SynthWidget(report)
    before = getattr(widget, trait)
    with pytest.raises(sw.InputError, match=message):
        setattr(widget, trait, value)
    assert getattr(widget, trait) == before


def test_constructor_refuses_what_it_would_ignore(report):
    with pytest.raises(sw.InputError, match="Pass it alone"):
        sw.SynthWidget(report, target="age")
    with pytest.raises(sw.InputError, match="two tables"):
        sw.SynthWidget(demo.tables(30)[0])


def test_traits_survive_the_trip_through_json():
    table = pd.DataFrame(
        {
            0: np.arange(100) % 7,
            "when": pd.date_range("2020", periods=100, tz="Europe/Oslo"),
            "wait": pd.to_timedelta(np.arange(100) % 30, unit="D"),
        }
    )
    widget = sw.SynthWidget(table, table)
    where = {
        0: {np.int64(1), 2, None},
        "when": (table["when"][10], None),
        "wait": (None, pd.Timedelta(days=20)),
    }
    widget.where, widget.pair = where, (0, "when")
    rows = sw.compare(table, table).filter(where).rows
    assert widget.report.rows == rows
    other = sw.SynthWidget(table, table)
    other.set_state(json.loads(json.dumps(widget.get_state(["where", "pair"]), allow_nan=False)))
    assert other.report.rows == rows
    assert other.pair == (0, "when")


def test_bundle_carries_a_script_free_summary(report):
    html = report._repr_mimebundle_()[0]["text/html"]
    assert "Copying: found" in html and f"{report.fidelity.mean:.3f}" in html
    assert "<script" not in html


def test_every_bar_and_bin_filters_to_the_rows_it_shows(report):
    levels = {each["name"]: each["levels"] for each in outline.outline(report, records=False)["columns"]}
    for column in distributions.distributions(report)["columns"]:
        entries = [level["where"] for level in levels[column["name"]]]
        counts = list(zip(*column["counts"].values(), strict=True))
        if bins := column["histogram"]:
            # The outermost bins also count the few rows beyond them.
            held = np.flatnonzero(np.all(list(bins["counts"].values()), axis=0))
            inner = range(held[0] + 1, held[-1])
            entries += [{"min": bins["lows"][i], "max": bins["highs"][i]} for i in inner]
            counts += [(bins["counts"]["original"][i], bins["counts"]["synthetic"][i]) for i in inner]
        assert [report.filter({column["name"]: entry}).rows for entry in entries] == counts


def test_noise_seldom_colours_a_difference():
    coloured = []
    for seed, rows in enumerate([100, 400, 3000]):
        honest = sw.compare(demo.tables(rows, seed=seed)[0], demo.tables(1000, seed=seed + 10)[0])
        positions = heatmap.worst_pairs(honest).tolist()
        coloured += [np.any(grids["excess"]) for grids in heatmap.pairs(honest, positions)]
    assert np.mean(coloured) < 0.03


@pytest.mark.parametrize(
    ("low", "high", "labels"),
    [
        (-0.05, 0.35, ["0", "0.1", "0.2", "0.3"]),
        (1890, 2012, ["1900", "1950", "2000"]),
        (-10_000, 90_000, ["0", "20k", "40k", "60k", "80k"]),
        ("2016-03-01", "2024-10-01", ["2018", "2020", "2022", "2024"]),
        ("2021-01-15", "2021-05-20", ["Feb 2021", "Mar 2021", "Apr 2021", "May 2021"]),
        ("1950-06-01 09:10", "1950-06-01 11:00", ["09:30", "10:00", "10:30", "11:00"]),
    ],
)
def test_ticks_are_round_and_short(low, high, labels):
    is_date = isinstance(low, str)
    ends = [pd.Timestamp(end).timestamp() for end in (low, high)] if is_date else (low, high)
    assert [label for _, label in axes.ticks(*ends, is_date)] == labels


def test_slow_work_holds_up_nothing_and_abandoned_work_never_starts():
    gate, started = threading.Event(), []

    def handle(request):
        started.append(request["id"])
        return request["quick"] or gate.wait()

    jobs = Jobs(handle, lambda request: request["quick"])
    slow, quick = [{"id": number, "quick": False} for number in range(6)], {"id": "quick", "quick": True}
    try:
        assert jobs.collect(slow, 60) == []
        assert [request for request, _ in jobs.collect([slow[0], quick], 60)] == [quick]
    finally:
        gate.set()
    while not jobs.collect(slow[:1], 60):
        pass
    assert started.count(0) == 1 and 5 not in started


@pytest.mark.parametrize(("days", "pattern"), [(30_000, r"\d{4} – \d{4}"), (2000, r"\d{4}-\d\d – \d{4}-\d\d")])
def test_date_ranges_drop_days_that_say_nothing(days, pattern):
    table = pd.DataFrame({"day": pd.date_range("1950", periods=days)})
    levels = outline.outline(sw.compare(table, table), records=False)["columns"][0]["levels"]
    assert all(re.fullmatch(pattern, level["label"]) for level in levels[1:-1])


def test_evidence_stays_inside_the_filter(report):
    filters = [{"age": (30, None), "joined": (None, "2022-01-01")}, len]
    subgroup = {"age": (None, 45), "joined": ("2019-01-01", "2023-01-01"), "plan": "Plus"}
    inside = conditions.narrowed(subgroup, filters, report.schema)
    assert report.filter(inside).rows == report.filter(filters[0]).filter(subgroup).rows
