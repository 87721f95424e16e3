"""Input past a limit is refused with its true cause."""

import functools
import gzip

import openpyxl
import pandas as pd
import pytest
from openpyxl.styles import Font

import synthwidget as sw
from synthwidget.cli.conditions import parse_conditions
from synthwidget.io import limits, workbook
from synthwidget.io.files import read_file
from synthwidget.io.writers import table_writer


def sheet_of(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def test_a_file_that_unpacks_out_of_proportion(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "_ANY_BYTES", 1000)
    (tmp_path / "same.csv.gz").write_bytes(gzip.compress(b"a,b\n" + b"1,x\n" * 100_000))
    sheet_of([["a", "b"], *[[str(n) + "x" * 30_000, 1] for n in range(40)]]).save(tmp_path / "same.xlsx")
    for name in ("same.csv.gz", "same.xlsx"):
        with pytest.raises(sw.InputError, match="unpacks to more than"):
            read_file(tmp_path / name)
    (tmp_path / "usual.csv.gz").write_bytes(gzip.compress(b"a,b\n" + b"".join(b"%d,x\n" % n for n in range(9000))))
    assert len(read_file(tmp_path / "usual.csv.gz")) == 9000


def test_the_length_of_a_row(tmp_path):
    def read(rest):
        (tmp_path / "t.csv").write_text("a,b\n" + rest)
        return read_file(tmp_path / "t.csv")

    assert len(read("1," + "x" * (limits.MAX_ROW_BYTES - 3) + "\n2,y\n")) == 2
    with pytest.raises(sw.InputError, match="line 3 is longer than 4 MB"):
        read("1,y\n2," + "x" * limits.MAX_ROW_BYTES)
    with pytest.raises(sw.InputError, match="not closed within 4 MB"):
        read('1,y\n2,"y\n' + ("3," + "x" * 1022 + "\n") * 13_000)


def test_a_sheet_is_refused_before_it_is_loaded(tmp_path, monkeypatch):
    stray = sheet_of([["a", "b"], [1, 2]])
    stray.active["ZZ200000"].font = Font(bold=True)
    stray.save(tmp_path / "formatted.xlsx")
    assert read_file(tmp_path / "formatted.xlsx").shape == (1, 2)

    monkeypatch.setattr(workbook, "_has_merges", lambda _: pytest.fail("the sheet was loaded"))
    stray.active["ZZ200000"] = "x"
    for book, message in [(stray, "column ZZ and row 200,000"), (sheet_of([range(1100)]), "1,100 columns")]:
        book.save(tmp_path / "t.xlsx")
        with pytest.raises(sw.InputError, match=message):
            read_file(tmp_path / "t.xlsx")


def test_deep_nesting_and_vast_numbers(tmp_path):
    deep = functools.reduce(lambda inner, _: [inner], range(500), 1)
    report = sw.compare(*[pd.DataFrame({"a": range(3)})] * 2)
    for attempt, message in [
        (lambda: report.filter({"a": deep}), "nested more than 100"),
        (lambda: parse_conditions(['{"a":' + "[" * 5000], report.kinds), "nested more than 100"),
        (lambda: sw.content_hash(pd.DataFrame({"a": [{"b": deep}]})), "nested more than 100"),
        (lambda: report.filter({"a": {"min": 10**400}}), r"needs a number, not 10+\.\.\."),
        (lambda: parse_conditions(["a>" + "9" * 400], report.kinds), r"needs a number, not '9+\.\.\."),
        (lambda: table_writer(tmp_path / "t.csv", 10**23), "1,000,000,000 rows"),
    ]:
        with pytest.raises(sw.InputError, match=message):
            attempt()
