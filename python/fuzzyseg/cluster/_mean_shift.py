"""Mean shift on point sets."""

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _checks, _core
from fuzzyseg._types import Auto, Floats
from fuzzyseg.cluster._driver import MAX_ITER, Driver, Model, Prototypes
from fuzzyseg.cluster._points import as_points
from fuzzyseg.cluster._results import ModeClustering

MODE_TOL = 1e-3
BANDWIDTH_SAMPLE = 200
BANDWIDTH_SHARE = 0.2


def mean_shift(
    X: ArrayLike,
    bandwidth: float | Auto = "auto",
    *,
    max_iter: int = MAX_ITER,
    tol: float = MODE_TOL,
    n_threads: int | None = None,
) -> ModeClustering:
    """Find the modes of the points' density with a flat radial kernel, and label by the nearest.

    One window starts in each occupied cell of a grid of the bandwidth's size. Of modes within a
    bandwidth of each other, the densest is kept.

    Parameters
    ----------
    X : (n_samples, n_features).
    bandwidth : the window's radius. "auto" is the median radius that holds a fifth of the points.
    max_iter, tol : a window stops after a step of at most `tol` times the bandwidth.

    Examples
    --------
    >>> fs.cluster.mean_shift([[0.0], [1.0], [2.0], [9.0]], 3).centers.tolist()
    [[1.0], [9.0]]
    """
    driver = Driver.checked(1, max_iter, tol, 0, n_threads)
    points = as_points(X)
    radius = (
        _estimate(points) if _checks.is_auto(bandwidth) else _checks.above("bandwidth", bandwidth)
    )
    rows, _, n_iter, converged, _ = _core.find_modes(
        points, radius, driver.max_iter, driver.tol, driver.n_threads
    )
    driver.warn_unless_converged(converged)
    modes = Prototypes(Model(), rows)
    labels, _, modes = modes.assign_without_gaps(points, driver.n_threads)
    centers = modes.rows.astype(points.dtype)
    return ModeClustering(labels, centers, n_iter, converged, modes, driver.n_threads, radius)


def _estimate(points: Floats) -> float:
    from_all = len(points) <= BANDWIDTH_SAMPLE
    sample = (
        points if from_all else np.random.default_rng(0).choice(points, BANDWIDTH_SAMPLE, False)
    )
    offsets = sample - np.median(sample, axis=0).astype(np.float64)
    unit = np.abs(offsets).max()
    if unit == 0:
        return float(np.ptp(points, axis=0).max()) / 4 or 1.0
    distances2 = np.zeros((len(sample), len(sample)))
    for values in offsets.T / unit:
        distances2 += np.square(values[:, np.newaxis] - values)
    rank = max(1, int(BANDWIDTH_SHARE * len(sample)))
    radius2 = np.median(np.partition(distances2, rank, axis=1)[:, rank])
    return float(unit * np.sqrt(radius2 or distances2[distances2 > 0].min() / 4))
