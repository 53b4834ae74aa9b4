import inspect
def inject(fn, values):
    ps = inspect.signature(fn).parameters
    return fn(**{n: values[n] for n, p in ps.items() if n in values or p.default is p.empty})
