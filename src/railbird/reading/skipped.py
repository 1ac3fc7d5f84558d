"""The record of a row that was left out."""

from typing import TypedDict


class Skipped(TypedDict):
    file: str
    line: int
    reason: str
