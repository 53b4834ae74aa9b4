"""`codebench import apps` and `codebench import livecodebench`."""

import base64
import datetime
import gzip
import json
import os
import pickle
import tracemalloc
import zlib

import pyarrow
import pyarrow.parquet
import pytest

from pytest_codebench.importers import import_suite
from pytest_codebench.importers.formats import apps_checker, livecodebench_packing
from pytest_codebench.suite.files import read_tree

METHOD = "class Solution:\n    def f(self, x: int) -> {}:\n        "


def packed(value, protocol=4):
    return base64.b64encode(zlib.compress(pickle.dumps(value, protocol))).decode()


def listed(*pairs, testtype="stdin"):
    return json.dumps([{"input": i, "output": o, "testtype": testtype} for i, o in pairs])


def live(id="abc1_a", **changes):
    return {
        "question_id": id,
        "question_content": "Add the numbers.",
        "platform": "atcoder",
        "difficulty": "easy",
        "contest_date": "2024-03-09T00:00:00",
        "starter_code": "",
        "public_test_cases": listed(("1 2\n", "3\n")),
        "private_test_cases": packed(listed(("2 2\n", "4\n"))),
        "metadata": "{}",
    } | changes


def live_call(*private):
    return live(
        "2727",
        starter_code=METHOD.format("int"),
        metadata='{"func_name": "f"}',
        public_test_cases="[]",
        private_test_cases=packed(listed(*private, testtype="functional")),
    )


def apps(id=7, starter="", **tests):
    given = json.dumps(tests) if tests else ""
    return {"problem_id": id, "question": "Do it.", "input_output": given, "starter_code": starter}


def cases(task, check="hidden"):
    return [case.row for case in task.case_files[check].cases()]


def saved(path, rows):
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    elif path.suffix == ".json":
        path.write_text(json.dumps(rows, indent=1))
    else:
        content = "".join(json.dumps(row) + "\n" for row in rows).encode()
        path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return path


def test_livecodebench_hides_both_kinds_of_test_and_shows_the_public_ones(imported):
    task = imported("livecodebench", [live()])["abc1_a"]
    public, private = {"stdin": "1 2\n", "stdout": "3\n"}, {"stdin": "2 2\n", "stdout": "4\n"}
    assert (cases(task), cases(task, "public")) == ([public, private], [public])
    assert task.config.created == datetime.date(2024, 3, 9)
    assert (task.config.category, task.config.tags) == ("easy", ["atcoder"])
    assert task.reference is task.starter is None


def test_livecodebench_has_one_argument_to_a_line(imported):
    task = imported("livecodebench", [live_call(('[1,2]\n"a"\n', "9" * 5000))])["2727"]
    assert cases(task) == [{"args": [[1, 2], "a"], "expected": 10**5000 - 1}]
    assert (task.called, task.checks) == ("Solution.f", ["hidden"])
    assert task.starter.endswith("-> int:\n")


@pytest.mark.parametrize(
    "changes",
    [
        {"private_test_cases": listed(("2 2\n", "4\n"))},
        {"private_test_cases": json.loads(listed(("2 2\n", "4\n"))), "metadata": {}},
        {"private_test_cases": packed(listed(("2 2\n", "4\n")), protocol=0)},
        {"private_test_cases": packed(listed(("2 2\n", "4\n")), protocol=3)},
        {"contest_date": "2024-03-09 00:00:00", "starter_code": None, "metadata": None},
        {"contest_date": 1709942400000, "difficulty": "Easy ", "platform": "AtCoder"},
    ],
)
def test_a_column_written_another_way_gives_the_same_task(tmp_path, changes):
    for name, row in {"clean": live(), "other": live(**changes)}.items():
        import_suite("livecodebench", saved(tmp_path / "rows.jsonl", [row]), tmp_path / name)
    assert read_tree(tmp_path / "other") == read_tree(tmp_path / "clean")


