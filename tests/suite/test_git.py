import shutil

import pytest

from pytest_codebench.suite.git import checkout, without_credentials

pytestmark = pytest.mark.usefixtures("cache")


def test_a_token_in_a_url_is_not_recorded():
    assert without_credentials("https://me:s@cret@h.test/r@v1") == "https://h.test/r@v1"


def test_a_clone_serves_when_its_origin_is_gone(tmp_path, commit):
    sha, url = commit(tmp_path / "r", {"a.py": ""}), (tmp_path / "r").as_uri()
    tree, _ = checkout(url)
    shutil.rmtree(tmp_path / "r")
    assert checkout(url, sha) == (tree, sha)
    with pytest.warns(UserWarning, match=f"cached commit {sha[:12]}"):
        assert checkout(url, "main") == (tree, sha)


def test_a_checkout_has_every_file_no_history_and_no_link_out(tmp_path, commit, write):
    write(tmp_path, {"secret": "key", "r/kept": "1"})
    (tmp_path / "r/out").symlink_to(tmp_path / "secret")
    (tmp_path / "r/in").symlink_to("kept")
    commit(tmp_path / "r", {".gitattributes": "kept export-ignore"})
    tree, _ = checkout(str(tmp_path / "r"))
    assert sorted(path.name for path in tree.iterdir()) == [".gitattributes", "in", "kept"]


def test_a_clone_and_a_fetch_are_logged_below_the_terminals_level(tmp_path, commit, caplog):
    commit(tmp_path / "r", {"a.py": ""})
    with caplog.at_level("DEBUG", "pytest_codebench.suite.git"):
        checkout(str(tmp_path / "r"))
        checkout(str(tmp_path / "r"))
    steps = [record.message.split()[0] for record in caplog.records if record.levelname != "DEBUG"]
    assert steps == ["cloning", "fetching"]
    assert {record.levelname for record in caplog.records} == {"DEBUG", "INFO"}
