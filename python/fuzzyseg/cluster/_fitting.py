"""The steps that FCM, K-means, FKR and FKE share on point sets."""

from typing import Any

import numpy as np

from fuzzyseg._types import Floats
from fuzzyseg.cluster._driver import (
    Driver,
    Fit,
    Model,
    Prototypes,
    clusters_in_use,
    warn_unless_all_used,
)


def fit_and_label(
    points: Floats, model: Model, count: int, start: Floats | None, driver: Driver
) -> tuple[Prototypes, dict[str, Any]]:
    """The fitted prototypes, and the fields of their result."""
    fit = driver.fit(points, model, count, start)
    if start is None:  # so that the order does not depend on the seed
        fit = fit._replace(prototypes=fit.prototypes.take(np.lexsort(fit.prototypes.rows.T[::-1])))
    return fit.prototypes, labelled(fit, points, count, driver)


def labelled(
    fit: Fit,
    points: Floats,
    asked: int,
    driver: Driver,
    weights: Floats | None = None,
    coincide: bool = False,
) -> dict[str, Any]:
    """Label the points and give any warnings. Returns the fields that all results have."""
    prototypes = fit.prototypes
    driver.warn_unless_converged(fit.converged)
    labels, objective = prototypes.assign(points, driver.n_threads, weights)
    used = len(clusters_in_use(labels, len(prototypes)))
    warn_unless_all_used(asked, len(prototypes), used, coincide)
    return {
        "labels": labels,
        "n_iter": fit.n_iter,
        "converged": fit.converged,
        "objective": objective,
        "history": fit.history,
        "_prototypes": prototypes,
        "_n_threads": driver.n_threads,
    }
