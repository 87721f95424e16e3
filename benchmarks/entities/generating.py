"""How well the Synthesizer makes histories, with no option given.

python -m benchmarks.entities.generating [large] [panels] [--seeds 3] [--part test]
"""

import argparse
import time
import warnings
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

import synthwidget as sw
from benchmarks import real_tables
from benchmarks.entities.labels import labels
from benchmarks.sweep import tables
from synthwidget.errors import DisclosureWarning

# Each folder's key, its order, and the other generators' files.
LARGE = {
    "prize_sequences": ("group_id", None, ("winner", "finalist")),
    "baseball_linked/fielding": ("playerID", "yearID", ("tabularargn", "sdv")),
}
# The detector gains from more entities, so every table gives it the same number.
_DETECTED = 8000
# A panel is cut to so many entities, rows and columns, which keeps a trial to a few seconds.
_MOST_ENTITIES, _MOST_ROWS, _MOST_COLUMNS = 200, 4000, 25


def summaries(table: pd.DataFrame, key: str, order: str | None, levels: dict[str, pd.Index]) -> pd.DataFrame:
    """One row an entity, worked out with pandas alone. `levels` has the labels of the columns that are not numbers."""
    table = table if order is None else table.sort_values(order, kind="stable")
    keys, found = pd.factorize(table[key])[0], {}
    for name, column in table.drop(columns=key).items():
        values = pd.Series(levels[name].get_indexer(column)) if name in levels else column.reset_index(drop=True)
        each = values.groupby(keys)
        steps, own = each.diff(), {"first": each.first(), "last": each.last()}
        if name in levels:
            own |= {"distinct": each.nunique(), "changes": (steps.abs() > 0).groupby(keys).sum()}
        else:
            own |= {"mean": each.mean(), "spread": each.std(), "missing": values.isna().groupby(keys).mean()}
            own |= {"step": steps.abs().groupby(keys).mean(), "lowest step": steps.groupby(keys).min()}
            own |= {"unchanged": (steps == 0).groupby(keys).mean()}
        found |= {f"{name} ({words})": summary for words, summary in own.items()}
    return pd.DataFrame(found).assign(length=np.bincount(keys)).round(6)


def detector_auc(holdout: pd.DataFrame, synthetic: pd.DataFrame, key: str, order: str | None) -> float:
    """How well scikit-learn's boosted trees tell the two tables' histories apart, in three folds."""
    levels = {name: each.value_counts().index for name, each in holdout.items() if not is_numeric_dtype(each)}
    both = [summaries(table, key, order, levels) for table in (holdout, synthetic)]
    size = min(_DETECTED, *map(len, both))
    # Not the folds' own seed, whose shuffle would undo this one and put the earliest entities in one fold.
    random = np.random.default_rng(1)
    inputs, made = np.vstack([each.sample(size, random_state=random) for each in both]), np.repeat([0, 1], size)
    model, folds = HistGradientBoostingClassifier(random_state=0), StratifiedKFold(3, shuffle=True, random_state=0)
    return float(roc_auc_score(made, cross_val_predict(model, inputs, made, cv=folds, method="predict_proba")[:, 1]))


def large(folder: str, seed: int) -> dict[str, Any]:
    key, order, _ = LARGE[folder]
    original, holdout = real_tables.read(f"{folder}/original"), real_tables.read(f"{folder}/holdout")
    wall, processor = time.perf_counter(), time.process_time()
    model = sw.Synthesizer(seed=seed, progress=False).fit(original)
    synthetic = model.sample(entities=original[key].nunique())
    times = {"seconds": time.perf_counter() - wall, "CPU seconds": time.process_time() - processor}
    risk = sw.compare(original, synthetic, holdout=holdout, seed=seed).disclosure
    return {
        "detector": detector_auc(holdout, synthetic, key, order),
        "membership": risk.membership.auc,
        "disclosure found": risk.found,
        "own measure": model.disclosure.membership.auc,
        **times,
    }


def panel(name: str, key: str, seed: int) -> dict[str, Any]:
    table = tables.read(name)
    sizes = table[key].value_counts().sort_index().sample(frac=1, random_state=0)[:_MOST_ENTITIES]
    sizes = sizes[: max(20, int((sizes.cumsum() <= _MOST_ROWS).sum()))]
    table = table.loc[table[key].isin(sizes.index), list(dict.fromkeys([key, *table.columns[:_MOST_COLUMNS]]))]
    start = time.process_time()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", DisclosureWarning)
        model = sw.Synthesizer(entity=key, seed=seed, progress=False).fit(table)
    synthetic, seconds = model.sample(entities=len(sizes)), time.process_time() - start
    report = sw.compare(table, synthetic, entity=key, order=model.order or False, seed=seed)
    return {
        "table": name,
        "entities": len(sizes),
        "fidelity": report.verdict.fidelity,
        "copying": report.verdict.copying,
        "warned": bool(caught),
        "CPU seconds": round(seconds, 1),
        "first finding": str(report.findings[0])[:150] if report.findings else "",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["large", "panels"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--part", choices=["development", "test"], default="test")
    options = parser.parse_args()
    for folder, (key, order, others) in LARGE.items() if "large" in options.parts else ():
        holdout = real_tables.read(f"{folder}/holdout")
        for name in ("original", *(f"synthetic_{each}" for each in others)):
            print(f"{folder}/{name}: {detector_auc(holdout, real_tables.read(f'{folder}/{name}'), key, order):.3f}")
        lines = pd.DataFrame([large(folder, seed) for seed in range(options.seeds)])
        print(pd.concat([lines, lines.mean().to_frame("mean").T]).round(3).to_string(), flush=True)
    if "panels" in options.parts:
        found = []
        for label in (label for label in labels() if label.key and label.part == options.part):
            found.append(panel(label.table, str(label.key), 0))
            print(*found[-1].values(), sep=" | ", flush=True)
        for name in ("fidelity", "copying", "warned"):
            print(name, dict(Counter(line[name] for line in found)))


if __name__ == "__main__":
    main()
