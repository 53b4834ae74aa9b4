"""Set Hypothesis up so that its examples depend on the run's seed alone."""

import os
from contextlib import suppress


def load(cache: str) -> None:
    """In the server, before any test has been seen."""
    import hypothesis.stateful
    from hypothesis import HealthCheck, Phase, configuration, settings
    from hypothesis import strategies as st
    from hypothesis.internal.conjecture import providers

    import pytest_codebench.grading.judge.agreement  # noqa: F401

    # It would mine the imported modules for constants, the candidate's among them.
    providers._get_local_constants = lambda: providers._local_constants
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

    configuration.set_hypothesis_home_dir(cache)
    with suppress(OSError):
        rehearse()
    # Nowhere: in the scratch folder a candidate could plant its files.
    configuration.set_hypothesis_home_dir(f"{os.devnull}/hypothesis")


def seed(value: int) -> None:
    import hypothesis.core

    hypothesis.core.global_force_seed = value  # type: ignore[assignment]
