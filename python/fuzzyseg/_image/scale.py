"""How large an image's differences are, in its features' units."""

import math
from typing import NamedTuple

import numpy as np

from fuzzyseg import _core
from fuzzyseg._image.prepared import Prepared
from fuzzyseg._types import Array, Floats

SAMPLE_SIZE = 4096


class Scale(NamedTuple):
    spread: float  # the diagonal of the box that holds 98 % of each feature; never 0
    noise: float  # the median difference between neighbours
    sample: Floats  # (features, pixels)


def measure_scale(prepared: Prepared) -> Scale:
    """Estimate from an even sample of the pixels that are neither masked nor stray."""
    usable = prepared.usable()
    if usable is None:
        pixels = even_sample(math.prod(prepared.grid))
    else:
        pixels = np.flatnonzero(usable)
        pixels = pixels[even_sample(len(pixels))]
    return scale_of(prepared, *sample_at(prepared, pixels))


def sample_at(prepared: Prepared, pixels: Array) -> tuple[Floats, Floats]:
    """The pixels' features, and the squared distance to the next pixel along each of the three
    axes, which is NaN if there is none."""
    features = prepared.features.reshape(len(prepared.features), -1)
    sample = features.take(pixels, axis=1)
    squares, step = np.full((3, len(pixels)), np.nan, np.float32), 1
    for row, length in zip(squares, prepared.grid[::-1], strict=True):
        if length > 1:
            neighbors = features.take(pixels + step, axis=1, mode="clip")
            with np.errstate(over="ignore"):  # a neighbour may be a stray
                row[:] = sum(np.square(neighbors - sample))
            row[pixels // step % length == length - 1] = np.nan
        step *= length
    return sample, squares


def scale_of(prepared: Prepared, sample: Floats, squares: Floats) -> Scale:
    if not sample.size:
        return Scale(1, 0, np.zeros((len(sample), 1), np.float32))
    return Scale(_spread(prepared, sample), _noise(squares), sample)


def even_sample(count: int, size: int = SAMPLE_SIZE) -> Array:
    if count <= size:
        return np.arange(count)
    # The golden ratio's multiples keep the sample from falling in step with rows or stripes.
    strata = np.arange(size)
    shifts = strata * 0.6180339887
    return np.asarray((strata + shifts - np.floor(shifts)) * (count / size), np.intp)


def _spread(prepared: Prepared, sample: Array) -> float:
    recipe, value_range = prepared.recipe, prepared.image.value_range
    if value_range is not None and prepared.image.channel_weights != "standardize":
        if recipe.space is not _core.ColorSpace.raw:
            return 100
        return (value_range[1] - value_range[0]) * math.hypot(*recipe.gains)
    ordered = np.sort(sample, axis=1)
    tail = sample.shape[1] // 100
    spread = math.hypot(*(ordered[:, -1 - tail] - ordered[:, tail]).tolist())
    if spread == 0:  # small things on a flat ground
        corners = prepared.features_of(np.transpose(prepared.survey.ranges))
        spread = math.dist(*corners.tolist())
    return spread or 1


def _noise(squares: Floats) -> float:
    """Along the axis where it is least, since structure only adds to it."""
    ordered = (np.sort(row[np.isfinite(row)]) for row in squares)
    medians = [row[(len(row) - 1) // 2] for row in ordered if len(row) >= 16]
    return math.sqrt(min(medians, default=0))
