"""Read CSV and TSV files, leaving every cell as text."""

import bz2
import csv
import gzip
import io
import lzma
import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import chardet
import clevercsv
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from synthwidget.errors import InputError
from synthwidget.tables.files.layout import HEAD_ROWS, find_header, tidy

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

# Left to choose among all code pages, the detector reads a lone "ç" in a large file as Maltese.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_HEAD_BYTES = 1 << 20
_DIALECT_CHARACTERS = 1 << 16


def read_delimited(file: Path) -> pd.DataFrame:
    """The table in a text file. Its start is looked at first, so that a refusal does not wait for the rest."""
    with OPENERS.get(file.suffix.lower(), open)(file, "rb") as stream:
        start = stream.read(_HEAD_BYTES)
        head = _decode(start, errors="ignore")
        separator = _separator(head)
        rows, _ = _first_rows(head, separator)
        find_header(rows[:-1] if len(start) == _HEAD_BYTES and len(rows) > 1 else rows)
        text = _decode(start + stream.read(), errors="strict")

    rows, ends = _first_rows(text[:_HEAD_BYTES], separator)
    number = find_header(rows[:-1] if len(text) > _HEAD_BYTES and len(rows) > 1 else rows)
    header = rows[number]
    if len(header) > 1 and all(name.startswith(" ") for name in header[1:] if name):
        # The spaces belong to the separator, and would hide the quote that opens a cell.
        pattern = f'("[^"]*")|(?<={re.escape(separator)}) +'
        text = re.sub(pattern, lambda found: found[1] or "", text)
        rows, ends = _first_rows(text[:_HEAD_BYTES], separator)
        header = rows[number]

    # A separator at the end of every row but the header, or only of the header, is not a column.
    widths = {len(row) for row in rows[number + 1 : number + 4] if any(row)}
    if widths == {len(header) + 1} and not any(row[-1] for row in rows[number + 1 : -1] if row):
        header = [*header, ""]
    elif widths == {len(header) - 1} and not header[-1]:
        header = header[:-1]

    body = _parse(text, ends[number], separator, len(header)).to_pandas(
        types_mapper=lambda _: pd.StringDtype("pyarrow")
    )
    body.columns = pd.RangeIndex(len(header))
    return tidy(body, rows[:number], header)


def _decode(data: bytes, errors: str) -> str:
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    try:
        return data.decode(found["encoding"] or "utf-8", errors)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"line {line:,} is not UTF-8, UTF-16 or Windows-1252 text. Save the table as UTF-8 CSV."
        ) from None


def _separator(head: str) -> str:
    lines = head.replace("\0", "").splitlines(keepends=True)
    count = min(HEAD_ROWS, max(5, _DIALECT_CHARACTERS * len(lines) // max(len(head), 1)))
    sample = "".join(lines[:count])[: 4 * _DIALECT_CHARACTERS]
    try:
        dialect = clevercsv.Detector().detect(sample, delimiters=[",", ";", "\t", "|"])
    except clevercsv.Error as error:
        raise InputError(f"it is not a table of separated values ({error}).") from None
    return (dialect and dialect.delimiter) or ","


def _first_rows(head: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the place in the text at which each ends."""
    stream = io.StringIO(head, newline="")
    rows, ends = [], []
    try:
        for row in islice(csv.reader(iter(stream.readline, ""), delimiter=separator), HEAD_ROWS):
            rows.append(row)
            ends.append(stream.tell())
    except csv.Error as error:
        if len(rows) < 2:
            raise InputError(f"it is not a table of separated values ({error}).") from None
    return rows, ends


def _parse(text: str, start: int, separator: str, width: int) -> pa.Table:
    names = [str(place) for place in range(width)]
    misfits = []

    def skip_if_blank(row: arrow_csv.InvalidRow) -> str:
        if row.text.strip(f" \t{separator}\x1a"):
            misfits.append(row)
            return "error"
        return "skip"

    quotes = text.count('"', start)
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(text[start:].encode() or b"\n"),
            arrow_csv.ReadOptions(column_names=names, block_size=1 << 24, use_threads=False),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values=quotes > 0, invalid_row_handler=skip_if_blank
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid:
        if not misfits:
            raise
        raise InputError(
            f"line {_line_of(misfits[0].text, text, start):,} has {misfits[0].actual_columns} cells under "
            f"{width} column names. Remove or complete it, and put quotes around cells that hold {separator!r}."
        ) from None
    if quotes:
        _refuse_swallowed_rows(table, text, start, separator)
    return table


def _refuse_swallowed_rows(table: pa.Table, text: str, start: int, separator: str) -> None:
    """A quote that is never closed makes the rows after it part of one cell, and still parses."""
    mark = re.escape(separator)
    whole_row = rf"[\r\n]([^\r\n{mark}]*{mark}){{{table.num_columns - 1}}}"
    for column in table.columns:
        broken = column.filter(pc.or_(pc.match_substring(column, "\n"), pc.match_substring(column, "\r")))
        for cell in broken.to_pylist():
            if (
                re.search(whole_row, cell)
                and (opening := cell.replace('"', '""'))
                and f'"{opening}"' not in text
            ):
                line = _line_of('"' + cell.splitlines()[0], text, start)
                raise InputError(
                    f'line {line:,} opens a quote (") that it does not close. Close or remove it.'
                )


def _line_of(part: str, text: str, start: int) -> int:
    found = re.compile(rf"{re.escape(part)}(?![^\r\n])").search(text, start)
    return len(re.findall(r"\r\n?|\n", text[: found.start() if found else start])) + 1
