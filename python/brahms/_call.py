"""What the author of an activity sees."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterable
from functools import cached_property
from random import Random
from typing import Any, NamedTuple, TypeVar

from ._channel import Channel, Message
from ._values import Concept, from_json, to_json

Option = TypeVar("Option")
Function = TypeVar("Function", bound=Callable[["Call"], object])


class Activity(NamedTuple):
    name: str
    function: Callable[[Call], object]
    pure: bool


ACTIVITIES: list[Activity] = []
"""In the order of their definition. A notebook may define a class again."""


def activity(name: str, *, pure: bool = False) -> Callable[[Function], Function]:
    """Makes a function serve each `java` activity whose `class` is `name`.

    `pure` promises that its effects depend on nothing but what it asks of its `Call`. `verify` needs that.
    """
    if not isinstance(name, str):
        raise TypeError('give the name of the class, as in `@brahms.activity("org.example.Battery")`')

    def register(function: Function) -> Function:
        ACTIVITIES.append(Activity(name, function, bool(pure)))
        return function

    return register


class Call:
    """One call of an activity. Its effects are applied together, when the function returns.

    A slot is written as in a model: `"Cart.load"`, `"current.stops(2)"` or `"Cart tows Trailer"`.
    """

    args: dict[str, Any]
    """The value of each parameter, or `None` where an unbound variable was passed."""

    performer: Concept
    """The agent or object that does the activity."""

    def __init__(self, channel: Channel, message: Message) -> None:
        self.args = {name: from_json(value) for name, value in message["args"].items()}
        self.performer = from_json(message["performer"])
        self._time: int | None = message.get("time")
        self._channel: Channel | None = channel
        self._lock = threading.Lock()

    @property
    def time(self) -> int:
        """Seconds from the start of the run."""
        if self._time is None:
            self._time = int(self._ask({"type": "time"}))
        return self._time

    @cached_property
    def random(self) -> Random:
        """A generator that the run's seed decides. `verify` refuses it."""
        return Random(self._seed())

    def belief(self, slot: str) -> Any:
        """What the performer believes, or `None`."""
        return from_json(self._ask({"type": "get", "slot": _text(slot), "believer": self.performer}))

    def fact(self, slot: str) -> Any:
        """What is so, or `None`."""
        return from_json(self._ask({"type": "get", "slot": _text(slot)}))

    def beliefs(self, subject: str, attribute: str) -> dict[Any, Any]:
        """The performer's beliefs about a whole map or relation, by key or by right side."""
        return self._find(subject, attribute, {"believer": self.performer})

    def facts(self, subject: str, attribute: str) -> dict[Any, Any]:
        """The facts of a whole map or relation, by key or by right side."""
        return self._find(subject, attribute, {})

    def members(self, group: str) -> list[Concept]:
        """The instances of a group, class or areadef."""
        return [from_json(member) for member in self._ask({"type": "members", "of": _text(group)})]

    def bind(self, parameter: str, value: object) -> None:
        """Gives a value to the unbound variable that was passed for this parameter."""
        self._effect({"type": "bind", "parameter": _text(parameter), "value": to_json(value)})

    def believe(self, slot: str, value: object) -> None:
        """Sets a belief of the performer. `None` retracts it."""
        self._effect({"type": "set", "slot": _text(slot), "value": to_json(value), "believer": self.performer})

    def set_fact(self, slot: str, value: object) -> None:
        """Sets a fact. `None` retracts it."""
        self._effect({"type": "set", "slot": _text(slot), "value": to_json(value)})

    def chance(self, p: float) -> bool:
        """True with probability `p`. `verify` follows both outcomes, with their odds."""
        if not 0 <= p <= 1:
            raise ValueError(f"a chance is from 0 to 1, and this is {p}")
        return bool(self._ask({"type": "chance", "odds": float(p)}))

    def choose(self, options: Iterable[Option]) -> Option:
        """A free choice of the performer. A run draws it uniformly, and `verify` tries each."""
        # A set's own order differs from one process to the next.
        listed = sorted(options, key=_name) if isinstance(options, (set, frozenset)) else list(options)
        if not listed:
            raise ValueError("there is nothing to choose from")
        names = [_name(option) for option in listed]
        if len(set(names)) < len(names):
            if isinstance(options, (set, frozenset)):
                raise ValueError("the members of this set cannot be put in order by name, so give them as a list")
            names = [f"{name} #{number}" for number, name in enumerate(names, 1)]
        return listed[int(self._ask({"type": "choose", "options": names}))]

    def _seed(self) -> int:
        return int(self._ask({"type": "seed"}))

    def _find(self, subject: str, attribute: str, whose: Message) -> dict[Any, Any]:
        found = self._ask({"type": "find", "subject": _text(subject), "attribute": _text(attribute), **whose})
        return {from_json(entry["key"]): from_json(entry["value"]) for entry in found}

    def _ask(self, request: Message) -> Any:
        with self._lock:
            channel = self._open_channel()
            channel.send(request)
            reply = channel.receive()
        if reply["type"] == "refusal":
            raise ValueError(reply["message"])
        return reply["value"]

    def _effect(self, effect: Message) -> None:
        # Only the binary can tell that an effect is wrong, and by then the function has returned.
        caller = sys._getframe(2)
        effect["place"] = f"{caller.f_code.co_filename}:{caller.f_lineno}".encode(errors="replace").decode()
        with self._lock:
            self._open_channel().queue(effect)

    def _open_channel(self) -> Channel:
        if self._channel is None:
            raise RuntimeError("this call is over; use the one that the activity was given")
        return self._channel

    def _end(self) -> None:
        with self._lock:
            self._channel = None


def _text(name: object) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a name or a slot is a text, not a `{type(name).__name__}`")
    return name


def _name(option: object) -> str:
    """What a trace calls an option. An object's `repr` may hold its address, which would not last."""
    if isinstance(option, (list, tuple)):
        return f"({', '.join(map(_name, option))})"
    if option is None or isinstance(option, (str, int, float)):
        return str(option)
    return str(getattr(option, "name", type(option).__name__))
