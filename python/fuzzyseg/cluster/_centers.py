"""Fuzzy c-means and K-means on point sets."""

from numpy.typing import ArrayLike

from fuzzyseg import _checks
from fuzzyseg._types import Auto, Rng
from fuzzyseg.cluster._driver import MAX_ITER, N_INIT, TOL, Driver, Model, as_points, checked_init
from fuzzyseg.cluster._fitting import fit_and_label
from fuzzyseg.cluster._results import FuzzyClustering, KMeansClustering


def fcm(
    X: ArrayLike,
    n_clusters: int,
    *,
    m: float = 2.0,
    init: ArrayLike | Auto = "auto",
    n_init: int = N_INIT,
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    rng: Rng = 0,
    n_threads: int | None = None,
) -> FuzzyClustering:
    """Fuzzy c-means.

    Parameters
    ----------
    X : (n_samples, n_features). Float32 stays float32.
    n_clusters : at most 4096. With fewer distinct points, fewer are returned, with a warning.
    m : the fuzzifier, above 1 and at most 20.
    init : (n_clusters, n_features) centres, which keep their order, or "auto".
        "auto" tries `n_init` greedy k-means++ starts on a sample, goes on from the best, and
        sorts the centres by their coordinates.
    max_iter, tol : stop when no centre moves by more than `tol` times the points' root-mean-square
        spread, or warn after `max_iter` rounds. `tol=0` runs them all silently.
    rng : a seed or a `numpy.random.Generator`.
    n_threads : OpenMP's default if None. It does not change the result.

    Examples
    --------
    >>> result = fs.cluster.fcm([[0.0], [1.0], [9.0], [10.0]], 2)
    >>> result.labels.tolist(), result.memberships.shape
    ([0, 0, 1, 1], (4, 2))
    """
    count = _checks.integer("n_clusters", n_clusters, 1, _checks.MAX_CLUSTERS)
    m = _checks.fuzzifier(m)
    driver = Driver.checked(n_init, max_iter, tol, rng, n_threads)
    points = as_points(X, copy=True)  # the result keeps them, for its memberships
    start = checked_init(init, count, points.shape[1])
    prototypes, fields = fit_and_label(points, Model(m=m), count, start, driver)
    return FuzzyClustering(centers=prototypes.rows.astype(points.dtype), _points=points, **fields)


def kmeans(
    X: ArrayLike,
    n_clusters: int,
    *,
    init: ArrayLike | Auto = "auto",
    n_init: int = N_INIT,
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    rng: Rng = 0,
    n_threads: int | None = None,
) -> KMeansClustering:
    """K-means by Lloyd's algorithm. The parameters are those of `fcm`.

    Examples
    --------
    >>> fs.cluster.kmeans([[0.0], [1.0], [9.0], [10.0]], 2).centers.tolist()
    [[0.5], [9.5]]
    """
    count = _checks.integer("n_clusters", n_clusters, 1, _checks.MAX_CLUSTERS)
    driver = Driver.checked(n_init, max_iter, tol, rng, n_threads)
    points = as_points(X)
    start = checked_init(init, count, points.shape[1])
    prototypes, fields = fit_and_label(points, Model(), count, start, driver)
    return KMeansClustering(centers=prototypes.rows.astype(points.dtype), **fields)
