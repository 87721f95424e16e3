"""synthwidget generate: fit the Synthesizer and write its rows."""

from argparse import Namespace
from collections.abc import Callable
from itertools import chain
from pathlib import Path

import pandas as pd

import synthwidget as sw
from synthwidget.cli.conditions import parse_conditions
from synthwidget.cli.terminal import progress, say
from synthwidget.errors import InputError
from synthwidget.output import check_destination, whole_file
from synthwidget.tables.files import OPENERS, read_file

_SHEET_ROWS = 1_048_575


def run(options: Namespace) -> int:
    check_destination(options.output, [options.original])
    write = _writer(Path(options.output), options.rows)
    with progress() as step:
        step("Reading")
        original = read_file(options.original)
        step("Fitting")
        model = sw.Synthesizer(seed=options.seed, kinds=dict(options.kind)).fit(original)
        step("Drawing rows")
        rows = model.sample(options.rows, where=parse_conditions(options.where, model.kinds))
        step("Writing")
        with whole_file(options.output) as temporary:
            write(rows, temporary)
    say("\n".join([*original.attrs["notes"], f"Wrote {len(rows):,} rows to {options.output}."]))
    return 0


def _writer(path: Path, rows: int) -> Callable[[pd.DataFrame, Path], None]:
    suffix = path.suffix.lower()
    packing = {".gz": {"method": "gzip", "mtime": 0}}.get(suffix, "infer")
    text = Path(path.stem).suffix.lower() if suffix in OPENERS else suffix
    if separator := {".csv": ",", ".tsv": "\t"}.get(text):
        return lambda table, file: table.to_csv(file, sep=separator, index=False, compression=packing)
    if suffix == ".parquet":
        return lambda table, file: table.to_parquet(file, index=False)
    if suffix != ".xlsx":
        raise InputError(
            f"Cannot tell which format {path} is. End it in .csv, .tsv, .csv.gz, .parquet or .xlsx."
        )
    if rows > _SHEET_ROWS:
        raise InputError(f"An xlsx sheet holds at most {_SHEET_ROWS:,} rows. Write a .csv or .parquet file.")
    return _write_workbook


def _write_workbook(table: pd.DataFrame, file: Path) -> None:
    from openpyxl.utils.exceptions import IllegalCharacterError

    # Spreadsheets have no time zones.
    zoned = table.select_dtypes("datetimetz")
    table = table.assign(**{name: zoned[name].dt.tz_convert(None) for name in zoned})
    try:
        with pd.ExcelWriter(file, engine="openpyxl") as writer:
            table.to_excel(writer, index=False)
            for cell in chain.from_iterable(writer.book.active.iter_rows()):
                if isinstance(cell.value, str):
                    cell.data_type = "s"  # so that a label such as "=1+1" is not run as a formula
    except IllegalCharacterError:
        raise InputError(
            "A label holds a control character, which xlsx forbids. Write a .csv file."
        ) from None
