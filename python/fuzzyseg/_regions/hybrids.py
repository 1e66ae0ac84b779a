"""Phase 2 of Patel, Yadav and Ambrelli: K-means or normalized cuts on mean-shift regions."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _checks, _core
from fuzzyseg._image import ImageLike, Prepared, as_image, prepare
from fuzzyseg._image.appearance import appearance
from fuzzyseg._overlap import renumber
from fuzzyseg._pixels.classify import label_dark_to_bright
from fuzzyseg._pixels.ncut import Graph, cut_regions
from fuzzyseg._regions.mean_shift import (
    MAX_ITER,
    MIN_SIZE,
    SPATIAL_RADIUS,
    TOL,
    Kernel,
    MeanShift,
    Quality,
)
from fuzzyseg._regions.scorers import Scorer, check_scorer, weigh
from fuzzyseg._regions.tree import grow
from fuzzyseg._regions.working_copy import cropped
from fuzzyseg._types import Auto, ChannelAxis, ColorSpace, Floats, Labels, Rng
from fuzzyseg.cluster._driver import Driver, Model

STRENGTH_STEP = 0.04  # a border's weight falls by e for each such step in its strength
MIN_AFFINITY = 1e-6
MAX_COST = 0.003  # for "auto", over the image's side


def mean_shift_kmeans(
    image: ImageLike,
    n_clusters: int,
    *,
    regions: ArrayLike | None = None,
    spatial_radius: float = SPATIAL_RADIUS,
    range_radius: float | Auto = "auto",
    min_size: int = MIN_SIZE,
    kernel: Kernel = "flat",
    quality: Quality = "exact",
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = "auto",
    color_space: ColorSpace = "auto",
    rng: Rng = 0,
    n_threads: int | None = None,
) -> Labels:
    """Sort mean-shift regions into classes by K-means on their mean colours, weighted by area.

    Labels are 1..n from dark to bright. `regions` reuses a label image, such as a result of
    `mean_shift`, in which 0 is no data. The other parameters are those of `mean_shift`.

    Examples
    --------
    >>> fs.mean_shift_kmeans([[90, 10, 12, 94]], 2, regions=[[1, 2, 3, 4]]).tolist()
    [[2, 1, 1, 2]]
    """
    count = _checks.integer("n_clusters", n_clusters, 1, _checks.MAX_CLUSTERS)
    driver = Driver(seed=_checks.seed(rng), n_threads=_checks.threads(n_threads))
    source = as_image(image, mask, channel_axis)
    shift = MeanShift.checked(source, spatial_radius, range_radius, kernel, max_iter, tol, quality)
    prepared = prepare(source, color_space, n_threads, shift.range_radius)
    labels, n_regions = _regions(prepared, regions, shift, min_size)

    versions = (
        _core.region_means(features, labels, n_regions, prepared.n_threads)
        for features in (prepared.tamed(), prepared.features)
    )
    return prepared.relabel(labels, classes_of_regions(prepared, versions, count, driver))


def classes_of_regions(
    prepared: Prepared, versions: Iterable[tuple[Floats, Floats]], count: int, driver: Driver
) -> Labels:
    """From the regions' areas and means: first with strays tamed, and then as they are, which is
    only used if too little else is in the picture."""
    for areas, means in versions:
        fit = driver.fit(means.T, Model(), count, weights=areas)
        classes, prototypes = label_dark_to_bright(prepared, fit.prototypes, means.T)
        if len(prototypes) == count:
            break
    _checks.warn_if_fewer("n_clusters", count, len(prototypes))
    return classes


def mean_shift_ncut(
    image: ImageLike,
    n_segments: int | Auto = "auto",
    *,
    scorer: Scorer = "auto",
    regions: ArrayLike | None = None,
    spatial_radius: float = SPATIAL_RADIUS,
    range_radius: float | Auto = "auto",
    min_size: int = MIN_SIZE,
    kernel: Kernel = "flat",
    quality: Quality = "exact",
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = "auto",
    color_space: ColorSpace = "auto",
    n_threads: int | None = None,
) -> Labels:
    """Group mean-shift regions into connected segments by recursive normalized cuts.

    The cheapest remaining cut is made until there are `n_segments`, or with "auto" until no cut
    is cheap, up to 256. Edges are weighted by the boundary strength of `hierarchy`, which explains
    `scorer`. The other parameters are those of `mean_shift_kmeans`.

    Examples
    --------
    >>> fs.mean_shift_ncut([[10, 12, 90, 94]], 2, regions=[[1, 2, 3, 4]]).tolist()
    [[1, 1, 2, 2]]
    """
    check_scorer(scorer)
    count = None if _checks.is_auto(n_segments) else _checks.integer("n_segments", n_segments)
    source = as_image(image, mask, channel_axis)
    shift = MeanShift.checked(source, spatial_radius, range_radius, kernel, max_iter, tol, quality)
    prepared = prepare(source, color_space, n_threads, shift.range_radius)
    labels, n_regions = _regions(prepared, regions, shift, min_size)

    graph = _graph(prepared, labels, n_regions, scorer)
    max_cost = MAX_COST / prepared.side if count is None else math.inf
    return cut_regions(prepared, labels, graph, count, max_cost)


def _graph(prepared: Prepared, labels: Labels, count: int, scorer: Scorer) -> Graph:
    """The pixel graph in which edges inside a region weigh 1, with each region made one node."""
    if count == 0:
        nodes = np.zeros(0, np.int32)
        return Graph(nodes, nodes, np.zeros(0), np.zeros(0))
    inside, box = cropped(prepared)
    labels = np.ascontiguousarray(labels[box]).reshape(inside.grid)
    evidence, network = weigh(appearance(inside), labels, count, scorer)
    row = grow(evidence, network)
    first, second, rows = evidence.borders
    strengths = row.levels[row.first_merge_of(row.ranks[first], row.ranks[second])]
    affinities = np.exp(-strengths / STRENGTH_STEP) + MIN_AFFINITY
    weights = rows[:, 0] * affinities / np.float64(prepared.side)
    return Graph(first, second, weights, evidence.regions[0][:, 0].astype(np.float64))


def _regions(
    prepared: Prepared, given: ArrayLike | None, shift: MeanShift, min_size: int
) -> tuple[Labels, int]:
    """Connected regions of valid pixels, numbered by first pixel, and their count."""
    if given is None:
        return shift.regions(prepared, min_size)
    labels = _checks.label_image("regions", given, prepared.image.spatial_shape).ravel()
    valid = prepared.valid().ravel()
    if not np.can_cast(labels.dtype, np.int32):
        valid &= labels != 0
        labels = (renumber(labels)[1] + 1).astype(np.int32)
    return _core.label_pieces((labels * valid).reshape(prepared.grid), False, prepared.n_threads)
