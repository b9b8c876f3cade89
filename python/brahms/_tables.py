"""Events and runs as tables. Only this file needs pandas."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING, Any

from ._values import from_json

if TYPE_CHECKING:
    import pandas

_EVENT_COLUMNS = {
    "time": "int64",
    **dict.fromkeys(["who", "event", "name", "phase", "slot"], "string"),
    "value": "object",
    **dict.fromkeys(["class", "from", "to", "action", "text", "message", "place"], "string"),
    "depth": "int64",
    **dict.fromkeys(["bindings", "arguments"], "object"),
}

_RUN_COLUMNS = {"run": "int64", "seed": "int64", "end": "string", "end time": "int64", "activities finished": "int64"}

_EPISODE_COLUMNS = {
    **dict.fromkeys(["run", "seed", "start", "wait"], "int64"),
    **dict.fromkeys(["query", "member"], "string"),
    "end": "Int64",
    "open": "bool",
}


def event_table(records: list[dict[str, Any]]) -> pandas.DataFrame:
    _require_pandas()
    import pandas

    def cells(name: str) -> list[Any]:
        if name == "value":
            return [from_json(record.get(name)) for record in records]
        return [record.get(name, 0 if name == "depth" else None) for record in records]

    # A field that the command has gained is kept too.
    columns = dict.fromkeys([*_EVENT_COLUMNS, *(name for record in records for name in record)])
    return pandas.DataFrame({it: pandas.Series(cells(it), dtype=_EVENT_COLUMNS.get(it, "object")) for it in columns})


def row_table(csv: bytes, results: list[dict[str, Any]], recorded: list[str]) -> pandas.DataFrame:
    _require_pandas()
    import pandas

    # A sample that was stopped before its first run has not even a heading.
    csv = csv or ",".join([*_RUN_COLUMNS, *(result["name"] for result in results)]).encode()
    names = list(pandas.read_csv(io.BytesIO(csv), nrows=0).columns)
    asked = dict(zip(names[len(_RUN_COLUMNS) :], results))
    types: dict[Any, Any] = {name: "float64" for name in names if name.endswith(": cost")}
    types.update(_RUN_COLUMNS, **dict.fromkeys([*asked, *recorded, "conditions"], "string"))
    rows = pandas.read_csv(io.BytesIO(csv), dtype=types, na_filter=False)
    columns: dict[str, Any] = {}
    for name in names:
        cells = rows[name]
        if name in recorded:
            columns[name] = _values(cells)
        elif name not in asked:
            columns[name] = cells
        elif "true" in asked[name].get("runs", ()):
            columns[name] = cells.map({"true": True, "false": False}).astype("boolean")
        else:
            bound = pandas.Series([_number(cell) for cell in cells], dtype="Float64")
            columns[name] = bound.mask(cells.str.startswith("at least").astype(bool))
            columns[f"{name}: at least"] = bound
    return pandas.DataFrame(columns)


def episode_table(csv: bytes, recorded: list[str]) -> pandas.DataFrame:
    _require_pandas()
    import pandas

    types: dict[Any, Any] = {**_EPISODE_COLUMNS, **dict.fromkeys(recorded, "string")}
    rows = pandas.read_csv(io.BytesIO(csv), dtype=types, keep_default_na=False, na_values={"member": [""], "end": [""]})
    return rows.assign(**{name: _values(rows[name]) for name in recorded})


def _values(cells: pandas.Series[str]) -> pandas.Series[Any]:
    """A fact's values, as numbers or truths if all are. One that is absent or `unknown` is missing."""
    import pandas

    known = cells.mask(cells.isin(["", "unknown"]))
    if known.dropna().isin(["true", "false"]).all():
        return known.map({"true": True, "false": False}).astype("boolean")
    try:
        return pandas.to_numeric(known)
    except ValueError:
        return known


def _number(cell: str) -> float | None:
    text = cell.removeprefix("at least ")
    return float(text) if text[:1].isdigit() or text == "infinity" else None


def _require_pandas() -> None:
    try:
        import pandas  # noqa: F401
    except ImportError as error:
        raise ImportError("tables need pandas: `pip install pandas`", name="pandas") from error
