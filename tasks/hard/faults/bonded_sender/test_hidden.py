import pytest
from fault_plans import single_faults, storm
from link_world import PROFILES, run
from solution import Sender

# The seed and the budget of each profile.
BUDGETS = {
    "train": (442411188282, 6470),
    "crowd": (186070824439, 6830),
    "upload": (998534101259, 3560),
}


@pytest.mark.parametrize("profile", PROFILES)
def test_stays_within_the_budget(profile):
    seed, budget = BUDGETS[profile]
    assert run(Sender, profile, seed) <= budget


def test_every_single_fault_of_a_short_run():
    for fault in single_faults(12):
        run(Sender, "train", 11, 12, fault)


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("rate", [0.005, 0.02, 0.1, 0.35])
def test_a_storm_of_faults(profile, rate):
    run(Sender, profile, 12, 150, storm(profile, rate))


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("seed", [13, 14])
def test_catching_up_after_an_outage(profile, seed):
    """The backlog goes out quickly enough for the numbers to wrap within a packet's life."""
    run(Sender, profile, seed, 250, lambda ways: 1)
