"""Classes of similar pixels, by K-means or fuzzy c-means."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _checks
from fuzzyseg._image import ImageLike, Prepared, as_image, measure_scale, prepare
from fuzzyseg._types import Auto, ChannelAxis, ColorSpace, Floats, ImageOptions, Labels, Rng
from fuzzyseg.cluster._driver import (
    MAX_ITER,
    N_INIT,
    TOL,
    Driver,
    Fit,
    Model,
    Prototypes,
    checked_init,
    warn_unless_all_used,
)


@dataclass(frozen=True, eq=False)
class Classes:
    """The full output of `kmeans`.

    Attributes
    ----------
    labels : int32, 0 for no data and else 1..n from dark to bright.
    centers : (n, channels), in the image's own units and channel order. Row i is label i + 1.
    n_iter, converged : as in `fuzzyseg.cluster`.
    """

    labels: Labels
    centers: Floats
    n_iter: int
    converged: bool


@dataclass(frozen=True, eq=False)
class FuzzyClasses(Classes):
    """The full output of `fcm`, which adds `memberships`."""

    _prototypes: Prototypes = field(repr=False)
    _points: Floats = field(repr=False)
    _n_threads: int = field(repr=False)

    @cached_property
    def memberships(self) -> Floats:
        """(*spatial_shape, n) float32, 0 where there is no data. Computed on first use."""
        shape = (*self.labels.shape, len(self.centers))
        return self._prototypes.memberships(self._points, self._n_threads).reshape(shape)


class KMeansOptions(ImageOptions, total=False):
    location_weight: float
    init: ArrayLike | Auto
    max_iter: int
    tol: float
    rng: Rng


class FCMOptions(KMeansOptions, total=False):
    m: float


@overload
def kmeans(
    image: ImageLike,
    n_clusters: int,
    *,
    full_output: Literal[False] = False,
    **options: Unpack[KMeansOptions],
) -> Labels: ...
@overload
def kmeans(
    image: ImageLike,
    n_clusters: int,
    *,
    full_output: Literal[True],
    **options: Unpack[KMeansOptions],
) -> Classes: ...
def kmeans(
    image: ImageLike,
    n_clusters: int,
    *,
    location_weight: float = 0,
    init: ArrayLike | Auto = "auto",
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    full_output: bool = False,
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = "auto",
    color_space: ColorSpace = "auto",
    rng: Rng = 0,
    n_threads: int | None = None,
) -> Labels | Classes:
    """Sort pixels into classes by K-means, labelled 1..n from dark to bright.

    Parameters
    ----------
    image : an array or an `Image`.
    n_clusters : at most 4096. With fewer distinct values, fewer are returned, with a warning.
    location_weight : how much position counts. At 1, the image's longest side counts as much as
        the spread of its colours.
    init : (n_clusters, channels) colours to start from, in the image's own units, or "auto".
    max_iter, tol, rng : as in `fuzzyseg.cluster.fcm`.
    full_output : return `Classes` in place of the labels.
    mask, channel_axis : as in `Image`.
    color_space : "auto" compares sRGB in CIELAB and all else as it is; or "lab", "luv", "raw".
    n_threads : OpenMP's default if None. It does not change the result.

    Examples
    --------
    >>> fs.kmeans([[200, 210, 20, 30]], 2).tolist()
    [[2, 2, 1, 1]]
    """
    count = _checks.integer("n_clusters", n_clusters, 1, _checks.MAX_CLUSTERS)
    driver = Driver.checked(N_INIT, max_iter, tol, rng, n_threads)
    prepared = prepare(as_image(image, mask, channel_axis), color_space, n_threads)
    labels, fit, _ = _classify_pixels(prepared, count, 1, location_weight, init, driver)
    return Classes(labels, _centers(prepared, fit), *fit[1:]) if full_output else labels


@overload
def fcm(
    image: ImageLike,
    n_clusters: int,
    *,
    full_output: Literal[False] = False,
    **options: Unpack[FCMOptions],
) -> Labels: ...
@overload
def fcm(
    image: ImageLike, n_clusters: int, *, full_output: Literal[True], **options: Unpack[FCMOptions]
) -> FuzzyClasses: ...
def fcm(
    image: ImageLike,
    n_clusters: int,
    *,
    m: float = 2.0,
    location_weight: float = 0,
    init: ArrayLike | Auto = "auto",
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    full_output: bool = False,
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = "auto",
    color_space: ColorSpace = "auto",
    rng: Rng = 0,
    n_threads: int | None = None,
) -> Labels | FuzzyClasses:
    """Sort pixels into classes by fuzzy c-means, labelled 1..n from dark to bright.

    `m` is the fuzzifier, above 1 and at most 20. `full_output` returns `FuzzyClasses`. The other
    parameters are those of `kmeans`.

    Examples
    --------
    >>> fs.fcm([[200, 210, 20, 30]], 2, full_output=True).memberships.shape
    (1, 4, 2)
    """
    count = _checks.integer("n_clusters", n_clusters, 1, _checks.MAX_CLUSTERS)
    m = _checks.fuzzifier(m)
    driver = Driver.checked(N_INIT, max_iter, tol, rng, n_threads)
    prepared = prepare(as_image(image, mask, channel_axis), color_space, n_threads)
    labels, fit, points = _classify_pixels(prepared, count, m, location_weight, init, driver)
    if not full_output:
        return labels
    centers = _centers(prepared, fit)
    return FuzzyClasses(labels, centers, *fit[1:], fit.prototypes, points, driver.n_threads)


def label_dark_to_bright(
    prepared: Prepared, prototypes: Prototypes, points: Floats
) -> tuple[Labels, Prototypes]:
    """Each point's class, 1..n without gaps or 0 for NaN, and the classes in that order."""
    brightness = prepared.brightness(prototypes.rows.T[: len(prepared.features)])
    prototypes = prototypes.take(np.lexsort([*prototypes.rows.T[::-1], brightness]))
    labels, _, prototypes = prototypes.assign_without_gaps(points, prepared.n_threads)
    labels += 1
    return labels, prototypes


