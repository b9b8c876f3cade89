"""One run: its events, its trace and its timeline."""

from __future__ import annotations

import html
import json
import pathlib
import tempfile
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from ._command import execute
from ._options import options
from ._tables import event_table

if TYPE_CHECKING:
    import pandas


class Trace(NamedTuple):
    model: str
    text: bytes
    properties: str = ""
    """The text of a `.props` file, with what the run shows."""

    def replay(self) -> bytes:
        """The events. A trace has the effects of each call, so no host is needed."""
        with tempfile.TemporaryDirectory() as folder:
            return self._replay(pathlib.Path(folder), options(json=True))

    def page(self) -> str:
        with tempfile.TemporaryDirectory() as name:
            folder = pathlib.Path(name)
            page, props = folder / "run.html", folder / "run.props"
            props.write_text(self.properties, encoding="utf-8")
            self._replay(folder, options(quiet=True, html=page, props=props if self.properties else None))
            return page.read_text(encoding="utf-8")

    def _replay(self, folder: pathlib.Path, own: list[str]) -> bytes:
        (folder / "run.ron").write_bytes(self.text)
        finished = execute(["replay", self.model, str(folder / "run.ron"), *own]).accepted()
        if finished.was_interrupted:
            raise KeyboardInterrupt
        return finished.output


class Run:
    """A run of a model. A notebook shows it as a timeline."""

    seed: int | None
    """`None` for a run that `verify` found."""

    reason: str
    """Why it ended: `finished`, `until`, `diverged`, `error` or `stopped`."""

    message: str | None
    """What the error or the divergence was."""

    time: int
    """When it ended, in seconds from its start."""

    loop_from: int | None
    """For a run that goes round for ever, the index of the first event that repeats."""

    def __init__(self, lines: bytes, trace: Trace, loop_from: int | None = None) -> None:
        first, *self._lines, last = lines.splitlines()
        end = json.loads(last)
        seed = json.loads(first).get("seed")
        self.seed, self.loop_from, self._trace = None if seed is None else int(seed), loop_from, trace
        self.reason, self.message, self.time = end["reason"], end.get("message"), end["time"]

    def __repr__(self) -> str:
        seed = "" if self.seed is None else f", seed {self.seed}"
        message = f": {self.message}" if self.message else ""
        return f"<brahms.Run of {len(self._lines)} events in {self.time} s{seed}, {self.reason}{message}>"

    @cached_property
    def records(self) -> list[dict[str, Any]]:
        """The events between the start and the end, as `run --json` gives them. This needs no pandas."""
        return [json.loads(line) for line in self._lines]

    @cached_property
    def events(self) -> pandas.DataFrame:
        """A row for each of the `records`, and a column for each field that an event can have."""
        return event_table(self.records)

    @property
    def ron(self) -> str:
        """The trace, for `brahms replay` and `brahms explain`."""
        return self._trace.text.decode()

    @cached_property
    def html(self) -> str:
        """The timeline, as a whole page. It is drawn on first use, for which the model must be unchanged."""
        return self._trace.page()

    def _repr_html_(self) -> str:
        # The sandbox keeps the page's script and style apart from the notebook's.
        return (
            '<iframe title="Timeline" sandbox="allow-scripts allow-downloads"'
            f' style="width: 100%; height: 640px; border: 0" srcdoc="{html.escape(self.html)}"></iframe>'
        )
