"""Makes a call on a daemon thread, so that one that never returns cannot hang the tests."""

import threading
from concurrent.futures import Future


def background(function, *args):
    future = Future()

    def run():
        try:
            future.set_result(function(*args))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
