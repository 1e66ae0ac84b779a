"""The coordinates in which Gustafson-Kessel clusters are fitted."""

from typing import NamedTuple

import numpy as np

from fuzzyseg._types import Floats


class Whitening(NamedTuple):
    """It drops directions in which nothing varies, and keeps volumes, so distances keep their unit.

    The fit itself does not depend on the coordinates, but its round starts do.
    """

    mean: Floats
    forward: Floats
    backward: Floats

    @classmethod
    def of(cls, points: Floats, weights: Floats | None) -> "Whitening":
        shares = np.ones(len(points)) if weights is None else weights.astype(np.float64)
        first = points[np.argmax(shares)].astype(np.float64)
        mean = first + (shares / shares.sum()) @ (points - first)
        offsets = (points - mean) * np.sqrt(shares / shares.sum())[:, np.newaxis]
        units = np.abs(offsets).max(axis=0)
        units[units == 0] = 1
        offsets /= units
        variances, axes = np.linalg.eigh(offsets.T @ offsets)
        kept = variances > 1e-12 * variances[-1]
        if not kept.any():
            return cls(mean, np.eye(len(mean)), np.eye(len(mean)))
        backward = (axes[:, kept] * np.sqrt(variances[kept])).T * units
        forward = axes[:, kept] / np.sqrt(variances[kept]) / units[:, np.newaxis]
        size = np.exp(np.log(np.linalg.svd(backward, compute_uv=False)).mean())
        return cls(mean, forward * size, backward / size)

    def apply(self, points: Floats) -> Floats:
        return np.asarray((points - self.mean) @ self.forward, points.dtype)

    def undo(self, points: Floats) -> Floats:
        return np.asarray(points @ self.backward + self.mean)
