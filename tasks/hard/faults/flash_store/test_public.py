from solution import mount, update


def carry_out(flash, plan):
    for kind, place, *data in plan:
        if kind == "erase":
            flash[place * 512 : (place + 1) * 512] = b"\xff" * 512
        else:
            for offset, byte in enumerate(data[0]):
                flash[place + offset] &= byte


def power_on(flash):
    plan, settings, state = mount(bytes(flash))
    carry_out(flash, plan)
    return settings, state


def test_a_new_device_has_no_settings():
    assert power_on(bytearray(b"\xff" * 1024))[0] == (None,) * 8


def test_keeps_settings():
    flash = bytearray(b"\xff" * 1024)
    _, state = power_on(flash)
    for count in range(100):
        plan, state = update(state, count % 2, b"v%d" % count)
        carry_out(flash, plan)
    assert power_on(flash)[0] == (b"v98", b"v99", *[None] * 6)


def test_an_update_is_cut_before_its_last_operation():
    flash = bytearray(b"\xff" * 1024)
    plan, _ = update(power_on(flash)[1], 3, b"on")
    carry_out(flash, plan[:-1])
    settings, _ = power_on(flash)
    assert settings[3] in (None, b"on")
    assert power_on(flash)[0] == settings
