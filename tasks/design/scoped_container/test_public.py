import pytest


def test_wires_and_closes(solution):
    container, closed = solution.Container(), []
    container.register("url", lambda: "db://", lifetime="singleton")
    container.register("db", lambda url: url + "shop", ["url"], close=lambda db: closed.append(db))
    with container.scope() as scope:
        assert scope.get("db") == "db://shop"
    assert closed == ["db://shop"]


def test_unknown(solution):
    with solution.Container().scope() as scope, pytest.raises(solution.WiringError):
        scope.get("db")
