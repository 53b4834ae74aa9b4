from collections.abc import Mapping


class Settings(Mapping):
    def __init__(self, values, secret=()):
        self._secret = frozenset(secret)
        self._values = {key: self._freeze(key, value) for key, value in values.items()}

    def __getitem__(self, path):
        node = self
        for key in path.split("."):
            if not isinstance(node, Settings):
                raise KeyError
            node = node._values[key]
        return node

    def __iter__(self):
        return iter(self._values)

    def __len__(self):
        return len(self._values)

    def __hash__(self):
        return hash(frozenset(self._values.items()))

    def __repr__(self):
        return f"Settings({self.export()})"

    def export(self):
        return {
            key: "***" if self._hides(key) else _shown(value) for key, value in self._values.items()
        }

    def merged(self, overrides):
        values = dict(self._values)
        for key, value in overrides.items():
            both = isinstance(values.get(key), Settings) and isinstance(value, Mapping)
            values[key] = values[key].merged(value) if both else value
        return Settings(values, self._secret)

    def _hides(self, key):
        # The path None stands for every key, present or to come.
        return key in self._secret or None in self._secret

    def _freeze(self, key, value):
        if not isinstance(value, Mapping):
            return tuple(value) if isinstance(value, list) else value
        if self._hides(key):
            return Settings(value, [None])
        prefix = f"{key}."
        return Settings(value, [p[len(prefix) :] for p in self._secret if p.startswith(prefix)])


def _shown(value):
    if isinstance(value, Settings):
        return value.export()
    return list(value) if isinstance(value, tuple) else value
