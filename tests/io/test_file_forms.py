"""However a table was saved, the command line gives the results of the clean file."""

import json

import pandas as pd
import pytest
from file_forms import FORMS, save, staff

import synthwidget as sw
from synthwidget.cli import main

pytestmark = pytest.mark.usefixtures("few_trees")

NOTED = {"title.csv": "above the column names", "index.csv": "saved index", "headers.csv": "matched to"}


def saved_pair(tables, form, folder):
    # The original's headers name the results, so only the other table's are changed.
    forms = ["clean.csv" if form == "headers.csv" else form, form]
    return [save(table, each, folder, role) for table, each, role in zip(tables, forms, "ab", strict=True)]


def results(paths, folder):
    assert main(["report", *paths, "--json", str(folder / "out.json")]) == 0
    return json.loads((folder / "out.json").read_text()) | {"about": None}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    return results(saved_pair([staff(0), staff(1)], "clean.csv", folder), folder)


@pytest.mark.parametrize("form", FORMS)
def test_the_json_is_that_of_the_clean_file(form, clean, tmp_path):
    found = results(saved_pair([staff(0), staff(1)], form, tmp_path), tmp_path)
    if form in NOTED:
        assert NOTED[form] in found["notes"][0]
        found["notes"] = []
    assert found == clean


def test_a_path_and_the_frame_that_pandas_reads_from_it_agree(clean, tmp_path):
    paths = saved_pair([staff(0), staff(1)], "clean.csv", tmp_path)
    assert json.loads(json.dumps(sw.compare(*map(pd.read_csv, paths)).to_dict())) | {"about": None} == clean


@pytest.mark.parametrize("name", ["student_placements", "baseball_players"])
def test_real_tables_in_every_form_against_a_clean_one(name, real, tmp_path):
    original, synthetic = (real(f"{name}/{role}").head(600) for role in ("original", "synthetic"))
    expected = sw.compare(original, synthetic)
    for form in FORMS:
        report = sw.compare(original, save(synthetic, form, tmp_path, "b"))
        pd.testing.assert_frame_equal(report.fidelity.matrix, expected.fidelity.matrix, obj=form)
        pd.testing.assert_frame_equal(report.correlation.synthetic, expected.correlation.synthetic, obj=form)


def test_dates_that_could_go_either_way_are_refused(tmp_path, capsys):
    table = staff(0).assign(start_date=["03/04/2021", "05/06/2021"] * 60)
    assert main(["report", *saved_pair([table, table], "clean.csv", tmp_path)]) == 2
    assert "'start_date' of the original table is ambiguous: '03/04/2021'" in capsys.readouterr().err
