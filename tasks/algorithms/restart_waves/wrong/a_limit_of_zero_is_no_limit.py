from collections import defaultdict
from heapq import heappop, heappush


def plan_waves(needs, changed, pinned=(), *, limit=None):
    users = {name: [] for name in needs}
    for name, needed in needs.items():
        for other in needed:
            users.setdefault(other, []).append(name)
    if unknown := set(changed) - users.keys():
        raise KeyError(min(unknown))
    restarting = set(_finish_order(users, changed, set(pinned)))
    groups, root_of, seen = {}, {}, set()
    # Kosaraju's algorithm; a component is known by its root.
    for root in reversed(_finish_order(users, users, set())):
        if component := _finish_order(needs, [root], seen):
            groups[root] = sorted(restarting.intersection(component))
            root_of.update(dict.fromkeys(component, root))
    links = [(root_of[name], root_of[user]) for name in users for user in users[name]]
    return _schedule(groups, links, limit or len(users))


def _schedule(groups, links, limit):
    if any(len(group) > limit for group in groups.values() if group):
        raise ValueError(limit)
    waiting, followers = dict.fromkeys(groups, 0), defaultdict(list)
    for root, follower in links:
        if root != follower:
            waiting[follower] += 1
            followers[root].append(follower)
    freed = [root for root in groups if not waiting[root]]
    ready, waves = {}, []  # a heap for each size, so that what cannot fit is never scanned

    def finish(root):
        for follower in followers[root]:
            waiting[follower] -= 1
            if not waiting[follower]:
                freed.append(follower)

    while True:
        while freed:
            if group := groups[root := freed.pop()]:
                heappush(ready.setdefault(len(group), []), (group, root))
            else:
                finish(root)
        wave, room = [], limit
        while fitting := [heap for size, heap in ready.items() if heap and size <= room]:
            group, root = heappop(min(fitting))
            wave.append(group)
            room -= len(group)
            finish(root)
        if not wave:
            return waves
        waves.append(wave)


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
