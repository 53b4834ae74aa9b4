"""No value of an agent's variable is written out, and masking it changes no label."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from pytest_codebench.cli import main
from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.agents.masking import Mask
from pytest_codebench.models.agents.settings import AgentSettings, given_variables, read_agent
from pytest_codebench.models.agents.variables import Variable, arguments_without_values
from pytest_codebench.models.options import Options
from pytest_codebench.records import Attempt

VALUES = [
    "hunter2",
    "blue-canary",
    "in-the-table",
    "on-the-line",
    "exported-0123456789",
    "proxy-pw",
]
# Passes only if the password is graded as it was written. The second sample quotes it in a failure.
AGENT = """\
import os, sys
print(dict(os.environ), os.environ["DB_PASSWORD"])
code = f"def f():\\n    result = {os.environ['DB_PASSWORD']!r}\\n    return "
code += "len(result)" if sys.argv[1] == "right" else "result"
open("solution.py", "w").write(code + f"  # {os.environ['COLOUR']} {os.environ['OWN_KEY']}")
"""
TABLE = """\
[tool.codebench.agents.listed]
command = "python agent.py wrong"
env = ["PLACE=in-the-table"]
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Landlock")
def test_no_value_is_written_and_the_answer_is_graded_as_it_was(tmp_path, write_task, monkeypatch):
    hidden = "from solution import f\ndef test_it(): assert f() == 7"
    write_task("def f(): return 7", hidden, folder=tmp_path / "tasks" / "seven")
    (tmp_path / "agent.py").write_text(AGENT)
    (tmp_path / "pyproject.toml").write_text(TABLE)
    monkeypatch.setenv("OWN_KEY", "exported-0123456789")
    monkeypatch.setenv("https_proxy", "http://me:proxy-pw@proxy.invalid")
    out = tmp_path / "out"
    command = [sys.executable, "-m", "pytest", "-n0", "--codebench-checks=hidden"]
    command += ["--codebench-model=inline=agent:WHERE=on-the-line python agent.py right"]
    command += ["--codebench-model=agent:listed", "--codebench-agent-env=DB_PASSWORD=hunter2"]
    command += ["--codebench-agent-env", "COLOUR=blue-canary,OWN_KEY,MODE=result"]
    command += [f"--codebench-report=out/r.{suffix}" for suffix in ("json", "html", "md", "csv")]
    command += ["--codebench-store=out/store", "--junitxml=out/junit.xml"]
    for _ in "fresh", "from the store":
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        right, wrong = json.loads((out / "r.json").read_text())["attempts"]
        assert (right["outcome"], wrong["reason"]) == ("passed", "assertion")
        export = ["export", f"{out}/r.json", f"{out}/samples.jsonl", "--model=inline"]
        assert "is masked" in CliRunner().invoke(main, export).output
        written = [path.read_bytes() for path in out.rglob("*") if path.is_file()]
        written += [done.stdout.encode(), done.stderr.encode()]
        assert not [value for value in VALUES for each in written if value.encode() in each]
    assert "2 from the store" in done.stdout
    assert right["code"].startswith("def f():\n    result = '[key]'\n    return len(result)")
    assert "masked" in right["flags"]
    assert "'[key]' == 7" in wrong["output"]["hidden"]


def shown(name, value, spec="", **texts):
    attempt = Attempt("m", "t", 0, "passed", **texts)
    return Mask([Variable(name, value)]).hide_in_attempt(attempt, spec)


PROGRAM = """\
import hashlib, shutil
DEBUG = True
def check(password, x=1):
    shutil.rmtree(x, ignore_errors=True)
    results = sorted(range(4096)), password.encode("utf-8", "strict")
    return hashlib.sha256(results[1]), "interval"
"""


@pytest.mark.parametrize(
    "entry",
    "DEBUG=True N=1 DB_PASSWORD=x DB_PASSWORD=password DB_PASSWORD=return DB_PASSWORD=sorted "
    "DB_PASSWORD=result DB_PASSWORD=interval MAX_TOKENS=4096 ENCODING=utf-8 ERRORS=strict "
    "MSWEA_COST_TRACKING=ignore_errors ALGORITHM=sha256 EMPTY=".split(),
)
def test_code_that_holds_a_value_by_chance_is_left_alone(entry):
    attempt = shown(*entry.split("="), spec="Check an interval.", code=PROGRAM)
    assert (attempt.code, attempt.flags) == (PROGRAM, [])


@pytest.mark.parametrize(
    ("value", "field", "text", "expected"),
    [
        ("x", "reply", "DB_PASSWORD=x\nx\nx = 1", "DB_PASSWORD=[key]\n[key]\nx = 1"),
        ("x", "reply", "{'DB_PASSWORD': 'x'}", "{'DB_PASSWORD': '[key]'}"),
        ('a "b"@c', "reply", 'a \\"b\\"@c a%20%22b%22%40c', "[key] [key]"),
        ("first-line\nsecond-line", "reply", "> second-line", "> [key]"),
        ("swordfish", "code", "swordfish\n", "[key]\n"),
        ("swordfish", "code", "x = 'swordfish'  # swordfish.", "x = '[key]'  # [key]."),
        ("swordfish", "patch", "diff --git a b\n+swordfish\n", "diff --git a b\n+[key]\n"),
        ("password", "patch", "diff --git a b\n f(password)", "diff --git a b\n f(password)"),
    ],
)
def test_where_a_secret_is_masked(value, field, text, expected):
    assert shown("DB_PASSWORD", value, **{field: text})[field] == expected


def test_a_sealed_answer_opens_only_with_the_same_value():
    mask, answer = Mask([Variable("MY_KEY", "hunter2")]), "key = 'hunter2'  # [key]"
    assert mask.unseal(mask.seal(answer)) == answer
    assert Mask([Variable("MY_KEY", "hunter3")]).unseal(mask.seal(answer)) is None


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("--codebench-agent-env=A=x y,B,c=d=e", "--codebench-agent-env=A=***,B,c=***"),
        ("--codebench-agent-env=own,A=hun,ter2", "--codebench-agent-env=own,A=***,***"),
        ("--codebench-agent=mine=A='x y' run", "--codebench-agent=mine=A=*** run"),
        ("--codebench-agent=A=x run --n=2", "--codebench-agent=A=*** run --n=2"),
        ("--codebench-model=a=agent:env b=x run", "--codebench-model=a=agent:env b=*** run"),
        ("--codebench-model=GPT=samples.jsonl", "--codebench-model=GPT=samples.jsonl"),
        ("addopts=--codebench-agent-env=A=x", "addopts=--codebench-agent-env=A=***"),
    ],
)
def test_the_command_line_keeps_all_but_the_values(given, expected):
    assert arguments_without_values([given], ["m", "m+mine"]) == [expected]


def test_a_variable_before_a_command_is_not_taken_for_the_agents_name(connect, tmp_path):
    agent = read_agent("DB_PASSWORD=hunter2 true", Options(), tmp_path, connect().provider)
    assert (agent.name, agent.settings.command) == ("true", "DB_PASSWORD=hunter2 true")


def test_the_rest_of_a_value_with_a_comma_is_not_quoted():
    with pytest.raises(CodebenchError, match="holds a comma") as refusal:
        given_variables(AgentSettings("true", env=["DB_PASSWORD=hun", "ter2"]))
    assert "ter2" not in str(refusal.value)
