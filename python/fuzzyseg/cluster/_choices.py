"""What FCM can work out for itself: the fuzzifier and the number of clusters."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from fuzzyseg import _checks
from fuzzyseg._types import Auto, Floats
from fuzzyseg.cluster._driver import Driver, Fit, Model

SEARCH_TOL = 1e-3  # enough to rank the counts
SEPARATED = 0.1  # the index of clusters that do not overlap
JUMP = 4  # splitting a true cluster raises the index by more than this factor


def checked_counts(n_clusters: int | Iterable[int] | Auto, most: int, init: object) -> list[int]:
    """The counts to choose from. "auto" is 2 to `most`."""
    if _checks.is_auto(n_clusters):
        given: list[object] = list(range(2, max(most, 2) + 1))
    elif (
        isinstance(n_clusters, Iterable)
        and not isinstance(n_clusters, str)
        and getattr(n_clusters, "shape", None) != ()
    ):
        given = list(n_clusters)
    else:
        return [_checks.integer("n_clusters", n_clusters, 1, _checks.MAX_CLUSTERS)]
    if not given or not isinstance(init, str):
        raise ValueError(
            f"n_clusters must not be empty, nor a choice with init, got {n_clusters!r}"
        )
    return sorted({_checks.integer("n_clusters", n, 2, _checks.MAX_CLUSTERS) for n in given})


def checked_fuzzifier(m: float | Auto) -> float | None:
    return None if _checks.is_auto(m) else _checks.fuzzifier(m)


def automatic_fuzzifier(points: Floats, weights: Floats | None) -> float:
    """Halfway from 1 to the m at which all centres collapse onto the mean, and at most 2.

    That m is 1 / (1 - 2 λ), with λ the top eigenvalue of the second moments of the directions from
    the mean (Yu, Cheng and Huang 2004).
    """
    step = len(points) // 4096 + 1
    sample = points[::step].astype(np.float64)
    shares = np.where(np.isnan(sample[:, 0]), 0, 1 if weights is None else weights[::step])
    sample, shares = sample[shares > 0], shares[shares > 0]
    if len(sample) < 2:
        return 2
    offsets = sample - np.average(sample, axis=0, weights=shares)
    lengths = np.hypot.reduce(offsets, axis=1)
    directions = offsets * (np.sqrt(shares / shares.sum()) / np.where(lengths, lengths, 1))[:, None]
    top = float(np.linalg.norm(directions, 2)) ** 2
    return 2 if top == 0 or top >= 1 / 3 else max(round(1 + top / (1 - 2 * top), 2), 1.01)


def closest_centers2(centers: Floats) -> float:
    """The least squared distance between two of them."""
    gaps2 = (
        np.square(centers[k + 1 :] - centers[k]).sum(axis=1).min() for k in range(len(centers) - 1)
    )
    return float(min(gaps2, default=math.inf))


def xie_beni_index(objective: float, total_weight: float, centers: Floats) -> float:
    gap2 = closest_centers2(centers)
    return objective / total_weight / gap2 if 0 < gap2 < math.inf else math.inf


def fit_best_count(
    driver: Driver,
    points: Floats,
    model: Model,
    counts: list[int],
    start: Floats | None,
    weights: Floats | None,
) -> tuple[Fit, dict[int, float]]:
    """The fit with the best count, and each count's index if there was a choice."""
    if len(counts) == 1:
        return driver.fit(points, model, counts[0], start, weights), {}
    total = np.sum(~np.isnan(points[:, 0]) * (1.0 if weights is None else weights))
    search = replace(driver, tol=max(driver.tol, SEARCH_TOL))
    fits, scores = {}, {}
    for count in counts:
        fit = search.fit(points, model, count, None, weights)
        if len(fit.prototypes) < count:
            break  # there are no more distinct points
        centers = fit.prototypes.rows[:, : points.shape[1]]
        at_two = replace(fit.prototypes, model=fit.prototypes.model._replace(m=2))
        _, objective = at_two.assign(points, driver.n_threads, weights)
        fits[count], scores[count] = fit, xie_beni_index(objective, float(total), centers)
    if not fits:
        return fit, {}
    # The lowest index goes to the widest gaps, which may lie between groups of clusters.
    distinct = [
        n for n, more in pairwise(scores) if scores[n] < min(SEPARATED, scores[more] / JUMP)
    ]
    best = fits[max([min(scores, key=scores.__getitem__), *distinct])].prototypes
    return driver.fit(points, best.model, len(best), best.rows, weights), scores


def centers_coincide(fit: Fit, points: Floats, weights: Floats | None) -> bool:
    """Whether two centres are far closer than the points are to them."""
    prototypes = fit.prototypes
    if not 2 <= len(prototypes) <= 512 or prototypes.model.m == 1:
        return False
    total = len(points) if weights is None else float(weights.sum())
    scatter = fit.history[-1] / total * len(prototypes) ** (prototypes.model.m - 1)
    return bool(closest_centers2(prototypes.rows[:, : points.shape[1]]) < 1e-4 * scatter)
