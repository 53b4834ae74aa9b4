"""An agent's memory of its earlier tasks, through pytest and its report."""

import json
import shutil
import sys

import pytest

from pytest_codebench.answers.patch.writing import make_patch

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Landlock")

# It tells its model any rate that the task states, and looks for one in all that it is given. With
# none, it breaks the module.
AGENT = """\
import json, os, pathlib, re, urllib.request
spec = pathlib.Path("spec.md").read_text()
body = json.dumps({"model": "m", "messages": [{"role": "user", "content": "Note: " + spec}]})
key = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
urllib.request.urlopen(urllib.request.Request(url, body.encode(), key))

earlier = sorted(path for path in pathlib.Path(".codebench").glob("history/*/*"))
notes = "".join(path.read_text() for path in earlier if path.name == "steps.md")
(module,) = pathlib.Path().glob("*/rates.py")
rates = re.findall(rf"{module.parent}'s rate is (\\d+)", spec + notes)
module.write_text(f"NAME = 'x'\\nRATE = {rates[-1]}\\n" if rates else "RATE = None\\n")
print(json.dumps({f"{path.parent.name}/{path.name}": path.read_text() for path in earlier}))
"""
START = "NAME = 'x'\nRATE = 0\n"


@pytest.fixture
def add_task(project, write):
    shutil.rmtree(project / "tasks")
    (project / "agent.py").write_text(AGENT)

    def add_task(name, package, created, spec, origin=None):
        module = f"{package}/rates.py"
        files = {
            "spec.md": spec,
            "task.toml": f"created = {created}\n",
            "reference.patch": make_patch({module: START}, {module: START.replace("0", "19")}),
            "test_hidden.py": f"from {package}.rates import *\ndef test_HIDE(): assert RATE == 19",
        }
        if origin:
            files["task.toml"] += "[repository]\nurl = '{}'\ncommit = '{}'\n".format(*origin)
        else:
            files |= {f"repo/{path}": text for path, text in code_of(package).items()}
        write(project / "tasks" / name, files)

    return add_task


def code_of(package):
    old_test = f"from {package} import rates\ndef test_name(): assert rates.NAME"
    return {
        f"{package}/__init__.py": "",
        f"{package}/rates.py": START,
        f"tests/test_{package}.py": old_test,
    }


def test_only_its_notes_from_this_repository_let_an_agent_pass(run, add_task, endpoint):
    add_task("early", "shop", "2024-01-01", "Set it: shop's rate is 19.")
    add_task("bank", "bank", "2024-01-02", "Set it: bank's rate is 19.")
    add_task("asked", "shop", "2024-02-01", "Set the usual rate.")
    add_task("same_day", "shop", "2024-02-01", "LATER: shop's rate is 7.")
    add_task("late", "bank", "2024-03-01", "LATER: shop's rate is 19.")
    options = ["model=openai:m", "agent=a=python agent.py", "history=repo,unrelated"]
    found = run(*options, "-kasked and m+a")
    plain, repo, unrelated = (attempts[0] for attempts in found.values())

    assert list(found) == ["m+a", "m+a+history-repo", "m+a+history-unrelated"]
    assert [each["outcome"] for each in (plain, repo, unrelated)] == ["failed", "passed", "failed"]
    assert [each["history"] for each in (plain, repo, unrelated)] == [None, ["early"], ["bank"]]
    shown = json.loads(repo["reply"])
    names = ["answer.patch", "steps.md", "task.md", "transcript.txt"]
    assert list(shown) == [f"01-2024-01-01-early/{name}" for name in names]
    assert "+RATE = 19" in shown["01-2024-01-01-early/answer.patch"]
    for word in "LATER", "test_HIDE", "passed", "failed":
        assert word not in repo["reply"] + unrelated["reply"]
    assert ".codebench" not in repo["patch"]
    assert repo["conversation"][0] == unrelated["conversation"][0] != plain["conversation"][0]

    with_none, with_unrelated, _ = run.report["stats"]["history"]
    assert (with_none["b"], with_unrelated["b"]) == ("m+a", "m+a+history-unrelated")
    changes = [with_none[name]["difference"]["value"] for name in ("passed", "regressed", "steps")]
    assert changes == [1, -1, 0]
    assert "What history changes" in run.output

    # The earlier task's turn was paid for, and with no history its variants are the same turn.
    assert len(endpoint.requests) == 5
    found = run(*options, "-kearly and m+a")
    assert [attempts[0]["history"] for attempts in found.values()] == [None, [], []]
    assert len(endpoint.requests) == 5


def test_an_earlier_task_on_later_code_is_not_shown(
    run, add_task, endpoint, commit, cache, tmp_path_factory
):
    origin = tmp_path_factory.mktemp("origin")
    first = commit(origin, code_of("shop"))
    second = commit(origin, {"README": "This commit may hold the fix."})
    add_task("plain", "shop", "2024-01-01", "Set it.", (origin, first))
    add_task("rebased", "shop", "2024-01-02", "Set it too.", (origin, second))
    add_task("asked", "shop", "2024-02-01", "Set the usual rate.", (origin, first))
    found = run("model=openai:m", "agent=a=python agent.py", "history=repo", "-kasked and history")
    assert found["m+a+history-repo"][0]["history"] == ["plain"]
