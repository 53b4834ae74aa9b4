def test_path(solution):
    assert solution.fill("Hi {buyer.name}", {"buyer": {"name": "Ann"}}) == "Hi Ann"


def test_section(solution):
    assert solution.fill("{?gift}Gift{/}{note|-}", {"gift": True}) == "Gift-"
