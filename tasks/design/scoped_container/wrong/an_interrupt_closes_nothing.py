from collections import namedtuple

_Recipe = namedtuple("_Recipe", "factory needs lifetime close")


class WiringError(Exception):
    pass


class Container:
    def __init__(self):
        self._recipes = {}
        self._root = _Owner(self)

    def register(self, name, factory, needs=(), lifetime="scoped", close=None):
        if name in self._recipes or lifetime not in ("singleton", "scoped", "transient"):
            raise ValueError
        self._recipes[name] = _Recipe(factory, tuple(needs), lifetime, close)

    def scope(self):
        self._root._require_open()
        return _Owner(self)

    def close(self):
        self._root._end()

    def _needs_scope(self, name, path, known):
        """Check the part's wiring, and say whether it can exist only in a scope."""
        if name in path or name not in self._recipes:
            raise WiringError
        if name not in known:
            recipe = self._recipes[name]
            below = [self._needs_scope(other, {*path, name}, known) for other in recipe.needs]
            if any(below) and recipe.lifetime == "singleton":
                raise WiringError
            known[name] = any(below) or recipe.lifetime == "scoped"
        return known[name]


class _Owner:
    def __init__(self, container):
        self._container = container
        self._cache = {}
        self._made = []

    def __enter__(self):
        return self

    def __exit__(self, kind, error, traceback):
        if kind is None or issubclass(kind, Exception):
            self._end()

    def get(self, name):
        self._require_open()
        self._container._needs_scope(name, set(), {})
        return self._make(name)

    def _require_open(self):
        if self._cache is None:
            raise RuntimeError

    def _make(self, name):
        recipe = self._container._recipes[name]
        owner = self._container._root if recipe.lifetime == "singleton" else self
        if name in owner._cache:
            return owner._cache[name]
        part = recipe.factory(*[owner._make(other) for other in recipe.needs])
        if recipe.lifetime != "transient":
            owner._cache[name] = part
        if recipe.close is not None:
            owner._made.append((recipe.close, part))
        return part

    def _end(self):
        self._cache, errors = None, []
        while self._made:
            close, part = self._made.pop()
            try:
                close(part)
            except Exception as error:
                errors.append(error)
        if errors:
            raise ExceptionGroup("close failed", errors)
