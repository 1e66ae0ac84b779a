"""The size, centre and ellipse of each region of a label image."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fuzzyseg import _core
from fuzzyseg._types import Array, Floats, Labels


class Shapes(NamedTuple):
    sizes: Array  # in pixels
    centers: Floats
    semi_axes: Floats  # of the solid ellipse or ellipsoid with the same moments, longest first
    angles: Floats  # of the longest axis, in the plane of the last two axes, in [0, π)
    touches_border: Array


def shapes_of(labels: Labels, count: int, spacing: Sequence[float]) -> Shapes:
    """Of the labels 1..count in a picture or a volume, with one spacing for each of its axes."""
    ndim = labels.ndim
    found = _core.region_shapes(labels.reshape(-1, *labels.shape[-2:]), count)
    covariances = found["covariance"].reshape(-1, 3, 3)[:, -ndim:, -ndim:]
    variances, axes = np.linalg.eigh(covariances * np.outer(spacing, spacing))
    return Shapes(
        found["size"].copy(),
        found["center"][:, -ndim:] * spacing,
        np.sqrt((ndim + 2) * np.maximum(variances[:, ::-1], 0)),
        half_turn(np.arctan2(axes[:, -1, -1], axes[:, -2, -1])),
        np.asarray(found["touches_border"][:, -ndim:].any(axis=1)),
    )


def half_turn(angles: Floats) -> Floats:
    """In [0, π). A tiny negative angle first rounds up to π itself."""
    return angles % np.pi % np.pi
