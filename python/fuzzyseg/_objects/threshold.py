"""Finds objects on a background, under uneven light."""

import itertools
import math
from typing import Literal, TypeAlias

import numpy as np

from fuzzyseg import _core
from fuzzyseg._image import Prepared
from fuzzyseg._image.scale import even_sample
from fuzzyseg._objects.smoothing import smoothed
from fuzzyseg._types import Array, Floats, Mask

Polarity: TypeAlias = Literal["auto", "bright", "dark"]

# A pixel is an object's if it is above a share of the brightest nearby, so that dim objects are
# found beside bright ones. That level is kept within bounds around Otsu's threshold.
PEAK_SHARE = 0.4
LOWEST, HIGHEST = 0.4, 1.1
SEED = 0.7  # each object reaches this share of Otsu's threshold
REACH = 1.5  # of "nearby", in typical radii
FLOOR_SIGMAS, SEED_SIGMAS = 2.5, 6.0  # the same two levels, in the background's deviations
SPECK_SHARE, SPECK_PIXELS = 0.05, 12
CELLS = 6  # along the longest side, of the background's grid


def find_objects(
    prepared: Prepared, grey: Floats, polarity: Polarity, flatten: bool, fill_holes: bool, min_size: int | None
) -> Mask:
    from scipy import ndimage

    valid = prepared.valid()
    pixels = np.flatnonzero(valid)[even_sample(prepared.survey.n_valid, 16_384)]
    values = smoothed(prepared, grey, 1)
    trend = _trend(values, pixels, flatten)
    heights = values - trend
    if polarity == "dark" or (polarity == "auto" and _objects_are_dark(heights, pixels)):
        heights = -heights
    for _ in range(2):
        ground = heights < _otsu(heights.take(pixels)) * 0.7 + 0.3 * np.quantile(heights.take(pixels), 0.1)
        heights -= _background(prepared, heights, ground, flatten)
    sample = heights.take(pixels)
    below = sample[sample <= 0]
    sigma = 1.48 * float(np.median(-below)) if len(below) else 0
    otsu = max(_otsu(heights[valid]), 1e-4)

    heights[~valid] = 0
    sure = heights > max(otsu, SEED_SIGMAS * sigma)
    sizes = np.bincount(_core.label_pieces(sure, True, prepared.n_threads)[0][sure])[1:]
    if not len(sizes):
        return sure
    radius = _typical_radius(prepared, sure)
    window = [2 * round(REACH * radius / size) + 1 for size in prepared.spacing]
    levels = PEAK_SHARE * ndimage.maximum_filter(heights, np.minimum(window, heights.shape).tolist())
    floor = max(LOWEST * otsu, FLOOR_SIGMAS * sigma)
    objects = heights > np.clip(levels, floor, max(HIGHEST * otsu, floor))
    if fill_holes:
        objects = _filled(prepared, objects, valid)

    pieces, count = _core.label_pieces(objects, True, prepared.n_threads)
    seeded = np.zeros(count + 1, bool)
    seeded[pieces[heights > max(SEED * otsu, SEED_SIGMAS * sigma)]] = True
    sizes = np.bincount(pieces[objects], minlength=count + 1)
    if min_size is None:
        typical = (4.2 * radius**3 if prepared.is_volume else 3.1 * radius**2) / math.prod(prepared.spacing)
        min_size = max(SPECK_PIXELS, round(SPECK_SHARE * typical))
    kept = seeded & (sizes >= min_size)
    return _core.relabel(pieces, kept[1:].astype(np.int32), prepared.n_threads) > 0


