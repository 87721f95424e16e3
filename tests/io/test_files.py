import bz2
import csv
import datetime
import gzip
import io
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synthwidget import InputError
from synthwidget.io.files import read_file

CLEAN = 'code,city,amount,size\n007,Curaçao,1.5,3\n008,"Zürich, ZH",,4\n009,NA,2.50,5\n010,None,4,6\n'
ROWS = [
    ["007", "Curaçao", "1.5", "3"],
    ["008", "Zürich, ZH", None, "4"],
    ["009", "NA", "2.50", "5"],
    ["010", "None", "4", "6"],
]
HEADER, _, BODY = CLEAN.partition("\n")


def separated(mark):
    return CLEAN.replace(",", mark).replace(f"{mark} ZH", ", ZH")


def rows_of(frame):
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(tmp_path / name)

    return read


FORMS = {
    "clean": CLEAN,
    "semicolons": separated(";"),
    "tabs": separated("\t"),
    "bars": separated("|"),
    "spaces after commas": separated(", "),
    **{name: CLEAN.encode(name) for name in ["utf-8-sig", "utf-16", "cp1252"]},
    "utf-16-be": f"\ufeff{CLEAN}".encode("utf-16-be"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "padded names": HEADER.replace(",", " ,") + " \n" + BODY,
    "no last line end": CLEAN.rstrip(),
    "blank rows": "\n" + CLEAN.replace("\n009", "\n\n  \n,,,\n009") + ",,,\n,,,\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators on rows only": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "trailing separator on the header only": HEADER + ",\n" + BODY,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_cell_comes_as_typed(read, form):
    frame = read(FORMS[form])
    assert list(frame.columns) == HEADER.split(",")
    assert rows_of(frame) == ROWS
    assert frame.attrs["notes"] == []


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("Sales, 2024\n\n" + CLEAN, "Skipped 1 line above"),
        ("Sales,,,\n,,,\nSource:,payroll,,\n" + CLEAN, "Skipped 2 lines above"),
        ('"Two\nlines"\r\n\r\n' + CLEAN, "Skipped 1 line above"),
        ("# made by a, b, c\n" + CLEAN, "Skipped 1 line above"),
        ("sep=;\n" + separated(";"), "Skipped 1 line above"),
        ("Who,,How much,\n" + CLEAN, "Skipped 1 line above"),
        ("".join(f"{n - 1 if n else ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())), "index"),
        (HEADER + "\n,,EUR,m2\n" + BODY, "units"),
        (CLEAN + "Total,,8.0,18\n", "totals"),
        (CLEAN.replace("\n009", f"\n{HEADER}\n009"), "repeating the column names"),
    ],
)
def test_what_is_not_data_is_dropped_with_a_note(read, content, note):
    frame = read(content)
    assert list(frame.columns) == HEADER.split(",")
    assert rows_of(frame) == ROWS
    [given] = frame.attrs["notes"]
    assert note in given


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"a": ["x", None, "y"]}),
        pd.DataFrame({"name": ["Doe; J", "Roe, K", "Poe"]}),
        pd.DataFrame({"a": ["1", None, None, "4"], "b": [None, None, "x", "y"]}),
        pd.DataFrame({"sample": ["a", "b"], "400.5": ["1", "2"], "401.0": ["3", "4"]}),
        pd.DataFrame({"Tea": ["Tea", None], "age": ["30", "40"]}),
        pd.DataFrame({"0": ["1", "2"], "1": ["3", "4"]}),
        pd.DataFrame({"a": ["1", "2"], "b": None, "c": None, "d": None}),
        pd.DataFrame({"a": ["Total", "Part", "Total"], "b": ["1", "2", "3"]}),
        pd.DataFrame({"a": list("pqrs"), "b": ["?", "1", "2", "3"], "c": ["?", "1", "2", "3"]}),
        pd.DataFrame({"a": ['two\nlines, "quoted"', '5" pipe', " padded "], "b": ["1", "2", "3"]}),
        pd.DataFrame({"tags": ["a|b|c|d", "e|f|g|h", "i|j|k|l"], "b": ["1", "2", "3"]}),
        pd.DataFrame({"list": ["a;b;c;d"] * 100, "b": "1"}),
        pd.DataFrame({"a": ["x" * 200_000, "y"], "b\nc": ["1", "2"]}),
        pd.DataFrame({"#": ["1", "2"], "<b>": ["日本語", "\x1b[31m"]}),
    ],
)
def test_real_rows_are_not_mistaken_for_layout(read, frame):
    found = read(frame.to_csv(index=False))
    assert list(found.columns) == list(frame.columns)
    assert rows_of(found) == rows_of(frame)
    assert found.attrs["notes"] == []


