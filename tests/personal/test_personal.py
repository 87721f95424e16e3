"""Which columns are personal, and that their values are in nothing shared."""

import base64
import gzip
import json
import re
import subprocess
import sys

import numpy as np
import pytest
from faker import Faker
from people import people

import synthwidget as sw
from synthwidget.tables import prepare

pytestmark = pytest.mark.usefixtures("few_trees")

INVENTED = [f"Kalo{a}{b} Zentu{b}{a}" for a in "aeiou" for b in "lmnrs"]


def schema_of(header, values):
    return prepare({"original": people(600, 0).assign(**{header: np.resize(np.array(values, object), 600)})}).schema


def shared(report, folder):
    report.to_html(folder / "report.html")
    page = (folder / "report.html").read_text("utf-8")
    packed = [gzip.decompress(base64.b64decode(blob)).decode() for blob in re.findall(r"H4sI[\w+/=]+", page)]
    return " ".join([page, *packed, str(report), json.dumps(report.to_dict())]).lower()


@pytest.mark.parametrize(
    ("header", "values"),
    [
        *[(header, INVENTED[:3]) for header in ("staff_name", "Manager Name", "patient", "customer", "approved_by")],
        ("surname", ["Kalomi", "Zentu"]),
        ("physician", ["Dr. Kalomi", "Dr. Zentu", "unknown"]),
        ("owner", ["John Smith"]),
        ("col7", ["SMITH, John", "GARCIA, Maria", "unknown", "none", "n/a"]),
        ("col7", ["J. Smith", "A. Jones"]),
        ("col7", ["mark brown", "bill green"]),
        ("col7", ["Alice", "Bob", "Carol"]),
        ("col7", ["12 Baker Street", "Hauptstraße 5", "Via Roma 4"]),
        ("col7", ["(415) 555-0134", "+44 20 7946 0958"]),
        ("col7", ["10.0.0.1", "2001:db8::1"]),
        ("col7", ["GB82 WEST 1234 5698 7654 32", "DE89370400440532013000"]),
        ("col7", [4111111111111111, 5555555555554444, 378282246310005]),
        ("product", ["a@example.org", "none"]),
        ("phone", [4155550134, 2125550188, 0]),
        *[(header, ["kzentu7", "b.kalomi", "xx.razen"]) for header in ("rider_login", "handle", "screenName", "user")],
        ("col7", [f"anna.k{number}" for number in range(77250, 77256)]),
        ("col7", [f"@kalo{letter}" for letter in "lmnrs"]),
        *[(header, ["KLM 4821", "7-XZB-12", "W 123 AB"]) for header in ("licence_plate", "plate_no", "registration")],
        ("col7", ["AB12 CDE", "AB-123-CD", "B-XY 1234", "1234 BCD", "7ABC123"]),
    ],
)
def test_personal(header, values):
    schema = schema_of(header, values)
    assert schema.personal == (header,) and schema.kinds[header] == "identifier"
    assert "people's" in schema.left_out[header]


