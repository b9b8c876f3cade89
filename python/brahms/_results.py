"""What `sample` and `verify` found."""

from __future__ import annotations

import pathlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ._run import Run, Trace
from ._tables import episode_table, row_table

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Result:
    """The answer to one property or query."""

    name: str
    answer: str
    """The verdict or the value, in words."""
    verdict: str | None
    """`holds`, `fails` or `inconclusive`. A sample never says `holds`, and a query that has its value has none."""
    value: float | None
    lower: float | None
    upper: float | None
    quantiles: dict[float, float | None]
    """Of `waits`: the length that half of them do not exceed, and so for 0.9, 0.95 and 0.99."""
    conditions: list[str]
    """What the answer rests on, such as an assumption or an `until`."""
    seed: int | None
    """From `sample`, that of a run on which the property fails."""
    trace: Run | None
    """From `verify`, the counterexample, or the run that shows a `possible`."""
    other_trace: Run | None
    """The second run, for `race free` and `deterministic`."""
    data: dict[str, Any] = field(repr=False)
    """All that `--json` says of it."""

    def __repr__(self) -> str:
        return f"{self.name}: {self.answer}" + "".join(f"; {it}" for it in self.conditions)


@dataclass(frozen=True)
class Problem:
    """A run-time error or a divergence. `sample` gives the `seed` of a run that meets it, and `verify` the run."""

    kind: str
    message: str
    seed: int | None
    trace: Run | None

    def __repr__(self) -> str:
        return f"{self.kind}: {self.message}"


class Findings:
    results: dict[str, Result]
    problems: list[Problem]

    complete: bool
    """False if a limit or Ctrl-C stopped the work, or if a search stopped with every result decided."""

    exit_code: int
    """The command's: 0 if all is as expected, 1 for a failure or a problem, 3 if something is inconclusive."""

    data: dict[str, Any]
    """The document of `--json`."""

    def __init__(self, data: dict[str, Any], exit_code: int, model: str = "") -> None:
        self.data, self.exit_code, self.complete = data, exit_code, data["complete"]
        self.results = {it["name"]: _result(it, model) for it in data["results"]}
        self.problems = [
            Problem(it["kind"], it["message"], it.get("seed"), _run(it.get("trace"), model)) for it in data["problems"]
        ]

    def _lines(self, heading: str) -> str:
        return "\n".join([heading, *map(repr, self.problems), *map(repr, self.results.values())])


class Report(Findings):
    """What `verify` found."""

    @property
    def states(self) -> int:
        return int(self.data["states"])

    @property
    def stopped_by(self) -> str | None:
        """The limit that was reached: `states`, `memory`, `timeout` or `interrupt`."""
        return self.data.get("stopped_by")

    def __repr__(self) -> str:
        return self._lines(f"{self.states:,} states" + (f", stopped by {self.stopped_by}" if self.stopped_by else ""))


class Sample(Findings):
    """What `sample` found. The bounds of each result are a 95% interval."""

    runs: int
    seed: int

    def __init__(self, data: dict[str, Any], exit_code: int, csv: bytes, episodes: bytes, recorded: list[str]) -> None:
        super().__init__(data, exit_code)
        self.runs, self.seed, self._csv = data["runs"], int(data["seed"]), csv
        self._episodes, self._recorded = episodes, recorded

    @cached_property
    def rows(self) -> pandas.DataFrame:
        """A row for each run, with the columns of `--csv`."""
        return row_table(self._csv, [it for it in self.data["results"] if "needs" not in it], self._recorded)

    @cached_property
    def episodes(self) -> pandas.DataFrame:
        """A row for each wait of each `waits` query, with the columns of `--episodes`."""
        return episode_table(self._episodes, self._recorded)

    def __repr__(self) -> str:
        return self._lines(f"{self.runs:,} runs with seed {self.seed}")


def _result(data: dict[str, Any], model: str) -> Result:
    # The JSON has "infinity", which `float` reads.
    value, lower, upper = (None if data.get(key) is None else float(data[key]) for key in ("value", "lower", "upper"))
    lets = "".join(f"let {definition}\n;\n" for definition in data.get("definitions", []))
    claim = f"{lets}property {data['name']}: {data.get('text')}\n;\n" if data.get("verdict") == "fails" else ""
    return Result(
        name=data["name"],
        answer=data["answer"],
        verdict=data.get("verdict"),
        value=value,
        lower=lower,
        upper=upper,
        quantiles={float(share): length for share, length in data.get("quantiles", {}).items()},
        conditions=[it["text"] for it in data["conditions"]],
        seed=data.get("seed"),
        trace=_run(data.get("trace"), model, claim),
        other_trace=_run(data.get("other_trace"), model),
        data=data,
    )


def _run(data: dict[str, Any] | None, model: str, properties: str = "") -> Run | None:
    if data is None:
        return None
    # The report may have only the first events, and never says how the run ends.
    trace = Trace(model, pathlib.Path(data.pop("file")).read_bytes(), properties)
    return Run(trace.replay(), trace, data["loop_from"])