def test_a_column_without_a_name_is_kept(read):
    assert list(read("a,,c\n1,2,3\n4,5,6\n").columns) == ["a", "Unnamed: 1", "c"]


def test_duplicate_names_are_not_quietly_renamed(read):
    assert list(read("a,a\n1,2\n").columns) == ["a", "a"]


@pytest.mark.parametrize(("name", "pack"), [("t.csv.gz", gzip.compress), ("T.CSV.BZ2", bz2.compress)])
def test_compressed_files(read, name, pack):
    assert rows_of(read(pack(CLEAN.encode()), name)) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_far_into_a_file(read, encoding):
    frame = read(("a,b\n" + "plain text,1\n" * 100_000 + "Curaçao,2\n").encode(encoding))
    assert (len(frame), frame["a"].iloc[-1]) == (100_001, "Curaçao")


@pytest.mark.parametrize("shift", range(3))
def test_a_large_file_whose_head_ends_inside_a_character(read, shift):
    frame = read("a" * (shift + 1) + ",bb\n" + ("語" * 100 + ",1\n") * 4000)
    assert frame.iloc[:, 0].tolist() == ["語" * 100] * 4000


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "it is empty"),
        ("\n \n", "t.csv", "it is empty"),
        ("a,b", "t.csv", "no rows"),
        (CLEAN + "011,Bern", "t.csv", "4 column names, but line 6 has cells for 2"),
        (CLEAN.replace("1.5", "1,5"), "t.csv", "line 2 has cells for 5"),
        ('a,b\n1,x\n2,"y\n3,z\n4,w\n', "t.csv", "line 3 opens a quote"),
        ('a,b\n1,"x\n2,y\n3,"z"\n4,w\n', "t.csv", "line 2 opens a quote"),
        ("39,Male,5\n50,Female,1\n38,Male,2\n", "t.csv", "row 1 holds values"),
        ("5.1,3.5,4.4\n4.9,3.0,1.4\n", "t.csv", "row 1 holds values"),
        ("price\n1,5\n2,5\n3,5\n", "t.csv", "too few cells to name the columns"),
        (bytes(range(256)) * 20, "t.csv", "binary file"),
        (CLEAN.encode("utf-16-le"), "t.csv", "UTF-16 without a byte-order mark"),
        ("a,b\n1,株式会社\n2,、\n".encode("shift-jis"), "t.csv", "not UTF-8"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "t.csv.gz", "cut short"),
        (CLEAN, "t.csv.gz", "Not a gzipped file"),
        (CLEAN, "t.parquet", "misnamed"),
        (CLEAN, "t.xlsx", "misnamed"),
        ("[]", "t.json", "not supported"),
        (
            ",".join(f"c{n}" for n in range(1001)) + "\nbroken",
            "t.csv",
            "1,001 columns and the limit is 1,000",
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_gets_one_line_with_its_name(read, content, name, message):
    with pytest.raises(InputError, match=message) as caught:
        read(content, name)
    assert name in str(caught.value)
    assert "\n" not in str(caught.value)


def test_a_missing_file_suggests_its_neighbour(tmp_path):
    (tmp_path / "original.csv").touch()
    with pytest.raises(InputError, match=r"no such file\. Did you mean 'original\.csv'"):
        read_file(tmp_path / "orignal.csv")


ODS = """<office:document-content xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0"><office:body><office:spreadsheet>
<table:table table:name="Data">{}</table:table></office:spreadsheet></office:body></office:document-content>"""


@pytest.mark.parametrize("spanned", [1, 2])
def test_an_open_document_sheet(tmp_path, spanned):
    def cell(kind, value):
        held = "value" if kind == "float" else f"{kind}-value"
        span = f'table:number-rows-spanned="{spanned}"'
        return f'<table:table-cell {span} office:value-type="{kind}" office:{held}="{value}"></table:table-cell>'

    rows = [cell("string", "pay") + cell("string", "hired"), cell("float", 1.5) + cell("date", "2021-03-04")]
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", ODS.format("".join(f"<table:table-row>{r}</table:table-row>" for r in rows)))
    frame = read_file(tmp_path / "t.ods")
    assert frame.to_dict("list") == {"pay": [1.5], "hired": [pd.Timestamp("2021-03-04")]}
    assert any("merged" in note for note in frame.attrs["notes"]) == (spanned > 1)


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    day = datetime.datetime(2021, 3, 4)
    for row in [
        ["Staff"],
        [],
        ["code", 2021, "hired", "active", "pay"],
        ["007", 1, day, True, 10.5],
        [],
        ["NA", 2, day.replace(hour=9), False, "n/a"],
        ["009", 3, None, True, 12],
    ]:
        sheet.append([None, *row])
    book.save(tmp_path / "t.xlsx")
    frame = read_file(tmp_path / "t.xlsx")
    assert list(frame.columns) == ["code", "2021", "hired", "active", "pay"]
    assert [dtype.kind for dtype in frame.dtypes] == list("OiMbO")
    assert rows_of(frame) == [
        ["007", 1, day, True, "10.5"],
        ["NA", 2, day.replace(hour=9), False, "n/a"],
        ["009", 3, None, True, "12"],
    ]
    assert frame.attrs["notes"] == [
        "Read the sheet 'Data', one of 2.",
        "Skipped 1 line above the column names.",
    ]


def test_a_cell_merged_over_several_rows_belongs_to_each(tmp_path):
    book = openpyxl.Workbook()
    for row in [["team", "pay"], ["red", 1], [None, 2], [None, 3]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "t.xlsx")
    assert rows_of(read_file(tmp_path / "t.xlsx")) == [["red", 1], ["red", 2], [None, 3]]


def test_dates_before_1900_in_a_workbook(tmp_path):
    days = [datetime.datetime(1850, 3, 4), datetime.datetime(1899, 12, 31), datetime.datetime(1950, 3, 4)]
    book = openpyxl.Workbook()
    for row in [[], ["born", "wakes"], *([day, datetime.time(7, 30)] for day in days)]:
        book.active.append([None, *row])
    book.save(tmp_path / "t.xlsx")
    assert rows_of(read_file(tmp_path / "t.xlsx")) == [[day, "07:30:00"] for day in days]


@pytest.mark.parametrize("count", [2, 300])
def test_commas_in_cells_of_several_lines_are_not_the_separator(read, count):
    address = "1 Main St, Apt 3\nOld Town, East\nParis, TX"
    table = read("name;address\n" + f'Ann;"{address}"\n' * count)
    assert rows_of(table) == [["Ann", address]] * count


LABELS = st.text('ab ,;|\t"\né', max_size=6).map("x{}".format)
RECORDS = st.tuples(st.integers(0, 999).map(str), LABELS, st.none() | LABELS, st.floats(0, 99).map("{:.2f}".format))


@given(
    rows=st.lists(RECORDS.map(list), min_size=2, max_size=8),
    separator=st.sampled_from(",;|\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    titles=st.lists(st.sampled_from([[], ["Staff list"], ["# exported"], ["Staff", "", "", ""]]), max_size=2),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_delimited_file_gives_its_table(tmp_path_factory, rows, separator, quoting, line_end, titles, encoding):
    text, names = io.StringIO(), HEADER.split(",")
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=line_end).writerows([*titles, names, *rows])
    file = tmp_path_factory.getbasetemp() / "any.csv"
    file.write_bytes(text.getvalue().encode(encoding))
    table = read_file(file)
    assert (list(table), rows_of(table)) == (names, rows)
    assert len(table.attrs["notes"]) == any(titles)
