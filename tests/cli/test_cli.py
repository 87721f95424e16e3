import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import synthwidget as sw
from synthwidget.cli import main
from synthwidget.io.files import read_file

pytestmark = pytest.mark.usefixtures("few_trees")


def people(seed, rows=300):
    random = np.random.default_rng(seed)
    age = random.integers(18, 80, rows)
    return pd.DataFrame(
        {
            "age": age,
            "pay": np.round(age * 50 + random.normal(0, 300, rows), 2),
            "height": np.round(random.normal(170, 9, rows), 2),
            "team": random.choice(["=1+1", "rosé"], rows),
            "joined": (pd.Timestamp("2020") + pd.to_timedelta(random.integers(0, 900, rows), "D")).astype(str),
        }
    )


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tables = {"real": people(0), "good": people(1), "copy": people(0), "bad": people(2).assign(age=30)}
    for name, table in tables.items():
        table.to_csv(f"{name}.csv", index=False)
    return tmp_path


@pytest.fixture
def run(capsys):
    def run(line, *more):
        status = main([*line.split(), *more])
        return status, *capsys.readouterr()

    return run


def in_a_process(line, before="", **options):
    code = f"import sys\n{before}\nfrom synthwidget.cli import main\nsys.exit(main())"
    return subprocess.run([sys.executable, "-c", code, *line.split()], capture_output=True, text=True, **options)


def test_report_prints_a_summary_and_writes_both_files(run):
    people(3).to_csv("holdout.csv", index=False)
    status, out, err = run(
        "report real.csv -o out.html good.csv --json out.json --holdout holdout.csv --target height --seed 4 "
        "--kind age=categorical --where pay>=2000 --where team=rosé"
    )
    expected = sw.compare(
        people(0), people(1), holdout=people(3), target="height", seed=4, kinds={"age": "categorical"}
    ).filter({"pay": (2000, None), "team": "rosé"})
    assert (status, out, err) == (0, f"{expected}\n", "")
    written = json.loads(Path("out.json").read_text())
    assert written == expected.to_dict() | {"about": written["about"]}
    assert written["about"]["options"] == expected.about.options | {"target": ["height"]}
    assert [(each["file"], each["sha256"]) for each in written["about"]["tables"]] == [
        (file, sw.content_hash(file)) for file in ("real.csv", "good.csv", "holdout.csv")
    ]
    assert Path("out.html").read_text(encoding="utf-8").lower().startswith("<!doctype html>")


@pytest.mark.parametrize(("table", "status"), [("good", 0), ("bad", 1), ("copy", 1), ("tiny", 1)])
def test_the_gate(run, table, status):
    people(1).head(1).to_csv("tiny.csv", index=False)
    found, out, err = run(f"report real.csv {table}.csv --require close --json -")
    assert found == status
    assert json.loads(out)["format"] == 1
    assert err.count("fails --require close") == err.count("\n") == status


def test_several_tables_are_ranked_by_name_and_each_must_pass(run):
    people(1).to_csv("good.v2.csv.gz", index=False)
    status, out, err = run("report real.csv copy.csv bad.csv good.v2.csv.gz --json - --require close")
    assert [line["name"] for line in json.loads(out)["table"]] == ["good.v2", "bad", "copy"]
    assert [line.split()[1] for line in err.splitlines()] == ["copy", "bad"]
    assert status == 1


def test_tables_with_one_stem_are_named_by_file(run):
    people(1).to_parquet("bad.parquet")
    assert set(json.loads(run("report real.csv bad.csv bad.parquet --json -")[1])["reports"]) == {
        "bad.csv",
        "bad.parquet",
    }


def test_folders_are_not_shared(run):
    Path("secret").mkdir()
    people(1).to_csv("secret/good.csv", index=False)
    out = run("report real.csv good.csv secret/good.csv --json -")[1]
    assert list(json.loads(out)["reports"]) == ["1: good.csv", "2: good.csv"] and "secret" not in out


