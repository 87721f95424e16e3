"""Read CSV and TSV files, leaving every cell as text."""

import bz2
import csv
import gzip
import io
import lzma
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
from bs4.dammit import UnicodeDammit

from synthwidget.errors import InputError
from synthwidget.io.header import HEAD_ROWS, extract_table, find_header
from synthwidget.io.limits import MAX_ROW_BYTES, check_unpacked

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

# Tried in turn where there is no byte-order mark. Latin-1 fits any bytes, so it ends the search, and means no match.
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
_TEXT = pd.StringDtype("pyarrow")
# Room for many rows of the widest table allowed, yet little enough that a refusal is prompt.
_HEAD_BYTES = 1 << 20
# Binary files, and UTF-16 taken for another encoding, have a zero byte among so many first ones.
_SIGNATURE = 64
_ROW_LIMIT = f"{MAX_ROW_BYTES >> 20} MB, the limit for a row"


@dataclass(frozen=True)
class _Content:
    """A file's text in UTF-8. Only its head is kept as Python text, unless a fault has to be located."""

    data: bytes

    @classmethod
    def of(cls, data: bytes) -> "_Content":
        found = UnicodeDammit(data, user_encodings=_ENCODINGS)
        text = found.unicode_markup or ""
        if "\0" in text[:_SIGNATURE]:
            raise InputError(
                "it has zero bytes, as a binary file or UTF-16 without a byte-order mark does. Save it as UTF-8 CSV."
            )
        if found.original_encoding == _ENCODINGS[-1]:
            raise InputError("it is not UTF-8, UTF-16 or Windows-1252 text. Save the table as UTF-8 CSV.")
        return cls(text.encode())

    @cached_property
    def head(self) -> str:
        """The first whole lines."""
        head = self.data[:_HEAD_BYTES].decode(errors="ignore")
        return head if len(self.data) < _HEAD_BYTES else head[: max(map(head.rfind, "\r\n")) + 1] or head

    @cached_property
    def text(self) -> str:
        return self.data.decode()

    def line_of(self, pattern: str, after: int) -> int:
        """The number of the first line past `after` in which a pattern is found."""
        lines = enumerate(io.StringIO(self.text, newline=None), 1)
        search = re.compile(pattern).search
        return next((number for number, line in lines if number > after and search(line)), after + 1)


def read_delimited(file: Path) -> pd.DataFrame:
    """The table in a text file. Its head is looked at before the rest is parsed, so that a refusal need not wait."""
    content = _Content.of(_unpacked(file))
    _refuse_long_lines(content.data)
    separator = _separator(content.head)
    rows, ends = _first_rows(content.head, separator)
    number = find_header(rows)

    names = [name for name in rows[number][1:] if name]
    if names and all(name.startswith(" ") for name in names):
        # The spaces belong to the separator, and would hide the quote that opens a cell.
        pattern = f'("[^"\r\n]*")|(?<={re.escape(separator)}) +'
        content = _Content(re.sub(pattern, r"\1", content.text).encode())
        rows, ends = _first_rows(content.head, separator)

    header = _matched_to_rows(rows[number], [row for row in rows[number + 1 :] if any(row)])
    if len(rows) == number + 1 and len(content.head.splitlines()) <= ends[number] and len(content.data) < _HEAD_BYTES:
        raise InputError("it is empty: it has column names but no rows.")
    body = _parse(content, ends[number], separator, len(header)).to_pandas(types_mapper=lambda _: _TEXT)
    return extract_table(body.set_axis(range(len(header)), axis="columns"), rows[:number], header)


def _unpacked(file: Path) -> bytes:
    if file.suffix.lower() not in OPENERS:
        return file.read_bytes()
    data, packed = io.BytesIO(), file.stat().st_size
    with OPENERS[file.suffix.lower()](file) as stream:
        while data.write(stream.read(MAX_ROW_BYTES)):
            check_unpacked(data.tell(), packed)
    return data.getvalue()


