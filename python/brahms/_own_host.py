"""Serves the activities that this program has defined, through `--host-pipes`."""

from __future__ import annotations

import faulthandler
import os
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NoReturn

from ._call import ACTIVITIES
from ._channel import Channel, Closed
from ._server import Server


class OwnHost:
    """With no `copies`, the calling thread serves, so that a debugger works and the program sees what was done."""

    def __init__(self, copies: int = 0) -> None:
        self._copies = copies
        self._channel: Channel | None = None
        self._server: Server | None = None
        self._their_ends: list[int] = []

    @contextmanager
    def open(self, log: int) -> Iterator[list[tuple[int, int]]]:
        """Gives the descriptors from which the binary is to read, and to which it is to write."""
        with ExitStack() as stack:
            stack.callback(self._close_their_ends)
            pipes = []
            for _ in range(self._copies or 1):
                (incoming, writing), (reading, outgoing) = os.pipe(), os.pipe()
                self._their_ends += reading, writing
                pipes.append((reading, writing))
                channel = Channel(incoming, outgoing)
                stack.callback(channel.close)
                if self._copies:
                    stack.callback(_kill, self._fork(channel, log))
                    channel.close()
                else:
                    self._channel = channel
            yield pipes

    def serve(self) -> None:
        """Call it once the binary has started."""
        self._close_their_ends()
        if self._channel:
            server = self._server = Server(self._channel, ACTIVITIES)
            with server.generators.kept(), suppress(Closed):
                server.greet(resets=True)
                call = self._channel.receive()
                # After a `reset`, `run` and `verify` call only pure activities, which have no state to reset.
                while True:
                    call = server.serve_run(call)

    def break_off(self) -> None:
        """For a signal handler: ends an activity that is still at work when the binary has given up on it."""
        if self._server and self._server.is_in_call:
            self._server.is_in_call = False
            raise Closed

    def _fork(self, channel: Channel, log: int) -> int:
        from ._forks import flush_files  # Windows can import this module, though not that one.

        if len(self._their_ends) == 2:
            flush_files()
        copy = os.fork()
        if copy == 0:
            self._be_copy(channel, log)
        # Its own group keeps Ctrl-C from it, and lets us end whatever it starts.
        os.setpgid(copy, copy)
        return copy

    def _be_copy(self, channel: Channel, log: int) -> NoReturn:
        try:
            from ._forks import serve_each_run_afresh

            self._close_their_ends()
            signal.set_wakeup_fd(-1)
            with open(os.devnull, "rb") as nothing:
                os.dup2(nothing.fileno(), 0)
            for descriptor in 1, 2:
                os.dup2(log, descriptor)
            # A notebook's streams need threads that a copy lacks.
            sys.stdout = sys.stderr = open(2, "w", buffering=1, encoding="utf-8", errors="replace", closefd=False)  # noqa: SIM115
            faulthandler.enable()
            server = Server(channel, ACTIVITIES)
            server.greet(resets=True)
            serve_each_run_afresh(server)
        except Closed:
            sys.stdout.flush()
        except BaseException:  # noqa: BLE001
            traceback.print_exc()
        finally:
            # A copy must never return into the program.
            os._exit(0)

    def _close_their_ends(self) -> None:
        while self._their_ends:
            os.close(self._their_ends.pop())


def _kill(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
    with suppress(ChildProcessError):
        os.waitpid(group, 0)
