from solution import boot, confirm, stage

OLD, NEW = (b"a" * 32, b"b" * 32), (b"c" * 32, b"d" * 32)


def carry_out(flash, plan):
    for index, page in plan:
        flash[index] = page


def power_on(flash):
    plan, verdict = boot(tuple(flash))
    carry_out(flash, plan)
    return verdict, tuple(flash[:2])


def staged():
    flash = [*OLD, *[b"\xff" * 32] * 5]
    assert power_on(flash) == ("stable", OLD)
    carry_out(flash, stage(tuple(flash), NEW))
    return flash


def test_a_confirmed_image_stays():
    flash = staged()
    assert power_on(flash) == ("trial", NEW)
    carry_out(flash, confirm(tuple(flash)))
    assert power_on(flash) == ("stable", NEW)


def test_an_unconfirmed_image_is_rolled_back():
    flash = staged()
    assert power_on(flash) == ("trial", NEW)
    assert power_on(flash) == ("stable", OLD)


def test_a_cut_in_the_first_write_of_a_boot():
    flash = staged()
    plan, _ = boot(tuple(flash))
    flash[plan[0][0]] = bytes(range(32))
    assert power_on(flash) == ("trial", NEW)
