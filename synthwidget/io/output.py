"""Write a file whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

from synthwidget.errors import InputError

StrPath = str | os.PathLike[str]


def check_destination(path: StrPath, inputs: Iterable[StrPath] = ()) -> Path:
    """The file that writing to `path` would replace, once it is known to be a safe place to write."""
    # Resolving follows a symbolic link, so the link survives and its target gets the content.
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is a folder or a device. Name a file.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {target.parent}. Create it first.")
    for given in inputs:
        source = Path(given).expanduser().resolve()
        if source.exists() and target.exists() and target.samefile(source):
            raise InputError(f"Cannot write {path}: it is one of the inputs. Choose another name.")
        if source in target.parents:
            raise InputError(f"Cannot write {path}: it is inside the input {given}. Choose another folder.")
    return target


@contextmanager
def whole_file(path: StrPath, inputs: Iterable[StrPath] = ()) -> Iterator[Path]:
    """Give a temporary path to write to, which becomes `path` only if the block ends without an error.

    Parameters
    ----------
    path
        The file to create or replace. The temporary file is a hidden one beside it, with the same extension.
    inputs
        Files and folders that must not be written over.

    Raises
    ------
    InputError
        If `path` is an input, or cannot be written. An earlier file at `path` is left as it was.
    """
    target = check_destination(path, inputs)
    # Not in a temporary folder: on Windows the file would keep that folder's owner-only access when moved out.
    temporary = target.with_name(f".partial-{token_hex(8)}{Path(path).suffix}")
    try:
        # It is never readable by more people than the file that it replaces.
        temporary.touch(target.stat().st_mode & 0o777 | 0o600 if target.exists() else 0o666, exist_ok=False)
        try:
            yield temporary
            # Some file systems report a full disk only when the data is flushed.
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
