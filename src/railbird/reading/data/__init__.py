"""Headings, words and layouts, which are kept as TOML beside this file."""

import tomllib
from pathlib import Path
from typing import Any


def load(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


def listed(text: str) -> tuple[str, ...]:
    """The items of a list that is written with commas."""
    return tuple(filter(None, map(str.strip, text.split(","))))
