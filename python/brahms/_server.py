"""The host's side of the protocol in docs/protocol.md."""

from __future__ import annotations

import os
import traceback
from collections.abc import AsyncGenerator, Coroutine, Generator, Iterable

from ._call import Activity, Call
from ._channel import Channel, Closed, Message
from ._generators import Generators

PROTOCOL = 1


class Server:
    def __init__(self, channel: Channel, activities: Iterable[Activity]) -> None:
        self.channel = channel
        self.activities = {it.name: it for it in activities}
        self.is_in_call = False
        self.generators = Generators(it.function for it in self.activities.values())

    def greet(self, *, resets: bool) -> None:
        hello = self.channel.receive()
        if hello["protocol"] != PROTOCOL:
            message = f"the Python module speaks protocol {PROTOCOL}, and the command speaks {hello['protocol']}"
            self.channel.send({"type": "error", "message": message})
            raise Closed
        served = {name: {"pure": it.pure} for name, it in self.activities.items() if name in hello["classes"]}
        self.channel.send({"type": "ready", "protocol": PROTOCOL, "activities": served, "resets": resets})

    def serve_run(self, message: Message) -> Message:
        """Answers this call and the rest of its run. Returns the first call of the next run."""
        is_seeded = False
        while message["type"] != "reset":
            activity, call = self.activities[message["class"]], Call(self.channel, message)
            failure = None
            try:
                self.is_in_call = True
                if not (is_seeded or activity.pure):
                    self.generators.seed(call._seed())
                    is_seeded = True
                _refuse_unrun(activity.function(call))
            except (Closed, KeyboardInterrupt):
                raise
            except BaseException as error:  # noqa: BLE001
                failure = describe(error, place_of(activity))
            finally:
                self.is_in_call = False
                call._end()
            if failure:
                self.channel.send({"type": "error", "message": failure})
            else:
                self.channel.send_done()
            message = self.channel.receive()
        return self.channel.receive()


def _refuse_unrun(result: object) -> None:
    if result is not None and isinstance(result, (Coroutine, Generator, AsyncGenerator)):
        getattr(result, "close", lambda: None)()
        raise TypeError("an activity is a plain function, with no `async` or `yield`")


def place_of(activity: Activity) -> str:
    code = getattr(activity.function, "__code__", None)
    return f'File "{code.co_filename}", line {code.co_firstlineno}' if code else activity.name


def describe(error: BaseException, place: str) -> str:
    """The exception, and then the user's frames, or `place` if it has none."""
    lines: list[str] = []
    cause: traceback.TracebackException | None = traceback.TracebackException.from_exception(error)
    while cause:
        summary = list(cause.format_exception_only())
        # A syntax error gives its place first, indented.
        start = next((index for index, line in enumerate(summary) if not line.startswith(" ")), 0)
        frames = traceback.format_list([frame for frame in cause.stack if not _is_ours(frame.filename)])
        lines += ["caused by " if lines else "", *summary[start:], *(frames + summary[:start] or [f"  {place}\n"])]
        cause = cause.__cause__
    return "".join(lines).rstrip().encode(errors="backslashreplace").decode()


def _is_ours(file: str) -> bool:
    return file.startswith("<frozen importlib") or os.path.dirname(file) == os.path.dirname(__file__)
