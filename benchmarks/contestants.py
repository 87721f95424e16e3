"""Time one tool on tables in a folder, and print seconds and peak memory as JSON.

Each runs in a process and an environment of its own, so this file imports nothing from the project at the
top. Imports, reading the tables and a warm-up on a few rows are not timed, for any tool.
"""

import json
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd

Tables = dict[str, pd.DataFrame]


def synthwidget_report(tables: Tables, folder: Path) -> None:
    import synthwidget as sw

    sw.compare(**tables).to_html(folder / "synthwidget.html")


def synthwidget_scores(tables: Tables, _: Path) -> None:
    import synthwidget as sw

    report = sw.compare(tables["original"], tables["synthetic"])
    assert not (report.fidelity.reason or report.accuracy.reason or report.correlation.reason)


def mostlyai_report(tables: Tables, folder: Path) -> None:
    from mostlyai import qa

    qa.report(
        syn_tgt_data=tables["synthetic"],
        trn_tgt_data=tables["original"],
        hol_tgt_data=tables.get("holdout"),
        report_path=folder / "mostlyai.html",
        update_progress=lambda *_, **__: None,
    )


def sdmetrics_scores(tables: Tables, _: Path) -> None:
    from sdmetrics.reports.single_table import QualityReport

    original = tables["original"]
    kinds = {
        name: {"sdtype": "numerical" if cells.dtype.kind in "if" else "categorical"} for name, cells in original.items()
    }
    QualityReport().generate(original, tables["synthetic"], {"columns": kinds}, verbose=False)


CONTESTANTS: dict[str, Callable[[Tables, Path], None]] = {
    each.__name__: each for each in (synthwidget_report, synthwidget_scores, mostlyai_report, sdmetrics_scores)
}


def peak_megabytes() -> float:
    status = Path("/proc/self/status")
    if status.exists():  # Linux's getrusage would include the parent's peak
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def main(name: str, folder: Path, repeats: int) -> None:
    tables = {path.stem: pd.read_parquet(path) for path in sorted(folder.glob("*.parquet"))}
    CONTESTANTS[name]({key: table.iloc[:300, :15] for key, table in tables.items()}, folder)
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        CONTESTANTS[name](tables, folder)
        seconds.append(time.perf_counter() - start)
    print(json.dumps({"seconds": sorted(seconds)[repeats // 2], "megabytes": peak_megabytes()}))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
