import csv
import io
import re
from datetime import date
from fractions import Fraction
from xml.etree import ElementTree
from xml.parsers import expat

NS = "{urn:shop:feed}"
LONGEST_NAMESPACE = 500


def _screen(feed: bytes) -> None:
    """Refuse a feed that would be costly to parse, with a parser that ignores namespaces.

    ElementTree spells a namespace out for every name that uses it, even after a handler has raised.
    """

    def refuse(name, *_):
        raise ValueError(name)

    def check_namespaces(_, attributes):
        for name, value in attributes.items():
            if len(value) > LONGEST_NAMESPACE and name.partition(":")[0] == "xmlns":
                refuse(name)

    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = refuse
    parser.StartElementHandler = check_namespaces
    parser.Parse(feed, True)


def load_feed(feed: bytes, rates_csv: str) -> tuple[dict[str, int], list[tuple[int, str]]]:
    try:
        _screen(feed)
        root = ElementTree.fromstring(feed)
    except (expat.ExpatError, ElementTree.ParseError) as error:
        raise ValueError from error
    day = root.get("date")
    if root.tag != NS + "feed" or not day or date.fromisoformat(day).isoformat() != day:
        raise ValueError
    rows = sorted(csv.DictReader(io.StringIO(rates_csv)), key=lambda row: row["date"])
    rates = {row["currency"]: Fraction(row["per_euro"]) for row in rows if row["date"] <= day}
    rates["EUR"] = 1
    prices, rejected = {}, []
    for number, item in enumerate(root.findall(NS + "item"), 1):
        result = _unit_price(item, root.get("currency", "EUR"), rates)
        if isinstance(result, str):
            rejected.append((number, result))
            prices.pop(item.get("sku"), None)
        else:
            prices[item.get("sku")] = result
    return prices, rejected


def _unit_price(item, currency, rates):
    """Cents, or the reason for rejecting the item."""
    if not item.get("sku"):
        return "sku"
    price = item.findtext(NS + "price", "").strip()
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", price):
        return "price"
    pack = item.findtext(NS + "pack", "1").strip()
    if not re.fullmatch(r"0*[1-9][0-9]*", pack):
        return "pack"
    currency = item.find(NS + "price").get("currency", currency)
    if currency not in rates:
        return "rate"
    return round(100 * Fraction(price) / int(pack) / rates[currency])
