"""The methods by name, and the options that each takes."""

import inspect
from collections.abc import Callable
from typing import Any

from fuzzyseg._objects import fcre, fke, fkr, split_objects
from fuzzyseg._pixels import fcm, kmeans, ncut
from fuzzyseg._regions import mean_shift, mean_shift_kmeans, mean_shift_ncut, segment

DEFAULT_COUNT = 4

_FUNCTIONS: list[Callable[..., Any]] = [
    *(segment, mean_shift, mean_shift_kmeans, mean_shift_ncut),
    *(kmeans, fcm, ncut),
    *(split_objects, fkr, fke, fcre),
]
METHODS = {function.__name__: function for function in _FUNCTIONS}


def takes(method: str, option: str) -> bool:
    return option in inspect.signature(METHODS[method]).parameters


def count_option(method: str, count: int | None) -> dict[str, int]:
    """The method's own name for its count, with a default if it cannot work one out."""
    for name, parameter in inspect.signature(METHODS[method]).parameters.items():
        if name in ("n_clusters", "n_segments", "n_objects"):
            if count is None:
                return {name: DEFAULT_COUNT} if parameter.default is parameter.empty else {}
            return {name: count}
    if count is not None:
        raise ValueError(f"{method} finds its own count, so it takes no --count")
    return {}