def _trend(values: Floats, pixels: Array, flatten: bool) -> Floats:
    """A quadratic surface through the bulk of the pixels, or their median."""
    pixels = pixels[::4]
    sample = values.take(pixels).astype(np.float64)
    if not flatten or len(sample) < 50:
        return np.asarray(np.median(sample), np.float32)
    axes = np.meshgrid(*(np.linspace(-1, 1, n, dtype=np.float32) for n in values.shape), indexing="ij", sparse=True)
    factors = [np.float32(1), *(axis for axis in axes if axis.size > 2)]
    terms = [a * b for a, b in itertools.combinations_with_replacement(factors, 2)]
    places = np.unravel_index(pixels, values.shape)
    design = np.array([np.broadcast_to(term, values.shape)[places] for term in terms], np.float64)
    residuals = sample - np.median(sample)
    for _ in range(12):
        scale = 2 * np.quantile(np.abs(residuals), 0.4) + 1e-6
        weighted = design / (1 + (residuals / scale) ** 2) ** 2
        normal = np.einsum("an,bn->ab", weighted, design)
        weights = np.linalg.solve(normal + 1e-9 * np.eye(len(terms)), np.einsum("an,n->a", weighted, sample))
        residuals = sample - np.einsum("a,an->n", weights, design)
    return np.asarray(sum(np.float32(w) * term for w, term in zip(weights, terms, strict=True)))


def _objects_are_dark(heights: Floats, pixels: Array) -> bool:
    """The background is what lines the frame. If that is unclear, objects are the longer tail."""
    sample = heights.take(pixels).astype(np.float64)
    faces = [heights.take([0, -1], axis).ravel() for axis in range(3) if heights.shape[axis] > 2]
    frame = np.concatenate([*faces, sample[:1]])
    frame = frame[~np.isnan(frame)]
    bright_share = np.mean(frame > _otsu(sample))
    if len(frame) > 8 and abs(bright_share - 0.5) > 0.3:
        return bool(bright_share > 0.5)
    return bool(np.nanmean((heights - np.float32(np.median(sample))) ** 3) < 0)


def _background(prepared: Prepared, heights: Floats, ground: Mask, flatten: bool) -> Floats:
    """The mean of the ground around each pixel, from coarser cells where there is none near."""
    n_threads = prepared.n_threads
    level = np.asarray(heights[ground].mean() if ground.any() else 0, np.float32)
    if not flatten:
        return level
    lengths = np.multiply(prepared.grid, prepared.spacing)
    shape = np.clip(np.round(lengths * CELLS / lengths.max()), 1, prepared.grid).astype(int).tolist()
    parts = np.array([np.where(ground, heights, 0), ground], np.float32)
    sums, shares = _core.resample(parts, shape, n_threads)
    cells = (sums + 0.01 * level) / (shares + 0.01)
    return np.asarray(_core.resample(cells[np.newaxis], prepared.grid, n_threads)[0])


def _otsu(values: Floats) -> float:
    """Midway between the two classes' means, and so in the middle of any gap between them."""
    low, high = float(values.min()), float(values.max())
    if high - low < 1e-6:
        return high
    counts, edges = np.histogram(values, 256, (low, high))
    sizes = np.cumsum(counts)[:-1]
    sums = np.cumsum(counts * (edges[1:] + edges[:-1]) / 2)
    dark, bright = sums[:-1] / sizes, (sums[-1] - sums[:-1]) / (len(values) - sizes)
    best = np.argmax(sizes * ((len(values) - sizes) * (bright - dark) ** 2))
    return float(dark[best] + bright[best]) / 2


def _typical_radius(prepared: Prepared, objects: Mask) -> float:
    """From the ratio of area to outline, which touching hardly changes."""
    axes = [axis for axis in range(3) if objects.shape[axis] > 1]
    faces = sum(np.count_nonzero(np.diff(objects, axis=a)) / prepared.spacing[a] for a in axes)
    return (4.5 if prepared.is_volume else 2.55) * np.count_nonzero(objects) / max(faces, 4)


def _filled(prepared: Prepared, objects: Mask, valid: Mask) -> Mask:
    """With the holes filled. The background is whatever reaches the frame or a gap."""
    pieces, count = _core.label_pieces(~objects, False, prepared.n_threads)
    is_hole = np.ones(count + 1, np.int32)
    is_hole[pieces[~valid]] = 0
    for axis in range(3):
        if pieces.shape[axis] > 1:
            is_hole[pieces.take([0, -1], axis)] = 0
    return objects | (_core.relabel(pieces, is_hole[1:], prepared.n_threads) > 0)
