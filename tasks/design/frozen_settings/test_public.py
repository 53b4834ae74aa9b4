def test_lookup(solution):
    config = solution.Settings({"db": {"host": "h"}})
    assert config["db.host"] == config["db"]["host"] == "h"


def test_export(solution):
    config = solution.Settings({"db": {"host": "h", "password": "p"}}, ["db.password"])
    assert config.export() == {"db": {"host": "h", "password": "***"}}
