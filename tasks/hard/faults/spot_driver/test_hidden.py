import pytest
from farm_world import PROFILES, run
from fault_plans import single_faults, storm
from solution import Driver

# The seed and the budget of each profile.
BUDGETS = {
    "builds": (663329207152, 16880),
    "cheap": (517682693601, 13210),
    "stragglers": (483063114996, 12250),
}


@pytest.mark.parametrize("profile", PROFILES)
def test_stays_within_the_budget(profile):
    seed, budget = BUDGETS[profile]
    assert run(Driver, profile, seed) <= budget


def test_every_single_fault_of_a_short_run():
    for fault in single_faults(20):
        run(Driver, "builds", 11, 8, fault)


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("rate", [0.01, 0.04, 0.1, 0.35])
def test_a_storm_of_faults(profile, rate):
    run(Driver, profile, 12, 120, storm(profile, rate))


def test_a_straggler_ends_at_a_time_that_no_slowdown_explains():
    run(Driver, "stragglers", 642, 120, storm(642, 0.1))


@pytest.mark.parametrize("profile", PROFILES)
def test_a_single_job(profile):
    for seed in range(4):
        run(Driver, profile, seed, 1)


@pytest.mark.parametrize("profile", PROFILES)
def test_every_busy_worker_is_taken_away(profile):
    run(Driver, profile, 13, 30, lambda ways: ways)
