"""A stored grade is reused only with the versions that the task's `requires` resolved to."""

import json
import shutil
import zipfile

import pytest

FLOOR = "from solution import f\ndef test_it(): assert f() >= 1"


def publish(folder, name, version, needs=""):
    info = f"{name}-{version}.dist-info"
    files = {
        f"{name}.py": f"VERSION = {version}",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
    }
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)


@pytest.mark.parametrize("is_remote", [False, True], ids=["local", "remote"])
def test_a_new_release_of_a_dependency_is_graded_again(
    pytester, write_task, monkeypatch, is_remote
):
    wheels, cache = pytester.mkdir("wheels"), pytester.path / "cache"
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    host = {"PIP_FIND_LINKS": wheels, "CODEBENCH_CACHE": cache}
    if is_remote:
        # Only the worker can install the packages.
        workers = "--tx=popen" + "".join(f"//env:{name}={path}" for name, path in host.items())
    else:
        workers = "-n0"
        for name, path in host.items():
            monkeypatch.setenv(name, str(path))
    more = {"task.toml": "requires = ['outer']"}
    write_task("def f(): return 1", FLOOR, more, pytester.path / "tasks/one")
    row = {"task_id": "one", "solution": "import inner\ndef f(): return inner.VERSION - 1"}
    pytester.makefile(".jsonl", samples=json.dumps(row))

    def run():
        options = "--codebench-model=samples.jsonl", "--codebench-checks=hidden"
        return pytester.runpytest_subprocess(*options, workers)

    publish(wheels, "outer", 1, "Requires-Dist: inner\n")
    publish(wheels, "inner", 1)
    run().assert_outcomes(failed=1)
    again = run()
    again.assert_outcomes(failed=1)
    again.stdout.fnmatch_lines(["*1 grade*"])
    publish(wheels, "inner", 2)
    shutil.rmtree(cache)
    run().assert_outcomes(passed=1)
