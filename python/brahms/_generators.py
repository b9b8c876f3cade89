"""Random generators other than a call's own.

Each run of a sample is a copy of one process. Left alone, a generator would give every run the same numbers.
"""

from __future__ import annotations

import random
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any


class Generators:
    """The shared ones of `random` and NumPy, and those among the globals of the activities' modules."""

    def __init__(self, functions: Iterable[object]) -> None:
        self._found = _find(functions)

    def seed(self, seed: int) -> None:
        for name, generator in self._found:
            # By name, so that one which no activity uses has no effect on the others.
            own = random.Random(f"{seed} {name}").getrandbits(64)
            if isinstance(generator, random.Random):
                generator.seed(own)
            elif hasattr(generator, "seed"):
                generator.seed(divmod(own, 1 << 32))
            else:
                generator.state = type(generator)(own).state

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Puts them back afterwards, so that a run's seed does not decide what its caller draws next."""
        states = [generator.__getstate__() for _, generator in self._found]
        try:
            yield
        finally:
            for (_, generator), state in zip(self._found, states):
                generator.__setstate__(state)


def _find(functions: Iterable[object]) -> list[tuple[str, Any]]:
    found: list[tuple[str, Any]] = [("random", random.random.__self__)]  # type: ignore[attr-defined]
    if "numpy" in sys.modules:
        # NumPy imports this on first use.
        numpy = sys.modules["numpy"].random
        found.append(("numpy.random", numpy.rand.__self__))
    for scope in {id(it): it for it in (getattr(it, "__globals__", {}) for it in functions)}.values():
        for name, value in list(scope.items()):
            kind = type(value)
            if kind is random.Random or ("numpy" in sys.modules and kind is numpy.RandomState):
                found.append((name, value))
            elif "numpy" in sys.modules and kind is numpy.Generator:
                found.append((name, value.bit_generator))
    # Two files may each have an `rng`, and those must not be twins.
    names = [name for name, _ in found]
    return [(f"{name} {names[:index].count(name)}", it) for index, (name, it) in enumerate(found)]
