from pytest_codebench.environments.private_paths import hidden_from_agents
from pytest_codebench.suite.discovery import load_task


def test_a_linked_case_file_is_hidden_where_it_lies(write_task, tmp_path):
    target = tmp_path / "elsewhere.jsonl"
    target.write_text('{"stdin": "", "stdout": "1"}')
    folder = write_task(None, None)
    (folder / "cases_hidden.jsonl").symlink_to(target)
    assert str(target) in hidden_from_agents([load_task(folder)], tmp_path, tmp_path / "store")
