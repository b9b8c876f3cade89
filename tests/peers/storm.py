"""Answers the queries in files from `brahms export` with Storm.

Each argument is a file from `--to prism`, or the `.pctl` file from `--to explicit`.
Prints a line for each file: a JSON list with an answer for each query in order. That is a number, "infinity",
null if no way of choosing meets a bound, or "skipped" if Storm cannot say.
"""

import functools
import json
import math
import re
import signal
import sys
import tempfile
from pathlib import Path
from typing import Any

import stormpy  # type: ignore[import-untyped]

QUERY = re.compile(r'^(?://\? )?("q\d.*)$|^// (ratio .*)$', re.MULTILINE)

# Some of Storm's loops never end.
SECONDS_FOR_A_FILE = 120


class Export:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.queries = ["".join(it) for it in QUERY.findall(path.read_text(encoding="utf-8"))]
        is_program = path.suffix != ".pctl"
        self.program = stormpy.parse_prism_program(str(path)) if is_program else None

    @functools.cached_property
    def model(self) -> Any:
        if self.program:
            return self.built(float)
        if self.path.with_suffix(".drn").exists():
            return stormpy.build_model_from_drn(str(self.path.with_suffix(".drn")))
        return stormpy.build_model_from_explicit(
            self.path.with_suffix(".tra"),
            self.path.with_suffix(".lab"),
            state_rewards=self.path.with_suffix(".srew"),
        )

    def built(self, value_type: Any) -> Any:
        options = stormpy.BuilderOptions().set_build_all_reward_models().set_build_all_labels()
        return stormpy.build_model[value_type](self.program, options=options)

    def answer(self, query: str) -> float | str | None:
        if query.startswith("ratio "):
            _, optimum, first, second = query.split()
            automaton = as_automaton(self.model, first, second)
            # Its sound solvers refuse some automata.
            environment = precise(stormpy.environments.default(automaton))
            environment.solver().force_soundness = False
            environment.solver().min_max().method = stormpy.environments.MinMaxMethod.VALUE_ITERATION
            return check(automaton, f"R{optimum}=? [ LRA ]", environment)
        if "multi(" in query:
            return self.trade(query) if self.program else "skipped"
        if "quantile(" in query and ">=1.0 " in query:
            return "skipped"
        return check(self.model, query, precise(stormpy.environments.sound()))

    def trade(self, query: str) -> float | str | None:
        """In exact arithmetic, since in doubles it stops at about four digits."""
        # With two objectives, Storm does not count a run that misses a reward's goal as infinite.
        goals = re.findall(r'R\{"\w+"\}[^[]*(\[ F [^]]*\])', query)
        query = query.removesuffix(");") + "".join(f", P>=1 {goal}" for goal in goals) + ");"
        environment = stormpy.environments.exact()
        environment.modelchecker().multi().precision = stormpy.Rational(1e-9)
        try:
            return check(self.built(stormpy.Rational), query, environment)
        except RuntimeError:  # It has not implemented the trivial cases.
            return "skipped"


def precise(environment: Any) -> Any:
    """Storm's own error must be well below the 1e-6 that is compared."""
    environment.solver().min_max().precision = stormpy.Rational(1e-9)
    return environment


def check(model: Any, query: str, environment: Any) -> float | str | None:
    [formula] = stormpy.parse_properties(query)
    result = stormpy.model_checking(model, formula, only_initial_states=True, environment=environment)
    if result.is_pareto_curve_check_result():
        # So it answers a quantile that no time attains.
        return "infinity"
    if result.is_qualitative():
        return None
    value = float(result.get_value(model.initial_states[0]))
    return "infinity" if math.isinf(value) else value


def as_automaton(model: Any, first: str, second: str) -> Any:
    """A Markov automaton whose time is the second reward, so that its long-run average is the ratio."""
    earned, spent = (list(model.reward_models[name].state_rewards) for name in (first, second))
    count, matrix, initial = model.nr_states, model.transition_matrix, model.initial_states[0]
    waits = [state for state in range(count) if spent[state] > 0]
    entries = list(range(count))
    for index, state in enumerate(waits):
        entries[state] = count + index
    with tempfile.NamedTemporaryFile("w", suffix=".drn") as file:
        file.write("@type: Markov Automaton\n@parameters\n\n@reward_models\nearned\n")
        file.write(f"@nr_states\n{count + len(waits)}\n@nr_choices\n{matrix.nr_rows + len(waits)}\n@model\n")
        for state in range(count):
            file.write(f"state {state} !0 [0]{' init' * (state == entries[initial])}\n")
            rows = range(matrix.get_row_group_start(state), matrix.get_row_group_end(state))
            for action, row in enumerate(rows):
                file.write(f"\taction {action} [{0 if spent[state] else earned[state]}]\n")
                branches = sorted((entries[it.column], it.value) for it in matrix.get_row(row))
                file.writelines(f"\t\t{target} : {odds}\n" for target, odds in branches)
        for state in waits:
            mark = " init" * (state == initial)
            file.write(f"state {entries[state]} !{1 / spent[state]} [{earned[state] / spent[state]}]{mark}\n")
            file.write(f"\taction 0 [0]\n\t\t{state} : 1\n")
        file.flush()
        return stormpy.build_model_from_drn(file.name)


def main() -> None:
    for name in sys.argv[1:]:
        signal.alarm(SECONDS_FOR_A_FILE)
        export = Export(Path(name))
        print(json.dumps([export.answer(query) for query in export.queries]), flush=True)


if __name__ == "__main__":
    main()
