"""Conversions between the kernels' rows and ellipses as people describe them."""

from typing import NamedTuple

import numpy as np

from fuzzyseg import _core
from fuzzyseg._moments import half_turn
from fuzzyseg._types import Floats


class Ellipses(NamedTuple):
    centers: Floats
    foci: Floats
    semi_axes: Floats
    angles: Floats  # of the major axis, seen in the plane of the last two coordinates


def ellipses_of(kind: _core.Kind, rows: Floats) -> Ellipses:
    if kind is _core.Kind.paper_ellipse:
        foci = rows[:, :-1].reshape(len(rows), 2, rows.shape[1] // 2)
        reach = (foci[:, 1] - foci[:, 0]) / 2
        focus = np.hypot.reduce(reach, axis=1)
        major = np.maximum(rows[:, -1] / 2, focus)
        minor = np.sqrt(major - focus) * np.sqrt(major + focus)
        angles = half_turn(np.arctan2(reach[:, -1], reach[:, -2]))
        return Ellipses(foci.mean(axis=1), foci, np.stack([major, minor], axis=1), angles)
    centers, (first, mixed, second) = rows[:, :2], rows[:, 2:].T
    mean, half_gap = (first + second) / 2, np.hypot((first - second) / 2, mixed)
    semi_axes = np.stack([mean + half_gap, mean - half_gap], axis=1)
    angles = half_turn(np.arctan2(2 * mixed, first - second) / 2)
    return Ellipses(centers, _foci(centers, semi_axes, angles), semi_axes, angles)


def rows_of(kind: _core.Kind, ellipses: Floats) -> Floats:
    """From rows of the centre, the major and minor semi-axis, and the angle."""
    centers, semi_axes, angles = ellipses[:, :2], ellipses[:, 2:4], ellipses[:, 4]
    major, minor = semi_axes.T
    if not ((major >= minor) & (minor > 0)).all():
        raise ValueError(
            f"init must have positive semi-axes, major first, got {semi_axes.tolist()}"
        )
    if kind is _core.Kind.paper_ellipse:
        return np.column_stack([_foci(centers, semi_axes, angles).reshape(-1, 4), 2 * major])
    cos, sin, excess = np.cos(angles), np.sin(angles), major - minor
    entries = [minor + excess * cos * cos, excess * cos * sin, minor + excess * sin * sin]
    return np.column_stack([centers, *entries])


def _foci(centers: Floats, semi_axes: Floats, angles: Floats) -> Floats:
    major, minor = semi_axes.T
    focus = np.sqrt(major - minor) * np.sqrt(major + minor)
    reach = np.stack([focus * np.cos(angles), focus * np.sin(angles)], axis=1)
    return np.stack([centers - reach, centers + reach], axis=1)
