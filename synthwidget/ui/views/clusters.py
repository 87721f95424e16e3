"""The Clusters tab. Its map is a density in what is shared, and points on request."""

from typing import TypedDict

import numpy as np
import pandas as pd

from synthwidget.evaluation import Comparison
from synthwidget.metrics.fidelity.clusters import METRIC, Clusters
from synthwidget.stats.cells import excess_shares
from synthwidget.tables import design_of
from synthwidget.ui.views.plain import TABLES, Both, Reason, both, numbers
from synthwidget.ui.views.scores import Headline, headline
from synthwidget.ui.views.tab import Tab

# Cells along a side of the map: enough to show a cluster's shape, and too few to give away a row's place.
_SIDE = 24
# The quantiles at the map's edges, so that a few far rows do not squeeze the rest into a corner.
_EDGES = (0.002, 0.998)


class Cluster(TypedDict):
    """`beyond` is whether its two shares differ by more than chance."""

    beyond: bool
    words: str
    shares: Both[float]
    ratio: str
    centre: tuple[float, float] | None


class MapDensity(TypedDict):
    """Each occupied cell is its x, its y, its number of rows, and their commonest cluster."""

    side: int
    cells: Both[list[tuple[int, int, int, int]]]
    rows: Both[int]


class ClustersView(Headline):
    """`elbow` gives each k with the share of the spread that it leaves."""

    elbow: list[tuple[int, float]]
    clusters: list[Cluster]
    density: MapDensity


# Each point is its x, its y and its cluster.
ClusterPoints = Both[list[tuple[float, float, int]]]


def clusters(comparison: Comparison) -> ClustersView | Reason:
    result = comparison.result(Clusters)
    if result.reason:
        return Reason(reason=result.reason)
    points = _placed(result.points)
    real, made = (result.table[f"{table}_share"].to_numpy() for table in TABLES)
    excess = excess_shares(real, made, design_of(comparison.original, comparison.synthetic), differs=False)
    centres = points.groupby("cluster")[["x", "y"]].median()
    return {
        **headline(comparison, METRIC),
        "elbow": numbers(np.column_stack([result.inertia.index, result.inertia / (result.inertia.iloc[0] or 1)])),
        "clusters": [
            {
                "words": line.description,
                "shares": both(float(real[index]), float(made[index])),
                "beyond": bool(excess[index]),
                "ratio": _ratio(line.ratio),
                "centre": tuple(numbers(centres.loc[index], 2)) if index in centres.index else None,
            }
            for index, line in enumerate(result.table.itertuples())
        ],
        "density": _density(points),
    }


def cluster_points(comparison: Comparison) -> ClusterPoints | Reason:
    result = comparison.result(Clusters)
    if result.reason:
        return Reason(reason=result.reason)
    points = _placed(result.points)
    return both(*(numbers(points.loc[points["table"] == table, ["x", "y", "cluster"]]) for table in TABLES))


def _ratio(ratio: float) -> str:
    if ratio in (0, np.inf):
        return "original only" if ratio else "synthetic only"
    return f"{ratio:.2f} : 1" if ratio >= 1 else f"1 : {1 / ratio:.2f}"


def _placed(points: pd.DataFrame) -> pd.DataFrame:
    """The map scaled to the unit square, with far outliers on its edge, and clusters numbered from 0."""
    places = points[["x", "y"]].to_numpy()
    low, high = np.quantile(places, _EDGES, axis=0)
    x, y = ((places - (low + high) / 2) / np.maximum(high - low, 1e-9) + 0.5).clip(0, 1).T
    return points.assign(x=x, y=y, cluster=points["cluster"] - 1)


def _density(points: pd.DataFrame) -> MapDensity:
    counts = np.zeros((len(TABLES), _SIDE, _SIDE, points["cluster"].max() + 1), dtype=int)
    x, y = (points[["x", "y"]].to_numpy().T * _SIDE).astype(int).clip(max=_SIDE - 1)
    np.add.at(counts, ((points["table"] == "synthetic").to_numpy(dtype=int), x, y, points["cluster"].to_numpy()), 1)
    cells = [
        np.column_stack([*held, grid.sum(axis=2)[held], grid.argmax(axis=2)[held]]).tolist()
        for grid in counts
        for held in [np.nonzero(grid.sum(axis=2))]
    ]
    return {"side": _SIDE, "cells": both(*cells), "rows": both(*counts.sum(axis=(1, 2, 3)).tolist())}


TAB = Tab(working="Finding clusters", aggregates={"clusters": clusters}, records={"cluster_points": cluster_points})
