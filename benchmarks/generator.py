"""How good, how original and how fast the Synthesizer's rows are, at default settings.

python -m benchmarks.generator [quality] [baselines] [effects] [small] [speed] [scaling] [--seeds 3] [--small-seeds 20]

If SYNTHWIDGET_FIRST_RELEASE names a checkout of version 0.1.0, `quality` also attacks with that version's model.
"""

import argparse
import multiprocessing
import os
import resource
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score

import synthwidget as sw
from benchmarks import refits
from benchmarks.real_tables import ADULT_GENERATORS, read
from benchmarks.regressions import REGRESSIONS

BASELINES = {"adult": ADULT_GENERATORS, "credit_default": ("mostlyai", "synthpop", "gretel")}
CONDITIONS = {
    "common range": {"age": (37, None)},
    "rare range": {"age": (90, None)},
    "common labels": {"marital-status": ["Married-civ-spouse", "Separated"]},
    "rare label": {"native-country": "Greece"},
    "two common ranges": {"age": (30, None), "hours-per-week": (40, None)},
    "two rare ranges": {"age": (68, None), "hours-per-week": (60, None)},
}


def original_of(name: str) -> pd.DataFrame:
    if name != "iris":
        return read(f"{name}/original")
    iris = load_iris(as_frame=True)
    return iris.data.assign(species=iris.target_names[iris.target])


