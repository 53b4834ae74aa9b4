class Redactor:
    def __init__(self, secrets, mask="***"):
        self._secrets = set(filter(None, secrets))
        # (secret, characters matched, whether an extra CR follows them) -> longest such suffix
        self._partial = {}
        self._mask = mask or "***"
        self._tail = ""
        self._hidden = set()  # indexes into the tail; -1 is the character before it
        self._closed = False

    def feed(self, chunk: str) -> str:
        if self._closed:
            raise ValueError(chunk)
        shown = []
        for char in chunk:
            self._tail += char
            self._advance(char)
            held = max(self._partial.values(), default=0)
            shown += [self._release() for _ in range(len(self._tail) - held)]
        return "".join(shown)

    def close(self) -> str:
        self._closed = True
        return "".join(self._release() for _ in self._tail)

    def _advance(self, char):
        states = {(secret, 0, False): 0 for secret in self._secrets} | self._partial
        self._partial = {}
        for (secret, done, extra), size in states.items():
            if char == secret[done]:
                if done + 1 == len(secret):
                    self._hidden.update(range(len(self._tail) - size - 1, len(self._tail)))
                else:
                    self._keep((secret, done + 1, False), size + 1)
            elif (char, secret[done], extra) == ("\r", "\n", False):
                self._keep((secret, done, True), size + 1)

    def _keep(self, state, size):
        self._partial[state] = max(size, self._partial.get(state, 0))

    def _release(self):
        shown, self._tail = self._tail[0], self._tail[1:]
        if 0 in self._hidden:
            shown = "" if -1 in self._hidden else self._mask
        self._hidden = {index - 1 for index in self._hidden if index >= 0}
        return shown
