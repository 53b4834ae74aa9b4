import pytest
from fault_plans import single_faults, storm
from solution import Reader
from stripe_world import PROFILES, run

# The seed and the budget of each profile.
BUDGETS = {
    "photos": (483397145362, 16310),
    "regions": (969798906603, 25430),
    "pauses": (588300565064, 19730),
}


@pytest.mark.parametrize("profile", PROFILES)
def test_stays_within_the_budget(profile):
    seed, budget = BUDGETS[profile]
    assert run(Reader, profile, seed) <= budget


def test_every_single_fault_of_a_short_run():
    for fault in single_faults(22):
        run(Reader, "photos", 11, 6, fault)


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("rate", [0.05, 0.2, 0.35, 0.5])
def test_a_storm_of_faults(profile, rate):
    run(Reader, profile, 12, 120, storm(profile, rate))