def stacked(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    both = pd.concat([first, second], ignore_index=True)
    return both.astype({name: "category" for name in both if both[name].dtype.kind not in "if"})


def judge(name: str, rows: pd.DataFrame, seed: int) -> dict[str, float]:
    """Two detectors against the holdout, the report's attacks, a model of the last column, and the copy test."""
    original, holdout = read(f"{name}/original"), read(f"{name}/holdout")
    rows = rows[original.columns].sample(len(holdout), random_state=seed)
    both, model = stacked(holdout, rows), HistGradientBoostingClassifier(random_state=seed)
    folds = StratifiedKFold(3, shuffle=True, random_state=seed + 1000)
    is_synthetic = np.arange(len(both)) >= len(holdout)
    detected = cross_val_score(model, both, is_synthetic, cv=folds, scoring="roc_auc").mean()
    model.fit(both[is_synthetic].iloc[:, :-1], rows.iloc[:, -1])
    predicted = model.predict_proba(both[~is_synthetic].iloc[:, :-1])[:, -1]
    report = sw.compare(original, rows, holdout=holdout, seed=seed)
    return {
        "scikit-learn AUC": detected,
        "report AUC": sw.compare(holdout, rows, seed=seed).detection.auc,
        "membership AUC": report.disclosure.membership.auc,
        "disclosure found": report.disclosure.found,
        "target AUC": roc_auc_score(holdout.iloc[:, -1], predicted),
        "copying found": report.similarity.rows_copied,
        "too close": report.similarity.too_close,
        "exact copies": report.similarity.exact_copies,
        "nearer to original": report.similarity.closer_to_original,
    }


def show(title: str, lines: dict[str, list[dict[str, float]]]) -> None:
    means = {name: pd.DataFrame(runs).astype(float).mean() for name, runs in lines.items()}
    print(f"\n{title}\n{pd.DataFrame(means).T.round(3).to_string()}", flush=True)


def quality(options: argparse.Namespace) -> None:
    scorers = {"refit of our model": refits.own_model}
    if "SYNTHWIDGET_FIRST_RELEASE" in os.environ:
        scorers["refit of 0.1.0"] = refits.first_release
    for name in options.tables:
        original, runs = original_of(name), []
        for seed in range(options.seeds):
            rows = sw.Synthesizer(seed=seed).fit(original).sample(len(original))
            attacks = {title: refits.membership_auc(scorer, name, rows) for title, scorer in scorers.items()}
            runs.append(judge(name, rows, seed) | attacks)
            show(f"{name}, after {seed + 1} of {options.seeds} seeds", {"Synthesizer": runs})


def effects(options: argparse.Namespace) -> None:
    lines = {}
    for title, regression in REGRESSIONS.items():
        original = regression.original()
        drawn = (sw.Synthesizer(seed=seed).fit(original).sample(10_000) for seed in range(options.seeds))
        kept = np.mean([regression.kept(original, rows) for rows in drawn], axis=0)
        lines[title] = [{"clear effects": len(kept), "mean": kept.mean(), "least": kept.min(), "most": kept.max()}]
    show("The share of their size that clear effects keep", lines)


def scaling(options: argparse.Namespace) -> None:
    """Two columns of labels, and numbers that each follow the one before, starting from a label."""

    def seconds(rows: int, columns: int, labels: int) -> list[dict[str, float]]:
        random = np.random.default_rng(0)
        shop, item = random.integers(labels, size=(2, rows))
        table = pd.DataFrame((shop % 7 + random.normal(size=(columns - 2, rows)).cumsum(axis=0)).T.round(2))
        table = table.add_prefix("x").assign(shop=[f"s{n}" for n in shop], item=[f"i{n}" for n in item])
        return [{"CPU seconds": timed(lambda: sw.Synthesizer(progress=False).fit(table).sample(rows))[1]}]

    # This first run loads the compiled code.
    seconds(1000, 5, 30)
    sizes = (3000, 5, 30), (30_000, 5, 30), (3000, 50, 30), (30_000, 3, 300), (30_000, 3, 3000), (45_000, 3, 9000)
    show("Fitting and drawing", {"{:,} x {}, {:,} labels".format(*size): seconds(*size) for size in sizes})


def baselines(options: argparse.Namespace) -> None:
    for name in options.tables:
        generators = BASELINES[name]
        tables = {"real rows": original_of(name)} | {each: read(f"{name}/synthetic_{each}") for each in generators}
        seeds = range(options.seeds)
        show(name, {each: [judge(name, rows, seed) for seed in seeds] for each, rows in tables.items()})


def small(options: argparse.Namespace) -> None:
    print(f"\nSmall tables, in {options.small_seeds} seeds")
    for name in ("iris", "penguins", "student_placements"):
        original, tally, copies = original_of(name), Counter(), []
        for seed in range(options.small_seeds):
            report = sw.compare(original, sw.Synthesizer(seed=seed).fit(original).sample(len(original)))
            found = report.similarity
            tally.update([report.verdict.fidelity, f"copying {report.verdict.copying}"])
            tally["too close"] += found.too_close
            copies.append((found.exact_copies, found.expected_copies))
        synthetic, expected = np.mean(copies, axis=0)
        print(f"{name}: {dict(tally)}; {synthetic:.1f} exact copies, {expected:.1f} by chance", flush=True)


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and of all processors together."""
    wall, processor = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - processor


def fit_and_draw(name: str, seed: int) -> dict[str, float]:
    original, model = original_of(name), sw.Synthesizer(seed=seed, progress=False)
    wall, processor = timed(lambda: model.fit(original).sample(len(original)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return {"seconds": wall, "CPU seconds": processor, "peak MB": peak}


def speed(options: argparse.Namespace) -> None:
    original, seeds = original_of("adult"), range(options.seeds)
    names = ("iris", "adult", "credit_default", "ames")
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver"), max_tasks_per_child=1) as fresh:
        # This first run leaves the compiled code in its cache.
        fresh.submit(fit_and_draw, "adult", 0).result()
        lines = {name: list(fresh.map(fit_and_draw, [name] * len(seeds), seeds)) for name in names}
    show("Fitting and drawing as many rows, in a fresh process, imports aside", lines)

    models, whole, lines = (
        [sw.Synthesizer(seed=seed).fit(original) for seed in seeds],
        sw.compare(original, original),
        {},
    )
    for name, where in CONDITIONS.items():
        share, lines[name] = whole.filter(where).rows[0] / len(original), []
        for model in models:
            first, again = (timed(lambda model=model, where=where: model.sample(10_000, where=where)) for _ in range(2))
            lines[name].append(
                {"share of rows": share, "seconds": first[0], "CPU seconds": first[1], "seconds again": again[0]}
            )
    show("Drawing 10,000 Adult rows under a condition", lines)


def main() -> None:
    parts = {part.__name__: part for part in (quality, baselines, effects, small, speed, scaling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--tables", nargs="+", default=list(BASELINES), help="for quality and baselines")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--small-seeds", type=int, default=20)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"unknown part {unknown.pop()!r}")
    for name in options.parts or parts:
        parts[name](options)


if __name__ == "__main__":
    main()
