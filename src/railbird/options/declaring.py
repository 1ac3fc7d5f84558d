"""How an option is declared. The functions' signatures, the command line and the page follow from it."""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache, wraps
from typing import Any, Generic, ParamSpec, Self, TypeVar, cast

from railbird.errors import InputError
from railbird.options.values import Parser

T = TypeVar("T")
P = ParamSpec("P")
Declared = TypeVar("Declared", bound="Options")


@dataclass(eq=False)
class Option(Generic[T]):
    """A field of `Options`. It takes its value or that value as text, and None stands for the default."""

    help: str
    parser: Parser = Parser()
    default: T | None = None
    # Its name on the page, which shows only the options that have one, and the values of its slider there.
    label: str = ""
    stops: str = ""
    # What the default does, where it is no one value.
    otherwise: str = ""
    # On the command line: its flag if that is not its name, or a placeholder such as FILE for an argument.
    flag: str = ""
    required: bool = False

    def __set_name__(self, owner: type["Options"], name: str) -> None:
        self.name, self.group = name, vars(owner).get("TITLE", "")

    def __get__(self, options: "Options | None", owner: type) -> T:
        return cast(T, None if options is None else vars(options).get(self.name, self.default))

    def __set__(self, options: "Options", value: T | str | None) -> None:
        if value is not None:
            vars(options)[self.name] = self.parser.parse(value, self.name)

    @property
    def title(self) -> str:
        return self.label or self.name.replace("_", " ").capitalize()

    @property
    def usual(self) -> str:
        """The default, as a person would write it."""
        return self.otherwise or ("" if self.default is None else self.parser.write(self.default))

    @property
    def description(self) -> str:
        return f"{self.help} Default: {self.usual}." if self.usual else self.help


@dataclass(eq=False)
class Options:
    """A group of options. `vars()` of one holds those that were given."""

    @classmethod
    @cache
    def declared(cls) -> dict[str, Option[Any]]:
        """The options by name: the group's own, and then those of the groups that it includes."""
        found = [each for group in cls.__mro__ for each in vars(group).values() if isinstance(each, Option)]
        return {each.name: inspect.getattr_static(cls, each.name) for each in found}

    @classmethod
    def of(cls, options: "Options") -> Self:
        """This group's part of a larger one."""
        return cls(**{name: value for name, value in vars(options).items() if name in cls.declared()})

    def but(self, **changes: Any) -> Self:
        """A copy with these changes. Unlike `dataclasses.replace`, it still knows which were given."""
        return type(self)(**vars(self) | changes)


def takes(group: Callable[P, Declared]) -> Callable[[Callable[[Declared], T]], Callable[P, T]]:
    """Give a function of some options their signature, and list them in its docstring."""
    declared = cast(type[Options], group).declared()

    def decorate(function: Callable[[Declared], T]) -> Callable[P, T]:
        @wraps(function)
        def public(*arguments: P.args, **keywords: P.kwargs) -> T:
            if unknown := next((name for name in keywords if name not in declared), None):
                raise InputError(f'there is no option "{unknown}".', "Check its spelling.")
            return function(group(*arguments, **keywords))

        positional = [each.name for each in fields(cast(type[Options], group)) if not each.kw_only]
        names = dict.fromkeys([*positional, *declared])
        kinds = inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD
        listed = [inspect.Parameter(n, kinds[n in positional], default=declared[n].default) for n in names]
        vars(public)["__signature__"] = inspect.signature(function).replace(parameters=listed)
        entries = (f"{name}\n{textwrap.indent(declared[name].description, '    ')}" for name in names)
        public.__doc__ = "\n".join([f"{inspect.getdoc(function)}\n\nParameters\n----------", *entries])
        return public

    return decorate
