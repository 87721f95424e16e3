import datetime
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synthwidget import InputError
from synthwidget.io.formats import infer_formats
from synthwidget.tables import prepare

NAN = np.nan


def infer(forced=None, **columns):
    """Each column is a list of texts, or a pair of them: the original's and the synthetic table's."""
    tables = {name: texts if isinstance(texts, tuple) else (texts,) for name, texts in columns.items()}
    counts = {
        name: {table: pd.Series(each).value_counts() for table, each in zip(NAMES, texts, strict=False)}
        for name, texts in tables.items()
    }
    return infer_formats(counts, forced)


NAMES = ("original", "synthetic")


def read(texts, other=None, *, forced=None, **beside):
    found = infer(forced and {"x": forced}, x=(texts, other) if other else texts, **beside)
    return found["x"]["original"].parse(pd.Index(texts))


def seconds(*dates):
    return [pd.Timestamp(date, tz="UTC").to_pydatetime().timestamp() if date else NAN for date in dates]


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["1", " 2.5 ", "-3e2", "+.5", "7."], [1, 2.5, -300, 0.5, 7]),
        (["12,5", "3", "-0,25"], [12.5, 3, -0.25]),
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1.234.567", "1.000"], [1234567, 1000]),
        (["1\u00a0234,5", "1\u202f000", "9 999"], [1234.5, 1000, 9999]),
        (["1'234.50", "12’000.00"], [1234.5, 12000]),
        (["12,34,567.5", "1,000"], [1234567.5, 1000]),
        (["950", "1,250"], [950, 1250]),
        (["1.234", "5.678"], [1.234, 5.678]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["$1,200.50", "-$3.00", "($4.25)", "$ 7"], [1200.5, -3, -4.25, 7]),
        (["12,5 €", "3 €"], [12.5, 3]),
        (["12%", "7.5%"], [12, 7.5]),
        (["\uff11\uff12", "−4"], [12, -4]),
        (["1", "?", "n/a", "NA", "#DIV/0!", " ", "2"], [1, NAN, NAN, NAN, NAN, NAN, 2]),
        (["inf", "-Infinity", "0.5"], [np.inf, -np.inf, 0.5]),
        (["0.5", "1000000000000000", "1e22"], [0.5, 1e15, 1e22]),
        (["007.5", "010.0"], [7.5, 10]),
        ([f"{n} kg" for n in range(30)], range(30)),
        ([*map(str, range(30)), "about 5"], [*range(30), NAN]),
    ],
)
def test_numbers_are_read(texts, values):
    np.testing.assert_array_equal(read(texts), values)


@pytest.mark.parametrize(
    "texts",
    [
        ["red", "NA", "None"],
        ["NA", "None"],
        ["True", "False"],
        ["01234", "90210", "10001"],
        [*map(str, range(536365, 537365)), "C536379"],
        [*map(str, range(85000, 85300)), "85123A"],
        ["12345678901234567891", "12345678901234567892"],
        ["9007199254740993", "5"],
        ["+4917612345678", "+4917612345679"],
        ["2", "3", "4", "5more"] * 10,
        ["36 months", "60 months"],
        ["1.2.10", "1.3.11", "2.1.12"],
        ["10.0.0.1", "192.168.100.200", "10.0.0.2"],
        ["18-24", "25-34", "35-44"],
        ["2009-10", "2012-13", "2013-14", "2014-15"],
        ["12 Oak 2020", "3 Elm 1999"],
        ["1,2", "1,2,3", "2,3,4", "1"],
        ["May", "June"],
        ["1:50", "1:20", "16:9"],
    ],
)
def test_labels_and_codes_stay_text(texts):
    assert infer(x=texts) == {}


def test_the_original_decides_whether_digits_are_codes():
    assert infer(x=(["01234", "90210"], ["1234", "90210"])) == {}
    assert set(infer(x=(["1234", "90210"], ["01234", "90210", "500USD"]))["x"]) == set(NAMES)


def test_different_units_are_not_compared_as_numbers():
    assert infer(x=([f"{n} kg" for n in range(30)], [f"{n} lb" for n in range(30)])) == {}


