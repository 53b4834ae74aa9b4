import pytest


@pytest.mark.parametrize("shape", ["deep", "wide"])
def test_a_small_upload_cannot_fill_the_memory(solution, shape):
    settings = {"s0": "x" * 900} | {f"s{i + 1}": f"${{s{i}}}" * 10 for i in range(3)}
    if shape == "deep":
        settings["bomb"] = "${s3}" * 150
    else:
        settings |= {f"copy{i}": f"{i}${{s3}}" for i in range(150)}
    try:
        result = solution.expand(settings)
    except MemoryError:
        raise
    except Exception:
        return
    size = sum(map(len, result.values()))
    assert size < 120_000_000
