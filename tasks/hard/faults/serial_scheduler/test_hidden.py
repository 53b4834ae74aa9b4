import pytest
from fault_plans import single_faults, storm
from order_world import PROFILES, run
from solution import Scheduler

# The seed and the budget of each profile.
BUDGETS = {
    "shop": (630001279047, 7900),
    "bank": (280479546500, 6200),
    "forum": (975755356268, 5110),
}


@pytest.mark.parametrize("profile", PROFILES)
def test_stays_within_the_budget(profile):
    seed, budget = BUDGETS[profile]
    assert run(Scheduler, profile, seed) <= budget


def test_every_single_fault_of_a_short_run():
    for fault in single_faults(25):
        run(Scheduler, "shop", 11, 6, fault)


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("rate", [0.02, 0.1, 0.35])
def test_a_storm_of_faults(profile, rate):
    run(Scheduler, profile, 12, 200, storm(profile, rate))


def test_a_row_is_replaced_between_two_reads_of_it():
    run(Scheduler, "bank", 1834, 60, storm(1834, 0.1))


@pytest.mark.parametrize("profile", PROFILES)
def test_a_single_transaction(profile):
    for seed in range(6):
        run(Scheduler, profile, seed, 1)


@pytest.mark.parametrize("profile", PROFILES)
def test_every_client_quits_at_once(profile):
    run(Scheduler, profile, 13, 40, lambda ways: ways)
