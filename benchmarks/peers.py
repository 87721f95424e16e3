"""synthwidget beside mostlyai-qa and SDMetrics, on the same tables in one run.

    python -m benchmarks.peers [--environments FOLDER] [--shapes adult "1M x 15" "10k x 100"]

The first run installs each peer into an environment of its own. To spare mostlyai-qa's download of a CUDA
build of torch, pass the requirement of a CPU build with --torch.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from benchmarks import contestants
from benchmarks.real_tables import read
from benchmarks.shapes import SHAPES

RACES = (
    ("full report", "synthwidget_report", "mostlyai_report", "mostlyai-qa"),
    ("pair scores", "synthwidget_scores", "sdmetrics_scores", "sdmetrics"),
)


def environment(folder: Path, *requirements: str) -> Path:
    python, finished = folder / "bin" / "python", folder / "installed"
    if not finished.exists():
        venv.create(folder, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "pyarrow", *requirements], check=True)
        finished.touch()
    return python


def timed(python: Path, contestant: str, folder: Path, repeats: int, limit: float) -> tuple[float, float]:
    """Seconds and peak megabytes; infinite seconds if the limit ran out."""
    command = [str(python), contestants.__file__, contestant, str(folder), str(repeats)]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=limit)
    except subprocess.TimeoutExpired:
        return math.inf, math.nan
    if done.returncode:
        raise SystemExit(f"{contestant} failed:\n{done.stderr[-2000:]}")
    figures = json.loads(done.stdout.splitlines()[-1])
    return figures["seconds"], figures["megabytes"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--environments", type=Path, default=Path.home() / ".cache" / "synthwidget-peers")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=["adult", "1M x 15", "10k x 100"])
    parser.add_argument("--torch", default="torch")
    parser.add_argument("--limit", type=float, default=300, help="seconds after which a tool is stopped")
    options = parser.parse_args()
    pythons = {
        "mostlyai-qa": environment(options.environments / "mostlyai-qa", options.torch, "mostlyai-qa"),
        "sdmetrics": environment(options.environments / "sdmetrics", "sdmetrics"),
    }
    print(f"{'tables':12}{'job':13}{'synthwidget':>19}  {'peer':12}{'':19}{'ratio':>8}")
    for shape in options.shapes:
        tables = dict(zip(("original", "synthetic"), SHAPES[shape](), strict=True))
        tables |= {"holdout": read("adult/holdout")} if shape == "adult" else {}
        with tempfile.TemporaryDirectory() as scratch:
            for name, table in tables.items():
                table.to_parquet(Path(scratch) / f"{name}.parquet")
            for job, ours, theirs, peer in RACES:
                mine = timed(Path(sys.executable), ours, Path(scratch), 3, options.limit)
                other = timed(pythons[peer], theirs, Path(scratch), 3 if peer == "sdmetrics" else 1, options.limit)
                figures = ["{:8.2f} s {:5.0f} MB".format(*each) for each in (mine, other)]
                ratio = (
                    f"{other[0] / mine[0]:7.1f}x" if math.isfinite(other[0]) else f"  stopped at {options.limit:.0f} s"
                )
                print(f"{shape:12}{job:13}{figures[0]}  {peer:12}{figures[1]}{ratio}", flush=True)


if __name__ == "__main__":
    main()