def _refuse_long_lines(data: bytes) -> None:
    start = 0
    while start + MAX_ROW_BYTES < len(data):
        end = max(data.rfind(mark, start, start + MAX_ROW_BYTES) for mark in b"\r\n")
        if end < 0:
            line = max(data.count(mark, 0, start) for mark in b"\r\n") + 1
            raise InputError(f"line {line:,} is longer than {_ROW_LIMIT}. Shorten its cells, or save it as Parquet.")
        start = end + 1


def _separator(head: str) -> str:
    """The mark that cuts most rows, the header among them, into the same number of cells.

    General sniffers look at the rows alone, and so split a column of "a;b;c" tags in a clean CSV file.
    """
    lines = list(islice(io.StringIO(head, newline=None), HEAD_ROWS))

    def evenness(mark: str) -> tuple[int, int]:
        rows, ends = _first_rows(head, mark)
        spans = zip(rows, pairwise([0, *ends]), strict=True)
        # A row counts once for each of its lines, or a mark inside quoted cells of many lines would outvote it.
        widths = [len(row) for row, (start, end) in spans if any(row) for line in lines[start:end] if line != "\n"]
        counts = Counter(width for width in widths if width > 1)
        # A mark that splits neither the first row nor most of the others is part of the values.
        if not counts or (widths[0] == 1 and 2 * counts.total() <= len(widths)):
            return 0, mark == ","
        return max((count, width) for width, count in counts.items())

    return max("\t;|,", key=evenness)


def _first_rows(head: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the number of the line on which each ends."""
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator)
    rows, ends = [], []
    # A very long cell only cuts this look at the head short.
    with suppress(csv.Error):
        for row in islice(reader, HEAD_ROWS):
            rows.append(row)
            ends.append(reader.line_num)
    return rows, ends


def _matched_to_rows(header: list[str], rows: list[list[str]]) -> list[str]:
    """The header, made as long as the rows where only one of the two ends in a separator."""
    widths = {len(row) for row in rows}
    if widths == {len(header) + 1} and not any(row[-1] for row in rows):
        return [*header, ""]
    return header[:-1] if widths == {len(header) - 1} and not header[-1] else header


def _parse(content: _Content, skipped: int, separator: str, width: int) -> pa.Table:
    names = [str(place) for place in range(width)]
    ragged = []

    def skip_if_blank(row: arrow_csv.InvalidRow) -> str:
        if row.text.strip(f" \t{separator}\x1a"):
            ragged.append(row)
            return "error"
        return "skip"

    quoted = b'"' in content.data
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(content.data),
            arrow_csv.ReadOptions(
                column_names=names,
                skip_rows=skipped,
                block_size=MAX_ROW_BYTES,
                use_threads=False,
            ),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=quoted, invalid_row_handler=skip_if_blank),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid as error:
        if "straddl" in str(error):
            raise InputError(
                f'a quote (") is not closed within {_ROW_LIMIT}. Close or remove it, or shorten its cell.'
            ) from None
        if not ragged:
            raise
        line = content.line_of(f"^{re.escape(ragged[0].text.splitlines()[0])}$", skipped)
        raise InputError(
            f"there are {width} column names, but line {line:,} has cells for {ragged[0].actual_columns}. "
            f"Complete or remove it, and put quotes around any cell that holds {separator!r}."
        ) from None
    if quoted:
        _refuse_swallowed_rows(table, content, skipped)
    return table


def _refuse_swallowed_rows(table: pa.Table, content: _Content, skipped: int) -> None:
    """A quote that is never closed makes the rows after it part of one cell, and may still parse."""
    for column in table.columns:
        place = 0
        for cell in column.filter(pc.match_substring_regex(column, r"[\r\n]")).to_pylist():
            place = content.text.find('"{}"'.format(cell.replace('"', '""')), place)
            if place < 0:
                line = content.line_of(f'"{re.escape(cell.splitlines()[0])}$', skipped)
                raise InputError(f'line {line:,} opens a quote (") that it does not close. Close or remove it.')
