"""The steps that FCM, K-means, FKR and FKE share on point sets."""

from typing import Any

import numpy as np

from fuzzyseg import _checks, _core
from fuzzyseg._types import Floats
from fuzzyseg.cluster._driver import Driver, Prototypes, clusters_in_use


def fit_and_label(
    points: Floats, kind: _core.Kind, m: float, count: int, start: Floats | None, driver: Driver
) -> tuple[Prototypes, dict[str, Any]]:
    """The fitted prototypes, and the fields that all their results have."""
    prototypes, n_iter, converged = driver.fit(points, kind, m, count, start)
    driver.warn_unless_converged(converged)
    if start is None:
        prototypes = prototypes.take(np.lexsort(prototypes.rows.T[::-1]))  # whatever the seed
        labels, objective, prototypes = prototypes.assign_without_gaps(points, driver.n_threads)
    else:  # given starts keep their numbers
        labels, objective = prototypes.assign(points, driver.n_threads)
    _checks.warn_if_fewer("n_clusters", count, len(clusters_in_use(labels, len(prototypes))))
    return prototypes, {
        "labels": labels,
        "n_iter": n_iter,
        "converged": converged,
        "objective": objective,
        "_prototypes": prototypes,
        "_n_threads": driver.n_threads,
    }
