"""Mean shift on tiles, with the result that the whole scene would give in memory."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.highlevelgraph import HighLevelGraph
from numpy.typing import ArrayLike

from fuzzyseg import _checks, _core
from fuzzyseg._image import Image, ImageLike, Prepared
from fuzzyseg._image.prepared import relative_spacing
from fuzzyseg._image.raster import masked_like
from fuzzyseg._regions.hybrids import classes_of_regions
from fuzzyseg._regions.mean_shift import (
    AGREEMENT,
    MAX_ITER,
    MIN_SIZE,
    SPATIAL_RADIUS,
    TOL,
    Kernel,
    MeanShift,
)
from fuzzyseg._types import Array, Auto, ChannelAxis, ColorSpace, Floats, Labels, Rng
from fuzzyseg.cluster._driver import Driver
from fuzzyseg.dask._settle import MARGIN, prepared_tile, scene_scale, settle
from fuzzyseg.dask._stitch import Piece, piece_of, stitch
from fuzzyseg.dask._tiles import Layout, Tile, Tiles, as_scene


def mean_shift_filter(
    image: ImageLike,
    spatial_radius: float = SPATIAL_RADIUS,
    range_radius: float | Auto = "auto",
    *,
    kernel: Kernel = "flat",
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = "auto",
    color_space: ColorSpace = "auto",
) -> da.Array:
    """`fuzzyseg.mean_shift_filter`, bit for bit, whatever the chunks.

    Examples
    --------
    >>> import dask.array as da
    >>> scene = da.from_array(np.array([[10, 12, 14, 200, 204]]), chunks=2)
    >>> fs.dask.mean_shift_filter(scene, 4, 10).compute().tolist()
    [[12, 12, 12, 202, 202]]
    """
    scene = as_scene(image, mask, channel_axis)
    shift = MeanShift.checked(scene, spatial_radius, range_radius, kernel, max_iter, tol)
    tiles, job = _start(scene, shift, color_space)
    channels = scene.channels_last(scene.data).shape[-1]
    filtered: da.Array = tiles.map(
        _filter, job.margins, job, channels=channels, dtype=scene.data.dtype
    )
    if scene.channel_axis is None:
        filtered = filtered[..., 0]
    else:
        filtered = da.moveaxis(filtered, -1, scene.channel_axis)
    chunked: Any = scene.data
    filtered = filtered.rechunk(chunked.chunks)
    meta = da.utils.meta_from_array(chunked)
    if isinstance(meta, np.ma.MaskedArray) and not isinstance(image, Image):
        filtered = da.map_blocks(masked_like, chunked, filtered, meta=meta)
    return filtered


def mean_shift(
    image: ImageLike,
    spatial_radius: float = SPATIAL_RADIUS,
    range_radius: float | Auto = "auto",
    *,
    min_size: int = MIN_SIZE,
    kernel: Kernel = "flat",
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = "auto",
    color_space: ColorSpace = "auto",
) -> da.Array:
    """`fuzzyseg.mean_shift`, with the same labels whatever the chunks.

    Any part of the result depends on the whole scene, so compute or store it in one go.
    """
    min_size = _checks.integer("min_size", min_size, 0)
    scene = as_scene(image, mask, channel_axis)
    shift = MeanShift.checked(scene, spatial_radius, range_radius, kernel, max_iter, tol)
    tiles, job = _start(scene, shift, color_space)
    found = tiles.map(_find_regions, job.margins, job, min_size, False)
    return _labels(tiles, found, partial(_stitch, job, min_size))


def mean_shift_kmeans(
    image: ImageLike,
    n_clusters: int,
    *,
    spatial_radius: float = SPATIAL_RADIUS,
    range_radius: float | Auto = "auto",
    min_size: int = MIN_SIZE,
    kernel: Kernel = "flat",
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = "auto",
    color_space: ColorSpace = "auto",
    rng: Rng = 0,
) -> da.Array:
    """`fuzzyseg.mean_shift_kmeans`, on region means that are reduced from each chunk's sums."""
    count = _checks.integer("n_clusters", n_clusters, 1, _checks.MAX_CLUSTERS)
    min_size = _checks.integer("min_size", min_size, 0)
    driver = Driver(seed=_checks.seed(rng), n_threads=1)
    scene = as_scene(image, mask, channel_axis)
    shift = MeanShift.checked(scene, spatial_radius, range_radius, kernel, max_iter, tol)
    tiles, job = _start(scene, shift, color_space)
    found = tiles.map(_find_regions, job.margins, job, min_size, True)
    return _labels(tiles, found, partial(_classify, job, min_size, count, driver))


