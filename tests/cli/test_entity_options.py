import numpy as np
import pytest
from people import people

from synthwidget.cli import main

pytestmark = pytest.mark.usefixtures("few_trees")


@pytest.fixture
def report(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    row = np.arange(240)
    for seed, name in enumerate(["real", "first", "second"]):
        table = people(240, seed)[["hours", "sex"]].assign(patient=row // 4, visit=row % 4, ward=row % 30, blank=None)
        table.to_csv(f"{name}.csv", index=False)

    def report(options):
        status = main(["report", "real.csv", "first.csv", *options.split()])
        return status, " ".join("".join(capsys.readouterr()).split())

    return report


@pytest.mark.parametrize(
    ("options", "entity", "order"),
    [
        ("", "patient", "in the order of 'visit'"),
        ("--entity ward --order hours", "ward", "in the order of 'hours'"),
        ("--no-order", "patient", "in their order in the table"),
        ("second.csv --entity ward --no-order", "ward", "in their order in the table"),
    ],
)
def test_the_summary_says_what_was_taken(report, options, entity, order):
    status, said = report(options)
    assert status == 0 and f"'{entity}' is taken as the entity" in said and order in said


def test_no_entity(report):
    status, said = report("--no-entity")
    assert status == 0 and "taken as the entity" not in said


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--entity patiant", "--entity names 'patiant', which is not a column"),
        ("--entity order=", "--entity names 'order=', which"),
        ("--entity blank", "--entity names 'blank', which is empty"),
        ("--order sex", "pass --no-order"),
        ("--no-entity --order visit", "Name one with --entity"),
        ("--entity patient --no-entity", "not allowed with"),
    ],
)
def test_errors_name_the_options_as_they_are_typed(report, options, message):
    status, said = report(options)
    assert status == 2 and message in said
