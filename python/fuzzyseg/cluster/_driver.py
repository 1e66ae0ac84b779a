"""The alternating-optimisation kernel, as every clustering function calls it."""

import dataclasses
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fuzzyseg import _checks, _core
from fuzzyseg._types import Array, Auto, Fitted, Floats, Labels, Rng

MAX_ITER = 5000
TOL = 1e-4
N_INIT = 10
AUTOMATIC = 0  # as a noise distance or a count of shells
SHAPE_FIELDS = ("radii", "semi_axes", "angles")  # in the order of a row of `init`


class Model(NamedTuple):
    """As in cpp/include/fuzzyseg/model.hpp."""

    kind: _core.Kind = _core.Kind.center
    m: float = 1  # 1 for hard clusters
    noise_distance: float = math.inf
    min_size: float = 0
    max_size: float = math.inf


@dataclass(frozen=True, eq=False)
class Prototypes:
    """One row a cluster, laid out as `Kind` describes in cpp/include/fuzzyseg/model.hpp."""

    model: Model
    rows: Floats

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, clusters: Array) -> "Prototypes":
        return dataclasses.replace(self, rows=self.rows[clusters])

    def assign(
        self, points: Floats, n_threads: int, weights: Floats | None = None
    ) -> tuple[Labels, float]:
        """Each point's nearest cluster, or -1 for noise and NaN, and the objective."""
        if not len(self):
            return np.full(len(points), -1, np.int32), 0
        labels, _, objective = _core.assign(
            points, weights, self.model, self.rows, False, n_threads
        )
        return labels, objective

    def assign_without_gaps(
        self, points: Floats, n_threads: int
    ) -> tuple[Labels, float, "Prototypes"]:
        """As `assign`, with the clusters that win no point dropped from the prototypes."""
        labels, objective = self.assign(points, n_threads)
        winners = clusters_in_use(labels, len(self))
        if len(winners) == len(self):
            return labels, objective, self
        kept = self.take(winners)
        return (*kept.assign(points, n_threads), kept)

    def memberships(self, points: Floats, n_threads: int) -> Floats:
        if not len(self):
            return np.zeros((len(points), 0), points.dtype)
        return _core.assign(points, None, self.model, self.rows, True, n_threads)[1].T


class Fit(NamedTuple):
    prototypes: Prototypes
    n_iter: int
    converged: bool
    history: Floats


@dataclass(frozen=True)
class Driver:
    """Checked settings of a fit."""

    n_init: int = N_INIT
    max_iter: int = MAX_ITER
    tol: float = TOL
    seed: int = 0
    n_threads: int = 0
    textbook: bool = True  # from a given start, the rounds have no momentum

    @classmethod
    def checked(
        cls, n_init: int, max_iter: int, tol: float, rng: Rng, n_threads: int | None
    ) -> "Driver":
        return cls(
            _checks.integer("n_init", n_init, 1, 10_000),
            _checks.integer("max_iter", max_iter),
            _checks.non_negative("tol", tol),
            _checks.seed(rng),
            _checks.threads(n_threads),
        )

    def fit(
        self,
        points: Floats,
        model: Model,
        count: int,
        start: Floats | None = None,
        weights: Floats | None = None,
    ) -> Fit:
        """Fit `count` clusters, or as many as there are distinct points. NaN points are skipped."""
        points = precise_enough(points, model, count)
        stopping = (self.max_iter, self.tol, self.n_threads)
        if start is None:
            found = _core.fit(points, weights, model, count, self.n_init, self.seed, *stopping)
        else:
            found = _core.fit_from(points, weights, model, start, not self.textbook, *stopping)
        rows, noise_distance, n_iter, converged, history = found
        return Fit(
            Prototypes(model._replace(noise_distance=noise_distance), rows),
            n_iter,
            converged,
            history,
        )

    def starting_from(self, init: object) -> "Driver":
        return dataclasses.replace(self, textbook=not isinstance(init, Fitted))

    def warn_unless_converged(self, converged: bool) -> None:
        if self.tol > 0 and not converged:
            _checks.warn(f"did not converge to tol={self.tol:g} within max_iter={self.max_iter}")


def precise_enough(points: Floats, model: Model, count: int) -> Floats:
    """A weight can be as small as count^-m, which float32 may not hold."""
    return points.astype(np.float64, copy=False) if model.m * math.log2(count + 1) > 100 else points


def checked_init(init: object, count: int, width: int) -> Floats | None:
    """The rows to start from, or None for "auto"."""
    if isinstance(init, str):
        _checks.one_of("init", init, ("auto",))
        return None
    if isinstance(init, Fitted):
        if len(init.centers) < count:  # a blank frame must not end a stream
            return None
        sizes = [getattr(init, name) for name in SHAPE_FIELDS if hasattr(init, name)]
        init = np.column_stack([init.centers, *sizes])
    rows = _checks.finite_array("init", init).astype(np.float64)
    if width == 1 and rows.ndim == 1:
        rows = rows[:, np.newaxis]
    if rows.shape != (count, width):
        raise ValueError(f"init must have shape {(count, width)}, got {rows.shape}")
    return rows


def clusters_in_use(labels: Labels, count: int) -> Array:
    """The clusters that won a point. Labels of -1 are passed over."""
    present = np.zeros(count + 1, bool)
    present[labels[:: len(labels) // 1024 + 1]] = True
    if not present[:-1].all():  # the glance above usually finds them all
        present[labels] = True
    return np.flatnonzero(present[:-1])


def warn_unless_all_used(asked: int, fitted: int, used: int, coincide: bool = False) -> None:
    _checks.warn_if_fewer("n_clusters", asked, fitted)
    if used < fitted or coincide:
        _checks.warn(
            f"of {fitted} clusters, some coincide or are the nearest to no point: "
            'try fewer clusters or another init; with a fuzzifier, m="auto" or a lower m'
        )


def checked_noise_distance(noise_distance: float | Auto | None) -> float:
    if noise_distance is None:
        return math.inf
    return (
        AUTOMATIC
        if _checks.is_auto(noise_distance)
        else _checks.above("noise_distance", noise_distance)
    )
