_listeners = {}


def on(pattern, handler):
    _listeners.setdefault(pattern, []).append(handler)


def off(pattern, handler):
    _listeners[pattern].remove(handler)


def emit(topic, payload):
    errors = []
    words = topic.split(".")
    for pattern, handlers in _listeners.items():
        parts = pattern.split(".")
        if len(parts) == len(words) and all(p in ("*", w) for p, w in zip(parts, words)):
            for handler in handlers:
                try:
                    handler(topic, payload)
                except Exception as error:
                    errors.append(error)
    return errors
