"""What is wrong with the input."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any


@dataclass(frozen=True)
class Diagnostic:
    """An error or a warning, as `brahms check` gives it."""

    severity: str
    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None
    hint: str | None = None

    @classmethod
    def _from_json(cls, data: dict[str, Any]) -> Diagnostic:
        return cls(**{field.name: data[field.name] for field in fields(cls) if field.name in data})

    @classmethod
    def _from_log(cls, log: str) -> Diagnostic:
        """For a refusal that `check` cannot see, which a command gives only as text."""
        message = re.sub(r"^[Ee]rror: ", "", log.strip()).replace("`--allow-code`", "`allow_code=True` to `load`")
        place = re.search(r"╭─\[ (.+):(\d+):(\d+) \]", log)
        return cls("error", message, place[1], int(place[2]), int(place[3])) if place else cls("error", message)

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}:{self.column}: " if self.file else ""
        return place + self.message + (f"\n  {self.hint}" if self.hint else "")


class Error(Exception):
    """Bad input: whatever makes the command exit 2."""

    __module__ = "brahms"

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = list(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))