def test_the_original_decides_that_a_column_holds_labels():
    assert infer(x=(["a", "b"], ["1", "2"]), y=(["a", "b"], ["2020-01-01"])) == {}


def test_a_forced_kind_reads_what_it_can():
    np.testing.assert_array_equal(read(["007", "x", "y", "z"], forced="numeric"), [7, NAN, NAN, NAN])


@pytest.mark.parametrize(
    ("texts", "other", "beside", "values"),
    [
        (["1,250", "2,500"], None, {"y": ["1,5"]}, [1.25, 2.5]),
        (["1,250", "2,500"], None, {"y": ["1.5"]}, [1250, 2500]),
        (["1.250", "2.500"], None, {"y": ["1,5"]}, [1250, 2500]),
        (["1,250", "2,500"], ["1800", "2100"], {}, [1250, 2500]),
        (["1,250", "2,500"], ["1.8", "2.1"], {}, [1.25, 2.5]),
        (["1.250", "2.500"], ["1,8", "2,1"], {}, [1.25, 2.5]),
        (["1.250", "2.500"], ["1800", "2100"], {"y": ["1.5"]}, [1.25, 2.5]),
    ],
)
def test_other_columns_and_tables_settle_a_decimal_mark(texts, other, beside, values):
    np.testing.assert_array_equal(read(texts, other, **beside), values)


@pytest.mark.parametrize(("first", "second", "decimal"), [("1.5", "1,5", "."), ("1,5", "1.5", ",")])
def test_where_other_tables_disagree_on_the_decimal_mark_the_first_decides(first, second, decimal):
    texts = {"x": {"original": "1,250"}, "y": {"original": "3", "a": first, "b": second}}
    counts = {name: {table: pd.Series({text: 1}) for table, text in each.items()} for name, each in texts.items()}
    assert infer_formats(counts)["x"]["original"].decimal == decimal


@pytest.mark.parametrize(
    ("texts", "other", "message"),
    [
        (["1,250", "2,500"], None, r"'x' of the original table.*'1,250' may be 1250 or 1\.25"),
        (["1.250", "2.500"], ["1800", "2100"], r"'1\.250' may be 1\.25 or 1250"),
        (["1.5", "2.5", "3,5", "4,5", "5,5"], None, r"points \('1\.5'\) and decimal commas \('3,5'\)"),
        (["1.5", "3,5"], None, r"points \('1\.5'\) and decimal commas \('3,5'\)"),
        (["03/04/2021", "05/06/2021"], ["01/02/2021"], "'03/04/2021' may have the day or the month first"),
        (["03/04/2021"], ["2021-03-25", "2021-07-04", "2021-01-03"], "year-month-day"),
        (["13/04/2021", "14/04/2021", "04/15/2021", "04/16/2021"], None, "'04/15/2021'.*'13/04/2021'"),
        ([f"25/12/{year:02}" for year in range(100)], None, "'25/12/00' has a two-digit year"),
        (["25/12/34", "26/12/81"], ["1860-01-01", "1999-01-01"], "'25/12/34' has a two-digit year"),
    ],
)
def test_a_true_ambiguity_names_the_value(texts, other, message):
    with pytest.raises(InputError, match=message):
        read(texts, other)


