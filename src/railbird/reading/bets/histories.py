"""Which files make up each history, and whose it is when they name no bettor."""

import filecmp
import os
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePath

import polars as pl

from railbird.reading.bets.names import name_keys
from railbird.reading.formats.sources import STANDARD_INPUT, File, Frame, Source, Sources, listed, parts_of

ANONYMOUS = "you"


@dataclass
class FileGroup:
    """A file, a table in memory, or all the files of a folder or pattern."""

    owner: str
    parts: list[File | Frame] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # What Polymarket answers for a wallet that has no current positions.
    has_empty_list: bool = False


def histories(sources: Sources, *, pooled: bool) -> list[FileGroup]:
    """A history for each source, with no file that is a copy of an earlier one."""
    found = []
    by_size: dict[int, list[File]] = {}
    for source in listed(sources):
        parts = parts_of(source)
        history = FileGroup(ANONYMOUS if pooled else _owner(source, parts[0]))
        for part in parts:
            if isinstance(part, File):
                if part.size < 8 and part.whole().strip() == b"[]":
                    history.has_empty_list = True
                    continue
                earlier = by_size.setdefault(part.size, [])
                if original := next((file for file in earlier if _is_copy(part, file, len(parts) > 1)), None):
                    history.notes.append(f"{part.name} is a copy of {original.name}, and was read only once.")
                    continue
                earlier.append(part)
            history.parts.append(part)
        found.append(history)
    keys = name_keys(pl.Series([each.owner for each in found])).to_list()
    for at, history in enumerate(found):
        if (
            not pooled
            and keys.count(keys[at]) > 1
            and history.parts
            and isinstance(first := history.parts[0], File)
        ):
            # Two files of one name are two people.
            apart = len(
                {each.parts[0].name for each in found if each.parts and isinstance(each.parts[0], File)}
            ) == len(found)
            history.owner = first.name if apart else f"{history.owner} ({at + 1})"
    return found


def _owner(source: Source, first: File | Frame) -> str:
    """The name of the file without its suffixes, or of the folder."""
    if not isinstance(first, File) or first.name == STANDARD_INPUT:
        return ANONYMOUS
    path = Path(source).absolute() if isinstance(source, str | os.PathLike) else PurePath(first.name)
    name = next((part for part in reversed(path.parts) if not set(part) & set("*?")), "")
    return re.sub(r"\.[a-zA-Z]+(\.gz)?$", "", name).strip() or ANONYMOUS


def _is_copy(file: File, other: File, in_folder: bool) -> bool:
    """Equal files in a folder are partitions of a data set, unless one is named as a copy."""
    if file.content == other.content:
        return True
    if isinstance(file.content, bytes) or isinstance(other.content, bytes):
        return False
    suspect = not in_folder or re.search(r"(?i)\(\d+\)|copy", file.content.name + other.content.name)
    return bool(suspect) and filecmp.cmp(file.content, other.content, shallow=False)
