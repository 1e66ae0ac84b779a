"""Classes of similar pixels, by K-means or fuzzy c-means."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Literal, Unpack, overload

from numpy.typing import ArrayLike

from fuzzyseg import _checks
from fuzzyseg._image import ImageLike, Prepared, as_image, prepare
from fuzzyseg._pixels import shading, spatial
from fuzzyseg._pixels.classify import Classified, classify
from fuzzyseg._pixels.padding import warn_of_padding
from fuzzyseg._types import Auto, ChannelAxis, ColorSpace, Floats, ImageOptions, Init, Labels, Rng
from fuzzyseg.cluster._choices import checked_counts, checked_fuzzifier
from fuzzyseg.cluster._driver import (
    MAX_ITER,
    N_INIT,
    TOL,
    Driver,
)

MAX_AUTO_CLASSES = 8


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
    """The full output of `fcm`.

    Attributes
    ----------
    m : the fuzzifier that was used.
    validity : the Xie-Beni index of each count, if several were tried.
    bias_field : the shading that was taken out, with a mean of 1, or None.
    """

    m: float
    validity: dict[int, float]
    bias_field: Floats | None
    _memberships: Callable[[], Floats] = field(repr=False)

    @cached_property
    def memberships(self) -> Floats:
        """(*spatial_shape, n) float32, 0 where there is no data. Computed on first use."""
        return self._memberships().reshape(*self.labels.shape, len(self.centers))


class KMeansOptions(ImageOptions, total=False):
    location_weight: float
    init: Init
    max_iter: int
    tol: float
    rng: Rng


class FCMOptions(KMeansOptions, total=False):
    m: float | Auto
    smoothing: float | Auto
    bias_field: bool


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
    init: Init = "auto",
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
    init : (n_clusters, channels) colours to start from, in the image's own units; the last
        frame's full output; or "auto".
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
    found = classify(prepared, [count], 1, location_weight, init, driver)
    return Classes(*_fields(prepared, found)) if full_output else found.labels


@overload
def fcm(
    image: ImageLike,
    n_clusters: int | Iterable[int] | Auto,
    *,
    full_output: Literal[False] = False,
    **options: Unpack[FCMOptions],
) -> Labels: ...
@overload
def fcm(
    image: ImageLike,
    n_clusters: int | Iterable[int] | Auto,
    *,
    full_output: Literal[True],
    **options: Unpack[FCMOptions],
) -> FuzzyClasses: ...
def fcm(
    image: ImageLike,
    n_clusters: int | Iterable[int] | Auto,
    *,
    m: float | Auto = 2.0,
    location_weight: float = 0,
    smoothing: float | Auto = 0,
    bias_field: bool = False,
    init: Init = "auto",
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

    Parameters
    ----------
    n_clusters, m : as in `fuzzyseg.cluster.fcm`. "auto" tries 2 to 8 classes.
    smoothing : the radius, in pixels along the finest axis and at most 16, within which a pixel's
        neighbours of a similar value have a say in its class. "auto" follows the noise.
    bias_field : estimate and take out smooth shading that multiplies the values.
    full_output : return `FuzzyClasses` in place of the labels.

    The other parameters are those of `kmeans`.

    Examples
    --------
    >>> fs.fcm([[200, 210, 20, 30]], 2, full_output=True).memberships.shape
    (1, 4, 2)
    """
    counts, fuzzifier = checked_counts(n_clusters, MAX_AUTO_CLASSES, init), checked_fuzzifier(m)
    if not _checks.is_auto(smoothing) and _checks.non_negative("smoothing", smoothing):
        _checks.above("smoothing", smoothing, 0, spatial.MAX_STRENGTH)
    driver = Driver.checked(N_INIT, max_iter, tol, rng, n_threads)
    prepared = prepare(as_image(image, mask, channel_axis), color_space, n_threads)
    warn_of_padding(prepared, counts[-1])

    shade = None
    if _checks.flag("bias_field", bias_field):
        known = counts[0] if len(counts) == 1 else None
        shade = prepared.shaped(shading.bias_field(prepared, known, fuzzifier or 2, driver.seed))
        prepared = prepare(shading.without(prepared, shade), color_space, n_threads)
    strength = (
        spatial.automatic_strength(prepared) if _checks.is_auto(smoothing) else float(smoothing)
    )
    if strength:
        prepared = spatial.denoised(prepared, strength)
    found = classify(prepared, counts, fuzzifier, location_weight, init, driver)
    if strength:
        found, shares = spatial.with_votes(prepared, found)
    if not full_output:
        return found.labels

    prototypes = found.fit.prototypes
    memberships = (
        shares.view if strength else partial(prototypes.memberships, found.points, driver.n_threads)
    )
    fuzzy = (prototypes.model.m, found.validity, shade, memberships)
    return FuzzyClasses(*_fields(prepared, found), *fuzzy)


def _fields(prepared: Prepared, found: Classified) -> tuple[Labels, Floats, int, bool]:
    centers = prepared.colors_of(found.fit.prototypes.rows[:, : len(prepared.features)])
    return found.labels, centers, found.fit.n_iter, found.fit.converged