@pytest.mark.parametrize(
    ("text", "instant"),
    [
        ("2021-03-25", "2021-03-25"),
        ("2021年3月5日", "2021-03-05"),
        ("2021/3/5", "2021-03-05"),
        ("2021-03-25T10:30", "2021-03-25 10:30"),
        ("2021-03-25 10:30:15.250", "2021-03-25 10:30:15.25"),
        ("2021-03-25T10:30:00Z", "2021-03-25 10:30"),
        ("2021-03-25 10:30:00+05:30", "2021-03-25 05:00"),
        ("2021-03-25T10:30:00-0330", "2021-03-25 14:00"),
        ("2021-03-25 10:30:00-00:30", "2021-03-25 11:00"),
        ("2021-03-25 10:30:00+02", "2021-03-25 08:30"),
        ("2021-03-25 10:30:00 UTC", "2021-03-25 10:30"),
        ("25/03/2021", "2021-03-25"),
        ("3/25/2021 12:05 AM", "2021-03-25 00:05"),
        ("3/25/21 1:05:09 PM", "2021-03-25 13:05:09"),
        ("25.03.2021 08:00", "2021-03-25 08:00"),
        ("25-03-99", "1999-03-25"),
        ("04/04/2021", "2021-04-04"),
        ("5 Mar 2021", "2021-03-05"),
        ("05-MAR-21", "2021-03-05"),
        ("05MAR2021", "2021-03-05"),
        ("March 3rd, 2021", "2021-03-03"),
        ("Thu, 25 Mar 2021 10:30:00 GMT", "2021-03-25 10:30"),
        ("2021-03", "2021-03-01"),
        ("Mar 2021", "2021-03-01"),
        ("1564-04-26", "1564-04-26"),
        ("31.12.9999", "9999-12-31"),
    ],
)
def test_dates_are_read_in_utc_and_written_back(text, instant):
    inferred = infer(x=[text])["x"]["original"]
    values = inferred.parse(pd.Index([text]))
    assert inferred.kind == "datetime"
    assert values.tolist() == seconds(instant)
    assert inferred.write(values)[0].lower() == text.lower()


def test_a_column_may_mix_formats_and_hold_an_impossible_day():
    texts = ["2021-01-31"] * 10 + ["2021-02-30", "1 Feb 2021", "2021-02-01T01:00:00+01:00", "?"]
    np.testing.assert_array_equal(read(texts)[9:], seconds("2021-01-31", None, *["2021-02-01"] * 2, None))


@pytest.mark.parametrize(
    ("other", "beside", "day"),
    [
        (["25/12/2021"], {}, "2021-04-01"),
        (["12/25/2021"], {}, "2021-01-04"),
        (["12/25/2021"], {"y": ["25/12/2021"]}, "2021-04-01"),
        (["01/02/2021"], {"y": (["01/02/2021"], ["25/12/2021"])}, "2021-04-01"),
        (["2021-05-01", "2021-06-01"], {}, "2021-04-01"),
    ],
)
def test_other_columns_and_tables_settle_the_order(other, beside, day):
    assert read(["01/04/2021"], other, **beside).tolist() == seconds(day)


def test_each_table_keeps_its_own_order():
    found = infer(x=(["25/12/2021", "01/04/2021"], ["12/25/2021", "01/04/2021"]))["x"]
    values = [found[name].parse(pd.Index(["01/04/2021"]))[0] for name in NAMES]
    assert values == seconds("2021-04-01", "2021-01-04")


def test_full_years_in_the_other_table_give_the_century():
    values = read(["25/12/34", "25/12/01"], ["1930-01-01", "2005-01-01"])
    assert values.tolist() == seconds("1934-12-25", "2001-12-25")


@pytest.mark.parametrize("text", ["44280", "20210325", "1616630400"])
def test_bare_numbers_are_dates_only_on_evidence(text):
    assert read([text]).tolist() == [float(text)]
    assert read([text], ["2021-01-01", "2021-12-31"]).tolist() == seconds("2021-03-25")
    inferred = infer({"x": "datetime"}, x=[text])["x"]["original"]
    assert inferred.write(inferred.parse(pd.Index([text]))).tolist() == [text]


def inferred_format(texts, kind):
    """The format of some texts, as it reaches a Dask worker."""
    found = pickle.loads(pickle.dumps(infer(x=texts)["x"]["original"]))
    assert found.kind == kind
    return found


DATE_FORMS = [
    "%Y-%m-%d",
    "%d/%m/%Y",
    "%m/%d/%Y %I:%M:%S %p",
    "%d.%m.%Y %H:%M",
    "%d %b %Y",
    "%A, %B %d, %Y",
    "%Y-%m-%dT%H:%M:%S.%fZ",
]
# Seconds since 1970 hold every microsecond only within about 270 years of it.
MOMENTS = st.datetimes(datetime.datetime(1800, 1, 1), datetime.datetime(2200, 1, 1))


