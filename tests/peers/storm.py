"""Answers the queries in files from `brahms export` with Storm.

Each argument is a file from `--to prism`, or the `.pctl` file from `--to explicit`.
Prints a line for each file: a JSON list with a number, or "infinity", for each query in order.
"""

import json
import math
import sys
from pathlib import Path
from typing import Any

import stormpy  # type: ignore[import-untyped]

QUERY_MARK = "//? "


def load_program(path: Path) -> tuple[Any, Any]:
    lines = path.read_text(encoding="utf-8").splitlines()
    queries = [
        line.removeprefix(QUERY_MARK) for line in lines if line.startswith(QUERY_MARK)
    ]
    program = stormpy.parse_prism_program(str(path))
    properties = stormpy.parse_properties("\n".join(queries), program)
    options = (
        stormpy.BuilderOptions().set_build_all_reward_models().set_build_all_labels()
    )
    return stormpy.build_model(program, options=options), properties


def load_lists(path: Path) -> tuple[Any, Any]:
    model = stormpy.build_model_from_explicit(
        path.with_suffix(".tra"),
        path.with_suffix(".lab"),
        state_rewards=path.with_suffix(".srew"),
    )
    return model, stormpy.parse_properties(path.read_text(encoding="utf-8"))


def answer(path: Path) -> list[float]:
    model, properties = (load_lists if path.suffix == ".pctl" else load_program)(path)

    # Storm's own error must be well below the 1e-6 that is compared.
    environment = stormpy.environments.sound()
    environment.solver().min_max().precision = stormpy.Rational(1e-9)

    results = (
        stormpy.model_checking(model, query, environment=environment)
        for query in properties
    )
    return [result.get_value(model.initial_states[0]) for result in results]


def main() -> None:
    for name in sys.argv[1:]:
        values = answer(Path(name))
        print(
            json.dumps(["infinity" if math.isinf(value) else value for value in values])
        )


if __name__ == "__main__":
    main()
