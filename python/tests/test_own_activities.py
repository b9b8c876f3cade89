"""Activities that the program itself defines."""

import os
import random
import signal
import threading
import time
from pathlib import Path

import pytest
from conftest import is_gone, values, wait_until, write

import brahms

LOW = "max probability (eventually (finished and fact (Cart.total < 0.5)))"


def totals(run):
    return values(run.records, "Cart.total")


def test_a_run_is_served_in_the_calling_thread_and_replays_without_it(capsys):
    seen = []

    @brahms.activity("test.Work")
    def work(call):
        seen.append((call.time, threading.current_thread()))
        print("working")
        call.bind("result", len(seen))

    run = brahms.load("cart.b").run(seed=1)
    assert totals(run) == [1, 2] and "Cart.total" in run.html
    assert seen == [(10, threading.current_thread()), (20, threading.current_thread())]
    assert capsys.readouterr().out == "working\n" * 2


def test_the_latest_definition_serves_even_where_the_scenario_has_its_own():
    write("work.py", 'import brahms\nbrahms.activity("test.Work")(lambda call: call.bind("result", 1))')
    write("scenario.ron", '(model: "cart.b", python: ["work.py"])')
    with pytest.raises(brahms.Error, match=r"(?s)work\.py.*allow_code=True") as caught:
        brahms.load(".").run()
    assert [(Path(it.file).name, it.line) for it in caught.value.diagnostics] == [("scenario.ron", 1)]
    model = brahms.load(".", allow_code=True)
    assert totals(model.run()) == totals(brahms.load("cart.b", python=Path("work.py")).run()) == [1]
    brahms.activity("test.Unused")(print)
    for result in 2, 3:
        brahms.activity("test.Work")(lambda call, result=result: call.bind("result", result))
        assert totals(model.run()) == [result]


def test_each_run_of_a_sample_begins_from_the_programs_state(capsys):
    seen = ["before"]

    @brahms.activity("test.Work")
    def work(call):
        seen.append("call")
        print("working")
        call.bind("result", len(seen))

    sample = brahms.load("cart.b").sample("eventually (finished and fact (Cart.total = 3))", runs=30, threads=3)
    assert sample.results["p1"].value == 1 and seen == ["before"]
    assert capsys.readouterr().err.count("working") == 60


def test_a_seed_decides_a_run_and_leaves_the_programs_generator_alone():
    brahms.activity("test.Work")(lambda call: call.bind("result", random.random()))
    model, state = brahms.load("cart.b"), random.getstate()
    rows = model.sample(LOW, runs=40, seed=1, threads=1).rows
    assert 8 < rows["p1"].sum() < 32 and rows.equals(model.sample(LOW, runs=40, seed=1, threads=3).rows)
    assert [totals(model.run(seed=seed))[-1] < 0.5 for seed in rows["seed"][:5]] == list(rows["p1"][:5])
    assert random.getstate() == state


def test_verify_takes_a_pure_activity_and_refuses_another():
    def work(call):
        call.bind("result", 0 if call.chance(0.3) else 1)

    model = brahms.load("cart.b")
    brahms.activity("test.Work", pure=True)(work)
    report = model.verify(LOW, "always not fact (Cart.total = 0)", threads=2)
    assert report.results["p1"].value == pytest.approx(0.3)
    assert totals(report.results["p2"].trace)[-1] == 0
    brahms.activity("test.Work")(work)
    with pytest.raises(brahms.Error, match=r"test\.Work"):
        model.verify("terminates")


def test_an_exception_ends_the_run_and_has_its_line():
    calls = []

    @brahms.activity("test.Work", pure=True)
    def work(call):
        calls.append(call)
        raise KeyError("lost")

    model = brahms.load("cart.b")
    run = model.run()
    assert (run.reason, len(calls)) == ("error", 1)
    for message in run.message, model.sample(runs=4).problems[0].message, model.verify().problems[0].message:
        assert "KeyError: 'lost'" in message and f'{__file__}", line' in message


def test_an_activity_that_hangs_is_broken_off():
    @brahms.activity("test.Work")
    def work(call):
        Path("pid").write_text(str(os.getpid()))
        time.sleep(10_000)

    model = brahms.load("cart.b", host_timeout=2)
    assert model.run().reason == "error"
    assert model.sample(runs=1, threads=1).problems[0].kind == "error"
    wait_until(lambda: is_gone(Path("pid").read_text()))


def test_a_copy_that_exits_does_not_end_the_program():
    brahms.activity("test.Work")(lambda call: os._exit(7))
    assert brahms.load("cart.b").sample(runs=5, threads=2).data["endings"]["error"] == 5


def test_any_thread_may_run_a_model_and_nothing_is_left_open():
    brahms.activity("test.Work")(lambda call: call.bind("result", 1))
    model, found = brahms.load("cart.b"), []

    def held():
        return os.listdir("/dev/fd"), signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGCHLD)

    before = held()
    thread = threading.Thread(target=lambda: found.extend([totals(model.run()), model.sample(runs=3).runs]))
    thread.start()
    thread.join()
    assert found == [[1], 3] == [totals(model.run()), model.sample(runs=3).runs]
    assert held() == before
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)
