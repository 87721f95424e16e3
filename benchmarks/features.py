"""Each feature through Python, the export and the command line, on many shapes; then start-up and ranking.

    python -m benchmarks.features [shapes] [start] [ranking]

benchmarks/interface.py times the widget.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

import synthwidget as sw
from benchmarks.real_tables import ADULT_GENERATORS, read
from benchmarks.shapes import SHAPES, iris

RESULTS = (
    "fidelity",
    "accuracy",
    "correlation",
    "differences",
    "similarity",
    "detection",
    "clusters",
    "utility",
    "likelihood",
)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def shape_times(original: pd.DataFrame, synthetic: pd.DataFrame, folder: Path) -> dict[str, float]:
    times = {"compare": seconds(lambda: sw.compare(original, synthetic))}
    report = sw.compare(original, synthetic)
    times |= {name: seconds(partial(getattr, report, name)) for name in RESULTS}
    times["export"] = seconds(lambda: report.to_html(folder / "report.html"))
    column = report.schema.columns[0]
    half = {column.name: [level.where for level in column.levels[::2]]}
    times["filter"] = seconds(lambda: report.filter(half).fidelity)
    times["full"] = seconds(lambda: sw.compare(original, synthetic).to_html(folder / "report.html"))
    files = [folder / "original.csv", folder / "synthetic.csv"]
    for table, path in zip((original, synthetic), files, strict=True):
        table.to_csv(path, index=False)
    command = [sys.executable, "-m", "synthwidget", "report", *map(str, files), "-o", str(folder / "report.html")]
    return times | {"cli": seconds(lambda: subprocess.run(command, check=True, capture_output=True))}


def fresh_process(setup: str, work: str, **variables: str) -> float:
    code = f"import time; {setup}; start = time.perf_counter(); {work}; print(time.perf_counter() - start)"
    return float(subprocess.check_output([sys.executable, "-c", code], env=os.environ | variables))


def main(parts: list[str], folder: Path) -> None:
    sw.compare(*iris()).to_html(folder / "report.html")
    if "shapes" in parts:
        times = {name: shape_times(*make(), folder) for name, make in SHAPES.items()}
        print(pd.DataFrame(times).T.round(2).to_string())
    if "start" in parts:
        print(f"import, beyond pandas: {fresh_process('import pandas', 'import synthwidget as sw; sw.compare'):.2f} s")
        setup = "from benchmarks.shapes import SHAPES; tables = SHAPES['adult']()"
        work = f"import synthwidget as sw; sw.compare(*tables).to_html({str(folder / 'report.html')!r})"
        for name in ("first ever, with compilation", "first in a later process"):
            took = fresh_process(setup, work, NUMBA_CACHE_DIR=str(folder / "numba"))
            print(f"Adult's full report, {name}: {took:.2f} s")
    if "ranking" in parts:
        original, tables = (
            read("adult/original"),
            {name: read(f"adult/synthetic_{name}") for name in ADULT_GENERATORS},
        )
        apart = seconds(
            lambda: [sw.compare(original, table).to_html(folder / "report.html") for table in tables.values()]
        )
        together = seconds(lambda: print(sw.rank(original, tables)))
        print(f"nine full reports: {apart:.1f} s; ranking them: {together:.1f} s ({together / apart:.0%})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1:] or ["shapes", "start", "ranking"], Path(scratch))
