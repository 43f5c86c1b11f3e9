"""VOTable files, which astropy reads for the library."""

import gzip
import os
import pathlib
import zlib
from typing import Any
from xml.parsers.expat import ExpatError

from kilochain._errors import InputError
from kilochain._keywords import Path


def is_votable(path: Path) -> bool:
    """A pipe is left alone, since it can be read only once. So is a file that cannot be read."""
    if not pathlib.Path(path).is_file():
        return False
    try:
        with pathlib.Path(path).open("rb") as file:
            is_compressed = file.peek(2).startswith(b"\x1f\x8b")
            top = gzip.GzipFile(fileobj=file).read(4000) if is_compressed else file.read(4000)
    except (OSError, EOFError, zlib.error):
        return False
    return top.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") and b"<VOTABLE" in top


def read_votable(path: Path, choice: int | None) -> Any:
    """Returns an astropy table: the file's only one, or that of `choice`, counted from 1."""
    name = os.fsdecode(path)
    try:
        from astropy.io import votable
    except ImportError as error:
        raise InputError(f"{name}: this is a VOTable; install astropy to read it") from error
    try:
        tables = list(votable.parse(pathlib.Path(path).resolve(), verify="ignore").iter_tables())
    except (ValueError, ExpatError, EOFError) as error:
        raise InputError(f"{name}: the VOTable is cut short or damaged ({error})") from error
    if not tables:
        raise InputError(f"{name}: this VOTable holds no table")
    if choice is None and len(tables) == 1:
        choice = 1
    if choice is None or choice not in range(1, len(tables) + 1):
        listed = ", ".join(f"{i} ('{table.name}')" for i, table in enumerate(tables, 1))
        raise InputError(f"{name}: choose a table with table= {listed}")
    table = tables[choice - 1].to_table(use_names_over_ids=True)
    for column in table.colnames:
        # As in a FITS file, a 32-bit 0.1 is 0.1.
        if table[column].dtype.kind == "f" and table[column].dtype.itemsize == 4:
            table[column] = table[column].astype(str).astype(float)
    return table
