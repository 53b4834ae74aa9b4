"""The debugger that carries out a plan."""


def operations_of(costs, sizes, capacity, plan):
    """Check that the plan is valid, and count its operations."""
    live, store, shown, spent = 0, set(), [], 0
    for action, state in plan:
        assert type(state) is int and 0 <= state <= len(costs)
        if action == "run":
            assert state > live
            spent += sum(costs[live:state])
            live = state
        elif action == "save":
            assert state == live != 0 and state not in store
            store.add(state)
            assert sum(sizes[saved - 1] for saved in store) <= capacity
        elif action == "load":
            assert state == 0 or state in store
            live = state
        elif action == "drop":
            assert state in store
            store.remove(state)
        else:
            assert action == "show" and state == live
            shown.append(state)
    assert shown == list(range(len(costs), 0, -1))
    return spent


def spent(solution, *arguments):
    return operations_of(*arguments, solution.rewind(*arguments))


def test_no_room(solution):
    assert spent(solution, (3, 4, 5), (1, 1, 1), 0) == 12 + 7 + 3


def test_room_for_everything(solution):
    assert spent(solution, (3, 4, 5), (1, 1, 1), 3) == 12


def test_room_for_one_small_snapshot(solution):
    assert spent(solution, (10, 1, 1, 1), (2, 9, 9, 9), 2) == 13 + 2 + 1
