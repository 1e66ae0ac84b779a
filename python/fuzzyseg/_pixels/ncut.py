"""Normalized cuts of the pixel grid, or of any division of it into connected regions."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _checks, _core
from fuzzyseg._image import ImageLike, Prepared, as_image, measure_scale, prepare
from fuzzyseg._types import ChannelAxis, ColorSpace, Floats, Labels

# An edge's weight falls by e for each such step in contrast, in units of the image's scale.
SPREAD_STEP = 0.005
NOISE_STEP = 0.1
MIN_AFFINITY = 1e-4  # keeps the graph connected and the eigenproblem well conditioned
MAX_AUTO_SEGMENTS = 256  # each cut solves an eigenproblem on all that is left


class Graph(NamedTuple):
    """Node i is the region labelled i + 1."""

    first: Labels
    second: Labels
    weights: Floats
    self_weights: Floats


def ncut(
    image: ImageLike,
    n_segments: int,
    *,
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = "auto",
    color_space: ColorSpace = "auto",
    n_threads: int | None = None,
) -> Labels:
    """Divide an image into connected regions by recursive normalized cuts of its pixel graph.

    `mean_shift_ncut` is faster and better. If the mask leaves more than `n_segments` separate
    pieces, each is a region, with a warning. The other parameters are those of `kmeans`.

    Examples
    --------
    >>> fs.ncut([[9, 9, 9, 1, 1], [9, 9, 9, 1, 1]], 2).tolist()
    [[1, 1, 1, 2, 2], [1, 1, 1, 2, 2]]
    """
    count = _checks.integer("n_segments", n_segments)
    prepared = prepare(as_image(image, mask, channel_axis), color_space, n_threads)
    valid = prepared.valid()
    pixels = np.cumsum(valid, dtype=np.int32).reshape(valid.shape) * valid
    first, second, weights, means = _core.region_borders(
        prepared.features,
        None,
        pixels,
        prepared.survey.n_valid,
        prepared.spacing,
        prepared.n_threads,
    )
    scale = measure_scale(prepared)
    step = SPREAD_STEP * scale.spread + NOISE_STEP * scale.noise
    # Rounded, so that equal contrasts stay equal at any scale and the solver takes the same path.
    contrasts = means[:, 0]  # in place, since there are two edges for each pixel
    np.round(np.divide(contrasts, -step, out=contrasts), 2, out=contrasts)
    weights *= np.exp(contrasts, out=contrasts) + MIN_AFFINITY
    graph = Graph(first, second, weights, np.ones(prepared.survey.n_valid))
    return cut_regions(prepared, pixels, graph, count)


def cut_regions(
    prepared: Prepared, regions: Labels, graph: Graph, count: int | None, max_cost: float = math.inf
) -> Labels:
    """Make the cheapest cuts until there are `count` segments or the next costs over `max_cost`."""
    limit = MAX_AUTO_SEGMENTS if count is None else count
    segments = _core.normalized_cut(*graph, limit, max_cost, prepared.n_threads) + 1
    if count is not None:
        _checks.warn_unless_count("n_segments", count, int(segments.max(initial=0)))
    return prepared.relabel(regions, segments)
