import hmac
import json
import re
from collections import OrderedDict

_MEMORY = 86_400


class Rejected(Exception):
    pass


def _not_json(name):
    raise ValueError(name)


class Receiver:
    def __init__(self, secrets, clock, handle, tolerance=300):
        self.secrets, self.clock, self.handle, self.tolerance = secrets, clock, handle, tolerance
        self._handled = OrderedDict()  # id -> when, oldest first
        self._running = set()

    def _verify(self, headers, body, now):
        header = ",".join(v for k, v in headers.items() if k.lower() == "pay-signature")
        times, signatures = [], []
        for item in header.split(","):
            name, equals, value = item.strip(" ").partition("=")
            if equals and name == "t":
                times.append(value)
            elif name == "v1" and re.fullmatch(r"[0-9A-Fa-f]{64}", value):
                signatures.append(bytes.fromhex(value))
        if len(times) != 1 or not re.fullmatch(r"[0-9]{1,12}", times[0]):
            raise Rejected("malformed signature header")
        signed = times[0].encode("ascii") + b"." + body
        genuine = False
        for secret in self.secrets:
            expected = hmac.new(secret, signed, "sha256").digest()
            for signature in signatures:
                genuine |= hmac.compare_digest(expected, signature)
        if not genuine:
            raise Rejected("bad signature")
        if not abs(now - int(times[0])) <= self.tolerance:
            raise Rejected("time out of tolerance")

    def receive(self, headers, body):
        now = self.clock()
        self._verify(headers, body, now)
        try:
            event = json.loads(body, parse_constant=_not_json)
        except (ValueError, RecursionError):
            raise Rejected("malformed body") from None
        if not isinstance(event, dict) or not isinstance(event.get("id"), str):
            raise Rejected("malformed event")

        event_id = event["id"]  # Pay-Event is not signed, so it is never trusted
        handled = self._handled
        while handled and now - next(iter(handled.values())) > _MEMORY:
            handled.popitem(last=False)
        if event_id in self._running:
            return False
        if event_id in handled and now - handled[event_id] <= _MEMORY:
            return False

        self._running.add(event_id)
        try:
            self.handle(event)
        finally:
            self._running.discard(event_id)
        handled[event_id] = self.clock()
        handled.move_to_end(event_id)
        return True
