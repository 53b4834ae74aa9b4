def make(solution, **options):
    seen = []
    return solution.Resequencer(lambda *message: seen.append(message), **options), seen


def test_one_packet_cannot_exhaust_the_receiver(solution):
    queue, seen = make(solution)
    queue.push(0, "real")
    try:
        queue.push(2**62, "forged")
        queue.gaps()
        queue.give_up(2**62)
    except MemoryError:
        raise
    except Exception:
        pass
    assert seen[0] == (0, "real")
