"""synthwidget generate: fit the Synthesizer and write its rows."""

import warnings
from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import is_string_dtype

import synthwidget as sw
from synthwidget.cli.conditions import parse_conditions
from synthwidget.cli.terminal import progress, say
from synthwidget.errors import DisclosureWarning
from synthwidget.io.files import read_file
from synthwidget.io.output import check_destination, whole_file
from synthwidget.io.writers import keeps_types, table_writer
from synthwidget.synthesis.transformer import prepare_original
from synthwidget.tables.cells import LARGEST_EXACT, as_dates
from synthwidget.tables.parser import Parser
from synthwidget.tables.where import parse_where


def run(options: Namespace) -> int:
    output = Path(options.output)
    check_destination(output, [options.original])
    write = table_writer(output, options.rows)
    # The notes give this warning too.
    with progress() as step, warnings.catch_warnings(action="ignore", category=DisclosureWarning):
        step(f"Reading {Path(options.original).name}")
        original, kinds = read_file(options.original), dict(options.kind)
        # Mistakes in the options come to light here, before the long fit.
        prepared = prepare_original(original, kinds, options.seed, options.entity, options.order)
        where = parse_conditions(options.where, prepared.schema.kinds)
        parse_where(where, prepared.schema)

        model = sw.Synthesizer(
            seed=options.seed,
            kinds=kinds,
            entity=options.entity,
            order=options.order,
            rules=options.rule,
            progress=step,
        ).fit(original)
        rows = model.sample(options.rows, where=where)
        if keeps_types(output):
            for name, parser in prepared.parsers["original"].items():
                if is_string_dtype(original[name].dtype):
                    rows[name] = _typed(rows[name], parser)
        step("Writing")
        with whole_file(output) as temporary:
            write(rows, temporary)
    risk = ["Measured disclosure, with 99% intervals:", *model.disclosure.lines()]
    say("\n".join([f"Wrote {len(rows):,} rows to {options.output}.", *model.notes, *risk]))
    return 0


def _typed(texts: pd.Series, parser: Parser) -> Any:
    """Text that stands for numbers, dates or truth values as those, for the files that keep types."""
    if parser.boolean:
        return texts.astype("string").str.lower().isin(["true", "1"]).astype("boolean").mask(texts.isna())
    if parser.format is None:
        return texts
    values = parser.format.parse(pd.Index(texts))
    if parser.format.kind == "datetime":
        return as_dates(values)
    if parser.format.kind == "duration":
        return pd.to_timedelta(values, unit="s")
    whole = (values % 1 == 0) & (abs(values) < LARGEST_EXACT)
    return values.astype("int64") if whole.all() else values
