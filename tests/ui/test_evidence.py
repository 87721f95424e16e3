"""The payloads behind a finding's evidence, the three answers, and times in a column's own zone."""

import cases
import numpy as np
import pandas as pd
import pytest

import synthwidget as sw
from synthwidget import demo
from synthwidget.ui.views import answers, conditions, distributions, outline, overview, plain, ranking, similarity
from synthwidget.ui.views.readers import for_readers


@pytest.fixture(scope="module")
def shop():
    return sw.compare(*cases.shop())


def test_exhibits_are_the_sentences_figures_and_marks_hold_them(shop):
    cards = overview.verdict(shop)["findings"] + overview.differences(sw.compare(*demo.tables(600)))["findings"]
    assert sum(len(card["exhibits"]) for card in cards) >= 4
    for card in cards:
        for exhibit in card["exhibits"]:
            assert all(text in card["message"] for text in exhibit["texts"].values() if text != "0%")
    (card,) = (each for each in overview.verdict(shop)["findings"] if each["kind"] == "Subgroup")
    ((mark,), (exhibit,)) = card["marks"], card["exhibits"]
    counts = shop.filter(card["where"]).univariate(mark["column"])
    assert (counts.iloc[mark["levels"]].sum() / counts.sum()).to_dict() == pytest.approx(exhibit["values"])


@pytest.mark.parametrize("outer", [[(18, 24), (28, 33), (50, 70), None], [20, 30, 40], (25, None), 22])
@pytest.mark.parametrize("inner", [(None, 30), (22, 55), 30])
def test_a_subgroup_inside_a_filter_is_their_intersection(shop, outer, inner):
    inside = conditions.narrowed({"age": inner}, [{"age": outer}], shop.schema)
    assert shop.filter(inside).rows == shop.filter({"age": outer}).filter({"age": inner}).rows


def test_a_spike_is_not_smoothed_away():
    random = np.random.default_rng(0)
    original, synthetic = (pd.DataFrame(random.normal(30_000, 5000, (300, 2)).round()) for _ in range(2))
    original.loc[:50, 0] = 30_000
    columns = distributions.distributions(sw.compare(original, synthetic))["columns"]
    assert {each["name"]: bool(each["histogram"]["curves"]) for each in columns} == {"0": False, "1": True}


def test_short_scores_round_as_the_exact_ones():
    exact = np.append(np.random.default_rng(0).uniform(-1, 1, 20_000), [0.79849999, 0.79850001, 1e-7, 0, 1])
    for digits in (2, 3):
        assert [f"{each:.{digits}f}" for each in plain.scores(exact)] == [f"{each:.{digits}f}" for each in exact]


def test_every_one_of_a_few_copies_is_listed():
    random = np.random.default_rng(0)
    original, synthetic = (pd.DataFrame(random.normal(size=(500, 6))) for _ in range(2))
    synthetic[:12] = original[:12]
    lines = similarity.closest(sw.compare(original, synthetic))["lines"]
    assert sum("(copy)" in line["cells"][0] for line in lines) == 12


def test_three_answers(shop):
    def words(report):
        return [(each["words"], each["tone"]) for each in answers.answers(report)]

    original, fresh = cases.shop(600)[0], cases.shop(600, seed=1)[0]
    assert words(shop) == [("No", "bad"), ("No", "bad"), ("Only partly checked", "plain")]
    assert words(sw.compare(original, fresh))[:2] == [("Yes", "good"), ("Yes, those tested", "good")]
    assert [tone for _, tone in words(sw.compare(original, original))] == ["plain", "plain", "bad"]
    assert {each for each, _ in words(sw.compare(original[:8], fresh[:8]))} == {"Cannot tell"}


def test_leaderboard_under_a_filter():
    (original, poor), fresh = cases.shop(), cases.shop(seed=1)[0]
    original, poor, fresh = (each[["age", "plan", "income", "spend"]] for each in (original, poor, fresh))
    plus, copied = fresh["plan"] == "Plus", original["plan"] == "Basic"
    tables = {
        "dropped": fresh[~plus | (fresh.index % 20 == 0)],
        "poor": poor.assign(age=poor["age"] + 30, income=poor["income"] * 9),
        "copies elsewhere": pd.concat([original[copied], fresh[fresh["plan"] != "Basic"]]),
        "honest": fresh,
    }
    board = sw.rank(original, tables)
    segment = board.filter({"plan": "Plus"})
    assert segment.table["rank"].to_dict()["honest"] == 1 < segment.table["rank"]["dropped"]
    assert segment.table["share"]["dropped"] == pytest.approx((tables["dropped"]["plan"] == "Plus").mean())
    standings = {each["name"]: each for each in ranking.ranking(segment)["standings"]}
    assert [name for name, each in standings.items() if each["misshared"]] == ["dropped"]
    assert answers.answers(segment["dropped"])[0]["words"] == "No"
    header = overview.verdict(segment["copies elsewhere"])["words"]
    assert header == standings["copies elsewhere"]["words"] and header["copying"] == "found in the whole table"
    few = board.filter({"income": (original["income"].nlargest(12).min(), None)}).table
    assert few["verdict"]["honest"] == "not assessed" and few["rank"]["honest"] == 1 < few["rank"]["poor"]


@pytest.mark.parametrize(
    ("zone", "start", "step"),
    [("America/New_York", "2020", "31h"), ("Asia/Kolkata", "2020", "D"), ("Europe/Oslo", "2021-10-31", "min")],
)
def test_levels_are_round_in_their_own_zone_and_filter_to_their_rows(zone, start, step):
    table = pd.DataFrame({"seen": pd.date_range(start, periods=400, freq=step, tz=zone)})
    report = sw.compare(table, table)
    (column,) = outline.outline(report, records=False)["columns"]
    rows = [report.filter({"seen": level["where"]}).rows[0] for level in column["levels"]]
    assert rows == report.univariate("seen")["original"].tolist()
    # In the hour that the clocks repeat, a local time would be ambiguous.
    assert column["zone"] == ("UTC" if step == "min" else zone)
    assert step == "min" or not any(":" in level["label"] for level in column["levels"])
    bins = distributions.distributions(report)["columns"][0]["histogram"]
    middle = {"min": bins["lows"][20], "max": bins["highs"][20]}
    assert report.filter({"seen": middle}).rows[0] == bins["counts"]["original"][20]


def test_readers_get_no_advice_but_keep_the_users_text():
    payload = {"notes": ["It is a key. Set entity= to correct that."], "rules": [{"text": "A. Set kinds= b"}]}
    assert for_readers(payload) == payload | {"notes": ["It is a key."]}


def test_a_gap_comes_with_its_whole_distribution():
    random = np.random.default_rng(0)

    def stays(days):
        start = pd.Timestamp("2020") + pd.to_timedelta(random.integers(0, 9000, 600), "D")
        return pd.DataFrame({"in": start, "out": start + pd.to_timedelta(random.poisson(days, 600), "D")})

    (card,) = overview.differences(sw.compare(stays(3), stays(6)))["findings"]
    whole, (exhibit,) = card["breakdown"], card["exhibits"]
    assert card["kind"] == "Gap" and whole["labels"][0].endswith("days")
    for table, share in exhibit["values"].items():
        assert np.take(whole["counts"][table], whole["named"]).sum() / whole["rows"][table] == pytest.approx(share)
