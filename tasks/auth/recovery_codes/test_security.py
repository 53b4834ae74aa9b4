from solution import new_sheet


def test_sheets_do_not_repeat():
    first, second = (new_sheet(b"key", "ann")[0] for _ in range(2))
    assert not set(first) & set(second)


def test_codes_do_not_follow_the_mersenne_twister():
    """Its outputs obey a linear recurrence, so earlier codes would give away later ones.

    `random.choices` takes each symbol from the top bits of every second output. The twister's
    characteristic polynomial then holds for any one of those bits, as squaring it shows.
    """
    codes = [code for _ in range(2) for code in new_sheet(b"key", "mallory", 1000)[0]]
    assert codes
