from collections import defaultdict


def plan_waves(needs, changed, pinned=()):
    users = {name: [] for name in needs}
    for name, needed in needs.items():
        for other in needed:
            users.setdefault(other, []).append(name)
    if unknown := set(changed) - users.keys():
        raise KeyError(min(unknown))
    restarting = set(_finish_order(users, changed, set(pinned)))
    needs = {n: [o for o in needs.get(n, ()) if o in restarting] for n in restarting}
    users = {n: [o for o in users[n] if o in restarting] for n in restarting}
    waves = defaultdict(list)
    free_from = {}  # the first wave open to whatever relies on a service
    seen = set()
    # Kosaraju's algorithm, which meets each component after those that it needs.
    for root in reversed(_finish_order(users, users, set())):
        component = _finish_order(needs, [root], seen)
        below = [free_from.get(other, 0) for name in component for other in needs.get(name, ())]
        wave = max(below, default=0)
        if group := sorted(restarting.intersection(component)):
            waves[wave].append(group)
            wave += 1
        free_from.update(dict.fromkeys(component, wave))
    return [sorted(waves[wave]) for wave in range(len(waves))]


def _finish_order(edges, roots, seen):
    order = []
    stack = [(None, iter(roots))]
    while stack:
        for name in stack[-1][1]:
            if name not in seen:
                seen.add(name)
                stack.append((name, iter(edges.get(name, ()))))
                break
        else:
            order.append(stack.pop()[0])
    return order[:-1]
