"""The size, centre and ellipse of each region of a label image."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fuzzyseg._types import Array, Floats


class Shapes(NamedTuple):
    sizes: Array  # in pixels
    centers: Floats
    semi_axes: Floats  # of the solid ellipse or ellipsoid with the same moments, longest first
    angles: Floats  # of the longest axis, in the plane of the last two axes, in [0, π)


def shapes_of(regions: Array, places: Sequence[Array], spacing: Sequence[float]) -> Shapes:
    """From each pixel's region, numbered from 0 without gaps, and its index along each axis."""
    ndim, sizes = len(places), np.bincount(regions)
    means = [np.bincount(regions, place) / sizes for place in places]
    offsets = [place - mean[regions] for place, mean in zip(places, means, strict=True)]
    covariances = np.zeros((len(sizes), ndim, ndim))
    for i, j in itertools.combinations_with_replacement(range(ndim), 2):
        products = np.bincount(regions, offsets[i] * offsets[j]) / sizes
        covariances[:, i, j] = covariances[:, j, i] = products * spacing[i] * spacing[j]
    variances, axes = np.linalg.eigh(covariances)
    semi_axes = np.sqrt((ndim + 2) * np.maximum(variances[:, ::-1], 0))
    angles = half_turn(np.arctan2(axes[:, -1, -1], axes[:, -2, -1]))
    return Shapes(sizes, np.transpose(means) * spacing, semi_axes, angles)


def half_turn(angles: Floats) -> Floats:
    """In [0, π). A tiny negative angle first rounds up to π itself."""
    return angles % np.pi % np.pi
