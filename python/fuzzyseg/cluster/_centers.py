"""Fuzzy c-means and K-means on point sets."""

import math
from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _checks, _core
from fuzzyseg._types import Auto, Floats, Init, Rng
from fuzzyseg.cluster._choices import (
    automatic_fuzzifier,
    centers_coincide,
    checked_counts,
    checked_fuzzifier,
    fit_best_count,
)
from fuzzyseg.cluster._driver import (
    MAX_ITER,
    N_INIT,
    TOL,
    Driver,
    Model,
    checked_init,
    checked_noise_distance,
)
from fuzzyseg.cluster._fitting import fit_and_label, labelled
from fuzzyseg.cluster._points import as_points
from fuzzyseg.cluster._results import CMeansClustering, KMeansClustering
from fuzzyseg.cluster._whitening import Whitening

MAX_AUTO_CLUSTERS = 30


def fcm(
    X: ArrayLike,
    n_clusters: int | Iterable[int] | Auto,
    *,
    m: float | Auto = 2.0,
    metric: Literal["euclidean", "mahalanobis"] = "euclidean",
    noise_distance: float | Auto | None = None,
    sample_weight: ArrayLike | None = None,
    init: Init = "auto",
    n_init: int = N_INIT,
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    rng: Rng = 0,
    n_threads: int | None = None,
) -> CMeansClustering:
    """Fuzzy c-means.

    Parameters
    ----------
    X : (n_samples, n_features). Float32 stays float32, unless a value is so far out that it
        would drown the rest.
    n_clusters : at most 4096. With fewer distinct points, fewer are returned, with a warning.
        Of several counts, such as a range, the Xie-Beni index chooses one.
        "auto" tries 2 to 30, or to the root of the number of points.
    m : the fuzzifier, above 1 and at most 20. "auto" lowers it from 2 where that would make the
        centres collapse, as in many dimensions it can, above all under the Mahalanobis metric.
    metric : "mahalanobis" gives each cluster its own shape (Gustafson and Kessel), for at most
        128 features.
    noise_distance : points further than this from every centre are outliers, with the label -1.
        "auto" follows the clusters' scatter.
    sample_weight : (n_samples,). A weight of 2 counts as the point twice.
    init : (n_clusters, n_features) centres, which keep their order; an earlier result, which is
        passed over if it has too few; or "auto".
        "auto" tries `n_init` greedy k-means++ starts on a sample, goes on from the best, and
        sorts the centres by their coordinates.
    max_iter, tol : stop when no centre moves by more than `tol` times the points' root-mean-square
        spread, or warn after `max_iter` rounds. `tol=0` runs them all silently. So that an outlier
        cannot end a fit early, the spread counts as at most 30 times that within the clusters.
    rng : a seed or a `numpy.random.Generator`.
    n_threads : OpenMP's default if None. It does not change the result.

    Examples
    --------
    >>> result = fs.cluster.fcm([[0.0], [1.0], [9.0], [10.0]], 2)
    >>> result.labels.tolist(), result.memberships.shape
    ([0, 0, 1, 1], (4, 2))
    """
    _checks.one_of("metric", metric, ("euclidean", "mahalanobis"))
    fuzzifier, noise = checked_fuzzifier(m), checked_noise_distance(noise_distance)
    driver = Driver.checked(n_init, max_iter, tol, rng, n_threads).starting_from(init)
    points = as_points(X, copy=True)  # the result keeps them, for its memberships
    counts = checked_counts(n_clusters, min(math.isqrt(len(points)), MAX_AUTO_CLUSTERS), init)
    weights, unit = _checked_weights(sample_weight, points)
    start = checked_init(init, counts[0], points.shape[1])

    whitening, kind = None, _core.Kind.center
    if metric == "mahalanobis":
        _checks.integer("the number of features", points.shape[1], 1, _core.max_adaptive_features)
        whitening, kind = Whitening.of(points, weights), _core.Kind.adaptive_center
        points = whitening.apply(points)
        start = None if start is None else _round_clusters(whitening.apply(start))
    model = Model(kind, fuzzifier or automatic_fuzzifier(points, weights), noise)
    fit, scores = fit_best_count(driver, points, model, counts, start, weights)

    centers = fit.prototypes.rows[:, : points.shape[1]]
    centers = centers if whitening is None else whitening.undo(centers)
    order = np.lexsort(centers.T[::-1]) if start is None else np.arange(len(centers))
    fit = fit._replace(prototypes=fit.prototypes.take(order))
    fields = labelled(
        fit, points, counts[0], driver, weights, centers_coincide(fit, points, weights)
    )
    fields |= {name: fields[name] * unit for name in ("objective", "history")}
    return CMeansClustering(
        centers=centers[order].astype(points.dtype),
        m=model.m,
        validity=scores,
        _points=points,
        _whitening=whitening,
        **fields,
    )


def kmeans(
    X: ArrayLike,
    n_clusters: int,
    *,
    init: Init = "auto",
    n_init: int = N_INIT,
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    rng: Rng = 0,
    n_threads: int | None = None,
) -> KMeansClustering:
    """K-means by Lloyd's updates. The parameters are those of `fcm`.

    Examples
    --------
    >>> fs.cluster.kmeans([[0.0], [1.0], [9.0], [10.0]], 2).centers.tolist()
    [[0.5], [9.5]]
    """
    count = _checks.integer("n_clusters", n_clusters, 1, _checks.MAX_CLUSTERS)
    driver = Driver.checked(n_init, max_iter, tol, rng, n_threads).starting_from(init)
    points = as_points(X)
    start = checked_init(init, count, points.shape[1])
    prototypes, fields = fit_and_label(points, Model(), count, start, driver)
    return KMeansClustering(centers=prototypes.rows.astype(points.dtype), **fields)


def _checked_weights(
    sample_weight: ArrayLike | None, points: Floats
) -> tuple[Floats | None, float]:
    """The weights over their largest, so that no sum overflows, and that largest."""
    if sample_weight is None:
        return None, 1
    weights = _checks.finite_array("sample_weight", sample_weight)
    if weights.shape != (len(points),):
        raise ValueError(f"sample_weight must have shape {(len(points),)}, got {weights.shape}")
    if weights.min() < 0 or not weights.any():
        raise ValueError(f"sample_weight must not be negative or all zero, got {weights.min()}")
    return (weights / float(weights.max())).astype(points.dtype), float(weights.max())


def _round_clusters(centers: Floats) -> Floats:
    identity = np.eye(centers.shape[1])[np.tril_indices(centers.shape[1])]
    return np.hstack([centers, np.tile(identity, (len(centers), 1))])
