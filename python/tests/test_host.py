"""`--python FILE`, through the command."""

import csv
import json
import textwrap
from pathlib import Path

import pytest
from conftest import command, events_of, values, write

WORK = ["cart.b", "--python", "work.py"]


def activity(body, top="", pure=False):
    """With no `top`, the body begins on line 5."""
    body = textwrap.indent(textwrap.dedent(body).strip(), "    ")
    top = textwrap.dedent(top).strip()
    write("work.py", f'import brahms\n{top}\n@brahms.activity("test.Work", pure={pure})\ndef work(call):\n{body}\n')


def run(*options, code=0):
    return events_of(command("run", *WORK, "--json", *(options or ["--seed", "1"]), code=code))


def test_a_call_sees_the_model():
    activity("""
        assert call.args == {"round": call.time // 10 - 1, "place": "Store", "result": None}
        assert isinstance(call.args["place"], brahms.Concept) and call.performer == "Cart"
        assert (call.belief("current.note"), call.fact("Cart.note")) == ("mine", "true")
        assert not isinstance(call.fact("Cart.note"), brahms.Concept)
        assert call.fact("Cart.seen") is brahms.UNKNOWN and call.belief("Cart.seen") is None
        assert call.belief('Cart.fares("day")') == 2 and call.fact("Cart tows Apples") is True
        assert call.beliefs("Cart", "fares") == {"day": 2, 7: "Dock"} and call.facts("Cart", "fares") == {}
        assert call.facts(call.performer, "tows") == {"Apples": True}
        assert call.members("Crate") == ["Apples", "Pears"]
        call.bind("result", call.time)
    """)
    assert values(run(), "Cart.total") == [10, 20]


def test_a_call_changes_the_model():
    activity(
        """
        call.believe("Cart.note", "café\\n\\"")
        call.believe('Cart.fares("day")', None)
        call.believe("Cart.fares(7)", call.args["place"])
        call.set_fact("Cart.seen", brahms.UNKNOWN if call.args["round"] else numpy.bool_(True))
        call.set_fact("Cart.fares(1)", numpy.int64(3))
        assert isinstance(call.belief("Cart.fares(7)"), brahms.Concept)
        call.bind("result", numpy.float32(0.5))
        """,
        top="import numpy",
    )
    events = run()
    assert values(events, "Cart.note", "belief") == ['café\n"']
    assert values(events, 'Cart.fares("day")', "belief") == [None]
    assert values(events, "Cart.fares(7)", "belief") == ["Store"]
    assert values(events, "Cart.seen") == [True, {"unknown": True}]
    assert (values(events, "Cart.fares(1)"), values(events, "Cart.total")) == ([3], [0.5])


def test_verify_takes_chance_by_its_odds_and_tries_each_choice():
    activity(
        """
        odds = call.choose([Odds(0.25), Odds(0.5), Odds(0.125)]).value
        call.bind("result", 1 if call.chance(odds) else 0)
        """,
        top="class Odds:\n    def __init__(self, value): self.value = value",
        pure=True,
    )
    queries = [f"-p{it} probability (eventually fact (Cart.total = 1))" for it in ("min", "max")]
    results = json.loads(command("verify", *WORK, "--json", *queries).stdout)["results"]
    assert [it["value"] for it in results] == pytest.approx([1 - 0.875**2, 0.75])


def test_verify_refuses_random():
    activity('call.bind("result", call.random.random())', pure=True)
    done = command("verify", *WORK, "-p", "terminates", code=(1, 2))
    assert "random" in done.stdout + done.stderr


def test_what_is_printed_is_never_protocol():
    activity(
        """
        print('{"type":"error","message":"print"}')
        os.write(1, b'{"type":"error","message":"descriptor"}\\n')
        ctypes.CDLL(None).puts(b"from C")
        os.system("echo from a child; cat; (echo done >&4) 2>/dev/null")
        call.bind("result", 1)
        """,
        top="import ctypes, os\nprint('loading')",
    )
    done = command("run", *WORK, "--json")
    assert values(events_of(done), "Cart.total") == [1]
    counts = [done.stderr.count(it) for it in ("loading", '"print"', '"descriptor"', "from C", "from a child")]
    assert counts == [1, 2, 2, 2, 2]


def test_the_host_imports_neither_pandas_nor_the_driver():
    activity(
        'call.bind("result", len({"pandas", "numpy", "subprocess", "brahms._model"} & set(sys.modules)))', "import sys"
    )
    assert values(run(), "Cart.total") == [0]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ('call.fact("Cart.nothing")', "nothing"),
        ('call.bind("result", [1])', "not a `list`"),
        ('call.bind("result", float("nan"))', "finite"),
        ('call.believe("Cart.note", "\\ud800")', "UnicodeEncodeError"),
        ("call.chance(1.5)", "from 0 to 1"),
        ("call.choose([])", "nothing to choose from"),
        ('bool(call.fact("Cart.seen"))', "neither true nor false"),
    ],
)
def test_an_exception_has_the_users_line_and_the_models(body, words):
    activity(body)
    done = command("run", *WORK, "--json", code=1)
    message = events_of(done)[-1]["message"]
    assert words in message and "cart.b:" in message
    assert 'work.py", line 5, in work' in message and "_call.py" not in message


