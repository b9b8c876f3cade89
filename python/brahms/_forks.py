"""A fresh state for each run: the process that has the activities serves none, and forks a copy for each."""

from __future__ import annotations

import gc
import io
import json
import os
import signal
import stat
import traceback
from collections.abc import Iterator
from contextlib import suppress
from fcntl import F_GETFL, fcntl
from typing import IO, Any, NoReturn

from ._channel import Closed
from ._server import Server


def serve_each_run_afresh(server: Server) -> NoReturn:
    """Raises `Closed` in the copy that serves the last run. The process that calls this ends as that one does."""
    outputs, inputs = flush_files(), _input_offsets()
    # The collector would otherwise write to every page that a copy shares.
    gc.freeze()
    call = server.channel.receive()
    while True:
        reading, writing = os.pipe()
        copy = os.fork()
        if copy == 0:
            os.close(reading)
            _serve_run(server, call, inputs, outputs, writing)
        os.close(writing)
        with open(reading, "rb") as handed_back:
            line = handed_back.readline()
        status = os.waitstatus_to_exitcode(os.waitpid(copy, 0)[1])
        if not line:
            _end_with(status)
        call = json.loads(line)


def _serve_run(server: Server, call: Any, inputs: dict[int, int], outputs: list[IO[Any]], back: int) -> NoReturn:
    try:
        for descriptor, offset in inputs.items():
            _reopen(descriptor, offset)
        following = server.serve_run(call)
    except Closed:
        # Or the interpreter would not close the user's files as it exits.
        gc.unfreeze()
        raise
    except BaseException:  # noqa: BLE001
        traceback.print_exc()
        os._exit(1)
    finally:
        _flush(outputs)
        flush_files()
    # The first call of the next run may have been read together with `reset`, so the copy always hands it back.
    with open(back, "w") as parent:
        print(json.dumps(following), file=parent)
    # Exit handlers would clear away what the later runs need.
    os._exit(0)


def _end_with(status: int) -> NoReturn:
    if status < 0:
        with suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)


def flush_files() -> list[IO[Any]]:
    """What waits in a buffer would be written twice after a fork, and never after `os._exit`."""
    kinds = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
    files = [it for it in gc.get_objects() if type(it) in kinds]
    _flush(files)
    return files


def _flush(files: list[IO[Any]]) -> None:
    for file in files:
        with suppress(OSError, ValueError):
            if file.writable() and stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                file.flush()


def connections() -> set[int]:
    """The open pipes and sockets."""
    return {descriptor for descriptor, mode in _descriptors() if stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)}


def _input_offsets() -> dict[int, int]:
    files = (descriptor for descriptor, mode in _descriptors() if stat.S_ISREG(mode))
    return {it: os.lseek(it, 0, os.SEEK_CUR) for it in files if fcntl(it, F_GETFL) & os.O_ACCMODE == os.O_RDONLY}


def _descriptors() -> Iterator[tuple[int, int]]:
    for descriptor in map(int, os.listdir("/dev/fd")):
        with suppress(OSError):
            yield descriptor, os.fstat(descriptor).st_mode


def _reopen(descriptor: int, offset: int) -> None:
    """Copies share their place in an open file, so one run would go on from where the last stopped reading."""
    with suppress(OSError), open(f"/dev/fd/{descriptor}", "rb", buffering=0) as own:
        os.dup2(own.fileno(), descriptor, inheritable=False)
    os.lseek(descriptor, offset, os.SEEK_SET)
