"""`brahms.load`, and what its commands give."""

import math
import pickle
import subprocess
import sys
from datetime import timedelta
from html.parser import HTMLParser
from importlib import resources
from pathlib import Path

import pandas
import pytest
from conftest import command, values, write

import brahms

DOSED = "fact (Patient.dosed = true)"


@pytest.fixture
def ward():
    command("new", "ward")
    return brahms.load("ward")


def test_a_run_has_its_events_and_its_trace(ward, monkeypatch):
    monkeypatch.chdir("ward")
    run = ward.run(seed=1)
    assert (run.seed, run.reason, run.time, run.message) == (1, "finished", 600, None)
    events = run.events
    assert (events["time"].dtype, events["who"].dtype, events["value"].dtype) == ("int64", "string", object)
    assert list(events[(events.event == "fact") & (events.slot == "Patient.dosed")].value) == [True]
    write("run.ron", run.ron)
    assert "Finished at 09:10:00" in command("replay", ".", "run.ron").stdout
    assert ward.run(seed=1, until=timedelta(minutes=1)).time == 60


def test_a_run_with_no_events_has_the_same_columns(ward):
    write("empty.b", "agent Nobody {}")
    events = brahms.load("empty.b").run().events
    assert events.empty and events.dtypes.equals(ward.run().events.dtypes)


def test_rows_have_types_and_keep_what_a_cut_leaves_open(ward):
    formulas = f"eventually {DOSED}", "deadlock free", f"min expected time until ({DOSED})"
    whole, cut = (ward.sample(*formulas, runs=50, seed=1, until=until) for until in (None, 400))
    types = cut.rows.dtypes.astype(str)[["seed", "end", "p1", "p3", "p3: at least", "Nurse: sent", "Nurse: cost"]]
    assert list(types) == ["int64", "string", "boolean", "Float64", "Float64", "int64", "float64"]
    assert whole.rows.dtypes.equals(cut.rows.dtypes) and "p2" not in cut.rows
    is_late = whole.rows["p3"] > 400
    assert 0 < is_late.sum() < 50
    assert list(cut.rows["p1"].isna()) == list(cut.rows["p3"].isna()) == list(is_late)
    assert list(cut.rows["p3: at least"]) == list(whole.rows["p3"].clip(upper=400))
    assert whole.results["p3"].value == pytest.approx(whole.rows["p3"].mean())
    assert (cut.results["p3"].upper, cut.exit_code, cut.results["p2"].value) == (math.inf, 3, None)
    assert "no run followed beyond" in repr(cut)


def test_a_column_has_the_type_of_its_question_whatever_its_name(ward):
    write("odd.props", "property seed: always false;\nquery NA: min expected time until (false);")
    rows = ward.sample(props="odd.props", runs=3).rows
    assert rows["property seed"].equals(pandas.Series([False] * 3, dtype="boolean"))
    assert list(rows["NA"]) == [math.inf] * 3


def test_a_team_has_its_size_and_a_sample_its_episodes(ward):
    command("new", "team", "--from", "hospital-ward")
    team = brahms.load("team/shift.ron", members={"Nurse": 2, "Robot": 1.0})
    facts = ["Ward.shift", "Ward.open", "Robot_1.stage"]
    sample = team.sample(runs=5, seed=1, until="3h", warm_up="1h", record=facts)
    episodes, wait = sample.episodes, sample.results["wait"]
    types = episodes.dtypes.astype(str)[["member", "end", "wait", "open", *facts]]
    assert list(types) == ["string", "Int64", "int64", "bool", "Int64", "boolean", "string"]
    assert set(episodes.member) == {"Nurse_1", "Nurse_2"} and episodes.start.min() >= 3600
    assert list(episodes.end.isna()) == list(episodes.open) and episodes.open.sum() == wait.data["open"] > 0
    assert wait.value == pytest.approx(episodes.wait.mean())
    assert wait.quantiles[0.5] == episodes.wait.quantile(0.5, interpolation="lower")
    assert list(sample.rows["wait: at least"]) == pytest.approx(list(episodes.groupby("run").wait.mean()))
    assert list(sample.rows["Ward.shift"]) == [28800] * 5
    assert "Robot_2" not in set(team.run(seed=1).events.who)
    assert ward.sample(runs=2).episodes.dtypes.equals(episodes.drop(columns=facts).dtypes)
    with pytest.raises(brahms.Error, match="whole number"):
        brahms.load("team", members={"Robot": -1})