@pytest.mark.parametrize("body", ['call.bind("result", "text")', 'call.bind("other", 1)', 'call.believe("Cart.x", 1)'])
def test_a_wrong_effect_has_the_users_line(body):
    activity(body)
    assert "work.py:5" in run(code=1)[-1]["message"]


def test_a_crash_has_the_users_line():
    activity("ctypes.string_at(0)", top="import ctypes")
    assert 'work.py", line 5 in work' in command("run", *WORK, code=1).stderr


def test_a_call_is_over_when_its_function_returns():
    activity('calls.append(call)\ncalls[0].bind("result", 1)', top="calls = []")
    assert "this call is over" in run(code=1)[-1]["message"]


def test_a_function_whose_body_would_not_run_is_refused():
    activity("yield")
    assert "no `async` or `yield`" in run(code=1)[-1]["message"]


@pytest.mark.parametrize(
    ("top", "words"),
    [
        ("def (", "SyntaxError"),
        ("import nothing_of_the_kind", "No module named 'nothing_of_the_kind'"),
        ("brahms.activity(print)", "give the name of the class"),
        ('brahms.activity("test.Work")(lambda call: None)', "two functions serve `test.Work`"),
    ],
)
def test_a_file_that_does_not_load_is_bad_input(top, words):
    activity("pass", top=top)
    errors = command("run", *WORK, code=2).stderr
    assert words in errors and 'work.py", line 2' in errors


def test_a_file_runs_once_though_another_imports_it_and_may_have_any_name():
    activity('call.bind("result", 1)', top="print('loading')")
    write("json.py", "import work\nif __name__ == '__main__':\n    raise SystemExit")
    done = command("run", "cart.b", "--python", "json.py", "--python", "work.py")
    assert done.stderr.count("loading") == 1 and not Path("__pycache__").exists()


def totals_of_sample(*options):
    """Whether each run's last total is below one half, and below three, with its seed."""
    questions = [f"-pmax probability (eventually (finished and fact (Cart.total < {it})))" for it in (0.5, 3)]
    done = command("sample", *WORK, "--runs", "40", "--seed", "1", "--csv", "-", *questions, *options)
    return [(row["p1"] == "true", row["p2"] == "true", row["seed"]) for row in csv.DictReader(done.stdout.splitlines())]


@pytest.mark.parametrize(
    ("top", "count"),
    [
        ("import itertools\ncounter = itertools.count(1)", "next(counter)"),
        ("import helper", "next(helper.counter)"),
        ("numbers = open('numbers.txt', 'rb', buffering=0)", "int(numbers.read(1))"),
        (
            "import concurrent.futures, helper\npool = concurrent.futures.ThreadPoolExecutor(1)\npool.submit(int)",
            "pool.submit(next, helper.counter).result()",
        ),
        (
            "import subprocess\nseq = subprocess.Popen(['seq', '999'], stdout=subprocess.PIPE, bufsize=0)",
            "int(seq.stdout.readline())",
        ),
    ],
    ids=["global", "module", "file", "thread", "child"],
)
def test_each_run_of_a_sample_begins_afresh(top, count):
    write("helper.py", "import itertools\ncounter = itertools.count(1)")
    write("numbers.txt", "123456789")
    activity(f'call.bind("result", {count})', top=top)
    assert [it[:2] for it in totals_of_sample("--threads", "2")] == [(False, True)] * 40


@pytest.mark.parametrize(
    ("top", "draw"),
    [
        ("", "call.random.random()"),
        ("import random", "random.random()"),
        ("import random\nown = random.Random()", "own.random()"),
        ("import numpy", "numpy.random.rand()"),
        ("import numpy\nown = numpy.random.default_rng()", "own.random()"),
        ("", 'float(call.choose({"0.1", "0.2", "0.7", "0.8"}))'),
    ],
)
def test_the_seed_alone_decides_what_is_drawn(top, draw):
    activity(f'call.bind("result", {draw})', top=top)
    rows = totals_of_sample("--threads", "1")
    assert 8 < sum(is_low for is_low, _, _ in rows) < 32
    assert rows == totals_of_sample("--threads", "3")
    for is_low, _, seed in rows[-3:]:
        assert (values(run("--seed", seed), "Cart.total")[-1] < 0.5) == is_low


def test_what_a_run_writes_to_a_file_is_there_once():
    activity(
        """
        log.write("call\\n")
        files.append(open("late.txt", "a"))
        files[-1].write("call\\n")
        call.bind("result", 1)
        """,
        top="import atexit\nfiles, log = [], open('log.txt', 'w')\nlog.write('start\\n')\natexit.register(log.write, 'end\\n')",
    )
    totals_of_sample("--threads", "1")
    assert Path("log.txt").read_text().split() == ["start", *["call"] * 80, "end"]
    assert Path("late.txt").read_text().split() == ["call"] * 80
