"""Finds objects on a background, under uneven light."""

import math

import numpy as np

from fuzzyseg import _core
from fuzzyseg._image import Prepared
from fuzzyseg._image.appearance import SPREAD
from fuzzyseg._image.scale import even_sample
from fuzzyseg._image.smoothing import blurred, smoothed
from fuzzyseg._objects.background import (
    Polarity,
    background_noise,
    heights_above_background,
    one_plane,
    otsu_threshold,
)
from fuzzyseg._objects.holes import filled, find_holes
from fuzzyseg._types import Floats, Mask

# Heights are measured from the background. Otsu's threshold sets their scale, and noise a floor.
EDGE_SHARE = 0.9  # an outline lies at this share of the height of the edges around it
LOWEST, HIGHEST = 0.2, 2  # but within these multiples of Otsu's threshold
FLOOR_SIGMAS, SEED_SIGMAS = 2, 5  # the second, like Otsu's threshold, is reached by every object
COMPRESSION = 0.7  # a power that keeps a few bright objects from outweighing the dim ones
FAINTEST = 0.02 * SPREAD
SPECK_SHARE, SPECK_PIXELS = 0.05, 16


def find_objects(
    prepared: Prepared,
    planes: Floats,
    polarity: Polarity,
    flatten: bool,
    fill_holes: bool,
    min_size: int | None,
) -> Mask:
    valid = prepared.valid()
    pixels = np.flatnonzero(valid)[even_sample(prepared.survey.n_valid, 16_384)]
    grey, polarity = one_plane(planes, pixels, polarity)
    values = smoothed(prepared, grey, 1)
    heights = heights_above_background(prepared, values, pixels, polarity, flatten)
    level, sigma = background_noise(heights.take(pixels), (grey - values).take(pixels))
    heights -= level
    heights[~valid] = 0
    soft = np.maximum(heights, 0) ** np.float32(COMPRESSION)
    otsu = max(math.pow(otsu_threshold(soft[valid]), 1 / COMPRESSION), FAINTEST)
    seeds = heights > max(otsu, SEED_SIGMAS * sigma)
    if not seeds.any():
        return seeds

    radius = _typical_radius(prepared, seeds)
    floor = max(LOWEST * otsu, FLOOR_SIGMAS * sigma)
    levels = EDGE_SHARE * _edge_heights(prepared, soft, otsu, radius)
    objects = heights > np.clip(levels, floor, max(HIGHEST * otsu, floor))
    if fill_holes:
        holes = find_holes(prepared, objects)
        reach_ground = np.zeros(len(holes.gaps) + 1, bool)
        reach_ground[holes.labels[heights < 0.5 * otsu]] = True
        objects = filled(prepared, objects, holes, ~(holes.gaps & reach_ground[1:]))
    pieces, count = _core.label_pieces(objects, True, prepared.n_threads)
    kept = np.zeros(count + 1, np.int32)
    kept[pieces[seeds]] = 1
    sizes = np.bincount(pieces[objects], minlength=count + 1) * kept
    if min_size is None:
        typical = np.median(sizes[sizes >= min(SPECK_PIXELS, sizes.max())])
        min_size = max(SPECK_PIXELS, round(SPECK_SHARE * typical))
    return _core.relabel(pieces, (kept * (sizes >= min_size))[1:], prepared.n_threads) > 0


def _edge_heights(prepared: Prepared, soft: Floats, otsu: float, radius: float) -> Floats:
    """The mean height nearby, weighted by slope (Kittler, Illingworth and Föglein 1985)."""
    slopes = np.zeros_like(soft)
    for axis, size in enumerate(prepared.spacing):
        if soft.shape[axis] > 1:
            slopes += np.square(np.gradient(soft, size, axis=axis))
    slopes *= soft > (0.1 * otsu) ** COMPRESSION
    sums = blurred(prepared, np.array([slopes * soft, slopes]), 1.2 * radius)
    weighted, weights = blurred(prepared, sums, 0.9 * radius)
    prior = 0.05 * float(slopes.mean()) + 1e-12  # far from any edge, it is Otsu's threshold
    return np.asarray(
        ((weighted + prior * otsu**COMPRESSION) / (weights + prior)) ** (1 / COMPRESSION)
    )


def _typical_radius(prepared: Prepared, objects: Mask) -> float:
    """From the ratio of area to outline, which touching hardly changes."""
    axes = [axis for axis in range(3) if objects.shape[axis] > 1]
    faces = sum(np.count_nonzero(np.diff(objects, axis=a)) / prepared.spacing[a] for a in axes)
    return (4.5 if prepared.is_volume else 2.55) * np.count_nonzero(objects) / max(faces, 4)