@dataclass(frozen=True, eq=False)
class Job:
    """What every task is told."""

    scene: Prepared
    shift: MeanShift
    radius: float
    layout: Layout
    margins: list[int]


class Found(NamedTuple):
    piece: Piece
    sums: list[Floats]  # rows of each region's area and feature sums; with strays tamed, then not


def _start(scene: Image, shift: MeanShift, color_space: ColorSpace) -> tuple[Tiles, Any]:
    reach = (_core.travel_radii + 1) * shift.spatial_radius
    margins = [max(math.ceil(reach / size), MARGIN) for size in relative_spacing(scene)]
    tiles = Tiles(scene, margins)
    settled = settle(tiles, color_space, shift.range_radius)
    radius = shift.radius_in_features(settled.scene, partial(scene_scale, tiles, settled))
    return tiles, Job(settled.scene, shift, radius, tiles.layout, margins)


def _filter(tile: Tile, job: Job) -> Array:
    prepared = prepared_tile(tile, job.scene)
    filtered = tile.image.channels_last(prepared.image_of(job.shift.modes(prepared, job.radius)))
    return filtered[tile.core[4 - filtered.ndim :]]


def _find_regions(tile: Tile, job: Job, min_size: int, with_sums: bool) -> Found:
    modes = np.ascontiguousarray(
        tile.own(job.shift.modes(prepared_tile(tile, job.scene), job.radius))
    )
    piece, labels = piece_of(modes, AGREEMENT * job.radius, min_size, job.layout, tile.index)
    del modes
    sums = []
    if with_sums:
        prepared = prepared_tile(tile, job.scene)  # again: that is quick, and lowers the peak
        versions = [prepared.tamed(), prepared.features]
        for features in versions[: 1 if job.scene.survey.fences is None else 2]:
            areas, means = _core.region_means(tile.own(features), labels, len(piece.regions), 1)
            sums.append(np.vstack([areas, areas * means]))
    return Found(piece, sums)


def _stitch(job: Job, min_size: int, found: Sequence[Found]) -> list[Labels]:
    return stitch([part.piece for part in found], job.layout, AGREEMENT * job.radius, min_size)


def _classify(
    job: Job, min_size: int, count: int, driver: Driver, found: Sequence[Found]
) -> list[Labels]:
    tables = _stitch(job, min_size, found)
    regions = np.concatenate(tables) - 1

    def reduced(parts: Sequence[Floats]) -> tuple[Array, Floats]:
        rows = (np.concatenate(row) for row in zip(*parts, strict=True))
        areas, *sums = (np.bincount(regions, row) for row in rows)
        return areas, np.array(sums) / areas

    versions = map(reduced, zip(*(part.sums for part in found), strict=True))
    classes = classes_of_regions(job.scene, versions, count, driver)
    return [classes[table - 1] for table in tables]


def _labels(tiles: Tiles, found: Any, join: Callable[[list[Found]], list[Labels]]) -> da.Array:
    """Plain tasks: Dask would fuse `map_blocks` with `found`, and so compute that twice."""
    name, indexes = f"labels-{found.name}", list(np.ndindex(found.numblocks))
    graph: dict[Any, Any] = {f"stitch-{name}": (join, [(found.name, *index) for index in indexes])}
    for place, index in enumerate(indexes):
        shape = [sizes[i] for sizes, i in zip(found.chunks, index, strict=True)]
        graph[name, *index] = partial(_paint, place, shape), (found.name, *index), f"stitch-{name}"
    layers = HighLevelGraph.from_collections(name, graph, [found])
    meta = np.empty((0,) * found.ndim, np.int32)
    return tiles.labels_as_given(da.Array(layers, name, found.chunks, meta=meta))


def _paint(place: int, shape: list[int], part: Found, tables: list[Labels]) -> Labels:
    return part.piece.painted(tables[place], shape)
