"""A caller's table of points, in a precision that holds it."""

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _checks
from fuzzyseg._types import Array, Floats

# The largest value over the usual gap between points, up to which both can be squared.
FLOAT32_RANGE = 1e10
FLOAT64_RANGE = 1e140


def as_points(X: ArrayLike, *, copy: bool = False) -> Floats:
    points = _checks.real_array("X", X)
    if points.ndim != 2 or points.size == 0:
        raise ValueError(
            f"X must be a 2-D array of (n_samples, n_features) and not empty, got {points.shape}"
        )
    largest = _largest(points) if points.dtype.kind == "f" else 0
    if not np.isfinite(largest) or _checks.hidden_entries(X) is not None:
        _checks.finite_array("X", X)
    gap = _usual_gap(points) if largest else np.inf
    if largest > FLOAT64_RANGE * gap:
        raise ValueError(
            f"X must stay within {FLOAT64_RANGE:g} times the usual gap between its points, "
            f"{gap:.3g}, got {largest:.3g}: if that stands for no data, leave its rows out"
        )
    single = points.dtype.kind == "f" and points.itemsize <= 4 and largest <= FLOAT32_RANGE * gap
    return points.astype(
        np.float32 if single else np.float64, copy=copy or not points.flags.aligned
    )


def fits_float32(points: Floats) -> bool:
    return _largest(points) <= FLOAT32_RANGE * _usual_gap(points)


def _largest(points: Array) -> float:
    return max(-float(points.min()), float(points.max()))


def _usual_gap(points: Array) -> float:
    """Between some of the points that differ. It is low, as most of them may be fill values."""
    halves = points[:: len(points) // 64 + 1].astype(np.float64) / 2
    gaps = np.sort(np.abs(halves[1:] - halves[:-1]).max(axis=1))
    gaps = gaps[gaps > 0]
    return 2 * float(gaps[len(gaps) // 8]) if len(gaps) else np.inf
