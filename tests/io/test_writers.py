import csv

import openpyxl
import pandas as pd
import pytest

import synthwidget as sw
from synthwidget.io.files import read_file
from synthwidget.io.writers import table_writer

FORMULAS = ['=HYPERLINK("x","y")', "+A1", "-1+1", "@SUM(A1)", "\t=1", "-2+3+cmd|' /C calc'!A0", "+1-555-0100"]
HARMLESS = ["-5", "-1.250,50", "-1e-05", "-$5", "-7.5%", "-3 kg", "-inf", "-1 days +03:00:00", "-", "a=b", "'tis"]
LABELS = pd.DataFrame({"=note": (FORMULAS + HARMLESS) * 6}).assign(n=lambda table: -1 - table.index % 5)


def write(table, path):
    table_writer(path, len(table))(table, path)
    return path


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_no_cell_of_a_text_file_is_a_formula(tmp_path, dtype):
    with write(LABELS.astype({"=note": dtype}), tmp_path / "t.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["'=note", "n"]
    assert [label for label, _ in rows] == ([f"'{each}" for each in FORMULAS] + HARMLESS) * 6
    assert [int(number) for _, number in rows] == LABELS["n"].tolist()


def test_no_cell_of_a_sheet_is_a_formula(tmp_path):
    labels, numbers = openpyxl.load_workbook(write(LABELS, tmp_path / "t.xlsx")).active.columns
    assert [(cell.value, cell.data_type) for cell in labels] == [(each, "s") for each in ["=note", *LABELS["=note"]]]
    assert [cell.value for cell in labels if cell.quotePrefix] == ["=note", *FORMULAS * 6]
    assert {cell.data_type for cell in numbers[1:]} == {"n"}


@pytest.mark.parametrize("read", [str, pd.read_csv])
def test_marked_labels_match_the_originals(tmp_path, read):
    report = sw.compare(LABELS, read(write(LABELS, tmp_path / "t.csv")))
    assert set(report.schema["=note"].vocabulary) == set(LABELS["=note"])
    assert report.filter({"=note": "'+A1"}).rows == (6, 6)


def test_durations_in_a_sheet(tmp_path):
    table = pd.DataFrame({"n": range(4), "wait": pd.to_timedelta(["2 days 03:00:01", "-90min", None, "0s"])})
    assert read_file(write(table, tmp_path / "t.xlsx"))["wait"].equals(table["wait"].astype("timedelta64[us]"))


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz"])
def test_the_same_rows_give_the_same_bytes_under_any_name(tmp_path, suffix):
    first, second = (write(LABELS, tmp_path / f"{name}.csv{suffix}") for name in "ab")
    assert first.read_bytes() == second.read_bytes()
    assert read_file(first).shape == LABELS.shape
