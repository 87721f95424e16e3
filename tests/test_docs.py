"""Every notebook, and every example in the README and docs, runs. Commands that install things are marked as text."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from people import people

from synthwidget import demo
from synthwidget.cli import main

pytestmark = pytest.mark.usefixtures("few_trees")

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The README's examples run as a user runs them. The others get smaller demo tables.
DEMO_SIZES = {"tables": 800, "holdout": 800, "visits": 150}


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if examples(page, language)], ids=lambda page: page.name
    )


def succeeds(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def words(line):
    """A command's arguments, as a real shell passes them."""
    script = f"""synthwidget() {{ printf '%s\\n' "$@"; }}; {line}"""
    return subprocess.check_output(["sh", "-c", script], text=True).splitlines()


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    """A folder with the files that the examples name."""
    for seed, name in enumerate(["real", "holdout", "synthetic", "ctgan", "synthpop"]):
        table = people(400, seed).replace({"sex": {"F": "Female", "M": "Male"}})
        table.to_csv(tmp_path / f"{name}.csv", index=False)
        (tmp_path / name).mkdir()
        table.to_parquet(tmp_path / name / "part.parquet")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pages_with("python")
@pytest.mark.usefixtures("workplace")
def test_python_examples_run(page, monkeypatch):
    Path("example.py").write_text("\n".join(examples(page, "python")), encoding="utf-8")
    # A new process takes seconds to import everything, so only the first page that a user reads gets one.
    if page.name == "README.md":
        succeeds(sys.executable, "example.py")
    else:
        for name, size in DEMO_SIZES.items():
            monkeypatch.setattr(getattr(demo, name), "__defaults__", (size,))
        runpy.run_path("example.py", run_name="__main__")


@pages_with("sh")
@pytest.mark.usefixtures("workplace")
def test_shell_examples_run(page):
    for line in "".join(examples(page, "sh")).splitlines():
        if line.startswith("synthwidget ") and page.name != "README.md":
            assert main(words(line)) == 0, line
        else:
            succeeds("sh", "-c", line)


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.name)
@pytest.mark.usefixtures("workplace")
def test_notebooks_run(path):
    notebook = nbformat.read(path, as_version=4)
    smaller = [f"demo.{name}.__defaults__ = ({size},)" for name, size in DEMO_SIZES.items()]
    setup = "\n".join(["from synthwidget import demo", *smaller, "del demo"])
    notebook.cells.insert(0, nbformat.v4.new_code_cell(setup))
    NotebookClient(notebook, timeout=300).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert outputs and not [output for output in outputs if output.output_type == "error"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