def test_nothing_printed_singles_out_a_row(run):
    table = people(0).assign(mail=[f"person{n}@example.org" for n in range(300)])
    table.loc[0, ["team", "pay"]] = ["only-me", 987654.25]
    table.to_csv("real.csv", index=False)
    table.to_csv("copy.csv", index=False)
    printed = "".join(part for more in ("", "--json -") for part in run(f"report real.csv copy.csv {more}")[1:])
    assert not [secret for secret in ("only-me", "987654", "987,654", "@example") if secret in printed]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "required"),
        ("report real.csv", "SYNTHETIC"),
        ("report real.csv good.csv --require fine", "--require"),
        ("report real.csv god.csv -o out.html", "Did you mean 'good.csv'"),
        ("report real.csv good.csv --holdout=", "empty"),
        ("report real.csv good.csv good.csv", "twice"),
        ("report real.csv good.csv -o ./good.csv", "one of the inputs"),
        ("report real.csv good.csv --holdout bad.csv --json bad.csv", "one of the inputs"),
        ("report real.csv good.csv -o out.html --json out.html", "same file"),
        ("report real.csv good.csv -o out.html --json absent/out.json", "no folder"),
        ("report real.csv good.csv --kind age", "COLUMN=KIND"),
        ("report real.csv good.csv --kind agee=numeric", "Did you mean 'age'"),
        ("report real.csv good.csv --kind age=number", "Did you mean 'numeric'"),
        ("report real.csv good.csv --target hieght", "Did you mean 'height'"),
        ("report real.csv good.csv --seed -1", "whole number"),
        ("report real.csv good.csv --where team=rose", "Did you mean 'rosé'"),
        ("report real.csv good.csv --where age=18 -o out.html", "fewer than 20"),
        ("report real.csv good.csv --scheduler unused", "folder of Parquet"),
        ("generate real.csv -n 5 -o real.csv", "one of the inputs"),
        ("generate real.csv -n 5 -o out.html", "which format"),
        ("generate real.csv -n 2000000 -o out.xlsx", "at most 1,048,575"),
        ("generate real.csv -n 5 -o out.csv --where team=blue", "'team'"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(run, folder, line, message):
    Path("out.html").write_text("earlier")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    status, out, err = run(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_crash_is_not_taken_for_a_verdict(run, monkeypatch):
    monkeypatch.setattr(sw.Report, "compute", lambda *_, **__: 1 / 0)
    status, _, err = run("report real.csv good.csv --require close")
    assert status == 3
    assert "ZeroDivisionError" in err


def test_one_failing_metric_costs_only_itself(run, monkeypatch):
    monkeypatch.setattr("synthwidget.metrics.fidelity.clusters._fits", lambda *_: 1 / 0)
    status, out, err = run("report real.csv good.csv --json - -o out.html --require close")
    assert (status, err) == (0, "synthwidget: clusters failed with ZeroDivisionError: division by zero\n")
    assert json.loads(out)["clusters"]["homogeneity"] is None
    assert json.loads(out)["clusters"]["reason"]


def test_progress_shows_on_a_terminal(run, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    err = run("report real.csv good.csv")[2]
    assert "Reading real.csv" in err
    assert "similarity" in err
    assert "\n" not in err


def test_demo_launches(run, monkeypatch):
    monkeypatch.setattr("synthwidget.demo.launch", lambda: print("launched"))
    assert run("demo") == (0, "launched\n", "")


def test_help_loads_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "synthwidget", "report", "--help"],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0
    assert "--require" in done.stdout
    assert "numpy" not in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux resource limits")
def test_a_wide_file_is_refused_in_little_memory_before_any_model_loads():
    row = ",".join(["1"] * 5000) + "\n"
    Path("wide.csv").write_text(",".join(f"c{n}" for n in range(5000)) + "\n" + row * 300)
    before = (
        "import resource; resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))\n"
        "sys.modules['sklearn'] = sys.modules['numba'] = None"
    )
    done = in_a_process("report wide.csv good.csv", before)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "5,000 columns and the limit is 1,000" in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX resource limits")
@pytest.mark.parametrize(
    "line", ["report real.csv good.csv -o", "report real.csv good.csv --json", "generate real.csv -n 900 -o"]
)
def test_a_disk_that_takes_no_more_leaves_the_earlier_output(run, folder, line):
    import resource

    assert run(line, "out.csv")[0] == 0
    before = {path: path.read_bytes() for path in folder.iterdir()}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        status, _, err = run(line, "out.csv", "--seed=1")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (status, err) == (2, "synthwidget: Cannot write out.csv: File too large.\n")
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_while_writing_leaves_the_earlier_output(folder, monkeypatch, number):
    Path("out.html").write_text("earlier")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(number))
    with pytest.raises(SystemExit) as stopped:
        sys.exit(main(["report", "real.csv", "good.csv", "-o", "out.html"]))
    assert stopped.value.code == 128 + number
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def parquet_folder(name, table):
    Path(name).mkdir()
    for start in (0, 150):
        table.iloc[start : start + 150].to_parquet(f"{name}/part-{start}.parquet", index=False)
    Path(name, "_SUCCESS").touch()


def test_parquet_folders_go_to_the_given_scheduler(run):
    from distributed import LocalCluster

    parquet_folder("real", people(0))
    parquet_folder("copy", people(0))
    with LocalCluster(
        n_workers=1, processes=False, protocol="tcp://", host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        status, out, _ = run("report real copy --json - --scheduler", cluster.scheduler_address)
        assert cluster.scheduler.n_tasks > 0
    assert status == 0
    assert json.loads(out)["similarity"]["exact_copies"] == 300


def test_a_parquet_folder_without_dask_names_the_extra(run, monkeypatch):
    parquet_folder("real", people(0))
    monkeypatch.setitem(sys.modules, "dask", None)
    status, _, err = run("report real good.csv")
    assert status == 2
    assert "synthwidget[dask]" in err


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.csv.gz", "out.parquet", "out.xlsx"])
def test_generate_writes_the_format_of_the_extension(run, name):
    status, out, _ = run(f'generate real.csv -n 40 -o {name} --where age=30..40 --where team="=1+1"')
    readers = {".parquet": pd.read_parquet, ".xlsx": lambda path: pd.read_excel(path, engine="openpyxl")}
    table = readers.get(Path(name).suffix, lambda path: pd.read_csv(path, sep="\t" if "tsv" in name else ","))(name)
    assert status == 0 and out.startswith(f"Wrote 40 rows to {name}.\n") and "Membership: AUC" in out
    assert list(table.columns) == list(people(0).columns)
    assert table["age"].dtype.kind == "i"
    assert table["age"].between(30, 40).all()
    assert table["team"].tolist() == ["=1+1" if name.endswith(("xlsx", "parquet")) else "'=1+1"] * 40
    if name == "out.xlsx":
        assert openpyxl.load_workbook(name).active["D2"].data_type == "s"


def test_generate_draws_the_histories_of_the_entity_that_it_is_given(run):
    pd.DataFrame({"a": np.arange(12).repeat(3), "b": [3, 2, 1] * 12}).to_csv("real.csv", index=False)
    assert run("generate real.csv -n 14 -o out.csv --entity a --order b")[0] == 0
    assert pd.read_csv("out.csv").groupby("a", sort=False)["b"].agg(list).tolist() == [[1, 2, 3]] * 4 + [[1, 2]]


def test_generate_repeats_itself_for_a_seed(run):
    contents = []
    for seed in (1, 1, 2):
        run(f"generate real.csv -n 20 -o out.csv.gz --seed {seed}")
        contents.append(Path("out.csv.gz").read_bytes())
    assert contents[0] == contents[1] != contents[2]


@pytest.mark.parametrize("name", ["out.parquet", "out.xlsx"])
def test_generate_gives_spelled_columns_their_types_where_the_format_has_them(run, name):
    table = people(0).assign(
        joined=pd.to_datetime(people(0)["joined"]).dt.strftime("%d.%m.%Y"),
        remote=["TRUE", "FALSE", "FALSE"] * 100,
        zip=["01234", "90210"] * 150,
    )
    table.to_csv("real.csv", index=False, sep=";", decimal=",")
    assert run(f"generate real.csv -n 30 -o {name}")[0] == 0
    made = read_file(name)
    assert "".join(dtype.kind for dtype in made.dtypes) == "iffOMbO"
    assert made["height"].between(130, 210).all()
    assert made["joined"].between("2020", "2023").all()
    assert set(made["zip"]) == {"01234", "90210"}