def test_a_failing_seed_and_a_counterexample_are_runs(ward):
    def doses(run):
        return values(run.records, "Nurse.gaveDose") + values(run.records, "Robot.gaveDose")

    assert doses(ward.run(seed=ward.sample(runs=500, seed=1).results["onlyOnce"].seed)) == [True, True]
    report = ward.verify()
    holds, fails = report.results["dosed"], report.results["onlyOnce"]
    assert (holds.verdict, holds.trace, fails.verdict, report.exit_code) == ("holds", None, "fails", 1)
    assert isinstance(fails.trace, brahms.Run) and doses(fails.trace) == [True, True]
    assert "A run that breaks onlyOnce" in fails.trace.html
    assert pickle.loads(pickle.dumps(report)).results["onlyOnce"].trace.events.equals(fails.trace.events)


def test_a_loop_and_a_limit():
    write(
        "guard.b",
        """agent Guard { attributes: public int laps; initial_beliefs: (current.laps = 0);
             activities: primitive_activity pace() { max_duration: 5; }
             workframes: workframe patrol { repeat: true; do { pace(); conclude((current.laps = current.laps + 1)); } } }""",
    )
    model = brahms.load("guard.b")
    trace = model.verify("terminates").results["p1"].trace
    assert "patrol" in list(trace.events["name"][trace.loop_from :].dropna())
    report = model.verify("always not fact (Guard.laps < 0)", max_states=100)
    assert (report.results["p1"].verdict, report.stopped_by, report.complete) == ("inconclusive", "states", False)


SHOWN = """agent A { attributes: public TYPE x; public TYPE y; initial_beliefs: (current.x = unknown);
             workframes: workframe copy { do { conclude((current.y = current.x)); } } }"""


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        *[("double", it) for it in (1e-7, -2.5, 1e22)],
        *[("string", it) for it in ('say "no", \\ é\n', "", "-p")],
        ("int", pandas.Series([-5]).iloc[0]),
        ("boolean", False),
        ("Agent", "A"),
        ("int", brahms.UNKNOWN),
    ],
)
def test_a_setting_arrives_as_it_was_given(kind, value):
    write("shown.b", SHOWN.replace("TYPE", kind))
    events = brahms.load("shown.b", set={"A.x": value}).run().events
    assert list(events[events.event == "belief"].value) == [value]


def test_bad_input_raises_with_its_diagnostics(ward):
    write("bad.b", "agent A {\n  location: Nowhere; }\nagent B memberof Nothing {}")
    with pytest.raises(brahms.Error, match=r"bad\.b:2:13: .*Nowhere") as caught:
        brahms.load("bad.b")
    assert [(Path(it.file).name, it.line) for it in caught.value.diagnostics] == [("bad.b", 2), ("bad.b", 3)]
    assert pickle.loads(pickle.dumps(caught.value)).diagnostics == caught.value.diagnostics
    for attempt, words in [
        (lambda: brahms.load("missing"), "no file or folder"),
        (lambda: brahms.load("ward", set={"Nurse.patince": 5}), "patince"),
        (lambda: brahms.load("ward", set={"Patient.dosed": math.nan}), "finite"),
        (lambda: brahms.load("ward", set={"Nurse.location": "Dok"}), "Dok"),
        (lambda: brahms.load("ward", until="soon"), "not a time"),
        (lambda: ward.verify("always crash"), "<p1>:1:8"),
        (lambda: ward.sample(runs=0), "--runs"),
        (lambda: ward.run(seed="--help"), "--seed"),
    ]:
        with pytest.raises(brahms.Error, match=words):
            attempt()


def test_text_stays_text_in_a_notebook():
    text = "'></iframe></script><img src=x onerror=alert(1)>&amp;"
    write("loud.b", f'agent A memberof SystemGroup {{ workframes: workframe w {{ do {{ println("\\"{text}"); }} }} }}')
    run = brahms.load("loud.b").run()
    assert list(run.events["text"].dropna()) == [f'"{text}']

    def tags(page):
        found, parser = [], HTMLParser()
        parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
        parser.feed(page)
        return found

    [(tag, frame)] = tags(run._repr_html_())
    assert tag == "iframe" and frame["srcdoc"] == run.html and "allow-same-origin" not in frame["sandbox"]
    assert "onerror" in run.html and "img" not in dict(tags(run.html))


def test_only_tables_need_pandas(ward):
    program = """if True:
        import sys; sys.modules["pandas"] = None
        import brahms
        model = brahms.load("ward")
        run = model.run()
        print(bool(run.records and run._repr_html_()), model.sample(runs=2).runs, model.verify().exit_code)
        run.events"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert done.stdout == "True 2 1\n" and "tables need pandas" in done.stderr


def test_the_package_is_typed_and_has_each_name_that_it_lists():
    assert resources.files("brahms").joinpath("py.typed").is_file()
    assert [getattr(brahms, name).__name__ for name in brahms.__all__ if name != "UNKNOWN"] == brahms.__all__[1:]
