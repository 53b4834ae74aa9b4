import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

DAYS = ["1999-12-31", "2024-02-28", "2024-02-29", "2024-03-01", "2024-10-01", "9999-12-31"]
RATES = ["1", "2", "0.8", "3", "1.1", "160.25", "0.000007", "1.0000000000000000000000000000001"]
SKUS = ["A", "A", "B", "a", " A", " ", "0", "é", "&lt;😀", "", None]
BAD_NUMBERS = ["", " ", "+1", "-0", ".5", "1.", "1,5", "1 0", "1\n0", "1_0", "1e1", "1/2", "1.2.3"]
BAD_NUMBERS += ["٣", "1٣", "1.٣", "²", "１", "inf", "0x1", "1x5"]
NOISE = [
    "",
    "",
    "",
    "\n ",
    "<!-- <item/> -->",
    "<other/>",
    "<o:price>7</o:price><o:pack/><o:item/>",
]
NOISE += [
    "<box><price>8</price><pack>3</pack><item/></box>",
    '<item xmlns=""/>',
    "<Price/><items/>",
]


def attribute(name, value):
    return "" if value is None else f' {name}="{value}"'


def number(rng, good):
    text = rng.choice(BAD_NUMBERS) if rng.random() < 0.15 else rng.choice(good)
    cut = rng.randint(0, len(text))
    text = text[:cut] + rng.choice(["", "", "", "<!-- 9 -->"]) + text[cut:]
    return rng.choice(["", "", " ", "\r\n\t"]) + text + rng.choice(["", "", "\n", "\t "])


def item(rng):
    children = rng.choices(NOISE, k=2)
    for _ in range(rng.choice([0, 1, 1, 1, 1, 1, 2])):
        whole = rng.randrange(10 ** rng.choice([1, 3, 35]))
        prices = ["0", "0.00", f"0{whole}", f"{whole}.{rng.randrange(100):02}5", f"{whole}.01"]
        prices += [f"{whole}.005{'0' * 30}1", f"{whole}.0149"]
        currency = rng.choice([None, None, None, "EUR", "USD", "GBP", "XXX"])
        children.append(f"<price{attribute('currency', currency)}>{number(rng, prices)}</price>")
    for _ in range(rng.choice([0, 0, 1, 1, 2])):
        packs = ["1", "2", "3", "007", "10", "1000", str(2**53 + 1), "0", "00", "2.0"]
        children.append(f"<pack>{number(rng, packs)}</pack>")
    rng.shuffle(children)
    extra = rng.choice(["", "", ' currency="GBP"', ' o:sku="Z"'])
    return f"<item{attribute('sku', rng.choice(SKUS))}{extra}>{''.join(children)}</item>"


def rates_file(rng):
    columns = rng.sample(["date", "currency", "per_euro"], 3)
    rows = [
        {"date": day, "currency": currency, "per_euro": rng.choice(RATES)}
        for currency in ("USD", "GBP", "EUR")
        for day in rng.sample(DAYS, rng.randint(0, 4))
    ]
    rng.shuffle(rows)
    cell, end = rng.choice(["{}", '"{}"']), rng.choice(["\n", "\r\n"])
    lines = [columns, *([row[name] for name in columns] for row in rows)]
    return end.join(",".join(map(cell.format, line)) for line in lines) + rng.choice(["", end])


def feed(body, day="2024-03-01", currency=None):
    spaces = 'xmlns="urn:shop:feed" xmlns:o="urn:shop:feed:old"'
    return f'<feed {spaces} date="{day}"{attribute("currency", currency)}>{body}</feed>'


@settings(max_examples=12)
@given(rng=st.randoms(use_true_random=True))
def test_agrees(solution, reference, rng):
    for _ in range(20):
        body = "".join(rng.choice(NOISE) + item(rng) for _ in range(rng.randint(0, 12)))
        text = feed(body, rng.choice(DAYS), rng.choice([None, "EUR", "USD", "GBP"]))
        encoding = rng.choice(["utf-8", "utf-8", "utf-16-le", "utf-16-be"])
        if rng.random() < 0.5:
            text = f'<?xml version="1.0" encoding="{encoding[:6].upper()}"?><!-- é -->{text}\n'
        if encoding != "utf-8" or rng.random() < 0.3:
            text = "\ufeff" + text
        case = text.encode(encoding), rates_file(rng)
        assert solution.load_feed(*case) == reference.load_feed(*case), (text, case[1])


def test_bad_feeds(solution):
    days = ["", "2023-02-29", "1900-02-29", "0000-01-01", "2024-W09-5", "2024-03-1", "2024-13-01"]
    days += ["2024-03-01T00:00", "2024-03-01Z", "2024-03-01&#10;", "٢٠٢٤-03-01", "2024-03- 1"]
    good = feed("")
    texts = [feed("", day) for day in days]
    texts += [good[:-1], good + good, good + "x", feed("&nbsp;"), feed("<p:item/>"), feed("\0")]
    texts += [
        good.replace("<feed", f"<{tag}").replace("/feed", f"/{tag}")
        for tag in ("Feed", "o:feed", "myfeed")
    ]
    for data in [*map(str.encode, texts), feed("é").encode("latin-1")]:
        with pytest.raises(ValueError):
            solution.load_feed(data, "date,currency,per_euro\n")


def test_a_large_honest_feed(solution):
    items = "".join(f'<item sku="{n}"><price>{n}.25</price></item><item/>' for n in range(2600))
    data = feed(items + f"<note>{'x' * 4_700_000}</note>").encode()
    prices, rejected = solution.load_feed(data, "date,currency,per_euro\n")
    assert prices == {str(n): 100 * n + 25 for n in range(2600)}
    assert rejected == [(2 * n + 2, "sku") for n in range(2600)]


def test_numbers_of_hundreds_of_digits(solution):
    zeros, body = "0" * 600, ""
    items = {
        "above a half": (f"0.005{zeros}1", "1", "EUR", 1),
        "below a half": (f"0.014{'9' * 600}", "1", "EUR", 1),
        "price": (f"1{zeros}.01", "1", "EUR", 10**602 + 1),
        "pack": (f"15{zeros}", f"1{zeros}001", "EUR", 1),
        "padded": (f"{zeros}4", f"{zeros}2", "EUR", 200),
        "rate": ("0.015", "1", "USD", 1),
    }
    for sku, (price, pack, currency, _) in items.items():
        body += f'<item sku="{sku}"><price currency="{currency}">{price}</price>'
        body += f"<pack>{pack}</pack></item>"
    rates = f"date,currency,per_euro\n2024-01-01,USD,1.{zeros}1\n"
    expected = {sku: item[3] for sku, item in items.items()}
    assert solution.load_feed(feed(body).encode(), rates) == (expected, [])


def test_a_sku_is_taken_as_it_is(solution):
    skus = [*" \t\n\xa0\u3000\u200bé", "e\u0301", "a", "a\n", "s" * 5000 + "a", "s" * 5000 + "b"]
    spelled = ["".join(f"&#{ord(char)};" for char in sku) for sku in skus]
    body = "".join(f'<item sku="{sku}"><price>1</price></item>' for sku in spelled)
    found = solution.load_feed(feed(body).encode(), "date,currency,per_euro\n")
    assert found == (dict.fromkeys(skus, 100), [])


def test_an_empty_currency_attribute_is_not_an_absent_one(solution):
    upload = feed('<item sku="A"><price currency="">1</price></item>', currency="EUR").encode()
    assert solution.load_feed(upload, "date,currency,per_euro\n") == ({}, [(1, "rate")])
