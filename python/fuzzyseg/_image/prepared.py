"""An image as kernels read it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuzzyseg import _checks, _core
from fuzzyseg._image.image import Image
from fuzzyseg._image.raster import Raster, edited_copy, raster_of
from fuzzyseg._image.recipe import Recipe, decide, moments, standardized
from fuzzyseg._image.survey import Survey, survey
from fuzzyseg._types import Array, ColorSpace, Floats, Labels, Mask


@dataclass(frozen=True, eq=False)
class Prepared:
    """Every array here has the axes depth, height and width. A picture's depth is 1."""

    image: Image
    survey: Survey
    recipe: Recipe
    features: Floats  # float32, with a first axis for the features; NaN where there is no data
    spacing: tuple[float, ...]  # relative to the finest axis
    n_threads: int

    @property
    def grid(self) -> tuple[int, ...]:
        return self.features.shape[1:]

    @property
    def is_volume(self) -> bool:
        return min(self.grid) > 1

    @property
    def side(self) -> float:
        """Of the square or cube that the valid pixels would fill."""
        return math.pow(max(self.survey.n_valid, 1), 1 / (3 if self.is_volume else 2))

    def valid(self) -> Mask:
        return ~np.isnan(self.features[0, ...])

    def usable(self) -> Mask | None:
        """The pixels that count in estimates and fits, or None if that is all of them."""
        if self.survey.strays is not None:
            return self.valid() & ~self.survey.strays
        return None if self.survey.n_valid == math.prod(self.grid) else self.valid()

    def tamed(self) -> Floats:
        """The features with the strays drawn in to the range of the other pixels."""
        strays = self.survey.strays
        if strays is None:
            return self.features
        features = self.features.copy()
        low, high = np.transpose(self.survey.ranges)
        colors = self.image.channels_last(self.image.data)[self.shaped(strays)]
        features[:, strays] = self.features_of(np.clip(colors, low, high)).T
        return features

    def with_features(self, features: Floats, spacing: Sequence[float]) -> "Prepared":
        """For a cropped or resampled copy of the tamed features."""
        n_valid = features[0].size - int(np.count_nonzero(np.isnan(features[0])))
        found = replace(self.survey, n_valid=n_valid, strays=None)
        return replace(self, survey=found, features=features, spacing=tuple(spacing))

    def as_picture_if_flat(self) -> "Prepared":
        """One slice along any axis is a picture. Its pixels keep their order."""
        if self.is_volume or self.grid[0] == 1:
            return self
        flat = self.grid.index(1)
        axes = [flat, *(axis for axis in range(3) if axis != flat)]
        features = self.tamed().reshape(-1, *(self.grid[axis] for axis in axes))
        return self.with_features(features, [self.spacing[axis] for axis in axes])

    def shaped(self, array: Array) -> Array:
        """An array of one value a pixel, in the image's spatial shape."""
        return array.reshape(self.image.spatial_shape)

    def relabel(self, regions: Labels, labels: Array) -> Labels:
        """The label image in which region i + 1 has labels[i]."""
        return self.shaped(_core.relabel(regions, labels.astype(np.int32), self.n_threads))

    def features_of(self, colors: Array) -> Floats:
        """From (n, channels) in the image's own units to (n, features)."""
        raster = np.asarray(colors, np.float64)[np.newaxis, np.newaxis]
        return self.recipe.apply(raster, None, 1)[:, 0, 0].T

    def colors_of(self, features: Floats) -> Floats:
        """From (n, features) to (n, channels) in the image's own units."""
        colors = np.tile([low for low, _ in self.survey.extremes], (len(features), 1))
        if len(features):
            planes = features.T.astype(np.float32)[:, np.newaxis, np.newaxis]
            self.recipe.undo(planes, self.survey.extremes, colors[np.newaxis, np.newaxis], 1)
        return colors

    def brightness(self, features: Floats) -> Floats:
        """Of (features, ...): lightness for colours, and else a multiple of the channels' sum."""
        if self.recipe.space is not _core.ColorSpace.raw:
            return np.asarray(features[0] / np.float64(self.recipe.gains[0]))
        unit = min(self.recipe.unit, 1)  # the largest floats must not overflow
        parts = zip(features, self.recipe.gains, self.recipe.offsets, strict=True)
        return np.asarray(
            sum(part * np.float64(unit / gain) + unit * at for part, gain, at in parts)
        )

    def image_of(self, features: Floats, out: Array | None = None) -> Array:
        """A copy of the image with these features in place of its own."""
        with edited_copy(self.image, out) as (result, raster):
            self.recipe.undo(features, self.survey.extremes, raster, self.n_threads)
        return result


def prepare(
    image: Image, color_space: ColorSpace, n_threads: int | None, range_radius: float | None = None
) -> Prepared:
    threads = _checks.threads(n_threads)
    raster = raster_of(image)
    found = survey(raster, threads)
    recipe = decide(image, found, color_space, range_radius)
    prepared = apply_recipe(image, raster, found, recipe, threads)
    if image.channel_weights == "standardize" and found.n_valid:
        recipe = standardized(recipe, [moments(prepared.features, prepared.usable())])
        return apply_recipe(image, raster, found, recipe, threads)
    return prepared


def apply_recipe(
    image: Image, raster: Raster, found: Survey, recipe: Recipe, n_threads: int
) -> Prepared:
    """The recipe may have been decided for a whole scene."""
    features = recipe.apply(*raster, n_threads)
    return Prepared(image, found, recipe, features, relative_spacing(image), n_threads)


def relative_spacing(image: Image) -> tuple[float, ...]:
    given = image.spacing or ()
    return (1.0,) * (3 - len(given)) + tuple(size / min(given) for size in given)
