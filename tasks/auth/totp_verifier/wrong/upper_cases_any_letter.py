import base64
import hashlib
import hmac
import re
from dataclasses import dataclass


@dataclass
class _Device:
    key: bytes
    drift: int = 0
    next_step: int = 0


class TotpVerifier:
    def __init__(self, clock, digits=6, step=30, window=1):
        self._clock, self._digits, self._step, self._window = clock, digits, step, window
        self._devices: dict[str, _Device] = {}

    def enrol(self, user: str, secret: str) -> None:
        text = re.sub("[ -]", "", secret).rstrip("=").upper()
        key = base64.b32decode(text + "=" * (-len(text) % 8), casefold=True)
        if len(key) < 10:
            raise ValueError
        self._devices[user] = _Device(key)

    def verify(self, user: str, code: str) -> bool:
        device = self._devices.get(user)
        if device is None or not code.isascii():
            return False
        now = int(self._clock() // self._step)
        expected = now + device.drift
        # Steps up to the last accepted one are spent.
        for step in range(
            max(expected - self._window, device.next_step), expected + self._window + 1
        ):
            if hmac.compare_digest(self._code(device.key, step), code.replace(" ", "")):
                device.drift, device.next_step = step - now, step + 1
                return True
        return False

    def drift(self, user: str) -> int:
        return self._devices[user].drift

    def _code(self, key: bytes, step: int) -> str:
        digest = hmac.digest(key, step.to_bytes(8), hashlib.sha1)
        offset = digest[-1] & 15
        number = int.from_bytes(digest[offset : offset + 4]) & 0x7FFFFFFF
        return str(number % 10**self._digits).zfill(self._digits)
