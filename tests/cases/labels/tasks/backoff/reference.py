import time
def poll(check, tries):
    for n in range(tries):
        if n:
            time.sleep(0.01 * 2 ** (n - 1))
        if check():
            return n + 1
    raise TimeoutError
