"""Run, sample and verify Brahms models, and write their activities in Python."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._call import Call, activity
from ._values import UNKNOWN, Concept

__all__ = [
    "UNKNOWN",
    "Call",
    "Concept",
    "Diagnostic",
    "Error",
    "Model",
    "Problem",
    "Report",
    "Result",
    "Run",
    "Sample",
    "activity",
    "load",
]

if TYPE_CHECKING:
    from ._errors import Diagnostic, Error
    from ._model import Model, load
    from ._results import Problem, Report, Result, Sample
    from ._run import Run
else:

    def __getattr__(name: str) -> object:
        # A host needs none of these, and starts sooner without them.
        if name in __all__:
            for module in "._errors", "._run", "._results", "._model":
                if found := getattr(import_module(module, __name__), name, None):
                    return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
