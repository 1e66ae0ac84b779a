"""Smoothing that respects spacing and gaps."""

import math

import numpy as np

from fuzzyseg import _core
from fuzzyseg._image.prepared import Prepared
from fuzzyseg._types import Floats


def smoothed(prepared: Prepared, plane: Floats, sigma: float) -> Floats:
    """Gaussian. `sigma` is in pixels along the finest axis. NaN stays, and does not spread."""
    from scipy.ndimage import gaussian_filter

    sigmas = [sigma / size * (n > 1) for n, size in zip(plane.shape, prepared.spacing, strict=True)]

    def blur(values: Floats) -> Floats:
        return np.asarray(gaussian_filter(values, sigmas, truncate=3))

    if prepared.survey.n_valid == plane.size:
        return blur(plane)
    gaps = np.isnan(plane)
    weights = np.where(gaps, np.float32(np.nan), blur((~gaps).astype(np.float32)))
    return blur(np.where(gaps, np.float32(0), plane)) / weights


def blurred(prepared: Prepared, planes: Floats, width: float) -> Floats:
    """Averaged over cells of about this width and interpolated, which is quick at any width."""
    grid = planes.shape[1:]
    sizes = zip(grid, prepared.spacing, strict=True)
    cells = [min(math.ceil(length * size / width), length) for length, size in sizes]
    return _core.resample(
        _core.resample(planes, cells, prepared.n_threads), grid, prepared.n_threads
    )
