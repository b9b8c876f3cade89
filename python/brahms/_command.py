"""Runs the binary, as a shell would."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib import metadata
from typing import NamedTuple

from ._errors import Diagnostic, Error
from ._own_host import OwnHost

BAD_INPUT = 2
INCONCLUSIVE = 3
ENDED_AT_ONCE = " ended the command at once."
"""A limit has left the command no chance to report."""


class Finished(NamedTuple):
    code: int
    output: bytes
    log: str
    """Diagnostics, and whatever the hosts printed."""
    was_interrupted: bool

    def accepted(self) -> Finished:
        # A limit may end a command before it has any report.
        if self.code == BAD_INPUT or (self.code == INCONCLUSIVE and not self.output):
            raise Error([Diagnostic._from_log(self.log)])
        return self


def execute(arguments: Sequence[str], host: OwnHost | None = None) -> Finished:
    """The first Ctrl-C asks the command to stop and report. The second ends it, and raises `KeyboardInterrupt`."""
    was_interrupted = False

    def interrupt() -> None:
        nonlocal was_interrupted
        if was_interrupted:
            raise KeyboardInterrupt
        was_interrupted = True
        # A terminal has sent it SIGINT too, and a notebook may not have. It takes SIGTERM for the same request.
        process.terminate()

    def notice_exit() -> None:
        if callable(earlier):
            earlier(signal.SIGCHLD, None)
        if host and process.poll() is not None:
            host.break_off()

    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile("a+b") as log, ExitStack() as stack:
        pipes = stack.enter_context(host.open(log.fileno())) if host else []
        process = subprocess.Popen(
            [binary(), *arguments, *(f"--host-pipes={reading},{writing}" for reading, writing in pipes)],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=log,
            pass_fds=[descriptor for pair in pipes for descriptor in pair],
            env={"BRAHMS_PYTHON": sys.executable, **os.environ, "NO_COLOR": "1"},
        )
        stack.callback(process.wait)
        stack.callback(process.kill)
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            stack.enter_context(_handling(signal.SIGINT, interrupt))
        if host:
            earlier = signal.getsignal(signal.SIGCHLD)
            with _handling(signal.SIGCHLD, notice_exit):
                host.serve()
        code = process.wait()
        stack.close()
        output.seek(0)
        log.seek(0)
        finished = Finished(code, output.read(), log.read().decode(errors="replace"), was_interrupted)
    if code not in range(4) or ENDED_AT_ONCE in finished.log:
        if was_interrupted:
            raise KeyboardInterrupt
        raise ChildProcessError(f"brahms ended with status {code}\n{finished.log}".rstrip())
    return finished


@contextmanager
def _handling(number: signal.Signals, handler: Callable[[], None]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = signal.signal(number, lambda *_: handler())
    try:
        yield
    finally:
        signal.signal(number, earlier)


def binary() -> str:
    found = os.environ.get("BRAHMS_BINARY") or _installed_binary() or shutil.which("brahms")
    if not found:
        raise FileNotFoundError("the `brahms` command was not found; install the package, or set BRAHMS_BINARY")
    return found


@cache
def _installed_binary() -> str | None:
    """That of our own wheel, which is on no path unless its environment is activated."""
    places = [os.path.join(os.path.dirname(os.path.dirname(__file__)), "bin", "brahms")]  # pip install --target
    with suppress(metadata.PackageNotFoundError):
        places += [str(it.locate()) for it in metadata.files("brahms") or [] if it.name in ("brahms", "brahms.exe")]
    return next((os.path.abspath(place) for place in places if os.path.isfile(place)), None)
