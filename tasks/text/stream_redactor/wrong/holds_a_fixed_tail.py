class Redactor:
    def __init__(self, secrets, mask="***"):
        self._secrets = set(secrets)
        self._prefixes = {secret[:size] for secret in self._secrets for size in range(len(secret))}
        self._mask = mask
        self._tail = ""
        self._hidden = set()  # indexes into the tail; -1 is the character before it
        self._closed = False

    def feed(self, chunk: str) -> str:
        if self._closed:
            raise ValueError(chunk)
        shown = []
        for char in chunk:
            self._tail += char
            for secret in self._secrets:
                if self._tail.endswith(secret):
                    self._hidden.update(range(len(self._tail) - len(secret), len(self._tail)))
            while self._tail and len(self._tail) >= max(map(len, self._secrets), default=0):
                shown.append(self._release())
        return "".join(shown)

    def close(self) -> str:
        self._closed = True
        return "".join(self._release() for _ in self._tail)

    def _release(self):
        shown, self._tail = self._tail[0], self._tail[1:]
        if 0 in self._hidden:
            shown = "" if -1 in self._hidden else self._mask
        self._hidden = {index - 1 for index in self._hidden if index >= 0}
        return shown
