def test_through_another_module(solution):
    files = {
        "app/db.py": "",
        "app/api.py": "from . import db",
        "tests/test_api.py": "import app.api",
        "tests/test_other.py": "import os",
    }
    assert solution.affected_tests(files, ["app/db.py"]) == ["tests/test_api.py"]


def test_data(solution):
    files = {"a/test_x.py": "", "b/test_y.py": "", "a/rows.csv": "1,2"}
    assert solution.affected_tests(files, ["a/rows.csv"]) == ["a/test_x.py"]