def _classify_pixels(
    prepared: Prepared, count: int, m: float, location_weight: float, init: object, driver: Driver
) -> tuple[Labels, Fit, Floats]:
    location_weight = _checks.non_negative("location_weight", location_weight)
    colors = checked_init(init, count, len(prepared.survey.ranges))
    locations = _locations(prepared, location_weight) if location_weight else []
    start = None
    if colors is not None:  # locations are measured from the middle, so those start at 0
        start = np.pad(prepared.features_of(colors), ((0, 0), (0, len(locations))))

    def points_of(features: Floats) -> Floats:
        planes = np.stack([*features, *locations]) if locations else features
        return planes.reshape(len(planes), -1).T

    points, strays = points_of(prepared.tamed()), prepared.survey.strays
    weights = None if strays is None else (~strays).ravel().astype(np.float32)
    fit = driver.fit(points, Model(m=m), count, start, weights)
    labels, prototypes = label_dark_to_bright(prepared, fit.prototypes, points)
    if len(prototypes) < count and strays is not None:
        # Too little else is in the picture, so the isolated pixels are its subject.
        points = points_of(prepared.features)
        fit = driver.fit(points, Model(m=m), count, start)
        labels, prototypes = label_dark_to_bright(prepared, fit.prototypes, points)
    driver.warn_unless_converged(fit.converged)
    warn_unless_all_used(count, len(fit.prototypes), len(prototypes))
    return prepared.shaped(labels), fit._replace(prototypes=prototypes), points


def _locations(prepared: Prepared, weight: float) -> list[Floats]:
    """A plane of coordinates for each axis longer than 1."""
    axes = [
        (np.arange(n) - (n - 1) / 2) * size
        for n, size in zip(prepared.grid, prepared.spacing, strict=True)
    ]
    longest = max(n * size for n, size in zip(prepared.grid, prepared.spacing, strict=True))
    scale = min(weight, 1e9) * measure_scale(prepared).spread / longest
    gaps = np.where(prepared.valid(), np.float32(0), np.float32(np.nan))
    grids = np.meshgrid(*axes, indexing="ij", sparse=True)
    return [gaps + (scale * axis).astype(np.float32) for axis in grids if axis.size > 1]


def _centers(prepared: Prepared, fit: Fit) -> Floats:
    return prepared.colors_of(fit.prototypes.rows[:, : len(prepared.features)])
