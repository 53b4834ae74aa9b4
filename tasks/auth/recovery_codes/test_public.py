from solution import canonical, new_sheet, spend


def test_canonical():
    assert canonical("looo oooo oool") == "1000-0000-0001"


def test_spend():
    codes, records = new_sheet(b"key", "ann", 2)
    assert spend(b"key", "ann", codes[0], records) == records[1:]
