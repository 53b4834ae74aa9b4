from solution import mount, update

A, B, ZERO = b"a" * 64, b"b" * 64, bytes(64)


class Shelf:
    def __init__(self):
        self.disks = [[ZERO] * 12 for _ in range(4)]

    def carry_out(self, plan):
        for kind, *args in plan:
            if kind == "write":
                self.disks[args[0]][args[1]] = args[2]

    def mount(self, missing=None):
        disks = tuple(None if n == missing else b"".join(d) for n, d in enumerate(self.disks))
        plan, blocks, self.state = mount(disks)
        self.carry_out(plan)
        return blocks

    def update(self, number, data):
        plan, self.state = update(self.state, number, data)
        self.carry_out(plan)


def test_a_new_array_is_zeros():
    assert Shelf().mount() == (ZERO,) * 24


def test_survives_the_loss_of_any_disk():
    for missing in range(4):
        shelf = Shelf()
        shelf.mount()
        shelf.update(0, A)
        shelf.update(23, B)
        assert shelf.mount(missing) == (A, *[ZERO] * 22, B)


def test_a_disk_comes_back_stale():
    shelf = Shelf()
    shelf.mount(missing=0)
    shelf.update(0, A)
    assert shelf.mount()[0] == A
    assert shelf.mount(missing=3)[0] == A
