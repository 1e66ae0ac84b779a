"""scikit-learn estimators, thin over `fuzzyseg.cluster`. They need the `sklearn` extra.

Each takes the parameters of its function, with `random_state` for `rng`, and has the result's
fields as attributes with a trailing underscore. `centers` is `cluster_centers_`.
"""

from collections.abc import Callable, Iterable
from dataclasses import fields
from operator import attrgetter
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import cluster
from fuzzyseg._extras import extra
from fuzzyseg._types import Auto, Floats, Labels
from fuzzyseg.cluster._driver import MAX_ITER, N_INIT, TOL
from fuzzyseg.cluster._mean_shift import MODE_TOL
from fuzzyseg.cluster._shells import SHELL_STARTS, Solver

with extra("sklearn", "fuzzyseg.estimators"):
    from sklearn.base import (
        BaseEstimator,
        ClassNamePrefixFeaturesOutMixin,
        ClusterMixin,
        TransformerMixin,
    )
    from sklearn.utils.validation import check_is_fitted, validate_data

__all__ = ["FuzzyCMeans", "FuzzyEllipses", "FuzzyRings", "MeanShift"]


class _Clusterer(ClusterMixin, BaseEstimator):
    _function: ClassVar[Callable[..., Any]]
    _min_features: ClassVar[int] = 1

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        return self._fit(X)

    def predict(self, X: ArrayLike) -> Labels:
        points = self._new_points(X)
        labels: Labels = self.result_.predict(points)
        return labels

    def _fit(self, X: ArrayLike, **options: Any) -> Self:
        points = validate_data(
            self, X, dtype=[np.float64, np.float32], ensure_min_features=self._min_features
        )
        options |= self.get_params()
        if "random_state" in options:
            options["rng"] = _as_rng(options.pop("random_state"))
        self.result_ = type(self)._function(points, **options)
        for field in fields(self.result_):
            if not field.name.startswith("_"):
                name = "cluster_centers" if field.name == "centers" else field.name
                setattr(self, f"{name}_", getattr(self.result_, field.name))
        return self

    def _new_points(self, X: ArrayLike) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, dtype=[np.float64, np.float32], reset=False)


class _FuzzyClusterer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Clusterer):
    memberships_ = property(attrgetter("result_.memberships"))
    noise_distance_ = property(attrgetter("result_.noise_distance"))

    @property
    def _n_features_out(self) -> int:
        return len(self.result_.centers)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The memberships of new points."""
        points = self._new_points(X)
        memberships: Floats = self.result_.predict_proba(points)
        return memberships

    def transform(self, X: ArrayLike) -> Floats:
        """The memberships, as features for the next step of a pipeline."""
        return self.predict_proba(X)

    def score(self, X: ArrayLike, y: object = None) -> float:
        """The negative of the objective on these points.

        It rises with `m` and `n_clusters`, so a search over those needs another `scoring`.
        """
        points = self._new_points(X)
        return -float(self.result_.objective_of(points))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class FuzzyCMeans(_FuzzyClusterer):
    """Fuzzy c-means: see `fuzzyseg.cluster.fcm`."""

    _function = cluster.fcm

    def __init__(
        self,
        n_clusters: int | Iterable[int] | Auto = 3,
        *,
        m: float | Auto = 2.0,
        metric: Literal["euclidean", "mahalanobis"] = "euclidean",
        noise_distance: float | Auto | None = None,
        init: ArrayLike | Auto = "auto",
        n_init: int = N_INIT,
        max_iter: int = MAX_ITER,
        tol: float = TOL,
        random_state: Any = 0,
        n_threads: int | None = None,
    ) -> None:
        self.n_clusters, self.m = n_clusters, m
        self.metric, self.noise_distance = metric, noise_distance
        self.init, self.n_init, self.max_iter, self.tol = init, n_init, max_iter, tol
        self.random_state, self.n_threads = random_state, n_threads

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        return self._fit(X, sample_weight=sample_weight)


class _Shells(_FuzzyClusterer):
    _min_features = 2
    residuals_ = property(attrgetter("result_.residuals"))
    coverages_ = property(attrgetter("result_.coverages"))

    def __init__(
        self,
        n_clusters: int | Auto = 2,
        *,
        m: float = 2.0,
        solver: Solver = "geometric",
        noise_distance: float | Auto | None = None,
        radius_range: tuple[float, float] | None = None,
        init: ArrayLike | Auto = "auto",
        n_init: int = SHELL_STARTS,
        max_iter: int = MAX_ITER,
        tol: float = TOL,
        random_state: Any = 0,
        n_threads: int | None = None,
    ) -> None:
        self.n_clusters, self.m, self.solver = n_clusters, m, solver
        self.noise_distance, self.radius_range = noise_distance, radius_range
        self.init, self.n_init, self.max_iter, self.tol = init, n_init, max_iter, tol
        self.random_state, self.n_threads = random_state, n_threads


class FuzzyRings(_Shells):
    """Circles or spheres: see `fuzzyseg.cluster.fkr`."""

    _function = cluster.fkr


class FuzzyEllipses(_Shells):
    """Ellipses in the plane: see `fuzzyseg.cluster.fke`."""

    _function = cluster.fke


class MeanShift(_Clusterer):
    """Mean shift: see `fuzzyseg.cluster.mean_shift`."""

    _function = cluster.mean_shift

    def __init__(
        self,
        bandwidth: float | Auto = "auto",
        *,
        max_iter: int = MAX_ITER,
        tol: float = MODE_TOL,
        n_threads: int | None = None,
    ) -> None:
        self.bandwidth, self.max_iter = bandwidth, max_iter
        self.tol, self.n_threads = tol, n_threads


def _as_rng(random_state: Any) -> Any:
    """None draws fresh entropy: unlike scikit-learn, it leaves NumPy's global generator alone."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    return random_state
