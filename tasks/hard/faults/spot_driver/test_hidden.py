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
