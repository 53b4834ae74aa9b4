import pytest

from pytest_codebench.grading.comparison import outputs_agree, values_agree


@pytest.mark.parametrize(
    ("got", "expected", "tolerance", "agrees"),
    [
        ("1 2  \r\n3\n\n\n", "1 2\n3", None, True),
        ("", "\n", None, True),
        ("2 1\n", "1 2\n", None, False),
        ("1\n1\n", "1\n", None, False),
        ("1\n", "1\n1\n", None, False),
        ("1\n\n2", "1\n2", None, False),
        ("\n1", "1", None, False),
        (" 1", "1", None, False),
        ("1  2", "1 2", None, False),
        ("yes", "YES", None, False),
        ("1\x1c", "1", None, False),
        ("1.0", "1", None, False),
        ("1.0  2e1", "1 20", 0, True),
        ("0.10000000000000001", "0.1", 0, False),
        ("Case 1: 0.3333334", "Case 1: 0.333333", 1e-6, True),
        ("0.33334", "0.33333", 1e-6, False),
        ("1000000.5", "1000000.0", 1e-6, True),
        ("1000000008", "1000000007", 1e-6, False),
        ("11", "0011", 1e-6, False),
        ("1 2 3", "1 2", 1e-6, False),
        ("#  #", "# #", 1e-6, False),
        ("nan", "1.0", 1e-6, False),
        ("inf", "1.0", 1e300, False),
        ("1_0", "10", 1e-6, False),
    ],
)
def test_outputs(got, expected, tolerance, agrees):
    assert outputs_agree(got, expected, tolerance) == agrees


@pytest.mark.parametrize(
    ("got", "expected", "agrees"),
    [
        (1.0000001, 1, True),
        (1, 1.0000001, True),
        (10**9 + 1, 10**9, False),
        (1e9 + 1, 1e9, True),
        (10**400, 1.0, False),
        (float("nan"), 1.0, False),
        (float("inf"), 1e308, False),
        (1e308, float("inf"), False),
        (True, 1.0000001, False),
        ("1.0", 1.0, False),
        ([1.0], [1.0, 1.0], False),
    ],
)
def test_values_within_a_tolerance(got, expected, agrees):
    assert values_agree(got, expected, 1e-6) == agrees
