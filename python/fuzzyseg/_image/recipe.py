"""Deciding how pixels become features. Tiles and frames can share one decision."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fuzzyseg import _checks, _core
from fuzzyseg._image.image import Image
from fuzzyseg._image.survey import Survey
from fuzzyseg._types import Array, ColorSpace, Floats, Mask

# Stands for a weight of 0: too little to tell in float32, yet the channel can be restored.
NEGLIGIBLE = 2.0**-40
UNDERSHOOT = 0.15  # resampling or sharpening can take a photo this far below black


@dataclass(frozen=True)
class Recipe:
    """Feature i is (c[i] - offsets[i]) * gains[i], where c is `channels` converted to `space`."""

    channels: tuple[int, ...]
    space: _core.ColorSpace
    white: float
    offsets: tuple[float, ...]
    gains: tuple[float, ...]
    unit: float  # one of the user's units of range_radius, in features
    copies: tuple[int, ...] = ()  # further channels that equal the only feature

    def apply(self, raster: Array, valid: Mask | None, n_threads: int) -> Floats:
        """From (depth, height, width, channels) to (features, depth, height, width)."""
        return _core.to_features(raster, valid, self._for_kernel(), n_threads)

    def undo(
        self, features: Floats, bounds: list[tuple[float, float]], raster: Array, n_threads: int
    ) -> None:
        """Write features back into the raster, held within each channel's bounds."""
        _core.from_features(features, self._for_kernel(), bounds, raster, n_threads)
        for channel in self.copies:
            copy = dataclasses.replace(self, channels=(channel,), copies=())
            copy.undo(features, bounds, raster, n_threads)

    def _for_kernel(self) -> _core.Recipe:
        return _core.Recipe(self.channels, self.space, self.white, self.offsets, self.gains)


def decide(
    image: Image, survey: Survey, color_space: ColorSpace, range_radius: float | None
) -> Recipe:
    """Settle channels, colour space and units. `range_radius` is None unless the user gave one."""
    _checks.one_of("color_space", color_space, ("auto", "lab", "luv", "raw"))
    channels = tuple(range(len(survey.ranges)))
    if image.channel_order == "bgr" and len(channels) in (3, 4):
        channels = (2, 1, 0, *channels[3:])
    if survey.has_constant_alpha:
        channels = channels[:-1]
    if color_space == "raw" or (color_space == "auto" and image.channel_weights is not None):
        return _raw(image, survey, channels, range_radius)
    if color_space != "auto":
        if len(channels) not in (1, 3):
            raise ValueError(
                f"color_space={color_space!r} needs a grey or three-channel image, "
                f"got {len(channels)} channels"
            )
        return _perceptual(image, survey, (channels * 3)[:3], color_space, range_radius)
    if len(channels) == 3 and survey.grey:
        return dataclasses.replace(_raw(image, survey, (0,), range_radius), copies=(1, 2))
    lows, highs = zip(*(survey.ranges[channel] for channel in channels), strict=True)
    negative = min(lows) < -UNDERSHOOT * max(highs)
    if len(channels) == 3 and image.channel_order != "bands" and not negative:
        return _perceptual(image, survey, channels, "lab", range_radius)
    return _raw(image, survey, channels, range_radius)


def standardized(recipe: Recipe, parts: Sequence[Floats]) -> Recipe:
    """The recipe that gives each feature a deviation of 1, from the `moments` of each tile."""
    counts, means, variances = np.moveaxis(np.array(parts), 1, 0)
    mean = np.average(means, axis=0, weights=counts)
    variance = np.average(variances + np.square(means - mean), axis=0, weights=counts)
    # Rounded, so that the order of the sums leaves no trace.
    deviations = np.sqrt(variance).astype(np.float32).tolist()
    gains = tuple(
        gain / (deviation or 1) for gain, deviation in zip(recipe.gains, deviations, strict=True)
    )
    return dataclasses.replace(recipe, gains=gains, unit=1)


def moments(features: Floats, usable: Mask | None) -> Floats:
    """Rows of each feature's count, mean and variance."""
    columns = []
    for plane in features:
        values = (plane if usable is None else plane[usable]).astype(np.float64)
        columns.append((values.size, values.mean(), values.var()) if values.size else (0, 0, 0))
    return np.array(columns, np.float64).T


def _raw(
    image: Image, survey: Survey, channels: tuple[int, ...], range_radius: float | None
) -> Recipe:
    ranges = [survey.ranges[channel] for channel in channels]
    spans = [min(high - low, 1e308) for low, high in ranges]
    # Float32 would round away small differences on a large base.
    offsets = [low if abs(low) > span else 0 for (low, _), span in zip(ranges, spans, strict=True)]
    weights = _weights(image, len(survey.ranges))
    weights = [weights[channel] for channel in channels]
    size = max(span * weight for span, weight in zip(spans, weights, strict=True))
    size = size or max(high - low for low, high in survey.extremes) or 1
    weights = [
        weight or NEGLIGIBLE * size / (span or size)
        for span, weight in zip(spans, weights, strict=True)
    ]
    # Squares of differences near this size must fit float32. A power of two rounds nothing.
    size = size if range_radius is None else min(size, max(range_radius, size * 2.0**-100))
    unit = math.ldexp(1, -max(math.frexp(size)[1], -1000))
    gains = tuple(unit * weight for weight in weights)
    return Recipe(channels, _core.ColorSpace.raw, 1, tuple(offsets), gains, unit)


def _perceptual(
    image: Image, survey: Survey, channels: tuple[int, ...], space: str, range_radius: float | None
) -> Recipe:
    top = max(survey.ranges[channel][1] for channel in channels)
    if image.value_range is not None:
        white = _checks.above("the top of value_range", image.value_range[1])
    elif range_radius is not None:
        white = _nominal_white(image, top)
    else:
        white = top if top > 0 else 1  # the same picture at any scale gets the same colours
    weights = _weights(image, 3)
    unit = 1 / max(weights)
    gains = tuple(unit * weight or NEGLIGIBLE for weight in weights)
    return Recipe(channels, _core.ColorSpace[space], white, (0, 0, 0), gains, unit)


def _nominal_white(image: Image, top: float) -> float:
    dtype = image.data.dtype
    if image.bit_depth is not None:
        return (1 << image.bit_depth) - 1
    if dtype.kind == "u" and dtype.itemsize <= 2:
        return 255 if dtype.itemsize == 1 else 65535
    # Other types hold pictures of any of the usual scales, with some overshoot.
    if top <= 2 and dtype.kind in "bf":
        return 1
    return 255 if top <= 2 * 255 else 65535


def _weights(image: Image, count: int) -> list[float]:
    if not isinstance(image.channel_weights, tuple):
        return [1.0] * count
    if len(image.channel_weights) != count:
        raise ValueError(
            f"channel_weights must have {count} entries, got {len(image.channel_weights)}"
        )
    return list(image.channel_weights)
