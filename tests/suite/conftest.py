import subprocess

import pytest
from click.testing import CliRunner

from pytest_codebench.cli import main


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CODEBENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def codebench():
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture(scope="session")
def write():
    def write(folder, files):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        return folder

    return write


@pytest.fixture(scope="session")
def git():
    def git(folder, *words):
        author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        done = subprocess.run(["git", *author, *words], cwd=folder, check=True, capture_output=True)
        return done.stdout.decode().strip()

    return git


@pytest.fixture(scope="session")
def commit(write, git):
    def commit(folder, files, message="Change"):
        write(folder, files)
        git(folder, "init", "--initial-branch=main")
        git(folder, "add", "--all")
        git(folder, "commit", "--message", message)
        return git(folder, "rev-parse", "HEAD")

    return commit
