"""Brahms values, in Python and in JSON."""

from __future__ import annotations

import enum
import math
import numbers
from typing import Any, Final, NoReturn


class Concept(str):
    """An agent, object, area or type. It is equal to its name."""

    __slots__ = ()


class Unknown(enum.Enum):
    """The type of `UNKNOWN`."""

    UNKNOWN = "unknown"

    def __repr__(self) -> str:
        return "unknown"

    __str__ = __repr__

    def __bool__(self) -> NoReturn:
        raise TypeError("`unknown` is neither true nor false; test for it with `is brahms.UNKNOWN`")


UNKNOWN: Final = Unknown.UNKNOWN
"""The value `unknown`. A slot with no value gives `None`."""


def from_json(value: Any) -> Any:
    if type(value) is not dict:
        return value
    return Concept(value["concept"]) if "concept" in value else UNKNOWN


def to_json(value: Any) -> Any:
    if isinstance(value, Concept):
        return {"concept": value}
    if value is UNKNOWN:
        return {"unknown": True}
    if value is None or isinstance(value, (str, int)):
        return value
    if getattr(value, "shape", None) == () and hasattr(value, "item"):
        value = value.item()  # NumPy's scalars
        if isinstance(value, int):
            return value
    if isinstance(value, numbers.Real):
        if not math.isfinite(value):
            raise ValueError(f"a Brahms number is finite, and this is {value}")
        return float(value)
    raise TypeError(f"a Brahms value is a number, a boolean, a text or a concept, not a `{type(value).__name__}`")
