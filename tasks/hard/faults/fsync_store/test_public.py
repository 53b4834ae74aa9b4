from solution import mount, update

A, B, ZERO = b"a" * 64, b"b" * 64, bytes(64)


class File:
    def __init__(self):
        self.disk, self.cache, self.dirty = [ZERO] * 20, [ZERO] * 20, set()

    def carry_out(self, plan, sync_fails=False):
        for kind, *args in plan:
            if kind == "write":
                self.cache[args[0]] = args[1]
                self.dirty.add(args[0])
                continue
            dirty, self.dirty = self.dirty, set()
            if sync_fails:
                return
            for sector in dirty:
                self.disk[sector] = self.cache[sector]

    def cut_power(self):
        self.cache, self.dirty = list(self.disk), set()

    def mount(self):
        plan, blocks, state = mount(b"".join(self.cache))
        self.carry_out(plan)
        return blocks, state


def test_a_new_store_is_zeros():
    assert File().mount()[0] == (ZERO,) * 6


def test_an_update_survives_a_power_cut():
    file = File()
    plan, _ = update(file.mount()[1], ((0, A), (5, B)))
    file.carry_out(plan)
    file.cut_power()
    assert file.mount()[0] == (A, ZERO, ZERO, ZERO, ZERO, B)


def test_what_is_seen_after_a_failed_sync_stays():
    file = File()
    plan, _ = update(file.mount()[1], ((1, A),))
    file.carry_out(plan, sync_fails=True)
    blocks, _ = file.mount()
    assert blocks[1] in (ZERO, A)
    file.cut_power()
    assert file.mount()[0] == blocks