@given(st.lists(MOMENTS, max_size=8), st.sampled_from(DATE_FORMS))
def test_dates_agree_with_strptime_and_survive_a_round_trip(moments, form):
    # The first date shows the order of day and month, and that both are padded.
    texts = [moment.strftime(form) for moment in [datetime.datetime(2021, 3, 25), *moments]]
    inferred = inferred_format(texts, "datetime")
    expected = [datetime.datetime.strptime(text, form).replace(tzinfo=datetime.UTC).timestamp() for text in texts]
    values = inferred.parse(pd.Index(texts))
    np.testing.assert_allclose(values, expected, rtol=0, atol=1e-6)
    assert inferred.write(values).tolist() == texts


@given(
    st.lists(st.integers(-(10**14), 10**14), max_size=8),
    st.integers(1, 6),
    st.sampled_from([(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", " ")]),
    st.sampled_from(["{}", "${}", "{} €", "{}%"]),
)
def test_numbers_survive_a_round_trip(digits, places, marks, unit):
    # A fraction below 1 shows which mark is the decimal one.
    values = [each / 10**places for each in [5, *digits]]
    marked = str.maketrans(dict(zip(".,", marks, strict=True)))
    texts = ["-" * (value < 0) + unit.format(f"{abs(value):,.{places}f}".translate(marked)) for value in values]
    inferred = inferred_format(texts, "numeric")
    assert inferred.parse(pd.Index(texts)).tolist() == values
    assert inferred.write(np.append(values, NAN)).tolist() == [*texts, None]


@given(st.lists(st.timedeltas(datetime.timedelta(-9999), datetime.timedelta(9999)), min_size=1, max_size=8))
def test_durations_survive_a_round_trip(lengths):
    texts = [str(pd.Timedelta(length)) for length in lengths]
    inferred = inferred_format(texts, "duration")
    values = inferred.parse(pd.Index(texts))
    np.testing.assert_allclose(values, [length.total_seconds() for length in lengths], rtol=0, atol=5e-7)
    assert inferred.write(values).tolist() == texts


PIECES = ["0", "1", "12", "31", "250", "2021", "9" * 20, *".,-/:+ eT$%(", "Mar", "days", "PM", "\u0663", "é"]
SCRAPS = st.lists(st.lists(st.sampled_from(PIECES), max_size=7).map("".join), min_size=1, max_size=4)


@given(SCRAPS, SCRAPS, st.sampled_from([None, "numeric", "datetime", "duration"]))
def test_any_text_gets_a_format_or_none_or_a_refusal(original, synthetic, forced):
    try:
        found = infer({"x": forced}, x=(original, synthetic)).get("x", {})
    except InputError as error:
        assert str(error).startswith("Column 'x' of the ")
        return
    assert not forced or {name: each.kind for name, each in found.items()} == dict.fromkeys(NAMES, forced)
    for inferred in found.values():
        assert inferred.parse(pd.Index(original)).shape == (len(original),)


@pytest.mark.parametrize(
    ("texts", "forced"),
    [
        (["0 days 02:30:00", "3 days 00:00:01.500000", "-1 days +23:00:00"], None),
        (["07:30:00", "123:00:59", "-00:00:05"], None),
        (["3 days", "12 days"], "duration"),
    ],
)
def test_durations_agree_with_pandas(texts, forced):
    inferred = infer({"x": forced}, x=texts)["x"]["original"]
    values = inferred.parse(pd.Index([*texts, "?", ""]))
    np.testing.assert_array_equal(values, [*pd.to_timedelta(texts).total_seconds(), NAN, NAN])
    assert inferred.write(values).tolist() == [*texts, None, None]


@pytest.mark.parametrize(("first", "last"), [(1934, 2005), (1950, 1980), (1985, 2024), (2019, 2021)])
def test_two_digit_years_stay_in_order(first, last):
    years = range(first, last + 1)
    assert read([f"25/12/{year % 100:02}" for year in years]).tolist() == seconds(*(f"{year}-12-25" for year in years))


@pytest.mark.parametrize(("header", "century"), [("born", 1900), ("matures", 2000)])
def test_two_digit_years_lie_ahead_only_under_a_header_that_says_so(header, century):
    table = pd.DataFrame({header: [f"25/03/{year}" for year in range(50, 68)]})
    column = prepare({"original": table}).schema[header]
    assert pd.Timestamp(column.low, unit="s").year == century + 50
