import csv
import io
import re
from datetime import date
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal, localcontext
from xml.parsers import expat

_NS = "urn:shop:feed}"
_PRICE, _PACK = _NS + "price", _NS + "pack"
_SPACE = " \t\r\n"
_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)


def _rates(rates_csv, day):
    latest = {}
    for row in csv.DictReader(io.StringIO(rates_csv.removeprefix("\ufeff"), newline="")):
        when, currency = date.fromisoformat(row["date"].strip()), row["currency"]
        if when <= day and (currency not in latest or when >= latest[currency][0]):
            latest[currency] = when, Decimal(row["per_euro"])
    return {currency: rate for currency, (_, rate) in latest.items()} | {"EUR": Decimal(1)}


def _integer(digits):
    if len(digits) <= 600:
        return int(digits)
    half = len(digits) // 2
    return _integer(digits[:-half]) * 10**half + _integer(digits[-half:])


def _cents(price, pack, rate):
    with localcontext(_EXACT):
        divisor = Decimal(pack) * rate
        whole, rest = divmod(Decimal(price) * 100, divisor)
        cents = _integer(format(whole, "f"))
        if 2 * rest > divisor or (2 * rest == divisor and cents % 2):
            cents += 1
    return cents


class _Reader:
    """Handles the feed as a stream, holding one item at a time."""

    def __init__(self, rates_csv):
        self.rates_csv = rates_csv
        self.prices, self.rejected = {}, []
        self.depth = self.count = 0
        self.rates = self.default_currency = None
        self.fields = self.pieces = self.sku = self.currency = None

    def start(self, name, attributes):
        self.depth += 1
        if self.depth == 1:
            if name != _NS + "feed":
                raise ValueError("the root is not feed")
            day = attributes.get("date", "")
            if not re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", day):
                raise ValueError("bad date")
            self.rates = _rates(self.rates_csv, date.fromisoformat(day))
            self.default_currency = attributes.get("currency", "EUR")
        elif self.depth == 2 and name == _NS + "item":
            self.fields = {}
            self.sku = attributes.get("sku")
        elif self.depth == 3 and self.fields is not None:
            if name in (_PRICE, _PACK) and name not in self.fields:
                self.pieces = self.fields[name] = []
                if name == _PRICE:
                    self.currency = attributes.get("currency", self.default_currency)

    def text(self, data):
        if self.depth == 3 and self.pieces is not None:
            self.pieces.append(data)

    def end(self, name):
        if self.depth == 3:
            self.pieces = None
        elif self.depth == 2 and self.fields is not None:
            self.finish_item()
            self.fields = None
        self.depth -= 1

    def finish_item(self):
        self.count += 1
        price = "".join(self.fields.get(_PRICE, [])).strip(_SPACE)
        pack = "".join(self.fields.get(_PACK, ["1"])).strip(_SPACE)
        if not self.sku:
            reason = "sku"
        elif not re.fullmatch(r"[0-9]+(?:\.[0-9]+)?", price):
            reason = "price"
        elif not re.fullmatch(r"[0-9]+", pack.lstrip("0")):
            reason = "pack"
        elif not self.rates.get(self.currency):
            reason = "rate"
        else:
            self.prices[self.sku] = _cents(price, pack, self.rates[self.currency])
            return
        self.prices.pop(self.sku, None)
        self.rejected.append((self.count, reason))


def _refuse_doctype(*_):
    raise ValueError("a feed may not have a document type declaration")


def load_feed(feed: bytes, rates_csv: str) -> tuple[dict[str, int], list[tuple[int, str]]]:
    reader = _Reader(rates_csv)
    parser = expat.ParserCreate(namespace_separator="}", intern=None)
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = _refuse_doctype
    parser.StartElementHandler = reader.start
    parser.EndElementHandler = reader.end
    parser.CharacterDataHandler = reader.text
    try:
        parser.Parse(feed, True)
    except (expat.ExpatError, LookupError) as error:
        raise ValueError(f"the feed is not well-formed: {error}") from error
    return reader.prices, reader.rejected
