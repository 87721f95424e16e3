"""Keys that are really lists of things which many entities share, as players do teams and customers do products."""

from collections.abc import Hashable

import numpy as np

from synthwidget.personal.headers import topic_of
from synthwidget.synthesis.histories.panel import Panel, identifier_codes
from synthwidget.synthesis.rare import carried
from synthwidget.tables import Table
from synthwidget.tables.schema import MIN_CELL_COUNT

# The share of the rows whose value must be common. The rest may be a list's long tail.
_COMMON = 0.9


def shared_lists(table: Table) -> list[Hashable]:
    """The identifiers that are better drawn as labels, since they tell much about a history and point to no one.

    Such a key is not of people, entities move among its values, and each value has enough entities to be shared.
    """
    schema, sample = table.schema, table.histories
    panel, found = Panel(np.arange(len(sample.rows)), sample.lengths), []
    for name, codes in zip(schema.identifiers, identifier_codes(sample.rows), strict=True):
        present = ~np.isnan(codes)
        if name in schema.personal or topic_of(name) != "key" or not present.any() or panel.keeps(codes):
            continue
        labels = codes[present].astype(int)
        if np.mean(np.bincount(carried(labels, panel.entities[present]))[labels] >= MIN_CELL_COUNT) >= _COMMON:
            found.append(name)
    return found
