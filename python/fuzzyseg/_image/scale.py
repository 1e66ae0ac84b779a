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
    if prepared.survey.n_valid == 0:
        return Scale(1, 0, np.zeros((len(prepared.features), 1), np.float32))
    usable = prepared.usable()
    features = prepared.features.reshape(len(prepared.features), -1)
    if usable is None:
        pixels = even_sample(features.shape[1])
    else:
        pixels = np.flatnonzero(usable)
        pixels = pixels[even_sample(len(pixels))]
    sample = features.take(pixels, axis=1)
    return Scale(_spread(prepared, sample), _noise(prepared, pixels, sample), sample)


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


def _noise(prepared: Prepared, pixels: Array, sample: Array) -> float:
    """Along the axis where it is least, since structure only adds to it."""
    features = prepared.features.reshape(len(sample), -1)
    medians, step = [], 1
    for length in prepared.grid[::-1]:
        if length > 1:
            neighbors = features.take(pixels + step, axis=1, mode="clip")
            with np.errstate(over="ignore"):  # a neighbour may be a stray
                squares = np.square(neighbors - sample).sum(axis=0)
            ordered = np.sort(
                squares[(pixels // step % length < length - 1) & np.isfinite(squares)]
            )
            medians += [ordered[(len(ordered) - 1) // 2]] if len(ordered) >= 16 else []
        step *= length
    return math.sqrt(min(medians, default=0))
