import sys
def print_receipt(items):
    if not items:
        print("empty", file=sys.stderr)
        return
    for name, cents in [*items, ("total", sum(c for _, c in items))]:
        print(f"{name}: {cents / 100:.2f}")
