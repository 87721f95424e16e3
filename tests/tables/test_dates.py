"""Tables that hold the same dates in different ways."""

import numpy as np
import pandas as pd
import pytest

import synthwidget as sw
from synthwidget.tables import prepare
from synthwidget.tables.cells import as_dates

DAYS = pd.Series(pd.date_range("2020-01-01", periods=40, freq="11D"))
NUMBERS = {
    "serials": (DAYS - pd.Timestamp("1899-12-30")).dt.days,
    "digits": DAYS.dt.strftime("%Y%m%d").astype(int),
    "seconds": (DAYS - pd.Timestamp(0)).dt.total_seconds(),
}


def prepared(original, synthetic, kinds=None):
    return prepare({"original": pd.DataFrame(original), "synthetic": pd.DataFrame(synthetic)}, kinds)


def dates(found):
    return [sorted(as_dates(table.sample().values[-1]).tolist()) for table in found.tables.values()]


@pytest.mark.parametrize("numbers", NUMBERS)
@pytest.mark.parametrize("other", [DAYS, DAYS.astype(str)], ids=["typed", "text"])
def test_numbers_are_dates_beside_dates_of_their_period(numbers, other):
    for pair in ((other, NUMBERS[numbers]), (NUMBERS[numbers], other)):
        assert dates(prepared(*({"day": each} for each in pair))) == [DAYS.tolist()] * 2


def test_numbers_are_otherwise_dates_only_if_asked():
    serials, digits = {"day": NUMBERS["serials"]}, {"day": NUMBERS["digits"]}
    assert prepared(serials, serials).schema.kinds == {"day": "numeric"}
    assert dates(prepared(serials, digits, {"day": "datetime"})) == [DAYS.tolist()] * 2
    with pytest.raises(sw.InputError, match="holds numbers"):
        prepared({"day": DAYS}, {"day": np.arange(40)})


@pytest.mark.parametrize(("order", "expected"), [("day-first", "2021-04-03"), ("month-first", "2021-03-04")])
def test_kinds_settle_the_order_of_day_and_month(order, expected):
    table = {"start": ["05/06/2021"], "day": ["03/04/2021"]}
    with pytest.raises(sw.InputError, match="'day-first' or 'month-first'"):
        prepared(table, table)
    for column in table:
        assert dates(prepared(table, table, {column: order})) == [[pd.Timestamp(expected)]] * 2
    # A table whose own dates fit only one order keeps it.
    found = prepared({"day": table["day"]}, {"day": ["03/25/2021"]}, {"day": order})
    assert dates(found) == [[pd.Timestamp(expected)], [pd.Timestamp("2021-03-25")]]


def test_the_synthesizer_keeps_dates_as_they_were_given():
    table = pd.DataFrame({"n": NUMBERS["digits"], "day": ["03/04/2021", "05/06/2021"] * 20})
    model = sw.Synthesizer(kinds={"n": "datetime", "day": "day-first"}, progress=False).fit(table)
    rows = model.sample(20, where={"day": "2021-04-03"})
    assert set(rows["day"]) == {"03/04/2021"}
    assert rows["n"].dtype == table["n"].dtype
    assert pd.to_datetime(rows["n"].astype(str), format="%Y%m%d").dt.year.isin([2019, 2020, 2021]).all()
    assert np.isfinite(model.score_samples(table)).all()


def test_a_zone_in_only_one_table_gets_a_note():
    tokyo = DAYS.dt.tz_localize("Asia/Tokyo")
    zoned = [tokyo, tokyo.astype(str), tokyo.astype(object), DAYS.dt.strftime("%Y-%m-%dT%H:%M:%SZ")]
    local = [DAYS, DAYS.astype(str)]
    for first, second, noted in [(zoned, local, True), (zoned, zoned[:1], False), (local, local, False)]:
        for pair in ((a, b) for a in first for b in second):
            notes = prepared(*({"day": each} for each in pair)).schema.notes
            assert any("time zone in the original table but none in the synthetic" in each for each in notes) == noted