@pytest.mark.parametrize("name", ["rows.jsonl.gz", "rows.json", "rows.parquet"])
def test_each_kind_of_file_gives_the_same_tasks(tmp_path, name):
    rows = [live(), live_call(("1", "2"))]
    import_suite("livecodebench", saved(tmp_path / "clean.jsonl", rows), tmp_path / "clean")
    if name.endswith(".parquet"):
        rows = [row | {"contest_date": datetime.datetime(2024, 3, 9, 12)} for row in rows]
    import_suite("livecodebench", saved(tmp_path / name, rows), tmp_path / "other")
    assert read_tree(tmp_path / "other") == read_tree(tmp_path / "clean")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"private_test_cases": packed(listed())[:-8]}, "is neither JSON nor whole zlib data"),
        ({"private_test_cases": "née"}, "is neither JSON nor base64"),
        ({"private_test_cases": base64.b64encode(zlib.compress(b"?")).decode()}, "no valid pickle"),
        ({"private_test_cases": packed(" " * (2 << 20))}, "unpacks to over the limit of 1 MB"),
        ({"private_test_cases": packed("[{")}, "`private_test_cases` is not valid JSON"),
        ({"public_test_cases": '[{"input": "1"}]'}, "`public_test_cases` is not a list of tests"),
        ({"metadata": "[1]"}, "`metadata` is not a JSON object"),
        ({"contest_date": "01/02/2024"}, "`contest_date` is '01/02/2024'; write it as"),
        ({"question_id": "abc1_a"}, "the id 'abc1_a' is also that of"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize(("name", "place"), [("r.jsonl", ":2: "), ("r.parquet", ": row 2: ")])
def test_a_damaged_row_is_named_and_nothing_is_written(
    tmp_path, codebench, monkeypatch, changes, message, name, place
):
    monkeypatch.setattr(livecodebench_packing, "MAX_UNPACKED_MB", 1)
    source = saved(tmp_path / name, [live(), live("b", **changes)])
    result = codebench("import", "livecodebench", source, tmp_path / "new/out")
    assert (result.exit_code, result.output.count("\n")) == (2, 1)
    assert name + place in result.output
    assert message in result.output
    assert not (tmp_path / "new").exists()


def test_a_pickle_that_calls_a_function_is_refused_and_not_run(tmp_path, codebench):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    source = saved(tmp_path / "r.jsonl", [live(private_test_cases=packed(MakesFolder()))])
    result = codebench("import", "livecodebench", source, tmp_path / "out")
    assert "something other than one string" in result.output
    assert not (tmp_path / "made").exists()


def test_a_parquet_file_that_was_cut_short_is_refused(tmp_path, codebench):
    source = saved(tmp_path / "r.parquet", [live()])
    source.write_bytes(source.read_bytes()[:-20])
    result = codebench("import", "livecodebench", source, tmp_path / "out")
    assert (result.exit_code, result.output.count("\n")) == (2, 1)
    assert "r.parquet: cannot be read as parquet" in result.output


def test_memory_does_not_grow_with_the_number_of_rows(tmp_path):
    private = listed(("1 " * (1 << 18), "1"))

    def peak(count):
        rows = [live(str(number), private_test_cases=private) for number in range(count)]
        source = saved(tmp_path / "rows.jsonl", rows)
        tracemalloc.start()
        try:
            import_suite("livecodebench", source, tmp_path / str(count))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(3) * 1.5 > peak(30)


def test_apps_joins_lists_of_lines_and_takes_either_id(imported):
    row = apps(None, inputs=[["2", "a b"], "1"], outputs=[[3, "x\n"], "y"])
    task = imported("apps", [row | {"id": 0, "solutions": '["print(3)"]'}])["0"]
    assert cases(task) == [{"stdin": "2\na b\n", "stdout": "3\nx\n"}, {"stdin": "1", "stdout": "y"}]
    assert task.reference is None


@pytest.mark.parametrize(
    ("starter", "outputs", "expected"),
    [
        ("def f(x):\n\t", [[1], [[2, 3]]], [1, [2, 3]]),
        ("def f(x):\n\t", [[1], [2, 3]], [[1], [2, 3]]),
        ("def f(x):\n\t", [[{"1": 2}], [{}]], [{1: 2}, {}]),
        ("def f(x):\n\t", [[{"1": 2}], [{"a": 2}]], [{"1": 2}, {"a": 2}]),
        (METHOD.format("int"), [[1], [2]], [1, 2]),
        (METHOD.format("List[int]"), [[1], [2]], [[1], [2]]),
        (METHOD.format("List[int]"), [[[1]], [[]]], [[1], []]),
        (METHOD.format("List[List[int]]"), [[[1]], [[]]], [[[1]], [[]]]),
    ],
)
def test_apps_results_become_what_the_function_returns(imported, starter, outputs, expected):
    row = apps(starter=starter, fn_name="f", inputs=[[1], [2]], outputs=outputs)
    task = imported("apps", [row])["7"]
    assert [case["expected"] for case in cases(task)] == expected
    assert task.called == ("Solution.f" if "class" in starter else "f")


def test_apps_arguments_keep_long_integers_and_get_integer_keys_back(imported):
    given = f'{{"fn_name": "f", "inputs": [[{{"-1": 2}}, {"9" * 5000}]], "outputs": [0]}}'
    task = imported("apps", [apps() | {"input_output": given}])["7"]
    assert cases(task)[0]["args"] == [{-1: 2}, 10**5000 - 1]
    assert task.spec.endswith("The tests call `f`.\n")


def test_apps_strings_keep_the_quotes_that_their_results_count(imported):
    task = imported("apps", [apps(fn_name="f", inputs=[['"ab"']], outputs=[4])])["7"]
    assert (cases(task), task.config.tags) == ([{"args": ['"ab"'], "expected": 4}], ["apps_quoted"])


def test_apps_tests_can_be_split(imported):
    row = apps(inputs=["a", "b", "c"], outputs=["1", "2", "3"])
    task = imported("apps", [row], "--split-tests")["7"]
    assert [case["stdin"] for case in cases(task) + cases(task, "public")] == ["a", "c", "b"]


@pytest.mark.parametrize(
    ("printed", "is_right"),
    [
        ("1 01\n\n2000.5\n", True),
        ("\n1.0  01 \n2000.51", True),
        ("1 01\n2000.6\n", False),
        ("1 1\n2000.5\n", False),
        ("01 1\n2000.5\n", False),
        ("1\n01\n2000.5\n", False),
        ("1 01\nnan\n", False),
        ("1 01\n1e999\n", False),
        ("", False),
    ],
)
def test_the_checker_of_apps_ignores_only_layout_and_rounding(printed, is_right):
    assert apps_checker.check({"stdout": "1 01\n\n2000.5\n"}, printed) is is_right


def test_rows_without_usable_tests_are_kept_marked_and_named(tmp_path, codebench, imported):
    rows = [
        apps(0),
        apps(1, fn_name="f", inputs=[], outputs=[]),
        apps(2, inputs=["1"], outputs=[]),
        apps(3, inputs=[[[1]]], outputs=["1"]),
        apps(4, inputs=["\ud800"], outputs=["1"]),
        apps(5, fn_name="f()", inputs=[[1]], outputs=[1]),
        apps(6, fn_name="f", inputs=[1], outputs=[1]),
        apps(7, inputs=["1"], outputs=["1"]),
        apps(8, inputs=["1"], outputs=["1"]) | {"question": " "},
    ]
    result = codebench("import", "apps", saved(tmp_path / "r.jsonl", rows), tmp_path / "out")
    assert result.exit_code == 0
    assert "9 of 9 have no reference to check" in result.output
    assert "Broken: 0, 1: the benchmark gives it no tests" in result.output
    tasks = imported("apps", rows)
    assert [id for id, task in tasks.items() if not task.config.broken] == ["7"]
    assert len(tasks) == len(rows)


def test_livecodebench_programs_get_its_imports_and_need_the_public_tests(imported, grade):
    tasks = imported("livecodebench", [live(), live_call(("[2,3]", "6"))])
    assert grade(tasks["abc1_a"], "print(fsum(map(int, stdin.read().split())))").outcome == "passed"
    assert grade(tasks["abc1_a"], "print(4)").outcome == "failed"
    # `pow` must be the built-in one, and not that of `math` or `operator`.
    method = "class Solution:\n    def f(self, x: List[int]):\n        return pow(prod(x), 1, 7)"
    assert grade(tasks["2727"], method).outcome == "passed"


def test_apps_programs_are_held_to_the_order_of_their_output(imported, grade):
    rows = [
        apps(0, inputs=[""], outputs=["YES\nNO\n"]),
        apps(1, inputs=[""], outputs=["YES\n\nNO\n"]),
        apps(2),
    ]
    tasks = imported("apps", rows)
    for task in tasks["0"], tasks["1"]:
        assert grade(task, "print('YES'); stdout.write('NO')").outcome == "passed"
        assert grade(task, "print('NO'); print('YES')").outcome == "failed"
    assert grade(tasks["2"], "print(1)").outcome == "unscored"


@pytest.mark.parametrize("output", ["\nYES\n", " YES\n"])
def test_white_space_that_begins_an_output_of_apps_is_optional(imported, grade, output):
    task = imported("apps", [apps(inputs=[""], outputs=[output])])["7"]
    assert grade(task, f"print({output!r})").outcome == "passed"
    assert grade(task, "print('YES')").outcome == "passed"


def test_an_input_of_megabytes_and_an_answer_of_many_digits_are_graded(imported, grade):
    row = apps(inputs=["12345 " * 1_000_000], outputs=["1000000" + "0" * 5000])
    task = imported("apps", [row])["7"]
    assert grade(task, "print(len(input().split()) * 10**5000)").outcome == "passed"
    assert grade(task, "print(len(input().split()) * 10**5000 + 1)").outcome == "failed"
