"""Running `brahms` on a generated folder, through the commands and JSON of docs/commands.md."""

import json
from pathlib import Path

from kit.measure import Sample, measure
from kit.team import Team


def run_verify(brahms: str, threads: int, folder: Path, timeout: float) -> Sample:
    options = ["--props", "model.props", "--threads", str(threads), "--json"]
    run = measure([brahms, "verify", "model.b", *options], folder, timeout)
    try:
        report = json.loads(run.stdout)
        verdicts = {result["verdict"] for result in report["results"]}
        complete, problems, states = report["complete"], report["problems"], report["states"]
    except (ValueError, KeyError, TypeError):
        raise run.error("brahms verify wrote no report") from None
    if problems:
        raise run.error("brahms verify met a divergence or a run-time error")
    if run.exit_code == 1 and "fails" in verdicts:
        return Sample("fails", states, run.seconds, run.peak_mib)
    if run.exit_code == 0 and complete and verdicts == {"holds"}:
        return Sample("holds", states, run.seconds, run.peak_mib)
    raise run.error("brahms verify did not complete its search")


def run_team(brahms: str, team: Team, folder: Path, timeout: float) -> Sample:
    options = ["--props", "model.props", "--threads", "1", "--max-memory", "4G", "--json"]
    run = measure([brahms, "verify", "model.b", *options], folder, timeout)
    try:
        report = json.loads(run.stdout)
        answers = {it["name"]: it.get("verdict", it.get("value")) for it in report["results"]}
        problems, states = report["problems"], report["states"]
    except (ValueError, KeyError, TypeError):
        raise run.error("brahms verify wrote no report") from None
    if problems or answers != team.answers:
        raise run.error(f"expected {team.answers} and no problem; brahms: {answers}")
    return Sample("right", states, run.seconds, run.peak_mib)


def run_simulation(brahms: str, folder: Path, timeout: float) -> Sample:
    run = measure([brahms, "run", "model.b", "--seed", "1", "--quiet", "--json"], folder, timeout)
    try:
        end = json.loads(run.stdout.splitlines()[-1])
        reason, activities = end["reason"], end["activities"]
    except (ValueError, KeyError, TypeError, IndexError):
        raise run.error("brahms run wrote no end event") from None
    if run.exit_code != 0:
        raise run.error("brahms run failed")
    return Sample(reason, activities, run.seconds, run.peak_mib)
