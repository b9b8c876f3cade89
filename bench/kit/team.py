"""What a team is: a model at natural size, its properties, and the right answer to each.

A team is a Python file with `build(size, unit, bug, distinct)`, and perhaps
`timed_automata(size, unit, distinct)`, which writes the same system for TChecker.
"""

from dataclasses import dataclass
from pathlib import Path

BUNDLED = Path(__file__).resolve().parent.parent / "teams"


@dataclass(frozen=True)
class Team:
    model: str
    properties: str
    answers: dict[str, str | int]


def between(least: int, most: int) -> str:
    return f"random: true; min_duration: {least}; max_duration: {most};"
