"""The background of a picture of objects: its side, its shape and its noise."""

import itertools
import math
from typing import Literal, TypeAlias

import numpy as np

from fuzzyseg import _core
from fuzzyseg._image import Prepared
from fuzzyseg._objects.holes import find_holes
from fuzzyseg._types import Array, Floats, Mask

Polarity: TypeAlias = Literal["auto", "bright", "dark"]

CELLS = 6  # of the background's grid, along the longest side


def one_plane(planes: Floats, pixels: Array, polarity: Polarity) -> tuple[Floats, Polarity]:
    """The first plane, or the distance from the usual colour if objects differ every way."""
    if len(planes) == 1 or polarity != "auto":
        return planes[0], polarity
    sample = planes.reshape(len(planes), -1).take(pixels, axis=1)
    usual = np.median(sample, axis=1, keepdims=True)
    distances = np.linalg.norm(sample - usual, axis=0)
    far = distances > max(otsu_threshold(distances), 4 * float(np.median(distances)))
    along = (sample[0, far] - usual[0]) / distances[far]
    if not far.any() or max(np.mean(along > 0.5), np.mean(along < -0.5)) > 0.85:
        return planes[0], polarity
    return np.linalg.norm(planes - usual[..., np.newaxis, np.newaxis], axis=0), "bright"


def heights_above_background(
    prepared: Prepared, values: Floats, pixels: Array, polarity: Polarity, flatten: bool
) -> Floats:
    """How far each pixel stands out from the background, in the objects' direction."""
    heights = values - _trend(values, pixels, flatten)
    if polarity == "dark" or (polarity == "auto" and _objects_are_dark(prepared, heights, pixels)):
        heights = -heights
    for _ in range(2):
        sample = heights.take(pixels)
        ground = heights <= 0.6 * otsu_threshold(sample) + 0.4 * np.quantile(sample, 0.1)
        heights -= _background(prepared, heights, ground, flatten)
    return heights


def background_noise(heights: Floats, removed_by_smoothing: Floats) -> tuple[float, float]:
    """The background's level and deviation. Unevenness counts in full only if noise explains it."""
    white = 0.8 * float(np.median(np.abs(removed_by_smoothing)))
    # In a nearly blank field the ground was the darker half of the noise. This takes in the rest.
    level = 0.0
    for _ in range(4):
        level = float(np.median(heights[heights <= max(level + 3 * white, heights.min())]))
    unevenness = 1.48 * float(np.median(level - heights[heights <= level]))
    sigma = 0.3 * unevenness + min(unevenness, 2 * white)
    # Noise of any distribution shows by how little of it survives smoothing, and smooth noise by
    # having one class. All of its variance is then the background's.
    variance = float(heights.var())
    if variance < 0.135 * float(removed_by_smoothing.var()):
        return level, max(sigma, 2 * math.sqrt(variance) * max(_skewness(heights), 0.65))
    bright = heights > otsu_threshold(heights)
    between = (
        bright.mean() * (~bright).mean() * (heights[bright].mean() - heights[~bright].mean()) ** 2
        if bright.any()
        else 0
    )
    is_one_class = between < 0.7 * variance and abs(_skewness(heights)) < 0.4
    return level, (max(sigma, 1.3 * math.sqrt(variance)) if is_one_class else sigma)


def otsu_threshold(values: Floats) -> float:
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


def _skewness(values: Floats) -> float:
    return float(np.mean(((values - values.mean()) / (values.std() or 1)) ** 3))


def _trend(values: Floats, pixels: Array, flatten: bool) -> Floats:
    """A quadratic surface through the bulk of the pixels, or their median."""
    pixels = pixels[::4]
    sample = values.take(pixels).astype(np.float64)
    if not flatten or len(sample) < 50:
        return np.asarray(np.median(sample), np.float32)
    axes = np.meshgrid(
        *(np.linspace(-1, 1, n, dtype=np.float32) for n in values.shape), indexing="ij", sparse=True
    )
    factors = [np.ones((1, 1, 1), np.float32), *(axis for axis in axes if axis.size > 2)]
    terms = [a * b for a, b in itertools.combinations_with_replacement(factors, 2)]
    places = np.unravel_index(pixels, values.shape)
    design = np.array([np.broadcast_to(term, values.shape)[places] for term in terms], np.float64)
    residuals = sample - np.median(sample)
    for _ in range(12):
        scale = 2 * np.sort(np.abs(residuals))[int(0.4 * len(sample))] + 1e-6
        weighted = design / (1 + (residuals / scale) ** 2) ** 2
        normal = np.einsum("an,bn->ab", weighted, design)
        weights = np.linalg.solve(
            normal + 1e-9 * np.eye(len(terms)), np.einsum("an,n->a", weighted, sample)
        )
        residuals = sample - np.einsum("a,an->n", weights, design)
    return np.asarray(sum(np.float32(w) * term for w, term in zip(weights, terms, strict=True)))


def _objects_are_dark(prepared: Prepared, heights: Floats, pixels: Array) -> bool:
    """The background is what lines the frame. If that is unclear, it is the more uniform class."""
    sample = heights.take(pixels).astype(np.float64)
    level = otsu_threshold(sample)
    is_dark = bool(np.mean(sample > level) > 0.5)
    if 0.03 < np.mean(sample > level) < 0.97 and _is_packed(prepared, (heights > level) == is_dark):
        return not is_dark
    faces = [heights.take([0, -1], axis).ravel() for axis in range(3) if heights.shape[axis] > 2]
    frame = np.concatenate([*faces, sample[:1]])
    frame = frame[~np.isnan(frame)]
    bright_share = np.mean(frame > level)
    if len(frame) > 8 and abs(bright_share - 0.5) > 0.3:
        return bool(bright_share > 0.5)
    dark, bright = heights[heights <= level], heights[heights > level]
    return bool(len(bright) and dark.std() > bright.std())


def _is_packed(prepared: Prepared, larger_class: Mask) -> bool:
    """Whether the larger class is packed objects: many pieces, or one with many spiky gaps."""
    holes = find_holes(prepared, larger_class)
    large = np.bincount(holes.labels[holes.labels > 0] - 1, minlength=len(holes.spiky)) >= 8
    if np.count_nonzero(large) >= 8 and holes.spiky[large].mean() > 0.85:
        return True
    pieces = _core.label_pieces(larger_class, False, prepared.n_threads)[0]
    sizes = np.bincount(pieces[::2, ::2, ::2].ravel())[1:]
    return bool(len(sizes) and sizes.max() < 0.3 * sizes.sum())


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
