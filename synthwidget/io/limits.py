"""The sizes past which input is refused."""

from synthwidget.errors import InputError

# Half a million pairs of columns, each of which gets a table of counts.
MAX_COLUMNS = 1000
# Arrow needs each row of a text file to fit in a block. This is four times its default.
MAX_ROW_BYTES = 4 << 20
# Far more than any record has, and far enough inside Python's limit on recursion.
MAX_NESTING = 100
# Tables pack to between a third and a twentieth of their size, and fill far more than a fiftieth of a sheet's range.
# A file that grows more than this as it is read would take memory out of all proportion to what its user sees.
_MAX_GROWTH = 50
# Whatever the growth, so much fits in a small machine's memory. A cell of a sheet takes about 50 bytes.
_ANY_BYTES, _ANY_CELLS = 256 << 20, 5_000_000


def check_width(columns: int, subject: str = "it") -> None:
    """Refuse a table of too many columns. Pairs of columns, and so time and memory, grow with the square."""
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{subject} has {columns:,} columns and the limit is {MAX_COLUMNS:,}. "
            "Select the columns that matter, or take them in groups."
        )


def check_unpacked(unpacked: int, packed: int) -> None:
    """Refuse a file of `packed` bytes that is known to hold at least `unpacked`."""
    if unpacked > (limit := max(_ANY_BYTES, _MAX_GROWTH * packed)):
        raise InputError(
            f"it unpacks to more than {limit >> 20:,} MB, the limit for a file of its size. "
            "If it is meant to be so large, save it as plain CSV or as Parquet."
        )


def check_range(rows: int, columns: int, filled: int, subject: str) -> None:
    """Refuse a vast and nearly empty range of a sheet, since its empty cells take memory too."""
    if rows * columns > max(_ANY_CELLS, _MAX_GROWTH * filled):
        raise InputError(
            f"{subject}, a range of {rows * columns:,} cells of which only {filled:,} are filled. "
            "Delete the stray cells outside the table."
        )


def check_nesting(depth: int, subject: str) -> None:
    if depth > MAX_NESTING:
        raise InputError(f"{subject} is nested more than {MAX_NESTING} deep. Flatten it.")
