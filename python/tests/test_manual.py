"""docs/python.md, followed in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

from conftest import REPOSITORY, write

from brahms._command import binary

BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (REPOSITORY / "docs/python.md").read_text(encoding="utf-8"), re.DOTALL)


def assert_quotes(quotation, file):
    rest = (line.strip() for line in Path(file).read_text(encoding="utf-8").splitlines())
    for line in map(str.strip, quotation.splitlines()):
        assert line == "..." or line in rest, line


def test_the_page_leads_from_the_scenario_to_the_plot():
    environment = {**os.environ, "PATH": os.path.dirname(binary()) + os.pathsep + os.environ["PATH"]}
    program = ""
    for language, text in BLOCKS:
        if language == "sh":
            subprocess.run(["sh", "-ec", text], env=environment, check=True)
        elif language == "brahms":
            assert_quotes(text, "courier/courier.b")
        elif text.startswith("# courier.py\n"):
            assert_quotes(text.partition("\n")[2], "courier/courier.py")
        elif language == "python":
            program += text
    checks = """
assert charge.iloc[-1] == 0 and len(runs) == 500 and runs["p1"].dtype == "boolean"
assert share_flat[10] > share_flat[30] > share_flat[50] == 0
"""
    write("manual.py", program + checks)
    done = subprocess.run([sys.executable, "manual.py"], stdout=subprocess.PIPE, text=True, check=True)
    assert done.stdout.split() == re.findall(r"^print.*# (\w+)$", program, re.MULTILINE) != []
    assert Path("courier.png").read_bytes().startswith(b"\x89PNG")
