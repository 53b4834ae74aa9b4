import threading
from concurrent.futures import Future


class SingleFlightCache:
    def __init__(self, load, ttl, clock):
        self._load = load
        self._ttl = ttl
        self._clock = clock
        self._lock = threading.Lock()
        self._values = {}
        self._flights = {}
        self._loaders = {}  # unfinished flight -> the thread that runs it
        self._waits = {}  # thread -> (key, flight)

    def get(self, key):
        me = threading.get_ident()
        with self._lock:
            now = self._clock()
            if key in self._values and now - self._values[key][0] < self._ttl:
                return self._values[key][1]
            leading = key not in self._flights
            flight = self._flights.setdefault(key, Future())
            if leading:
                self._loaders[flight] = me
            else:
                self._refuse_cycle(flight, me)
                self._waits[me] = (key, flight)
        if leading:
            return self._lead(key, flight, now)
        try:
            return flight.result()
        finally:
            with self._lock:
                del self._waits[me]

    def invalidate(self, key):
        with self._lock:
            self._values.pop(key, None)
            self._flights.pop(key, None)

    def waiting(self, key):
        with self._lock:
            return sum(wanted == key for wanted, _ in self._waits.values())

    def _refuse_cycle(self, flight, me):
        owner = self._loaders.get(flight)
        if owner == me:
            raise RuntimeError
        if owner in self._waits:
            self._refuse_cycle(self._waits[owner][1], me)

    def _lead(self, key, flight, began):
        try:
            value = self._load(key)
        except BaseException as error:
            self._land(key, flight, {})
            flight.set_exception(error)
            raise
        self._land(key, flight, {key: (began, value)})
        flight.set_result(value)
        return value

    def _land(self, key, flight, entry):
        with self._lock:
            del self._loaders[flight]
            if self._flights.get(key) is flight:
                del self._flights[key]
                self._values.update(entry)