@pytest.mark.parametrize("locale", ["en_US", "de_DE", "es_ES", "pl_PL", "ru_RU", "ja_JP"])
def test_names_of_many_languages(locale):
    fake = Faker(locale)
    fake.seed_instance(0)
    assert schema_of("col7", [fake.name() for _ in range(20)]).personal == ("col7",)


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("product_name", ["Billy Bookcase", "Kalomi Razen", "Anna"]),
        ("brand", ["Ralph Lauren", "Calvin Klein", "Nike"]),
        ("city", ["Austin", "Charlotte", "Madison", "Florence", "Victoria"]),
        ("job title", ["Head Baker", "Senior Cook", "Mason"]),
        ("customer_type", ["Walk In", "Key Account"]),
        ("customer", ["Small Business", "Home Office", "Corporate"]),
        ("patient", ["Inpatient", "Outpatient"]),
        ("col7", ["Virginia", "Georgia"]),
        ("col7", ["San Jose", "Santa Rosa"]),
        ("col7", ["White", "Black", "Brown", "Green", "Gray"]),
        ("col7", ["April", "May", "June"]),
        ("col7", ["Ward A", "Ward B", "Ward C"]),
        ("col7", ["10000-19999", "20000-29999", "1 to 3 years"]),
        ("col7", ["51. Transport equipment, Passenger cars", "Unit value 95 percent interval - lower bound"]),
        ("version", ["1.2.3.4", "1.2.3.5"]),
        ("address", ["urban", "rural"]),
        ("login", ["password", "token"]),
        ("handle", ["wood", "steel"]),
        ("plate", ["PL001", "PL002", "PL003"]),
        ("customer", ["tier1", "tier2", "tier3"]),
        *[("col7", [f"{word}{number}" for number in range(6)]) for word in ("week", "grade", "site.")],
    ],
)
def test_ordinary_labels_stay_readable(header, values):
    assert {level.public for level in schema_of(header, values)[header].levels} == set(values)


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize(
    ("header", "values"),
    [("patient", INVENTED), ("email", ["ann@example.org", "bo@example.org"]), ("id", [f"QX-{n}71" for n in range(25)])],
)
def test_swapped_headers_show_nothing(header, values, lazy, tmp_path):
    original = people(600, 0).assign(**{header: np.resize(values, 600)})
    synthetic = people(600, 1).assign(**{header: lambda table: table.region, "region": original[header].str.upper()})
    if lazy:
        from_pandas = pytest.importorskip("dask.dataframe").from_pandas
        original, synthetic = from_pandas(original, 3), from_pandas(synthetic, 2)
    report = sw.compare(original, synthetic, entity=False)
    text = shared(report, tmp_path)
    assert "north" in text and not [value for value in values if value.lower() in text]
    if header != "id":
        assert f"of region are copied from the original's {header}" in text


def test_a_lazy_column_too_long_to_list_is_read_again(monkeypatch):
    from_pandas = pytest.importorskip("dask.dataframe").from_pandas
    monkeypatch.setattr("synthwidget.tables.profile._KEPT", 100)
    original = people(600, 0).assign(id=[f"QX-{n}" for n in range(600)])
    synthetic = people(600, 1).assign(id="new", region=np.resize(["QX-599", "QX-600"], 600))
    levels = prepare({"original": from_pandas(original, 3), "synthetic": synthetic}).schema["region"].levels
    assert [level.label for level in levels if level.masked] == ["QX-599"]


def test_phone_numbers_swapped_into_a_quantity(tmp_path):
    phones = np.resize([4155550134, 2125550188], 600)
    text = shared(
        sw.compare(people(600, 0).assign(phone=phones), people(600, 1).assign(phone=1, age=phones), entity=False),
        tmp_path,
    )
    assert not re.search(r"4,?155,?550,?13|2,?125,?550,?18", text)


def test_stray_values_are_masked_alone():
    strays = ["Mary Johnson", "mary@example.org", "415-555-0134", "12 Baker Street"]
    levels = schema_of("status", ["open", "closed", "late", "paid", "void", *strays])["status"].levels
    assert {level.label for level in levels if level.masked} == set(strays)


def test_a_label_that_is_also_a_surname_stays():
    table = people(600, 0).assign(surname=np.resize(["North", "West", "Kalomi", "Zentu", "Borvi"], 600))
    assert not prepare({"original": table}).schema["region"].rare.any()


def test_scoring_a_personal_column_does_not_share_it(tmp_path):
    tables = [people(600, seed).assign(manager=np.resize(INVENTED[seed : seed + 9], 600)) for seed in (0, 1)]
    report = sw.compare(*tables, kinds={"manager": "categorical"})
    assert report.kinds["manager"] == "categorical" and "looks personal" in " ".join(report.notes)
    assert "zentu" not in shared(report, tmp_path)


def test_the_synthesizer_writes_placeholders():
    table = people(300, 0)[["age", "sex"]].assign(manager=np.resize(INVENTED[:4], 300))
    assert not sw.Synthesizer(progress=False).fit(table).sample(300).manager.isin(INVENTED).any()


def test_word_lists_are_not_loaded_for_plain_labels():
    code = (
        "import sys, pandas, synthwidget\n"
        "table = pandas.DataFrame({'job': ['cook', 'mason'] * 20, 'col7': ['yes', 'no'] * 20})\n"
        "synthwidget.compare(table, table)\n"
        "print('faker' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "False"
