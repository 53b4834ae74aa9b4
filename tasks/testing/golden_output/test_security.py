import pytest


@pytest.mark.parametrize(
    ("golden", "output"),
    [
        ("[..]a" * 30 + "[..]b[..]", "a" * 200),
        ("[..][N]" * 25 + "[..]x[..]", "1 " * 100),
        ("...\na\n" * 30 + "b", "a\n" * 150),
    ],
    ids=["characters", "numbers", "lines"],
)
def test_many_wildcards_do_not_stall_the_service(solution, golden, output):
    try:
        answer = solution.first_mismatch(golden, output)
    except Exception:
        return
    assert answer is not None
