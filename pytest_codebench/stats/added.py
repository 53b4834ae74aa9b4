"""Tell the statistics that a user's hooks added from the built-in ones.

A hook may add to a model's entry under `models`, or add a key of its own at the top.
"""

import re
from collections.abc import Collection
from typing import Any

from pytest_codebench.stats.rates import POOLED_NAMES

_RATE_WITH_K = re.compile(r"pass(?:@(\d+)(?:_clean)?|\^(\d+))")


def beyond(stats: dict[str, Any], built_in_keys: Collection[str]) -> dict[str, Any]:
    """The part of `stats` that is not built in, in the shape that a hook would return it."""
    added = {key: value for key, value in stats.items() if key not in built_in_keys}
    if errors(added):
        del added["errors"]

    # A hook may have put anything under a built-in key.
    models = stats.get("models")
    if not isinstance(models, dict):
        return added
    for model, metrics in models.items():
        if not isinstance(metrics, dict):
            continue
        own = {name: metrics[name] for name in metrics if not is_built_in_rate(name, metrics)}
        if own:
            added.setdefault("models", {})[model] = own
    return added


def errors(stats: dict[str, Any]) -> list[str]:
    """Why hooks failed. Anything but a list of texts under this key is a user's own statistic."""
    found = stats.get("errors")
    if isinstance(found, list) and all(isinstance(error, str) for error in found):
        return found
    return []


def names(added: dict[str, Any]) -> list[str]:
    """The names in a result of `beyond`: its own keys, and those that it gives any model."""
    found = [name for name in added if name != "models"]
    for metrics in added.get("models", {}).values():
        found += metrics
    return list(dict.fromkeys(found))


def is_built_in_rate(name: str, names_of_model: Collection[str]) -> bool:
    """Whether a name in a model's entry under `models` is one of the built-in rates."""
    with_k = _RATE_WITH_K.fullmatch(name)
    if with_k is None:
        return name in ("pass@1_all", "pass@1_strict") or name in POOLED_NAMES
    # pass@k is built in together with pass^k, so a pass@3 that stands alone is a user's.
    k = with_k[1] or with_k[2]
    return f"pass@{k}" in names_of_model and f"pass^{k}" in names_of_model
