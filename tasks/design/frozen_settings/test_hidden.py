import json

import pytest


def sample():
    return {
        "db": {"host": "h", "password": "hunter2", "ports": [1, 2]},
        "dbx": {"password": None},
        "keys": {"api": {"live": "sk-77"}},
    }


SECRET = ["db.password", "keys", "mail.token"]


@pytest.fixture
def config(solution):
    return solution.Settings(sample(), secret=iter(SECRET))


def test_mapping(solution, config):
    assert (list(config), len(config), len(config["keys"])) == (["db", "dbx", "keys"], 3, 1)
    assert isinstance(config["keys.api"], solution.Settings)
    assert (config["db.ports"], config["keys.api.live"]) == ((1, 2), "sk-77")
    assert "dbx.password" in config and config.get("dbx.password", 1) is None
    with pytest.raises(TypeError):
        config["db"] = 1


@pytest.mark.parametrize("path", ["x", "db.x", "db.host.h", "db.ports.0", "dbx.password.x", "db."])
def test_missing(config, path):
    with pytest.raises(KeyError):
        config[path]
    assert path not in config and config.get(path, 5) == 5


def test_export(config):
    db = {"host": "h", "password": "***", "ports": [1, 2]}
    assert config.export() == {"db": db, "dbx": {"password": None}, "keys": "***"}
    assert config["db"].export() == db
    assert (config["keys"].export(), config["keys.api"].export()) == (
        {"api": "***"},
        {"live": "***"},
    )


def test_nothing_is_shared(solution):
    values, secret, extra = sample(), list(SECRET), {"new": {"list": [1]}}
    config = solution.Settings(values, secret)
    bigger = config.merged(extra)
    values["db"]["ports"].append(3)
    extra["new"]["list"].clear()
    secret.clear()
    config.export()["db"]["ports"].clear()
    assert config["db"].export() == {"host": "h", "password": "***", "ports": [1, 2]}
    assert bigger["new.list"] == (1,) and "new" not in config


def test_merged(config):
    new = config.merged(
        {"mail": {"token": "t"}, "dbx": None, "db": {"ports": {"a": 1}, "user": "u"}, "keys": {}}
    )
    assert json.dumps(new.export()) == json.dumps(
        {
            "db": {"host": "h", "password": "***", "ports": {"a": 1}, "user": "u"},
            "dbx": None,
            "keys": "***",
            "mail": {"token": "***"},
        }
    )
    assert (new["db.password"], new["keys.api.live"]) == ("hunter2", "sk-77")
    assert config["keys"].merged({"test": "x"}).export() == {"api": "***", "test": "***"}


def test_equality(solution):
    a = solution.Settings({"x": {"p": 1, "q": [2]}, "y": 0}, ["x"])
    b = solution.Settings({"y": 0.0, "x": {"q": [2], "p": 1}})
    assert a == b and hash(a) == hash(b)
    assert a != a.merged({"x": {"p": 2}})


def test_repr(solution):
    assert repr(solution.Settings({"a": 1, "b": "c"})) == "Settings({'a': 1, 'b': 'c'})"
