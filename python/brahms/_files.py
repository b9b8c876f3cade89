"""Serves the activities of the files that `--python` names."""

from __future__ import annotations

import faulthandler
import os
import sys
import threading
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location

from ._call import ACTIVITIES, Activity
from ._channel import Channel, Closed
from ._forks import connections, serve_each_run_afresh
from ._server import Server, describe, place_of


def serve_files(files: list[str]) -> None:
    for descriptor in 3, 4:
        os.set_inheritable(descriptor, False)
    channel = Channel(3, 4)
    # A crash in an extension then still shows the user's line.
    faulthandler.enable()
    # A model's folder gets no `__pycache__`.
    sys.dont_write_bytecode = True
    inherited = connections()
    with suppress(Closed):
        if failure := _load(files):
            channel.receive()
            channel.send({"type": "error", "message": failure})
            return
        server = Server(channel, ACTIVITIES)
        # Copies would lack a thread and share a connection. With either, the binary starts a host for each run.
        can_fork = threading.active_count() == 1 and connections() <= inherited
        server.greet(resets=can_fork)
        if can_fork:
            serve_each_run_afresh(server)
        server.serve_run(channel.receive())


def _load(files: list[str]) -> str | None:
    """Returns what went wrong."""
    for file in files:
        try:
            _import(file)
        except BaseException as error:  # noqa: BLE001
            return describe(error, f'File "{file}"')
    first: dict[str, Activity] = {}
    for activity in ACTIVITIES:
        if first.setdefault(activity.name, activity) is not activity:
            return f"two functions serve `{activity.name}`\n  {place_of(first[activity.name])}\n  {place_of(activity)}"
    return None


def _import(file: str) -> None:
    """As `import` would from the file's folder, so that a file which another imports runs only once."""
    name = os.path.splitext(os.path.basename(file))[0]
    while name in sys.modules:
        if os.path.realpath(getattr(sys.modules[name], "__file__", None) or "") == os.path.realpath(file):
            return
        name += "_"
    sys.path.insert(0, os.path.dirname(file))
    loader = SourceFileLoader(name, file)
    spec = spec_from_file_location(name, file, loader=loader)
    assert spec
    sys.modules[name] = module_from_spec(spec)
    loader.exec_module(sys.modules[name])
