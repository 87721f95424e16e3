"""Look at an xlsx sheet's cells as a stream, to refuse one that would be costly to load."""

import re
from pathlib import Path
from posixpath import join, normpath
from xml.etree import ElementTree
from zipfile import ZipFile

from synthwidget.io.limits import MAX_COLUMNS, check_range, check_width

# The place of a cell with content. A sheet's stated dimension will not do: it counts cells that are only formatted.
_FILLED = re.compile(rb'c r="([A-Z]+)(\d+)"[^>/]*><(?!/)')
_CHUNK_BYTES = 1 << 20
# Saved index columns do not count towards the limit, and are told apart only once the sheet is loaded.
_INDEX_COLUMNS = 10


def check_sheet(file: Path, name: str) -> None:
    """Refuse a sheet that is far too wide, or whose range is stretched by stray cells."""
    letters: set[bytes] = set()
    rows = filled = 0
    with ZipFile(file) as archive:
        if (part := _part(archive, name)) not in archive.namelist():
            return  # An unusual layout is left to the reader.
        with archive.open(part) as stream:
            rest = b""
            while chunk := stream.read(_CHUNK_BYTES):
                whole, _, rest = (rest[-_CHUNK_BYTES:] + chunk).rpartition(b"row>")
                if cells := _FILLED.findall(whole):
                    letters.update(column for column, _ in cells)
                    rows, filled = max(rows, int(cells[-1][1])), filled + len(cells)
                if len(letters) > MAX_COLUMNS + _INDEX_COLUMNS:
                    check_width(len(letters))
    last = max(letters, key=_column_number, default=b"")
    check_range(rows, _column_number(last), filled, f"sheet {name!r} reaches column {last.decode()} and row {rows:,}")


def _part(archive: ZipFile, name: str) -> str:
    """Where in the archive a sheet is."""
    book, links = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
    if not {book, links} <= set(archive.namelist()):
        return ""
    targets = {link.get("Id"): link.get("Target", "") for link in ElementTree.fromstring(archive.read(links))}
    sheets = ElementTree.fromstring(archive.read(book)).iterfind("{*}sheets/{*}sheet")
    ids = (
        value for sheet in sheets if sheet.get("name") == name for key, value in sheet.items() if key.endswith("}id")
    )
    return normpath(join("xl", targets.get(next(ids, ""), ""))).lstrip("/")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
