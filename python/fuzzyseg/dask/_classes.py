"""Fuzzy c-means on a scene, from the sums of its chunks."""

from dataclasses import dataclass, replace
from typing import Literal, TypedDict, Unpack, overload

import dask.array as da
import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _checks, _core
from fuzzyseg._image import ImageLike, Prepared
from fuzzyseg._pixels.classify import label_dark_to_bright
from fuzzyseg._types import Array, Auto, ChannelAxis, ColorSpace, Floats, Init, Rng
from fuzzyseg.cluster._choices import automatic_fuzzifier, centers_coincide, checked_fuzzifier
from fuzzyseg.cluster._driver import (
    MAX_ITER,
    N_INIT,
    TOL,
    Driver,
    Fit,
    Model,
    Prototypes,
    checked_init,
    precise_enough,
    warn_unless_all_used,
)
from fuzzyseg.dask._settle import (
    MARGIN,
    margin_for_strays,
    prepared_tile,
    settle,
    usable_pixels,
)
from fuzzyseg.dask._tiles import Tile, Tiles, as_scene

SUMMARY_SIZE = 128  # weighted points a tile, or more for many classes
STEPS_BETWEEN_PASSES = 200


@dataclass(frozen=True, eq=False)
class LazyClasses:
    """The full output of `fcm`: as `fuzzyseg.FuzzyClasses`, with lazy labels and memberships.

    `n_iter` counts the passes over the scene.
    """

    labels: da.Array
    memberships: da.Array
    centers: Floats
    n_iter: int
    converged: bool
    m: float


class FCMOptions(TypedDict, total=False):
    m: float | Auto
    init: Init
    max_iter: int
    tol: float
    mask: ArrayLike | None
    channel_axis: ChannelAxis
    color_space: ColorSpace
    rng: Rng


@overload
def fcm(
    image: ImageLike,
    n_clusters: int,
    *,
    full_output: Literal[False] = False,
    **options: Unpack[FCMOptions],
) -> da.Array: ...
@overload
def fcm(
    image: ImageLike, n_clusters: int, *, full_output: Literal[True], **options: Unpack[FCMOptions]
) -> LazyClasses: ...
def fcm(
    image: ImageLike,
    n_clusters: int,
    *,
    m: float | Auto = 2.0,
    init: Init = "auto",
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    full_output: bool = False,
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = "auto",
    color_space: ColorSpace = "auto",
    rng: Rng = 0,
) -> da.Array | LazyClasses:
    """`fuzzyseg.fcm` over all pixels of a scene, in a few passes. Its centres meet the same `tol`.

    With `tol=0`, it makes `max_iter` plain rounds, each a pass.
    """
    count = _checks.integer("n_clusters", n_clusters, 1, _checks.MAX_CLUSTERS)
    fuzzifier, driver = checked_fuzzifier(m), Driver.checked(N_INIT, max_iter, tol, rng, 1)
    source = as_scene(image, mask, channel_axis)
    colors = checked_init(init, count, source.channels_last(source.data).shape[-1])
    tiles = Tiles(source, [MARGIN] * 3)
    scene = fitted = settle(tiles, color_space, None).scene

    summary = _summarize(tiles, fitted, count, driver)
    if len(np.unique(summary[0], axis=0)) < count and scene.survey.fences is not None:
        # Too little else is in the scene, so the isolated pixels are its subject.
        fitted = replace(scene, survey=replace(scene.survey, fences=None))
        summary = _summarize(tiles, fitted, count, driver)
    model = Model(m=fuzzifier or automatic_fuzzifier(*summary))
    given = None if colors is None else scene.features_of(colors).astype(np.float64)
    start = Driver(seed=driver.seed, n_threads=1).fit(summary[0], model, count, given, summary[1])
    if given is not None and driver.tol == 0:
        start = start._replace(prototypes=Prototypes(model, given))
    fit = _refine(tiles, fitted, start, summary, driver)
    _, classes = label_dark_to_bright(scene, fit.prototypes, summary[0])
    driver.warn_unless_converged(fit.converged)
    warn_unless_all_used(count, len(fit.prototypes), len(classes), centers_coincide(fit, *summary))

    margins = [margin_for_strays(fitted)] * 3
    labels = tiles.labels_as_given(tiles.map(_label, margins, fitted, classes, dtype=np.int32))
    if not full_output:
        return labels
    shares = tiles.map(_share, margins, fitted, classes, channels=len(classes), dtype=np.float32)
    centers = scene.colors_of(classes.rows)
    return LazyClasses(labels, tiles.as_given(shares), centers, fit.n_iter, fit.converged, model.m)


