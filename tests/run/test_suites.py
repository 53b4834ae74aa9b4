import functools
import hashlib
import http.server
import json
import shutil
import threading

import pytest

from pytest_codebench.errors import CodebenchError
from pytest_codebench.importers.published import PUBLISHED, Release
from pytest_codebench.run.suites import load_suites, resolve_suite, split_address

pytestmark = pytest.mark.usefixtures("cache")


def task(folder, spec="Do it."):
    return {f"{folder}/spec.md": spec, f"{folder}/test_hidden.py": "import helper\n"}


def ids(*texts):
    return [task.id for task in load_suites(map(str, texts))[0]]


def test_a_folder_keeps_its_ids_and_brings_its_helpers(tmp_path, write):
    files = task("a") | {"a/task.toml": 'license = "MIT"', "helper.py": "", "conftest.py": ""}
    [loaded], suites = load_suites([str(write(tmp_path / "mine", files))] * 2)
    assert (loaded.id, loaded.suite, suites["mine"].license) == ("a", "mine", "MIT")
    assert set(loaded.support) == {"../helper.py", "../conftest.py"}


def test_several_suites_are_told_apart_even_with_one_name(tmp_path, write):
    write(tmp_path, task("x/tasks/a") | task("y/tasks/a") | task("z/a"))
    suites = tmp_path / "x/tasks", tmp_path / "y/tasks", tmp_path / "z"
    assert ids(*suites) == ["x-tasks:a", "y-tasks:a", "z:a"]


def test_a_package_called_core_does_not_hide_the_core_suite(tmp_path, write, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"core/__init__.py": ""}))
    assert not resolve_suite("core").root.is_relative_to(tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [("humanevl", "one of: core, hard, humaneval,"), ("", "not a folder"),
     ("empty", "holds no task"), ("empty/rows.jsonl", "codebench import")],
)  # fmt: skip
def test_a_mistaken_suite_gets_its_cause(tmp_path, write, monkeypatch, text, message):
    monkeypatch.chdir(write(tmp_path, {"empty/rows.jsonl": ""}))
    with pytest.raises(CodebenchError, match=message):
        resolve_suite(text)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("https://h.test/o/r.git", ("https://h.test/o/r.git", None, "")),
        ("git+https://h.test/o/r@v1#subdirectory=a/b", ("https://h.test/o/r", "v1", "a/b")),
        ("https://u:p@h.test/r@feature/x#a", ("https://u:p@h.test/r", "feature/x", "a")),
        ("ssh://git@h.test/o/r", ("ssh://git@h.test/o/r", None, "")),
        ("git@h.test:o/r.git@v1", ("git@h.test:o/r.git", "v1", "")),
        ("file:///srv/@team/r#a", ("file:///srv/@team/r", None, "a")),
        ("https://github.com/o/r/tree/main/a/b", ("https://github.com/o/r", "main", "a/b")),
        ("no/such@folder", None),
    ],
)
def test_addresses(text, parts):
    assert split_address(text) == parts


def test_a_git_suite_follows_its_branch_and_a_pinned_one_stays(tmp_path, commit, git):
    origin = tmp_path / "their suite"
    first = commit(origin, task("tasks/a") | task("other/z"))
    git(origin, "tag", "v1")
    url = origin.as_uri()
    assert ids(f"{url}#tasks") == ["a"]
    second = commit(origin, task("tasks/b"))
    assert ids(f"{url}#tasks") == ["a", "b"]
    assert resolve_suite(url).info.commit == second
    for pinned in f"git+{url}@v1#subdirectory=tasks", f"{origin}@{first[:9]}#tasks":
        assert (ids(pinned), resolve_suite(pinned).info.commit) == (["a"], first)


@pytest.mark.parametrize(
    ("suffix", "message"),
    [("@v9", "has no revision 'v9'"), ("@--help", "has no revision"), ("#b", "has no folder 'b'"),
     ("#..", "has no folder"), ("-gone", "cannot clone")],
)  # fmt: skip
def test_a_mistaken_git_address_gets_its_cause(tmp_path, commit, suffix, message):
    commit(tmp_path / "r", task("a"))
    with pytest.raises(CodebenchError, match=message):
        resolve_suite((tmp_path / "r").as_uri() + suffix)


@pytest.mark.parametrize("target", ["", ":FOLDER", ":folder"])
def test_an_installed_package_offers_a_suite(tmp_path, write, monkeypatch, target):
    package = f"offers{target.strip(':')}"
    code = "from pathlib import Path\nFOLDER = Path(__file__).parent\nfolder = lambda: str(FOLDER)"
    points = f"[pytest_codebench.suites]\nacme = {package}{target}\nbad = {package}:missing\n"
    files = {
        f"{package}/__init__.py": code,
        "acme-2.0.dist-info/METADATA": "Name: acme\nVersion: 2.0\n",
        "acme-2.0.dist-info/entry_points.txt": points,
    }
    monkeypatch.syspath_prepend(write(tmp_path / "site", files | task(f"{package}/a")))
    assert (ids("acme"), resolve_suite("acme").info.source) == (["a"], "acme (acme 2.0)")
    with pytest.raises(CodebenchError, match="gives no folder"):
        resolve_suite("bad")


@pytest.fixture
def publisher(tmp_path, write, monkeypatch):
    row = {"task_id": 11, "text": "Give 1.", "code": "f = int", "test_list": ["assert f('1') == 1"]}
    site = write(tmp_path / "site", {"mbpp.jsonl": json.dumps(row)})
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{server.server_port}/mbpp.jsonl"
        sha256 = hashlib.sha256(json.dumps(row).encode()).hexdigest()
        monkeypatch.setitem(PUBLISHED, "mbpp", Release(url, sha256))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield site / "mbpp.jsonl"
        server.shutdown()


def test_a_well_known_name_is_downloaded_once(publisher, cache):
    assert ids("mbpp") == ["Mbpp/11"]
    publisher.unlink()
    shutil.rmtree(cache / "suites")
    assert ids("MBPP") == ["Mbpp/11"]


def test_a_failed_download_names_the_file_to_import_and_is_not_kept(publisher):
    good = publisher.read_text()
    publisher.write_text(good.replace("Give", "Take"))
    with pytest.raises(CodebenchError, match=r"wrong checksum.*codebench import mbpp mbpp\.jsonl"):
        resolve_suite("mbpp")
    publisher.unlink()
    with pytest.raises(CodebenchError, match=r"HTTP 404.*codebench import mbpp mbpp\.jsonl"):
        resolve_suite("mbpp")
    publisher.write_text(good)
    assert ids("mbpp") == ["Mbpp/11"]


def test_the_pinned_checksums_are_those_of_the_published_files(data):
    files = {hashlib.sha256(path.read_bytes()).hexdigest() for path in (data / "tasks").iterdir()}
    # The data holds only a part of SWE-bench, and not its published files.
    assert {each.sha256 for each in PUBLISHED.values() if each.format != "swe-bench"} <= files
