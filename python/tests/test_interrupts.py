"""Ctrl-C, as a terminal sends it to the whole group and as a notebook may send it to the program alone."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import is_gone, wait_until, write

import brahms

PROGRAM = """
import os, pathlib, signal, sys, time, brahms
signal.signal(signal.SIGINT, signal.default_int_handler)

@brahms.activity("test.Work", pure=True)
def work(call):
    with open("pids", "a") as pids:
        print(os.getpid(), file=pids)
    time.sleep(float(sys.argv[1]))
    call.bind("result", call.args["round"])

model = brahms.load("cart.b", set={"Cart.rounds": int(sys.argv[2])}, host_timeout="1h")
try:
    print(eval(sys.argv[3]))
except KeyboardInterrupt:
    print("raised")
"""


def start(pause, rounds, expression):
    write("program.py", PROGRAM)
    arguments = [sys.executable, "program.py", str(pause), str(rounds), expression]
    program = subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True)
    wait_until(lambda: Path("pids").exists() and Path("pids").read_text())
    return program


@pytest.mark.parametrize("send", [os.killpg, os.kill])
@pytest.mark.parametrize(
    ("rounds", "expression", "printed"),
    [
        (-(10**9), "model.run().reason", b"stopped\n"),
        (0, "(lambda it: (it.complete, len(it.rows) == it.runs))(model.sample(runs=10**9))", b"(False, True)\n"),
        (-(10**9), "model.verify('terminates').results['p1'].verdict", b"inconclusive\n"),
    ],
    ids=["run", "sample", "verify"],
)
def test_the_first_gives_what_was_found(send, rounds, expression, printed):
    program = start(0, rounds, expression)
    send(program.pid, signal.SIGINT)
    output, errors = program.communicate(timeout=120)
    assert output == printed and b"Ctrl-C stopped" in errors, errors


@pytest.mark.parametrize("expression", ["model.run()", "model.sample()"])
def test_a_hanging_activity_cannot_outlast_the_second(expression):
    program = start(10_000, 0, expression)

    def has_ended():
        if program.poll() is None:
            os.kill(program.pid, signal.SIGINT)
        return program.poll() is not None

    wait_until(has_ended)
    wait_until(lambda: all(map(is_gone, Path("pids").read_text().split())))
    with pytest.raises(ProcessLookupError):
        os.killpg(program.pid, 0)


def test_a_timeout_gives_what_was_found():
    @brahms.activity("test.Work", pure=True)
    def work(call):
        call.bind("result", call.args["round"])

    assert brahms.load("cart.b", set={"Cart.rounds": -(10**9)}).run(timeout=1).reason == "stopped"
    assert not brahms.load("cart.b").sample(runs=10**9, timeout=1, max_memory="2G").complete
