from collections import deque


class Bus:
    def __init__(self):
        self._subscriptions = {}
        # The delivery in progress stays at the front, so an empty queue means an idle bus.
        self._queue = deque()

    def subscribe(self, pattern, handler, priority=0, once=False):
        def end():
            self._subscriptions.pop(end, None)

        self._subscriptions[end] = (pattern, handler, priority, once)
        return end

    def publish(self, topic, payload):
        nested = bool(self._queue)
        ranked = sorted(self._subscriptions.items(), key=lambda item: -item[1][2])
        self._queue.extend((end, topic, payload) for end, s in ranked if _matches(s[0], topic))
        if nested:
            return []
        errors = []
        try:
            while self._queue:
                try:
                    self._deliver(*self._queue[0])
                except Exception as error:
                    errors.append(error)
                self._queue.popleft()
        finally:
            self._queue.clear()
        return errors

    def _deliver(self, end, topic, payload):
        if end in self._subscriptions:
            _, handler, _, once = self._subscriptions[end]
            if once:
                end()
            handler(topic, payload)


def _matches(pattern, topic):
    words = topic.split(".")
    reached = {0}
    for part in pattern.split("."):
        if part == "#":
            reached = {n for start in reached for n in range(start + 1, len(words) + 1)}
        else:
            reached = {
                n + 1 for n, word in enumerate(words) if n in reached and part in ("*", word)
            }
    return len(words) in reached
