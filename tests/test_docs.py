"""Every notebook, and every example in the README and docs, runs. Commands that install things are marked as text."""

import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from people import people

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if examples(page, language)], ids=lambda page: page.name
    )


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
def test_python_examples_run(page):
    Path("example.py").write_text("\n".join(examples(page, "python")), encoding="utf-8")
    done = subprocess.run([sys.executable, "example.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pages_with("sh")
@pytest.mark.usefixtures("workplace")
def test_shell_examples_run(page):
    done = subprocess.run(["sh", "-ec", "\n".join(examples(page, "sh"))], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.name)
@pytest.mark.usefixtures("workplace")
def test_notebooks_run(path):
    notebook = NotebookClient(nbformat.read(path, as_version=4), timeout=300).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert outputs and not [output for output in outputs if output.output_type == "error"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
