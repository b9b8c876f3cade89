"""These tests use the installed package and its command."""

import json
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

from brahms._call import ACTIVITIES
from brahms._command import binary

REPOSITORY = Path(__file__).parents[2]

CART = """
area Dock instanceof Building {}
area Store instanceof Building {}
class Crate {}
object Apples instanceof Crate {}
object Pears instanceof Crate {}
agent Cart {
  location: Dock;
  attributes: public double total; public int rounds; public string note; public map fares; public boolean seen;
  relations: public Crate tows;
  initial_beliefs: (current.rounds = 0); (current.note = "mine"); (current.fares("day") = 2); (current.fares(7) = Dock);
  initial_facts: (current.note = "true"); (current.seen = unknown); (current tows Apples);
  activities:
    java work(int round, Building place, double result) { class: "test.Work"; max_duration: 10; }
  workframes:
    workframe go {
      repeat: true;
      variables: forone(double) result;
      when(knownval(current.rounds < 2))
      do {
        work(current.rounds, Store, result);
        conclude((current.total = result));
        conclude((current.rounds = current.rounds + 1));
      }
    }
}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test has a folder with `cart.b`, and no activity of another's."""
    monkeypatch.chdir(tmp_path)
    write("cart.b", CART)
    ACTIVITIES.clear()
    return tmp_path


def write(name, text):
    Path(name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")


def command(*arguments, code=0):
    environment = {**os.environ, "BRAHMS_PYTHON": sys.executable}
    done = subprocess.run([binary(), *arguments], capture_output=True, text=True, env=environment, check=False)
    assert done.returncode in (code if isinstance(code, tuple) else [code]), done.stdout + done.stderr
    return done


def events_of(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def values(events, slot, kind="fact"):
    return [it["value"] for it in events if it["event"] == kind and it["slot"] == slot]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_gone(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False).stdout
    return state.strip()[:1] in ("", "Z")
