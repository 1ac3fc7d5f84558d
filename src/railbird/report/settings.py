"""What a result was asked for with, so that a report can be checked and made again."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from railbird.api.result import AnyResult
from railbird.options.declaring import Option, Options
from railbird.options.values import Files, Switch
from railbird.reading.formats.sources import STANDARD_INPUT, Upload


def with_settings(result: AnyResult, group: type[Options], given: Mapping[str, Any]) -> AnyResult:
    """The result with its files, then the settings that were given, and then the defaults that stood."""
    declared = group.declared()
    chosen = [each for name, each in declared.items() if given.get(name) not in (None, [], {})]
    chosen.sort(key=lambda each: not isinstance(each.parser, Files))
    settings = [(each.title, _written(each, given[each.name])) for each in chosen]
    settings += [
        (each.title, each.usual + " (default)" * (each.usual != "default"))
        for each in declared.values()
        if each.usual and each not in chosen
    ]
    return replace(result, settings=tuple(settings))


def _written(option: Option[Any], value: Any) -> str:
    values = value if isinstance(value, list | tuple) else [value]
    if isinstance(option.parser, Files):
        return "; ".join(map(_file, values)) if option.flag != "PRICE" else " ".join(values)
    if isinstance(option.parser, Switch):
        return option.parser.words[bool(value)]
    return ", ".join(map(option.parser.write if isinstance(value, float) else str, values))


def _file(source: Upload | str) -> str:
    """A report is sent round, so it names no folder."""
    if isinstance(source, Upload):
        return ", ".join([source.name, *_corrections(source.corrections)])
    return STANDARD_INPUT if source == "-" else PurePath(source).name or source


def _corrections(given: Mapping[str, Any]) -> Iterator[str]:
    for name, value in {**given.get("column", {}), **given}.items():
        if name != "column":
            yield f"{name.replace('_', ' ')}: {value or 'no column'}"
