"""Set Hypothesis up so that its examples depend on the run's seed alone.

Hypothesis is slow to import and most checks do not use it, so it is imported inside the functions.
"""

import os
from contextlib import suppress

from pytest_codebench.private_interfaces import relying_on, require


def load(cache: str) -> None:
    """Import and configure Hypothesis in the fork server, which has seen no test.

    `cache` is the folder that keeps its tables of Unicode between runs.
    """
    import hypothesis.stateful
    from hypothesis import HealthCheck, Phase, configuration, settings
    from hypothesis import strategies as st

    # Oracles use it, and here it is imported once for all judges.
    import pytest_codebench.grading.judge.agreement  # noqa: F401

    require("hypothesis", hypothesis, "core.global_force_seed")
    require("hypothesis", configuration, "set_hypothesis_home_dir")
    _ignore_local_constants()
    settings.register_profile(
        "codebench",
        database=None,
        deadline=None,
        derandomize=False,
        print_blob=False,
        report_multiple_bugs=False,
        phases=[Phase.explicit, Phase.generate, Phase.target, Phase.shrink],
        suppress_health_check=list(HealthCheck),
    )
    settings.load_profile("codebench")

    @settings(max_examples=3)
    @hypothesis.given(st.text(), st.lists(st.integers() | st.floats()))
    def rehearse(text: str, numbers: list[float]) -> None:
        """Loads the tables of Unicode, which take seconds to work out, and the lazy imports."""

    # The recorder knows a property by this attribute.
    require("hypothesis", rehearse, "hypothesis.inner_test")
    configuration.set_hypothesis_home_dir(cache)
    with suppress(OSError):
        rehearse()
    # A folder that cannot exist. In the scratch folder, a candidate could plant files for it.
    configuration.set_hypothesis_home_dir(f"{os.devnull}/hypothesis")


def _ignore_local_constants() -> None:
    """Stop Hypothesis from drawing the literals of the imported modules as examples.

    The candidate may be one of those modules, and each would then be given other examples.
    """
    with relying_on("hypothesis"):
        from hypothesis.internal.conjecture import providers
    require("hypothesis", providers, "_get_local_constants", "_local_constants")
    providers._get_local_constants = lambda: providers._local_constants


def seed(value: int) -> None:
    """Seed every property that runs from here on, as `--hypothesis-seed` does."""
    import hypothesis.core

    hypothesis.core.global_force_seed = value  # type: ignore[assignment]
