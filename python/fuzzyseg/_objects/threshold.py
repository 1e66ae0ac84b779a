"""Finds objects on a background, under uneven light."""

import itertools
import math
from typing import Literal, TypeAlias

import numpy as np

from fuzzyseg import _core
from fuzzyseg._image import Prepared
from fuzzyseg._image.appearance import SPREAD
from fuzzyseg._image.scale import even_sample
from fuzzyseg._image.smoothing import blurred, smoothed
from fuzzyseg._types import Array, Floats, Mask

Polarity: TypeAlias = Literal["auto", "bright", "dark"]

# Heights are measured from the background. Otsu's threshold sets their scale, and noise a floor.
EDGE_SHARE = 0.9  # an outline lies at this share of the height of the edges around it
LOWEST, HIGHEST = 0.2, 2  # but within these multiples of Otsu's threshold
FLOOR_SIGMAS, SEED_SIGMAS = 2, 5  # the second, like Otsu's threshold, is reached by every object
COMPRESSION = 0.7  # a power that keeps a few bright objects from outweighing the dim ones
FAINTEST = 0.02 * SPREAD
SPECK_SHARE, SPECK_PIXELS = 0.05, 16
CELLS = 6  # of the background's grid, along the longest side


def find_objects(
    prepared: Prepared,
    grey: Floats,
    polarity: Polarity,
    flatten: bool,
    fill_holes: bool,
    min_size: int | None,
) -> Mask:
    valid = prepared.valid()
    pixels = np.flatnonzero(valid)[even_sample(prepared.survey.n_valid, 16_384)]
    values = smoothed(prepared, grey, 1)
    heights = _heights(prepared, values, pixels, polarity, flatten)
    level, sigma = _noise(heights.take(pixels), (grey - values).take(pixels))
    heights -= level
    heights[~valid] = 0
    soft = np.maximum(heights, 0) ** np.float32(COMPRESSION)
    otsu = max(math.pow(_otsu(soft[valid]), 1 / COMPRESSION), FAINTEST)
    seeds = heights > max(otsu, SEED_SIGMAS * sigma)
    if not seeds.any():
        return seeds

    radius = _typical_radius(prepared, seeds)
    floor = max(LOWEST * otsu, FLOOR_SIGMAS * sigma)
    levels = EDGE_SHARE * _edge_heights(prepared, soft, otsu, radius)
    objects = heights > np.clip(levels, floor, max(HIGHEST * otsu, floor))
    if fill_holes:
        objects = _filled(prepared, objects, valid)
    if min_size is None:
        typical = 4.2 * radius**3 if prepared.is_volume else 3.1 * radius**2
        min_size = max(SPECK_PIXELS, round(SPECK_SHARE * typical / math.prod(prepared.spacing)))
    pieces, count = _core.label_pieces(objects, True, prepared.n_threads)
    kept = np.zeros(count + 1, np.int32)
    kept[pieces[seeds]] = 1
    kept[np.bincount(pieces[objects], minlength=count + 1) < min_size] = 0
    return _core.relabel(pieces, kept[1:], prepared.n_threads) > 0


def _heights(
    prepared: Prepared, values: Floats, pixels: Array, polarity: Polarity, flatten: bool
) -> Floats:
    """How far each pixel stands out from the background, in the objects' direction."""
    heights = values - _trend(values, pixels, flatten)
    if polarity == "dark" or (polarity == "auto" and _objects_are_dark(heights, pixels)):
        heights = -heights
    for _ in range(2):
        sample = heights.take(pixels)
        ground = heights <= 0.6 * _otsu(sample) + 0.4 * np.quantile(sample, 0.1)
        heights -= _background(prepared, heights, ground, flatten)
    return heights


def _noise(heights: Floats, removed_by_smoothing: Floats) -> tuple[float, float]:
    """The background's level and deviation. Unevenness counts in full only if noise explains it."""
    white = 0.8 * float(np.median(np.abs(removed_by_smoothing)))
    # In a nearly blank field the ground was the darker half of the noise. This takes in the rest.
    level = 0.0
    for _ in range(4):
        level = float(np.median(heights[heights <= max(level + 3 * white, heights.min())]))
    unevenness = 1.48 * float(np.median(level - heights[heights <= level]))
    return level, 0.3 * unevenness + min(unevenness, 2 * white)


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


def _trend(values: Floats, pixels: Array, flatten: bool) -> Floats:
    """A quadratic surface through the bulk of the pixels, or their median."""
    pixels = pixels[::4]
    sample = values.take(pixels).astype(np.float64)
    if not flatten or len(sample) < 50:
        return np.asarray(np.median(sample), np.float32)
    axes = np.meshgrid(
        *(np.linspace(-1, 1, n, dtype=np.float32) for n in values.shape), indexing="ij", sparse=True
    )
    factors = [np.float32(1), *(axis for axis in axes if axis.size > 2)]
    terms = [a * b for a, b in itertools.combinations_with_replacement(factors, 2)]
    places = np.unravel_index(pixels, values.shape)
    design = np.array([np.broadcast_to(term, values.shape)[places] for term in terms], np.float64)
    residuals = sample - np.median(sample)
    for _ in range(12):
        scale = 2 * np.quantile(np.abs(residuals), 0.4) + 1e-6
        weighted = design / (1 + (residuals / scale) ** 2) ** 2
        normal = np.einsum("an,bn->ab", weighted, design)
        weights = np.linalg.solve(
            normal + 1e-9 * np.eye(len(terms)), np.einsum("an,n->a", weighted, sample)
        )
        residuals = sample - np.einsum("a,an->n", weights, design)
    return np.asarray(sum(np.float32(w) * term for w, term in zip(weights, terms, strict=True)))


def _objects_are_dark(heights: Floats, pixels: Array) -> bool:
    """The background is what lines the frame. If that is unclear, it is the more uniform class."""
    sample = heights.take(pixels).astype(np.float64)
    faces = [heights.take([0, -1], axis).ravel() for axis in range(3) if heights.shape[axis] > 2]
    frame = np.concatenate([*faces, sample[:1]])
    frame = frame[~np.isnan(frame)]
    level = _otsu(sample)
    bright_share = np.mean(frame > level)
    if len(frame) > 8 and abs(bright_share - 0.5) > 0.3:
        return bool(bright_share > 0.5)
    dark, bright = heights[heights <= level], heights[heights > level]
    return bool(len(bright) and dark.std() > bright.std())


def _background(prepared: Prepared, heights: Floats, ground: Mask, flatten: bool) -> Floats:
    """The mean of the ground around each pixel, from coarser cells where there is none near."""
    n_threads = prepared.n_threads
    level = np.asarray(heights[ground].mean() if ground.any() else 0, np.float32)
    if not flatten:
        return level
    lengths = np.multiply(prepared.grid, prepared.spacing)
    shape = (
        np.clip(np.round(lengths * CELLS / lengths.max()), 1, prepared.grid).astype(int).tolist()
    )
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
