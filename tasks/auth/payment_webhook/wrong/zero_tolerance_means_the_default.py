import hashlib
import hmac
import json
import math
import re
from contextlib import suppress


class Rejected(Exception):
    pass


def _values(headers: dict[str, str], wanted: str) -> list[str]:
    lines = [value for name, value in headers.items() if name.lower() == "pay-signature"]
    items = [item.strip() for line in lines for item in line.split(",")]
    return [item.removeprefix(wanted) for item in items if item.startswith(wanted)]


class Receiver:
    def __init__(self, secrets: list[bytes], clock, handle, tolerance: float = 300) -> None:
        self._secrets, self._clock, self._handle, self._tolerance = (
            secrets,
            clock,
            handle,
            tolerance or 300,
        )
        self._handled: dict[str, float] = {}
        self._running: set[str] = set()

    def receive(self, headers: dict[str, str], body: bytes) -> bool:
        event = self._verified(headers, body)
        event_id = event["id"]
        if (
            event_id in self._running
            or self._clock() - self._handled.get(event_id, -math.inf) <= 86_400
        ):
            return False
        self._running.add(event_id)
        try:
            self._handle(event)
        finally:
            self._running.remove(event_id)
        self._handled[event_id] = self._clock()
        return True

    def _verified(self, headers: dict[str, str], body: bytes) -> dict:
        with suppress(ValueError, RecursionError):
            [sent] = _values(headers, "t=")
            expected = [
                hmac.digest(secret, sent.encode() + b"." + body, hashlib.sha256).hex()
                for secret in self._secrets
            ]
            offers = [offer.lower() for offer in _values(headers, "v1=") if offer.isascii()]
            if (
                re.fullmatch("[0-9]{1,12}", sent)
                and abs(self._clock() - int(sent)) <= self._tolerance
                and any(hmac.compare_digest(offer, right) for offer in offers for right in expected)
            ):
                # int() refuses NaN and Infinity, which are not JSON.
                event = json.loads(body, parse_constant=int)
                if isinstance(event, dict) and isinstance(event.get("id"), str):
                    return event
        raise Rejected
