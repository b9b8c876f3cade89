"""A model, and the commands on it."""

from __future__ import annotations

import json
import os
import pathlib
import sys
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from typing import Literal

from ._call import ACTIVITIES
from ._command import BAD_INPUT, execute
from ._errors import Diagnostic, Error
from ._options import Path, Paths, Time, options, paths, settings, sizes
from ._own_host import OwnHost
from ._results import Report, Sample
from ._run import Run, Trace


def load(
    path: Path,
    *,
    set: Mapping[str, object] | None = None,
    members: Mapping[str, int] | None = None,
    until: Time | None = None,
    order: Literal["any", "declared"] | None = None,
    python: Paths | None = None,
    java: Paths | None = None,
    host: str | None = None,
    allow_code: bool = False,
    host_timeout: Time | None = None,
) -> Model:
    """Checks a scenario, a folder or a `.b` file. Each keyword is the command's option of that name.

    The files are read again for each command. Code that only the scenario names runs only with `allow_code`.
    """
    return Model(
        os.path.abspath(path),
        options(set=settings(set or {}), members=sizes(members or {}), order=order),
        until,
        options(
            python=paths(python), java=paths(java), host=host, allow_code=bool(allow_code), host_timeout=host_timeout
        ),
    )


class Model:
    """What `load` gives. Activities that this program has defined serve its calls."""

    path: str
    warnings: list[Diagnostic]

    def __init__(self, path: str, settings: list[str], until: Time | None, hosts: list[str]) -> None:
        self.path, self._settings, self._until, self._hosts = path, settings, until, hosts
        self.warnings = self._check(options(until=until))

    def __repr__(self) -> str:
        return f"<brahms.Model {' '.join([self.path, *self._settings])}>"

    def run(
        self,
        *,
        seed: int | None = None,
        until: Time | None = None,
        max_rules: int | None = None,
        max_memory: int | str | None = None,
        timeout: Time | None = None,
    ) -> Run:
        """Simulates one run."""
        with tempfile.TemporaryDirectory() as folder:
            file = pathlib.Path(folder, "run.ron")
            own = options(seed=seed, max_rules=max_rules, max_memory=max_memory, timeout=timeout, trace=file)
            events, _ = self._execute("run", self._question(until), own)
            return Run(events, Trace(self.path, file.read_bytes()))

    def sample(
        self,
        *formulas: str,
        props: Path | None = None,
        runs: int | None = None,
        seed: int | None = None,
        until: Time | None = None,
        warm_up: Time | None = None,
        record: str | Sequence[str] = (),
        first_run: int | None = None,
        max_rules: int | None = None,
        max_memory: int | str | None = None,
        timeout: Time | None = None,
        threads: int | None = None,
    ) -> Sample:
        """Simulates many runs, and estimates the formulas, or else the scenario's properties."""
        recorded = [record] if isinstance(record, str) else list(dict.fromkeys(record))
        copies = max(1, min(int(threads or os.cpu_count() or 1), 1024))
        with tempfile.TemporaryDirectory() as folder:
            file, waits = pathlib.Path(folder, "runs.csv"), pathlib.Path(folder, "waits.csv")
            own = options(runs=runs, seed=seed, first_run=first_run, max_rules=max_rules, threads=threads, csv=file)
            own += options(warm_up=warm_up, record=recorded, episodes=waits, max_memory=max_memory, timeout=timeout)
            report, code = self._execute("sample", self._question(until, formulas, props), own, copies)
            return Sample(json.loads(report), code, file.read_bytes(), waits.read_bytes(), recorded)

    def verify(
        self,
        *formulas: str,
        props: Path | None = None,
        until: Time | None = None,
        max_states: int | None = None,
        max_memory: int | str | None = None,
        timeout: Time | None = None,
        threads: int | None = None,
        unreduced: bool = False,
    ) -> Report:
        """Explores every run, and answers the formulas, named `p1`, `p2`, …, or else the scenario's properties."""
        limits = options(max_states=max_states, max_memory=max_memory, timeout=timeout)
        with tempfile.TemporaryDirectory() as folder:
            own = options(threads=threads, unreduced=bool(unreduced), traces=folder)
            report, code = self._execute("verify", self._question(until, formulas, props), limits + own)
            return Report(json.loads(report), code, self.path)

    def _question(self, until: Time | None, formulas: Sequence[str] = (), props: Path | None = None) -> list[str]:
        return options(until=self._until if until is None else until, property=list(formulas), props=paths(props))

    def _execute(self, command: str, question: list[str], own: list[str], copies: int = 0) -> tuple[bytes, int]:
        arguments = [command, self.path, "--json", *self._settings, *self._hosts, *question, *own]
        finished = execute(arguments, OwnHost(copies) if ACTIVITIES else None)
        if finished.code == BAD_INPUT:
            # Only `check` gives diagnostics as data.
            self._check(question)
        sys.stderr.write(finished.accepted().log)
        if finished.was_interrupted:
            warnings.warn(f"Ctrl-C stopped `{command}`, which gives what it had found", RuntimeWarning, stacklevel=3)
        return finished.output, finished.code

    def _check(self, question: list[str]) -> list[Diagnostic]:
        finished = execute(["check", self.path, "--json", *self._settings, *question])
        report = json.loads(finished.output or finished.accepted().output)
        diagnostics = [Diagnostic._from_json(it) for it in report["diagnostics"]]
        if report["errors"]:
            raise Error(it for it in diagnostics if it.severity == "error")
        return diagnostics
