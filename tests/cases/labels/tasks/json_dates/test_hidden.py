import datetime
import json
import pytest

def test_dump(solution):
    day = datetime.date(2020, 1, 2)
    assert json.loads(solution.dump({"d": day})) == {"d": "2020-01-02"}
    with pytest.raises(TypeError):
        json.dumps(day)
