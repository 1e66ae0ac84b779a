"""The steps that FCM, K-means, FKR and FKE share on point sets."""

from typing import Any

import numpy as np

from fuzzyseg._types import Floats
from fuzzyseg.cluster._driver import (
    Driver,
    Model,
    Prototypes,
    clusters_in_use,
    warn_unless_all_used,
)


def fit_and_label(
    points: Floats, model: Model, count: int, start: Floats | None, driver: Driver
) -> tuple[Prototypes, dict[str, Any]]:
    """The fitted prototypes, and the fields that all their results have."""
    prototypes, n_iter, converged = driver.fit(points, model, count, start)
    driver.warn_unless_converged(converged)
    if start is None:  # so that the order does not depend on the seed
        prototypes = prototypes.take(np.lexsort(prototypes.rows.T[::-1]))
    labels, objective = prototypes.assign(points, driver.n_threads)
    warn_unless_all_used(count, len(prototypes), len(clusters_in_use(labels, len(prototypes))))
    return prototypes, {
        "labels": labels,
        "n_iter": n_iter,
        "converged": converged,
        "objective": objective,
        "_prototypes": prototypes,
        "_n_threads": driver.n_threads,
    }
