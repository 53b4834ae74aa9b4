import json


def task(folder):
    return {f"{folder}/spec.md": "Do it.", f"{folder}/test_hidden.py": "import helper\n"}


def test_list_prints_the_tasks(tmp_path, write, codebench, monkeypatch):
    settings = 'category = "web\\u001b[2J"\ncwe = [79, 89]'
    write(tmp_path, task("tasks/a") | task("tasks/b") | {"tasks/b/task.toml": settings})
    monkeypatch.chdir(tmp_path)
    assert [line.split() for line in codebench("list").output.splitlines()] == [
        ["ID", "CATEGORY", "CHECKS", "CWE"],
        ["a", "-", "hidden", "-"],
        ["b", "web\\x1b[2J", "hidden", "79,89"],
        ["2", "tasks"],
    ]
    assert json.loads(codebench("list", "tasks", "--task=b", "--json").output)["cwe"] == [79, 89]