def _summarize(tiles: Tiles, scene: Prepared, count: int, driver: Driver) -> tuple[Floats, Floats]:
    """A few weighted points that stand for the scene, rare colours included."""
    quick = Driver(1, 1, 0, driver.seed, 1)
    size = max(SUMMARY_SIZE, 2 * count)
    parts = tiles.gather(_summarize_tile, margin_for_strays(scene), scene, size, quick)
    points, weights = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    return points, weights


def _summarize_tile(tile: Tile, scene: Prepared, size: int, quick: Driver) -> tuple[Floats, Floats]:
    points, weights = _points(tile, scene)
    centers = quick.fit(points, Model(), size, None, weights).prototypes
    if not len(centers):
        return centers.rows, np.zeros(0)
    sums = _core.accumulate(points, weights, centers.model, centers.rows, 1)
    sizes = sums[: -1 : points.shape[1] + 1]
    return centers.rows[sizes > 0], sizes[sizes > 0]


def _refine(
    tiles: Tiles, scene: Prepared, start: Fit, summary: tuple[Floats, Floats], driver: Driver
) -> Fit:
    """Rounds over the whole scene. Between them, the summary predicts where many more would lead,
    once it is corrected by how far its own step fell from the true one."""
    model, rows = start.prototypes.model, start.prototypes.rows
    points, weights = summary
    if not len(points):
        return Fit(Prototypes(model, rows[:0]), 0, True, start.history)
    offsets = points - np.average(points, axis=0, weights=weights)
    enough = driver.tol * np.sqrt(np.average(np.square(offsets).sum(axis=1), weights=weights))

    def step(rows: Floats, sums: Floats) -> Floats:
        return _core.update(model, points.shape[1], rows, sums)

    def cheap_step(rows: Floats) -> Floats:
        return step(rows, _core.accumulate(points, weights, model, rows, 1))

    shortest = np.inf
    for n_iter in range(1, driver.max_iter + 1):
        parts = tiles.gather(_sum, margin_for_strays(scene), scene, Prototypes(model, rows))
        before, rows = rows, step(rows, np.sum(parts, axis=0))
        move = np.linalg.norm(rows - before, axis=1).max()
        converged = driver.tol > 0 and bool(move <= max(enough, 1e-7 * np.abs(rows).max()))
        if converged or n_iter == driver.max_iter:
            break
        if driver.tol > 0 and move < shortest:  # else the last prediction did not help
            shortest, correction = move / 2, rows - cheap_step(before)
            for _ in range(STEPS_BETWEEN_PASSES):
                rows = cheap_step(rows) + correction
    return Fit(Prototypes(model, rows), n_iter, converged, start.history)


def _points(tile: Tile, scene: Prepared) -> tuple[Floats, Floats | None]:
    """The tile's own pixels, and weights that leave out its strays."""
    prepared = prepared_tile(tile, scene)
    features = tile.own(prepared.tamed())
    usable = None if prepared.survey.strays is None else usable_pixels(tile, prepared)
    weights = None if usable is None else usable.ravel().astype(np.float32)
    return features.reshape(len(features), -1).T, weights


def _sum(tile: Tile, scene: Prepared, centers: Prototypes) -> Floats:
    points, weights = _points(tile, scene)
    points = precise_enough(points, centers.model, len(centers))
    return _core.accumulate(points, weights, centers.model, centers.rows, 1)


def _label(tile: Tile, scene: Prepared, classes: Prototypes) -> Array:
    return _shaped(tile, classes.assign(_points(tile, scene)[0], 1)[0][:, np.newaxis] + 1)


def _share(tile: Tile, scene: Prepared, classes: Prototypes) -> Array:
    return _shaped(tile, classes.memberships(_points(tile, scene)[0], 1))


def _shaped(tile: Tile, rows: Array) -> Array:
    shape = [part.stop - part.start for part in tile.core[-len(tile.image.spatial_shape) :]]
    return rows.reshape(*shape, rows.shape[1])
