"""What the clustering functions return."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _core
from fuzzyseg._types import Floats, Labels
from fuzzyseg.cluster._driver import Prototypes
from fuzzyseg.cluster._points import as_points, fits_float32
from fuzzyseg.cluster._whitening import Whitening


@dataclass(frozen=True, eq=False)
class Clustering:
    """The part that all results share.

    Attributes
    ----------
    labels : (n_samples,) int32, from 0, or -1 for noise.
    centers : (n_clusters, n_features), in the points' precision.
    n_iter : the rounds that ran on all the points.
    converged : whether `tol` was met.
    """

    labels: Labels
    centers: Floats
    n_iter: int
    converged: bool
    _prototypes: Prototypes = field(repr=False)
    _n_threads: int = field(repr=False)

    def predict(self, X: ArrayLike) -> Labels:
        """The nearest cluster of each new point."""
        return self._prototypes.assign(self._checked(X), self._n_threads)[0]

    def _checked(self, X: ArrayLike) -> Floats:
        points = as_points(X)
        if points.shape[1] != self.centers.shape[1]:
            raise ValueError(
                f"X must have {self.centers.shape[1]} features, as in the fit, got {points.shape}"
            )
        if points.dtype == np.float32 and len(self.centers) and not fits_float32(self.centers):
            return points.astype(np.float64)
        return points


@dataclass(frozen=True, eq=False)
class KMeansClustering(Clustering):
    """Adds `objective`, the sum of squared distances to the nearest centre, and its
    `history` at the start of each round."""

    objective: float
    history: Floats


@dataclass(frozen=True, eq=False)
class ModeClustering(Clustering):
    """Adds the `bandwidth` that was used. The centres are the modes, densest first."""

    bandwidth: float


@dataclass(frozen=True, eq=False)
class FuzzyClustering(Clustering):
    """Adds `memberships`; `objective`, the sum of membership^m × distance²; and its `history` at
    the start of each round."""

    objective: float
    history: Floats
    _points: Floats = field(repr=False)

    @property
    def noise_distance(self) -> float | None:
        """The one that was used."""
        distance = self._prototypes.model.noise_distance
        return distance if distance < np.inf else None

    @cached_property
    def memberships(self) -> Floats:
        """(n_samples, n_clusters), each row summing to 1 less the noise. Computed on first use."""
        return self._prototypes.memberships(self._points, self._n_threads)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The memberships of new points."""
        return self._prototypes.memberships(self._checked(X), self._n_threads)

    def objective_of(self, X: ArrayLike) -> float:
        """The objective on new points."""
        return self._prototypes.assign(self._checked(X), self._n_threads)[1]


@dataclass(frozen=True, eq=False)
class CMeansClustering(FuzzyClustering):
    """Adds the `m` that was used, and `validity`: the Xie-Beni index of each count, if several
    were tried. That is taken with m = 2, under the fit's own metric and noise distance."""

    m: float
    validity: dict[int, float]
    _whitening: Whitening | None = field(repr=False)

    def _checked(self, X: ArrayLike) -> Floats:
        points = super()._checked(X)
        return points if self._whitening is None else self._whitening.apply(points)


@dataclass(frozen=True, eq=False)
class ShellClustering(FuzzyClustering):
    """Adds how well each shape fits the points that have its label. Computed on first use."""

    @property
    def residuals(self) -> Floats:
        """(n_clusters,), their root-mean-square distance from it."""
        return self._quality[0]

    @property
    def coverages(self) -> Floats:
        """(n_clusters,), the share of its outline that has points."""
        return self._quality[1]

    @cached_property
    def _quality(self) -> tuple[Floats, Floats]:
        shells = self._prototypes
        if not len(shells):
            return np.zeros(0), np.zeros(0)
        return _core.describe_shells(self._points, shells.model, shells.rows, self._n_threads)


@dataclass(frozen=True, eq=False)
class RingClustering(ShellClustering):
    """Adds `radii`, (n_clusters,)."""

    radii: Floats


@dataclass(frozen=True, eq=False)
class EllipseClustering(ShellClustering):
    """Adds the ellipses' shapes.

    Attributes
    ----------
    foci : (n_clusters, 2, 2), with the coordinates last.
    semi_axes : (n_clusters, 2), major first.
    angles : (n_clusters,), of the major axis, in radians from axis 0 towards axis 1, in [0, π).
    """

    foci: Floats
    semi_axes: Floats
    angles: Floats
