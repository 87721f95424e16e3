"""A simulated table of customers, a synthetic twin with planted faults, and JupyterLab opened on both."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from synthwidget.errors import InputError

_INTRODUCTION = """\
# synthwidget demo

The synthetic customers have four planted faults: students leave far too often, `satisfaction` no longer \
follows `support_calls`, nobody pays by cheque, and 3% of the rows are copies of real ones. \
Click a finding to see its evidence."""

_CELL = """\
import synthwidget as sw
from synthwidget import demo

original, synthetic = demo.tables()
widget = sw.SynthWidget(original, synthetic)
widget"""


def tables(rows: int = 4000, *, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Simulated customers of a telephone company, and a synthetic twin with four faults.

    In the twin, students leave far too often, satisfaction no longer follows support calls, nobody pays
    by cheque, and 3% of the rows are copies of original rows.

    Parameters
    ----------
    rows
        The number of rows in each table.
    seed
        The same seed gives the same tables.

    Returns
    -------
    original, synthetic : DataFrame
    """
    random = np.random.default_rng(seed)
    original, synthetic = _customers(rows, random), _customers(rows, random)
    students = synthetic["job"] == "Student"
    synthetic.loc[students, "left"] = random.random(students.sum()) < 0.7
    synthetic["satisfaction"] = random.permutation(synthetic["satisfaction"])
    synthetic["payment"] = synthetic["payment"].replace("Cheque", "Transfer")
    copied = original[original["payment"] != "Cheque"].sample(round(0.03 * rows), random_state=random)
    synthetic = pd.concat([synthetic.iloc[len(copied) :], copied]).sample(frac=1, random_state=random)
    synthetic["customer_id"] = [f"S{number:06}" for number in range(rows)]
    return original, synthetic.reset_index(drop=True)


def _customers(rows: int, random: np.random.Generator) -> pd.DataFrame:
    def choose(shares: dict[str, float]) -> np.ndarray:
        return random.choice(list(shares), rows, p=list(shares.values()))

    age = (18 + 68 * random.beta(1.9, 2.8, rows)).round()
    job = choose({"Office": 0.42, "Trade": 0.26, "Care": 0.2, "Self-employed": 0.12})
    job = np.where(age + random.normal(0, 2, rows) > 65, "Retired", job)
    job = np.where(age + random.normal(0, 3, rows) < 25, "Student", job)
    pay = np.select([job == "Student", job == "Retired", job == "Office"], [0.45, 0.7, 1.2], 1.0)
    income = 38_000 * pay * np.exp(0.008 * (age - 40) + random.normal(0, 0.3, rows))
    tier = np.digitize(np.log(income / 38_000) + random.normal(0, 0.45, rows), [-0.15, 0.45])
    calls = random.poisson(random.gamma(2, 0.8, rows)).clip(max=8)
    satisfaction = (8.4 - 0.8 * calls + random.normal(0, 1.1, rows)).round().clip(1, 10)
    return pd.DataFrame(
        {
            "customer_id": [f"C{number:06}" for number in range(rows)],
            "age": age.astype(int),
            "job": job,
            "region": choose({"North": 0.3, "South": 0.27, "East": 0.22, "West": 0.15, "Islands": 0.06}),
            "income": np.where(random.random(rows) < 0.06, np.nan, income.round(-1)),
            "plan": np.array(["Basic", "Plus", "Premium"])[tier],
            "monthly_bill": ((22 + 17 * tier) * random.lognormal(0, 0.16, rows)).round(2),
            "payment": choose({"Card": 0.5, "Direct debit": 0.3, "Transfer": 0.16, "Cheque": 0.04}),
            "joined": pd.Timestamp("2016-01-01") + pd.to_timedelta((3200 * random.beta(2.2, 1.5, rows)).round(), "D"),
            "support_calls": calls,
            "satisfaction": satisfaction.astype(int),
            "left": random.random(rows) < 0.08 + 0.03 * calls + 0.05 * (tier == 0),
        }
    )


def launch() -> None:
    """Open JupyterLab, for this computer only, on a notebook in which the demo widget is already running."""
    try:
        from jupyterlab.labapp import LabApp
    except ImportError as error:
        raise InputError("The demo needs JupyterLab. Install it with: pip install jupyterlab") from error

    # The folder outlives the server, so that whatever is added to the notebook is not lost.
    notebook = Path(tempfile.mkdtemp(prefix="synthwidget-demo-")) / "demo.ipynb"
    notebook.touch()
    options = ["--ip=127.0.0.1", "--allow-root", "-y", "--LabApp.news_url=None", "--log-level=WARN"]
    server = LabApp.initialize_server(argv=[str(notebook), *options])
    print(f"Starting the demo in {notebook.parent} ...", flush=True)
    server.io_loop.run_sync(lambda: _run_in_session(server, notebook))
    # nbclient has taken away the handlers by which the server shuts its kernel down.
    server.init_signal()
    address = f"{server.connection_url}lab/tree/{notebook.name}?token={server.identity_provider.token}"
    print(f"If no browser opens, go to {address}\nCtrl-C stops the demo.", flush=True)
    server.start()


async def _run_in_session(server: Any, path: Path) -> None:
    """Run the notebook on the kernel that the browser will join, which saves the user from running it."""
    import nbformat
    from nbclient import NotebookClient
    from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

    session = await server.session_manager.create_session(path=path.name, name=path.name, type="notebook")
    kernel = server.kernel_manager.get_kernel(session["kernel"]["id"])
    notebook = new_notebook(cells=[new_markdown_cell(_INTRODUCTION), new_code_cell(_CELL)])
    notebook.metadata.kernelspec = {
        "name": kernel.kernel_name,
        "display_name": kernel.kernel_spec.display_name,
    }
    client = NotebookClient(notebook, km=kernel, store_widget_state=False)
    await client.async_execute()
    assert client.kc, "the client keeps its channels to a kernel that it does not own"
    client.kc.stop_channels()
    # JupyterLab shows widgets only in notebooks that it trusts.
    server.contents_manager.notary.sign(notebook)
    nbformat.write(notebook, path)
