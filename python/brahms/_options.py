"""Python's values as the words of a command line."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from datetime import timedelta
from decimal import Decimal
from typing import Union

from ._errors import Diagnostic, Error
from ._values import UNKNOWN, to_json

Path = Union[str, "os.PathLike[str]"]
Paths = Union[Path, Iterable[Path]]
Time = Union[int, str, timedelta]

_AS_TYPED = re.compile(r'-?\d+\.\d+|-\d+|\w+([-.]\w+)*|"([^"\\]|\\.)*"')
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def options(**given: object) -> list[str]:
    """`max_states=5` is `--max-states=5`, and a list repeats its option. With `=`, no value is taken for an option."""
    words = []
    for name, value in given.items():
        option = "--" + name.replace("_", "-")
        if value is True:
            words.append(option)
        elif value is not None and value is not False:
            words += [f"{option}={_word(it)}" for it in (value if isinstance(value, list) else [value])]
    return words


def _word(value: object) -> str:
    if isinstance(value, timedelta):
        value = value.total_seconds()
    # A row of a table gives its integers as floats, if it has any float.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def paths(given: Paths | None) -> list[str]:
    """Absolute, since a notebook may change its folder later."""
    if given is None:
        return []
    return [os.path.abspath(it) for it in ([given] if isinstance(given, (str, os.PathLike)) else given)]


def settings(values: Mapping[str, object]) -> list[str]:
    return [f"{slot}={_literal(slot, value)}" for slot, value in values.items()]


def sizes(members: Mapping[str, int]) -> list[str]:
    return [f"{group}={_word(size)}" for group, size in members.items()]


def _literal(slot: str, value: object) -> str:
    if isinstance(value, str):
        # A word stays bare, since it may name a concept, and so that a misspelt symbol is refused.
        return value if _AS_TYPED.fullmatch(value) else f'"{value.translate(_ESCAPES)}"'
    if value is UNKNOWN:
        return "unknown"
    try:
        plain = to_json(value)
        if plain is None:
            raise TypeError("`None` is no value")
    except (TypeError, ValueError) as error:
        raise Error([Diagnostic("error", f"cannot set `{slot}`: {error}")]) from None
    if isinstance(plain, float):
        # Brahms has no exponents.
        digits = f"{Decimal(repr(plain)):f}"
        return digits if "." in digits else digits + ".0"
    return str(plain).lower() if isinstance(plain, bool) else str(int(plain))
