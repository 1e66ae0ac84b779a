"""The pixels that belong to objects. Methods work on a list of them, in raster order."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _checks
from fuzzyseg._image import Prepared
from fuzzyseg._types import Array, Floats, Labels, Mask

MAX_NONZERO_SHARE = 0.95  # above this, the background cannot have been set to zero


@dataclass(frozen=True, eq=False)
class Foreground:
    prepared: Prepared
    mask: Mask  # of the image's spatial shape
    indices: tuple[Array, ...]  # one array an axis

    @classmethod
    def of(cls, prepared: Prepared, mask: Mask) -> "Foreground":
        mask = mask & prepared.shaped(prepared.valid())
        return cls(prepared, mask, np.nonzero(mask))

    def __len__(self) -> int:
        return len(self.indices[0])

    def coordinates(self) -> Floats:
        """(pixels, axes), in pixels along the finest axis."""
        spacing = self.prepared.spacing[-self.mask.ndim :]
        axes = [index * size for index, size in zip(self.indices, spacing, strict=True)]
        return np.array(axes, np.float32).T

    def picture(self, values: Array) -> Labels:
        """The image with these values on the foreground, and 0 elsewhere."""
        image = np.zeros(self.mask.shape, np.int32)
        image[self.mask] = values
        return image


def find_foreground(prepared: Prepared, given: ArrayLike | None) -> Foreground:
    image = prepared.image
    if given is not None:
        return Foreground.of(
            prepared, _checks.boolean_image("foreground", given, image.spatial_shape)
        )
    pixels = image.channels_last(image.data)
    nonzero = np.logical_or.reduce([pixels[..., c] != 0 for c in prepared.recipe.channels])
    foreground = Foreground.of(prepared, nonzero)
    share = len(foreground) / nonzero.size
    if share > MAX_NONZERO_SHARE and image.data.dtype != bool:
        raise ValueError(
            f"{share:.0%} of the image is non-zero, so its background cannot be told: "
            "pass foreground, a boolean array that is true on the objects"
        )
    return foreground
