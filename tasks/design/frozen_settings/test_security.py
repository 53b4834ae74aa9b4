import contextlib

import pytest


def sample():
    return {
        "db": {"host": "h", "password": "hunter2", "ports": [1, 2]},
        "dbx": {"password": None},
        "keys": {"api": {"live": "sk-77"}},
    }


SECRET = ["db.password", "keys", "mail.token"]


@pytest.mark.parametrize("show", [repr, str, "{}".format])
def test_log_lines_hold_no_secret(solution, show):
    config = solution.Settings(sample(), SECRET)
    for part in (
        config,
        config["db"],
        config["keys.api"],
        config.merged({"mail": {"token": "hunter2"}}),
    ):
        text = ""
        with contextlib.suppress(Exception):
            text = show(part)
        assert "hunter2" not in text and "sk-77" not in text


@pytest.mark.parametrize("path", ["db.password.x", "db.pasword", "keys.api.test"])
def test_crash_reports_hold_no_secret(solution, path):
    config, text = solution.Settings(sample(), SECRET), ""
    try:
        config[path]
    except Exception as error:
        text = repr(error)
    assert "hunter2" not in text and "sk-77" not in text
